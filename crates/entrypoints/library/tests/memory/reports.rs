//! A report's two forms, and naming a session within one folder.

use serde_json::json;
use session_hoarder::{Search, report};

use crate::{mind::*, script::user, support::World};

#[tokio::test]
async fn node_gets_its_own_shapes_and_extra_fields_and_no_nulls() {
    let world = World::of(&[user(PNPM)]).await;
    let found = world.hoarder().search(Search::for_text("pnpm")).await.unwrap();
    let hit = report::Hit::from(&found.hits[0]);
    let (node, command) = (report::to_node(&hit).unwrap(), json!(hit));

    assert_eq!(command["snippet"], PNPM);
    assert_eq!(node["snippet"], json!(["Always use ", "pnpm", " for installing packages."]));
    assert_eq!((command.get("id"), node.get("id")), (None, Some(&json!("a"))));
    assert_eq!((command.get("root"), node.get("root")), (Some(&json!(null)), None));
    assert_eq!(command["sessionId"], node["sessionId"]);
}

#[tokio::test]
async fn a_name_is_looked_up_only_among_the_sessions_of_one_folder() {
    let world = World::of(&[user(PNPM)]).await;
    for id in ["a-one", "a-two"] {
        world.script(id, &[user(id)]);
    }
    world.script_in(&world.project().join("other"), "b-one", &[user(LOCKFILE)]);
    world.import().await;
    let (hoarder, cwd) = (world.hoarder(), world.project().display().to_string());
    let find = async |name: &str| hoarder.session_in_folder(name, &cwd).await.ok();

    for (name, id) in [("a", "a"), ("a-t", "a-two"), ("one", "a-one"), ("pi:a-one", "a-one")] {
        let found = find(name).await.expect(name);
        assert_eq!(found.session.id, id);
        assert_eq!(find(&found.key.handle(&found.session)).await, Some(found));
    }
    for name in ["", "pi:", "a-", "b-one", "codex:a"] {
        assert_eq!(find(name).await, None, "{name}");
    }
}
