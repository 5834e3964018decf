//! What holds for any history of a session, and for any query or line.

use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::{Config, RngSeed, TestRunner},
};
use serde_json::{Value, json};
use session_hoarder::{Error, Rebuild, Search, Standing};
use tokio::runtime::Runtime;

use crate::{
    rewrites::save_at,
    script::*,
    support::{World, append, header, write},
};

fn check<S: Strategy>(cases: u32, inputs: &S, test: impl AsyncFn(S::Value)) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 40,
        ..Config::default()
    };
    let runtime = Runtime::new().unwrap();
    let run = |input| {
        runtime.block_on(test(input));
        Ok(())
    };
    TestRunner::new(config).run(inputs, run).unwrap();
}

fn kinds() -> Vec<Value> {
    vec![
        user("otter é"),
        paid("otter walrus", 1.0),
        call("edit", json!({ "path": "otter.rs", "newText": "x" })),
        result("edit", "walrus"),
        json!({ "type": "session_info", "name": "walrus" }),
        json!({ "type": "model_change", "provider": "acme", "modelId": "big" }),
        json!({ "type": "thinking_level_change", "thinkingLevel": "high" }),
    ]
}

/// Entries of which some start a branch.
fn entries() -> impl Strategy<Value = Vec<Value>> {
    let entry = (select(kinds()), 1..20).prop_map(|(entry, parent)| match parent {
        1..5 => with(entry, json!({ "parentId": format!("e{parent}") })),
        _ => entry,
    });
    vec(entry, 2..8)
}

#[derive(Clone, Debug)]
enum Edit {
    /// Writes more of what the file is to become, stopping at any byte.
    Grow(Index),
    Finish,
    /// Rewrites it in either format, without one entry or with another in its place.
    Rewrite {
        linear: bool,
        at: Index,
        other: bool,
    },
}

fn edits() -> impl Strategy<Value = Vec<(bool, Edit)>> {
    let rewrite = any::<(bool, Index, bool)>().prop_map(|(linear, at, other)| Edit::Rewrite {
        linear,
        at,
        other,
    });
    let edit = prop_oneof![any::<Index>().prop_map(Edit::Grow), Just(Edit::Finish), rewrite];
    vec((prop::bool::weighted(0.3), edit), 2..7)
}

async fn answers(world: &World) -> Vec<Vec<String>> {
    let mut answers = [
        "SELECT entry_id, parent_id, line, standing, text_content, selected_model, reasoning_effort, estimated_cost FROM entries ORDER BY rowid",
        "SELECT title, entry_count, updated_at FROM sessions",
        "SELECT * FROM facts ORDER BY entry_id",
    ]
    .map(|query| world.sql(query))
    .to_vec();
    answers.push(vec![format!("{:?}", world.stats().await.totals)]);
    for query in ["otter", "walrus"] {
        let shown = |hit: &session_hoarder::Hit| format!("{} {}", hit.entry_id, hit.snippet.text);
        answers.push(world.hits(query).await.iter().map(shown).collect());
    }
    answers
}

#[test]
fn an_index_built_step_by_step_answers_like_a_rebuilt_one_and_like_the_conversation() {
    check(48, &(entries(), edits()), async |(entries, edits)| {
        let world = World::new();
        let start = header("a", &world.project());
        let whole = (start.clone() + &tree(&entries).concat()).into_bytes();
        let mut copies = ["one.jsonl", "two.jsonl"]
            .map(|name| (world.home.join(name), whole.clone(), start.len()));
        for (second, (in_second_copy, edit)) in (0..).zip(edits) {
            let (path, bytes, written) = &mut copies[usize::from(in_second_copy)];
            match edit {
                Edit::Grow(by) => *written += by.index(bytes.len() - *written + 1),
                Edit::Finish => *written = bytes.len(),
                Edit::Rewrite { linear: is_linear, at, other } => {
                    let (mut entries, at) = (entries.clone(), at.index(entries.len()));
                    entries[at] = paid("otter again", 2.0);
                    let mut lines = if is_linear { linear(&entries) } else { tree(&entries) };
                    if !other {
                        lines.remove(at);
                    }
                    *bytes = (start.clone() + &lines.concat()).into_bytes();
                    *written = start.len() + lines[..at].concat().len();
                }
            }
            write(path, &bytes[..*written]);
            save_at(&world, path, second).await;
        }

        let (stepwise, all) = (answers(&world).await, world.conversation("a").await);
        let steps = all.steps.iter().map(|it| format!("{}|{}", it.entry.id, it.standing.name()));
        assert_eq!(
            world.sql("SELECT entry_id, standing FROM entries ORDER BY rowid"),
            steps.collect::<Vec<_>>()
        );
        assert_eq!(
            all.branch(None).len(),
            all.steps.iter().filter(|it| it.standing == Standing::Active).count()
        );
        assert_eq!(world.sql("SELECT title FROM sessions"), [all.title().unwrap_or("-".into())]);
        let cost = all.usage().values().filter_map(|it| it.cost).reduce(|a, b| a + b);
        assert_eq!(world.stats().await.totals.usage.cost, cost);
        world.hoarder().rebuild_index(Rebuild::default()).await.unwrap();
        assert_eq!(answers(&world).await, stepwise);
    });
}

fn odd_text() -> impl Strategy<Value = String> {
    let pieces = [
        "\"",
        "(",
        ")",
        "*",
        "^",
        "+",
        ",",
        ":",
        "-",
        "'",
        "\\",
        "%",
        "[",
        "?",
        " ",
        " ",
        "\0",
        "\x1b[",
        "AND",
        "NOT",
        "NEAR(",
        "otter",
        "parseConfig",
        "配",
        "İ",
        "\u{301}",
        "ﷺ",
        "7",
    ];
    let piece = prop_oneof![4 => select(pieces.to_vec()).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
    vec(piece, 0..8).prop_map(|pieces| pieces.concat())
}

#[test]
fn no_query_fails_but_for_fts5_syntax() {
    check(12, &vec((odd_text(), any::<[bool; 2]>()), 25), async |queries| {
        let texts = queries.iter().flat_map(|(text, _)| [user(text), result("bash", text)]);
        let world = World::of(&texts.collect::<Vec<_>>()).await;
        for (query, [sessions, by_date]) in queries {
            let search = Search { sessions, by_date, ..Search::for_text(&query) };
            let found = world.search(search.clone()).await;
            assert!(
                found.hits.iter().all(|it| !it.snippet.marked("", "").contains(char::is_control))
            );
            let result = world.hoarder().search(Search { fts: true, ..search }).await;
            assert!(matches!(result, Ok(_) | Err(Error::QuerySyntax(_))), "{query:?}: {result:?}");
        }
    });
}

#[test]
fn no_line_fails_an_import_or_hides_the_next() {
    let values = [
        "null",
        "[]",
        "{}",
        "-1",
        "1e999",
        "1e308",
        "\"\"",
        "\"\\ud800\"",
        "\"\\u0000\"",
        "\"9999-12-31T23:59:59Z\"",
        "\"-009999-01-03T00:00:00Z\"",
    ];
    let line =
        (select(tree(&kinds())), any::<Index>(), select(values.to_vec()), vec(any::<u8>(), 0..4));
    let line = line.prop_map(|(line, at, value, noise)| {
        if noise.len() == 3 {
            let (before, after) = line.as_bytes().split_at(at.index(line.len()));
            return [before, &noise, after].concat();
        }
        // The field gets the odd value, and its own goes to a key that nobody knows.
        let (colon, _) = *at.get(&line.match_indices("\":").collect::<Vec<_>>());
        format!("{}\":{value},\"x{}", &line[..colon], &line[colon..]).into_bytes()
    });
    check(24, &vec(line, 40), async |lines| {
        let world = World::new();
        let path = world.lines("a", "");
        append(&path, lines.concat());
        append(&path, &tree(&[user("survivor")])[0]);
        world.index().await;
        assert_eq!(world.find("survivor").await, ["a/e1"]);
        world.search(Search { by_date: true, ..Search::for_text("walrus") }).await;
        world.stats().await;
        assert_eq!(
            world.sql("SELECT * FROM entries").len(),
            world.conversation("a").await.steps.len()
        );
    });
}
