//! Finding damage, and healing it.

use std::path::Path;

use session_hoarder::{Digest, Error, Verification, Warning};

use crate::{
    helpers::{edit, remove, snapshot},
    support::{World, append, bash_result, prompt, read, write},
};

type Harm = (&'static str, fn(&Path));

const TO_ANY_FILE: [Harm; 3] = [
    ("overwritten", |path| write(path, "rubbish\n")),
    ("a bit flipped", |path| {
        let mut bytes = read(path);
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        write(path, bytes);
    }),
    ("zeroed at the start", |path| write(path, [&[0; 30], &read(path)[30..]].concat())),
];
const LOSSES: [Harm; 3] = [
    ("deleted", remove),
    ("emptied", |path| write(path, "")),
    ("cut short", |path| write(path, &read(path)[..40])),
];

async fn verify(world: &World) -> Verification {
    world.hoarder().verify().await.unwrap()
}

async fn assert_repaired(world: &World, harm: &str) {
    let repair = world.hoarder().repair().await.unwrap();
    assert!(repair.is_sound() && !repair.repaired.is_empty(), "{harm}: {repair:?}");
    world.assert_sound().await;
}

#[tokio::test]
async fn a_damaged_object_is_named_with_its_revisions_and_healed_from_the_source() {
    let world = World::new();
    let (path, states) = world.three_revisions("a").await;
    world.three_revisions("bystander").await;
    append(&path, prompt("not archived yet"));
    let digest = Digest::of(&states[1][states[0].len()..]);

    for (name, harm) in TO_ANY_FILE.into_iter().chain(LOSSES) {
        harm(&world.object(digest));
        let found = verify(&world).await;
        let [damage] = &found.damage[..] else { panic!("{name}: {found:?}") };
        let [affected] = &damage.affects[..] else { panic!("{name}: {found:?}") };
        assert_eq!(damage.object(), Some(digest));
        assert_eq!(matches!(damage.error, Error::ObjectMissing(_)), name == "deleted");
        assert_eq!((&*affected.session.id, &affected.revisions[..]), ("a", &[2, 3][..]));

        assert_repaired(&world, name).await;
        assert_eq!(world.cat("a", Some(3)).await, states[2]);
    }
}

#[tokio::test]
async fn a_valid_gzip_of_other_bytes_is_corrupt_and_is_healed_without_the_cache() {
    let world = World::new();
    world.three_revisions("a").await;
    write(&world.segment("a", 2).await, read(&world.segment("a", 3).await));
    world.lose_cache();

    assert!(matches!(verify(&world).await.damage[0].error, Error::ObjectCorrupt { .. }));
    assert_repaired(&world, "swapped").await;
}

#[tokio::test]
async fn a_shared_sidecar_names_every_session_that_needs_it_and_is_healed() {
    let world = World::new();
    for id in ["a", "b"] {
        append(&world.session(id), bash_result("e1", &world.spill(1, "output")));
    }
    world.import().await;
    write(&world.object(Digest::of("output")), "rubbish");

    let found = verify(&world).await;
    let affects = found.damage[0].affects.iter().map(|it| (&*it.session.id, it.sidecar));
    assert_eq!(affects.collect::<Vec<_>>(), [("a", true), ("b", true)]);
    assert_repaired(&world, "sidecar").await;
}

#[tokio::test]
async fn damage_whose_source_is_gone_or_changed_stays_reported() {
    for lose in [remove, |path: &Path| edit(path, "a 1", "a X")] {
        let world = World::new();
        let (path, states) = world.three_revisions("a").await;
        remove(&world.segment("a", 2).await);
        lose(&path);

        let repair = world.hoarder().repair().await.unwrap();
        assert_eq!((repair.damage.len(), repair.repaired.len()), (1, 0));
        assert_eq!(world.cat("a", Some(1)).await, states[0]);
    }
}

#[tokio::test]
async fn a_damaged_catalog_is_set_aside_and_rebuilt_from_the_history_log() {
    let world = World::new();
    let (path, states) = world.three_revisions("a").await;
    remove(&path);
    let [catalog, _] = world.records("a").await;
    let intact = read(&catalog);

    for (name, harm) in TO_ANY_FILE.into_iter().chain(LOSSES) {
        harm(&catalog);
        let damaged = std::fs::read(&catalog).ok();
        let found = verify(&world).await;
        assert!(matches!(found.damage[0].error, Error::CatalogDamaged { .. }), "{name}");
        assert_eq!(world.cat("a", None).await, states[2], "{name}");

        assert_repaired(&world, name).await;
        assert_eq!(read(&catalog), intact, "{name}");
        let aside = snapshot(&world.archive().join("damaged"));
        assert!(damaged.is_none_or(|bytes| aside.values().any(|it| *it == bytes)), "{name}");
    }
}

#[tokio::test]
async fn a_catalog_put_back_from_an_older_backup_loses_no_revision() {
    let world = World::new();
    let (path, _) = world.three_revisions("a").await;
    let [catalog, _] = world.records("a").await;
    let older = read(&catalog);
    append(&path, prompt("more"));
    world.import().await;
    write(&catalog, older);

    assert_repaired(&world, "older").await;
    assert_eq!(world.cat("a", Some(4)).await, read(&path));
}

#[tokio::test]
async fn a_corrupt_catalog_never_stops_its_session_from_being_archived() {
    for (copies_damaged, revisions) in [(1, 4), (2, 1)] {
        let world = World::new();
        let (path, _) = world.three_revisions("a").await;
        world.records("a").await[..copies_damaged].iter().for_each(|it| write(it, "rubbish\n"));
        append(&path, prompt("more"));

        let warnings = world.checkpoint(&path).await.warnings;
        assert!(matches!(warnings[..], [Warning::CatalogRebuilt(_)]), "{warnings:?}");
        assert_eq!(world.catalog("a").await.revisions().len(), revisions);
        assert_eq!(world.cat("a", None).await, read(&path));
        world.assert_sound().await;
    }
}

#[tokio::test]
async fn a_plain_import_rebuilds_the_catalog_of_an_unchanged_file() {
    let world = World::new();
    world.three_revisions("a").await;
    let [catalog, _] = world.records("a").await;
    let intact = read(&catalog);
    for (name, harm) in LOSSES {
        harm(&catalog);
        world.import().await;
        assert_eq!(read(&catalog), intact, "{name}");
    }
}

#[tokio::test]
async fn a_session_with_no_record_left_starts_again_from_its_file() {
    let world = World::new();
    let (_, states) = world.three_revisions("a").await;
    world.records("a").await.iter().for_each(|record| write(record, "rubbish\n"));
    world.lose_cache();

    assert_repaired(&world, "both").await;
    assert_eq!(world.cat("a", None).await, states[2]);
}

#[tokio::test]
async fn a_damaged_or_lost_history_log_is_written_again_from_the_catalog() {
    let world = World::new();
    world.three_revisions("a").await;
    let [_, log] = world.records("a").await;
    let intact = read(&log);

    for (name, harm) in TO_ANY_FILE {
        harm(&log);
        assert_repaired(&world, name).await;
        assert_eq!(read(&log), intact, "{name}");
    }
    // A crash can leave the log like this, so it is mended without being called damage.
    for (name, harm) in LOSSES {
        harm(&log);
        assert!(world.hoarder().repair().await.unwrap().is_sound(), "{name}");
        assert_eq!(read(&log), intact, "{name}");
    }
}

#[tokio::test]
async fn a_newer_format_asks_for_an_update_and_is_never_rewritten() {
    for newer in 0..2 {
        let world = World::new();
        let (path, _) = world.three_revisions("a").await;
        let records = world.records("a").await;
        edit(&records[newer], r#""schemaVersion":4"#, r#""schemaVersion":5,"novelty":1"#);
        let before = records.each_ref().map(|it| read(it));
        append(&path, prompt("more"));
        world.session("b");

        let import = world.import_with_failures().await;
        let [(_, error @ Error::NewerFormat { .. })] = &import.failures[..] else {
            panic!("{import:?}")
        };
        assert_eq!(error.hint(), Some("Update Hoarder"));
        assert_eq!(import.checkpoints.len(), 1);
        let repair = world.hoarder().repair().await.unwrap();
        assert!(matches!(repair.unchecked[..], [Error::NewerFormat { .. }]), "{repair:?}");
        assert!(repair.damage.is_empty() && !repair.is_sound());
        assert_eq!(records.each_ref().map(|it| read(it)), before);
    }
}
