//! Any bytes as a catalog, a history log or a bucket's records, ours or pi-session-hoarder's.
#![no_main]

use hoarder_domain::{
    Digest,
    archive::{Catalog, CatalogKey, SessionId, Sidecar},
    format::{catalog, history},
    replica::Record,
};
use hoarder_fuzz::json;
use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use serde_json::Value;

fuzz_target!(|input: &[u8]| check(input));
fuzz_mutator!(|data: &mut [u8], size: usize, max: usize, seed: u32| {
    json::mutate(data, size, max, seed)
});

fn check(input: &[u8]) {
    let key = CatalogKey::new("a".repeat(64).parse().unwrap(), &SessionId::pi("s"));
    let lines: Vec<_> = input.split(|byte| *byte == b'\n').map(resealed).collect();
    for file in [input, &lines.concat()] {
        let logged = history::decode(&key, file).ok().and_then(|it| it.catalog);
        for found in catalog::decode(&key, file).into_iter().chain(logged) {
            round_trips(&found);
            can_be_walked(&found);
        }
    }
    pull(&key, lines);
}

/// The line with true checksums, without which nothing behind them would be reached.
fn resealed(line: &[u8]) -> Vec<u8> {
    fn seal(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(seal),
            Value::Object(fields) => match fields.shift_remove("checksum") {
                Some(_) => {
                    let digest = Digest::of(format!("{value}\n"));
                    value["checksum"] = format!("{digest:.16}").into();
                }
                None => fields.values_mut().for_each(seal),
            },
            _ => {}
        }
    }
    let Ok(mut value) = serde_json::from_slice(line) else { return [line, b"\n"].concat() };
    seal(&mut value);
    format!("{value}\n").into_bytes()
}

fn round_trips(found: &Catalog) {
    assert_eq!(&catalog::decode(found.key(), &catalog::encode(found)).unwrap(), found);
    let log = history::decode(found.key(), &history::encode(found)).unwrap();
    assert_eq!((log.catalog.as_ref(), log.damage), (Some(found), None));
}

/// Every revision can be put together, and lies within one of the ends.
fn can_be_walked(found: &Catalog) {
    let ends = found.ends();
    for revision in found.revisions() {
        assert!(found.lineage(revision).is_sorted_by(|child, parent| child.number > parent.number));
        let content = found.content(revision);
        assert_eq!(content.ranges().last().map_or(0, |(_, range)| range.end), revision.bytes);
        assert!(ends.iter().any(|end| found.prefixes(end).any(|it| it == revision)));
        assert!(found.content(found.furthest(revision)).segments.starts_with(&content.segments));
        for Sidecar { content, .. } in found.sidecars(revision) {
            assert_eq!(content.ranges().last().map_or(0, |(_, range)| range.end), content.bytes());
        }
        assert!(found.fuller(revision).iter().all(|it| it.number < revision.number));
    }
    assert!(!found.current().headerless || found.revisions().iter().all(|it| it.headerless));
}

/// What a pull takes in is a valid catalog, and taking a record in again changes nothing.
fn pull(key: &CatalogKey, lines: Vec<Vec<u8>>) {
    let records = lines.into_iter().map(|json| Record { id: Digest::of(&json), json });
    let mut revisions = records.filter_map(|record| record.read(key).ok());
    let Some((session, first)) = revisions.next() else { return };
    let Ok(mut pulled) = Catalog::new(key.clone(), session, first) else { return };
    for (_, revision) in revisions {
        if pulled.absorb(&revision).is_ok() {
            let count = pulled.revisions().len();
            pulled.absorb(&revision).unwrap();
            assert_eq!(pulled.revisions().len(), count);
        }
    }
    for revision in pulled.revisions() {
        assert_eq!(Record::of(&pulled, revision).read(key).unwrap().1, revision.as_made());
    }
    round_trips(&pulled);
    can_be_walked(&pulled);
}
