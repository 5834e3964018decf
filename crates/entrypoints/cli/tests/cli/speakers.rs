//! What skills, templates and apps put around a request is not the person's.

use serde_json::{Value, json};

use crate::{fixtures::column, world::World};

const BANNER: &str = "# Exploration Mode\n\nYou are in exploration mode. Do not edit files.";
const ASKED: &str = "Compare the north and south beds";

/// Messages in which the person's words are `ASKED`.
fn wrapped() -> Vec<String> {
    let shapes = [
        "<skill name=\"soil\" location=\"/s/SKILL.md\">\nMeasure acidity.\n</skill>\n\n{}",
        "<file name=\"/a.md\">\nacidity, and a </file> tag\n</file>\n<file name=\"/b.png\"></file>\n{}",
        "<system_instruction>\nacidity\n</system_instruction>\n<system_instruction>\nx\n</system_instruction>\n\n{}",
        "# Context from my IDE setup:\n\n## Open tabs:\n- acidity\n\n## My request for Codex:\n{}",
        "\n# Files mentioned by the user:\n\n## acidity: /a\n\n## My request:\n{}\n",
        "# Diff comments:\n\n## Comment 1\nFile: acidity\nComment:\n{}\n\n## My request for Codex:\n",
        "{}\n\n<t3_context version=\"1\">acidity</t3_context>",
        "{}\n\nBased on this message, call functions.happy__change_title acidity",
        "Sender (untrusted metadata):\n```json\n{\"a\":\"acidity\"}\n```\n\n[Mon 2026-03-02 10:00 UTC] {}\n[message_id: 7]",
        "[2026-03-02 10:00:00+01:00] [acidity]: {}",
        "BANNER acidity\n\n{}",
        "BANNER acidity\n\n---\n\n{}",
        "BANNER\n\n## Topic\n\n{}\n\n## Method\n\nMeasure acidity.",
        "BANNER acidity\n\n**Task:** {}",
        "[PLAN MODE ACTIVE]\nYou must only read, and measure acidity.\n\n{}",
        "Review the code as a careful gardener would, and always measure acidity.\n\nUser request: {}",
        "Review the code as a careful gardener would, and always measure acidity.\n<user_input>\n{}\n</user_input>\nBe brief.",
        "Review the code as a careful gardener would, and always measure acidity.\n\nARGUMENTS: {}",
    ];
    shapes.map(|shape| shape.replace("BANNER", BANNER).replace("{}", ASKED)).into()
}

fn imported(prompts: &[impl AsRef<str>]) -> World {
    let world = World::new();
    for (number, prompt) in prompts.iter().enumerate() {
        world.add(&format!("s{number}"), &[prompt.as_ref()]);
    }
    world.json(&["import"]);
    world
}

fn first_entry(world: &World, number: usize) -> Value {
    world.json(&["show", &format!("s{number}")])["entries"][0].clone()
}

fn own_words(entry: &Value) -> Vec<&str> {
    let blocks = entry["body"]["content"].as_array().unwrap().iter();
    blocks.filter(|block| block["type"] == "text").map(|it| it["text"].as_str().unwrap()).collect()
}

#[test]
fn only_the_request_is_the_persons_and_gives_the_title() {
    let (prompts, all) = (wrapped(), ["--limit", "100"]);
    let world = imported(&prompts);
    for (number, prompt) in prompts.iter().enumerate() {
        assert_eq!(own_words(&first_entry(&world, number)), [ASKED], "{prompt}");
    }
    assert_eq!(column(&world.json(&["sessions"]), "title"), json!(vec![ASKED; prompts.len()]));

    let roles = |args: &[&str]| {
        column(&world.hoarder(&[&["search", "--json"], args, &all].concat()).json(), "role")
    };
    assert_eq!(roles(&["acidity"]), json!(vec!["custom"; prompts.len()]));
    assert_eq!(roles(&["acidity", "--role", "custom"]), roles(&["acidity"]));
    assert_eq!(roles(&["acidity", "--role", "user"]), json!([]));
    assert_eq!(roles(&["beds", "--role", "custom"]), json!([]));
    assert_eq!(world.json(&["memory", "learn", "--all"])["memories"], 0);
}

#[test]
fn a_request_below_a_banner_can_be_long() {
    let requests = [
        "Find the leak.\n\nIt began in May.",
        "Don't use grep; find the leak",
        "Check these\n- a\n- b",
    ];
    let world = imported(
        &requests.map(|request| format!("{BANNER}\n\n## Rules\n\n- Read only\n\n{request}")),
    );
    for (number, request) in requests.into_iter().enumerate() {
        assert_eq!(own_words(&first_entry(&world, number)), [request]);
    }
}

#[test]
fn what_a_person_writes_or_pastes_stays_theirs() {
    let prompts = [
        "# Dark Mode\n\nAdd a dark theme.\n\nUse the system's setting.",
        "## Task\n\nAdd a flag.\n\n## Constraints\n\nNever use npm.",
        "You are a careful reviewer. Never use npm, and read every file twice.\n\nTask: review a.rs",
        "The help is wrong, can you fix the second line of it please? Here it is:\n\nArguments:\n  <FILE>",
        "Why does the log say this? It makes no sense to me at all.\n```\nUser request: 17\n```",
        "<context>we use pnpm</context>\nAdd a script",
        "[2026-03-02 10:00:00] error: out of memory",
        "# Read-only mode\n\nAdd a read-only mode. Never use localStorage.\n\n- a toggle",
        "## Plan mode\n\nAdd a plan mode to the editor.\n\nAsk if you're unsure.",
        "The chatbot crashes on emoji, so please fix the tokenizer first.\n\nUser input: hello\nExpected: hi",
        "Write a command that draws a box, and keep it under fifty lines.\n\n**Arguments:**\n- width",
        "My template ends in the line below, and the model ignores it. Why?\n\nUser request: $@",
        "The app adds ## My request for Codex: to everything",
        "Explain this log:\n[message_id: 7]\nand the retry after it",
        "What does <skill name=\"x\">y</skill> mean here?",
    ];
    let world = imported(&prompts);
    for (number, prompt) in prompts.into_iter().enumerate() {
        assert_eq!(own_words(&first_entry(&world, number)), [prompt]);
    }
}

#[test]
fn a_message_without_the_persons_words_is_a_note() {
    let cases = [
        ("<skill name=\"soil\" location=\"/s\">\nNever dig.\n</skill>", "/skill:soil"),
        (BANNER, "Exploration Mode"),
        ("PLEASE IMPLEMENT THIS PLAN:\r\n# Drain the pond\n\nNever dig.", "Drain the pond"),
        (
            "Automation: Water the beds\nAutomation ID: 7\n\nNever dig.",
            "Automation: Water the beds",
        ),
        ("<scheduled-task name=\"weeding\" file=\"/f\">\nNever dig.</scheduled-task>", "weeding"),
    ];
    let world = imported(&cases.map(|(prompt, _)| prompt));
    for (number, (prompt, title)) in cases.into_iter().enumerate() {
        let shown = world.json(&["show", &format!("s{number}")]);
        assert_eq!([&shown["entries"][0]["role"], &shown["title"]], ["custom", title], "{prompt}");
    }
}

#[test]
fn a_title_comes_from_the_first_words_that_say_something() {
    let long = format!("Why is /{}/deep/main.rs slow?", "folder/".repeat(9));
    let cases: [(&[&str], &str); 7] = [
        (&["can you loc at\n\n- docs/memo.md"], "can you loc at - docs/memo.md"),
        (&["hi", "/mode", "1", "Prune the hedge", "Mow"], "Prune the hedge"),
        (
            &["Fix these errors:\n\n```\nE0502 in lock.rs\nmore\n```"],
            "Fix these errors: E0502 in lock.rs",
        ),
        (&["## Prune the hedge\n\nIn March."], "Prune the hedge"),
        (&[&long], "Why is …/main.rs slow?"),
        (&["ok", "yes"], "ok"),
        (&["생울타리", "Mow"], "생울타리"),
    ];
    for (prompts, title) in cases {
        let world = World::new();
        world.archive("one", prompts);
        assert_eq!(world.json(&["sessions"])[0]["title"], title);
        assert_eq!(world.json(&["show", "one"])["title"], title);
    }
}
