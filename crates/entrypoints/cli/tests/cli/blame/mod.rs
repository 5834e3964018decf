//! `blame`: what it prints for a file, and what it refuses.

mod commits;
mod lines;
pub mod repository;
mod scripted;
pub mod work;

use insta::assert_snapshot;

use self::{
    repository::Repository,
    work::Agent::{Claude, Codex, Pi},
};

pub const RETRY: &str = "\
async function uploadWithRetries(file, maximumAttempts) {
  for (let attempt = 1; attempt <= maximumAttempts; attempt++) {
    if (await tryToUpload(file)) return true;
    await sleep(attempt * RETRY_DELAY_MILLISECONDS);
  }
}
";

#[test]
fn a_files_changes_come_before_its_mentions_each_with_its_prompt_and_explanation() {
    let repository = Repository::new();
    let work = repository.session(Claude, 1, "Uploads fail on a bad network. What can we do?");
    let work = work.says("We could retry.").asked("ok, do it").says("Each try will wait longer.");
    work.writes("src/retry.js", RETRY).ends("Uploads are now retried.");
    let work = repository.session(Codex, 2, "Drop the delay, as the server has a queue");
    work.edits("src/retry.js", RETRY.lines().nth(3).unwrap(), "").ends("It is gone.");
    repository.session(Pi, 3, "Explain the uploader").reads("src/retry.js").ends("It retries.");
    repository.session(Pi, 4, "Is src/retry.js still needed?").ends("Yes.");
    repository.session(Pi, 5, "Is test/retry.js still needed?").ends("No.");
    assert_snapshot!(repository.blame(&["src/retry.js"]), @"
    00000001-0000-7000-8000-000000000000  claude  acme/widget  Uploads fail on a bad network. What can we do?
      2026-03-01 09:11  wrote 3 lines (high confidence: its edit added this text)
        prompt: Uploads fail on a bad network. What can we do? … ok, do it
        agent: Each try will wait longer. … Uploads are now retried.
        more: hoarder get 00000001-0000-7000-8000-000000000000 e4

    00000002-0000-7000-8000-000000000000  codex  acme/widget  Drop the delay, as the server has a queue
      2026-03-01 09:16  changed (high confidence: a call that succeeded names the file)
        prompt: Drop the delay, as the server has a queue
        agent: It is gone.
        more: hoarder get 00000002-0000-7000-8000-000000000000 156a7652540d

    00000003-0000-7000-8000-000000000000  acme/widget  Explain the uploader
      2026-03-01 09:22  read (high confidence: a call that succeeded names the file)
        prompt: Explain the uploader
        agent: It retries.
        more: hoarder get 00000003-0000-7000-8000-000000000000 e3

    00000004-0000-7000-8000-000000000000  acme/widget  Is src/retry.js still needed?
      2026-03-01 09:25  mentioned (medium confidence: a prompt or a reply names it)
        prompt: Is src/retry.js still needed?
        agent: Yes.
        more: hoarder get 00000004-0000-7000-8000-000000000000 e1
    [exit status: 0]
    ");
}

#[test]
fn no_match_and_a_bad_target_are_told_apart() {
    let repository = Repository::new();
    repository.session(Pi, 1, "Add retries").writes("src/retry.js", RETRY).ends("Done.");
    let targets = [
        "README.md:1",
        "README.md:2",
        "README.md:0",
        "src",
        "gone.js",
        "gone.js:1",
        "abcdef1",
        "--output=x",
    ];
    let told = targets.map(|target| repository.blame(&["--", target]).to_string());
    assert_snapshot!(told.join("\n"), @"
    [stderr]
    note: no archived session wrote line 1 of README.md
    [exit status: 1]
    [stderr]
    error: $WORLD/widget/README.md has 1 line
    hint: Lines count from 1, and a range is written FIRST-LAST
    [exit status: 2]
    [stderr]
    error: $WORLD/widget/README.md has 1 line
    hint: Lines count from 1, and a range is written FIRST-LAST
    [exit status: 2]
    [stderr]
    error: $WORLD/widget/src is a folder
    hint: Name a file, a line as PATH:LINE, or a commit
    [exit status: 2]
    [stderr]
    note: there is no such file or commit here, so only the sessions' own records were searched
    note: no archived session wrote gone.js
    [exit status: 1]
    [stderr]
    error: $WORLD/widget/gone.js does not exist here or in Git's history
    hint: Check the path, or leave out the line to find the sessions that changed the file
    [exit status: 2]
    [stderr]
    note: there is no such file or commit here, so only the sessions' own records were searched
    note: no archived session wrote commit abcdef1
    [exit status: 1]
    [stderr]
    note: there is no such file or commit here, so only the sessions' own records were searched
    note: no archived session wrote --output=x
    [exit status: 1]
    ");
}

#[test]
fn an_aside_comes_after_its_request_and_a_slash_command_begins_a_turn() {
    let repository = Repository::new();
    let work = repository.session(Claude, 1, "Retry the uploads that fail").reads("README.md");
    let work =
        work.asked("there is no need to look at the other folders").writes("retry.js", RETRY);
    let work = work.says("It retries.").asked("<command-name>/simplify</command-name>");
    work.writes("delay.js", "export const RETRY_DELAY_MILLISECONDS = 250;\n").ends("Simpler.");
    let quoted = |target| {
        let row = &repository.report(target)[0];
        format!("{} {}", row["prompt"], row["explanation"])
    };
    let aside = r#""Retry the uploads that fail … there is no need to look at the other folders" "It retries.""#;
    assert_eq!(quoted("retry.js:4:5"), aside);
    assert_eq!(quoted("delay.js"), r#""Retry the uploads that fail … /simplify" "Simpler.""#);
}
