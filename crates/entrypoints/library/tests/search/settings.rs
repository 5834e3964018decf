//! `extensions/session-search.json`.

use std::path::Path;

use serde_json::{Value, json};
use session_hoarder::{Search, Within};

use crate::{
    script::*,
    support::{World, header, write},
};

pub fn configure(world: &World, settings: &Value) {
    write(&world.agent().join("extensions/session-search.json"), settings.to_string());
}

/// Puts a session that says "otter" below `root`.
pub fn put(world: &World, root: &Path, id: &str) {
    write(
        &root.join(format!("deep/{id}.jsonl")),
        header(id, &world.project()) + &tree(&[user("otter")])[0],
    );
}

#[tokio::test]
async fn extra_roots_are_searched_under_their_labels() {
    let world = World::new();
    let [plain, labelled] = ["plain", "other"].map(|it| world.folder(it));
    put(&world, &plain, "p");
    put(&world, &labelled, "q");
    world.script("own", &[user("otter")]);
    let roots = json!([plain, { "path": labelled, "label": "backups" }, { "path": world.home.join("absent"), "label": null }]);
    configure(&world, &json!({ "extraRoots": roots }));
    world.index().await;
    let mut labels: Vec<_> =
        world.hits("otter").await.into_iter().map(|it| it.session.root).collect();
    labels.sort();
    assert_eq!(labels, [None, Some("backups".into()), Some("plain".into())]);
    let within = Within { own_only: true, ..Within::default() };
    assert_eq!(
        names(&world.search(Search { within, ..Search::for_text("otter") }).await.hits),
        ["own/e1"]
    );
}

#[tokio::test]
async fn text_between_tool_calls_can_be_left_out_without_a_rebuild() {
    let content =
        json!([{ "type": "text", "text": "otter =>" }, { "type": "toolCall", "name": "ls" }]);
    let world = World::of(&[reply_with(json!({ "content": content })), reply("otter =>")]).await;
    assert_eq!(world.find("otter").await.len(), 2);
    assert_eq!(world.find("=>").await.len(), 2);
    configure(&world, &json!({ "indexIntermediate": false }));
    assert_eq!(world.find("otter").await, ["a/e2"]);
    assert_eq!(world.find("=>").await, ["a/e2"]);
}
