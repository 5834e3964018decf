//! A summary says what holds now: the request, the decisions, the state and the next step.

use serde_json::json;
use session_hoarder::Cut;

use crate::{
    bash, compact, edit,
    script::{call, reply, result, user},
    section, summary,
};

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect::<Vec<_>>().join("\n")
}

#[tokio::test]
async fn an_order_to_wait_is_shown_with_the_request_that_ended_it() {
    for hold in ["Don't implement yet.", "Do not edit files."] {
        let mut entries =
            vec![user(&format!("Review the parser. {hold}")), reply("Two bugs found.")];
        entries.push(user("Fix them"));
        entries.extend(edit("parser.ts"));
        entries.extend((0..200).map(|number| user(&format!("Now widen the view number {number}"))));
        let text = compact(&entries, Cut::KeepTurns(0), Some(1000)).await.unwrap().summary;
        assert_eq!(
            section(&text, "first request"),
            format!("- [e1] User, before the go-ahead in [e3]: Review the parser. {hold}")
        );
        assert!(text.contains("- [e3] User: Fix them\n- (requests left out)\n"), "{text}");
        assert_eq!(text.matches(hold).count(), 1, "{text}");
    }
}

#[tokio::test]
async fn a_templates_rules_do_not_replace_its_request() {
    let rules = |topic: &'static str| {
        numbered(32, move |n| format!("- Never skip the {topic} step{n} when you review a change."))
    };
    let asked = "Find out why the walrus export is slow";
    for request in [format!("## Task\n{asked}"), format!("<task>\n{asked}\n</task>")] {
        let prompt = format!("# Review\n{}\n\n{request}\n\n{}", rules("first"), rules("second"));
        let text = compact(&[user(&prompt)], Cut::KeepTurns(0), Some(600)).await.unwrap().summary;
        assert!(text.contains(asked) && section(&text, "standing rules").is_empty(), "{text}");
    }

    let unlabelled = |asked| user(&format!("{}\n{asked}\n{}", rules("first"), rules("second")));
    let text = summary(&[unlabelled(asked), unlabelled("Speed up the heron import")]).await;
    assert!(text.contains(asked) && text.contains("heron import"), "{text}");
}

#[tokio::test]
async fn a_choice_is_shown_with_the_option_that_the_user_chose() {
    let numbers = "1. Rewrite it (recommended)\n2. Patch the regex\n\nShall I do 1?";
    let cases = [
        ("Which one?\nA) Rewrite it\nB) Patch the regex", "B", Some("B) Patch the regex")),
        (numbers, "yes, let's do 2", Some("2. Patch the regex")),
        (numbers, "not 1, go with 2", Some("2. Patch the regex")),
        ("1. Cause\n2. Effect\n### Option 2: Patch it", "option 2", Some("Option 2: Patch it:")),
        (numbers, "how long would 2 take?", None),
        (numbers, "do 2 commits", None),
        ("1. Cause\n2. Effect\nFixes:\n1. Rewrite\n2. Patch", "2", None),
    ];
    for (offer, answer, chosen) in cases {
        let text = summary(&[user("Fix the parser"), reply(offer), user(answer)]).await;
        let meaning = chosen.map(|line| format!("\n  (that is: “{line}”)")).unwrap_or_default();
        assert_eq!(
            section(&text, "latest request"),
            format!("- [e3] User: {answer}{meaning}\n- The agent has not answered yet.")
        );
    }
}

#[tokio::test]
async fn what_the_user_decided_in_a_dialog_is_kept_and_a_files_text_is_not() {
    let answer =
        "User has answered your questions: \"Which store?\"=\"SQLite\". You can now continue.";
    let question =
        json!({ "question": "Which store?", "options": ["Redis (Recommended)", "SQLite"] });
    let text = summary(&[
        user("Add a cache"),
        call("AskUserQuestion", question),
        result("AskUserQuestion", answer),
        call("ExitPlanMode", json!({})),
        result("ExitPlanMode", "Approved.\n\n## Approved Plan:\n# Cache\nAdd a table"),
        call("read", json!({ "path": "notes.txt" })),
        result("read", &answer.replace("SQLite", "Zebra")),
    ])
    .await;
    assert!(text.contains("- [e3] User answered: \"Which store?\" → \"SQLite\"\n"), "{text}");
    assert!(text.contains("- [e5] Plan that the user approved: Cache:\n  Add a table"), "{text}");
    assert!(!text.contains("Redis") && !text.contains("Zebra"), "{text}");
}

#[tokio::test]
async fn a_long_report_keeps_its_hashes_and_its_next_step() {
    let commits = numbered(6, |number| format!("{number}23abc4 Step {number}"));
    let detail = numbered(200, |number| format!("Part {number} was moved without any change."));
    let report = format!(
        "Committed:\n- 7654321 Start\n```\n{commits}\n```\n{detail}\nNext, the branch needs a push."
    );
    let text = summary(&[user("Split the module"), reply(&report)]).await;
    let state = section(&text, "latest request");
    assert!(commits.lines().chain(["7654321 Start"]).all(|line| state.contains(line)), "{text}");
    assert!(state.ends_with("needs a push.\n- The agent ended its turn here."), "{text}");
}

#[tokio::test]
async fn an_unfinished_turn_shows_its_last_steps() {
    let entries = [
        &[user("Release it"), reply("The tests pass, so I will tag it.")][..],
        &bash("git tag v1", "", false),
        &[call("bash", json!({ "command": "git push --tags" }))],
    ];
    assert_eq!(
        section(&summary(&entries.concat()).await, "latest request"),
        "- [e1] User: Release it
- [e2] Agent: The tests pass, so I will tag it.
- [e4] `git tag v1` ran
- [e5] `git push --tags` has no result
- The agent had not finished its turn."
    );
}

#[tokio::test]
async fn only_a_yes_is_shown_with_the_question_that_it_answers() {
    let yeses = ["yes", "ok", "Sounds good, do it", "ja, mach das", "好的", "да"];
    let others =
        ["no", "nope", "No, don't do it", "ok, now write the changelog", "yes or no?", "nein"];
    for answer in yeses.into_iter().chain(others) {
        let entries =
            [user("Speed up the import"), reply("I could cache it. Shall I?"), user(answer)];
        let text = summary(&entries).await;
        assert_eq!(text.contains("(in answer to “Shall I?”)"), yeses.contains(&answer), "{text}");
    }
}

#[tokio::test]
async fn a_message_during_the_work_is_shown_with_the_request_that_it_steers() {
    let entries = [
        &[user("Explain the parser"), reply("It has two passes."), user("Merge the passes")][..],
        &edit("a.rs"),
        &[user("keep the old name")],
        &edit("b.rs"),
        &[user("keep the old name"), reply("Done.")],
    ];
    assert_eq!(
        section(&summary(&entries.concat()).await, "latest request"),
        "- [e3] User: Merge the passes
- [e6] User, before the agent had finished: keep the old name
- [e10] Agent: Done.
- The agent ended its turn here."
    );
}

#[tokio::test]
async fn an_older_summary_gets_less_room_the_more_there_is_besides_it() {
    let theirs = numbered(400, |number| format!("- Part {number} was moved without any change."));
    let older = json!({ "type": "compaction", "summary": theirs, "firstKeptEntryId": "e1" });
    let (asked, done) = (user("Split the module"), reply("It is split."));
    for (entries, lines) in [
        (vec![older.clone(), asked.clone()], 80..130),
        (vec![asked.clone(), older.clone()], 35..60),
        (vec![asked, older, done, user("Now test it")], 15..25),
    ] {
        let text = summary(&entries).await;
        assert!(lines.contains(&section(&text, "older summary").lines().count()), "{text}");
    }
}

#[tokio::test]
async fn a_long_command_is_shown_by_the_test_in_it() {
    let command = format!("touch {} && env CI=1 go test ./lock", "some/file.go ".repeat(20));
    let text = summary(&[&[user("Fix it")][..], &bash(&command, "ok", false)].concat()).await;
    assert_eq!(section(&text, "Last test"), "- [e3] `… CI=1 go test ./lock` passed");
}
