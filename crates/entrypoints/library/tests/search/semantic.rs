//! Search and recall by meaning, with the toy models.

use std::{fs, time::Duration};

use serde_json::{Value, json};
use session_hoarder::{
    Browse, Closeness::Exact, Coverage, EntryFilter, Error, Fit, MemoryKind, ModelChoice,
    ModelSource, Order, Rebuild, Recall, Remember, Search, Semantic, SemanticGap,
};

use crate::{
    script::*,
    support::{World, append},
    toy_model,
};

const LOGIN: &str = "The signin page rejects every user";
const SLOW: &str = "Why is the report so sluggish today";

impl World {
    fn toy_models(&self) -> ModelChoice {
        let [embedder, reranker] = ["embedder", "reranker"].map(|name| self.temp().join(name));
        toy_model::embedder(&embedder);
        toy_model::reranker(&reranker);
        ModelChoice {
            embedder: ModelSource::Folder(embedder),
            reranker: Some(ModelSource::Folder(reranker)),
        }
    }

    /// These sessions, indexed and embedded.
    async fn embedded(sessions: &[(&str, &[Value])]) -> Self {
        let world = Self::new();
        for (id, entries) in sessions {
            world.script(id, entries);
        }
        world.index().await;
        world.hoarder().enable_semantic(world.toy_models()).await.unwrap();
        world.embed().await;
        world
    }

    async fn embed(&self) {
        self.hoarder().embed(Duration::MAX).await.unwrap();
        assert_eq!(self.coverage().await.waiting, 0);
    }

    async fn coverage(&self) -> Coverage {
        self.hoarder().semantic_status().await.unwrap().unwrap().coverage
    }

    async fn found(&self, search: Search) -> Vec<String> {
        names(&self.search(search).await.hits)
    }
}

#[tokio::test]
async fn a_paraphrase_is_found_and_labelled_and_what_is_unrelated_is_not() {
    let world = World::embedded(&[("a", &[user(LOGIN)]), ("b", &[user(SLOW)])]).await;
    let found = world.search(Search::for_text("authentication")).await;
    assert_eq!((names(&found.hits), found.semantic_gap), (vec!["a/e1".into()], None));
    assert_eq!((found.hits[0].fit, &*found.hits[0].snippet.text), (Fit::Meaning, LOGIN));
    assert!(world.find("palette").await.is_empty());
    let by_words = Search { semantic: Semantic::Off, ..Search::for_text("authentication") };
    assert!(world.found(by_words).await.is_empty());
}

#[tokio::test]
async fn the_words_themselves_come_before_their_meaning_in_conversation_and_in_output() {
    let output = [call("bash", json!({ "command": "make" })), result("bash", "login refused")];
    let said = [user("The login is broken once more")];
    let world = World::embedded(&[("a", &[user(LOGIN)]), ("b", &output), ("c", &said)]).await;
    let hits = world.hits("login").await;
    assert_eq!(names(&hits), ["c/e1", "b/e2", "a/e1"]);
    let fits: Vec<_> = hits.iter().map(|hit| hit.fit).collect();
    assert_eq!(fits, [Fit::Words(Exact), Fit::Words(Exact), Fit::Meaning]);
}

#[tokio::test]
async fn meaning_decides_between_equal_matches_of_words() {
    let [a, b] =
        ["signin", "palette"].map(|word| [user(&format!("The {word} page is broken again"))]);
    let world = World::embedded(&[("a", &a), ("b", &b)]).await;
    assert_eq!(world.find("authentication page broken").await, ["a/e1", "b/e1"]);
    assert_eq!(world.find("colour page broken").await, ["b/e1", "a/e1"]);
}

#[tokio::test]
async fn the_snippet_is_from_the_passage_with_the_meaning() {
    let text = "filler ".repeat(450) + &"rather sluggish ".repeat(70);
    let world = World::embedded(&[("a", &[reply(&text)])]).await;
    assert!(world.hits("latency").await[0].snippet.text.contains("rather sluggish"));
}

#[tokio::test]
async fn the_reranker_reorders_the_best_and_every_page_agrees() {
    let plain = [user("The export job stops halfway")];
    let solved = [user("The export job, which stops now and then for no reason at all, is solved")];
    let world = World::embedded(&[("a", &plain), ("b", &solved)]).await;
    let search = Search::for_text("job export stops");
    let quick = Search { semantic: Semantic::Quick, ..search.clone() };
    assert_eq!(world.found(quick).await, ["a/e1", "b/e1"]);
    for (offset, expected) in [(0, "b/e1"), (1, "a/e1")] {
        assert_eq!(world.found(Search { offset, limit: 1, ..search.clone() }).await, [expected]);
    }
}

#[tokio::test]
async fn filters_and_what_a_model_may_not_see_hold_for_meaning_too() {
    let hide = json!({ "type": "context_edit", "targetId": "e1", "replacement": null });
    let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let secret = format!("Use the signin token {token} from now on");
    let world = World::embedded(&[("a", &[user(LOGIN), hide]), ("b", &[reply(&secret)])]).await;
    let search = Search::for_text("authentication");
    let entries = EntryFilter { roles: vec!["user".into()], ..EntryFilter::default() };
    assert_eq!(world.found(Search { entries, ..search.clone() }).await, ["a/e1"]);
    let hits = world.search(Search { for_model: true, ..search }).await.hits;
    assert_eq!(names(&hits), ["b/e1"]);
    assert_eq!(hits[0].snippet.text, "Use the signin token [secret] from now on");
}

#[tokio::test]
async fn a_list_by_date_goes_by_meaning_only_if_no_words_match() {
    let said = [user("The login is broken once more")];
    let world = World::embedded(&[("a", &[user(LOGIN)]), ("b", &said)]).await;
    let tool =
        |query| Search { fts: true, forgiving: true, by_date: true, ..Search::for_text(query) };
    assert_eq!(world.found(tool("login")).await, ["b/e1"]);
    assert_eq!(world.found(tool("authentication")).await.len(), 2);
    assert!(world.found(tool("authentication NOT broken")).await.is_empty());
    assert!(world.found(Search { forgiving: false, ..tool("authentication") }).await.is_empty());

    for (order, expected) in [(Order::Relevance, 2), (Order::Cost, 1)] {
        let browse = Browse { query: "login".into(), order, limit: 9, ..Browse::default() };
        assert_eq!(world.hoarder().browse(browse).await.unwrap().sessions.len(), expected);
    }
}

#[tokio::test]
async fn a_search_works_before_the_text_is_embedded_and_says_so() {
    let older = [user("The login page is broken, I think, and has been so since the spring")];
    let world = World::embedded(&[("a", &older)]).await;
    world.script("b", &[user("The login page is broken")]);
    world.script("c", &vec![reply("Nothing much to report here"); 40]);
    world.index().await;

    let search = Search { semantic: Semantic::Quick, ..Search::for_text("broken login page") };
    let found = world.search(search).await;
    let coverage = Coverage { waiting: 41, total: 42 };
    assert_eq!(found.semantic_gap, Some(SemanticGap::Unembedded(coverage)));
    // The better match is not ranked lower for lacking vectors.
    assert_eq!(names(&found.hits), ["b/e1", "a/e1"]);

    world.embed().await;
    assert_eq!(world.search(Search::for_text("signin")).await.semantic_gap, None);
}

#[tokio::test]
async fn a_search_first_embeds_the_latest_turn() {
    let world = World::embedded(&[("a", &[user(LOGIN)])]).await;
    append(&world.path_in(&world.project(), "a"), &tree(&[user(LOGIN), user(SLOW)])[1]);
    world.index().await;
    assert_eq!(world.coverage().await, Coverage { waiting: 1, total: 2 });
    assert_eq!(world.find("latency").await, ["a/e2"]);
}

#[tokio::test]
async fn a_rebuilt_index_is_embedded_again() {
    let world = World::embedded(&[("a", &[user(LOGIN)])]).await;
    world.hoarder().rebuild_index(Rebuild::default()).await.unwrap();
    assert_eq!(world.coverage().await, Coverage { waiting: 1, total: 1 });
    world.embed().await;
    assert_eq!(world.find("authentication").await, ["a/e1"]);
}

#[tokio::test]
async fn purge_and_disable_leave_no_vector_in_the_files() {
    let world = World::embedded(&[("a", &[user(LOGIN)]), ("b", &[user(SLOW)])]).await;
    let sql = "SELECT hex(passages) FROM vector JOIN text USING (key) ORDER BY content";
    let vectors = world.sql(sql);
    let stored = || {
        let files = ["index.db", "index.db-wal"].map(|name| fs::read(world.archive().join(name)));
        let hex: String = files.iter().flatten().flatten().map(|it| format!("{it:02X}")).collect();
        vectors.iter().map(|vector| hex.contains(vector)).collect::<Vec<_>>()
    };
    assert_eq!(stored(), [true, true]);
    let hoarder = world.hoarder();
    hoarder.purge(hoarder.preview_purge("a").await.unwrap()).await.unwrap();
    assert_eq!(stored(), [false, true]);
    assert!(world.find("authentication").await.is_empty());

    hoarder.disable_semantic().await.unwrap();
    assert_eq!(stored(), [false, false]);
    assert_eq!(hoarder.semantic_status().await.unwrap(), None);
    assert_eq!(fs::read_dir(world.archive().join("models")).unwrap().count(), 0);
    assert!(world.find("latency").await.is_empty());
}

#[tokio::test]
async fn forks_share_one_vector_even_if_their_parent_is_purged_before_or_after_it_is_made() {
    for is_embedded_first in [true, false] {
        let world = World::embedded(&[("other", &[user(SLOW)])]).await;
        let lines = tree(&[user(LOGIN)]);
        for (id, parent) in [("a", None), ("b", Some("a.jsonl")), ("c", Some("a.jsonl"))] {
            world
                .checkpoint(&world.headed(
                    id,
                    json!({ "version": 3, "parentSession": parent }),
                    &lines,
                ))
                .await;
        }
        assert_eq!(world.coverage().await, Coverage { waiting: 1, total: 2 });
        if is_embedded_first {
            world.embed().await;
        }
        let hoarder = world.hoarder();
        hoarder.purge(hoarder.preview_purge("a").await.unwrap()).await.unwrap();
        world.embed().await;
        assert_eq!(world.find("authentication").await, ["b/e1"]);
        let session = Some(world.catalog("c").await.key().clone());
        let within = session_hoarder::Within { session, ..Default::default() };
        assert_eq!(
            world.found(Search { within, ..Search::for_text("authentication") }).await,
            ["c/e1"]
        );
    }
}

#[tokio::test]
async fn another_model_starts_over_and_the_same_one_does_not() {
    let world = World::embedded(&[("a", &[user(LOGIN)])]).await;
    let choice = world.toy_models();
    world.hoarder().enable_semantic(choice.clone()).await.unwrap();
    assert_eq!(world.coverage().await.waiting, 0);

    append(&world.temp().join("embedder/config.json"), "\n");
    world.hoarder().enable_semantic(choice).await.unwrap();
    assert_eq!(world.coverage().await.waiting, 1);
    assert_eq!(fs::read_dir(world.archive().join("models")).unwrap().count(), 3);
    assert_eq!(world.find("authentication").await, ["a/e1"]);
}

#[tokio::test]
async fn a_folder_without_a_usable_model_is_refused_and_changes_nothing() {
    let world = World::embedded(&[("a", &[user(LOGIN)])]).await;
    let before = world.hoarder().semantic_status().await.unwrap();
    let config = |old, new| {
        fs::read_to_string(world.temp().join("embedder/config.json")).unwrap().replace(old, new)
    };
    for (name, text, reason) in [
        ("config.json", config("bert", "t5"), "not a BERT model"),
        ("config.json", config("layers\":0", "layers\":9"), "lack encoder.layer.0"),
        ("config.json", config("heads\":2", "heads\":0"), "not a BERT model"),
        ("config.json", config("hidden_size\":32", "hidden_size\":64"), "shape"),
        ("vocab.txt", "one\ntwo\n".into(), "lacks the token [CLS]"),
        ("model.safetensors", "version https://git-lfs.github.com/spec/v1".into(), "header"),
    ] {
        let choice = world.toy_models();
        fs::write(world.temp().join("embedder").join(name), text).unwrap();
        let error = world.hoarder().enable_semantic(choice).await.unwrap_err();
        assert!(matches!(error, Error::ModelUnusable { .. }), "{error}");
        assert!(error.to_string().contains(reason), "{error}");
    }
    let ModelChoice { embedder, reranker } = world.toy_models();
    let swapped = ModelChoice { embedder: reranker.unwrap(), reranker: Some(embedder) };
    let error = world.hoarder().enable_semantic(swapped).await.unwrap_err();
    assert!(error.to_string().contains("it is a re-ranker"), "{error}");
    assert_eq!(world.hoarder().semantic_status().await.unwrap(), before);
}

#[tokio::test]
async fn a_models_text_files_may_have_a_bom_and_crlf() {
    let world = World::of(&[user(LOGIN)]).await;
    let choice = world.toy_models();
    for name in ["config.json", "tokenizer_config.json", "vocab.txt"] {
        let path = world.temp().join("embedder").join(name);
        let text = fs::read_to_string(&path).unwrap().replace('\n', "\r\n");
        fs::write(path, format!("\u{feff}{text}\r\n")).unwrap();
    }
    world.hoarder().enable_semantic(choice).await.unwrap();
    assert_eq!(world.find("authentication").await, ["a/e1"]);
}

#[tokio::test]
async fn a_damaged_model_leaves_search_by_words_working() {
    let world = World::embedded(&[("a", &[user(LOGIN)])]).await;
    for file in fs::read_dir(world.archive().join("models")).unwrap() {
        fs::write(file.unwrap().path(), "damaged").unwrap();
        let found = world.search(Search::for_text("signin page")).await;
        assert_eq!(names(&found.hits), ["a/e1"]);
    }
    let gap = world.search(Search::for_text("signin")).await.semantic_gap.unwrap().to_string();
    assert!(gap.contains("hoarder index semantic enable"), "{gap}");
    world.hoarder().enable_semantic(world.toy_models()).await.unwrap();
    assert_eq!(world.find("authentication").await, ["a/e1"]);
}

#[tokio::test]
async fn recall_finds_notes_and_the_users_sentences_by_meaning() {
    let prompt = user("Thanks for the summary. Our postgres box lives in Frankfurt.");
    let world = World::embedded(&[("a", &[prompt])]).await;
    let hoarder = world.hoarder();
    hoarder.learn_all().await.unwrap();
    let text = "The palette comes from the design team".into();
    let note = Remember { text, kind: MemoryKind::Fact, project: world.project() };
    hoarder.remember(note).await.unwrap();
    let recall = async |query| {
        let found = hoarder.recall(Recall::of(query)).await.unwrap().memories;
        found.into_iter().map(|it| it.memory.said.text).collect::<Vec<_>>()
    };
    assert_eq!(recall("colour").await, ["The palette comes from the design team"]);
    assert_eq!(recall("database").await, ["Our postgres box lives in Frankfurt."]);
    assert!(recall("latency").await.is_empty());
}

#[tokio::test]
async fn a_match_by_meaning_hides_no_match_of_some_of_the_words() {
    let world =
        World::embedded(&[("a", &[user(LOGIN)]), ("b", &[user("Ship it to Zanzibar")])]).await;
    assert_eq!(world.find("zanzibar authentication").await, ["a/e1", "b/e1"]);
}

#[tokio::test]
async fn text_in_another_script_gets_no_vector() {
    let world = World::embedded(&[("a", &[user("Рецепт борща для страницы signin")])]).await;
    assert!(world.find("authentication").await.is_empty());
}

#[tokio::test]
async fn a_model_with_other_weights_than_were_installed_is_not_used_and_recall_says_so() {
    let world = World::embedded(&[("a", &[user(LOGIN)])]).await;
    let name = world.hoarder().semantic_status().await.unwrap().unwrap().models.embedder.digest;
    let path = world.archive().join(format!("models/{name}.safetensors"));
    let mut bytes = fs::read(&path).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(path, bytes).unwrap();
    let gap = world.search(Search::for_text("signin")).await.semantic_gap;
    assert!(matches!(gap, Some(SemanticGap::Failed(_))));
    assert_eq!(world.hoarder().recall(Recall::of("signin")).await.unwrap().semantic_gap, gap);
}

#[tokio::test]
async fn a_corrupt_queue_ends_the_embedding_and_the_index_is_built_again() {
    for damage in [
        "INSERT INTO vector_queue VALUES (999999999999)",
        "UPDATE text SET content = CAST(x'ff' AS TEXT); INSERT INTO vector_queue SELECT key FROM text",
    ] {
        let world = World::embedded(&[("a", &[user(LOGIN)])]).await;
        world.database().execute_batch(damage).unwrap();
        world.embed().await;
        assert_eq!(world.find("signin").await, ["a/e1"]);
    }
}
