//! Choosing a bucket by flags. Saving without a test makes no request.

use serde_json::json;

use crate::{fixtures::SETTINGS, world::World};

#[test]
fn flags_change_only_what_they_name() {
    let world = World::new();
    let select = |flags: &str| {
        let args: Vec<_> = ["storage", "s3"].into_iter().chain(flags.split(' ')).collect();
        world.json(&args)["s3"].take()
    };
    let mut expected =
        select("--bucket one --region r --prefix p --profile absent --endpoint http://127.0.0.1:1");
    expected["bucket"] = json!("two");
    assert_eq!(select("--bucket two"), expected);

    // As from a shell variable that is not set.
    world.hoarder(&["storage", "s3", "--endpoint", ""]).exits(2);
    (expected["endpoint"], expected["forcePathStyle"]) = (json!(null), json!(false));
    assert_eq!(select("--no-endpoint"), expected);
    assert_eq!(select("--endpoint http://127.0.0.1:1")["forcePathStyle"], true);
    assert_eq!(select("--no-profile")["profile"], json!(null));
}

#[test]
fn a_fault_in_the_settings_never_drops_their_endpoint() {
    let world = World::new();
    let mut s3 = json!({
        "targetId": "mine", "bucket": "not valid", "region": "r", "prefix": "p",
        "endpoint": "http://127.0.0.1:1", "profile": "absent", "forcePathStyle": true,
    });
    world.write(SETTINGS, json!({ "s3": s3 }).to_string());
    let command = ["storage", "s3", "--bucket", "two", "--region", "r", "--yes"];
    s3["bucket"] = json!("two");
    s3["keyFile"] = json!(null);
    assert_eq!(world.json(&command)["s3"], s3);

    for endpoint in [json!("127.0.0.1:1"), json!(""), json!(9000)] {
        s3["endpoint"] = endpoint;
        let settings = json!({ "s3": s3 }).to_string();
        world.write(SETTINGS, &settings);
        let refusal = world.hoarder(&command).exits(2).to_string();
        assert!(refusal.contains("endpoint"), "{refusal}");
        assert_eq!(world.read(SETTINGS), settings);
    }
}

#[test]
fn a_mistyped_or_misplaced_key_never_turns_the_bucket_into_amazons() {
    let s3 = json!({ "targetId": "mine", "bucket": "b", "region": "r", "profile": "absent" });
    for (inside, key) in [(true, "endpont"), (false, "endpoint"), (false, "s3.endpoint")] {
        let (world, mut settings) = (World::new(), json!({ "storageTarget": "s3", "s3": s3 }));
        let holder = if inside { &mut settings["s3"] } else { &mut settings };
        holder[key] = json!("http://127.0.0.1:1");
        world.write(SETTINGS, settings.to_string());
        let refusal = world.hoarder(&["storage", "s3", "--yes"]).exits(2).to_string();
        assert!(refusal.contains(key) && refusal.contains("nothing is uploaded"), "{refusal}");
        assert_eq!(world.read(SETTINGS), settings.to_string());
        world.archive("local", &[]);
    }
}

#[test]
fn the_lack_of_a_terminal_is_no_agreement_to_upload_older_sessions() {
    let world = World::new();
    let s3 = json!({
        "targetId": "mine", "bucket": "b", "region": "r",
        "endpoint": "http://127.0.0.1:1", "profile": "absent",
    });
    world.write(SETTINGS, json!({ "storageTarget": "s3", "s3": s3 }).to_string());
    world.archive("old", &[]);
    let unconfirmed = || world.json(&["status"])["s3"]["unconfirmed"]["sessions"].take();
    world.hoarder(&["storage", "s3"]).exits(2);
    world.hoarder(&["storage", "s3", "--profile", "other"]).exits(2);
    assert_eq!(unconfirmed(), 1);

    world.json(&["storage", "s3", "--yes"]);
    assert_eq!(unconfirmed(), 0);
    world.json(&["storage", "local"]);
    assert_eq!(world.json(&["storage", "s3"])["storageTarget"], "s3");
}

#[test]
fn saving_without_a_test_says_that_the_prefix_may_need_a_key() {
    let command =
        "storage s3 --bucket b --region r --profile absent --endpoint http://127.0.0.1:1 --yes";
    let printed = World::new().hoarder(&Vec::from_iter(command.split(' '))).exits(0).to_string();
    assert!(printed.contains("was not contacted") && printed.contains("--key-file"), "{printed}");
}
