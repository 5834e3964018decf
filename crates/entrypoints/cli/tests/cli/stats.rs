//! `stats`: its table, its periods and its prices.

use insta::{assert_snapshot, with_settings};
use serde_json::{Value, json};

use crate::{
    fixtures::{SETTINGS, file, session},
    world::World,
};

fn reply(day: u8, model: &str, input: u64, cost: Option<f64>) -> String {
    let usage = json!({ "input": input, "output": 10, "cost": { "total": cost } });
    let message =
        json!({ "role": "assistant", "provider": "acme", "model": model, "usage": usage });
    let timestamp = format!("2026-03-0{day}T10:00:00.000Z");
    format!("{}\n", json!({ "type": "message", "timestamp": timestamp, "message": message }))
}

fn stats_by(group: &str) -> String {
    let world = World::new();
    let replies = reply(1, "large", 1200, Some(1.5)) + &reply(2, "large", 300, Some(0.25));
    world.write(file("one"), session("one", &[]) + &replies);
    world.write(file("two"), session("two", &[]) + &reply(2, "local", 40, None));
    world.json(&["import"]);
    world.hoarder(&["stats", "--by", group]).to_string()
}

#[test]
fn totals_are_broken_down_and_say_what_has_no_price() {
    with_settings!({ filters => vec![(r"[\d.]+ k?B", "[SIZE]")] }, {
        assert_snapshot!(stats_by("model"), @r"
        MODEL       SESSIONS  MESSAGES  INPUT  OUTPUT  CACHE READ  CACHE WRITE  EST. COST
        acme/large         1         2  1,500      20           -            -      $1.75
        acme/local         1         1     40      10           -            -   no price
        Total              2         3  1,540      30           -            -     $1.75+

        Cost is the agent's own estimate
        There is no price for acme/local, so the cost leaves out 50 tokens. You can add prices to your settings
        [SIZE] of sessions; the archive takes [SIZE], and the index [SIZE]
        [exit status: 0]
        ");
        assert_snapshot!(stats_by("day"), @r"
        DAY         SESSIONS  MESSAGES  INPUT  OUTPUT  CACHE READ  CACHE WRITE  EST. COST
        2026-03-01         1         1  1,200      10           -            -      $1.50
        2026-03-02         2         2    340      20           -            -     $0.25+
        Total              2         3  1,540      30           -            -     $1.75+

        Cost is the agent's own estimate
        There is no price for acme/local, so the cost leaves out 50 tokens. You can add prices to your settings
        [SIZE] of sessions; the archive takes [SIZE], and the index [SIZE]
        [exit status: 0]
        ");
    });
}

fn groups(world: &World, args: &[&str]) -> Value {
    let stats = world.json(&[&["stats"], args].concat());
    let groups = stats["groups"].as_array().unwrap().iter();
    groups.map(|group| json!([group["name"], group["totalTokens"]])).collect()
}

#[test]
fn totals_are_limited_to_a_period_and_grouped_by_longer_ones() {
    let world = World::new();
    // The first of March 2026 is a Sunday.
    let replies = [1, 2, 3].map(|day| reply(day, "large", 90 * u64::from(day), None));
    world.write(file("one"), session("one", &[]) + &replies.concat());
    world.add("idle", &[]);
    world.json(&["import"]);
    assert_eq!(
        groups(&world, &["--by", "week"]),
        json!([["2026-02-23", 100], ["2026-03-02", 470]])
    );
    assert_eq!(groups(&world, &["--by", "month"]), json!([["2026-03", 570]]));
    assert_eq!(groups(&world, &["--by", "source", "--since", "2026-03-03"]), json!([["pi", 280]]));
    let day = world.json(&["stats", "--since", "2026-03-02", "--until", "2026-03-02"]);
    assert_eq!([&day["sessions"], &day["totalTokens"]], [1, 190]);
    let backwards = world.hoarder(&["stats", "--since", "2026-03-03", "--until", "2026-03-01"]);
    assert!(backwards.exits(2).to_string().contains("the range is empty"));
}

#[test]
fn the_users_prices_apply_at_once_and_stay_apart_from_recorded_costs() {
    let world = World::new();
    // Pi records a cost of zero for a model whose rates it lacks.
    let replies = reply(1, "large", 1000, Some(1.5)) + &reply(2, "local", 1_000_000, Some(0.0));
    world.write(file("one"), session("one", &[]) + &replies);
    world.json(&["import"]);
    let costs = |report: &Value| {
        json!(["totalCost", "recordedCost", "listCost", "unpricedTokens"].map(|key| &report[key]))
    };
    let stats = world.json(&["stats"]);
    assert_eq!(costs(&stats), json!([1.5, 1.5, null, 1_000_010]));
    assert_eq!(stats["unpricedModels"], json!([{ "model": "acme/local", "tokens": 1_000_010 }]));

    world.write(SETTINGS, r#"{ "prices": { "local": { "input": 2, "output": 0 } } }"#);
    let priced = json!([3.5, 1.5, 2.0, 0]);
    assert_eq!(costs(&world.json(&["sessions"])[0]), priced);
    assert_eq!(costs(&world.json(&["stats"])), priced);
    assert_eq!(costs(&world.json(&["show", "one"])), priced);
    world.write(SETTINGS, "{}");
    assert_eq!(world.json(&["stats"])["totalCost"], 1.5);
}
