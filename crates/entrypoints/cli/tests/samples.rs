//! Checks against files that the agents and pi-session-hoarder wrote, which the repository does not hold.
//!
//! `HOARDER_SAMPLES=/a/folder cargo test --test samples` runs them, on copies of what is in that
//! folder's `data/real`, `data/agents`, `data/pi-written` and `data/hoarder-0.2.0`.

mod world;

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use serde_json::Value;
use walkdir::WalkDir;
use world::World;

const ARCHIVE: &str = "agent/session-hoarder";
/// The ends of the ids in `hoarder-0.2.0`: two sessions on disk, and one pruned to its bucket.
const LOCAL: [&str; 2] = ["561e978c9edd", "963b50de0557"];
const PRUNED: &str = "fc5ff33b4def";

#[test]
fn real_sessions_come_back_byte_for_byte() {
    round_trip("real/pi");
}

#[test]
fn sessions_of_every_pi_version_come_back_byte_for_byte() {
    round_trip("pi-written");
}

/// The totals were computed apart from Hoarder: each message's highest counts.
#[test]
fn real_claude_code_sessions_are_read_in_full() {
    assert_read("real/claude-code", [10_285, 84_408, 103_013_364, 3_748_659]);
}

/// The totals were computed apart from Hoarder: the sum of each session's last running total.
#[test]
fn real_codex_sessions_are_read_in_full() {
    assert_read("real/codex", [320_233, 9_104, 1_517_824, 0]);
}

/// The totals were computed apart from Hoarder, from each agent's own counts.
#[test]
fn other_agents_files_and_exports_are_told_by_content_and_read_in_full() {
    let world = World::new();
    copy(&world, &data("agents"), "given");
    // There are 44 sessions, one of which is in two exports.
    assert_eq!(world.json(&["import", "given"])["archived"], 45);
    assert_eq!(world.json(&["import", "given"])["archived"], 0);
    for session in world.json(&["sessions"]).as_array().unwrap() {
        let shown = world.json(&["show", session["id"].as_str().unwrap(), "--all"]);
        assert_eq!(shown["problems"], serde_json::json!([]), "{session}");
        assert!(!shown["entries"].as_array().unwrap().is_empty(), "{session}");
    }
    for (source, tokens) in
        [("gemini", 520_187), ("opencode", 466_101), ("goose", 14_496), ("qwen", 10_785)]
    {
        assert_eq!(world.json(&["stats", "--source", source])["totalTokens"], tokens, "{source}");
    }
}

#[test]
fn sidecars_of_every_pi_version_come_back_byte_for_byte() {
    let (world, folder) = (World::new(), data("pi-written"));
    let sidecars = files(&folder, "log");
    for sidecar in &sidecars {
        world.write(Path::new("tmp").join(name(sidecar)), fs::read(sidecar).unwrap());
    }
    // The sessions name `/tmp`, which other runs share, so they are pointed at the world's own.
    let spills = world.path("tmp/pi-");
    for session in files(&folder, "jsonl") {
        let text = world.read(&session).replace("/tmp/pi-", spills.to_str().unwrap());
        world.write(Path::new("agent/sessions/--demo--").join(name(&session)), text);
    }
    world.json(&["import"]);
    fs::remove_dir_all(world.path("tmp")).unwrap();
    world.json(&["restore", "--all", "--to", "out"]);

    let restored = files(&world.path("out"), "log");
    for sidecar in &sidecars {
        let copy = restored.iter().find(|it| name(it) == name(sidecar));
        assert_same(copy.unwrap_or_else(|| panic!("{} is lost", sidecar.display())), sidecar);
    }
}

#[test]
fn an_adopted_archive_lists_and_verifies_without_being_changed() {
    let world = adopted();
    assert_eq!(world.json(&["sessions"]).as_array().unwrap().len(), 3);
    assert_eq!(world.json(&["verify"])["remoteObjects"], 2);
    let original = data("hoarder-0.2.0/storage-root");
    for file in files(&original, "json") {
        assert_same(&world.path(ARCHIVE).join(file.strip_prefix(&original).unwrap()), &file);
    }
}

#[test]
fn adopted_sessions_return_to_their_place_with_their_sidecars() {
    let world = adopted();
    let sidecars = files(&data("hoarder-0.2.0/sidecars"), "log");
    for id in LOCAL {
        let restored = world.json(&["restore", id]);
        let (source, place) = source_of(id);
        assert_eq!(path(&restored["path"]), world.path(&place));
        assert_same(&world.path(place), &source);
        assert_eq!(restored["sidecars"].as_array().unwrap().len(), 1);
    }
    // The first session's spill file was deleted before the sample was taken.
    let restored = world.read(path(&world.json(&["restore", LOCAL[1]])["sidecars"][0]));
    assert!(sidecars.iter().any(|sidecar| world.read(sidecar) == restored));
}

#[test]
fn a_pruned_session_restores_once_its_objects_are_copied_from_the_bucket() {
    let world = adopted();
    let refused = world.hoarder(&["restore", PRUNED]).exits(2);
    assert!(refused.to_string().contains("only in the S3 target \"backup\""), "{refused}");
    copy(&world, &data("hoarder-0.2.0/bucket/session-hoarder"), ARCHIVE);
    assert_same(path(&world.json(&["restore", PRUNED])["path"]), &source_of(PRUNED).0);
}

#[test]
fn adopted_sessions_continue() {
    let world = adopted();
    for id in LOCAL {
        assert_continues(&world, id);
    }
}

#[test]
fn a_version_1_catalog_restores_and_continues() {
    let world = World::new();
    copy(&world, &data("hoarder-0.2.0/older/0.1.0/storage-root"), ARCHIVE);
    assert_continues(&world, only_session(&world).as_str().unwrap());
}

#[test]
fn an_archive_with_a_latest_only_receipt_restores_and_continues() {
    let world = World::new();
    copy(&world, &data("hoarder-0.2.0/older/latest-only-receipt/storage-root"), ARCHIVE);
    assert_continues(&world, only_session(&world).as_str().unwrap());
}

fn round_trip(folder: &str) {
    let (world, folder) = (World::new(), data(folder));
    let sessions = files(&folder, "jsonl");
    copy(&world, &folder, "agent/sessions/--samples--");
    assert_eq!(world.json(&["import"])["archived"], sessions.len());
    assert_eq!(world.json(&["import"])["unchanged"], sessions.len());

    fs::remove_dir_all(world.path("agent/sessions")).unwrap();
    world.json(&["restore", "--all"]);
    let restored = world.path("agent/sessions/--samples--");
    for session in &sessions {
        assert_same(&restored.join(session.strip_prefix(&folder).unwrap()), session);
    }
    assert_eq!(world.json(&["verify"])["ok"], true);
}

/// Restores a session and appends to it. Both the old revision and the new one must then be there.
fn assert_continues(world: &World, id: &str) {
    let restored = world.json(&["restore", id]);
    let (file, old) = (path(&restored["path"]), restored["revision"].as_u64().unwrap());
    let before = world.read(file);
    let after = format!("{before}{{\"type\":\"custom\",\"id\":\"0000cafe\"}}\n");
    world.write(file, &after);
    world.json(&["import"]);

    let log = world.json(&["log", id]);
    assert_eq!(log.as_array().unwrap().last().unwrap()["change"], "appended");
    let cat = |args: &[&str]| world.hoarder(&[&["cat", id], args].concat()).exits(0).output.stdout;
    assert!(cat(&["--revision", &old.to_string()]) == before.as_bytes());
    assert!(cat(&[]) == after.as_bytes());
    assert_eq!(world.json(&["verify"])["ok"], true);
}

/// `tokens` are the input, the output, and what was read from and written to a cache.
fn assert_read(folder: &str, tokens: [u64; 4]) {
    let world = World::new();
    for file in files(&data(folder), "jsonl") {
        let copy = world.write(Path::new("given").join(name(&file)), fs::read(&file).unwrap());
        let copy = copy.to_str().unwrap();
        world.json(&["import", copy]);
        assert!(world.hoarder(&["cat", copy]).exits(0).output.stdout == fs::read(&file).unwrap());
        let shown = world.json(&["show", copy, "--all"]);
        assert_eq!(shown["problems"], serde_json::json!([]), "{copy}");
        for entry in shown["entries"].as_array().unwrap() {
            assert_eq!(entry["standing"], "active", "{copy}");
            let text = entry["body"]["content"][0]["text"].as_str().unwrap_or_default();
            let injected = ["<", "[Request", "# AGENTS.md", "Caveat:", "This session is"];
            assert!(entry["role"] != "user" || !injected.iter().any(|it| text.starts_with(it)));
        }
    }
    let stats = world.json(&["stats"]);
    let counted = ["input", "output", "cacheRead", "cacheWrite"];
    assert_eq!(counted.map(|it| stats["usage"][it].as_u64().unwrap_or(0)), tokens);
    assert_eq!([&stats["recordedCost"], &stats["unpricedTokens"]], [&Value::Null, &0.into()]);
    assert!(stats["listCost"].as_f64() > Some(1.0), "{stats}");
}

fn adopted() -> World {
    let world = World::new();
    copy(&world, &data("hoarder-0.2.0/storage-root"), ARCHIVE);
    // The sample's own settings name a server. These name only the target of its receipts.
    let s3 = r#"{"s3":{"targetId":"backup","bucket":"demo-bucket","region":"us-east-1"}}"#;
    world.write("agent/session-hoarder.json", s3);
    world
}

/// The file that an adopted session was saved from, and its place in the world.
fn source_of(id: &str) -> (PathBuf, PathBuf) {
    let folder = data("hoarder-0.2.0");
    let mut sessions = files(&folder.join("sessions"), "jsonl").into_iter();
    let source = sessions.find(|it| name(it).contains(id)).unwrap();
    let place = Path::new("agent").join(source.strip_prefix(folder).unwrap());
    (source, place)
}

fn only_session(world: &World) -> Value {
    let sessions = world.json(&["sessions"]);
    assert_eq!(sessions.as_array().unwrap().len(), 1);
    sessions[0]["id"].clone()
}

fn data(name: &str) -> PathBuf {
    let samples = env::var_os("HOARDER_SAMPLES").expect("HOARDER_SAMPLES names the samples");
    Path::new(&samples).join("data").join(name).canonicalize().expect("the samples exist")
}

/// The files below `folder` with this extension, of which there must be some.
fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let all = WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    let files: Vec<_> = all.filter(|it| it.extension().is_some_and(|it| it == extension)).collect();
    assert!(!files.is_empty(), "no .{extension} file in {}", folder.display());
    files
}

fn copy(world: &World, from: &Path, to: &str) {
    for file in WalkDir::new(from).into_iter().map(|entry| entry.unwrap().into_path()) {
        if file.is_file() {
            let place = Path::new(to).join(file.strip_prefix(from).unwrap());
            world.write(place, fs::read(&file).unwrap());
        }
    }
}

fn name(file: &Path) -> &str {
    file.file_name().unwrap().to_str().unwrap()
}

fn path(json: &Value) -> &Path {
    Path::new(json.as_str().unwrap())
}

#[track_caller]
fn assert_same(copy: &Path, original: &Path) {
    let same = fs::read(copy).ok() == Some(fs::read(original).unwrap());
    assert!(same, "{} differs from {}", copy.display(), original.display());
}
