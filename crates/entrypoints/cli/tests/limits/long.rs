//! `show` of a session whose entries do not fit in its memory.

use serde_json::{Value, json};

use crate::{SESSION, assert_has, message, prompt, session, with, world::World};

const ENTRIES: usize = 100_000;
/// All the entries together take more than twice this.
const MEGABYTES: u32 = 90;

fn numbered(number: usize) -> Value {
    let text = format!("words {number}");
    if number.is_multiple_of(10) {
        return prompt(text);
    }
    message(json!({ "role": "toolResult", "content": text }))
}

fn show(world: &World, args: &[&str]) -> String {
    let shown = world.capped_at(MEGABYTES, &[&["show", "s"], args].concat()).exits(0);
    String::from_utf8(shown.output.stdout).unwrap()
}

/// The number of each entry in a report, which starts after `start`.
fn numbers(report: &str, start: &str) -> Vec<usize> {
    let number = |rest: &str| rest.split(['\n', '"']).next().unwrap().parse().unwrap();
    report.split(start).skip(1).map(number).collect()
}

#[test]
fn a_long_session_is_shown_whole_or_from_its_end() {
    let world = World::with(&session((0..ENTRIES).map(numbered)));
    let text = show(&world, &[]);
    assert!(text.starts_with("words 0\n"), "{text:.200}");
    assert!(numbers(&text, " words ").into_iter().eq(0..ENTRIES));
    assert_eq!(numbers(&show(&world, &["--tail", "2"]), " words "), [ENTRIES - 2, ENTRIES - 1]);
    let json = show(&world, &["--json", "--all"]);
    assert!(numbers(&json, r#""text": "words "#).into_iter().eq(0..ENTRIES));
}

#[test]
fn a_long_branch_that_runs_against_its_lines_is_shown_in_order() {
    let padded = |number| with(numbered(number), "padding", "x".repeat(1_000_000));
    let backwards = (0..40).rev().map(|number| {
        let entry = with(padded(number), "id", format!("n{number}"));
        with(entry, "parentId", number.checked_sub(1).map(|it| format!("n{it}")))
    });
    let world = World::with(&session(backwards.chain([with(numbered(40), "parentId", "n39")])));
    assert!(numbers(&show(&world, &[]), " words ").into_iter().eq(0..=40));

    world.write(SESSION, session([with(numbered(41), "id", "new")]));
    world.says(0, &["import"]);
    let all = show(&world, &["--all"]);
    assert!(numbers(&all, " words ").into_iter().eq((0..40).rev().chain([40, 41])));
    assert_has(&all, "(lost)  n39");
}
