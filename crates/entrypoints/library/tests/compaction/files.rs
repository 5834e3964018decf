//! A summary says what became of each changed file.

use serde_json::{Value, json};

use crate::{
    bash, edit,
    script::{call, result, user},
    section, summary,
};

/// The lines on changed files and on the others, after `src/a.rs` was edited and `later` happened.
async fn files_after(later: &[[Value; 2]]) -> [String; 2] {
    let entries = [&[user("Fix the parser")][..], &edit("src/a.rs"), &later.concat()];
    let text = summary(&entries.concat()).await;
    ["Files changed", "reverted"].map(|heading| section(&text, heading).to_owned())
}

fn ran(command: &str) -> [Value; 2] {
    bash(command, "", false)
}

#[tokio::test]
async fn a_change_that_was_undone_is_not_listed_as_a_change() {
    for (command, fate) in [
        ("git checkout -- src/a.rs", "reverted"),
        ("git checkout HEAD src/a.rs", "reverted"),
        ("git checkout .", "reverted"),
        ("cd src && git restore a.rs", "reverted"),
        ("git restore --staged --worktree src/", "reverted"),
        ("git reset --hard origin/main", "reverted"),
        ("git stash && git stash drop", "reverted"),
        ("git stash push -m 'first try' -- src/a.rs 2>&1 | tail -3", "uncommitted changes stashed"),
        ("git stash; git stash; git stash pop", "uncommitted changes stashed"),
        ("rm -rf src", "deleted"),
        ("git rm 'src/a.rs'", "deleted"),
    ] {
        let expected = [String::new(), format!("- src/a.rs ({fate})")];
        assert_eq!(files_after(&[ran(command)]).await, expected, "{command}");
    }
}

#[tokio::test]
async fn a_change_that_may_still_be_there_is_listed() {
    let commit = || bash("git commit -am Fix", "[main 1234abc] Fix\n 1 file changed", false);
    for later in [
        vec![ran("git checkout src")],
        vec![ran("git checkout main -- src/a.rs")],
        vec![ran("git checkout --theirs src/a.rs")],
        vec![ran("git restore --staged src/a.rs")],
        vec![ran("git rm --cached src/a.rs")],
        vec![ran("git stash list")],
        vec![ran("git stash; git stash; git stash pop stash@{1}")],
        vec![ran("rm src/a.rs.bak src/a")],
        vec![ran("cd /elsewhere && git reset --hard")],
        vec![ran("git checkout src/a.rs && cp /tmp/saved src/a.rs")],
        vec![bash("git restore src/a.rs", "error: index.lock exists", true)],
        vec![bash("git stash && make test; git stash pop", "1 failed", true)],
        vec![ran("rm src/a.rs"), edit("src/a.rs")],
        vec![commit(), ran("git stash")],
        vec![commit(), edit("src/a.rs"), ran("git restore src/a.rs")],
    ] {
        assert_eq!(files_after(&later).await, ["- src/a.rs", ""], "{later:?}");
    }
}

#[tokio::test]
async fn git_leaves_a_new_file_alone_unless_it_is_told_otherwise() {
    let write = [call("write", json!({ "path": "new.rs", "content": "" })), result("write", "Ok")];
    assert_eq!(files_after(&[write.clone(), ran("git stash")]).await[0], "- new.rs");
    assert_eq!(files_after(&[write, ran("git stash -u")]).await[0], "");
}

#[tokio::test]
async fn a_moved_file_is_listed_under_its_new_path() {
    let patch = "*** Begin Patch\n*** Update File: src/a.rs\n*** Move to: lib/a.rs\n*** End Patch";
    let patched = [call("apply_patch", json!({ "input": patch })), result("apply_patch", "Done")];
    let failed_later = bash("mv src/a.rs lib/ && make test", "1 failed", true);
    for later in [ran("mv src lib"), ran("git mv src/a.rs lib/a.rs"), patched, failed_later] {
        assert_eq!(files_after(&[later]).await, ["- lib/a.rs", "- src/a.rs (moved to lib/a.rs)"]);
    }
}

#[tokio::test]
async fn changes_after_the_last_commit_are_counted() {
    let commit = bash("git commit -am Fix", "[main 1234abc] Fix\n 1 file changed", false);
    let mut entries = [&[user("Fix the parser")][..], &edit("a.rs"), &commit].concat();
    assert_eq!(section(&summary(&entries).await, "Commits"), "- 1234abc Fix");
    entries.extend(edit("b.rs"));
    assert_eq!(
        section(&summary(&entries).await, "Commits"),
        "- 1234abc Fix\n- (files changed since the last of these commits: 1)"
    );
}
