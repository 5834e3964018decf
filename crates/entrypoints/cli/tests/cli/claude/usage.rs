//! Each token counts once, at the right list price.

use serde_json::{Value, json};

use super::*;

fn usage(input: u64, output: u64) -> Value {
    json!({ "input_tokens": input, "output_tokens": output })
}

fn tokens(world: &World) -> Value {
    world.json(&["stats"])["totalTokens"].clone()
}

#[test]
fn an_advisor_and_a_compaction_are_added_once_under_their_own_models() {
    let iteration = |kind, input| with(usage(input, 300), &json!({ "type": kind }));
    let advisor = with(iteration("advisor_message", 5000), &json!({ "model": "claude-opus-4-5" }));
    let iterations = [iteration("message", 900), advisor, iteration("compaction", 700)];
    let all = with(usage(900, 300), &json!({ "iterations": iterations }));
    let world = imported(&[
        user("Plan"),
        reply("msg_1", &text("a"), &all),
        reply("msg_1", &text("b"), &all),
    ]);
    let stats = world.json(&["stats", "--by", "model"]);
    let groups = stats["groups"].as_array().unwrap().iter();
    let groups: Value = groups.map(|group| json!([group["name"], group["totalTokens"]])).collect();
    assert_eq!(groups, json!([["claude-opus-4-5", 5300], ["claude-sonnet-4-5", 2200]]));
}

#[test]
fn replies_count_apart_even_if_a_relay_gives_them_one_id() {
    for id in ["ocgo", "chatcmpl-relay"] {
        let lines = [
            user("One"),
            reply(id, &text("Looking"), &usage(100, 1)),
            reply(id, &call("Bash", &json!({})), &usage(100, 10)),
            result("done", false),
            reply(id, &text("Done"), &usage(200, 10)),
            user("Two"),
            reply(id, &text("Again"), &usage(200, 10)),
        ];
        let stats = imported(&lines).json(&["stats"]);
        assert_eq!([&stats["totalTokens"], &stats["messages"]], [530, 5], "{id}");
    }
}

#[test]
fn a_result_between_the_lines_of_one_reply_does_not_make_two() {
    let line = |name| reply("msg_1", &call(name, &json!({})), &usage(100, 10));
    assert_eq!(
        tokens(&imported(&[user("Go"), line("Read"), result("", false), line("Grep")])),
        110
    );
}

#[test]
fn a_subagent_counts_from_its_parents_progress_only_until_its_own_file_is_there() {
    let answer = reply("msg_sub", &call("Read", &json!({})), &usage(1000, 10));
    let progress = |agent, answer: &Value| json!({ "type": "progress", "data": { "type": "agent_progress", "agentId": agent, "message": answer } });
    let other = progress("a2", &reply("msg_other", &text("Seven"), &usage(20_000, 0)));
    let progress = progress("a1", &answer);
    let launch = reply("msg_1", &call("Agent", &json!({})), &usage(100, 10));
    let world = imported(&[user("Delegate"), launch, progress.clone(), progress, other]);
    assert_eq!(tokens(&world), 21_120);

    // A forked subagent's file repeats the reply that started it, in another form.
    let start = json!({ "type": "fork-context-ref", "parentSessionId": ID });
    let replayed = reply("msg_1", &text("Delegating"), &usage(100, 10));
    let lines =
        [start, replayed, user("Count"), answer, reply("msg_end", &text("Six"), &usage(2000, 10))];
    write(&world, &format!("{ID}/subagents/agent-a1"), "/srv/orchard", &lines);
    world.json(&["import"]);
    assert_eq!(tokens(&world), 23_130);
}

#[test]
fn a_fork_costs_only_its_own_replies_whatever_its_cost_state_says() {
    const FORK: &str = "00000000-1111-4111-8111-111111111111";
    let first = reply("msg_1", &text("One"), &usage(100_000, 0));
    let world = imported(&[user("Count"), first.clone()]);
    let copied = with(first, &json!({ "requestSessionId": ID, "uuid": format!("{ID}-1") }));
    let state = json!({ "type": "cost-state", "totalCostUSD": 0.45 });
    write(
        &world,
        FORK,
        "/srv/orchard",
        &[copied, user("More"), reply("msg_2", &text("Two"), &usage(50_000, 0)), state],
    );
    world.json(&["import"]);
    let sessions = world.json(&["sessions"]);
    let row = |id: &str| sessions.as_array().unwrap().iter().find(|it| it["id"] == id).unwrap();
    assert_eq!([&row(FORK)["parentId"], &row(ID)["parentId"]], [&json!(ID), &Value::Null]);
    let cents = |id| (row(id)["totalCost"].as_f64().unwrap() * 100.0).round();
    assert_eq!([cents(ID), cents(FORK)], [30.0, 15.0]);
}

#[test]
fn the_price_has_both_kinds_of_cache_write_and_the_tier_of_the_whole_request() {
    let cents = |lines: &[Value]| {
        (imported(lines).json(&["stats"])["listCost"].as_f64().unwrap() * 100.0).round()
    };
    // Per million tokens: $3 in, $0.30 read, $3.75 written for five minutes, and $6 for an hour.
    let cached = json!({
        "input_tokens": 10_000, "cache_read_input_tokens": 100_000, "cache_creation_input_tokens": 60_000,
        "cache_creation": { "ephemeral_1h_input_tokens": 20_000 },
    });
    let lines = [reply("msg_1", &text("a"), &cached), reply("msg_1", &text("b"), &cached)];
    assert_eq!(cents(&lines), 3.0 + 3.0 + 15.0 + 12.0);
    // Above 200,000 tokens of input: $6 in, and $22.50 out, on the reply's later line too.
    let lines = [
        reply("msg_1", &text("a"), &usage(300_000, 0)),
        reply("msg_1", &text("b"), &usage(300_000, 20_000)),
    ];
    assert_eq!(cents(&lines), 180.0 + 45.0);
}

#[test]
fn two_sessions_behind_one_relay_are_not_copies_of_each_other() {
    let answer = |request: &str, output| {
        with(
            reply("msg_relay", &text("Done."), &usage(100, output)),
            &json!({ "requestId": request }),
        )
    };
    let world = imported(&[user("One"), answer("first", 10)]);
    write(&world, &ID.replacen('1', "2", 1), "/srv/orchard", &[user("Two"), answer("second", 20)]);
    world.json(&["import"]);
    assert_eq!(tokens(&world), 230);
}
