//! Narrowing, ordering and paging.

use serde_json::json;
use session_hoarder::{EntryFilter, EntrySpeaker, Search, Within};

use crate::{
    helpers::{git, remove},
    script::*,
    support::{World, header, write},
};

async fn sorted(world: &World, search: Search) -> String {
    let mut found = names(&world.search(search).await.hits);
    found.sort();
    found.join(" ")
}

#[tokio::test]
async fn entries_are_filtered_by_time_role_tool_and_model() {
    let small = reply_with(json!({ "model": "small", "content": "otter" }));
    let world = World::of(&[
        user("otter"),
        small,
        call("bash", json!({ "command": "otter" })),
        result("read", "otter"),
    ])
    .await;
    let all = EntryFilter::default;
    for (entries, expected) in [
        (EntryFilter { since: Some(time(2)), until: Some(time(4)), ..all() }, "a/e2 a/e3"),
        (EntryFilter { roles: vec!["user".into(), "toolResult".into()], ..all() }, "a/e1 a/e4"),
        (EntryFilter { tool: Some("Bash".into()), ..all() }, "a/e3"),
        (EntryFilter { model: Some("acme/sm".into()), ..all() }, "a/e2"),
    ] {
        assert_eq!(sorted(&world, Search { entries, ..Search::for_text("otter") }).await, expected);
    }
}

#[tokio::test]
async fn a_hit_has_its_entrys_speaker() {
    let note =
        |source| json!({ "type": "custom_message", "customType": source, "content": "otter" });
    let world = World::of(&[
        user("otter"),
        reply("otter"),
        result("read", "otter"),
        message(json!({ "role": "bashExecution", "command": "otter" })),
        note("the parent agent"),
        note("an extension"),
        json!({ "type": "compaction", "summary": "otter" }),
    ])
    .await;
    let mut hits = world.hits("otter").await;
    hits.sort_by_key(|hit| hit.at);
    assert_eq!(
        hits.iter().map(|hit| (hit.speaker, hit.label())).collect::<Vec<_>>(),
        [
            (Some(EntrySpeaker::Person), "user"),
            (Some(EntrySpeaker::Model), "assistant"),
            (Some(EntrySpeaker::Tool), "read"),
            (Some(EntrySpeaker::Command), "bashExecution"),
            (Some(EntrySpeaker::Agent), "custom"),
            (Some(EntrySpeaker::Software), "custom"),
            (None, "compaction"),
        ]
    );
}

#[tokio::test]
async fn sessions_are_filtered_by_id_source_and_project() {
    let world = World::new();
    let [dashed, nested, clone] = ["a/b-c", "a-b/c", "clone"].map(|it| world.folder(it));
    for folder in [&dashed, &clone] {
        git(folder, &["init", "--quiet"]);
        git(folder, &["remote", "add", "origin", "https://example.com/x/y.git"]);
    }
    for (id, cwd) in [("x", &dashed), ("y", &nested)] {
        write(&world.path_in(cwd, id), header(id, cwd) + &tree(&[user("otter")])[0]);
    }
    world.index().await;
    remove(&dashed);
    let all = Within::default;
    for (within, expected) in [
        (all(), "x/e1 y/e1"),
        (Within { project: Some(nested), ..all() }, "y/e1"),
        (Within { project: Some(clone), ..all() }, "x/e1"),
        (Within { session: Some(world.catalog("x").await.key().clone()), ..all() }, "x/e1"),
        (Within { provider: Some("other".to_owned().try_into().unwrap()), ..all() }, ""),
    ] {
        assert_eq!(sorted(&world, Search { within, ..Search::for_text("otter") }).await, expected);
    }
}

#[tokio::test]
async fn by_date_the_newest_comes_first_across_sessions() {
    let world = World::new();
    let at = |entry, second| with(entry, json!({ "timestamp": time(second) }));
    world.script("a", &[at(user("otter"), 1), at(result("bash", "otters"), 30)]);
    world.script("b", &[at(user("otter"), 20), at(user("other"), 40)]);
    world.index().await;
    let search = Search { by_date: true, ..Search::for_text("otter") };
    assert_eq!(names(&world.search(search.clone()).await.hits), ["a/e2", "b/e1", "a/e1"]);
    assert_eq!(
        names(&world.search(Search { sessions: true, ..search }).await.hits),
        ["b/e1", "a/e1"]
    );
}

#[tokio::test]
async fn pages_add_up_to_the_whole_list() {
    let kinds = [user("port"), user("portal"), result("bash", "port"), user("report")];
    let world = World::of(&[kinds.clone(), kinds].concat()).await;
    for by_date in [false, true] {
        let search = Search { by_date, ..Search::for_text("port") };
        let (whole, mut paged) = (names(&world.search(search.clone()).await.hits), Vec::new());
        for offset in (0..whole.len()).step_by(3) {
            let page = world.search(Search { offset, limit: 3, ..search.clone() }).await;
            paged.extend(names(&page.hits));
            assert_eq!(page.more, paged.len() < whole.len());
        }
        assert_eq!(paged, whole);
        assert_eq!(world.search(Search { offset: usize::MAX, ..search }).await.hits, []);
    }
}
