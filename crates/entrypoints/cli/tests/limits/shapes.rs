//! Small sessions on which careless code would take hours or gigabytes.

use serde_json::{Value, json};

use crate::{
    TIME, assert_has, header, message, prompt, session, session_under, with, world::World,
};

const RULE: &str = "Always feed the zebra.";

fn summary(text: String) -> Value {
    with(json!({ "type": "compaction" }), "summary", text)
}

#[test]
fn a_deep_tree_of_unanswered_prompts_is_summarised() {
    let prompts = (0..50_000).map(|_| prompt("")).chain([prompt(RULE)]);
    assert_has(&World::with(&session(prompts)).summary(), "[e50000] Always feed");
}

#[test]
fn a_wide_tree_shows_its_last_branch() {
    let leaves = (1..20_000).map(|_| with(prompt("leaf"), "parentId", "e0"));
    let world = World::with(&session([prompt("root")].into_iter().chain(leaves)));
    assert_has(&world.says(0, &["show", "s"]), "e19999");
}

#[test]
fn a_cycle_of_parents_is_walked_once() {
    let world = World::new();
    let report = world.import(&session([with(prompt(RULE), "parentId", "e1"), prompt("Hello")]));
    assert_has(&report, "parent does not come before it");
    assert_eq!(world.says(0, &["show", "s"]).matches("Hello").count(), 1);
    assert_has(&world.summary(), RULE);
}

#[test]
fn a_huge_word_is_found_by_its_start() {
    let world = World::with(&session([prompt("zebra".repeat(400_000))]));
    assert!(world.says(0, &["search", "zebrazebra"]).len() < 1000);
}

#[test]
fn a_huge_header_is_not_copied_to_every_entry() {
    let huge = "/a".repeat(500_000);
    let header =
        ["cwd", "modelId", "thinkingLevel"].iter().fold(header(), |it, key| with(it, key, &*huge));
    let world = World::with(&session_under(&header, (0..1000).map(|_| prompt("Hello"))));
    assert_has(&world.says(0, &["show", "s"]), "e999");
}

#[test]
fn an_entry_with_a_huge_id_is_still_followed_and_can_be_hidden() {
    let id = "i".repeat(1_000_000);
    let entries =
        [with(prompt(RULE), "id", &*id), with(prompt("Mend the fence"), "parentId", &*id)];
    assert_has(&World::with(&session(entries.clone())).summary(), RULE);
    let hides = json!({ "type": "context_edit", "targetId": id });
    assert!(!World::with(&session(entries.into_iter().chain([hides]))).summary().contains("zebra"));
}

#[test]
fn a_huge_folder_is_not_copied_to_every_step_of_a_command() {
    let command = format!("cd {}{}", "d".repeat(200_000), ";a".repeat(5000));
    let run = message(json!({ "role": "bashExecution", "command": command, "exitCode": 1 }));
    assert_has(&World::with(&session([run])).summary(), "failed");
}

#[test]
fn a_huge_command_is_not_copied_to_every_call_that_waits_for_it() {
    let line = |kind, payload| json!({ "timestamp": TIME, "type": kind, "payload": payload });
    let call = |name, id: usize, arguments: Value| {
        let (id, arguments) = (id.to_string(), arguments.to_string());
        json!({ "type": "function_call", "name": name, "call_id": id, "arguments": arguments })
    };
    let output = "Chunk ID: 1\nProcess running with session ID 7\nOutput:\n";
    let start = [
        call("exec_command", 0, json!({ "cmd": format!("run {}", "x".repeat(1_000_000)) })),
        json!({ "type": "function_call_output", "call_id": "0", "output": output }),
    ];
    let polls = (1..1000).map(|id| call("write_stdin", id, json!({ "session_id": 7 })));
    let items =
        start.into_iter().chain(polls).map(|item| format!("{}\n", line("response_item", item)));
    let world = World::new();
    let header = line("session_meta", json!({ "id": "s" }));
    world.write("s.jsonl", format!("{header}\n{}", items.collect::<String>()));
    world.says(0, &["import", "s.jsonl"]);
    assert_eq!(world.says(0, &["show", "s"]).matches("write_stdin").count(), 999);
}

#[test]
fn many_reminders_are_taken_off_a_prompt_that_opens_a_tag() {
    let reminders = "\n<system-reminder>hidden</system-reminder>".repeat(100_000);
    let message = json!({ "content": format!("<ide_selection> zebra{reminders}") });
    let line = json!({ "type": "user", "uuid": "u", "sessionId": "s", "message": message });
    let world = World::new();
    world.write("s.jsonl", format!("{line}\n"));
    world.says(0, &["import", "s.jsonl"]);
    let shown = world.says(0, &["show", "s"]);
    assert!(shown.contains("zebra") && !shown.contains("hidden"), "{shown:.2000}");
}

#[test]
fn many_secrets_in_a_row_are_masked() {
    let ids = format!("AKIA{}\n", "Q7ZX".repeat(4)).repeat(10_000);
    let starts = format!("-----BEGIN PRIVATE {}-----.\n", "KEY").repeat(10_000);
    let summary = World::with(&session([ids, starts].map(prompt))).summary();
    assert!(summary.contains("[secret]") && !summary.contains("Q7ZX"), "{summary}");
}

#[test]
fn an_endless_sentence_does_not_hold_up_learning() {
    let endless = summary(format!("- {}", "oh ".repeat(100_000)));
    let world = World::with(&session([endless, prompt(RULE)]));
    world.says(0, &["memory", "learn", "s"]);
    assert_has(&world.says(0, &["memory", "recall", "--all-projects"]), RULE);
}

#[test]
fn many_quotes_are_held_against_much_output() {
    let output = "server cache\n".repeat(50_000) + "server cache k7 v7";
    let items: String = (0..3000).map(|it| format!("- server cache k{it} v{it}\n")).collect();
    let result = message(json!({ "role": "toolResult", "content": output }));
    let world = World::with(&session([result, summary(format!("## Decisions\n{items}"))]));
    world.says(0, &["memory", "learn", "s"]);
    world.says(0, &["memory", "recall", "k8", "--all-projects"]);
    world.says(1, &["memory", "recall", "k7", "--all-projects"]);
}

#[test]
fn a_rule_is_overturned_after_many_that_share_its_common_words() {
    let rule = |it| prompt(format!("Always keep alpha beta gamma delta k{it} v{it} w{it}."));
    let (first, last) = (
        prompt("Always feed zebra alpha."),
        prompt("Never feed zebra alpha beta gamma delta anymore."),
    );
    let prompts = [first].into_iter().chain((0..300).map(rule)).chain([last]);
    assert_has(&World::with(&session(prompts)).summary(), "(replaces [e0])");
}

#[test]
fn a_pattern_of_unclosed_brackets_is_plain_text_up_to_4096_bytes() {
    let brackets = "[".repeat(130_000);
    let world = World::with(&session([prompt(&*brackets)]));
    assert_has(&world.says(0, &["grep", &brackets[..4096]]), "e0");
    assert_has(&world.says(2, &["grep", &brackets[..4097]]), "longer than 4096 bytes");
}
