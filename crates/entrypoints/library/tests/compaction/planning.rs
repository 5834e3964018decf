//! A summary shows the agent's to-do list, and how its plans and questions stand.

use serde_json::{Value, json};

use crate::{
    edit,
    script::{call, reply, result, result_with, user},
    section, summary,
};

fn answered(tool: &str, arguments: Value, output: &str) -> [Value; 2] {
    [call(tool, arguments), result(tool, output)]
}

fn rejected(tool: &str, arguments: Value) -> [Value; 2] {
    let refusal = "The user doesn't want to proceed with this tool use.";
    [call(tool, arguments), result_with(tool, refusal, json!({ "isError": true }))]
}

fn todo_write(status: &str) -> [Value; 2] {
    answered("TodoWrite", json!({ "todos": [{ "content": "Add a test", "status": status }] }), "Ok")
}

#[tokio::test]
async fn a_whole_list_is_shown_as_it_was_last_written() {
    for (tool, list, key) in [("TodoWrite", "todos", "content"), ("update_plan", "plan", "step")] {
        let items = [("Parse", "completed"), ("Print", "in_progress"), ("Ship", "pending")];
        let items = items.map(|(text, status)| json!({ key: text, "status": status }));
        let entries = [
            &[user("Build the tool")][..],
            &todo_write("pending"),
            &answered(tool, json!({ list: items }), "Ok"),
            &rejected(tool, json!({ list: [] })),
        ];
        assert_eq!(
            section(&summary(&entries.concat()).await, "to-do"),
            "- [e5] In progress:\n  - Print\n- [e5] Not started:\n  - Ship\n- [e5] Done:\n  - Parse"
        );
    }
}

#[tokio::test]
async fn tasks_are_followed_by_their_ids() {
    let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let create = |id, subject: &str| {
        let output = format!("Task #{id} created successfully: {subject}");
        answered("TaskCreate", json!({ "subject": subject }), &output)
    };
    let update = |id, status, output| {
        answered("TaskUpdate", json!({ "taskId": id, "status": status }), output)
    };
    let calls = [
        create(6, "Of a finished list"),
        update("6", "completed", "Updated task #6 status"),
        create(7, "Parse"),
        create(8, &format!("Revoke {token}")),
        create(9, "Ship"),
        update("7", "in_progress", "Updated task #7 status"),
        update("9", "deleted", "Updated task #9 deleted"),
        update("8", "completed", "Task not found"),
    ];
    let mut entries = [vec![user("Build the tool")], calls.concat()].concat();
    assert_eq!(
        section(&summary(&entries).await, "to-do"),
        "- [e15] In progress:\n  - #7 Parse\n- [e15] Not started:\n  - #8 Revoke [secret]"
    );
    entries.extend(answered("TaskList", json!({}), "#7 [completed] Parse"));
    assert_eq!(section(&summary(&entries).await, "to-do"), "- [e19] Done:\n  - #7 Parse");
}

#[tokio::test]
async fn a_list_that_the_agent_has_left_behind_is_dated_and_then_dropped() {
    let after = |status| {
        [&[user("Fix it")][..], &todo_write(status), &[reply("Fixed."), user("Why?")]].concat()
    };
    assert_eq!(section(&summary(&after("completed")).await, "to-do"), "");
    let mut entries = after("pending");
    assert_eq!(
        section(&summary(&entries).await, "to-do"),
        "- [e3] (Not updated since. Later requests: 1.) Not started:\n  - Add a test"
    );
    entries.extend(edit("a.rs").into_iter().chain([reply("I added a comment.")]));
    assert_eq!(section(&summary(&entries).await, "to-do"), "");
}

#[tokio::test]
async fn a_plan_is_shown_as_approved_only_if_it_was() {
    let plan = |store: &str| json!({ "plan": format!("# Cache\nUse {store}") });
    let mut entries = vec![user("Add a cache")];
    entries.extend(rejected("ExitPlanMode", plan("Redis")));
    let text = summary(&entries).await;
    let refused = "- [e3] Plan that the user did not approve at this point: Cache:\n  Use Redis\n";
    assert!(text.contains(refused) && !text.contains("ExitPlanMode"), "{text}");

    entries.extend([user("No server, please"), call("ExitPlanMode", plan("SQLite"))]);
    assert_eq!(
        section(&summary(&entries).await, "latest request"),
        "- [e4] User, before the agent had finished: No server, please
- [e5] Plan that waits for the user's approval: Cache:\n  Use SQLite
- The agent is waiting for the user's answer."
    );
    entries.push(result("ExitPlanMode", "User has approved your plan."));
    let text = summary(&entries).await;
    assert!(text.contains("[e6] Plan that the user approved: Cache:\n  Use SQLite"), "{text}");
}

#[tokio::test]
async fn a_typed_answer_is_no_new_request() {
    let asked = json!({ "questions": [{ "id": "store", "question": "Which store?" }] });
    for (tool, output) in [
        ("AskUserQuestion", r#"Answered: "Which store?"="a flat file". You can now continue."#),
        ("request_user_input", r#"{"answers":{"store":{"answers":["a flat file"]}}}"#),
    ] {
        let dialog = answered(tool, asked.clone(), output);
        let entries = [&[user("Add a cache")][..], &dialog, &[user("a flat file"), reply("Done.")]];
        assert_eq!(
            section(&summary(&entries.concat()).await, "latest request"),
            r#"- [e1] User: Add a cache
- [e3] User answered: "Which store?" → "a flat file"
- [e5] Agent: Done.
- The agent ended its turn here."#
        );
    }
}

#[tokio::test]
async fn a_question_without_an_answer_is_shown_as_open() {
    let asked = || json!({ "questions": [{ "question": "Which store?" }] });
    for dialog in [
        &[call("AskUserQuestion", asked())][..],
        &rejected("AskUserQuestion", asked()),
        &answered("AskUserQuestion", asked(), "No response after 60s"),
        &answered("request_user_input", asked(), r#"{"answers":{}}"#),
    ] {
        let text = summary(&[&[user("Add a cache")], dialog].concat()).await;
        assert!(text.contains("has no answer: Which store?\n"), "{text}");
        assert!(!text.contains("User answered"), "{text}");
    }
}
