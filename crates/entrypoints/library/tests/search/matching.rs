//! What a query finds, and in which order.

use session_hoarder::{Closeness::*, Error, Fit, Search};

use crate::{script::*, support::World};

fn fits(hits: &[session_hoarder::Hit]) -> Vec<(&str, Fit)> {
    hits.iter().map(|hit| (&*hit.entry_id, hit.fit)).collect()
}

#[tokio::test]
async fn exact_beats_prefix_then_substring_then_subsequence() {
    let world = World::of(&["report", "port", "pivoter", "portal", "poorest"].map(user)).await;
    let expected = [("e2", Exact), ("e4", Prefix), ("e1", Substring), ("e5", Subsequence)];
    assert_eq!(fits(&world.hits("port").await), expected.map(|(id, it)| (id, Fit::Words(it))));
}

#[tokio::test]
async fn conversation_outranks_tool_output() {
    let world =
        World::of(&[result("bash", "deadlock"), user("there may be a deadlock in here")]).await;
    assert_eq!(world.find("deadlock").await, ["a/e2", "a/e1"]);
    let said =
        world.search(Search { conversation_only: true, ..Search::for_text("deadlock") }).await;
    assert_eq!(names(&said.hits), ["a/e2"]);
}

#[tokio::test]
async fn text_that_looks_like_syntax_is_found_as_it_is() {
    let queries = [
        "src/a.rs",
        "pve-01",
        "key:value",
        "say \"hi",
        "(python",
        "AND",
        "*",
        "--force",
        "c++",
        "NEAR(x",
    ];
    let mut entries = queries.map(|query| user(&format!("try {query} now"))).to_vec();
    entries.extend(["force", "python", "c", "a src rs"].map(user));
    let world = World::of(&entries).await;
    for query in queries {
        assert_eq!(world.hits(query).await[0].snippet.text, format!("try {query} now"));
    }
}

#[tokio::test]
async fn scripts_case_accents_identifiers_and_word_order_are_no_obstacle() {
    let texts = [
        "我们修改数据库配置文件",
        "これはdockerの設定です",
        "Привет, МИР",
        "call parseConfig",
        "Café",
        "red green",
        "max_retry_count",
    ];
    let world = World::of(&texts.map(user)).await;
    let cases = [
        ("配置", 1),
        ("库", 1),
        ("数据库", 1),
        ("docker", 2),
        ("設定", 2),
        ("мир", 3),
        ("config", 4),
        ("PARSECONFIG", 4),
        ("cafe", 5),
        ("cafe\u{301}", 5),
        ("green red", 6),
        ("retry", 7),
        ("maxRetryCount", 7),
    ];
    for (query, entry) in cases {
        let hits = world.hits(query).await;
        assert_eq!(names(&hits), [format!("a/e{entry}")], "{query}");
        assert!(!hits[0].snippet.highlights.is_empty(), "{query}");
    }
}

#[tokio::test]
async fn a_question_gives_whole_matches_first_and_labels_the_partial_ones() {
    let texts = ["the cache is cold", "we migrated the cache to redis", "why did we?"];
    let world = World::of(&texts.map(user)).await;
    let hits = world.hits("Why did we migrate the redis cache?").await;
    assert_eq!(fits(&hits), [("e2", Fit::Words(Prefix)), ("e1", Fit::Partial)]);
    assert_eq!(world.find("redis cache").await, ["a/e2"]);
}

#[tokio::test]
async fn a_session_is_given_once_even_if_its_words_are_in_different_entries() {
    let world = World::of(&["kafka", "kafka", "timeout"].map(user)).await;
    let found = world.search(Search { sessions: true, ..Search::for_text("kafka timeout") }).await;
    assert_eq!(found.hits.iter().map(|it| it.fit).collect::<Vec<_>>(), [Fit::Spread]);
}

fn fts(query: &str) -> Search {
    Search { fts: true, ..Search::for_text(query) }
}

#[tokio::test]
async fn fts5_operators_mean_what_they_do_in_sqlite() {
    let world =
        World::of(&[user("red fox"), user("fox red Café"), result("read", "redder main.ts")]).await;
    let cases = [
        ("\"red fox\"", "a/e1"),
        ("red AND fox", "a/e1 a/e2"),
        ("cafe OR redder", "a/e2 a/e3"),
        ("red NOT café", "a/e1"),
        ("red*", "a/e1 a/e2 a/e3"),
        ("main.ts", "a/e3"),
        ("NEAR(fox cafe, 1)", "a/e2"),
        ("^fox", "a/e2"),
        ("re", ""),
    ];
    for (query, expected) in cases {
        let mut found = names(&world.search(fts(query)).await.hits);
        found.sort();
        assert_eq!(found.join(" "), expected, "{query}");
    }
}

#[tokio::test]
async fn wrong_fts5_is_the_querys_fault_and_not_the_indexs() {
    let world = World::of(&[user("red")]).await;
    let deep = format!("{}red{}", "(".repeat(300), ")".repeat(300));
    for query in [
        "",
        "\"red",
        "red AND",
        "(red",
        "NOT red",
        "*red",
        "NEAR(red fox, far)",
        "NEAR(red fox, 99999)",
        &deep,
    ] {
        let result = world.hoarder().search(fts(query)).await;
        assert!(matches!(result, Err(Error::QuerySyntax(_))), "{query}: {result:?}");
    }
}
