//! Which session wrote a line, as the file and its repository change.

use std::fs;

use super::{
    RETRY,
    repository::Repository,
    work::{
        AGENTS,
        Agent::{Claude, Codex, Pi},
    },
};

const DELAY: &str = "    await sleep(attempt * RETRY_DELAY_MILLISECONDS);\n";
const JITTER: &str = "    await sleep(withRandomJitter(attempt, MAXIMUM_DELAY));\n";

fn with_retries() -> Repository {
    let repository = Repository::new();
    repository.session(Pi, 1, "Add retries").writes("retry.js", RETRY).ends("Done.");
    repository.commit("Retry");
    repository
}

#[test]
fn a_line_belongs_to_the_edit_that_added_it_and_not_to_one_that_kept_it_or_failed() {
    for agent in AGENTS {
        let repository = with_retries();
        let changed = RETRY.replace(DELAY, JITTER);
        repository.session(agent, 2, "Add jitter").edits("retry.js", RETRY, &changed).ends("Done.");
        let rewrite = repository.session(agent, 3, "Export it").reads("retry.js");
        rewrite
            .writes("retry.js", &format!("{changed}module.exports = {{ uploadWithRetries }};\n"))
            .ends("Done.");
        repository
            .session(agent, 4, "Again")
            .records_edit("retry.js", DELAY, JITTER, true)
            .ends("No.");
        let verdicts = ["retry.js:2", "retry.js:4", "retry.js:7"].map(|it| repository.verdicts(it));
        assert_eq!(verdicts, ["1 wrote high", "2 wrote high", "3 wrote high"]);
    }
}

#[test]
fn a_persons_lines_stay_theirs_when_an_agent_rewrites_the_file() {
    let repository = Repository::new();
    repository.write("retry.js", RETRY);
    repository.commit("Retry");
    let work = repository.session(Pi, 1, "Add jitter");
    work.writes("retry.js", &RETRY.replace(DELAY, JITTER)).commits("Jitter").ends("Done.");
    assert_eq!(repository.verdicts("retry.js:4"), "1 wrote high");
    assert_eq!(repository.verdicts("retry.js:1-3"), "");
}

#[test]
fn a_line_is_found_however_the_file_is_formatted_and_saved() {
    let repository = with_retries();
    let wrapped = RETRY.replace("sleep(", "sleep(\n\t").replace("    ", "\t").replace(';', "");
    for text in [format!("\u{feff}{RETRY}"), RETRY.replace('\n', "\r\n"), wrapped] {
        repository.write("retry.js", text);
        repository.commit("Format");
        assert_eq!(
            ["retry.js:1", "retry.js:4"].map(|it| repository.verdicts(it)),
            ["1 wrote high"; 2]
        );
    }
}

#[test]
fn the_shell_writes_lines_too() {
    let line = "const retryDelayInMilliseconds = computeBackoff(attempt)";
    for command in [
        format!("cat > src/a.js <<'EOF'\n{line}\nEOF"),
        format!("cd src && echo '{line}' > a.js"),
        format!("printf '{line}\\n' | tee src/a.js"),
        format!("perl -pi -e 's/placeholder/{line}/' src/a.js"),
        format!("sed -i.old '1s/placeholder/{line}/' src/a.js"),
        format!("sed -i.old '/placeholder/c\\\n{line}' src/a.js"),
    ] {
        let repository = Repository::new();
        repository.write("src/a.js", "placeholder\n");
        repository.session(Codex, 1, "Add a delay").runs(&command).ends("Done.");
        assert_eq!(repository.verdicts("src/a.js:1"), "1 wrote high", "{command}");
    }
}

#[test]
fn renames_are_followed_and_a_deleted_file_has_its_last_version() {
    let repository = with_retries();
    repository.git("mv retry.js upload.js");
    assert_eq!(repository.verdicts("upload.js:4"), "1 wrote high");
    repository.commit("Rename");
    assert_eq!(repository.report("upload.js:4")[0]["path"], "retry.js");
    repository.git("rm upload.js");
    repository.commit("Remove");
    assert_eq!(repository.verdicts("upload.js:4"), "1 wrote high");
}

#[test]
fn moved_code_keeps_its_author_but_a_persons_copy_has_none() {
    let repository = with_retries();
    repository.write("README.md", format!("# Widget\n{RETRY}"));
    repository.commit("Copy");
    assert_eq!(repository.verdicts("README.md:5"), "");
    repository.write("retry.js", "");
    repository.commit("Move");
    assert_eq!(repository.verdicts("README.md:5"), "1 wrote medium");
}

#[test]
fn worktrees_and_clones_count_even_once_they_are_gone_and_other_projects_do_not() {
    for make in ["worktree add -b side ../side", "clone . ../side"] {
        let repository = Repository::new();
        repository.git(make);
        let url = "https://example.com/acme/widget.git";
        repository.git_in("side", &["remote", "set-url", "origin", url]);
        let work = repository.session_in("side", Pi, 1, "Add retries");
        work.writes("src/retry.js", RETRY).commits("Retry").ends("Done.");
        repository.git("pull ../side HEAD");
        repository
            .session_in("tmp", Pi, 2, "Add retries")
            .writes("src/retry.js", RETRY)
            .ends("Done.");
        assert_eq!(repository.verdicts("src/retry.js"), "1 wrote high", "{make}");
        fs::remove_dir_all(repository.world.path("side")).unwrap();
        repository.git("worktree prune");
        assert_eq!(repository.verdicts("src/retry.js"), "1 wrote high", "{make}");
    }
}

#[test]
fn neither_git_nor_the_sessions_file_is_needed() {
    let repository = Repository::new();
    fs::remove_dir_all(repository.path(".git")).unwrap();
    repository.session(Pi, 1, "Add retries").writes("retry.js", RETRY).ends("Done.");
    fs::remove_dir_all(repository.world.path("agent/sessions")).unwrap();
    assert_eq!(repository.verdicts("retry.js:4"), "1 wrote high");
}

#[test]
fn an_edit_counts_when_its_result_was_written_before_it() {
    let repository = Repository::new();
    repository.session(Claude, 1, "Add retries").writes("retry.js", RETRY).ends("Done.");
    let id = "00000001-0000-7000-8000-000000000000";
    let file = format!("home/.claude/projects/-widget/{id}.jsonl");
    let text = repository.world.read(&file);
    let mut lines: Vec<_> = text.split_inclusive('\n').collect();
    lines.swap(1, 2);
    repository.world.write(&file, lines.concat());
    fs::remove_dir_all(repository.world.path("agent/session-hoarder")).unwrap();
    repository.world.json(&["import"]);
    assert_eq!(repository.verdicts("retry.js:4"), "1 wrote high");
    let facts = &repository.world.json(&["show", id])["facts"];
    assert!(facts.to_string().contains("retry.js"), "{facts}");
}

#[test]
fn an_edit_of_a_few_characters_is_found_with_low_confidence() {
    let repository = Repository::new();
    repository.write("a.toml", "version = \"1.2.3\"\nverify = true\nname = \"widget\"\n");
    repository.commit("Configure");
    let work = repository.session(Pi, 1, "Release it").edits("a.toml", "1.2.3", "1.2.4");
    work.edits("a.toml", "= true", "= false").ends("Done.");
    let verdicts = ["a.toml:1", "a.toml:2", "a.toml:3"].map(|it| repository.verdicts(it));
    assert_eq!(verdicts, ["1 wrote low", "1 wrote low", ""]);
}
