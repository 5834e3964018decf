//! Choosing a bucket by flags. Saving without a test makes no request.

use serde_json::json;

use crate::world::World;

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
