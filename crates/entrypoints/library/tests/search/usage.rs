//! Tokens and cost are counted as recorded, and once.

use serde_json::json;
use session_hoarder::{GroupBy, Period, Search, Within};

use crate::{script::*, support::World};

#[tokio::test]
async fn the_selected_the_requested_and_the_answering_model_are_kept_apart() {
    let select = json!({ "type": "model_change", "provider": "acme", "modelId": "auto" });
    let world =
        World::of(&[select, reply_with(json!({ "responseModel": "big-0301" })), reply("")]).await;
    let rows =
        world.sql("SELECT selected_model, model, response_model FROM entries WHERE line > 2");
    assert_eq!(rows, ["auto|big|big-0301", "auto|big|-"]);
}

#[tokio::test]
async fn zero_is_not_the_same_as_missing() {
    let world =
        World::of(&[reply_with(json!({ "usage": { "input": 0, "output": 7 } })), reply("")]).await;
    let usage = world.stats().await.totals.usage;
    assert_eq!(
        (usage.input, usage.cache_read, usage.cost, usage.tokens()),
        (Some(0), None, None, Some(7))
    );
}

#[tokio::test]
async fn summaries_count_in_the_total_but_for_no_model() {
    let world = World::of(&[
        paid("", 1.0),
        json!({ "type": "compaction", "usage": spent(2.0) }),
        json!({ "type": "branch_summary", "usage": spent(4.0) }),
        json!({ "type": "usage", "provider": "acme", "model": "small", "usage": spent(8.0) }),
        result_with("agent", "", json!({ "usage": spent(16.0) })),
    ])
    .await;
    let stats = world.hoarder().stats(Within::default(), Some(GroupBy::Model)).await.unwrap();
    assert_eq!((stats.totals.usage.cost, stats.totals.summaries.cost), (Some(31.0), Some(6.0)));
    let groups: Vec<_> =
        stats.groups.iter().map(|(name, it)| (name.as_deref(), it.usage.cost.unwrap())).collect();
    assert_eq!(groups, [(None, 22.0), (Some("acme/small"), 8.0), (Some("acme/big"), 1.0)]);
}

#[tokio::test]
async fn effort_follows_the_setting_until_another_model_replies() {
    let world = World::of(&[
        json!({ "type": "model_change", "provider": "acme", "modelId": "big" }),
        json!({ "type": "thinking_level_change", "thinkingLevel": "high" }),
        reply("matching"),
        reply_with(json!({ "thinkingLevel": "low" })),
        reply_with(json!({ "provider": "rival" })),
        reply("cleared"),
        with(reply("another branch"), json!({ "parentId": "e3" })),
    ])
    .await;
    let expected = ["high", "low", "-", "-", "high"];
    assert_eq!(world.sql("SELECT reasoning_effort FROM entries WHERE line > 3"), expected);
    let all = world.conversation("a").await;
    assert_eq!(
        all.steps[2..].iter().map(|it| it.effort().unwrap_or("-")).collect::<Vec<_>>(),
        expected
    );
}

#[tokio::test]
async fn what_forks_copied_is_one_hit_and_one_cost_in_any_order_and_without_the_parent() {
    let many: Vec<_> = (1..=36).rev().collect();
    for order in [&[0, 1, 2][..], &[2, 1, 0], &[1, 0, 2], &[1, 2], &many] {
        let world = World::new();
        for &number in order {
            let parent = (number > 0).then_some("parent.jsonl");
            let header =
                json!({ "version": 3, "parentSession": parent, "timestamp": time(number) });
            let lines = tree(&[paid("inherited", 100.0), paid(&format!("own {number}"), 1.0)]);
            world.checkpoint(&world.headed(&format!("s{number}"), header, &lines)).await;
        }
        let first = order.iter().min().unwrap();
        assert_eq!(world.find("inherited").await, [format!("s{first}/e1")], "{order:?}");
        assert_eq!(world.stats().await.totals.usage.cost, Some(100.0 + order.len() as f64));

        let within =
            Within { session: Some(world.catalog("s2").await.key().clone()), ..Within::default() };
        let found = world.search(Search { within, ..Search::for_text("inherited") }).await;
        assert_eq!(names(&found.hits), ["s2/e1"]);
    }
}

#[tokio::test]
async fn a_period_counts_exactly_its_entries_wherever_it_begins_and_ends() {
    // Seven seconds apart, they fill several blocks and several quarters of an hour.
    let timed = |number: usize| with(paid("", 1.0), json!({ "timestamp": time(7 * number) }));
    let world = World::of(&(0..600).map(timed).collect::<Vec<_>>()).await;
    for (since, until) in
        [(0, 4200), (1, 8), (7, 7000), (895, 904), (900, 1800), (903, 3601), (1790, 1800)]
    {
        let period = Period { since: Some(time(since)), until: Some(time(until)) };
        let totals =
            world.hoarder().stats_during(period, Within::default(), None).await.unwrap().totals;
        let expected = (0..600).filter(|number| (since..until).contains(&(7 * number))).count();
        let found = (totals.sessions, totals.messages, totals.cost.total());
        assert_eq!(found, (1, expected as u64, Some(expected as f64)), "{since} to {until}");
    }
}

#[tokio::test]
async fn a_reply_whose_usage_is_in_another_entry_has_its_cost() {
    let usage =
        |model| json!({ "type": "usage", "provider": "acme", "model": model, "usage": spent(1.0) });
    for (model, unpriced) in [("big", 0), ("small", 1)] {
        let world = World::of(&[reply("Done."), usage(model)]).await;
        let activity = world.hoarder().activity(Within::default()).await.unwrap();
        assert_eq!(activity.unpriced_sessions(), unpriced, "{model}");
    }
}
