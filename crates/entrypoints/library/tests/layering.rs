//! Dependencies point inward, none is declared in vain, and fault injection stays out of what is shipped.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

use serde_json::Value;

const DOMAIN: &str = "hoarder-domain";
const APPLICATION: &str = "hoarder-application";
const ADAPTERS: &str = "hoarder-adapters";
const LIBRARY: &str = "session-hoarder";
const FAILPOINTS: &str = "hoarder-failpoints";
const CONTRACTS: &str = "hoarder-test-contracts";

/// What `cargo metadata` says about the workspace's own crates.
static METADATA: LazyLock<Value> = LazyLock::new(|| {
    serde_json::from_str(&cargo("metadata --format-version 1 --no-deps --offline")).unwrap()
});

#[test]
fn dependencies_point_inward() {
    for package in packages() {
        let allowed: &[&str] = match name(package) {
            DOMAIN | FAILPOINTS => &[],
            APPLICATION => &[DOMAIN],
            CONTRACTS => &[DOMAIN, APPLICATION],
            ADAPTERS => &[DOMAIN, APPLICATION, FAILPOINTS],
            LIBRARY => &[DOMAIN, APPLICATION, ADAPTERS, FAILPOINTS],
            "hoarder-cli" => &[LIBRARY, "hoarder-mcp", "hoarder-web"],
            _ if folder(package).parent().unwrap().ends_with("crates/entrypoints") => &[LIBRARY],
            other => panic!("{other} has no layer: give it one here"),
        };
        for used in shipped_dependencies(package).map(name) {
            let is_ours = packages().any(|package| name(package) == used);
            assert!(!is_ours || allowed.contains(&used), "{} must not use {used}", name(package));
        }
    }
}

/// A list of what is allowed, since no list of runtimes and I/O crates could be complete.
#[test]
fn the_domain_uses_no_async_runtime_and_no_crate_for_io() {
    let pure = [
        "aho-corasick",
        "foldhash",
        "const-hex",
        "hmac",
        "jiff",
        "regex",
        "regex-syntax",
        "rust-stemmers",
        "schemars",
        "serde",
        "serde_json",
        "sha2",
        "shlex",
        "similar",
        "memchr",
        "strsim",
        "thiserror",
        "unicode-normalization",
        "url",
    ];
    for used in shipped_dependencies(package(DOMAIN)).map(name) {
        assert!(pure.contains(&used), "list {used} here if it needs neither I/O nor a runtime");
    }
}

#[test]
fn the_source_of_the_domain_does_no_io() {
    let modules = ["fs", "io", "net", "env", "process", "thread", "os"];
    let others = ["async", "await", "print", "println", "eprint", "eprintln", "dbg"];
    let calls = ["::now(", ".elapsed(", "::system(", ".exists(", ".is_dir(", ".is_file("];
    let more_calls = [".canonicalize(", ".metadata(", ".read_dir(", ".read_link("];

    let files = rust_files(&folder(package(DOMAIN)).join("src"));
    assert!(!files.is_empty());
    for file in files {
        for (index, line) in fs::read_to_string(&file).unwrap().lines().enumerate() {
            let code = code_of(line);
            let mut words = code.split(|it: char| !it.is_alphanumeric() && it != '_');
            let impure = words.any(|word| modules.contains(&word) || others.contains(&word))
                || calls.iter().chain(&more_calls).any(|call| code.contains(call));
            assert!(!impure, "{}:{}: {line}", file.display(), index + 1);
        }
    }
}

#[test]
fn only_dev_dependencies_turn_failpoints_on() {
    for package in packages() {
        for used in shipped_dependencies(package).filter(|used| name(used) == FAILPOINTS) {
            assert_eq!(items(&used["features"]).count(), 0, "in {}", name(package));
        }
        for (feature, implied) in package["features"].as_object().unwrap() {
            let turns_on = items(implied).filter_map(Value::as_str).any(|it| {
                (name(package) == FAILPOINTS && it == "enabled") || it.ends_with("/enabled")
            });
            assert!(!turns_on, "by the feature {feature} of {}", name(package));
        }
    }
}

/// cargo-machete looks only at the crates' own lists.
#[test]
fn some_crate_uses_each_dependency_of_the_workspace() {
    let root = Path::new(METADATA["workspace_root"].as_str().unwrap());
    let manifest = fs::read_to_string(root.join("Cargo.toml")).unwrap();
    let (_, table) = manifest.split_once("[workspace.dependencies]").unwrap();
    let lines = table.lines().take_while(|line| !line.starts_with('['));
    let lines = lines.filter(|line| line.starts_with(char::is_alphabetic));
    for declared in lines.filter_map(|line| line.split([' ', '.']).next()) {
        let mut used = packages().flat_map(|package| items(&package["dependencies"]));
        assert!(used.any(|it| name(it) == declared), "no crate uses {declared}");
    }
}

/// `npm run prepare` builds both. A feature that only the addon turns on would make it compile that
/// crate again after `cargo install`, and all that depend on it.
#[test]
fn the_addon_adds_no_feature_to_a_crate_of_the_command() {
    let command = "tree --locked --edges no-dev --format {p}:{f} --package hoarder-cli";
    let (alone, both) = (cargo(command), cargo(&format!("{command} --package hoarder-node")));
    assert!(alone.starts_with("hoarder-cli "), "{alone}");
    for (alone, both) in alone.lines().zip(both.lines()) {
        assert_eq!(alone, both, "turn the feature on in hoarder-cli too");
    }
}

fn cargo(args: &str) -> String {
    let output = Command::new(env!("CARGO"))
        .args(args.split(' '))
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn packages() -> impl Iterator<Item = &'static Value> {
    items(&METADATA["packages"])
}

fn package(wanted: &str) -> &'static Value {
    packages().find(|package| name(package) == wanted).unwrap()
}

fn shipped_dependencies(package: &Value) -> impl Iterator<Item = &Value> {
    items(&package["dependencies"]).filter(|dependency| dependency["kind"] != "dev")
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().unwrap().iter()
}

fn name(item: &Value) -> &str {
    item["name"].as_str().unwrap()
}

fn folder(package: &Value) -> &Path {
    Path::new(package["manifest_path"].as_str().unwrap()).parent().unwrap()
}

/// A line without its strings and its comment.
fn code_of(line: &str) -> String {
    let unescaped = line.replace("\\\"", "").replace("'\"'", "");
    let outside_strings: String = unescaped.split('"').step_by(2).collect();
    outside_strings.split("//").next().unwrap_or_default().to_owned()
}

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            files.extend(rust_files(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        }
    }
    files
}

/// All other code asks for an entry's `speaker` and a call's `action`.
#[test]
fn only_the_readers_know_role_strings_and_the_agents_keys() {
    let roles = ["toolResult", "bashExecution", "branch_summary"];
    let arguments = ["cmd", "file_path", "filePath", "notebook_path", "oldText", "old_string"];
    let fields = ["tool_use", "image_url", "input_image", "encrypted_content", "thinkingSignature"];
    let quoted: Vec<_> =
        roles.iter().chain(&arguments).chain(&fields).map(|word| format!("\"{word}\"")).collect();
    let code = ["*** Begin Patch", "*** Update File", ".arguments[", ".arguments.get("];
    // Messages and word lists have these too, so only a comparison counts.
    let comparisons: Vec<_> = ["user", "assistant"]
        .iter()
        .flat_map(|role| {
            [format!("= \"{role}\""), format!("\"{role}\" =>"), format!("Some(\"{role}\")")]
        })
        .collect();
    let forbidden = || quoted.iter().chain(&comparisons).map(String::as_str).chain(code);

    let crates = folder(package(DOMAIN)).parent().unwrap();
    let entry_points = fs::read_dir(crates.join("entrypoints")).unwrap();
    let folders = entry_points.map(|entry| entry.unwrap().path());
    let mut pending: Vec<_> = folders
        .chain(["domain", "application"].map(|name| crates.join(name)))
        .map(|folder| folder.join("src"))
        .collect();
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if !path.ends_with("domain/src/conversation/speaker.rs") {
            let source = fs::read_to_string(&path).unwrap();
            let shipped = source.lines().take_while(|line| *line != "#[cfg(test)]");
            // Pi hands its extension messages with Pi's own roles.
            for line in shipped.filter(|line| !line.contains("message.role")) {
                let found = forbidden().find(|text| line.contains(text));
                assert_eq!(found, None, "{}: {line}", path.display());
            }
        }
    }
}
