//! Compares the index that lived through the run with a rebuilt one, by what a user can see of it.

use std::collections::BTreeMap;

use rusqlite::{Connection, OpenFlags, types::Value};

use crate::{
    machine::Machine,
    session::{Session, WORDS},
};

const VIEWS: [&str; 4] = ["sessions", "entries", "facts", "problems"];
/// A row's number and the file last seen depend on the order of events, and not on the archive.
const INCIDENTAL: [&str; 2] = ["rowid", "session_file"];

/// Each row and search result, with how often it occurs.
type Content = BTreeMap<String, usize>;

/// Rebuilds the index, and describes the first rows that this changes, if any.
pub fn differences_from_rebuilt(machine: &Machine) -> String {
    // What is pruned can be indexed only once it is back.
    machine.json(&["pull"]);
    let lived = content(machine);
    let report = machine.json(&["index", "rebuild"]);
    assert!(report["kept"] == 0 && report["unread"][0].is_null(), "{report}");
    let rebuilt = content(machine);

    let only = |which: &str, one: &Content, other: &Content| {
        let rows = one.iter().filter(|(row, count)| other.get(*row) != Some(count));
        let line = |(row, count)| format!("{} machine, {which}: {count} x {row}\n", machine.name);
        rows.take(3).map(line).collect::<String>()
    };
    only("old index", &lived, &rebuilt) + &only("rebuilt index", &rebuilt, &lived)
}

/// Two indexes could be equal by both being wrong.
pub fn assert_finds_latest(machine: &Machine, sessions: &[&Session<'_>]) {
    for Session { id, leaf, .. } in sessions {
        let hits = machine.list(&["search", "--fts", leaf, "--session", id]);
        assert!(hits.iter().any(|hit| hit["entryId"] == *leaf), "{leaf} of {id}: {hits:?}");
    }
}

fn content(machine: &Machine) -> Content {
    let mut content = Content::new();
    for word in WORDS {
        let hits = machine.list(&["search", word, "--limit", "1000000"]);
        for mut hit in hits {
            hit.as_object_mut().unwrap().remove("file");
            *content.entry(format!("search {word}: {hit}")).or_default() += 1;
        }
    }
    let file = machine.archive().join("index.db");
    let index = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY).unwrap();
    let soundness: String = index.query_one("PRAGMA integrity_check", [], |it| it.get(0)).unwrap();
    assert_eq!(soundness, "ok");
    for row in VIEWS.iter().flat_map(|view| rows(&index, view)) {
        *content.entry(row).or_default() += 1;
    }
    content
}

fn rows(index: &Connection, view: &str) -> Vec<String> {
    let mut query = index.prepare(&format!("SELECT * FROM {view}")).unwrap();
    let mut columns: Vec<_> = query.column_names().map(String::from).collect();
    columns.retain(|name| !INCIDENTAL.contains(&name.as_str()));
    let rows = query.query_map([], |row| {
        let cells = columns.iter().map(|name| (name, row.get_unwrap::<_, Value>(name.as_str())));
        let cells: Vec<_> = cells.filter(|(_, value)| *value != Value::Null).collect();
        Ok(format!("{view}: {cells:?}"))
    });
    rows.unwrap().map(Result::unwrap).collect()
}
