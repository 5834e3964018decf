//! `export` masks secrets, and `secrets` says where they are.

use std::{fs, path::Path};

use serde_json::json;

use crate::{
    fixtures::{ARCHIVE, file, session_in},
    grep::{everywhere, prompt, reply},
    read::column,
    world::World,
};

const MARK: &str = "Q7ZX";

fn token(number: usize) -> String {
    format!("{}_{MARK}aB3dE5gH7jK9mN1pR4tU6wY8cF0iL2{number:02}", "ghp")
}

fn with_a_token_everywhere() -> World {
    let world = World::new();
    world.import_entries("one", &everywhere(|number| format!("use {} here", token(number))), "");
    world
}

#[test]
fn export_masks_in_every_format_and_says_how_many() {
    let world = with_a_token_everywhere();
    for format in [&["--format", "markdown"][..], &["--format", "json"], &["--json"], &["--all"]] {
        let export = |more: &[&str]| {
            world.hoarder(&[&["export", "one"], format, more].concat()).exits(0).to_string()
        };
        let (masked, exact) = (export(&[]), export(&["--unmasked"]));
        assert!(!masked.contains(MARK) && masked.contains("use [secret] here"), "{masked}");
        // The details of a result are not exported.
        assert!(masked.contains("note: masked 12 secrets; --unmasked"), "{masked}");
        assert!((1..=12).all(|number| exact.contains(&token(number)[4..])), "{exact}");
        assert!(!exact.contains("[secret]") && !exact.contains("note:"), "{exact}");
    }
    assert_eq!(world.json(&["export", "one"])["maskedSecrets"], 12);
    assert!(world.hoarder(&["cat", "one"]).output.stdout == world.read(file("one")).as_bytes());
}

#[test]
fn export_masks_the_title_before_it_is_cut_and_the_overview_too() {
    let world = World::new();
    let commit = format!("[main 1a2b3c4] Use {}", token(2));
    let command = json!({ "role": "bashExecution", "command": "git commit", "output": commit });
    let login = json!({ "password": format!("{MARK}-tr0ub4dor"), "user": "ann" });
    let entries = [
        prompt(&format!("{} {}", "x".repeat(88), token(1))),
        json!({ "type": "message", "message": command }),
        reply(&json!({ "type": "toolCall", "name": "login", "arguments": login })),
        prompt(&token(3).replace(MARK, &format!("\u{1b}[1m{MARK}\u{1b}[0m"))),
    ];
    world.import_entries("one", &entries, "");
    let markdown = world.hoarder(&["export", "one"]).to_string();
    assert!(!markdown.contains(MARK) && markdown.contains("masked 4 secrets"), "{markdown}");
    let document = world.json(&["export", "one"]);
    assert!(!document.to_string().contains(MARK), "{document}");
    assert_eq!(document["facts"][0]["subject"], "Use [secret]");
    let arguments = &document["entries"][2]["body"]["content"][0]["arguments"];
    assert_eq!(*arguments, json!({ "password": "[secret]", "user": "ann" }));
}

#[test]
fn export_leaves_out_what_a_rewrite_removed() {
    let world = World::new();
    world.import_entries("one", &[prompt("it is swordfish")], "");
    world.import_entries("one", &[prompt("it is gone")], "");
    let text = world.hoarder(&["export", "one", "--all"]).to_string();
    assert!(!text.contains("swordfish") && text.contains("left out 1 entry that"), "{text}");
    let exact = world.hoarder(&["export", "one", "--all", "--unmasked"]).to_string();
    assert!(exact.starts_with("# it is gone\n") && exact.contains("swordfish"), "{exact}");
}

#[test]
fn secrets_are_listed_masked_from_every_place_with_the_next_step() {
    let world = with_a_token_everywhere();
    let found = world.json(&["secrets"]);
    let ids: Vec<_> = (1..=13).map(|number| format!("e{number}")).collect();
    assert_eq!(column(&found, "entryId"), json!(ids));
    for secret in found.as_array().unwrap() {
        assert_eq!(secret["sessionId"], "one");
        assert!(secret["preview"].as_str().unwrap().ends_with("use [secret] here"), "{secret}");
        assert!(!secret["kind"].as_str().unwrap().is_empty());
    }
    let text = world.hoarder(&["secrets"]).exits(0).to_string();
    assert!(text.contains("13 secrets in 13 places, in 1 of 1 session"), "{text}");
    assert!(text.contains("rotate") && text.contains("hoarder purge"), "{text}");
    assert!(!text.contains(MARK) && !found.to_string().contains(MARK), "{text}");
    for filter in [["--project", "tmp"], ["--source", "codex"]] {
        assert_eq!(world.json(&[&["secrets"], &filter[..]].concat()), json!([]));
    }
}

#[test]
fn secrets_are_found_in_sidecars_old_revisions_and_each_session_that_has_them() {
    let world = World::new();
    world.add_with_sidecar("long", &format!("{}{}\n", "a line\n".repeat(200_000), token(1)));
    world.import_entries("old", &[prompt(&token(1)), prompt(&token(2))], "");
    world.import_entries("old", &[prompt("gone")], "");
    let found = world.json(&["secrets"]);
    let row =
        |it: &serde_json::Value| format!("{} {} {}", it["sessionId"], it["in"], it["standing"]);
    let mut rows: Vec<_> = found.as_array().unwrap().iter().map(row).collect();
    rows.sort();
    let expected = ["long sidecar active", "old conversation lost", "old conversation replaced"];
    assert_eq!(rows.join("\n").replace('"', ""), expected.join("\n"));
    assert!(world.hoarder(&["secrets"]).to_string().contains("2 secrets in 3 places"));
}

#[test]
fn a_secret_in_the_header_is_masked_and_listed_without_an_entry() {
    let world = World::new();
    let folder = format!("/projects/{}", token(1));
    world.write(file("one"), session_in(Path::new(&folder), "one", &[]));
    world.json(&["import"]);
    assert!(!world.hoarder(&["export", "one"]).to_string().contains(MARK));
    assert_eq!(world.json(&["export", "one"])["cwd"], "/projects/[secret]");
    let found = world.json(&["secrets"]);
    assert_eq!([&found[0]["entryId"], &found[0]["fileLine"]], [&json!(null), &json!(1)]);
    assert!(!found.to_string().contains(MARK), "{found}");
}

#[test]
fn a_preview_shows_no_second_secret_and_no_repeat() {
    let world = World::new();
    let text = format!("{} or postgres://app:{MARK}9fk2@db ({MARK}9fk2)", token(1));
    world.import_entries("one", &[prompt(&text)], "");
    let previews = column(&world.json(&["secrets"]), "preview");
    assert!(previews[1].as_str().unwrap().contains("app:[secret]@db"), "{previews}");
    assert!(!previews.to_string().contains(MARK), "{previews}");
}

#[test]
fn secrets_and_grep_say_what_they_could_not_read() {
    let world = World::new();
    world.import_entries("one", &[prompt(&token(1))], "");
    fs::remove_dir_all(world.path(format!("{ARCHIVE}/objects"))).unwrap();
    world.import_entries("one", &[prompt("gone")], "");
    let text = world.hoarder(&["secrets"]).exits(1).to_string();
    assert!(text.contains("one was not fully read: object"), "{text}");
    assert!(
        text.contains("no recognisable secret in 0 sessions, or in the readable parts"),
        "{text}"
    );
    let text = world.hoarder(&["grep", MARK]).exits(1).to_string();
    assert!(
        text.contains("is missing") && text.contains("in the parts that could be read"),
        "{text}"
    );
}

#[test]
fn a_secret_is_known_by_the_values_before_it_and_found_wherever_it_stands() {
    let value = |number: u32| format!("{MARK}kq8Pw{number}m3");
    let arguments = json!({
        "env": [{ "name": "DB_PASSWORD", "value": value(1) }, { "name": "PORT", "value": "kept-1" }],
        "command": ["mysql", "-u", "root", "--password", value(2), "kept-2"],
        "other": ["mysql", "-u", "root", format!("-p{}", value(3))],
        "headers": [["X-API-Key", value(4)], ["Content-Type", "kept-3"]],
        "required": ["password", "kept_too"],
        "password": 84_736_251,
        token(5): "x",
        "accessKeyId": format!("AKIA{MARK}RYB7XKLM2P5Z"),
    });
    let call = json!({ "type": "toolCall", "id": "c", "name": "run", "arguments": arguments });
    let world = World::new();
    world.import_entries("one", &[reply(&call)], "");

    for command in [&["export", "one"][..], &["compact", "one"], &["secrets"]] {
        let text = world.hoarder(command).to_string();
        assert!(!text.contains(MARK) && !text.contains("84736251"), "{text}");
    }
    assert_eq!(world.hoarder(&["export", "one"]).to_string().matches("kept").count(), 4);
    assert_eq!(column(&world.json(&["secrets"]), "kind").as_array().unwrap().len(), 7);
    for pattern in ["AKIAQ7", "84736251", &token(5)] {
        assert_eq!(world.json(&["grep", pattern]).as_array().unwrap().len(), 1, "{pattern}");
    }
}

#[test]
fn what_starts_a_new_line_in_a_terminal_does_not_join_a_secret_to_a_word() {
    for separator in ["\r", "\0", "\x1b[2K\r", "\x1b[1G"] {
        let world = World::new();
        let text = ["done", &token(1), "SHELL=sh"].join(separator);
        world.import_entries("one", &[prompt(&text)], "");
        let text = world.hoarder(&["export", "one"]).to_string();
        assert!(text.contains("done\n[secret]\nSHELL=sh"), "{text}");
    }
}

#[test]
fn a_secret_stays_masked_where_another_entry_repeats_it() {
    let world = World::new();
    let texts = [
        format!("DB_PASS={MARK}ub4dor9x POSTGRES_PASSWORD=postgres"),
        format!("postgres took {MARK}ub4dor9x and {}", token(1)),
    ];
    world.import_entries("one", &texts.map(|text| prompt(&text)), "");
    for command in [&["export", "one"][..], &["secrets"]] {
        let text = world.hoarder(command).to_string();
        assert!(text.contains("postgres took [secret] and [secret]"), "{text}");
    }
}
