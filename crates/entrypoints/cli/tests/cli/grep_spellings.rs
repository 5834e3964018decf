//! `grep` passes over a session whose bytes lack a word, and that changes no result.

use std::path::Path;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{
    fixtures::{file, session_in},
    grep::{message, prompt, reply},
    world::World,
};

/// What may stand inside a word or beside it, as JSON spells it.
const INSERTS: [&str; 10] =
    ["_", ".", " ", r"\/", r"\n", r"\\", r"\u001b[0m", r"\u0301", "é", r"\ud83d"];
/// How many kinds of session [`write`] knows.
const KINDS: usize = 9;

/// The inside of a JSON string, and a glob that it may match.
fn spelled(random: &mut Rng) -> (String, String) {
    let mut word: Vec<_> =
        (0..10).map(|_| random.choice(['k', 'q', 's', 'x', 'z', '7']).unwrap()).collect();
    let mut pieces: Vec<_> = word.iter().map(char::to_string).collect();
    let at = random.usize(3..7);
    pieces[at] = match (random.usize(..6), word[at]) {
        (0, 'k') => "\u{212a}".into(),
        (0, 's') => "ſ".into(),
        (1, 'k') => r"\u212A".into(),
        (1, 's') => r"\u017f".into(),
        (0 | 1, letter) => letter.to_ascii_uppercase().into(),
        (2 | 3, letter) => format!(r"\u{:04x}", u32::from(letter)),
        (_, letter) => {
            word[at] = '*';
            format!("{letter}{}", random.choice(INSERTS).unwrap())
        }
    };
    (pieces.concat(), word.into_iter().collect())
}

/// Writes a session that has `text` in one place, which its `number` selects.
fn write(world: &World, number: usize, text: &str) {
    let id = format!("019f0000-0000-7000-8000-{number:012}");
    let pi = |mut entry: Value| {
        entry["id"] = "e".into();
        let line = entry.to_string().replace('@', text);
        world.write(file(&id), session_in(Path::new("/w"), &id, &[]) + &line);
    };
    let codex = |id: &str, base: Value, kind: &str, payload: Value, text: &str| {
        let at = "2026-03-01T09:00:00.000Z";
        let header = json!({ "id": id, "timestamp": at, "cwd": "/w", "history_base": base });
        let line = |kind, payload| json!({ "timestamp": at, "type": kind, "payload": payload });
        let lines = format!("{}\n{}\n", line("session_meta", header), line(kind, payload));
        let path =
            format!("home/.codex/sessions/2026/03/01/rollout-2026-03-01T09-00-00-{id}.jsonl");
        std::fs::metadata(world.write(path, lines.replace('@', text))).unwrap().len()
    };
    let item = |payload, text: &str| codex(&id, Value::Null, "response_item", payload, text);
    let said = |text| json!({ "type": "message", "role": "user", "content": text });
    match number % KINDS {
        0 => pi(prompt("@")),
        1 => pi(reply(&json!({ "type": "toolCall", "name": "t", "arguments": { "a": ["@"] } }))),
        2 => {
            pi(json!({ "type": "custom", "data": "@" }));
            world.json(&["import"]);
            pi(prompt("rewritten"));
        }
        3 => {
            let whole = serde_json::from_str(&format!("\"{text}\"")).unwrap_or(text.to_owned());
            let path = world.write(format!("tmp/pi-bash-{number:016}.log"), whole);
            pi(message(json!({ "role": "bashExecution", "fullOutputPath": path })));
        }
        4 | 5 => {
            let call = json!({ "type": "function_call", "name": "t", "arguments": r#"{"a":"@"}"# });
            item(call, &text.replace('\\', if number % KINDS == 4 { r"\\" } else { r"\u005c" }));
        }
        6 => {
            let event = json!({
                "type": "exec_command_end", "call_id": "c", "command": ["make"], "exit_code": 2,
                "stdout": text[..2], "stderr": "@",
            });
            codex(&id, Value::Null, "event_msg", event, &text[2..]);
        }
        7 => {
            let base = json!({ "thread_id": id, "end_byte_offset": item(said("@"), text) });
            codex(&id.replace("8000", "9000"), base, "response_item", said("fork"), "");
        }
        _ => {
            let output = json!({ "output": "@", "metadata": { "exit_code": 1 } }).to_string();
            item(
                json!({ "type": "function_call_output", "output": output }),
                &text.replace('\\', r"\\"),
            );
        }
    }
}

#[test]
fn a_word_is_found_however_its_session_spells_it() {
    let (world, mut random) = (World::new(), Rng::with_seed(1));
    let words: Vec<_> = (0..4 * KINDS).map(|_| spelled(&mut random)).collect();
    words.iter().enumerate().for_each(|(number, (text, _))| write(&world, number, text));
    world.json(&["import"]);

    let grep = |args: &[&str]| world.hoarder(&[&["grep", "--json"], args].concat()).to_string();
    let added = ("Exit code".to_owned(), 0);
    let globs = words.into_iter().map(|(_, glob)| glob).zip(0..).chain([added]);
    let mut found = 0;
    for (glob, number) in globs {
        let fork = format!("019f0000-0000-7000-9000-{number:012}");
        let scope = if number % KINDS == 7 { vec!["--session", &fork] } else { Vec::new() };
        // The second branch matches nothing and requires no word, so every session is parsed.
        let regex = glob.replace('*', ".*?");
        let expected = grep(&[&scope[..], &["--regex", &format!(r"{regex}|\z.")]].concat());
        assert_eq!(grep(&[&scope[..], &[&glob]].concat()), expected, "{glob}");
        let either = format!("(?:{regex})+|absent");
        assert_eq!(grep(&[&scope[..], &["--regex", &either]].concat()), expected, "{either}");
        found += usize::from(expected.contains("snippet"));
    }
    assert!(found > 3 * KINDS, "only {found} patterns match");
}
