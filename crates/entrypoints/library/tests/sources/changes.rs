//! What an agent edits, deletes or rewinds stays in the archive, and an old copy undoes nothing.

use serde_json::json;
use session_hoarder::Standing::{Abandoned, Active, Replaced};

use crate::{
    chat::Chat,
    forms::*,
    looking::{archived, for_forms, price, said},
    support::{World, append, read},
};

mod edited {
    use super::*;

    for_forms!([replaces_its_earlier_version_and_counts_once]:
        OPENCODE_1 OPENCODE_2 OPENCODE_TREE GEMINI_JSON GOOSE CRUSH CURSOR_EDITOR CLINE CLINE_TASK CHATGPT CLAUDE_AI);

    async fn replaces_its_earlier_version_and_counts_once(world: &World, form: &Form) {
        let mut chat = world.chat(&[1, 2]);
        world.save(form, &chat).await;
        chat.turns[0].reply = "It was walrus100".into();
        chat.updated += 1;
        world.save(form, &chat).await;
        let conversation = world.read(form).await;
        let order =
            conversation.branch(None).iter().map(|step| step.entry.text()).collect::<String>();
        assert!(order.find("walrus100").unwrap() < order.find("quokka2").unwrap(), "{order}");
        assert_eq!([Replaced, Abandoned].map(|it| said(&conversation, it)), ["walrus1", ""]);
        assert_eq!(world.spent().await, price(form, 2));
    }
}

mod undone {
    use super::*;

    for_forms!([stays_off_the_active_branch, is_not_revived_by_an_older_copy]:
        OPENCODE_1 OPENCODE_2 OPENCODE_TREE OPENCODE_EXPORT GEMINI_JSON GOOSE GOOSE_JSONL CRUSH CURSOR_EDITOR CLINE CLINE_TASK);

    async fn stays_off_the_active_branch(world: &World, form: &Form) {
        world.save(form, &world.chat(&[1, 2])).await;
        world.save(form, &world.chat(&[1, 3])).await;
        assert_second_turn_is_left(world, form).await;
    }

    async fn is_not_revived_by_an_older_copy(world: &World, form: &Form) {
        world.save(form, &world.chat(&[1, 3])).await;
        world.import_path(&older_copy(world, form, &[1, 2])).await;
        assert_second_turn_is_left(world, form).await;
    }
}

mod older {
    use super::*;

    for_forms!([changes_nothing]:
        OPENCODE_1 OPENCODE_2 OPENCODE_TREE OPENCODE_EXPORT GEMINI_JSON GOOSE GOOSE_JSONL CRUSH CURSOR_EDITOR CURSOR_STORE
        CLINE CLINE_TASK CHATGPT CLAUDE_AI TAKEOUT_JSON TAKEOUT_HTML NOTEBOOKLM);

    async fn changes_nothing(world: &World, form: &Form) {
        world.save(form, &world.chat(&[1, 2])).await;
        assert_eq!(archived(&world.import_path(&older_copy(world, form, &[1])).await), [""; 0]);
    }
}

/// Its files are newer than the agent's own, as after copying.
fn older_copy(world: &World, form: &Form, turns: &[i64]) -> std::path::PathBuf {
    (form.write)(&world.home.join("backup/widget"), &world.chat(turns))
}

async fn assert_second_turn_is_left(world: &World, form: &Form) {
    let conversation = world.read(form).await;
    assert_eq!(said(&conversation, Active), "quokka1 walrus1 quokka3 walrus3");
    let hits = world.hits("quokka2").await;
    assert!(matches!(&hits[..], [hit] if hit.standing != Active), "{hits:?}");
}

/// Writes two turns, and then `rewind` and the last `lines` lines of a third turn.
async fn assert_rewinds(form: &Form, rewind: serde_json::Value, lines: usize) {
    let world = World::new();
    let third = crate::helpers::text(&form.put(&world, &world.chat(&[1, 3])));
    world.save(form, &world.chat(&[1, 2])).await;
    let path = form.put(&world, &world.chat(&[1, 2]).with([rewind]));
    third
        .split_inclusive('\n')
        .skip(third.lines().count() - lines)
        .for_each(|line| append(&path, line));
    world.import().await;
    assert_second_turn_is_left(&world, form).await;
    assert_eq!(world.spent().await, price(form, 3));
}

#[tokio::test]
async fn gemini_rewinds() {
    assert_rewinds(&GEMINI, json!({ "$rewindTo": "2a" }), 5).await;
}

#[tokio::test]
async fn qwen_rewinds() {
    let rewind = json!({ "uuid": "back", "parentUuid": "1edit", "type": "system", "subtype": "rewind", "systemPayload": {} });
    assert_rewinds(&QWEN, rewind, 5).await;
}

#[tokio::test]
async fn copilot_truncates_its_file() {
    let world = World::new();
    world.save(&COPILOT, &world.chat(&[1, 2])).await;
    world.save(&COPILOT, &world.chat(&[1, 3])).await;
    assert_second_turn_is_left(&world, &COPILOT).await;
    assert_eq!(world.spent().await, price(&COPILOT, 3));
}

#[tokio::test]
async fn an_opencode_session_in_the_tree_and_in_the_database_is_one() {
    let world = World::new();
    OPENCODE_TREE.put(&world, &world.chat(&[1]));
    world.save(&OPENCODE_1, &world.chat(&[1, 2])).await;
    world.lose_cache();
    assert_eq!(archived(&world.import().await), [""; 0]);
    assert_eq!(world.ids().await, [OPENCODE_1.id]);
    let conversation = world.read(&OPENCODE_1).await;
    assert_eq!(
        [Active, Replaced].map(|it| said(&conversation, it)),
        ["quokka1 walrus1 quokka2 walrus2", ""]
    );
    assert_eq!(world.spent().await, price(&OPENCODE_1, 2));
}

#[tokio::test]
async fn geminis_json_and_the_jsonl_that_continues_it_are_one_session() {
    let world = World::new();
    world.save(&GEMINI_JSON, &world.chat(&[1])).await;
    let path = GEMINI.put(&world, &world.chat(&[1, 2]));
    world.import().await;
    world.lose_cache();
    world.import_path(&older_copy(&world, &GEMINI_JSON, &[1])).await;
    assert_eq!(world.ids().await, [GEMINI.id]);
    assert_eq!(world.cat(&GEMINI.name(), None).await, read(&path));
    assert_eq!(world.hits("quokka1").await.len(), 1);
    assert_eq!(world.spent().await, price(&GEMINI, 2));
}

#[tokio::test]
async fn one_goose_id_on_two_machines_is_two_sessions() {
    let (world, other) = (World::new(), World::new());
    world.save(&GOOSE, &world.chat(&[1])).await;
    let chat = other.chat(&[2]);
    world.import_path(&GOOSE.put(&other, &Chat { begun: chat.begun + 7, ..chat })).await;
    assert_eq!(world.ids().await, [GOOSE.id, "20260301_1-100007"]);
    assert_eq!(said(&world.read(&GOOSE).await, Active), "quokka1 walrus1");
}

#[tokio::test]
async fn an_opencode_undo_counts_before_its_messages_are_removed() {
    for (form, is_archived_before) in [(OPENCODE_1, true), (OPENCODE_EXPORT, false)] {
        let world = World::new();
        if is_archived_before {
            world.save(&form, &world.chat(&[1, 2])).await;
        }
        let path = OPENCODE_EXPORT.put(&world, &world.chat(&[1, 2]));
        let mut export: serde_json::Value = serde_json::from_slice(&read(&path)).unwrap();
        export["info"]["revert"] = json!({ "messageID": export["messages"][2]["info"]["id"] });
        world.import_path(&file(path, &export)).await;
        let conversation = world.read(&form).await;
        let branches = [Active, Abandoned].map(|it| said(&conversation, it));
        assert_eq!(branches, ["quokka1 walrus1", "quokka2 walrus2"]);
        crate::helpers::remove(&world.home.join(form.folder));
        assert!(!crate::helpers::text(&world.restore(&form.name()).await.path).contains("quokka2"));

        world.save(&form, &world.chat(&[1, 2, 3])).await;
        assert!(said(&world.read(&form).await, Active).contains("walrus1 quokka2 walrus2 quokka3"));
    }
}
