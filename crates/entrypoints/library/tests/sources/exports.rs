//! The exports of chat accounts.

use serde_json::{Value, json};
use session_hoarder::{
    Import,
    Standing::{Abandoned, Active, Replaced},
};
use zip::CompressionMethod::{Deflated, Stored};

use crate::{
    chat::{BEGUN, CHILD, Chat, ID, iso},
    forms::*,
    helpers::text,
    looking::{archived, said},
    support::{World, write},
};

async fn import(world: &World, bytes: impl AsRef<[u8]>, name: &str) -> Import {
    write(&world.home.join(name), bytes);
    world.try_path(&world.home.join(name)).await
}

/// Two turns, and then another prompt in place of the second.
fn branched(world: &World) -> [(Form, Value); 2] {
    let (chat, at) = (world.chat(&[1, 2]), BEGUN + 140);
    let node = merged(node("x", "user", at, "quokka9"), json!({ "parent": "1b" }));
    let message = json!({ "uuid": "x", "parent_message_uuid": "1b", "sender": "human", "created_at": iso(at), "text": "quokka9" });
    [
        (CHATGPT, chatgpt_conversation(&chat.clone().with([node]))),
        (CLAUDE_AI, claude_conversation(&chat.with([message]))),
    ]
}

#[tokio::test]
async fn the_active_branch_is_the_one_that_the_export_names() {
    let world = World::new();
    for ((form, mut conversation), key) in
        branched(&world).into_iter().zip(["current_node", "current_leaf_message_uuid"])
    {
        let branches = async || {
            let conversation = world.read(&form).await;
            [Active, Abandoned].map(|standing| said(&conversation, standing))
        };
        import(&world, json!([conversation]).to_string(), "conversations.json").await;
        assert_eq!(branches().await, ["quokka1 walrus1 quokka9", "quokka2 walrus2"]);
        conversation[key] = "2b".into();
        import(&world, json!([conversation]).to_string(), "conversations.json").await;
        assert_eq!(branches().await, ["quokka1 walrus1 quokka2 walrus2", "quokka9"]);
    }
}

#[tokio::test]
async fn a_restored_conversation_equals_the_original() {
    let world = World::new();
    for (form, conversation) in branched(&world) {
        import(&world, format!("{:#}", json!([conversation])), "conversations.json").await;
        let restored = text(&world.restore(&form.name()).await.path);
        assert_eq!(serde_json::from_str::<Value>(&restored).unwrap(), conversation);
    }
}

fn list(world: &World, is_child: bool, turns: &[i64]) -> Vec<u8> {
    json!([chatgpt_conversation(&Chat { is_child, ..world.chat(turns) })]).to_string().into()
}

#[tokio::test]
async fn a_later_export_in_split_and_nested_files_adds_only_what_changed() {
    let world = World::new();
    let export = |turns| {
        let (first, second) = (list(&world, false, turns), list(&world, true, &[7]));
        zip(Deflated, &[("conversations-000.json", &first), ("conversations-001.json", &second)])
    };
    import(&world, export(&[1]), "march.zip").await;
    assert_eq!(world.ids().await, [ID, CHILD]);
    let nested = zip(Stored, &[("Activity/Conversations__1.zip", &export(&[1, 2]))]);
    assert_eq!(archived(&import(&world, nested, "april.zip").await), [CHATGPT.name()]);
    let log = String::from_utf8(world.cat(&CHATGPT.name(), None).await).unwrap();
    assert_eq!(["quokka1", "quokka2"].map(|word| log.matches(word).count()), [1, 1]);
}

#[tokio::test]
async fn takeouts_json_and_its_page_are_the_same_conversation() {
    let world = World::new();
    world.import_path(&TAKEOUT_JSON.put(&world, &world.chat(&[1]))).await;
    world.import_path(&TAKEOUT_HTML.put(&world, &world.chat(&[1, 2]))).await;
    let conversation = world.read(&TAKEOUT_JSON).await;
    assert_eq!(
        [Active, Replaced].map(|it| said(&conversation, it)),
        ["quokka1 walrus1 quokka2 walrus2", ""]
    );
}

#[tokio::test]
async fn a_damaged_or_oversized_export_is_refused_whole() {
    let world = World::new();
    let json = list(&world, false, &[1]);
    let sound = zip(Stored, &[("conversations.json", &json)]);
    let find = |bytes: &[u8], text: &[u8]| {
        Vec::from_iter((0..bytes.len()).filter(|at| bytes[*at..].starts_with(text)))
    };
    let page = std::fs::read(TAKEOUT_HTML.put(&world, &world.chat(&[1]))).unwrap();
    let mut flipped = sound.clone();
    flipped[find(&sound, b"quokka")[0]] = b'Q';
    // Three files, each of which claims nearly 4 GB in the central directory.
    let mut huge =
        zip(Deflated, &["a.json", "b.json", "conversations.json"].map(|name| (name, &json[..])));
    for at in find(&huge, b"PK\x01\x02") {
        huge[at + 24..at + 28].copy_from_slice(&4_000_000_000_u32.to_le_bytes());
    }
    for (bytes, name, reason) in [
        (&sound[..sound.len() / 2], "cut.zip", "damaged"),
        (&flipped, "flipped.zip", "damaged"),
        (br#"[{"thread":1}]"#, "conversations-001.json", "format"),
        (&page[..page.len() - 20], "MyActivity.html", "damaged"),
        (&huge, "huge.zip", "limit of 10 GB"),
        (&json[..json.len() - 1], "conversations.json", "damaged"),
        (&zip(Stored, &[("conversations.json", br#"[{"thread":1}]"#)]), "newer.zip", "format"),
    ] {
        let failures = import(&world, bytes, name).await.failures;
        assert!(
            matches!(&failures[..], [(_, why)] if why.to_string().contains(reason)),
            "{name}: {failures:?}"
        );
    }
    assert_eq!(world.ids().await, [""; 0]);
}

#[tokio::test]
async fn files_that_the_user_uploaded_do_not_stop_an_export() {
    let world = World::new();
    let export = zip(
        Deflated,
        &[
            ("Drive/conversations with Bob.txt", b"Hello"),
            ("upload.json", br#"{"title":"A map","mapping":{}}"#),
            ("conversations.json", &list(&world, false, &[1])),
        ],
    );
    assert_eq!(archived(&import(&world, export, "export.zip").await), [CHATGPT.name()]);
}

#[tokio::test]
async fn nested_zips_are_all_read_or_the_export_is_refused() {
    let world = World::new();
    let wrap = |inner: &[u8]| zip(Stored, &[("conversations.zip", inner)]);
    let innermost = zip(Stored, &[("conversations.json", &list(&world, true, &[7]))]);
    let beside = list(&world, false, &[1]);
    let both = zip(Stored, &[("conversations.json", &beside), ("conversations-2.zip", &innermost)]);
    let four_deep = wrap(&wrap(&both));

    let failures = import(&world, wrap(&four_deep), "five.zip").await.failures;
    assert!(matches!(&failures[..], [(_, why)] if why.to_string().contains("limit of 4")));
    assert_eq!(world.ids().await, [""; 0]);
    import(&world, four_deep, "four.zip").await;
    assert_eq!(world.ids().await, [ID, CHILD]);
}
