//! The sessions that workers purge, and the proof that they stay away.

use crate::{machine::Machine, session::Session};

/// What the id of such a session starts with. Nothing is promised about its revisions.
pub const DOOMED: &str = "doomed";

/// Finishes the purges that were killed, and then follows each on the other machine.
pub fn finish(machines: &[Machine], purged: &[&Session<'_>]) {
    for session in purged {
        session.machine.json(&["purge", &session.id, "--remote", "--yes"]);
    }
    for machine in machines {
        let report = machine.json(&["sync"]);
        assert_not_found(machine, purged);
        for notice in report["purgedElsewhere"].as_array().unwrap() {
            machine.json(&["purge", notice["id"].as_str().unwrap(), "--yes"]);
        }
        assert_gone(machine, purged);
    }
    for session in purged {
        let report = session.machine.json(&["purge", &session.id, "--remote", "--yes"]);
        assert_eq!(report["remote"]["deleted"], 0, "{} is in the bucket again", session.id);
    }
}

pub fn assert_gone(machine: &Machine, purged: &[&Session<'_>]) {
    let sessions = machine.list(&["sessions"]);
    let is_purged = |id: &str| purged.iter().any(|session| session.id == id);
    assert!(!sessions.iter().any(|it| is_purged(it["id"].as_str().unwrap())), "{}", machine.name);
    assert_not_found(machine, purged);
}

fn assert_not_found(machine: &Machine, purged: &[&Session<'_>]) {
    for Session { id, leaf, .. } in purged {
        let ran = machine.world.run(&mut machine.command(&["search", "--fts", leaf], None));
        assert_eq!(ran.json(), serde_json::json!([]), "{id} on the {} machine", machine.name);
    }
}
