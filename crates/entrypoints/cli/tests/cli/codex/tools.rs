use serde_json::{Value, json};

use super::{CWD, Rollout, entries, imported, only_hit};
use crate::world::World;

const PATCH: &str = "*** Begin Patch\n*** Update File: lock.rs\n-a\n+sparrow\n*** End Patch";
const APPLIED: &str = "Success. Updated the following files:\nM lock.rs\n";
const COMMITTED: &str = "[main 1a2b3c4] Lock\n 1 file changed\n";
const FAILED: &str = "running\nerror: deadlock in walrus\n";

impl Rollout {
    fn calls(self, id: &str, name: &str, arguments: Value) -> Self {
        let arguments = arguments.to_string();
        self.item(
            json!({ "type": "function_call", "call_id": id, "name": name, "arguments": arguments }),
        )
    }

    fn runs(self, id: &str, command: &str) -> Self {
        self.calls(id, "exec_command", json!({ "cmd": command }))
    }

    fn sends(self, id: &str, name: &str, input: &str) -> Self {
        self.item(
            json!({ "type": "custom_tool_call", "call_id": id, "name": name, "input": input }),
        )
    }

    fn gets(self, id: &str, output: impl Into<Value>) -> Self {
        self.item(json!({ "type": "function_call_output", "call_id": id, "output": output.into() }))
    }

    fn exits(self, id: &str, code: i32, output: &str) -> Self {
        self.gets(id, format!("Chunk ID: 1\nProcess exited with code {code}\nOutput:\n{output}"))
    }

    fn prints(self, id: &str, state: &str, text: &str) -> Self {
        let parts = [&*format!("Script {state}\nWall time 0.1 seconds\nOutput:\n"), text]
            .map(|text| json!({ "type": "input_text", "text": text }));
        self.gets(id, json!(parts))
    }

    fn completed(self, item: Value) -> Self {
        self.event(json!({ "type": "item_completed", "item": item }))
    }

    fn ended(self, id: &str, command: &str, code: i32, output: &str) -> Self {
        self.completed(json!({
            "type": "CommandExecution", "id": id, "command": ["/bin/zsh", "-lc", command],
            "process_id": if command == "cargo test" { "7" } else { "8" },
            "exit_code": code, "aggregated_output": output,
        }))
    }

    fn patched(self, id: &str) -> Self {
        let change = json!({ "type": "update", "unified_diff": "@@ -1 +1 @@\n-a\n+sparrow\n" });
        let changes = json!({ format!("{CWD}/lock.rs"): change });
        self.completed(
            json!({ "type": "FileChange", "id": id, "changes": changes, "stdout": APPLIED }),
        )
    }

    /// As versions before `item_completed` wrote it.
    fn with_old_events(mut self) -> Self {
        for line in self.lines.iter_mut().filter(|line| line["payload"]["type"] == "item_completed")
        {
            let mut event = line["payload"]["item"].take();
            let is_patch = event["type"] == "FileChange";
            event["type"] = if is_patch { "patch_apply_end" } else { "exec_command_end" }.into();
            event["call_id"] = event["id"].take();
            line["payload"] = event;
        }
        self
    }
}

fn asked() -> Rollout {
    Rollout::new(1).begin(2).says("user", "Fix the lock")
}

/// The facts, the summary without its entry ids, and the memories of the one session.
fn derived(world: &World) -> [String; 3] {
    let id = super::id(1);
    let summary = world.json(&["compact", &id, "--keep", "0"])["summary"].clone();
    let lines = summary.as_str().unwrap().lines().filter_map(|line| line.strip_prefix("- ["));
    let lines: Vec<_> = lines.map(|line| line.split_once("] ").unwrap().1).collect();
    world.json(&["memory", "learn", &id]);
    let memories = world.hoarder(&["memory", "recall", "make check", "--project", CWD]).to_string();
    let memories = memories.lines().filter(|line| line.contains("make check")).count();
    [world.json(&["show", &id])["facts"].to_string(), lines.join("\n"), memories.to_string()]
}

#[test]
fn calls_from_a_script_count_as_direct_ones_do_and_are_found_once() {
    let commit = "git add .\ngit commit -m Lock";
    let direct = (asked().sends("a", "apply_patch", PATCH).patched("a").exits("a", 0, APPLIED))
        .runs("b", "make check")
        .exits("b", 0, "fine")
        .ended("b", "make check", 0, "fine")
        .runs("c", commit)
        .ended("c", commit, 0, COMMITTED)
        .exits("c", 0, COMMITTED)
        .runs("d", "cargo test")
        .exits("d", 101, FAILED);
    let script = format!(
        "await tools.apply_patch({PATCH:?}); \
         for (const cmd of ['ma' + 'ke check', {commit:?}, 'cargo test']) \
         text(await tools.exec_command({{ cmd }}))"
    );
    let printed = format!(r#"{{"chunk_id":"1","exit_code":101,"output":{FAILED:?}}}"#);
    let scripted = (asked().sends("a", "exec", &script).patched("exec-1"))
        .ended("exec-2", "make check", 0, "fine")
        .ended("exec-3", commit, 0, COMMITTED)
        .prints("a", "running with cell ID 1", COMMITTED)
        .calls("b", "wait", json!({ "cell_id": "1" }))
        .ended("exec-4", "cargo test", 101, FAILED)
        .prints("b", "completed", &printed);

    let expected = derived(&imported(&[&direct]));
    assert!(
        expected[0].contains(r#""lock.rs""#) && expected[0].contains("1a2b3c4"),
        "{expected:?}"
    );
    assert!(expected[1].contains("`cargo test` failed: “error: deadlock"), "{expected:?}");
    assert_ne!(expected[2], "0");
    for rollout in [direct, scripted].into_iter().flat_map(|it| [it.clone(), it.with_old_events()])
    {
        let world = imported(&[&rollout]);
        assert_eq!(derived(&world), expected);
        for word in ["sparrow", "make", "commit", "cargo", "walrus", "1a2b3c4"] {
            only_hit(&world, word);
        }
        let shown = world.hoarder(&["show", &rollout.id()]).to_string();
        assert_eq!(shown.matches("walrus").count(), 1, "{shown}");
        assert_eq!(shown.matches("→ exec_command cargo test").count(), 1, "{shown}");
    }
}

#[test]
fn a_script_keeps_its_own_output_and_reports_other_tools_and_a_refused_patch() {
    let result = json!({ "content": [{ "type": "text", "text": "no heron" }], "isError": true });
    let refusal = format!(
        "Script error:\napply_patch verification failed: Failed to find expected lines in {CWD}/a.rs:\nzz"
    );
    let rollout = (asked().sends("a", "exec", "text(await tools.mcp__birds__lookup({}))"))
        .completed(
            json!({ "type": "McpToolCall", "id": "exec-1", "tool": "lookup", "result": result }),
        )
        .prints("a", "completed", &format!("{result}\none egret"))
        .sends("b", "exec", "await tools.apply_patch(load('patch'))")
        .prints("b", "failed", &refusal);
    let world = imported(&[&rollout]);
    assert_eq!(only_hit(&world, "heron")["tool"], "lookup");
    assert_eq!(only_hit(&world, "egret")["tool"], "exec");
    assert_eq!(only_hit(&world, "verification")["tool"], "apply_patch");
    let [_, summary, _] = derived(&world);
    assert!(summary.contains("`apply_patch a.rs` failed") && summary.contains("`lookup` failed"));
    assert!(!summary.contains("`exec"), "{summary}");
}

#[test]
fn output_that_only_an_event_has_is_found_and_shown() {
    let (whole, cut) =
        ("first\nmiddle of a long output\nlast", "first\n…9 tokens truncated…\nlast");
    let start = asked().runs("a", "make");
    let before = start.clone().ended("a", "make", 0, whole).exits("a", 0, cut);
    let after = start.exits("a", 0, cut).ended("a", "make", 0, whole);
    for rollout in [before, after] {
        let world = imported(&[&rollout]);
        only_hit(&world, "first");
        std::fs::remove_file(world.path(rollout.path())).unwrap();
        let hit = only_hit(&world, "middle");
        let got = world.hoarder(&["get", &rollout.id(), hit["entryId"].as_str().unwrap()]);
        assert!(got.to_string().contains("middle of a long output"), "{got}");
    }
}

#[test]
fn a_command_that_was_left_running_ends_once_whether_or_not_the_model_asks() {
    let started = (asked().runs("a", "cargo test"))
        .gets("a", "Chunk ID: 1\nProcess running with session ID 7\nOutput:\nrunning\n");
    let ends = |rollout: Rollout| rollout.ended("a", "cargo test", 101, FAILED);
    let asks = |rollout: Rollout| rollout.calls("b", "write_stdin", json!({ "session_id": 7 }));
    let learns = |rollout: Rollout| rollout.exits("b", 101, "error: deadlock in walrus\n");
    for rollout in [
        ends(started.clone()),
        learns(asks(ends(started.clone()))),
        learns(ends(asks(started.clone()))),
        ends(learns(asks(started))),
    ] {
        let world = imported(&[&rollout]);
        only_hit(&world, "walrus");
        only_hit(&world, "cargo");
        let [_, summary, _] = derived(&world);
        assert!(!summary.contains("write_stdin"), "{summary}");
        assert!(summary.contains("`cargo test` failed: “error: deadlock"), "{summary}");
    }
}

#[test]
fn a_patch_and_the_commands_around_it_each_count() {
    let patch = format!("apply_patch <<'EOF'\n{PATCH}\nEOF");
    let steps = "git commit -am Lock && cargo test";
    for (command, output, is_changed) in [
        (format!("{patch}\n{steps}"), format!("{APPLIED}{COMMITTED}{FAILED}"), true),
        (format!("{steps}\n{patch}"), format!("{COMMITTED}{FAILED}{APPLIED}"), true),
        (format!("{patch}\n{steps}"), format!("Invalid patch\n{COMMITTED}{FAILED}"), false),
    ] {
        let direct = asked().runs("a", &command).exits("a", 101, &output);
        let scripted = (asked().sends("a", "exec", "await tools.exec_command(load('x'))"))
            .ended("exec-1", &command, 101, &output);
        for rollout in [direct, scripted] {
            let world = imported(&[&rollout]);
            only_hit(&world, "cargo");
            only_hit(&world, "sparrow");
            let [facts, summary, _] = derived(&world);
            assert_eq!((facts.contains("lock.rs"), facts.contains("1a2b3c4")), (is_changed, true));
            assert!(summary.contains(&format!("`{steps}` failed")), "{summary}");
        }
    }
}

#[test]
fn a_subagents_copy_and_a_reviews_events_add_no_hit() {
    let parent =
        (asked().sends("a", "exec", "text(await tools.exec_command({cmd: 'cargo test'}))"))
            .ended("exec-1", "cargo test", 101, FAILED)
            .prints("a", "completed", FAILED)
            .event(json!({ "type": "entered_review_mode" }))
            .ended("of-the-reviewer", "ls", 0, "kestrel");
    let with_events = Rollout::subagent(3, &parent, |_| true);
    let without = Rollout::subagent(4, &parent, |line| line["payload"]["type"] != "item_completed");
    let world = imported(&[&parent, &with_events, &without]);
    assert_eq!(only_hit(&world, "walrus")["sessionId"], parent.id());
    assert!(!json!(entries(&world, &parent)).to_string().contains("kestrel"));
}
