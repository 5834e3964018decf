use serde_json::{Value, json};

use super::{Rollout, entries, imported, only_hit};
use crate::world::World;

impl Rollout {
    fn hears(self, kind: &str, author: &str, recipient: &str, payload: Value) -> Self {
        let envelope =
            format!("Message Type: {kind}\nTask name: {recipient}\nSender: {author}\nPayload:\n");
        let content = match payload {
            Value::String(text) => json!([{ "type": "input_text", "text": envelope + &text }]),
            part => json!([{ "type": "input_text", "text": envelope }, part]),
        };
        self.item(json!({
            "type": "agent_message", "author": author, "recipient": recipient, "content": content,
        }))
    }
}

/// Who each note or prompt is from, and its first text.
fn messages(world: &World, rollout: &Rollout) -> Vec<String> {
    let message = |entry: Value| {
        let from = entry["body"]["source"]
            .as_str()
            .or(entry["role"].as_str().filter(|it| *it == "user"))?;
        Some(format!("{from}: {}", entry["body"]["content"][0]["text"].as_str()?))
    };
    entries(world, rollout).into_iter().filter_map(message).collect()
}

#[test]
fn only_a_subagents_own_task_is_from_the_parent_agent() {
    let root = Rollout::new(1).turn(2, "Survey");
    let child = (Rollout::subagent(3, &root, |_| true).begin(4))
        .hears("NEW_TASK", "/root", "/root/pests", json!("Look for weevils"))
        .says("user", "And moths")
        .hears("FINAL_ANSWER", "/root/pests/a", "/root/pests", json!("One sawfly"));
    let encrypted = json!({ "type": "encrypted_content", "encrypted_content": "gAAAAAB" });
    let grandchild = (Rollout::subagent(5, &child, |_| true).begin(6)).hears(
        "NEW_TASK",
        "/root/pests",
        "/root/pests/north_fence",
        encrypted,
    );
    let world = imported(&[&root, &child, &grandchild]);
    assert_eq!(
        messages(&world, &child),
        [
            "user: Survey",
            "the parent agent: Look for weevils",
            "the parent agent: And moths",
            "another agent: One sawfly"
        ]
    );
    assert_eq!(
        messages(&world, &grandchild),
        [
            "user: Survey",
            "another agent: Look for weevils",
            "another agent: And moths",
            "another agent: One sawfly",
            "the parent agent: north fence"
        ]
    );
    for word in ["weevils", "sawfly"] {
        assert_eq!(only_hit(&world, word)["role"], "custom");
    }
}

#[test]
fn a_task_and_an_editors_preamble_are_found_far_into_a_long_turn() {
    let long =
        |rollout: Rollout| rollout.turn(4, "Begin").says("developer", &"x".repeat(1_100_000));
    let root = long(Rollout::new(1))
        .says("user", "# Context from my IDE setup:\nquince.rs\n## My request for Codex:\nPrune");
    let child = long(Rollout::subagent(3, &root, |_| false)).says("user", "Count the pears");
    let world = imported(&[&root, &child]);
    assert_eq!(only_hit(&world, "Prune")["role"], "user");
    for word in ["quince", "pears"] {
        assert_eq!(only_hit(&world, word)["role"], "custom");
    }
}

#[test]
fn what_codex_files_as_the_users_is_not_unless_they_typed_it() {
    let mut rollout = Rollout::new(1).begin(2);
    for text in [
        "<heartbeat>Check</heartbeat>",
        "<external_page>Open</external_page>",
        "<agent_message_board_notification>Dig</agent_message_board_notification>",
        "Warning: Your account was flagged for potentially high-risk cyber activity",
        "<heartbeat> is a tag that I want",
        "<codex_internal_context source=\"user_goal\">\nUser set the goal: \"Prune\"\n</codex_internal_context>",
        "Of a new kind",
    ] {
        rollout = rollout.says("user", text);
    }
    rollout.lines.last_mut().unwrap()["payload"]["internal_chat_message_metadata_passthrough"] =
        json!({ "content_item_metadata": [{ "provenance": { "type": "harness" } }] });
    let mut typed = messages(&imported(&[&rollout]), &rollout);
    assert_eq!(typed.len(), 7);
    typed.retain(|message| message.starts_with("user"));
    assert_eq!(typed, ["user: <heartbeat> is a tag that I want", "user: Prune"]);
}
