//! Which text can be found, and which must not be.

use serde_json::json;
use session_hoarder::Origin;

use crate::{
    helpers::remove,
    script::*,
    support::{World, append},
};

#[tokio::test]
async fn what_was_said_and_done_is_found() {
    let world = World::of(&[
        user("aardvark"),
        reply("buffalo"),
        json!({ "type": "compaction", "summary": "cheetah" }),
        json!({ "type": "branch_summary", "summary": "dolphin" }),
        json!({ "type": "session_info", "name": "elephant" }),
        message(json!({ "role": "bashExecution", "command": "flamingo", "output": "gazelle" })),
        call("edit", json!({ "edits": [{ "newText": "hedgehog" }] })),
        result("edit", "iguana"),
    ])
    .await;
    let said = ["aardvark", "buffalo", "cheetah", "dolphin", "elephant", "flamingo"]
        .map(|it| (it, Origin::Conversation));
    for (word, origin) in
        said.into_iter().chain(["gazelle", "hedgehog", "iguana"].map(|it| (it, Origin::Output)))
    {
        let hits = world.hits(word).await;
        assert_eq!((hits.len(), hits[0].origin, &*hits[0].snippet.text), (1, origin, word));
    }
}

#[tokio::test]
async fn images_signatures_system_prompts_and_custom_data_are_not() {
    let world = World::of(&[
        message(json!({ "role": "user", "content": [{ "type": "image", "data": "hidden" }] })),
        reply_with(json!({ "content": [{ "type": "thinking", "thinking": "", "thinkingSignature": "hidden" }] })),
        message(json!({ "role": "system", "content": "hidden", "sections": { "a": "hidden" } })),
        json!({ "type": "compaction", "summary": "", "systemMessage": { "content": "hidden" } }),
        json!({ "type": "custom", "customType": "x", "data": "hidden" }),
        result_with("bash", "", json!({ "details": { "truncation": { "content": "hidden" } } })),
    ])
    .await;
    assert_eq!(world.find("hidden").await, [""; 0]);
}

#[tokio::test]
async fn a_sidecar_is_found_as_it_grows_and_after_it_is_gone() {
    let world = World::new();
    let spill = world.spill(1, b"early \xff\0 ");
    let path = world
        .script("a", &[result_with("bash", "", json!({ "details": { "fullOutputPath": spill } }))]);
    world.checkpoint(&path).await;
    append(&spill, "belated");
    world.checkpoint(&path).await;
    remove(&spill);
    for word in ["early", "belated"] {
        let hits = world.hits(word).await;
        assert_eq!((hits.len(), hits[0].origin), (1, Origin::Sidecar));
        assert!(hits[0].snippet.text.contains(word));
    }
}

#[tokio::test]
async fn only_the_first_four_megabytes_of_a_sidecar_are_searched() {
    let world = World::new();
    let spill = world.spill(1, " ".repeat(4_000_000 - 7) + "inside beyond");
    world.script("a", &[message(json!({ "role": "bashExecution", "fullOutputPath": spill }))]);
    world.index().await;
    assert_eq!([world.find("inside").await, world.find("beyond").await].concat(), ["a/e1"]);
}

#[tokio::test]
async fn echoes_of_the_archive_are_not_found_even_across_checkpoints() {
    let world = World::new();
    let spill = json!({ "details": { "fullOutputPath": world.spill(1, "walrus") } });
    let entries = [
        user("walrus"),
        call("search_sessions", json!({ "query": "walrus" })),
        result("search_sessions", "walrus"),
        call("bash", json!({ "command": "cd x && ~/bin/hoarder --json search walrus | head" })),
        result_with("bash", "walrus", spill),
        message(
            json!({ "role": "bashExecution", "command": "hoarder grep walrus", "output": "walrus" }),
        ),
    ];
    for count in 1..=entries.len() {
        world.checkpoint(&world.script("a", &entries[..count])).await;
    }
    assert_eq!(world.find("walrus").await, ["a/e1"]);
}
