//! Matching, projects, repeats and reversals.

use session_hoarder::{MemoryKind, Recall};

use crate::{helpers::git, mind::*, script::user, support::World};

#[tokio::test]
async fn a_query_matches_other_forms_accents_and_unspaced_scripts() {
    let world = World::new();
    let notes = [
        "Migrations run before the deployment",
        "Le déploiement passe par la Straße",
        "数据库迁移必须先备份",
        "テストは毎回実行する",
        "parseConfig lives in src/config.rs",
    ];
    for note in notes {
        world.note(note).await;
    }
    let asked = [
        ("how do we migrate?", 0),
        ("DEPLOIEMENT strasse", 1),
        ("迁移", 2),
        ("怎么迁移数据库", 2),
        ("库", 2),
        ("テスト", 3),
        ("parse", 4),
        ("src/config.rs", 4),
    ];
    for (query, note) in asked {
        assert_eq!(world.recalled(query).await, [notes[note]], "{query}");
    }
    for query in ["kubernetes", "src/other.rs", "\"*(", "the zebra"] {
        assert_eq!(world.recall(query).await, [], "{query}");
    }
}

#[tokio::test]
async fn more_of_the_words_rank_higher_and_a_type_filters() {
    let world = World::new();
    let (both, one) = ("Staging has its own database", "Backups of every database are nightly");
    world.note_in(&world.project(), MemoryKind::Decision, one).await;
    world.note(both).await;
    assert_eq!(world.recalled("staging database").await, [both, one]);
    assert_eq!(world.recalled("decisions").await, [one]);
    let recall = Recall { kind: Some(MemoryKind::Decision), ..Recall::of("staging database") };
    assert_eq!(texts(&world.hoarder().recall(recall).await.unwrap().memories), [one]);
}

#[tokio::test]
async fn a_project_is_all_of_its_worktrees_and_clones_and_no_other() {
    let world = World::new();
    let [first, clone, other] = ["first", "clone", "other"].map(|name| world.folder(name));
    for folder in [&first, &clone] {
        git(folder, &["init", "-q"]);
        git(folder, &["remote", "add", "origin", "https://example.com/acme/widget.git"]);
    }
    git(&first, &["commit", "-q", "--allow-empty", "-m", "Start"]);
    git(&first, &["worktree", "add", "-q", "../tree"]);
    world.script_in(&first, "a", &[user(PNPM)]);
    world.script_in(&other, "b", &[said_at(100, NO_PNPM)]);
    world.learn().await;
    world.note_in(&clone, MemoryKind::Fact, "The pnpm store is on the big disk").await;

    for folder in [first, clone, world.home.join("tree"), world.folder("first/src")] {
        let found = world.recall_in(&folder, "pnpm").await;
        assert!(found.len() == 2 && !texts(&found).contains(&NO_PNPM), "{folder:?}: {found:?}");
    }
    assert_eq!(texts(&world.recall_in(&other, "pnpm").await), [NO_PNPM]);
    let all = world.hoarder().recall(Recall::of("pnpm")).await.unwrap().memories;
    assert!(all.len() == 3 && all.iter().all(|it| it.reversed_by.is_none()), "{all:?}");
}

#[tokio::test]
async fn repeats_merge_across_sessions_and_forks() {
    let world = World::new();
    let parent = world.script("parent", &[said_at(100, PNPM)]);
    world.fork(&parent, "fork", &[said_at(100, PNPM)]);
    world.script("earlier", &[user("always use  PNPM for installing packages")]);
    world.learn().await;
    let [found] = &world.recall("pnpm").await[..] else { panic!() };
    let sources = [&found.memory].into_iter().chain(&found.repeats);
    let sessions: Vec<_> = sources.map(|it| &it.session().unwrap().id).collect();
    assert_eq!(sessions, ["parent", "fork", "earlier"]);
}

#[tokio::test]
async fn a_reversal_comes_first_even_if_only_the_stale_memory_matches() {
    let world = World::new();
    let stale = "Always use pnpm for installing frontend packages.";
    world.script("a", &[user(stale)]);
    world.script("b", &[said_at(100, NO_PNPM)]);
    world.learn().await;
    for query in ["pnpm", "frontend", ""] {
        let found = world.recall(query).await;
        assert_eq!(texts(&found), [NO_PNPM, stale], "{query}");
        assert_eq!(found[0].reversed_by, None);
        assert_eq!(found[1].reversed_by.as_ref(), Some(&found[0].memory));
    }
}

#[tokio::test]
async fn a_reversal_need_share_no_word_with_what_it_reverses() {
    let world = World::new();
    world.script("a", &[user("Always install with npm.")]);
    world.learn().await;
    world.note("Switch to pnpm instead").await;
    assert_eq!(world.recalled("npm").await, ["Switch to pnpm instead", "Always install with npm."]);
}

#[tokio::test]
async fn saying_it_again_reverses_the_reversal() {
    let world = World::new();
    for (id, at, text) in [("a", 1, PNPM), ("b", 100, NO_PNPM), ("c", 200, PNPM)] {
        world.script(id, &[said_at(at, text)]);
    }
    world.learn().await;
    let found = world.recall("pnpm").await;
    assert_eq!(texts(&found), [PNPM, NO_PNPM]);
    assert!(found[0].reversed_by.is_none() && found[1].reversed_by.is_some());
}

#[tokio::test]
async fn the_pages_of_a_listing_hold_each_memory_once() {
    let world = World::new();
    let mut notes = ["otters swim", "eagles soar", "moles dig", "bees hum", "wolves howl"];
    for note in notes {
        world.note(note).await;
    }
    let mut listed = Vec::new();
    for (offset, more) in [(0, true), (2, true), (4, false)] {
        let recall = Recall { offset, limit: 2, ..Recall::of("") };
        let page = world.hoarder().recall(recall).await.unwrap();
        assert_eq!(page.more, more);
        listed.extend(page.memories);
    }
    let mut listed = texts(&listed);
    listed.sort_unstable();
    notes.sort_unstable();
    assert_eq!(listed, notes);
}
