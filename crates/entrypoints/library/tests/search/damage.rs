//! A damaged file gives all that can be read, and the lines that are wrong.

use serde_json::json;
use session_hoarder::Warning;

use crate::{
    script::*,
    support::{World, append, header, write},
};

fn three() -> [String; 3] {
    tree(&[user("one"), user("two"), user("three")]).try_into().unwrap()
}

/// The conversation, the index and the checkpoint's warnings must all agree.
async fn assert_read(lines: &str, expected: &[&str], reported: &[u64]) {
    let world = World::new();
    let checkpoint = world.checkpoint(&world.lines("a", lines)).await;
    let all = world.conversation("a").await;
    assert_eq!(all.steps.iter().map(|it| it.entry.text()).collect::<Vec<_>>(), expected);
    assert_eq!(world.sql("SELECT text_content FROM entries ORDER BY rowid"), expected);
    assert_eq!(all.problems.iter().map(|it| it.line).collect::<Vec<_>>(), reported);
    let warned = checkpoint.warnings.into_iter().map(|warning| match warning {
        Warning::Line(problem) => problem,
        other => panic!("{other:?}"),
    });
    assert_eq!(warned.collect::<Vec<_>>(), all.problems);
    assert_eq!(world.sql("SELECT * FROM problems").len(), reported.len());
}

const ALL: &[&str] = &["one", "two", "three"];

#[tokio::test]
async fn a_torn_line_loses_only_itself() {
    let [one, two, three] = three();
    assert_read(&format!("{one}{}\n{two}{three}", &two[..40]), ALL, &[3]).await;
    assert_read(&format!("{one}{two}{}", &three[..40]), &ALL[..2], &[4]).await;
}

#[tokio::test]
async fn entries_that_share_a_line_are_read() {
    let [one, two, three] = three();
    assert_read(&format!("{}{two}{three}", one.trim_end()), ALL, &[2]).await;
    let torn = &tree(&[reply("torn")])[0];
    for cut in (1..torn.len() - 1).step_by(13) {
        assert_read(&format!("{one}{}{two}{three}", &torn[..cut]), ALL, &[3]).await;
    }
}

#[tokio::test]
async fn padding_and_line_ends_make_no_difference() {
    let [one, two, three] = three();
    assert_read(&format!("{one}\0\0\0{two}{three}\0\0"), ALL, &[]).await;
    assert_read(&format!("{one}\n \n{two}{}", three.trim_end()).replace('\n', "\r\n"), ALL, &[])
        .await;
    let world = World::new();
    write(&world.lines("a", ""), format!("\u{feff}{}{one}", header("a", &world.project())));
    world.index().await;
    assert_eq!(world.conversation("a").await.problems, []);
    assert_eq!(world.find("one").await, ["a/e1"]);
}

#[tokio::test]
async fn what_is_written_twice_counts_once() {
    let ([one, two, three], again) = (three(), header("a", "/x".as_ref()));
    assert_read(&format!("{one}{two}{again}{one}{two}{three}"), ALL, &[4, 5, 6]).await;
}

#[tokio::test]
async fn cycles_orphans_and_several_roots_hide_nothing() {
    for (first, third, reported) in [
        (json!("e3"), json!("e2"), &[2][..]),
        (json!(null), json!("gone"), &[4]),
        (json!(null), json!("e3"), &[4]),
        (json!(null), json!(null), &[]),
    ] {
        let below = |text, parent| with(user(text), json!({ "parentId": parent }));
        assert_read(
            &tree(&[below("one", first), user("two"), below("three", third)]).concat(),
            ALL,
            reported,
        )
        .await;
    }
}

#[tokio::test]
async fn odd_characters_leave_an_entry_searchable_and_its_snippet_clean() {
    let world = World::new();
    let text = "alpha\\ud83d beta\u{2028}gamma\\u0000delta \\u001b[31mepsilon\\u001b[0m";
    world.checkpoint(&world.lines("a", &tree(&[user("TEXT")])[0].replace("TEXT", text))).await;
    for word in ["alpha", "beta", "gamma", "delta", "epsilon"] {
        assert_eq!(
            world.hits(word).await[0].snippet.text,
            "alpha\u{fffd} beta gamma delta epsilon"
        );
    }
}

#[tokio::test]
async fn a_line_that_was_still_being_written_is_no_problem_once_it_is_whole() {
    let ([one, ..], world) = (three(), World::new());
    let path = world.lines("a", "");
    for piece in [&one[..30], &one[30..one.len() - 1], "\n"] {
        append(&path, piece);
        world.checkpoint(&path).await;
    }
    assert_eq!(world.find("one").await, ["a/e1"]);
    assert_eq!(world.sql("SELECT * FROM problems"), [""; 0]);
}

#[tokio::test]
async fn a_huge_line_is_searched_to_its_end_and_masses_of_custom_data_are_not() {
    let data =
        |n| json!({ "type": "custom", "customType": "tick", "data": format!("heartbeat {n}") });
    let mut entries = vec![result("read", &format!("{} needle", " ".repeat(2_100_000)))];
    entries.extend((0..10_000).map(data));
    let world = World::of(&entries).await;
    assert_eq!(world.hits("needle").await[0].snippet.marked("[", "]"), "…[needle]");
    assert_eq!(world.find("heartbeat").await, [""; 0]);
    assert_eq!(world.sql("SELECT count(*) FROM entries WHERE standing = 'active'"), ["10001"]);
}

#[tokio::test]
async fn an_orphan_stays_reported_when_its_line_feed_comes_later() {
    let ([_, two, _], world) = (three(), World::new());
    world.checkpoint(&world.lines("a", two.trim_end())).await;
    world.checkpoint(&world.lines("a", &two)).await;
    assert_eq!(world.sql("SELECT line FROM problems"), ["2"]);
}
