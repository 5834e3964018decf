//! Which words get a summary's room.

use serde_json::json;

use crate::{
    bash,
    script::{call, reply, result, result_with, user},
    section, summary,
};

#[tokio::test]
async fn decoration_takes_no_room() {
    let rule = "═".repeat(63);
    let banner = format!("```\n╔{rule}╗\n  MERGED: otter (50eae08) {rule}\n{rule}\n```");
    let text = summary(&[user("Merge the otter branch"), reply(&banner), user("Next one")]).await;
    assert!(text.contains("Agent: MERGED: otter (50eae08)\n") && !text.contains('═'), "{text}");
}

#[tokio::test]
async fn a_request_that_is_repeated_in_a_row_is_quoted_once() {
    let mut entries = vec![user("Watch the merge queue"), reply("Watching the queue.")];
    for number in 0..6 {
        entries.extend([user("Check the inbox"), reply(&format!("Merged branch {number}."))]);
    }
    let text = summary(&entries).await;
    let history = section(&text, "What followed");
    assert!(history.contains("[e3] User, 5 times in a row: Check the inbox"), "{text}");
    assert_eq!((history.matches("inbox").count(), history.matches("Merged").count()), (1, 5));
    assert!(section(&text, "latest request").contains("User: Check the inbox"), "{text}");
}

#[tokio::test]
async fn the_last_call_keeps_its_message() {
    let command = format!("handoff -m '{}Next: the walrus'", "Merged one more branch. ".repeat(30));
    let [call, result] = bash(&command, "Sent", false);
    for entries in [vec![call.clone()], vec![call, result]] {
        let text = summary(&[vec![user("Watch the merge queue")], entries].concat()).await;
        assert!(text.contains(&command), "{text}");
    }
}

#[tokio::test]
async fn a_wrapped_line_is_no_sentence() {
    let review = "In the stream route near the top of the loader, the listener for aborts\n\
        awaits its cleanup, which can leak; make it fire once and log each error,\n\
        check that the session exists, and avoid returning a promise from the\n\
        callback.";
    let text = summary(&[user(review)]).await;
    assert_eq!(section(&text, "standing rules"), "", "{text}");

    let typed = "always run the formatter on the files that you changed before a commit\n\
        never push to the release branch without asking me about it first";
    let text = summary(&[user("Fix the parser"), user(typed)]).await;
    assert_eq!(section(&text, "standing rules").lines().count(), 2, "{text}");
}

#[tokio::test]
async fn the_reason_for_a_refused_edit_gives_way_to_a_report_or_is_marked() {
    let stopped = [
        reply("This is a bug in the linter, so I will silence it."),
        call("edit", json!({ "path": "a.ts", "oldText": "a", "newText": "b" })),
        result_with("edit", "The user doesn't want to proceed.", json!({ "isError": true })),
        user("Is it imported twice?"),
    ];
    let report = reply(&"The listener fires once now. ".repeat(20));
    let text = summary(&[&[user("Fix the listener"), report][..], &stopped].concat()).await;
    assert!(text.contains("Agent: The listener fires") && !text.contains("linter"), "{text}");
    let text = summary(&[&[user("Fix the listener")][..], &stopped].concat()).await;
    assert!(text.contains("Agent, before an edit that the user refused: This is"), "{text}");
}

#[tokio::test]
async fn attributes_of_markup_and_settings_of_tools_are_no_names_in_play() {
    let content = "<Icon className=\"a\" strokeWidth={2} onClick={closeDialog} />";
    let write = call("write", json!({ "path": "a.tsx", "content": content, "mode": "in_place" }));
    let entries = [user("Add the icon"), write, result("write", "Done"), reply("It is there.")];
    assert_eq!(section(&summary(&entries).await, "Names in play"), "- closeDialog");
}
