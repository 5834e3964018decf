//! The sessions behind a commit.

use super::{
    RETRY,
    repository::Repository,
    work::{AGENTS, Agent::Pi},
};

#[test]
fn a_commit_is_found_by_any_length_of_hash_and_after_a_rebase_and_a_squash() {
    for agent in AGENTS {
        let repository = Repository::new();
        repository.git("switch -c retries");
        let work = repository.session(agent, 1, "Add retries").writes("retry.js", RETRY);
        work.commits("Retry failed uploads").ends("Done.");
        let first = repository.git("rev-parse HEAD");
        for target in [&first[..4], &first[..9], &first, &first.to_uppercase(), "retries"] {
            assert_eq!(repository.verdicts(target), "1 committed high", "{target}");
        }
        repository.git("switch main");
        repository.write("notes.txt", "A person wrote this line of the notes.\n");
        let by_person = repository.commit("Add notes");
        repository.git("rebase main retries");
        assert_eq!(repository.verdicts("HEAD"), "1 committed high");

        repository.git("switch main");
        repository.git("merge --squash retries");
        assert_eq!(repository.verdicts(&repository.commit("Uploads (#7)")), "1 wrote high");
        assert_eq!(repository.verdicts(&by_person), "");

        for command in ["branch -D retries", "reflog expire --expire=all --all", "gc --prune=now"] {
            repository.git(command);
        }
        assert_eq!(repository.verdicts(&first), "1 committed high");
    }
}

#[test]
fn a_commit_ranks_the_committer_and_the_writer_above_a_mention() {
    let repository = Repository::new();
    repository.session(Pi, 1, "Add retries").writes("retry.js", RETRY).ends("Done.");
    repository.session(Pi, 2, "Commit it").commits("Retry failed uploads").ends("Done.");
    let hash = repository.git("rev-parse --short HEAD");
    repository.session(Pi, 3, &format!("What was {hash} for?")).ends("Retries.");
    assert_eq!(repository.verdicts(&hash), "2 committed high, 1 wrote high, 3 mentioned medium");
}

#[test]
fn a_git_catalog_ties_a_session_to_a_commit_whose_lines_it_did_not_record() {
    let repository = Repository::new();
    let mut enable = repository.world.command(crate::world::HOARDER, &["git", "enable"]);
    repository.world.run(enable.current_dir(repository.path(""))).exits(0);
    repository.session(Pi, 1, "Count to nine").runs("seq 9 > numbers.txt").ends("Done.");
    assert_eq!(repository.verdicts(&repository.commit("Count")), "1 catalog medium");
}

#[test]
fn the_first_commit_of_a_shallow_clone_did_not_add_every_file() {
    let repository = Repository::new();
    repository
        .session(Pi, 1, "Add retries")
        .writes("retry.js", RETRY)
        .commits("Retry")
        .ends("Done.");
    repository.write("notes.txt", "A person wrote this line of the notes.\n");
    repository.write(".git/shallow", repository.commit("Add notes") + "\n");
    assert_eq!(repository.verdicts("HEAD"), "");
    for command in ["reflog expire --expire=all --all", "gc --prune=now"] {
        repository.git(command);
    }
    let told = repository.blame(&["HEAD"]).exits(1).to_string();
    assert!(told.contains("the clone is shallow"), "{told}");
}
