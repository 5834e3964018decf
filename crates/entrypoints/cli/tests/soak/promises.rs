//! What commands acknowledged, and the proof that it all restores.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    fmt, fs,
    path::Path,
    thread,
};

use serde_json::Value;
use session_hoarder::Digest;

use crate::{
    machine::Machine,
    session::{Session, Sidecars},
};

/// What a command said that it had saved.
pub struct Claim {
    machine: &'static str,
    id: String,
    what: Claimed,
}

enum Claimed {
    /// A new revision of any worker's file, at whatever moment the command read it.
    Revision(u64),
    /// The file of the worker that ran the command, whose bytes are therefore known.
    File(Digest, Sidecars),
}

impl Claim {
    pub fn reported(machine: &Machine, revision: &Value) -> Self {
        let (id, number) =
            (revision["id"].as_str().unwrap(), revision["revision"].as_u64().unwrap());
        Self { machine: machine.name, id: id.into(), what: Claimed::Revision(number) }
    }

    pub fn saved(session: &Session<'_>) -> Self {
        let what = Claimed::File(Digest::of(&session.text), session.sidecars.clone());
        Self { machine: session.machine.name, id: session.id.clone(), what }
    }
}

/// The acknowledged revisions, by machine, session and number, with the digests of what was written.
pub struct Promises(BTreeMap<(&'static str, String, u64), (Digest, Sidecars)>);

impl Promises {
    /// Finds the revision of each claim, which must hold what its session's file once did.
    pub fn of<'a>(
        machines: &[Machine],
        sessions: &[&Session<'_>],
        claims: impl Iterator<Item = &'a Claim>,
    ) -> Self {
        let (mut logs, mut reported) = (BTreeMap::new(), HashSet::new());
        let mut promises = BTreeMap::<_, (_, Sidecars)>::new();
        for Claim { machine: name, id, what } in claims {
            let machine = machines.iter().find(|it| it.name == *name).unwrap();
            let log = logs.entry((name, id)).or_insert_with(|| machine.list(&["log", id]));
            let (revision, sidecars) = match what {
                Claimed::Revision(number) => {
                    assert!(
                        reported.insert((name, id, number)),
                        "{id} got revision {number} twice"
                    );
                    (log.iter().find(|it| it["revision"] == *number), Sidecars::new())
                }
                Claimed::File(digest, sidecars) => (last_with(log, *digest), sidecars.clone()),
            };
            let revision =
                revision.unwrap_or_else(|| panic!("the {name} machine lost a revision of {id}"));
            let (digest, bytes) =
                (digest_of(revision), revision["bytes"].as_u64().unwrap() as usize);
            let mut files = sessions.iter().filter(|it| it.id == *id && it.machine.name == *name);
            assert!(files.any(|it| it.has_held(bytes, digest)), "{id} never was {revision}");
            let key = (*name, id.clone(), revision["revision"].as_u64().unwrap());
            promises.entry(key).or_insert((digest, Sidecars::new())).1.extend(sidecars);
        }
        assert!(
            promises.values().any(|(_, sidecars)| !sidecars.is_empty()),
            "no sidecar was saved"
        );
        Self(promises)
    }

    /// Restores what this machine acknowledged, under the numbers that it gave.
    pub fn assert_kept_by_maker(&self, machine: &Machine) {
        let own = self.0.iter().filter(|((maker, ..), _)| *maker == machine.name);
        let wanted: Vec<_> =
            own.map(|((_, id, number), content)| (&**id, *number, content)).collect();
        assert_restored(machine, &wanted);
    }

    /// Restores what any machine acknowledged, under the numbers that this one has for it.
    pub fn assert_kept_by(&self, machine: &Machine) {
        let ids: BTreeSet<_> = self.0.keys().map(|(_, id, _)| id).collect();
        let logs: BTreeMap<_, _> =
            ids.into_iter().map(|id| (id, machine.list(&["log", id]))).collect();
        let wanted = self.0.iter().map(|((_, id, number), content)| {
            let revision = last_with(&logs[id], content.0);
            let revision =
                revision.unwrap_or_else(|| panic!("the bucket lacks {id}, revision {number}"));
            (&**id, revision["revision"].as_u64().unwrap(), content)
        });
        assert_restored(machine, &wanted.collect::<Vec<_>>());
    }
}

fn assert_restored(machine: &Machine, wanted: &[(&str, u64, &(Digest, Sidecars))]) {
    let restore = |(id, number, (digest, sidecars)): &(&str, u64, &(Digest, Sidecars))| {
        let folder = tempfile::tempdir_in(machine.world.path("home")).unwrap();
        let (number, to) = (number.to_string(), folder.path().to_str().unwrap());
        let report = machine.json(&["restore", id, "--revision", &number, "--to", to]);
        let file = |path: &Value| {
            let path = Path::new(path.as_str().unwrap());
            (path.file_name().unwrap().display().to_string(), Digest::of(fs::read(path).unwrap()))
        };
        let restored: Sidecars = report["sidecars"].as_array().unwrap().iter().map(file).collect();
        let case = format!("{id}, revision {number}, on the {} machine", machine.name);
        assert_eq!(file(&report["path"]).1, *digest, "{case}");
        for (name, digest) in sidecars {
            assert_eq!(restored.get(name), Some(digest), "{name} of {case}");
        }
    };
    thread::scope(|scope| {
        for share in wanted.chunks(wanted.len().div_ceil(4).max(1)) {
            scope.spawn(|| share.iter().for_each(restore));
        }
    });
}

fn last_with(log: &[Value], digest: Digest) -> Option<&Value> {
    log.iter().rfind(|revision| digest_of(revision) == digest)
}

fn digest_of(revision: &Value) -> Digest {
    revision["digest"].as_str().unwrap().parse().unwrap()
}

impl fmt::Display for Promises {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sidecars: BTreeSet<_> = self.0.values().flat_map(|it| it.1.keys()).collect();
        write!(f, "acknowledged revisions: {}, sidecars: {}", self.0.len(), sidecars.len())
    }
}
