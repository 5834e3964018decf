//! Any bytes as an account's export, or as a JSON file in which an agent keeps a session.
#![no_main]

use std::{fs, path::Path, sync::LazyLock};

use hoarder_application::sources::Contents;
use hoarder_fuzz::{json, sources};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use tempfile::TempDir;

/// Sources tell some files by their paths.
const NAMES: [&str; 2] = ["s.json", "NotebookLM/n/Chat History/s.html"];

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

fuzz_target!(|file: &[u8]| {
    let is_json = matches!(file.first(), Some(b'{' | b'['));
    check(&FOLDER.path().join(NAMES[usize::from(!is_json)]), file);
});
fuzz_mutator!(|data: &mut [u8], size: usize, max: usize, seed: u32| {
    json::mutate(data, size, max, seed)
});

fn check(path: &Path, file: &[u8]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, file).unwrap();
    let sources = sources::located();
    let mut containers = sources.iter().filter_map(|source| source.container());
    let Some(Ok(contents)) =
        containers.find(|it| it.recognises(path, file)).map(|it| it.open(path))
    else {
        return;
    };
    for name in contents.list().unwrap_or_default().keys() {
        assert!(
            !matches!(name.as_str(), "" | "." | "..") && !name.contains(['/', '\0']),
            "{name:?}"
        );
        if let Some(log) = log_of(&*contents, name) {
            assert!(
                sources.iter().any(|source| sources::recognises(&**source, log.as_bytes())),
                "{log}"
            );
        }
    }
}

/// A log has one JSON value to a line, and reading its session again adds nothing to it.
fn log_of(contents: &dyn Contents, name: &str) -> Option<String> {
    let log = String::from_utf8(contents.read(name, &[]).ok()?).unwrap();
    for line in log.lines() {
        assert!(serde_json::from_str::<&serde_json::value::RawValue>(line).is_ok(), "{line}");
    }
    assert_eq!(String::from_utf8_lossy(&contents.read(name, log.as_bytes()).unwrap()), log);
    Some(log)
}
