//! The tools' definitions, and calls by name.

use serde_json::{Value, json};
use session_hoarder::{Ask, Caller, Host, MemoryKind, Result, SessionChoice, Tool, ToolAnswer};

use crate::{mind::*, script::user, support::World};

async fn call(world: &World, name: &str, arguments: Value) -> Result<ToolAnswer> {
    let caller = Caller { cwd: world.project(), ..Caller::default() };
    world.hoarder().call_tool(caller, name, arguments).await
}

#[test]
fn a_schema_has_only_what_a_model_needs() {
    assert_eq!(
        Tool::named(Host::Pi, "goose_get").unwrap().parameters(),
        json!({
            "type": "object",
            "properties": {
                "ids": { "type": "array", "items": { "type": "string" } },
                "session": { "type": "string", "description": "Default: this one" },
                "provider": { "type": "string", "description": "Default: pi" },
                "scope": {
                    "type": "string",
                    "enum": ["lineage", "all"],
                    "description": "Default: lineage, this branch",
                },
                "page": { "type": "integer", "minimum": 1 },
            },
            "required": ["ids"],
        })
    );
    assert_eq!(
        Tool::named(Host::Pi, "goose_remember").unwrap().parameters()["properties"]["type"],
        json!({ "type": "string", "enum": MemoryKind::ALL })
    );
    for tool in Tool::of(Host::Pi) {
        let schema = tool.parameters();
        let mut properties = schema["properties"].as_object().unwrap().values();
        assert!(properties.all(|property| property["type"].is_string()), "{schema}");
    }
}

#[test]
fn arguments_become_a_question_and_a_page() {
    let parse = |name, arguments| Tool::named(Host::Pi, name).unwrap().parse(arguments).unwrap();
    let choice = SessionChoice { provider: None, session: Some("a".into()), all_branches: true };
    let arguments =
        json!({ "pattern": "x*", "session": "a", "provider": null, "scope": "all", "page": 3 });
    assert_eq!(parse("goose_grep", arguments), (Ask::Grep { choice, pattern: "x*".into() }, 3));
    assert_eq!(
        parse("goose_forget", json!({ "session": "ab12" })),
        (Ask::Forget { target: "pi:ab12".into() }, 1)
    );
}

#[tokio::test]
async fn a_call_by_name_is_answered() {
    let world = World::of(&[user(PNPM)]).await;
    let note = json!({ "text": LOCKFILE, "type": "procedure" });
    let stored = call(&world, "goose_remember", note).await.unwrap();
    assert!(stored.summary.starts_with("Remembered as procedure"), "{stored:?}");
    let recalled = call(&world, "goose_recall", json!({ "query": "lockfile" })).await.unwrap();
    assert!(recalled.body.contains(LOCKFILE), "{recalled:?}");
}

#[tokio::test]
async fn a_wrong_call_is_told_what_is_wrong() {
    let world = World::of(&[user(PNPM)]).await;
    for (name, arguments, expected) in [
        ("goose_fly", json!({}), "there is no tool"),
        ("goose_recall", json!({}), "missing field `query`"),
        ("goose_recall", json!({ "query": "", "type": "rumour" }), "unknown variant `rumour`"),
        ("goose_get", json!({ "ids": "e1" }), "invalid arguments for goose_get"),
        ("goose_forget", json!({ "hash": "ab12", "session": "a" }), "either a hash or a session"),
        ("goose_sessions", json!({ "action": "delete", "session": "a" }), "only the Pi extension"),
        ("goose_compact", json!({}), "only the Pi extension"),
    ] {
        let message = call(&world, name, arguments).await.unwrap_err().to_string();
        assert!(message.contains(expected), "{name}: {message}");
    }
}
