use serde_json::{Value, json};

use super::{Rollout, entries, imported};
use crate::world::World;

fn counts(input: u64) -> Value {
    json!({ "input_tokens": input, "output_tokens": input / 10 })
}

impl Rollout {
    fn records(self, input: u64) -> Self {
        self.line(
            "token_usage_record",
            json!({ "response_id": input.to_string(), "usage": counts(input) }),
        )
    }

    fn counts(self, last: u64, total: u64) -> Self {
        let info = json!({ "last_token_usage": counts(last), "total_token_usage": counts(total) });
        self.event(json!({ "type": "token_count", "info": info }))
    }
}

fn tokens_by_day(world: &World) -> Vec<u64> {
    let stats = world.json(&["stats", "--by", "day"]);
    let days = stats["groups"].as_array().unwrap().iter();
    days.filter_map(|day| day["totalTokens"].as_u64()).collect()
}

/// The input tokens, the purpose and the model of each request.
fn requests(world: &World, rollout: &Rollout) -> Value {
    let spent = entries(world, rollout).into_iter().filter(|entry| entry["usage"].is_object());
    let request = |entry: Value| {
        json!([entry["usage"]["input"], entry["body"]["purpose"], entry["body"]["model"]["id"]])
    };
    spent.map(request).collect()
}

#[test]
fn a_request_counts_once_whether_a_record_an_event_or_both_have_it() {
    let rollout = (Rollout::new(1).turn(2, "Sort").records(1000).counts(1000, 1000))
        .begin(3)
        .records(9000)
        .line("compacted", json!({ "message": "", "compaction_response_id": "9000" }))
        .counts(0, 1000)
        .turn(4, "Count")
        .records(2000)
        .event(json!({ "type": "turn_aborted" }))
        .begin(5)
        .counts(2000, 3000)
        .says("assistant", "Twelve")
        .counts(500, 3500);
    let world = imported(&[&rollout]);
    let expected = [(1000, "reply"), (9000, "summary"), (2000, "reply"), (500, "reply")];
    let expected = expected.map(|(input, purpose)| json!([input, purpose, "gpt-5.5"]));
    assert_eq!(requests(&world, &rollout), json!(expected));
    assert_eq!(tokens_by_day(&world), [13_750]);
}

#[test]
fn a_summary_that_the_model_wrote_is_read_once_and_is_not_a_reply() {
    let mut rollout = Rollout::new(1).begin(2).says("assistant", "About quinces");
    rollout.lines.last_mut().unwrap()["metadata"] = json!({ "compaction_output": true });
    let rollout = rollout
        .records(900)
        .counts(900, 900)
        .line("compacted", json!({ "message": "About quinces" }));
    let world = imported(&[&rollout]);
    assert_eq!(requests(&world, &rollout), json!([[900, "summary", "gpt-5.5"]]));
    super::only_hit(&world, "quinces");
}

#[test]
fn what_a_fork_replays_counts_for_its_parent_only() {
    let parent = (Rollout::new(1).turn(2, "Plan beds").records(1000).counts(1000, 1000))
        .says("user", "And paths")
        .says("assistant", "Done")
        .records(2000)
        .counts(2000, 3000);
    let own = |copy: Rollout| copy.turn(9, "Plan gates").records(500).counts(500, 3500);
    let is_count = |line: &Value| line["payload"]["type"] == "token_count";
    let mut counts_only = Rollout::with(3, json!({ "forked_from_id": parent.id() }));
    counts_only.lines.extend(parent.lines.iter().filter(|line| is_count(line)).cloned());
    let mid_turn =
        Rollout::subagent(3, &parent, |line| is_count(line) || line["type"] == "response_item");
    let base = json!({ "thread_id": parent.id(), "end_byte_offset": parent.text().len() });
    let based = Rollout::with(3, json!({ "forked_from_id": parent.id(), "history_base": base }));
    for fork in [counts_only, mid_turn, based].map(own) {
        assert_eq!(tokens_by_day(&imported(&[&parent, &fork])), [3300, 550]);
        assert_eq!(tokens_by_day(&imported(&[&fork])), [550]);
    }

    let whole = own(Rollout::subagent(3, &parent, |_| true));
    let without_replies = Rollout::subagent(4, &parent, |line| {
        line["type"] != "token_usage_record" && line["payload"]["role"] != "assistant"
    });
    assert_eq!(tokens_by_day(&imported(&[&parent, &whole, &without_replies])), [3300, 550]);
    // Whole turns are then the only record of what the parent spent.
    assert_eq!(tokens_by_day(&imported(&[&whole, &without_replies])), [3850]);
}

/// An id is made from the fingerprint. The rows of a pruned session cannot be rebuilt, so with a new
/// fingerprint a fork's copy of them would count again.
#[test]
fn usage_keeps_the_ids_that_the_first_release_gave_it() {
    let world = imported(&[&Rollout::new(1)]);
    let text = include_str!("../../../../../adapters/tests/agents/codex.jsonl");
    world.write("home/.codex/sessions/old.jsonl", text);
    world.json(&["import"]);
    let shown = world.json(&["show", "22222222"]);
    let spent = shown["entries"].as_array().unwrap().iter().filter(|it| it["usage"].is_object());
    assert_eq!(
        spent.map(|entry| &entry["id"]).collect::<Vec<_>>(),
        ["bcc628b289f6", "47d4ecae1572", "bae5540d3e83"]
    );
}
