use serde_json::{Value, json};
use session_hoarder::Cut;

use crate::{
    bash, compact,
    script::{reply, user},
    section,
};

async fn first_kept(entries: &[Value], cut: Cut) -> Option<Option<String>> {
    compact(entries, cut, None).await.map(|done| done.first_kept)
}

fn at(id: &str) -> Option<Option<String>> {
    Some(Some(id.into()))
}

#[tokio::test]
async fn the_last_turns_stay_unless_nothing_comes_before_them() {
    let start = json!({ "type": "thinking_level_change", "thinkingLevel": "off" });
    let entries =
        [start, user("one"), reply("1"), user("two"), reply("2"), user("three"), reply("3")];
    assert_eq!(first_kept(&entries, Cut::KeepTurns(0)).await, Some(None));
    assert_eq!(first_kept(&entries, Cut::KeepTurns(2)).await, at("e4"));
    assert_eq!(first_kept(&entries, Cut::KeepTurns(3)).await, None);
    assert_eq!(first_kept(&entries, Cut::KeepTurns(usize::MAX)).await, None);
    assert_eq!(first_kept(&entries, Cut::default()).await, None);
    assert_eq!(first_kept(&entries[..1], Cut::KeepTurns(0)).await, None);
}

#[tokio::test]
async fn what_an_earlier_compaction_dropped_does_not_come_back() {
    let earlier = json!({ "type": "compaction", "summary": "So far", "firstKeptEntryId": "e3" });
    let entries = [user("one"), user("two"), user("three"), earlier, user("four")];
    assert_eq!(first_kept(&entries, Cut::KeepTurns(3)).await, None);
    assert_eq!(first_kept(&entries, Cut::KeepTurns(2)).await, None);
    assert_eq!(first_kept(&entries, Cut::KeepTurns(1)).await, at("e5"));
}

#[tokio::test]
async fn a_call_stays_with_its_result() {
    let [call, result] = bash("make", &"a long line\n".repeat(100), false);
    let entries = [user("Build it"), call, user("And hurry"), result];
    for cut in [Cut::Before("e4".into()), Cut::KeepTurns(1), Cut::KeepTokens(50)] {
        assert_eq!(first_kept(&entries, cut).await, at("e2"));
    }
}

#[tokio::test]
async fn a_kept_yes_brings_the_plan_that_it_approves() {
    let entries = [user("Speed up the import"), reply("I could cache it. Shall I?"), user("yes")];
    let text = compact(&entries, Cut::KeepTurns(1), None).await.unwrap().summary;
    assert!(
        section(&text, "latest").contains("- [e2] Agent: I could cache it. Shall I?"),
        "{text}"
    );
}
