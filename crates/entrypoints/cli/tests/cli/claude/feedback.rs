//! The person's words, wherever Claude Code files them.

use serde_json::{Value, json};

use super::*;
use crate::fixtures::column;

/// The prompts of a session with these lines after its first prompt, and its title.
fn prompts(lines: &[Value]) -> (Vec<Value>, Value) {
    let shown = imported(lines).json(&["show", ID]);
    let prompts = shown["entries"].as_array().unwrap().iter().filter(|it| it["role"] == "user");
    (prompts.map(|it| it["body"]["content"][0]["text"].clone()).collect(), shown["title"].clone())
}

fn after_call(tool: &str, result: Value) -> [Value; 2] {
    [reply("msg_1", &call(tool, &json!({})), &json!({})), result]
}

#[test]
fn the_reason_for_a_rejection_is_the_persons_and_is_learned() {
    let reason = "Always check the inventory before you delete a tree";
    let rejected = format!(
        "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n{reason}"
    );
    let [asked, answered] = after_call("Bash", result(&rejected, true));
    let world = imported(&[user("Tidy the orchard"), asked, answered]);
    assert_eq!(column(&world.json(&["search", "inventory"]), "role"), json!(["user"]));
    world.json(&["memory", "learn", "--all"]);
    assert_eq!(column(&world.json(&["memory", "recall", "inventory"]), "text"), json!([reason]));
}

#[test]
fn only_typed_words_are_taken_from_a_result() {
    let refusal = "The user doesn't want to proceed with this tool use.";
    for (text, is_error, typed) in [
        (
            format!("{refusal} the user said:\nlater\n\nNote: The user's next message may"),
            true,
            Some("later"),
        ),
        (
            format!("{refusal} The user provided the following reason for the rejection:  no"),
            true,
            Some("no"),
        ),
        (
            "Permission for this tool use was denied. The user said:\nask me".into(),
            true,
            Some("ask me"),
        ),
        (format!("{refusal} STOP what you are doing"), true, None),
        (
            format!("{refusal} the user said:\nThe user wants to clarify these questions."),
            true,
            None,
        ),
        // A file that was read can quote a rejection.
        (format!("{refusal} the user said:\nnothing"), false, None),
    ] {
        assert_eq!(
            prompts(&after_call("Bash", result(&text, is_error))).0,
            Vec::from_iter(typed),
            "{text}"
        );
    }
}

#[test]
fn a_typed_answer_is_the_persons_but_a_chosen_option_is_not() {
    let question =
        |text| json!({ "question": text, "options": [{ "label": "Pear" }, { "label": "Plum" }] });
    let details = json!({ "toolUseResult": {
        "questions": [question("Which?"), question("And?")],
        "answers": { "Which?": "Pear, Plum", "And?": "medlars" },
        "annotations": { "Which?": { "notes": "on the north side" }, "And?": { "notes": "medlars " } },
    } });
    let lines = after_call("AskUserQuestion", with(result("answered", false), &details));
    assert_eq!(prompts(&lines).0, ["on the north side\nmedlars"]);
}

#[test]
fn an_approved_plan_gives_the_title_but_only_the_feedback_is_the_persons() {
    let plan = "Implement the following plan:\n\n# Graft the pears\n\nNever cut in June.\n\n\
        If you need specific details from before exiting plan mode, read a file\n\nUser feedback on this plan: use wax";
    assert_eq!(prompts(&[user(plan)]), (vec![json!("use wax")], json!("Graft the pears")));
    let world = imported(&[user(plan), reply("msg_1", &text("Done."), &json!({}))]);
    assert_eq!(column(&world.json(&["search", "june"]), "role"), json!(["custom"]));
    assert!(world.hoarder(&["compact", ID, "--keep", "0"]).to_string().contains("Graft the pears"));
}

#[test]
fn a_command_gives_the_title_if_the_prompts_say_nothing() {
    let answer = reply("msg_1", &text("Which run: 1 or 2?"), &json!({}));
    let bare =
        user("<command-message>triage</command-message>\n<command-name>/triage</command-name>");
    assert_eq!(prompts(&[bare, answer, user("1")]).1, "/triage");
    let goal =
        user("<command-name>/goal</command-name>\n<command-args>prune the hedge</command-args>");
    assert_eq!(
        prompts(&[goal]),
        (vec![json!("/goal prune the hedge")], json!("/goal prune the hedge"))
    );
}

#[test]
fn a_message_that_was_queued_during_a_turn_is_there_once() {
    let queue = |operation, text: &str| json!({ "type": "queue-operation", "operation": operation, "content": text, "uuid": null });
    let answer = |id| reply(id, &text(id), &json!({}));
    let attached = json!({ "type": "attachment", "attachment": { "type": "queued_command", "prompt": "and oil it" } });
    let lines = [
        user("Fix the gate"),
        queue("enqueue", r#"{"task_id":"1"}"#),
        queue("enqueue", r#"{"task_id":"2"}"#),
        queue("enqueue", "also paint the shed"),
        queue("remove", ""),
        queue("remove", ""),
        answer("msg_1"),
        queue("enqueue", "and oil it"),
        queue("remove", ""),
        attached,
        answer("msg_2"),
        queue("enqueue", "then rest"),
        queue("dequeue", ""),
        user("then rest"),
        answer("msg_3"),
    ];
    assert_eq!(
        prompts(&lines).0,
        ["Fix the gate", "also paint the shed", "and oil it", "then rest"]
    );
}
