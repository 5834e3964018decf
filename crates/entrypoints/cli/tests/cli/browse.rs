//! `status`, `sessions`, `log` and `cat`, and the ways to name a session.

use std::path::Path;

use insta::{assert_snapshot, with_settings};
use serde_json::json;

use crate::{
    fixtures::{file, session, session_in},
    world::World,
};

/// A session of `widget` from March, and one of `gadget` from April.
fn two_projects() -> World {
    let world = World::new();
    world.add("aa-first", &["hello"]);
    let second = session_in(Path::new("/projects/gadget"), "aa-second", &[]);
    // Its file was copied, and has an earlier time than its entries.
    let second = second.replace("2026-03-01T09", "2026-04-01T12");
    world.write_on("2026-02-01", "agent/sessions/--projects-gadget--/second.jsonl", &second);
    world.json(&["import"]);
    world
}

#[test]
fn status_shows_what_is_held_and_what_waits() {
    let world = two_projects();
    world.add("third", &[]);
    with_settings!({ filters => vec![(r"\d+ B on disk", "[SIZE] on disk")] }, {
        assert_snapshot!(world.hoarder(&["status"]), @"
        Archive    $WORLD/agent/session-hoarder
        Holds      2 sessions, 2 revisions, 0 sidecars
        Size       286 B of sessions; [SIZE] on disk in 2 objects
        Verified   never; run `hoarder verify`
        Sources    pi
        Waiting    1 file, the oldest last written 2026-03-01 12:00; run `hoarder import`
        Agents     pi not connected; `hoarder setup` says what to do by hand
        [exit status: 0]
        ");
    });
    let status = world.json(&["status"]);
    assert_eq!(["sessions", "revisions", "objects"].map(|key| status[key].clone()), [2, 2, 2]);
    assert_eq!(status["pending"], json!([world.path(file("third"))]));
}

#[test]
fn sessions_are_listed_by_their_last_entries() {
    let world = two_projects();
    assert_snapshot!(world.hoarder(&["sessions"]), @r"
    SESSION    WRITTEN           MSGS  ~COST  PROJECT  TITLE
    aa-second  2026-04-01 12:00     0      -  gadget
    aa-first   2026-03-01 09:00     1      -  widget   hello
    [exit status: 0]
    ");
    assert_snapshot!(format!("{:#}", world.json(&["sessions"])[1]), @r#"
    {
      "id": "aa-first",
      "provider": "pi",
      "project": "widget",
      "machine": null,
      "title": "hello",
      "messages": 1,
      "estimatedCost": null,
      "totalCost": null,
      "recordedCost": null,
      "listCost": null,
      "unpricedTokens": 0,
      "costWithSubagents": null,
      "parentId": null,
      "subagent": false,
      "repositoryId": "380ffa664e7ad6d6448424610767eccf0d2272afc2f027ae93fb4f7c4dc4dbef",
      "file": "aa-first.jsonl",
      "startedAt": "2026-03-01T09:00:00.000Z",
      "modifiedAt": "2026-03-01T12:00:00.000Z",
      "lastEntryAt": "2026-03-01T09:00:00.000Z",
      "revision": 1,
      "revisions": 1,
      "bytes": 174,
      "sidecars": 0,
      "notices": []
    }
    "#);
}

#[test]
fn a_limit_gives_the_start_of_the_whole_list() {
    let world = World::new();
    let add = |name: &str, id: &str, day: &str| {
        let text = session_in(Path::new("/projects/widget"), id, &[id]);
        let text = match day {
            "" => text.replace(r#""timestamp":"2026-03-01T09:00:00.000Z","#, ""),
            day => text.replace("2026-03-01", day),
        };
        world.write_on(
            "2026-03-06",
            &format!("agent/sessions/--projects-widget--/{name}.jsonl"),
            &text,
        );
    };
    // The oldest session has the latest subagent, three are equally late, and one goes by its file's time.
    add("2026-03-01T09-00-00-000Z_parent", "parent", "2026-03-01");
    add("2026-03-01T09-00-00-000Z_parent/472fe4e5/run-0/session", "child", "2026-03-09");
    for (id, day) in [
        ("a", "2026-03-02"),
        ("b", "2026-03-03"),
        ("c", "2026-03-05"),
        ("d", "2026-03-05"),
        ("e", "2026-03-05"),
        ("f", "2026-03-08"),
        ("undated", ""),
    ] {
        add(id, id, day);
    }
    world.json(&["import"]);
    let ids = |args: &[&str]| -> Vec<_> {
        let text = world.hoarder(args).exits(0).to_string();
        text.lines()
            .filter_map(|line| line.split(' ').next().map(String::from))
            .filter(|id| !id.starts_with('['))
            .collect()
    };
    let (json, text) = (world.json(&["sessions"]), ids(&["sessions"]));
    assert_eq!((&json[0]["parentId"], &*text[2]), (&json!("parent"), "undated"));
    for limit in 1..8 {
        let args = ["sessions", "--limit", &limit.to_string()];
        assert_eq!(world.json(&args), json!(json.as_array().unwrap()[..limit]));
        assert_eq!(ids(&args), text[..=limit]);
    }
}

#[test]
fn sessions_can_be_narrowed_by_time_project_and_source() {
    let world = two_projects();
    let ids = |filter: &[&str]| -> Vec<_> {
        let sessions = world.json(&[&["sessions"], filter].concat());
        sessions.as_array().unwrap().iter().map(|it| it["id"].clone()).collect()
    };
    assert_eq!(ids(&["--since", "2026-03-15"]), ["aa-second"]);
    assert_eq!(ids(&["--project", "/projects/widget"]), ["aa-first"]);
    assert_eq!(ids(&["--until", "2026-03-01"]), ["aa-first"]);
    assert_eq!(ids(&["--since", "2026-04", "--until", "yesterday"]), ["aa-second"]);
    assert_eq!(ids(&["--limit", "1"]), ["aa-second"]);
    assert_eq!(ids(&["--project", "gadget"]), ["aa-second"]);
    assert_eq!(ids(&["--source", "pi"]), ["aa-second", "aa-first"]);
}

#[test]
fn an_empty_list_exits_with_1_and_is_still_json() {
    assert_snapshot!(World::new().hoarder(&["sessions", "--json"]), @r"
    []
    [stderr]
    note: no archived session matches; `hoarder import` adds new ones
    [exit status: 1]
    ");
}

#[test]
fn log_tells_appends_from_rewrites() {
    let world = World::new();
    let texts = [&["a"][..], &["a", "b"], &["x", "y", "z"]].map(|it| world.archive("one", it));
    with_settings!({ filters => vec![(r"\d{4}-\d\d-\d\d \d\d:\d\d", "YYYY-MM-DD hh:mm")] }, {
        assert_snapshot!(world.hoarder(&["log", "one"]), @r"
        REVISION  CAPTURED           SIZE  DIGEST        CHANGE
               1  YYYY-MM-DD hh:mm  165 B  4fd5bfb18465  created
               2  YYYY-MM-DD hh:mm  224 B  5c48b5249201  appended 59 B
               3  YYYY-MM-DD hh:mm  283 B  63950b2cdd10  rewritten
        [exit status: 0]
        ");
    });
    let log = world.json(&["log", "one"]);
    for (index, text) in texts.iter().enumerate() {
        assert_eq!(log[index]["revision"], index + 1);
        assert_eq!(log[index]["digest"], json!(session_hoarder::Digest::of(text)));
        assert_eq!(log[index]["bytes"], text.len());
    }
}

#[test]
fn cat_gives_a_pipe_the_exact_bytes_of_any_revision() {
    let world = World::new();
    let first = world.archive("one", &[]);
    let second = [first.as_bytes(), b"\xff\x1b[2J not JSON\r\n"].concat();
    world.write(file("one"), &second);
    world.json(&["import"]);
    assert_eq!(world.hoarder(&["cat", "one"]).exits(0).output.stdout, second);
    let earlier = world.hoarder(&["cat", "one", "--revision", "1"]).exits(0);
    assert_eq!(earlier.output.stdout, first.as_bytes());
}

#[test]
fn a_session_answers_to_its_id_either_end_of_it_and_its_path() {
    let world = two_projects();
    world.remove(file("aa-first"));
    for name in ["aa-first", "pi:aa-first", "aa-f", "rst", &file("aa-first")] {
        let printed = world.hoarder(&["cat", name]).exits(0).output.stdout;
        assert_eq!(printed, session("aa-first", &["hello"]).as_bytes(), "{name}");
    }
}

#[test]
fn an_ambiguous_name_lists_the_candidates() {
    assert_snapshot!(two_projects().hoarder(&["log", "aa", "--json"]), @r#"
    {
      "error": {
        "message": "\"aa\" matches 2 sessions",
        "hint": "Use one of these names",
        "candidates": [
          "aa-first",
          "aa-second"
        ]
      }
    }
    [stderr]
    error: "aa" matches 2 sessions
    hint: Use one of these names
      aa-first  widget
      aa-second  gadget
    [exit status: 2]
    "#);
}

#[test]
fn an_unknown_session_or_revision_exits_with_1() {
    let world = two_projects();
    assert_snapshot!(world.hoarder(&["log", "nope"]), @r#"
    [stderr]
    error: no archived session matches "nope"
    hint: `hoarder sessions` lists them; `hoarder import` adds new ones
    [exit status: 1]
    "#);
    assert_snapshot!(world.hoarder(&["cat", "first", "--revision", "9"]), @r"
    [stderr]
    error: session aa-first has no revision 9
    hint: `hoarder log` lists a session's revisions
    [exit status: 1]
    ");
}
