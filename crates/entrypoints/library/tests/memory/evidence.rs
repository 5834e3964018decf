//! What other sessions say for or against a memory.

use serde_json::{Value, json};

use crate::{
    mind::*,
    script::{call, result, user, with},
    support::World,
};

fn ran(command: &str, day: u8) -> [Value; 2] {
    let at = json!({ "timestamp": format!("2026-04-0{day}T10:00:00.000Z") });
    [call("bash", json!({ "command": command })), with(result("bash", "ok"), at)]
}

#[tokio::test]
async fn an_unusual_command_is_a_procedure_once_another_session_of_the_project_runs_it() {
    let (world, command) = (World::new(), "go test -race ./...");
    let parent = world.script("a", &ran(command, 1));
    world.fork(&parent, "fork", &ran(command, 1));
    world.script_in(&world.folder("other"), "b", &ran(command, 2));
    assert_eq!(world.learn().await.memories, 0);
    assert_eq!(world.recall("race").await, []);

    world.script("c", &ran(command, 3));
    assert_eq!(world.learn().await.new, 1);
    assert_eq!(world.recalled("race").await, [command]);
}

/// The procedures of a project that has one session for each command, in alphabetical order.
async fn procedures(commands: &[&str]) -> Vec<String> {
    let world = World::new();
    for (command, day) in commands.iter().zip(1..) {
        world.script(&format!("s{day}"), &ran(command, day));
    }
    world.learn().await;
    let mut procedures = world.recalled("").await;
    procedures.sort();
    procedures
}

#[tokio::test]
async fn variants_of_a_command_are_evidence_for_each_other_and_one_of_them_is_shown() {
    let command = "go test -race ./...";
    for variant in [
        "go test -race ./... 2>&1 | tail -5",
        "go test -race ./... > /tmp/out.log",
        "cd server && go test -race ./...",
        "go test -v -race -count=1 -timeout 5m ./...",
        "env GOCACHE=/tmp/cache go test -race ./...",
        "go test -race ./auth",
        "go test -race ./auth -run TestLogin",
    ] {
        assert_eq!(procedures(&[variant, command]).await, [command], "{variant}");
    }
    assert_eq!(procedures(&[command, "go test -short ./..."]).await, [""; 0]);
    let usual = "cargo clippy --quiet";
    assert_eq!(procedures(&[usual, "cargo clippy", usual]).await, [usual]);
}

#[tokio::test]
async fn a_plain_check_or_a_named_task_is_a_procedure_at_once() {
    let commands = ["cd web && npm run build", "go vet ./... && echo OK", "mise run fmt"];
    assert_eq!(procedures(&commands).await, [commands[0], "go vet ./...", commands[2]]);
}

#[tokio::test]
async fn a_command_for_one_test_or_one_that_may_not_have_passed_is_never_a_procedure() {
    for command in [
        "go test ./internal/auth",
        "go test ./... -run TestLogin",
        "npx vitest run src/login.test.ts",
        "cargo test parser",
        "cargo build || true ; cd /elsewhere && make",
        "npm run lint ; go env GOPATH",
        "npm run dev > dev.log &",
        "npm -v",
    ] {
        assert_eq!(procedures(&[command, command]).await, [""; 0], "{command}");
    }
    let suite = "go test -tags=integration ./e2e";
    assert_eq!(procedures(&[suite, suite]).await, [suite]);
}

#[tokio::test]
async fn a_rule_in_a_long_prompt_is_dropped_once_that_proves_to_be_a_template() {
    let (world, rule) = (World::new(), "Always score each finding.");
    let filled =
        |name| format!("Judge {name}. {}{rule}", "Weigh the evidence with care. ".repeat(12));
    world.script("a", &[user(&filled("the parser"))]);
    world.learn().await;
    assert_eq!(world.recalled("").await, [rule]);

    world.script("b", &[said_at(100, &filled("the lexer"))]);
    world.script("c", &[said_at(200, &filled("the printer"))]);
    assert_eq!(world.learn().await.memories, 0);
    assert_eq!(world.recall("score").await, []);
}

#[tokio::test]
async fn an_episode_that_an_older_release_forgot_stays_forgotten() {
    let mut failed = result("bash", "error: no rule for jobs");
    failed["message"]["isError"] = true.into();
    let edit = call("edit", json!({ "path": "Makefile", "oldText": "job:", "newText": "jobs:" }));
    let [make, passed] = ran("make", 1);
    let entries = [make.clone(), failed, edit, result("edit", "Done"), make, passed];
    let world = World::of(&entries).await;
    world.learn().await;
    let old =
        "`make` failed with “error: no rule for jobs”, and passed after a change to Makefile.";
    assert_eq!(world.recalled("jobs").await, [format!("{old}\nIt replaced “job:” with “jobs:”.")]);

    // A note with the old text has the old hash.
    let hash = world.note(old).await.said.hash;
    world.hoarder().forget(&hash.to_string()).await.unwrap();
    assert_eq!(world.recall("jobs").await, []);
}

#[tokio::test]
async fn the_steps_of_a_chain_that_an_older_release_forgot_stay_forgotten() {
    let chain = "cargo build && cargo clippy";
    let world = World::of(&ran(chain, 1)).await;
    assert_eq!(world.learn().await.memories, 2);
    let hash = world.note(chain).await.said.hash;
    world.hoarder().forget(&hash.to_string()).await.unwrap();
    assert_eq!(world.recall("cargo").await, []);
}

#[tokio::test]
async fn a_short_request_that_recurs_is_a_template_but_a_list_of_rules_is_not() {
    let world = World::new();
    for (id, at) in [("a", 100), ("b", 200), ("c", 300)] {
        let prompts = ["Judge the diff. Never explain scores.", &format!("{PNPM} {LOCKFILE}")];
        world.script(id, &prompts.map(|prompt| said_at(at, prompt)));
    }
    assert_eq!(world.learn().await.memories, 2);
    assert_eq!(world.recall("scores").await, []);
}
