//! What `verify` says about an intact archive and a damaged one.

use insta::assert_snapshot;
use serde_json::json;

use crate::{
    fixtures::{ARCHIVE, file},
    world::World,
};

/// A session whose second revision has lost its object.
fn damaged() -> World {
    let world = World::new();
    world.archive("one", &["a"]);
    world.archive("one", &["a", "b"]);
    world.remove(world.object("one", 1));
    world
}

#[test]
fn an_intact_archive_exits_with_0() {
    let world = World::new();
    world.archive("one", &["a"]);
    assert_snapshot!(world.hoarder(&["verify"]), @r"
    Checked 1 session, 1 revision and 1 object (165 B)
    Everything is intact
    [exit status: 0]
    ");
    assert_snapshot!(world.hoarder(&["verify", "--json"]), @r#"
    {
      "ok": true,
      "sessions": 1,
      "revisions": 1,
      "objects": 1,
      "bytes": 165,
      "remoteObjects": 0,
      "unnamedObjects": 0,
      "bucket": null,
      "damage": [],
      "repaired": [],
      "unchecked": []
    }
    [exit status: 0]
    "#);
}

#[test]
fn damage_is_named_with_the_revisions_that_it_affects() {
    let world = damaged();
    assert_snapshot!(world.hoarder(&["verify"]), @r"
    Damaged: object 4dc7075b8c7838d44874f5d91264bd6f55e1800fbf69e550a662f73bedab6928 is missing
      affects one: revision 2
    Checked 1 session, 2 revisions and 2 objects (165 B)
    1 fault found; `hoarder verify --repair` repairs what it can
    [exit status: 1]
    ");
    let report = world.hoarder(&["verify", "--json"]).exits(1).json();
    assert_eq!(report["ok"], false);
    let affected = json!({ "id": "one", "provider": "pi", "revisions": [2], "sidecar": false });
    assert_eq!(report["damage"][0]["affects"], json!([affected]));
}

#[test]
fn repair_heals_from_the_source_file() {
    assert_snapshot!(damaged().hoarder(&["verify", "--repair"]), @r"
    Repaired: object 4dc7075b8c7838d44874f5d91264bd6f55e1800fbf69e550a662f73bedab6928 is missing
    Checked 1 session, 2 revisions and 2 objects (224 B)
    Everything is intact
    [exit status: 0]
    ");
}

#[test]
fn repair_without_a_source_says_what_is_left_to_do() {
    let world = damaged();
    world.remove(file("one"));
    assert_snapshot!(world.hoarder(&["verify", "--repair"]), @r"
    Damaged: object 4dc7075b8c7838d44874f5d91264bd6f55e1800fbf69e550a662f73bedab6928 is missing
      affects one: revision 2
    Checked 1 session, 2 revisions and 2 objects (165 B)
    1 fault could not be repaired; `hoarder restore --partial` saves the intact parts
    [exit status: 1]
    ");
}

#[test]
fn cat_prints_nothing_of_a_corrupt_session() {
    let world = World::new();
    world.archive("one", &["a"]);
    world.archive("one", &["a", "b"]);
    world.write(world.object("one", 1), "not gzip");
    assert_eq!(world.hoarder(&["cat", "one"]).exits(1).output.stdout, b"");
}

#[test]
fn a_catalog_of_a_newer_format_asks_for_an_update_and_is_not_repaired() {
    let world = World::new();
    world.archive("one", &[]);
    let (catalog, newer) =
        (format!("{ARCHIVE}/{}", world.catalog("one")), r#"{"schemaVersion":99}"#);
    world.write(&catalog, newer);
    assert_snapshot!(world.hoarder(&["verify", "--repair"]), @r"
    Checked 0 sessions, 0 revisions and 1 object (106 B)
    No damage found, but not everything could be checked
    [stderr]
    error: catalog 380ffa664e7ad6d6448424610767eccf0d2272afc2f027ae93fb4f7c4dc4dbef/one has format version 99, which is newer than this Hoarder
    hint: Update Hoarder
    [exit status: 2]
    ");
    assert_eq!(world.read(catalog), newer);
}
