//! Reading and changing the settings by command.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::{fixtures::SETTINGS, world::World};

fn written(world: &World) -> Value {
    serde_json::from_str(&world.read(SETTINGS)).unwrap()
}

#[test]
fn set_keeps_the_other_keys_and_get_gives_what_is_in_force() {
    let world = World::new();
    world.write(SETTINGS, r#"{ "future": [1], "debounceMs": 1 }"#);
    for (key, value) in
        [("debounceMs", "5000"), ("storageRoot", "2026"), ("disabledTools", r#"["memory"]"#)]
    {
        world.json(&["config", "set", key, value]);
    }
    let expected = json!({ "future": [1], "debounceMs": 5000, "storageRoot": "2026", "disabledTools": ["memory"] });
    assert_eq!(written(&world), expected);
    assert_eq!(world.json(&["config", "get", "debounceMs"]), 5000);
    assert_eq!(world.json(&["config", "get"])["sources"], "auto");
    assert_eq!(world.hoarder(&["config", "get", "storageRoot"]).exits(0).output.stdout, b"2026\n");
    world.hoarder(&["config", "get", "s3.bucket"]).exits(1);
    world.hoarder(&["config", "get", "future"]).exits(2);
}

#[test]
fn set_refuses_what_is_invalid_or_would_start_uploads() {
    let world = World::new();
    let bucket = json!({ "targetId": "backup", "bucket": "b", "region": "r", "endpoint": "http://127.0.0.1:9" });
    let before = json!({ "s3": bucket }).to_string();
    world.write(SETTINGS, &before);
    for (key, value) in [
        ("debounceMs", "-1"),
        ("enabled", "no"),
        ("debounce", "1"),
        ("storageRoot", ""),
        ("gitCatalogEnabled", "true"),
        ("sources", "pi,nonesuch"),
        ("sources", "3"),
        ("storageTarget", "s3"),
        ("s3.bucket", "other"),
        ("s3", &bucket.to_string()),
    ] {
        world.hoarder(&["config", "set", key, value]).exits(2);
        assert_eq!(world.read(SETTINGS), before, "{key}");
    }
    assert_eq!(world.json(&["config", "get", "s3.bucket"]), "b");
}

#[test]
fn a_file_with_which_no_archive_opens_can_be_found_and_corrected() {
    let world = World::new();
    world.write(SETTINGS, "{ broken");
    assert_snapshot!(world.hoarder(&["config", "path"]), @r"
    $WORLD/agent/session-hoarder.json
    [exit status: 0]
    ");
    world.hoarder(&["config", "set", "enabled", "true"]).exits(2);
    assert_eq!(world.read(SETTINGS), "{ broken");

    world.write(SETTINGS, r#"{ "storageRoot": 3 }"#);
    world.json(&["config", "set", "storageRoot", "~/hoard"]);
    assert_eq!(world.json(&["status"])["archive"], json!(world.path("home/hoard")));
}
