//! What the one score puts first.

use serde_json::{Value, json};
use session_hoarder::{Caller, Closeness::*, Fit, Host, Search, Tool};

use crate::{script::*, support::World};

/// `words` with `gap` other words between each two.
fn apart(words: &[&str], gap: usize) -> String {
    words.join(&format!(" {}", "filler ".repeat(gap)))
}

async fn world_of(sessions: &[(&str, &[Value])]) -> World {
    let world = World::new();
    for (id, entries) in sessions {
        world.script(id, entries);
    }
    world.index().await;
    world
}

async fn fits(world: &World, query: &str) -> Vec<(String, Fit)> {
    let hits = world.hits(query).await;
    names(&hits).into_iter().zip(hits.iter().map(|hit| hit.fit)).collect()
}

#[tokio::test]
async fn words_in_one_passage_beat_the_same_words_far_apart() {
    let words = ["broker", "lease", "renewal"];
    let together = format!("{} {}", apart(&words, 1), "filler ".repeat(900));
    let world = world_of(&[("a", &[reply(&together)]), ("b", &[reply(&apart(&words, 400))])]).await;
    let exact = Fit::Words(Exact);
    assert_eq!(
        fits(&world, "renewal lease broker").await,
        [("a/e1".into(), exact), ("b/e1".into(), exact)]
    );
}

#[tokio::test]
async fn no_cut_between_passages_hides_a_path_or_a_phrase() {
    let text: String = (0..120).map(|number| format!("src/m{number}/lib.rs ")).collect();
    let world = World::of(&[user(&text)]).await;
    for number in 0..119 {
        let phrase = format!("\"rs src m{}\"", number + 1);
        let found = world.search(Search { fts: true, ..Search::for_text(phrase) }).await;
        assert_eq!(names(&found.hits), ["a/e1"]);
        assert_eq!(world.hits(&format!("src/m{number}/lib.rs")).await[0].fit, Fit::Words(Exact));
    }
    assert!(world.find("lib/src").await.is_empty());
}

#[tokio::test]
async fn a_good_partial_match_beats_long_output_but_not_a_quotation() {
    let dump = apart(&["stale", "broker", "lease", "renewal"], 900);
    let world = world_of(&[
        ("a", &[user("the broker loses its lease on renewal")]),
        ("b", &[result("read", &dump)]),
        ("c", &[result("bash", "error: broker lease was not granted")]),
    ])
    .await;
    assert_eq!(
        fits(&world, "stale broker lease renewal").await[..2],
        [("a/e1".into(), Fit::Partial), ("b/e1".into(), Fit::Words(Exact))]
    );
    assert_eq!(fits(&world, "broker lease was not granted").await[0], ("c/e1".into(), Fit::Phrase));
}

#[tokio::test]
async fn the_title_and_the_persons_words_count_for_more() {
    let world = world_of(&[
        ("a", &[user("otter"), reply("hello"), user("hello")]),
        ("b", &[user("hello"), reply("hello"), user("otter")]),
        ("c", &[user("hello"), reply("otter"), user("hello")]),
    ])
    .await;
    assert_eq!(world.find("otter").await, ["a/e1", "b/e3", "c/e2"]);
}

#[tokio::test]
async fn a_word_that_nobody_said_is_corrected_by_one_edit() {
    let texts = ["telemetry", "form", "from", "ts2345", "cat", "привет", "walrus"];
    let mut entries = texts.map(user).to_vec();
    entries.push(result("bash", "walrys"));
    let world = World::of(&entries).await;
    for typo in ["telemtry", "telemetery", "telemitry", "telemerty", "etlemetry", "преивет"]
    {
        let hits = world.hits(typo).await;
        assert_eq!(
            (hits[0].fit, hits[0].snippet.highlights.len()),
            (Fit::Words(Typo), 1),
            "{typo}"
        );
    }
    for (query, expected) in
        [("form", "a/e2"), ("walrys", "a/e8"), ("ts2346", ""), ("cot", ""), ("tilemitry", "")]
    {
        assert_eq!(world.find(query).await.join(" "), expected, "{query}");
    }
}

#[tokio::test]
async fn pages_add_up_to_the_whole_list_whether_or_not_output_is_searched() {
    let entries = (0..6).flat_map(|gap| {
        let text = apart(&["broker", "lease", "renewal"][..2 + gap % 2], gap * 40);
        [user(&text), result("bash", &text)]
    });
    let world = World::of(&entries.collect::<Vec<_>>()).await;
    for query in ["broker", "broker lease", "broker lease renewal"] {
        let mut paged = Vec::new();
        for offset in 0..12 {
            let page = world.search(Search { offset, limit: 1, ..Search::for_text(query) }).await;
            assert_eq!(page.more, offset < 11, "{query}");
            paged.extend(names(&page.hits));
        }
        assert_eq!(paged, world.find(query).await, "{query}");
    }
}

#[tokio::test]
async fn a_common_word_still_finds_the_words_that_start_with_it() {
    let mut entries = vec![user("port"); 200];
    entries.extend([user("portal"), result("bash", "portable")]);
    let world = World::of(&entries).await;
    for (by_date, offset, expected) in
        [(false, 200, ["a/e201", "a/e202"]), (true, 0, ["a/e202", "a/e201"])]
    {
        let search = Search { by_date, offset, limit: 2, ..Search::for_text("port") };
        let hits = world.search(search).await.hits;
        assert_eq!(names(&hits), expected);
        assert!(
            hits.iter()
                .all(|hit| hit.fit == Fit::Words(Prefix) && hit.snippet.highlights.len() == 1)
        );
    }
}

#[tokio::test]
async fn the_agents_searches_take_a_period() {
    let on = |text, day| with(user(text), json!({ "timestamp": format!("{day}T12:00:00Z") }));
    let world = World::of(&[on("otter early", "2020-01-15"), on("otter late", "2020-03-15")]).await;
    for name in ["search_archive", "search_sessions", "goose_search"] {
        let parse = |since, until| {
            let arguments =
                json!({ "query": "otter", "session": "a", "since": since, "until": until });
            Tool::named(Host::Pi, name).unwrap().parse(arguments)
        };
        for (since, until, found, left_out) in
            [("2020-02", "", "<<< late", "<<< early"), ("", "2020-01", "<<< early", "<<< late")]
        {
            let (ask, page) = parse(since, until).unwrap();
            let caller = Caller { cwd: world.project(), file: None, leaf: None };
            let text = world.hoarder().answer(caller, ask, page).await.unwrap().text;
            assert!(text.contains(found) && !text.contains(left_out), "{name}: {text}");
        }
        assert!(parse("soon", "").unwrap_err().to_string().contains("invalid since: expected"));
        assert!(parse("2020-03", "2020-01").unwrap_err().to_string().contains("swap them"));
    }
}
