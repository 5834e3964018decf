use hoarder_domain::{
    Digest, Time,
    archive::{
        Catalog, CatalogKey, Content, FileInfo, FileName, Revision, Segment, SessionId, Sidecar,
        SidecarField,
    },
    format::{self, FormatError, history},
    memory::{MAX_NOTE_BYTES, MemoryRecord},
};
use serde_json::{Value, json};

use crate::{appended, catalog, created, key, rewritten, segment};

/// A catalog that uses every field.
fn sample() -> Catalog {
    let source = FileInfo {
        root: None,
        file: FileName::from_parts(["run-0", "session.jsonl"]),
        project: "acme/wídget".into(),
        cwd_digest: Some(Digest::of("/widget")),
        started_at: Some(Time::from_millis(500)),
    };
    let sidecar = Sidecar {
        name: Some(FileName::from_parts(["pi-bash-0123456789abcdef.log"])),
        entry_id: Some("e1".into()),
        line: Some(2),
        field: SidecarField::UserCommand,
        content: Content { digest: Digest::of("out"), segments: vec![segment("out")] },
    };
    catalog([
        Revision { source: Some(source), ..created("a\n") },
        Revision { headerless: true, ..rewritten("a\n", "b\n") },
        Revision { sidecars: vec![sidecar], ..appended("b\n", "c\n") },
    ])
}

fn stored() -> Value {
    serde_json::from_slice(&format::catalog::encode(&sample())).unwrap()
}

fn decode(json: &Value) -> Result<Catalog, FormatError> {
    format::catalog::decode(&key(), json.to_string().as_bytes())
}

/// Checksums cover the exact spelling of a record, so changing it would orphan every archive.
#[test]
fn version_4_is_read_and_written_as_it_always_was() {
    let pinned = include_str!("catalog-v4.json");
    assert_eq!(format::catalog::decode(&key(), pinned.as_bytes()).unwrap(), sample());
    assert_eq!(stored(), serde_json::from_str::<Value>(pinned).unwrap());
}

#[test]
fn a_catalog_survives_an_editors_bom_and_crlf() {
    let edited = format!("\u{feff}{:#}\n", stored()).replace('\n', "\r\n");
    assert_eq!(format::catalog::decode(&key(), edited.as_bytes()).unwrap(), sample());
}

#[test]
fn no_flipped_bit_in_a_catalog_goes_unnoticed() {
    let intact = format::catalog::encode(&sample());
    for index in 0..intact.len() {
        let mut json = intact.clone();
        json[index] ^= 1;
        assert!(format::catalog::decode(&key(), &json).is_err(), "byte {index}");
    }
}

#[test]
fn a_catalog_that_is_not_exactly_valid_is_refused() {
    for (object, field, value) in [
        ("", "extra", json!(1)),
        ("", "schemaVersion", json!(2)),
        ("", "revision", json!(2)),
        ("", "revisions", json!([])),
        ("/sessionObject", "segments", json!([])),
        ("/revisions/0", "extra", json!(1)),
        ("/revisions/0", "checksum", Value::Null),
        ("/revisions/0/source", "file", json!("../x")),
        ("/revisions/2/artifacts/0", "extra", json!(1)),
    ] {
        let mut json = stored();
        json.pointer_mut(object).unwrap()[field] = value;
        assert!(matches!(decode(&json), Err(FormatError::Invalid(_))), "{object}/{field}");
    }
}

#[test]
fn records_filed_under_another_session_or_project_are_refused() {
    for (project, id) in [("project", "b"), ("other", "a")] {
        let key = CatalogKey::new(Digest::of(project), &SessionId::pi(id));
        assert!(format::catalog::decode(&key, &format::catalog::encode(&sample())).is_err());
        let history = history::decode(&key, &history::encode(&sample())).unwrap();
        assert!(history.catalog.is_none() && history.damage.is_some());
    }
}

#[test]
fn a_higher_version_is_newer_and_not_damaged_whatever_else_it_holds() {
    let json = b"{\"revisions\":\"anything\",\"schemaVersion\":5}\n";
    assert!(matches!(format::catalog::decode(&key(), json), Err(FormatError::Newer(5))));
    let log = [&history::encode(&sample())[..], b"rubbish\n", json].concat();
    assert!(matches!(history::decode(&key(), &log), Err(FormatError::Newer(5))));
    assert!(matches!(format::receipt::decode(json), Err(FormatError::Newer(5))));
}

#[test]
fn a_log_cut_anywhere_gives_its_whole_records_and_is_not_damaged() {
    let (sample, log) = (sample(), history::encode(&sample()));
    for length in 0..=log.len() {
        let history = history::decode(&key(), &log[..length]).unwrap();
        let whole = log.iter().take(length + 1).filter(|&&byte| byte == b'\n').count();
        let revisions = history.catalog.as_ref().map_or(&[][..], Catalog::revisions);
        assert_eq!((revisions, history.damage), (&sample.revisions()[..whole], None), "{length}");
    }
}

#[test]
fn a_bad_line_in_a_log_is_named_and_costs_only_what_depends_on_it() {
    let catalog =
        catalog([created("a"), appended("a", "b"), appended("ab", "c"), appended("a", "d")]);
    let mut lines: Vec<_> =
        catalog.revisions().iter().map(|it| history::encode_record(&catalog, it)).collect();
    lines[1] = b"rubbish\n".into();

    let history = history::decode(&key(), &lines.concat()).unwrap();
    assert!(history.damage.unwrap().starts_with("line 2:"));
    let kept: Vec<_> = history.catalog.unwrap().revisions().iter().map(|it| it.number).collect();
    assert_eq!(kept, [1, 4]);
}

#[test]
fn lengths_that_cannot_be_added_up_are_refused() {
    let endless = Segment { bytes: u64::MAX, ..segment("a") };
    let revision = Revision { bytes: u64::MAX, segments: vec![endless; 2], ..created("a") };
    assert!(Catalog::new(key(), SessionId::pi("a"), revision).is_err());

    let adopted = |bytes: u64| {
        let json = json!({
            "schemaVersion": 2, "repositoryId": key().repository(), "sessionId": "a", "revision": 1,
            "capturedAt": Time::from_millis(0), "git": { "detached": true, "dirty": false },
            "sessionObject": { "digest": Digest::of("a"), "logicalBytes": bytes, "storedBytes": 1 },
            "artifacts": [],
        });
        format::worktree::decode(json.to_string().as_bytes())
    };
    assert!(adopted(5 << 30).is_ok() && adopted(u64::MAX).is_err());
}

fn stored_note(text: &str) -> Result<MemoryRecord, format::FormatError> {
    let note = json!({
        "type": "fact", "text": text, "speaker": "user",
        "folder": "/widget", "repositoryId": key().repository(), "project": "widget",
    });
    let json = json!({ "schemaVersion": 1, "note": note, "at": Time::from_millis(0) }).to_string();
    format::memory::decode(Digest::of(&json), json.as_bytes())
}

#[test]
fn a_note_needs_some_printable_text() {
    for text in ["", " \n", "\u{16}", "\x1b[31m \x1b[0m"] {
        let error = stored_note(text).unwrap_err().to_string();
        assert!(error.contains("no printable text"), "{text:?}: {error}");
    }
}

#[test]
fn a_note_that_grows_as_it_is_masked_still_fits() {
    let record = stored_note(&"://:a@ ".repeat(280)).unwrap();
    let MemoryRecord::Note(note) = record else { panic!("{record:?}") };
    assert!(note.text.starts_with("://:[secret]@") && note.text.len() == MAX_NOTE_BYTES);
}
