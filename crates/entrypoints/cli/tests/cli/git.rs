//! `hoarder git enable` and `disable`, and the catalogs between them.

use insta::assert_snapshot;

use crate::{
    fixtures::{file, session_in},
    world::{HOARDER, Ran, World},
};

const CATALOG: &str = "widget/.pi/session-hoarder/catalog/one.json";

fn with_repository() -> World {
    let world = World::new();
    world.write("widget/src/code.txt", "");
    world.run(&mut world.command("git", &["init", "widget"])).exits(0);
    world
}

fn in_subfolder(world: &World, args: &[&str]) -> Ran {
    world.run(world.command(HOARDER, args).current_dir(world.path("widget/src")))
}

#[test]
fn imports_write_a_catalog_from_enable_until_disable_and_cat_reads_it() {
    let world = with_repository();
    let import = |texts: &[&str]| {
        let text = session_in(&world.path("widget"), "one", texts);
        world.write(file("one"), &text);
        world.json(&["import"]);
        text
    };
    assert_snapshot!(in_subfolder(&world, &["git", "enable"]), @"
    Git catalogs are on in $WORLD/widget/.pi/session-hoarder.json
    Each checkpoint writes one to .pi/session-hoarder/catalog/
    [exit status: 0]
    ");
    let named = import(&["first"]);

    let report = in_subfolder(&world, &["git", "disable", "--json"]).exits(0).json();
    assert_eq!(report["gitCatalogEnabled"], false);
    import(&["first", "second"]);
    assert_eq!(world.hoarder(&["cat", CATALOG]).exits(0).output.stdout, named.as_bytes());
    assert_eq!(world.json(&["restore", CATALOG, "--to", "out"])["revision"], 1);
}

#[test]
fn enable_needs_a_worktree() {
    assert_snapshot!(World::new().hoarder(&["git", "enable"]), @"
    [stderr]
    error: $WORLD is not in a Git worktree
    hint: Run this inside the project's checkout
    [exit status: 2]
    ");
}

#[test]
fn settings_that_are_not_json_are_not_written_over() {
    let world = with_repository();
    let settings = world.write("widget/.pi/session-hoarder.json", "{ oops");
    in_subfolder(&world, &["git", "enable"]).exits(2);
    assert_eq!(world.read(settings), "{ oops");
}
