//! The files that a session read and changed, its commits and its pull requests.

use serde_json::json;
use session_hoarder::Fact;

use crate::{script::*, support::World};

#[tokio::test]
async fn only_what_succeeded_is_a_fact() {
    let edit = |path| call("edit", json!({ "path": path, "oldText": "a", "newText": "b" }));
    let failed = |tool, text| result_with(tool, text, json!({ "isError": true }));
    let world = World::of(&[
        call("read", json!({ "path": "seen.rs" })),
        result("read", "[main 1111111] only text\n 1 file changed"),
        edit("refused.rs"),
        failed("edit", "no match"),
        edit("changed.rs"),
        result("edit", "done"),
        call("bash", json!({ "command": "git commit -m Fix && git push" })),
        failed("bash", "[main (root-commit) abc1234] Fix\nrejected"),
        edit("unanswered.rs"),
    ])
    .await;
    let expected = [
        &Fact::Read { path: "seen.rs".into() },
        &Fact::Changed { path: "changed.rs".into() },
        &Fact::Commit { hash: "abc1234".into(), subject: "Fix".into() },
    ];
    assert_eq!(world.conversation("a").await.facts(), expected);
    let rows = world.sql("SELECT kind, value FROM facts ORDER BY entry_id");
    assert_eq!(rows, ["read|seen.rs", "changed|changed.rs", "commit|abc1234"]);
}

#[tokio::test]
async fn a_call_and_its_result_may_come_in_different_checkpoints() {
    let entries = [call("write", json!({ "path": "new.rs", "content": "" })), result("write", "")];
    let world = World::of(&entries[..1]).await;
    world.checkpoint(&world.script("a", &entries)).await;
    assert_eq!(world.sql("SELECT kind, value FROM facts"), ["changed|new.rs"]);
}

/// The commits and pull requests of a session that ran these commands, as `show` and SQL have them.
async fn made_by(runs: &[(&str, &str)]) -> Vec<String> {
    let run = |(command, output): &(&str, &str)| {
        let failed = json!({ "isError": output.ends_with("failed") });
        [call("bash", json!({ "command": command })), result_with("bash", output, failed)]
    };
    let world = World::of(&runs.iter().flat_map(run).collect::<Vec<_>>()).await;
    let text = |fact: &Fact| match fact {
        Fact::Commit { hash: name, subject } | Fact::PullRequest { url: name, title: subject } => {
            format!("{name}|{subject}")
        }
        other => panic!("{other:?}"),
    };
    let facts: Vec<_> = world.conversation("a").await.facts().into_iter().map(text).collect();
    let mut rows = world.sql("SELECT coalesce(value, ''), subject FROM facts");
    rows.sort_by_key(|row| facts.iter().position(|fact| fact == row));
    assert_eq!(rows, facts);
    facts
}

#[tokio::test]
async fn a_quiet_commit_gets_its_hash_from_a_later_log_or_push() {
    let quiet = ("git add -A && git commit -qm 'Fix the lock'", "");
    assert_eq!(made_by(&[quiet]).await, ["|Fix the lock"]);
    for shown in [
        ("git log --oneline", "abc1234 (HEAD -> main) Fix the lock\n1111111 Fix the lock"),
        ("git show", "commit abc1234\nAuthor: A\n\n    Fix the lock\n\n    More"),
        ("git push", "To example.com:a/b\n   1111111..abc1234  main -> main"),
    ] {
        assert_eq!(made_by(&[quiet, shown, shown]).await, ["abc1234|Fix the lock"], "{shown:?}");
    }
    for unrelated in [
        ("git log --oneline", "1111111 Somebody else's"),
        ("git fetch", "From example.com:a/b\n   1111111..2222222  main -> origin/main"),
    ] {
        assert_eq!(made_by(&[quiet, unrelated]).await, ["|Fix the lock"], "{unrelated:?}");
    }
}

#[tokio::test]
async fn a_commits_subject_is_read_from_any_form_of_the_command() {
    for command in [
        "git -C sub commit --quiet --message='It is \"fixed\"'",
        "# don't forget\ngit add . && \\\n  rtk git commit -m 'It is \"fixed\"'",
        "git commit -qF - <<EOF && git status\nIt is \"fixed\"\nEOF",
        "git commit -q -F - <<'EOF'\nIt is \"fixed\"\n\nDon't; ask\nEOF\ngit status",
        "git commit -m \"$(cat <<'EOF'\nIt is \"fixed\"\nEOF\n)\" >/dev/null",
    ] {
        assert_eq!(made_by(&[(command, "")]).await, ["|It is \"fixed\""], "{command}");
    }
    let amended =
        ("git commit -q --amend --no-edit && git log -2 --oneline", "abc1234 Fix\n1111111 Old");
    assert_eq!(made_by(&[amended]).await, ["abc1234|Fix"]);
}

#[tokio::test]
async fn a_commit_that_was_not_made_is_no_fact() {
    let log = ("git log --oneline", "1111111 Fix");
    for attempt in [
        ("git commit -qm Fix | tail", "nothing to commit, working tree clean"),
        ("git commit -qm Fix", "pre-commit hook failed"),
        ("git commit -qm Fix --dry-run", ""),
        ("rtk git commit -m Fix", "FAILED: git commit"),
        ("make && git commit -q --amend --no-edit", "the build failed"),
        ("cat > x.sh <<EOF\ngit commit -qm Fix\nEOF", ""),
        ("cd $(mktemp -d) && git init -q && git commit -qm Fix", ""),
    ] {
        assert!(made_by(&[attempt, log]).await.is_empty(), "{attempt:?}");
    }
}

#[tokio::test]
async fn a_push_does_not_confirm_a_commit_that_may_have_failed() {
    let push = ("git push", "   1111111..abc1234  main -> main");
    assert!(made_by(&[("git commit -qm Fix", "the linter failed"), push]).await.is_empty());
}

#[tokio::test]
async fn a_pull_request_is_a_fact_only_if_the_session_opened_it() {
    let (create, url) =
        ("git push && gh pr create -t 'Fix it' --body x", "https://example.com/a/b/pull/7");
    assert_eq!(made_by(&[(create, url)]).await, [format!("{url}|Fix it")]);
    let after_another = format!("https://example.com/a/b/pull/3\n{url}");
    let in_variable = "cat >b.md <<'EOF' && url=$(gh pr create --fill)\nbody\nEOF";
    assert_eq!(made_by(&[(in_variable, &after_another)]).await, [format!("{url}|")]);
    let exists = format!("a pull request for branch x already exists:\n{url}");
    assert!(made_by(&[(create, &exists), ("gh pr view", url)]).await.is_empty());
}
