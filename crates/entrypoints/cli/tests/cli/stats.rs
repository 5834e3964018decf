//! The table of `stats`.

use insta::{assert_snapshot, with_settings};
use serde_json::json;

use crate::{
    fixtures::{file, session},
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
fn totals_are_broken_down_and_what_was_not_recorded_is_a_dash() {
    with_settings!({ filters => vec![(r"[\d.]+ k?B", "[SIZE]")] }, {
        assert_snapshot!(stats_by("model"), @r"
        MODEL       SESSIONS  MESSAGES  INPUT  OUTPUT  CACHE READ  CACHE WRITE  EST. COST
        acme/large         1         2  1,500      20           -            -      $1.75
        acme/local         1         1     40      10           -            -          -
        Total              2         3  1,540      30           -            -      $1.75

        Cost is the agent's estimate from its configured rates
        [SIZE] of sessions; the archive takes [SIZE], and the index [SIZE]
        [exit status: 0]
        ");
        assert_snapshot!(stats_by("day"), @r"
        DAY         SESSIONS  MESSAGES  INPUT  OUTPUT  CACHE READ  CACHE WRITE  EST. COST
        2026-03-01         1         1  1,200      10           -            -      $1.50
        2026-03-02         2         2    340      20           -            -      $0.25
        Total              2         3  1,540      30           -            -      $1.75

        Cost is the agent's estimate from its configured rates
        [SIZE] of sessions; the archive takes [SIZE], and the index [SIZE]
        [exit status: 0]
        ");
    });
}
