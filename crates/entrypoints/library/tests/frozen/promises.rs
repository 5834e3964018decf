//! What must hold for every set. The sessions and their words are those of `write-set`.

use std::{collections::BTreeSet, fs, path::Path};

use session_hoarder::{
    Change, Digest, Error, Outcome, Provider, Rebuild, Recall, RestoreOptions, Search, Skip,
    Sources,
};

use crate::{
    set::{Set, digest, digests},
    support::{append, prompt, read},
};

const MEMORIES: [&str; 2] =
    ["Always use pnpm for installing packages.", "Releases are cut from main."];

/// A word, and the one session that has it.
const WORDS: [(&str, &str); 8] = [
    ("capybara", "grown"),
    ("axolotl", "rewritten"),
    ("pangolin", "rewritten"),
    ("narwhal", "diverged"),
    ("quokka", "diverged"),
    ("wombat", "pruned"),
    ("ocelot", "11111111-1111-4111-8111-111111111111"),
    ("tapir", "22222222-2222-4222-8222-222222222222"),
];

pub async fn the_archive_and_the_bucket_verify(set: Set) {
    let revisions: usize = set.sessions().map(|(_, revisions)| revisions.len()).sum();
    let local = set.hoarder().verify().await.unwrap();
    assert!(local.is_sound() && local.unchecked.is_empty(), "{local:?}");
    let withdrawn = usize::from(set.is_shared());
    assert_eq!(local.sessions, set.sessions().count() + withdrawn);
    assert_eq!(local.revisions, revisions + withdrawn);
    assert_eq!((local.remote_objects, local.unnamed_objects), (2, 0));

    let remote = set.hoarder().verify_remote().await.unwrap();
    assert!(remote.is_sound() && remote.bucket.is_some(), "{remote:?}");
    let upload = set.hoarder().upload().await.unwrap();
    assert!(upload.revisions == 0 && upload.failures.is_empty(), "{upload:?}");
}

pub async fn the_settings_and_the_consent_hold(set: Set) {
    let hoarder = set.hoarder();
    assert!(hoarder.status().await.unwrap().problems.is_empty());
    assert_eq!(hoarder.settings().target.as_ref().unwrap().bucket, "frozen");
    assert!(hoarder.has_upload_consent().await.unwrap());

    // It covers the sources that were on, whatever is on later.
    hoarder.set_sources(Sources::Listed(Vec::new())).await.unwrap();
    let sources = set.hoarder().status().await.unwrap().replica.unwrap().sources;
    assert_eq!(sources.iter().map(Provider::as_str).collect::<Vec<_>>(), ["pi", "claude", "codex"]);
}

pub async fn every_revision_restores_exactly(set: Set) {
    for (session, expected) in set.sessions() {
        assert_eq!(restored_revisions(&set, session).await, expected, "{session}");
    }
    assert_sidecar_restores(&set).await;
}

pub async fn restoring_all_gives_the_end_of_every_line_but_the_deleted_one(set: Set) {
    assert_eq!(restored_ends(&set).await, BTreeSet::from_iter(digests(&set.expected["ends"])));
}

pub async fn a_git_catalog_names_its_revision(set: Set) {
    let hoarder = set.hoarder();
    let file = hoarder.restore("grown", None, to(&set.world.temp())).await.unwrap().path;
    append(&file, prompt("After the commit"));
    assert!(matches!(hoarder.checkpoint(&file).await.unwrap().outcome, Outcome::Archived(_)));

    let catalog = set.world.project().join(".pi/session-hoarder/catalog/grown.json");
    let (bytes, _) = hoarder.cat(catalog.to_str().unwrap(), None, Vec::new()).await.unwrap();
    assert_eq!(Digest::of(bytes), digest(&set.expected["revisions"]["pi:grown"][2]));
}

pub async fn the_history_logs_rebuild_the_catalogs(set: Set) {
    fs::remove_dir_all(set.world.archive().join("catalog")).unwrap();
    let repair = set.hoarder().repair().await.unwrap();
    assert!(repair.is_sound() && !repair.repaired.is_empty(), "{repair:?}");
    every_revision_restores_exactly(set).await;
}

pub async fn search_finds_text_with_the_old_index_and_with_a_new_one(set: Set) {
    // A version that replaces the index needs the pruned session's objects to fill it.
    set.hoarder().pull(false).await.unwrap();
    let messages = async || {
        set.hoarder().stats(session_hoarder::Within::default(), None).await.unwrap().totals.messages
    };
    let counted = messages().await;
    for _ in ["old", "new"] {
        assert_words_are_found(&set).await;
        assert!(counted > 0 && messages().await == counted);
        for deleted_or_purged in ["dodo", "thylacine"] {
            assert_eq!(found(&set, deleted_or_purged).await, [""; 0]);
        }
        set.hoarder().rebuild_index(Rebuild::default()).await.unwrap();
    }
}

pub async fn notes_are_recalled_and_what_was_forgotten_stays_so(set: Set) {
    assert_eq!(recalled(&set, "").await, MEMORIES);
    assert_eq!(recalled(&set, "releases").await, MEMORIES[1..]);

    // The bucket still has the forgotten note.
    set.hoarder().pull(false).await.unwrap();
    fs::remove_dir_all(set.world.archive().join("cache")).unwrap();
    assert_eq!(recalled(&set, "").await, MEMORIES);
    let status = set.hoarder().memory_status(None).await.unwrap();
    assert!(status.damaged.is_empty() && status.unread.is_empty(), "{status:?}");
}

pub async fn a_purged_session_is_neither_archived_nor_pulled(set: Set) {
    let hoarder = set.hoarder();
    let checkpoint = hoarder.checkpoint(set.world.home.join("purged.jsonl")).await.unwrap();
    assert!(matches!(checkpoint.outcome, Outcome::Skipped(Skip::Purged)), "{checkpoint:?}");
    let pull = hoarder.pull(false).await.unwrap();
    assert_eq!((pull.purged, pull.revisions), (1, 0));
    assert!(matches!(hoarder.catalog("pi:purged").await, Err(Error::UnknownSession(_))));
}

pub async fn a_project_that_opted_out_is_not_archived(set: Set) {
    let file = set.world.session_in(Path::new("/home/user/diary"), "private");
    let checkpoint = set.hoarder().checkpoint(file).await.unwrap();
    assert!(matches!(checkpoint.outcome, Outcome::Skipped(Skip::OptedOut(_))), "{checkpoint:?}");
}

pub async fn a_further_checkpoint_continues_the_history(set: Set) {
    let (hoarder, line) = (set.hoarder(), prompt("A later version hears of an okapi."));
    let file = hoarder.restore("grown", None, to(&set.world.temp())).await.unwrap().path;
    append(&file, &line);
    let checkpoint = hoarder.checkpoint(&file).await.unwrap();
    assert_eq!(checkpoint.saved().unwrap().added_bytes, line.len() as u64);

    let mut expected = digests(&set.expected["revisions"]["pi:grown"]);
    expected.push(Digest::of(read(&file)));
    let catalog = hoarder.catalog("grown").await.unwrap();
    assert!(matches!(catalog.revisions()[3].change, Change::Appended(_)));
    assert_eq!(restored_revisions(&set, "grown").await, expected);
    assert_eq!(found(&set, "okapi").await, ["grown"]);

    assert_eq!(hoarder.upload().await.unwrap().revisions, 1);
    assert!(hoarder.verify_remote().await.unwrap().is_sound());
    let other = set.empty_machine();
    other.hoarder().pull(false).await.unwrap();
    assert_eq!(restored_revisions(&other, "grown").await, expected);
}

pub async fn an_empty_machine_recovers_everything_from_the_bucket(set: Set) {
    let other = set.empty_machine();
    let pull = other.hoarder().pull(false).await.unwrap();
    assert!(pull.failures.is_empty(), "{pull:?}");
    let verification = other.hoarder().verify().await.unwrap();
    assert!(verification.is_sound() && verification.remote_objects == 0, "{verification:?}");

    // The bucket does not know of a deletion, nor of a purge that was not announced.
    let mut ends = BTreeSet::from_iter(digests(&set.expected["ends"]));
    ends.insert(digest(&set.expected["deleted"]));
    ends.extend((!set.is_shared()).then(|| Digest::of(read(&set.world.home.join("purged.jsonl")))));
    assert_eq!(restored_ends(&other).await, ends);
    for (session, expected) in set.sessions() {
        // Another machine may number two lines of history otherwise.
        let restored = BTreeSet::from_iter(restored_revisions(&other, session).await);
        assert_eq!(restored, BTreeSet::from_iter(expected), "{session}");
    }
    assert_sidecar_restores(&other).await;
    assert_words_are_found(&other).await;
    other.hoarder().learn_all().await.unwrap();
    assert_eq!(recalled(&other, "").await, MEMORIES);
}

fn to(folder: &Path) -> RestoreOptions {
    RestoreOptions { to: Some(folder.into()), ..RestoreOptions::default() }
}

async fn restored_revisions(set: &Set, session: &str) -> Vec<Digest> {
    let (hoarder, mut digests) = (set.hoarder(), Vec::new());
    for revision in hoarder.catalog(session).await.unwrap().revisions() {
        let options = to(&set.world.home.join("restored"));
        let restored = hoarder.restore(session, Some(revision.number), options).await.unwrap();
        digests.push(Digest::of(read(&restored.path)));
    }
    digests
}

async fn restored_ends(set: &Set) -> BTreeSet<Digest> {
    let all = set.hoarder().restore_all(to(&set.world.home.join("all"))).await.unwrap();
    assert!(all.failures.is_empty(), "{all:?}");
    all.restored.iter().map(|it| Digest::of(read(&it.path))).collect()
}

async fn assert_sidecar_restores(set: &Set) {
    let restored = set.hoarder().restore("grown", None, to(&set.world.temp())).await.unwrap();
    let sidecars: Vec<_> = restored.sidecars.iter().map(|path| Digest::of(read(path))).collect();
    assert_eq!(sidecars, [digest(&set.expected["sidecar"])]);
}

async fn assert_words_are_found(set: &Set) {
    for (word, session) in WORDS {
        assert_eq!(found(set, word).await, [session], "{word}");
    }
}

pub async fn found(set: &Set, word: &str) -> Vec<String> {
    let found = set.hoarder().search(Search::for_text(word)).await.unwrap();
    assert!(!found.incomplete);
    found.hits.into_iter().map(|hit| hit.session.session.id).collect()
}

async fn recalled(set: &Set, query: &str) -> Vec<String> {
    let memories = set.hoarder().recall(Recall::of(query)).await.unwrap().memories;
    let mut texts: Vec<_> = memories.into_iter().map(|it| it.memory.said.text).collect();
    texts.sort();
    texts
}
