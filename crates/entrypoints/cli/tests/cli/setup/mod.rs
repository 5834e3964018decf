//! `setup`, with stand-ins for the agents and the service managers.

mod agents;
mod files;
mod service;

use std::{
    collections::BTreeMap,
    fs::{self, Permissions},
    ops::Deref,
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
    process::Command,
};

use insta::assert_snapshot;
use serde_json::Value;

use crate::{
    fixtures::{file, session},
    world::{HOARDER, Ran, World},
};

/// A world whose `PATH` has only `bin/`, so that no real agent or service manager can be started.
struct Machine(World);

impl Deref for Machine {
    type Target = World;

    fn deref(&self) -> &World {
        &self.0
    }
}

impl Machine {
    fn new() -> Self {
        let world = World::new();
        fs::create_dir(world.path("bin")).unwrap();
        symlink(HOARDER, world.path("bin/hoarder")).unwrap();
        Self(world)
    }

    /// Installs a program that notes its arguments, and then runs `script`.
    fn stand_in(&self, name: &str, script: &str) {
        let log = self.path("calls");
        let text = format!("#!/bin/sh\necho {name} \"$@\" >>'{}'\n{script}\n", log.display());
        // Written by another process, since a file that this one has open for writing cannot be run.
        let write =
            ["-c", "printf %s \"$1\" >\"$0\" && chmod +x \"$0\"", &format!("bin/{name}"), &text];
        self.run(&mut self.command("sh", &write)).exits(0);
    }

    /// The stand-ins' calls since the last look.
    fn calls(&self) -> String {
        let calls = fs::read_to_string(self.path("calls")).unwrap_or_default();
        self.write("calls", "");
        self.anonymous(&calls)
    }

    fn anonymous(&self, text: &str) -> String {
        text.replace(self.path("home").parent().unwrap().to_str().unwrap(), "$WORLD")
    }

    fn command_with(&self, args: &[&str]) -> Command {
        let mut command = self.command(HOARDER, args);
        command.env("PATH", self.path("bin"));
        command
    }

    fn hoarder(&self, args: &[&str]) -> Ran {
        self.run(&mut self.command_with(args))
    }

    /// Runs `setup --yes` with more arguments, and gives `name action` for each step.
    #[track_caller]
    fn setup(&self, args: &[&str], exit: i32) -> Vec<String> {
        let report =
            self.hoarder(&[&["setup", "--yes", "--json"], args].concat()).exits(exit).json();
        named(&report["steps"], "action")
    }

    /// `name state` for each connection in `status`.
    fn states(&self) -> Vec<String> {
        named(&self.hoarder(&["status", "--json"]).json()["connections"], "state")
    }

    /// Moves the link on `PATH` away, so that the program has another path.
    fn move_program(&self) {
        fs::remove_file(self.path("bin/hoarder")).unwrap();
    }

    fn settings(&self, name: &str) -> Value {
        serde_json::from_str(&self.anonymous(&self.read(name))).unwrap()
    }

    fn set_mode(&self, name: &str, mode: u32) {
        fs::set_permissions(self.path(name), Permissions::from_mode(mode)).unwrap();
    }

    /// Everything below `folder`, with its mode and its text. A link has the mode of a link.
    fn tree(&self, folder: &str) -> BTreeMap<PathBuf, (u32, String)> {
        let describe = |path: &Path| {
            let mode = path.symlink_metadata().unwrap().permissions().mode();
            (path.to_owned(), (mode, fs::read_to_string(path).unwrap_or_default()))
        };
        let entries = walkdir::WalkDir::new(self.path(folder)).into_iter();
        entries.map(|entry| describe(entry.unwrap().path())).collect()
    }
}

fn named(items: &Value, field: &str) -> Vec<String> {
    let text = |item: &Value| {
        let name = item["source"].as_str().unwrap_or("watcher");
        format!("{name} {}", item[field].as_str().unwrap())
    };
    items.as_array().unwrap().iter().map(text).collect()
}

/// A machine with a session of Pi, Codex on `PATH`, Cursor's folder and systemd.
fn typical() -> Machine {
    let machine = Machine::new();
    machine.write(file("one"), session("one", &["hello"]));
    fs::create_dir_all(machine.path("home/.cursor/chats")).unwrap();
    machine.stand_in("codex", "");
    machine.stand_in("systemctl", "");
    machine
}

#[test]
fn without_a_terminal_it_shows_the_plan_and_changes_nothing() {
    let machine = typical();
    let before = [machine.tree("home"), machine.tree("agent")];
    assert_snapshot!(machine.hoarder(&["setup"]), @"
    This will archive the sessions of Pi and Cursor in $WORLD/agent/session-hoarder, and:
      Pi       by hand: install the extension with `npm run prepare && pi install .` in Hoarder's checkout
      Codex    run `codex mcp add hoarder --env 'PI_CODING_AGENT_DIR=$WORLD/agent' -- $WORLD/bin/hoarder mcp`
      Cursor   add the MCP server to $WORLD/home/.cursor/mcp.json
      Watcher  install and start the service $WORLD/home/.config/systemd/user/hoarder.service
    A connected agent can send parts of any archived session to its model. Secrets are masked, but some are missed
    Nothing was changed; --yes goes ahead without asking
    [exit status: 2]
    ");
    assert_eq!(machine.hoarder(&["setup", "--json"]).exits(2).json()["applied"], false);
    assert_eq!([machine.tree("home"), machine.tree("agent")], before);
    assert_eq!(machine.calls(), "systemctl --user show --property=Version\n".repeat(2));
}

#[cfg(target_os = "linux")]
#[test]
fn on_a_terminal_it_goes_by_the_answer() {
    use std::io::{BufRead, BufReader, Write};

    for (answer, exit) in [("n\n", 1), ("y\n", 0)] {
        let (machine, (mut screen, terminal)) = (typical(), crate::pty::terminal());
        screen.write_all(answer.as_bytes()).unwrap();
        let mut setup = machine.command_with(&["setup"]);
        machine.run(setup.stdin(terminal.try_clone().unwrap()).stderr(terminal)).exits(exit);
        drop(setup);
        let mut lines = BufReader::new(screen).lines().map_while(Result::ok);
        assert!(lines.any(|line| line.contains("add the MCP server to")));
        assert_eq!(machine.path("home/.cursor/mcp.json").exists(), exit == 0);
    }
}

#[test]
fn it_imports_and_connects_once_and_undo_leaves_only_the_archive() {
    let machine = typical();
    let before = machine.tree("home");
    assert_snapshot!(machine.hoarder(&["setup", "--yes"]), @"
    Archived 1 session (169 B new) in $WORLD/agent/session-hoarder
      Pi       by hand: install the extension with `npm run prepare && pi install .` in Hoarder's checkout
      Codex    added the MCP server to $WORLD/home/.codex/config.toml
      Cursor   added the MCP server to $WORLD/home/.cursor/mcp.json
      Watcher  installed and started the service $WORLD/home/.config/systemd/user/hoarder.service
    Restart any agent that is running. `hoarder setup --undo` undoes this
    [stderr]
    note: A connected agent can send parts of any archived session to its model. Secrets are masked, but some are missed
    warning: $WORLD/agent/sessions/--projects-widget--/one.jsonl: line 2: the file mixes linear and tree entries, and is read in order
    [exit status: 0]
    ");
    machine.calls();
    let status = machine.hoarder(&["status"]).exits(0).to_string();
    assert_snapshot!(status[status.find("Agents").unwrap()..], @"
    Agents     codex, cursor connected
               pi not connected; `hoarder setup` says what to do by hand
    Service    $WORLD/home/.config/systemd/user/hoarder.service is installed
    [exit status: 0]
    ");
    assert_eq!(machine.calls(), "");
    assert!(!machine.path("agent/session-hoarder.json").exists());

    let after = [machine.tree("home"), machine.tree("agent/session-hoarder/decisions")];
    let steps = ["pi manual", "codex unchanged", "cursor unchanged", "watcher unchanged"];
    assert_eq!(machine.setup(&[], 0), steps);
    assert_eq!(machine.calls().replace("systemctl --user show --property=Version\n", ""), "");
    machine.hoarder(&["setup", "--undo"]).exits(2);
    assert_eq!([machine.tree("home"), machine.tree("agent/session-hoarder/decisions")], after);

    assert_snapshot!(machine.hoarder(&["setup", "--undo", "--yes"]), @"
      Codex    removed the MCP server from $WORLD/home/.codex/config.toml
      Cursor   removed the MCP server from $WORLD/home/.cursor/mcp.json
      Watcher  removed the service $WORLD/home/.config/systemd/user/hoarder.service
    The archive is still in $WORLD/agent/session-hoarder
    [exit status: 0]
    ");
    assert_eq!(machine.tree("home"), before);
    assert_eq!(machine.json(&["sessions"])[0]["id"], "one");
    let again = machine.hoarder(&["setup", "--undo"]).exits(0);
    assert_eq!(again.output.stdout, b"Setup has added nothing\n");
}

#[test]
fn a_damaged_record_is_named_and_its_entry_is_left() {
    let machine = typical();
    machine.setup(&["--no-service"], 0);
    let records = machine.tree("agent/session-hoarder/decisions/setup");
    let (path, _) = records.iter().find(|(_, (_, text))| text.contains("cursor")).unwrap();
    machine.write(path, "{");
    assert!(machine.states().contains(&"cursor unreadable".into()));
    let undo = machine.hoarder(&["setup", "--undo", "--yes"]).exits(2).to_string();
    assert!(undo.contains(path.file_name().unwrap().to_str().unwrap()), "{undo}");
    assert!(machine.path("home/.cursor/mcp.json").exists());
    assert!(!machine.path("home/.codex").exists());
}
