//! Real `hoarder` processes that share an archive, and are killed while they write to it.
#![cfg(unix)]

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::Write,
    os::unix::process::ExitStatusExt,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::Barrier,
    thread,
};

use serde_json::{Value, json};
use session_hoarder::Digest;
use tempfile::TempDir;

const SIGKILL: i32 = 9;

#[test]
fn an_import_that_is_killed_leaves_a_sound_archive_and_the_next_one_catches_up() {
    const SESSIONS: usize = 16;
    // An import is killed as soon as this folder of the archive has so many files.
    let moments = [("tmp", 1), ("objects", 1), ("catalog", 3), ("history", 6), ("cache", 9)];
    for (folder, files) in moments {
        let case = format!("killed at {files} files in {folder}");
        // On a busy machine an import can finish before it is seen to get there.
        let interrupted = (0..20).find_map(|_| {
            let home = Home::new();
            let sources: Vec<_> = (0..SESSIONS).map(|it| home.session(&format!("s{it}"))).collect();
            let watched = home.archive().join(folder);
            let killed = kill_when(home.spawn(&["import"]), || files_in(&watched).len() >= files);
            killed.then_some((home, sources))
        });
        let (home, sources) = interrupted.expect("an import can be interrupted");

        home.run(&["verify"]);
        let committed = files_in(&home.archive().join("catalog"));
        let committed: Vec<_> = committed.iter().map(|it| (it, fs::read(it).unwrap())).collect();
        home.run(&["import"]);
        home.run(&["verify"]);
        assert!(files_in(&home.archive().join("tmp")).is_empty(), "{case}");
        for (catalog, bytes) in committed {
            assert_eq!(fs::read(catalog).unwrap(), bytes, "{case}: a second revision");
        }

        let originals: Vec<_> = sources.iter().map(|path| fs::read(path).unwrap()).collect();
        fs::remove_dir_all(home.agent().join("sessions")).unwrap();
        home.run(&["restore", "--all"]);
        for (path, original) in sources.iter().zip(originals) {
            assert!(fs::read(path).unwrap() == original, "{case}: {}", path.display());
        }
    }
}

#[test]
fn eight_processes_share_one_growing_session_while_one_is_killed() {
    const ROUNDS: usize = 5;
    let home = Home::new();
    let file = home.session("shared");
    let start = Barrier::new(8);
    let grow = |text: &str| {
        let mut file = File::options().append(true).open(&file).unwrap();
        file.write_all(entry(text).as_bytes()).unwrap();
        file.metadata().unwrap().len()
    };

    let survivor = |worker: usize| {
        start.wait();
        let round = |round| {
            let written = grow(&format!("worker {worker}, round {round}"));
            home.run(&["import"]);
            let log = home.log("shared");
            assert!(log.last().unwrap()["bytes"].as_u64().unwrap() >= written);
            log
        };
        (0..ROUNDS).map(round).collect::<Vec<_>>()
    };
    // Only the holder of the session's lock makes work files, so it is most likely killed as that.
    let victim = || {
        start.wait();
        let tmp = home.archive().join("tmp");
        let attempt = |attempt| {
            grow(&format!("victim {attempt}"));
            kill_when(home.spawn(&["import"]), || !files_in(&tmp).is_empty())
        };
        let kills = (0..200).map(attempt).filter(|killed| *killed).take(ROUNDS).count();
        assert!(kills > 0, "an import can be interrupted");
    };
    let seen: Vec<_> = thread::scope(|scope| {
        scope.spawn(victim);
        let workers: Vec<_> = (0..7).map(|it| scope.spawn(move || survivor(it))).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });

    // A stale lock would stop this import, which has something to add.
    grow("last");
    home.run(&["import"]);
    home.run(&["verify"]);
    assert!(files_in(&home.archive().join("tmp")).is_empty());
    assert_eq!(files_in(&home.archive().join("catalog")).len(), 1);

    let (log, bytes) = (home.log("shared"), fs::read(&file).unwrap());
    assert!(seen.iter().all(|earlier| log.starts_with(earlier)), "a revision was lost");
    for (index, revision) in log.iter().enumerate() {
        let parent = (index > 0).then_some(index);
        let change = if index > 0 { "appended" } else { "created" };
        let prefix = &bytes[..revision["bytes"].as_u64().unwrap() as usize];
        let expected = BTreeMap::from([
            ("revision", json!(index + 1)),
            ("parent", json!(parent)),
            ("change", json!(change)),
            ("digest", json!(Digest::of(prefix))),
        ]);
        assert!(expected.iter().all(|(key, value)| revision[key] == *value), "{revision}");
    }
    assert!(home.run(&["cat", "shared"]) == bytes);
}

#[test]
fn processes_import_search_and_rebuild_at_once_while_one_is_killed() {
    const ROUNDS: usize = 4;
    let home = Home::new();
    let files = ["a", "b", "c"].map(|id| home.session(id));
    home.run(&["import"]);
    let grow = |file: &Path, text: &str| {
        File::options().append(true).open(file).unwrap().write_all(entry(text).as_bytes()).unwrap();
    };
    // A search may come up short beside a rebuild, but only if it says so.
    let search = |query: &str, expected: usize| {
        let args = ["search", "--fts", query, "--limit", "1000", "--json"];
        let output = home.spawn(&args).wait_with_output().unwrap();
        assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
        let hits: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
        let incomplete = String::from_utf8_lossy(&output.stderr).contains("incomplete");
        assert!(
            hits.len() == expected || (incomplete && hits.len() < expected),
            "{query}: {}",
            hits.len()
        );
        !incomplete
    };

    let importer = |file: &Path| {
        for round in 0..ROUNDS {
            grow(file, &format!("otter {} {round}", file.display()));
            home.run(&["import"]);
        }
    };
    let victim = || {
        let behind = home.archive().join("cache/index-behind");
        let attempt = |_| kill_when(home.spawn(&["index", "rebuild"]), || behind.exists());
        assert!((0..50).map(attempt).filter(|killed| *killed).take(ROUNDS).count() > 0);
    };
    thread::scope(|scope| {
        scope.spawn(victim);
        scope.spawn(|| (0..ROUNDS).for_each(|_| drop(home.run(&["index", "rebuild"]))));
        for file in &files {
            scope.spawn(|| importer(file));
        }
        for _ in 0..3 * ROUNDS {
            search("line", 600);
        }
    });

    assert!(search("line", 600) && search("otter", files.len() * ROUNDS));
    home.run(&["verify"]);
}

/// Sends SIGKILL as soon as `due` holds, and says whether that is what ended the process.
fn kill_when(mut child: Child, due: impl Fn() -> bool) -> bool {
    while child.try_wait().unwrap().is_none() && !due() {
        thread::yield_now();
    }
    child.kill().unwrap();
    let output = child.wait_with_output().unwrap();
    let killed = output.status.signal() == Some(SIGKILL);
    assert!(killed || output.status.success(), "{output:?}");
    killed
}

/// A scratch home, which is all that the processes know of this machine.
struct Home(TempDir);

impl Home {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn agent(&self) -> PathBuf {
        self.0.path().join("agent")
    }

    fn archive(&self) -> PathBuf {
        self.agent().join("session-hoarder")
    }

    /// Writes a session of about 30 KB, where Pi would.
    fn session(&self, id: &str) -> PathBuf {
        let folder = self.agent().join("sessions/--gone-widget--");
        let path = folder.join(format!("2026-03-01T10-00-00-000Z_{id}.jsonl"));
        let (timestamp, cwd) = ("2026-03-01T10:00:00.000Z", "/gone/widget");
        let header = json!({ "type": "session", "version": 3, "id": id, "timestamp": timestamp, "cwd": cwd });
        let entries: String = (0..200).map(|line| entry(&format!("{id}, line {line}"))).collect();
        fs::create_dir_all(folder).unwrap();
        fs::write(&path, format!("{header}\n{entries}")).unwrap();
        path
    }

    fn spawn(&self, args: &[&str]) -> Child {
        Command::new(env!("CARGO_BIN_EXE_hoarder"))
            .args(args)
            .env_clear()
            .env("HOME", self.0.path())
            .env("PI_CODING_AGENT_DIR", self.agent())
            .current_dir(self.0.path())
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    }

    /// The output of a command that has to succeed.
    #[track_caller]
    fn run(&self, args: &[&str]) -> Vec<u8> {
        let output = self.spawn(args).wait_with_output().unwrap();
        assert!(output.status.success(), "hoarder {args:?}: {output:?}");
        output.stdout
    }

    fn log(&self, session: &str) -> Vec<Value> {
        serde_json::from_slice(&self.run(&["log", session, "--json"])).unwrap()
    }
}

fn entry(text: &str) -> String {
    let digest = Digest::of(text);
    let message = json!({ "role": "user", "content": format!("{text}: {digest}") });
    format!("{}\n", json!({ "type": "message", "id": digest.short(), "message": message }))
}

/// The files at any depth in a folder that another process may be changing.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}
