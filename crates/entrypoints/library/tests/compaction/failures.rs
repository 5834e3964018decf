//! Which failures a summary calls open.

use serde_json::{Value, json};
use session_hoarder::Cut;

use crate::{
    bash, compact, edit,
    script::{call, result_with, user},
    section, summary,
};

fn fails(command: &str) -> [Value; 2] {
    bash(command, "error: no", true)
}

fn passes(command: &str) -> [Value; 2] {
    bash(command, "fine", false)
}

async fn open_failures(steps: &[&[Value]]) -> String {
    let text = summary(&[&[user("Fix the build")], &steps.concat()[..]].concat()).await;
    section(&text, "Open failures").to_owned()
}

#[tokio::test]
async fn a_failure_is_open_until_a_run_that_covers_it() {
    let mistyped_edit = [
        call("edit", json!({ "path": "scr/a.ts", "oldText": "a", "newText": "b" })),
        result_with("edit", "File not found", json!({ "isError": true })),
    ];
    let cases = [
        (fails("cargo test"), passes("cargo test 2>&1 | tail -5"), 0),
        (fails("cargo test"), passes("cargo fmt && cargo test"), 0),
        (fails("go test -run TestLock -v ./lock/"), passes("go test ./... -count=1"), 0),
        (fails("go test ./lock"), passes("go test ./lock ./queue"), 0),
        (fails("go build ./... && go test ./lock"), passes("mise run test"), 0),
        (fails("cd web && npx tsc --noEmit"), passes("npm run check"), 0),
        (fails("A=off cd core && go test ./..."), passes("cd core && A=off go test ./..."), 0),
        (fails("export A=1 && ./deploy.sh"), passes("A=1 ./deploy.sh"), 0),
        (fails("A=1 cd core && go test ./..."), passes("A=1 cd web && go test ./..."), 1),
        (fails("git commit -m 'a; b'"), passes("git commit -m other"), 0),
        (fails("gh pr create --head wrong"), passes("gh pr create --head right"), 0),
        (fails("grep -r todo src"), passes("ls"), 0),
        (mistyped_edit, edit("src/a.ts"), 0),
        (bash("npm run tests:all", "npm error Missing script: tests:all", true), passes("ls"), 0),
        (bash("pytest", "sh: pytest: command not found", true), passes("ls"), 0),
        (bash("make", "…\n\nCommand aborted", true), passes("ls"), 0),
        (fails("npx vitest a.test.ts"), passes("npm run test:ci"), 0),
        (passes("ls"), bash("bun test | tail", "error: logged\n 12 pass\n 0 fail", false), 0),
        (passes("ls"), bash("bun test | tail", " 12 pass\n 0 fail\nerror: no coverage", false), 1),
        (fails("cargo test"), passes("npm test"), 1),
        (fails("pytest"), passes("pytest -k login"), 1),
        (fails("npm test"), passes("npm run test:unit"), 1),
        (fails("cargo test"), passes("cargo test one_case"), 1),
        (fails("go test ./..."), passes("go test ./lock"), 1),
        (fails("go test ./lock"), passes("go test ./lock -run TestOne"), 1),
        (fails("cargo test"), passes("cargo build"), 1),
        (fails("npm run lint"), passes("npm test"), 1),
        (fails("cd a && make"), passes("cd b && make"), 1),
        (fails("git push"), passes("git commit -m more"), 1),
        (fails("cargo test"), bash("cargo test | tail", "3 passed; 1 failed", false), 1),
        (passes("cargo test"), fails("cargo test"), 1),
    ];
    for (first, second, open) in cases {
        let text = open_failures(&[&first, &second]).await;
        assert_eq!(text.lines().count(), open, "{first:?} {second:?}: {text}");
    }
}

#[tokio::test]
async fn a_failure_goes_out_of_date_as_the_work_moves_on() {
    let turn = [&[user("Now the next view")][..], &edit("view.ts")].concat();
    assert_eq!(open_failures(&[&fails("./deploy.sh"), &turn]).await, "");
    assert_eq!(
        open_failures(&[&fails("npm test"), &turn]).await,
        "- [e3] `npm test` failed: “error: no” (files were changed after this run)"
    );
    let another = [&[user("Now the last view")][..], &edit("view.ts")].concat();
    assert_eq!(open_failures(&[&fails("npm test"), &turn, &another]).await, "");
}

#[tokio::test]
async fn failures_do_not_crowd_out_changed_files() {
    let mut entries = vec![user("Fix the build")];
    for number in 0..40 {
        entries.extend(edit(&format!("src/part{number}.rs")));
        entries.extend(fails(&format!("cargo test part{number}")));
    }
    let text = compact(&entries, Cut::KeepTurns(0), Some(1200)).await.unwrap().summary;
    let count = |heading| section(&text, heading).lines().count();
    assert_eq!((count("Files changed"), count("Open failures")), (40, 5), "{text}");
}

#[tokio::test]
async fn a_pass_among_the_kept_turns_clears_a_failure() {
    let entries = [&[user("Fix the build")][..], &fails("make"), &[user("Again")], &passes("make")];
    let text = compact(&entries.concat(), Cut::KeepTurns(1), None).await.unwrap().summary;
    assert_eq!((section(&text, "Open"), section(&text, "Last test")), ("", ""));
    assert!(text.contains("The conversation goes on after this summary."), "{text}");
}

#[tokio::test]
async fn a_failed_test_is_closed_by_a_run_of_its_folder() {
    for (failed, passed, is_open) in [
        ("go test -run TestOne ./a/b", "go test ./a/b ./c", false),
        ("go test ./a/b", "go test ./a/...", false),
        ("go build ./... && go test ./a", "go test ./a", false),
        ("go test ./ab", "go test ./a ./c", true),
    ] {
        let failure = bash(failed, "--- FAIL: TestOne", true);
        let entries = [&[user("Fix it")][..], &failure, &bash(passed, "ok", false)];
        let text = summary(&entries.concat()).await;
        assert_eq!(!section(&text, "Open failures").is_empty(), is_open, "{text}");
    }
}

#[tokio::test]
async fn an_error_is_quoted_from_behind_a_task_runners_label() {
    let output = "[lint:go] a.go:4: error returned unwrapped\nFinished in 4ms\n[Showing 2 lines]";
    let text =
        summary(&[&[user("Fix it")][..], &bash("mise run lint", output, true)].concat()).await;
    assert!(section(&text, "Open failures").contains("error returned unwrapped"), "{text}");
}

#[tokio::test]
async fn a_failed_calls_argument_is_masked_by_its_name() {
    let login = call("login", json!({ "password": "Tr0ub4dor-horse9" }));
    let refused = result_with("login", "error: no", json!({ "isError": true }));
    assert_eq!(
        open_failures(&[&[login, refused]]).await,
        "- [e3] `login [secret]` failed: “error: no”"
    );
}

#[tokio::test]
async fn the_cause_is_quoted_rather_than_the_task_runners_status() {
    let status = "error: script \"lint\" exited with code 1";
    let output = format!("  × This import is unused.\nChecked 2 files.\n{status}");
    let open = open_failures(&[&bash("bun run lint", &output, true)]).await;
    assert!(open.ends_with("“× This import is unused.”"), "{open}");
    let open = open_failures(&[&bash("bun run lint", status, true)]).await;
    assert!(open.contains(status), "{open}");
}
