//! Which agents are connected, by what means, and whose entries are left alone.

use std::fs;

use insta::assert_snapshot;
use serde_json::json;

use super::{HOARDER, Machine, named};

const CURSOR: &str = "home/.cursor/mcp.json";

#[test]
fn each_agent_with_a_command_is_asked_to_add_the_server() {
    let machine = Machine::new();
    for name in ["claude", "codex", "gemini", "opencode"] {
        machine.stand_in(name, r#"[ "$PWD" = "$HOME" ] && ! read -r line"#);
    }
    let mut setup = machine.command_with(&["setup", "--yes", "--no-service"]);
    let input = fs::File::open(machine.write("input", "typed\n")).unwrap();
    machine.run(setup.stdin(input)).exits(0);
    assert_snapshot!(machine.calls(), @"
    claude mcp add --scope user hoarder --env PI_CODING_AGENT_DIR=$WORLD/agent -- $WORLD/bin/hoarder mcp
    codex mcp add hoarder --env PI_CODING_AGENT_DIR=$WORLD/agent -- $WORLD/bin/hoarder mcp
    gemini mcp add --scope user --env PI_CODING_AGENT_DIR=$WORLD/agent hoarder $WORLD/bin/hoarder mcp
    opencode mcp add hoarder --env PI_CODING_AGENT_DIR=$WORLD/agent -- $WORLD/bin/hoarder mcp
    ");
    machine.setup(&["--undo"], 0);
    let calls = machine.calls();
    let mut calls: Vec<_> = calls.lines().collect();
    calls.sort_unstable();
    assert_eq!(calls, ["claude mcp remove --scope user hoarder", "codex mcp remove hoarder"]);
    assert_eq!(machine.tree("home").len(), 1);
}

#[test]
fn each_other_agent_gets_an_entry_in_its_own_form() {
    let machine = Machine::new();
    for folder in [
        ".qwen/projects",
        ".copilot/session-state",
        ".cursor/chats",
        ".cline/data/sessions",
        ".omp/agent/sessions",
        ".local/share/goose/sessions",
    ] {
        fs::create_dir_all(machine.path("home").join(folder)).unwrap();
    }
    machine.write("home/.local/share/crush/projects.json", "{}");
    let before = machine.tree("home");
    let printed = machine.hoarder(&["setup", "--yes", "--no-service"]).exits(0).to_string();
    assert!(printed.contains("`goose configure`") && printed.contains("`$WORLD/bin/hoarder mcp`"));

    let stdio = json!({ "type": "stdio" });
    for (file, table, mut entry) in [
        (".qwen/settings.json", "mcpServers", json!({})),
        (".copilot/mcp-config.json", "mcpServers", json!({ "type": "stdio", "tools": ["*"] })),
        (".cursor/mcp.json", "mcpServers", stdio.clone()),
        (".cline/data/settings/cline_mcp_settings.json", "mcpServers", json!({})),
        (".omp/agent/mcp.json", "mcpServers", json!({})),
        (".config/crush/crush.json", "mcp", stdio),
    ] {
        (entry["command"], entry["args"]) = (json!("$WORLD/bin/hoarder"), json!(["mcp"]));
        entry["env"] = json!({ "PI_CODING_AGENT_DIR": "$WORLD/agent" });
        assert_eq!(
            machine.settings(&format!("home/{file}")),
            json!({ table: { "hoarder": entry } })
        );
    }
    machine.setup(&["--undo"], 0);
    assert_eq!(machine.tree("home"), before);

    machine.write("home/.config/goose/config.yaml", "extensions:\n  hoarder:\n    type: stdio\n");
    assert!(machine.states().contains(&"goose connected".into()));
}

#[test]
fn the_variables_that_select_folders_are_passed_on_and_no_others() {
    let machine = Machine::new();
    machine.write("claude/.claude.json", "{}");
    let mut setup = machine.command_with(&["setup", "--yes", "--no-service"]);
    setup.envs([
        ("CLAUDE_CONFIG_DIR", "claude"),
        ("XDG_DATA_HOME", "~/data"),
        ("OMP_PROFILE", "work"),
    ]);
    setup.envs([
        ("AWS_SECRET_ACCESS_KEY", "dummy"),
        ("GEMINI_API_KEY", "dummy"),
        ("CODEX_HOME", ""),
    ]);
    machine.run(&mut setup).exits(0);
    let expected = json!({
        "CLAUDE_CONFIG_DIR": "$WORLD/claude",
        "OMP_PROFILE": "work",
        "PI_CODING_AGENT_DIR": "$WORLD/agent",
        "XDG_DATA_HOME": "$WORLD/home/data",
    });
    assert_eq!(machine.settings("claude/.claude.json")["mcpServers"]["hoarder"]["env"], expected);

    // Without the variable, Claude Code's command would change another file.
    machine.stand_in("claude", "");
    assert_eq!(machine.setup(&["--undo"], 0), ["claude remove"]);
    assert_eq!([machine.read("claude/.claude.json"), machine.calls()], ["{}", ""]);
}

#[test]
fn an_entry_that_the_user_made_or_changed_is_left_alone() {
    let machine = Machine::new();
    machine.write("home/.config/opencode/opencode.json", "{}");
    machine.write(
        "home/.config/opencode/opencode.jsonc",
        r#"{"mcp": {"hoarder": {"enabled": false}}}"#,
    );
    machine.write(CURSOR, "{}");
    assert_eq!(machine.setup(&["--no-service"], 0), ["opencode keep", "cursor add"]);
    machine.write(CURSOR, machine.read(CURSOR).replace("\"args\"", "\"timeout\": 5, \"args\""));
    let before = machine.tree("home");

    machine.move_program();
    assert_eq!(machine.states(), ["opencode custom", "cursor custom"]);
    assert_eq!(machine.setup(&["--no-service"], 0), ["opencode keep", "cursor keep"]);
    assert_eq!(machine.setup(&["--undo"], 0), ["cursor keep"]);
    assert_eq!(machine.tree("home"), before);
}

#[test]
fn an_entry_whose_program_has_moved_is_updated() {
    let machine = Machine::new();
    machine.stand_in("claude", "");
    machine.write(CURSOR, "{}");
    let before = machine.tree("home");
    machine.setup(&["--no-service"], 0);
    machine.calls();

    machine.move_program();
    assert_eq!(machine.states(), ["claude broken", "cursor broken"]);
    assert_eq!(machine.setup(&["--no-service"], 0), ["claude update", "cursor update"]);
    assert!(machine.calls().starts_with("claude mcp remove --scope user hoarder\nclaude mcp add"));
    let program = json!(fs::canonicalize(HOARDER).unwrap());
    assert_eq!(machine.settings(CURSOR)["mcpServers"]["hoarder"]["command"], program);
    assert_eq!(machine.states(), ["claude connected", "cursor connected"]);
    machine.setup(&["--undo"], 0);
    assert_eq!(machine.tree("home"), before);
}

#[test]
fn one_failure_does_not_stop_the_others() {
    let machine = Machine::new();
    machine.stand_in("claude", "echo 'not allowed here' >&2; exit 3");
    machine.write("home/.codex/config.toml", "model = \"x\"\nkey = \"dummy\n");
    machine.write("home/.gemini/settings.json", "{\"mcpServers\": []}");
    machine.write(CURSOR, "{}");
    assert_snapshot!(machine.hoarder(&["setup", "--yes", "--no-service"]), @r#"
    No sessions found: no agent has a session folder yet. To import another folder, run `hoarder import PATH`
      Claude Code  failed. By hand: add "hoarder" to "mcpServers" in $WORLD/home/.claude.json, as {"type":"stdio","command":"$WORLD/bin/hoarder","args":["mcp"],"env":{"PI_CODING_AGENT_DIR":"$WORLD/agent"}}
      Codex        failed. By hand: add this line under [mcp_servers] in $WORLD/home/.codex/config.toml: hoarder = { command = "$WORLD/bin/hoarder", args = ["mcp"], env = { PI_CODING_AGENT_DIR = "$WORLD/agent" } }
      Gemini CLI   failed. By hand: add "hoarder" to "mcpServers" in $WORLD/home/.gemini/settings.json, as {"command":"$WORLD/bin/hoarder","args":["mcp"],"env":{"PI_CODING_AGENT_DIR":"$WORLD/agent"}}
      Cursor       added the MCP server to $WORLD/home/.cursor/mcp.json
    Restart any agent that is running. `hoarder setup --undo` undoes this
    [stderr]
    note: A connected agent can send parts of any archived session to its model. Secrets are masked, but some are missed
    error: Claude Code: `claude mcp add --scope user hoarder --env 'PI_CODING_AGENT_DIR=$WORLD/agent' -- $WORLD/bin/hoarder mcp` failed (exit status: 3): not allowed here
    error: Codex: $WORLD/home/.codex/config.toml was not changed: it is not valid TOML: invalid basic string, expected `"` on line 2
    error: Gemini CLI: $WORLD/home/.gemini/settings.json was not changed: its "mcpServers" is not a table of servers
    hint: Make that command work, then run the same `hoarder setup` command again
    hint: Correct that file, then run the same `hoarder setup` command again
    [exit status: 2]
    "#);
    assert!(!machine.path("home/.claude.json").exists());

    machine.stand_in("claude", "");
    let steps = ["claude add", "codex failed", "gemini failed", "cursor unchanged"];
    assert_eq!(machine.setup(&["--no-service"], 2), steps);
}

#[test]
fn pis_extension_is_found_however_it_was_installed() {
    let machine = Machine::new();
    for folder in ["checkout", "agent/git/git.invalid/me/fork"] {
        machine.write(format!("{folder}/package.json"), r#"{"name": "pi-hoarder"}"#);
    }
    for (package, action) in [
        (json!("npm:pi-session-hoarder"), "pi manual"),
        (json!("../home"), "pi manual"),
        (json!("npm:pi-hoarder@file:/x.tgz"), "pi unchanged"),
        (json!({ "source": "../checkout" }), "pi unchanged"),
        (json!("git:git.invalid/me/fork@main"), "pi unchanged"),
    ] {
        machine.write("agent/settings.json", json!({ "packages": [package] }).to_string());
        let plan = machine.hoarder(&["setup", "--no-service", "--json"]).json();
        assert_eq!(named(&plan["steps"], "action"), [action], "{package}");
    }
}
