//! Every format that Pi has written becomes the same conversation.

use serde_json::json;
use session_hoarder::{Block, Body, Standing};

use crate::{
    script::*,
    support::{World, append},
};

#[tokio::test]
async fn all_five_formats_give_the_conversation_and_only_the_model_that_they_record() {
    let entries = [user("question"), reply("answer")];
    let world = World::new();
    let formats = [
        ("joined", json!({ "model": "acme/lab/big" }), linear(&entries), Some("lab/big")),
        ("split", json!({ "provider": "acme", "modelId": "big" }), linear(&entries), Some("big")),
        ("bare", json!({}), linear(&entries), None),
        ("second", json!({ "version": 2 }), tree(&entries), None),
        ("third", json!({ "version": 3 }), tree(&entries), None),
    ];
    for (id, fields, lines, model) in formats {
        world.checkpoint(&world.headed(id, fields, &lines)).await;
        let conversation = world.conversation(id).await;
        assert_eq!(texts(&conversation), ["question", "answer"], "{id}");
        assert_eq!(conversation.problems, [], "{id}");
        assert_eq!(conversation.opening.model.map(|it| it.id).as_deref(), model, "{id}");
    }
    assert_eq!(world.find("answer").await.len(), 5);
}

#[tokio::test]
async fn the_oldest_shapes_of_messages_are_read() {
    let world = World::new();
    let entries = [
        message(
            json!({ "role": "user", "content": null, "attachments": [{ "mimeType": "image/png" }] }),
        ),
        message(json!({ "role": "toolResult", "output": "plain output" })),
        json!({ "type": "event", "event": { "type": "agent_start" } }),
        json!({ "type": "compaction", "summary": "so far", "firstKeptEntryIndex": 2 }),
    ];
    world.checkpoint(&world.headed("a", json!({}), &linear(&entries))).await;
    let all = world.conversation("a").await;
    assert_eq!(texts(&all), ["", "plain output", "", "so far"]);
    assert!(matches!(all.steps[0].entry.content(), [Block::Image { .. }]));
    let Body::Compaction { first_kept: Some(kept), .. } = &all.steps[3].entry.body else {
        panic!()
    };
    assert_eq!(all.first_kept(kept), Some(&all.steps[1]));
}

#[tokio::test]
async fn linear_ids_stay_the_same_as_the_file_grows_and_on_another_machine() {
    let lines = linear(&[user("same"), user("same"), user("later")]);
    let (here, there) = (World::new(), World::new());
    let path = here.headed("a", json!({}), &lines[..2]);
    here.index().await;
    let before = here.find("same").await;
    assert!(before.len() == 2 && before[0] != before[1]);
    append(&path, &lines[2]);
    there.headed("a", json!({}), &lines);
    for world in [here, there] {
        world.index().await;
        assert_eq!(world.find("same").await, before);
    }
}

#[tokio::test]
async fn a_tree_header_over_linear_entries_is_read_in_order_and_reported_once() {
    let world = World::new();
    let first = with(user("three"), json!({ "id": "t1" }));
    let second = with(user("four"), json!({ "id": "t2", "parentId": "t1" }));
    world
        .checkpoint(&world.lines("a", &linear(&[user("one"), user("two"), first, second]).concat()))
        .await;
    let all = world.conversation("a").await;
    assert_eq!(texts(&all), ["one", "two", "three", "four"]);
    assert!(matches!(&all.problems[..], [it] if it.line == 2 && it.text.contains("mixes")));
}

#[tokio::test]
async fn every_type_and_role_has_its_meaning_and_unknown_ones_keep_their_name() {
    let cases = [
        (user("x"), "prompt"),
        (reply("x"), "reply"),
        (result("read", "x"), "toolResult"),
        (message(json!({ "role": "bashExecution", "command": "ls" })), "command"),
        (message(json!({ "role": "system", "content": "x" })), "system"),
        (message(json!({ "role": "custom", "content": "x" })), "note"),
        (message(json!({ "role": "hookMessage", "content": "x" })), "note"),
        (json!({ "type": "custom_message", "content": "x" }), "note"),
        (json!({ "type": "model_change", "modelId": "big" }), "modelChange"),
        (json!({ "type": "thinking_level_change", "thinkingLevel": "low" }), "effortChange"),
        (json!({ "type": "compaction", "summary": "x" }), "compaction"),
        (json!({ "type": "branch_summary", "summary": "x" }), "branchSummary"),
        (json!({ "type": "label", "targetId": "e1", "label": "x" }), "label"),
        (json!({ "type": "session_info", "name": "x" }), "name"),
        (json!({ "type": "custom", "customType": "x" }), "data"),
        (json!({ "type": "usage", "kind": "x" }), "spending"),
        (json!({ "type": "context_edit", "targetId": "e1", "replacement": null }), "contextEdit"),
        (json!({ "type": "hologram" }), "unknown"),
        (message(json!({ "role": "oracle" })), "unknown"),
        (message(json!("no object")), "unknown"),
    ];
    let (entries, expected): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    let world = World::of(&entries).await;
    let all = world.conversation("a").await;
    let meanings: Vec<_> =
        all.branch(None).iter().map(|it| json!(it.entry.body)["is"].take()).collect();
    assert_eq!(meanings, expected);
    let unknown =
        world.sql("SELECT entry_type, role FROM entries WHERE line IN (19, 20) ORDER BY line");
    assert_eq!(unknown, ["hologram|-", "message|oracle"]);
}

#[tokio::test]
async fn system_patches_keep_their_clears_and_tools() {
    let tool = json!({ "name": "read", "parameters": { "type": "object" } });
    let patch = json!({ "role": "system", "sections": { "rules": null }, "toolsAdded": [tool], "toolsRemoved": ["ls"] });
    let all = World::of(&[message(patch)]).await.conversation("a").await;
    let Body::System { sections, tools_added, tools_removed, .. } = &all.steps[0].entry.body else {
        panic!()
    };
    assert_eq!(sections, &[("rules".to_owned(), None)]);
    assert_eq!((&tools_added[0].definition, &tools_removed[0][..]), (&tool, "ls"));
}

#[tokio::test]
async fn a_context_edit_leaves_the_original() {
    let edit =
        json!({ "type": "context_edit", "targetId": "e1", "replacement": { "content": "x" } });
    let world = World::of(&[user("original"), edit]).await;
    assert_eq!(texts(&world.conversation("a").await)[0], "original");
    assert_eq!(world.find("original").await, ["a/e1"]);
}

#[tokio::test]
async fn the_last_entry_chooses_the_branch_and_the_others_are_found_and_marked() {
    let retry = with(reply("kept"), json!({ "parentId": "e1" }));
    let back = json!({ "type": "label", "parentId": "e2", "targetId": "e2" });
    let entries = [user("question"), reply("dropped"), retry, back];
    let world = World::of(&entries[..3]).await;
    assert_eq!(texts(&world.conversation("a").await), ["question", "kept"]);
    assert_eq!(world.hits("dropped").await[0].standing, Standing::Abandoned);
    world.checkpoint(&world.script("a", &entries)).await;
    assert_eq!(world.hits("dropped").await[0].standing, Standing::Active);
    assert_eq!(world.hits("kept").await[0].standing, Standing::Abandoned);
}

#[tokio::test]
async fn the_title_is_the_last_name_or_else_the_first_prompt() {
    let name = |name: &str| json!({ "type": "session_info", "name": name });
    let entries = [user("\nfirst line\nsecond"), name("Named"), name("")];
    let world = World::new();
    for (count, title) in [(1, "first line"), (2, "Named"), (3, "first line")] {
        world.checkpoint(&world.script("a", &entries[..count])).await;
        assert_eq!(world.conversation("a").await.title().unwrap(), title);
        assert_eq!(world.sql("SELECT title FROM sessions"), [title]);
    }
}
