//! Compactions, subagents, unknown records, and other spellings of a file.

use serde_json::{Value, json};
use session_hoarder::{Body, EntrySpeaker, Outcome, Standing::Active};

use crate::{
    chat::{BEGUN, Chat, iso},
    forms::*,
    helpers::{snapshot, text},
    looking::{archived, for_forms, price, said},
    support::{World, write},
};

const SUMMARY: &str = "The parser is half done.\nThe lexer works.\nThe tests are next.";
/// A time after the first turn and before the second.
const LATER: i64 = BEGUN + 80;

#[tokio::test]
async fn a_compaction_is_one_and_keeps_what_came_before() {
    let (time, text) =
        (json!({ "created": LATER * 1000 }), json!([{ "type": "text", "text": SUMMARY }]));
    let snapshot = json!({ "id": "s", "timestamp": iso(LATER), "type": "user", "content": [{ "text": format!("<state_snapshot>{SUMMARY}</state_snapshot>") }] });
    let copy = json!({ "id": "copy", "timestamp": iso(LATER), "type": "user", "content": [{ "text": "Please repair the quokka1 parser" }] });
    let hidden = json!({ "userVisible": false, "agentVisible": true });
    for (form, more) in [
        (GEMINI, vec![json!({ "$set": { "messages": [snapshot, copy] } })]),
        (
            GOOSE,
            vec![json!({ "role": "user", "created": LATER, "content": text, "metadata": hidden })],
        ),
        (
            OPENCODE_1,
            vec![
                json!({ "info": { "id": "s1", "role": "user", "time": time }, "parts": [{ "type": "compaction" }] }),
                json!({ "info": { "id": "s2", "role": "assistant", "summary": true, "time": time }, "parts": text }),
            ],
        ),
        (
            OPENCODE_2,
            vec![json!({ "id": "s", "type": "compaction", "summary": SUMMARY, "time": time })],
        ),
        (
            CRUSH,
            vec![
                json!({ "id": "s", "role": "assistant", "is_summary_message": 1, "created_at": LATER, "parts": [{ "type": "text", "data": { "text": SUMMARY } }] }),
            ],
        ),
        (
            QWEN,
            vec![
                json!({ "uuid": "s", "type": "system", "subtype": "chat_compression", "systemPayload": { "compressedHistory": [{ "parts": [{ "text": SUMMARY }] }] } }),
            ],
        ),
        (
            COPILOT,
            vec![event("session.compaction_complete", "s", &json!({ "summaryContent": SUMMARY }))],
        ),
    ] {
        let world = World::new();
        world.save(&form, &world.chat(&[1])).await;
        world.save(&form, &world.chat(&[1]).with(more)).await;
        let conversation = world.read(&form).await;
        let summaries =
            conversation.branch(None).into_iter().filter_map(|step| match &step.entry.body {
                Body::Compaction { summary, .. } => Some(summary),
                _ => None,
            });
        assert_eq!(Vec::from_iter(summaries), [SUMMARY], "{}", form.source);
        assert_eq!(said(&conversation, Active), "quokka1 walrus1", "{}", form.source);
        assert_eq!(world.spent().await, price(&form, 1), "{}", form.source);
    }
}

mod subagent {
    use super::*;

    for_forms!([is_under_its_parent_and_has_no_prompt_of_the_persons]:
        OPENCODE_1 OPENCODE_2 OPENCODE_TREE GEMINI GOOSE CRUSH CURSOR_EDITOR CURSOR_TRANSCRIPT CLINE QWEN OMP);

    async fn is_under_its_parent_and_has_no_prompt_of_the_persons(world: &World, form: &Form) {
        form.put(world, &world.chat(&[1]));
        world.save(form, &Chat { is_child: true, ..world.chat(&[2]) }).await;
        let hit = world.hits("quokka2").await.remove(0);
        assert_eq!(hit.under.map(|parent| parent.session.to_string()), Some(form.name()));
        assert_eq!(hit.speaker, Some(EntrySpeaker::Agent));
    }
}

#[tokio::test]
async fn a_copilot_subagent_speaks_neither_as_the_person_nor_as_the_model() {
    let world = World::new();
    let of_agent = |kind| {
        merged(
            event(kind, kind, &json!({ "content": format!("quokka9 {kind}") })),
            json!({ "agentId": "scout" }),
        )
    };
    world
        .save(&COPILOT, &world.chat(&[1]).with(["user.message", "assistant.message"].map(of_agent)))
        .await;
    let hits = world.hits("quokka9").await;
    assert_eq!(Vec::from_iter(hits.iter().flat_map(|hit| hit.speaker)), [EntrySpeaker::Agent; 2]);
}

#[tokio::test]
async fn a_message_of_an_unknown_type_is_archived_and_reported() {
    let (time, new) = (json!({ "created": LATER * 1000 }), "hologram");
    for (form, record) in [
        (
            OPENCODE_1,
            json!({ "info": { "id": "x", "role": "assistant", "time": time }, "parts": [{ "type": new }] }),
        ),
        (OPENCODE_2, json!({ "id": "x", "type": new, "time": time })),
        (GEMINI, json!({ "id": "x", "timestamp": iso(LATER), "type": new })),
        (GOOSE, json!({ "role": "assistant", "created": LATER, "content": [{ "type": new }] })),
        (GOOSE, json!({ "role": "user", "created": LATER, "content": [{ "type": new }] })),
        (
            CRUSH,
            json!({ "id": "x", "role": "assistant", "created_at": LATER, "parts": [{ "type": new }] }),
        ),
        (
            CRUSH,
            json!({ "id": "x", "role": "user", "created_at": LATER, "parts": [{ "type": new }] }),
        ),
        (CURSOR_EDITOR, json!({ "bubbleId": "x", "type": new })),
        (CURSOR_STORE, json!({ "role": new })),
        (CLINE, json!({ "id": "x", "role": new })),
        (QWEN, json!({ "uuid": "x", "type": new })),
        (CHATGPT, node("x", new, LATER, "")),
        (CLAUDE_AI, json!({ "uuid": "x", "sender": new, "created_at": iso(LATER) })),
    ] {
        let world = World::new();
        world.save(&form, &world.chat(&[1]).with([record.clone()])).await;
        let problems = world.read(&form).await.problems;
        assert!(
            matches!(&problems[..], [it] if it.text.contains(new)),
            "{}: {record}: {problems:?}",
            form.source
        );
    }
}

mod unknown {
    use super::*;

    for_forms!([header_is_reported]:
        OPENCODE_TREE GEMINI GEMINI_JSON GOOSE_JSONL COPILOT CURSOR_TRANSCRIPT CLINE CLINE_TASK QWEN);

    async fn header_is_reported(world: &World, form: &Form) {
        let path = form.put(world, &world.chat(&[1]));
        lines(path.clone(), [json!({ "format": 9, "thread": [{ "said": "hello" }] })]);
        let import = world.import_with_failures().await;
        let is_told = import.checkpoints.iter().any(|it| {
            let is_its = it.path.starts_with(&path);
            is_its && matches!(&it.outcome, Outcome::Skipped(why) if why.to_string().contains("format"))
        });
        assert!(
            is_told || import.failures.iter().any(|(at, _)| at.starts_with(&path)),
            "{import:?}"
        );
    }
}

mod respelled {
    use super::*;

    for_forms!([with_a_bom_crlf_and_indents_reads_the_same]:
        OPENCODE_TREE OPENCODE_EXPORT GEMINI GEMINI_JSON GOOSE_JSONL COPILOT CURSOR_TRANSCRIPT CLINE CLINE_TASK QWEN OMP
        CLAUDE_AI TAKEOUT_JSON NOTEBOOKLM);

    async fn with_a_bom_crlf_and_indents_reads_the_same(world: &World, form: &Form) {
        let (chat, folder, plain) =
            (world.chat(&[1, 2]), world.home.join(form.folder), World::new());
        form.put(world, &chat);
        plain.import_path(&folder).await;
        for path in snapshot(&folder).keys().map(|name| folder.join(name)) {
            let text = serde_json::from_str::<Value>(&text(&path))
                .map_or(text(&path), |json| format!("{json:#}\n"));
            write(&path, format!("\u{feff}{}", text.replace('\n', "\r\n")));
        }
        assert_eq!(archived(&world.collect(form).await), [form.name()]);
        let read = async |world: &World| {
            let it = world.read(form).await;
            let entries = Vec::from_iter(
                it.steps.iter().map(|step| (step.entry.id.clone(), step.entry.text())),
            );
            (entries, it.title(), it.summary.project, it.problems, world.spent().await)
        };
        assert_eq!(read(world).await, read(&plain).await);
    }
}

#[tokio::test]
async fn clines_reminders_are_not_the_persons_words() {
    let (world, text) = (World::new(), json!([{ "type": "text", "text": "[SYSTEM] quokka9" }]));
    let reminder = json!({ "id": "x", "role": "user", "content": text });
    world.save(&CLINE, &world.chat(&[1]).with([reminder])).await;
    assert_eq!(world.hits("quokka9").await[0].speaker, Some(EntrySpeaker::Software));
}

#[tokio::test]
async fn a_chatgpt_node_without_a_message_is_reported() {
    let (world, node) = (World::new(), json!({ "id": "x", "turn": { "said": "hello" } }));
    world.save(&CHATGPT, &world.chat(&[1]).with([node])).await;
    assert_eq!(world.read(&CHATGPT).await.problems.len(), 1);
}
