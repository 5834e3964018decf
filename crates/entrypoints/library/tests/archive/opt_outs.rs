//! What a project's `"enabled": false` covers, and for how long.

use std::path::{Path, PathBuf};

use serde_json::json;
use session_hoarder::{Error, Outcome, Skip};

use crate::{
    helpers::{git, remove},
    settings::configure_project,
    support::{World, append, prompt, write},
};

fn opt_out(folder: &Path) -> PathBuf {
    configure_project(folder, &json!({ "enabled": false }))
}

/// Both ways of archiving leave out `path`, and say which folder opted out.
async fn assert_opted_out(world: &World, path: &Path, folder: &Path) {
    let skipped = Outcome::Skipped(Skip::OptedOut(folder.to_owned()));
    assert_eq!(world.checkpoint(path).await.outcome, skipped);
    let import = world.import().await;
    assert_eq!(import.checkpoints.iter().find(|it| it.path == path).unwrap().outcome, skipped);
}

/// Makes the project a repository with a linked worktree for each name.
fn worktrees<const N: usize>(world: &World, names: [&str; N]) -> [PathBuf; N] {
    git(&world.project(), &["init"]);
    git(&world.project(), &["commit", "--allow-empty", "-m", "first"]);
    names.map(|name| {
        let folder = world.home.join(name);
        git(&world.project(), &["worktree", "add", "--detach", folder.to_str().unwrap()]);
        folder
    })
}

#[tokio::test]
async fn an_opt_out_covers_subfolders_outside_git_and_nested_repositories() {
    let world = World::new();
    opt_out(&world.project());
    let nested = world.folder("widget/vendor/lib");
    git(&nested, &["init"]);
    configure_project(&nested, &json!({ "enabled": true }));
    let folders = [world.folder("widget/src/deep"), nested.join("gone"), nested];
    for (number, folder) in folders.iter().enumerate() {
        let path = world.session_in(folder, &format!("s{number}"));
        assert_opted_out(&world, &path, &world.project()).await;
    }
    world.session_in(&world.folder("widget-2"), "neighbour");
    world.import().await;
    assert_eq!(world.ids().await, ["neighbour"]);
}

#[tokio::test]
async fn an_opt_out_in_any_worktree_covers_them_all() {
    for place in 0..2 {
        let world = World::new();
        let [one, two] = worktrees(&world, ["one", "two"]);
        let folders = [world.project(), one, two];
        opt_out(&folders[place]);
        for (number, folder) in folders.iter().enumerate() {
            let path = world.session_in(&folder.join("src"), &format!("s{number}"));
            assert_opted_out(&world, &path, &folders[place]).await;
        }
    }
}

#[tokio::test]
async fn a_subfolders_opt_out_covers_only_that_folder_of_another_worktree() {
    let world = World::new();
    let [other] = worktrees(&world, ["other"]);
    let private = world.folder("widget/private");
    opt_out(&private);
    world.session_in(&other, "top");
    assert_opted_out(&world, &world.session_in(&other.join("private/x"), "a"), &private).await;
    assert_eq!(world.ids().await, ["top"]);
}

#[tokio::test]
async fn an_opt_out_above_a_repository_covers_its_worktrees_but_not_the_other_way() {
    let world = World::new();
    let (clients, scratch) = (world.folder("clients"), world.folder("scratch"));
    let (acme, away) = (world.folder("clients/acme"), world.home.join("away"));
    git(&acme, &["init"]);
    git(&acme, &["commit", "--allow-empty", "-m", "first"]);
    git(&acme, &["worktree", "add", "--detach", away.to_str().unwrap()]);
    worktrees(&world, ["scratch/widget"]);
    opt_out(&clients);
    opt_out(&scratch);

    world.session("public");
    assert_opted_out(&world, &world.session_in(&away, "a"), &clients).await;
    assert_eq!(world.ids().await, ["public"]);
}

#[tokio::test]
async fn a_removed_worktree_stays_covered_until_the_opt_out_is_withdrawn() {
    let world = World::new();
    let [other] = worktrees(&world, ["other"]);
    let file = opt_out(&world.project());
    world.checkpoint(&world.session("seen")).await;
    let path = world.session_in(&other, "unseen");
    git(&world.project(), &["worktree", "remove", other.to_str().unwrap()]);
    assert_opted_out(&world, &path, &world.project()).await;

    remove(&file);
    assert!(world.checkpoint(&path).await.saved().is_some());
}

#[tokio::test]
async fn an_opt_out_covers_the_worktrees_of_a_submodule_and_where_a_link_in_it_leads() {
    let world = World::new();
    worktrees(&world, []);
    let (outer, other) = (world.folder("outer"), world.home.join("other"));
    git(&outer, &["init"]);
    git(&outer, &["-c", "protocol.file.allow=always", "submodule", "add", "../widget", "inner"]);
    let inner = outer.join("inner");
    git(&inner, &["worktree", "add", "--detach", other.to_str().unwrap()]);
    std::os::unix::fs::symlink(world.folder("outside"), inner.join("link")).unwrap();
    opt_out(&inner);
    for (id, cwd) in [("a", other), ("b", inner.join("link"))] {
        assert_opted_out(&world, &world.session_in(&cwd, id), &inner).await;
    }
}

#[tokio::test]
async fn a_project_that_pi_distrusts_can_opt_out() {
    let world = World::new();
    opt_out(&world.project());
    let trust = json!({ world.home.to_str().unwrap(): false });
    write(&world.agent().join("trust.json"), trust.to_string());
    assert_opted_out(&world, &world.session("a"), &world.project()).await;
}

#[tokio::test]
async fn an_opt_out_that_cannot_be_understood_stops_the_folders_below_it() {
    let utf16: Vec<_> = r#"{"enabled":false}"#.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let typos = [
        r#"{"enabled":0}"#,
        r#"{"Enabled":false}"#,
        r#"{"disabled":true}"#,
        "enabled: no",
        "false",
    ];
    for text in typos.map(Vec::from).into_iter().chain([utf16]) {
        let world = World::new();
        write(&world.project().join(".pi/session-hoarder.json"), &text);
        world.session_in(&world.folder("widget/src"), "a");
        let import = world.import_with_failures().await;
        assert!(matches!(import.failures[..], [(_, Error::Settings(_))]), "{import:?}");
        assert!(world.ids().await.is_empty());
    }
}

#[tokio::test]
async fn any_other_fault_above_a_project_does_not_stop_it() {
    let world = World::new();
    configure_project(&world.home, &json!({ "storageRoot": "misplaced" }));
    assert!(world.checkpoint(&world.session("a")).await.saved().is_some());
}

#[tokio::test]
async fn an_opt_out_counts_at_the_sessions_folder_and_at_the_worktree_root() {
    for (name, archived) in [("widget", &[][..]), ("widget/src", &["top"])] {
        let world = World::new();
        git(&world.project(), &["init"]);
        configure_project(&world.project(), &json!({ "enabled": true }));
        configure_project(&world.folder("widget/src"), &json!({ "enabled": true }));
        let folder = world.folder(name);
        opt_out(&folder);
        world.session("top");
        let path = world.session_in(&world.folder("widget/src"), "below");

        assert_opted_out(&world, &path, &folder).await;
        assert_eq!(world.ids().await, archived);
        assert_eq!(world.objects().len(), archived.len());
        let status = world.hoarder().status().await.unwrap();
        assert_eq!((&status.opt_outs[0].folder, status.pending.len()), (&folder, 0));
    }
}

#[tokio::test]
async fn an_opt_out_outlasts_its_folder_and_the_cache() {
    let world = World::new();
    git(&world.project(), &["init"]);
    opt_out(&world.project());
    let seen = world.session("seen");
    world.import().await;
    remove(&world.project());
    world.lose_cache();

    let unseen = world.session_in(&world.project().join("src"), "unseen");
    for path in [seen, unseen] {
        assert_opted_out(&world, &path, &world.project()).await;
    }
    world.session_in(&world.home.join("widget-2"), "neighbour");
    world.import().await;
    assert_eq!(world.ids().await, ["neighbour"]);
}

#[tokio::test]
async fn an_opt_out_holds_for_a_file_that_lost_its_header() {
    for (met_before, folder_gone) in [(true, false), (false, false), (true, true), (false, true)] {
        let world = World::new();
        opt_out(&world.project());
        world.checkpoint(&world.session(if met_before { "a" } else { "b" })).await;
        let path = world.session("a");
        write(&path, prompt("private"));
        if folder_gone {
            remove(&world.project());
        }
        assert_opted_out(&world, &path, &world.project()).await;
    }
}

#[tokio::test]
async fn a_gone_worktrees_opt_out_covers_headerless_files_below_it_and_no_others() {
    let world = World::new();
    git(&world.project(), &["init"]);
    opt_out(&world.project());
    world.checkpoint(&world.session("seen")).await;
    remove(&world.project());
    let below = world.path_in(&world.project().join("src"), "below");
    write(&below, prompt("private"));
    write(&world.path_in(&world.home.join("widgets"), "other"), prompt("public"));

    assert_opted_out(&world, &below, &world.project()).await;
    assert_eq!(world.ids().await, ["other"]);
}

#[tokio::test]
async fn an_opt_out_stops_later_checkpoints_until_it_is_withdrawn() {
    let world = World::new();
    let (path, states) = world.three_revisions("a").await;
    let file = opt_out(&world.project());
    append(&path, prompt("private"));
    assert_opted_out(&world, &path, &world.project()).await;
    assert_eq!(world.cat("a", None).await, states[2]);

    remove(&file);
    assert_eq!(world.checkpoint(&path).await.saved().unwrap().revision, 4);
    remove(&world.project());
    assert!(world.checkpoint(&path).await.saved().is_some());
}

#[tokio::test]
async fn settings_saved_with_a_bom_and_crlf_count() {
    let world = World::new();
    let global = "\u{feff}{\r\n  \"storageRoot\": \"hoard\"\r\n}\r\n";
    write(&world.agent().join("session-hoarder.json"), global);
    write(&opt_out(&world.project()), "\u{feff}{\r\n  \"enabled\": false\r\n}\r\n");

    assert_eq!(world.hoarder().root(), world.agent().join("hoard"));
    assert_opted_out(&world, &world.session("a"), &world.project()).await;
}

#[tokio::test]
async fn a_mistyped_opt_out_outlasts_its_folder_too() {
    for typo in [r#"{"enabled":false,}"#, r#"{"enabled":"false"}"#] {
        let world = World::new();
        let path = world.session("a");
        crate::support::write(&world.project().join(".pi/session-hoarder.json"), typo);
        assert_eq!(world.import_with_failures().await.failures.len(), 1);

        std::fs::remove_dir_all(world.project()).unwrap();
        assert_opted_out(&world, &path, &world.project()).await;
    }
}
