//! The files that a session read and changed, and its commits.

use serde_json::json;
use session_hoarder::Fact;

use crate::{script::*, support::World};

#[tokio::test]
async fn only_what_succeeded_is_a_fact() {
    let edit = |path| call("edit", json!({ "path": path, "oldText": "a", "newText": "b" }));
    let failed = |tool, text| result_with(tool, text, json!({ "isError": true }));
    let world = World::of(&[
        call("read", json!({ "path": "seen.rs" })),
        result("read", "[main 1111111] only text\n 1 file changed"),
        edit("refused.rs"),
        failed("edit", "no match"),
        edit("changed.rs"),
        result("edit", "done"),
        call("bash", json!({ "command": "git commit -m Fix && git push" })),
        failed("bash", "[main (root-commit) abc1234] Fix\nrejected"),
        edit("unanswered.rs"),
    ])
    .await;
    let expected = [
        &Fact::Read { path: "seen.rs".into() },
        &Fact::Changed { path: "changed.rs".into() },
        &Fact::Commit { hash: "abc1234".into(), subject: "Fix".into() },
    ];
    assert_eq!(world.conversation("a").await.facts(), expected);
    let rows = world.sql("SELECT kind, value FROM facts ORDER BY entry_id");
    assert_eq!(rows, ["read|seen.rs", "changed|changed.rs", "commit|abc1234"]);
}

#[tokio::test]
async fn a_call_and_its_result_may_come_in_different_checkpoints() {
    let entries = [call("write", json!({ "path": "new.rs", "content": "" })), result("write", "")];
    let world = World::of(&entries[..1]).await;
    world.checkpoint(&world.script("a", &entries)).await;
    assert_eq!(world.sql("SELECT kind, value FROM facts"), ["changed|new.rs"]);
}
