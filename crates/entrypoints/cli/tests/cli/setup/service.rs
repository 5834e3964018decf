//! The watcher's service.

use std::{fs, os::unix::fs::symlink};

use insta::assert_snapshot;

use super::{HOARDER, Machine};

const UNIT: &str = "home/.config/systemd/user/hoarder.service";
const PLIST: &str = "home/Library/LaunchAgents/session-hoarder.plist";

/// Runs setup with the program in `folder`, and with that as a variable's value too.
fn set_up_from(machine: &Machine, folder: &str) {
    let folder = machine.path(folder);
    fs::create_dir(&folder).unwrap();
    symlink(HOARDER, folder.join("hoarder")).unwrap();
    let path = std::env::join_paths([folder.clone(), machine.path("bin")]).unwrap();
    let mut setup = machine.command_with(&["setup", "--yes"]);
    machine.run(setup.env("PATH", path).env("CODEX_HOME", folder)).exits(0);
}

#[test]
fn systemd_gets_a_unit_with_each_path_quoted() {
    let machine = Machine::new();
    machine.stand_in("systemctl", "");
    let mut lines = String::new();
    for folder in ["100%h a", r#"it's "$HOME" ${X} \n"#] {
        set_up_from(&machine, folder);
        let unit = machine.anonymous(&machine.read(UNIT));
        lines.extend(unit.split_inclusive('\n').filter(|line| line.starts_with('E')));
        // It reads the file, and talks to no running systemd.
        let mut verify = machine.command("systemd-analyze", &["verify", "--man=no", UNIT]);
        if let Ok(verified) = verify.output() {
            let complaints = String::from_utf8_lossy(&verified.stderr);
            assert!(!complaints.contains("hoarder.service"), "{complaints}");
        }
    }
    assert_snapshot!(lines, @r#"
    ExecStart="$WORLD/100%%h a/hoarder" watch
    Environment="CODEX_HOME=$WORLD/100%%h a"
    Environment="PI_CODING_AGENT_DIR=$WORLD/agent"
    ExecStart=/bin/sh -c 'exec "$$0" watch' "$WORLD/it's \"$$HOME\" $${X} \\n/hoarder"
    Environment="CODEX_HOME=$WORLD/it's \"$HOME\" ${X} \\n"
    Environment="PI_CODING_AGENT_DIR=$WORLD/agent"
    "#);
}

#[test]
fn systemd_starts_the_unit_and_undo_stops_it() {
    let machine = Machine::new();
    machine.stand_in("systemctl", "");
    assert_eq!(machine.setup(&[], 0), ["watcher add"]);
    assert_eq!(machine.setup(&["--undo"], 0), ["watcher remove"]);
    assert_snapshot!(machine.calls(), @"
    systemctl --user show --property=Version
    systemctl --user show --property=Version
    systemctl --user daemon-reload
    systemctl --user enable $WORLD/home/.config/systemd/user/hoarder.service
    systemctl --user restart hoarder.service
    systemctl --user stop hoarder.service
    systemctl --user disable hoarder.service
    systemctl --user daemon-reload
    ");
    assert_eq!(machine.tree("home").len(), 1);
}

#[test]
fn launchd_gets_a_plist_and_undo_unloads_it() {
    let machine = Machine::new();
    let script = r#"case "$1 $2" in
        bootstrap*) : >../loaded ;; bootout*) /bin/rm ../loaded ;; print*hoarder) [ -e ../loaded ] ;;
    esac"#;
    machine.stand_in("launchctl", script);
    set_up_from(&machine, "R&D <1>");
    assert_snapshot!(machine.anonymous(&machine.read(PLIST)), @r#"
    <?xml version="1.0" encoding="UTF-8"?>
    <plist version="1.0">
    <dict>
      <key>Label</key><string>session-hoarder</string>
      <key>ProgramArguments</key>
      <array><string>$WORLD/R&amp;D &lt;1&gt;/hoarder</string><string>watch</string></array>
      <key>EnvironmentVariables</key>
      <dict>
        <key>CODEX_HOME</key><string>$WORLD/R&amp;D &lt;1&gt;</string>
        <key>PI_CODING_AGENT_DIR</key><string>$WORLD/agent</string>
      </dict>
      <key>RunAtLoad</key><true/>
      <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
      <key>ThrottleInterval</key><integer>30</integer>
      <key>Nice</key><integer>10</integer>
    </dict>
    </plist>
    "#);
    assert!(machine.path("loaded").exists());
    assert_eq!(machine.setup(&["--undo"], 0), ["watcher remove"]);
    assert!(!machine.path("loaded").exists() && !machine.path("home/Library").exists());
}

#[test]
fn without_a_service_manager_it_says_how_to_run_the_watcher() {
    let machine = Machine::new();
    machine.stand_in("systemctl", "echo 'Failed to connect to bus' >&2; exit 1");
    let printed = machine.hoarder(&["setup", "--yes"]).exits(0).to_string();
    assert!(printed.contains("by hand: keep `hoarder watch` running"), "{printed}");
    assert_eq!(machine.tree("home").len(), 1);

    machine.calls();
    assert_eq!(machine.setup(&["--no-service"], 0), [""; 0]);
    assert_eq!(machine.calls(), "");
}

#[test]
fn a_start_or_a_stop_that_failed_is_tried_again() {
    let machine = Machine::new();
    machine.stand_in("systemctl", r#"[ "$2" != restart ]"#);
    assert_eq!(machine.setup(&[], 2), ["watcher failed"]);
    assert_eq!(machine.states(), ["watcher broken"]);
    machine.stand_in("systemctl", r#"[ "$2" != stop ]"#);
    assert_eq!(machine.setup(&[], 0), ["watcher update"]);
    assert_eq!(machine.setup(&["--undo"], 2), ["watcher failed"]);
    assert_eq!(machine.states(), ["watcher connected"]);
    machine.stand_in("systemctl", "");
    assert_eq!(machine.setup(&["--undo"], 0), ["watcher remove"]);
    assert_eq!(machine.tree("home").len(), 1);
}

#[test]
fn the_users_own_unit_is_left_alone() {
    let machine = Machine::new();
    machine.stand_in("systemctl", "");
    machine.write(UNIT, "[Service]\nExecStart=%h/.cargo/bin/hoarder watch\n");
    let before = machine.tree("home");
    assert_eq!(machine.setup(&[], 0), ["watcher keep"]);
    assert_eq!(machine.setup(&["--undo"], 0), [""; 0]);
    assert_eq!((machine.tree("home"), machine.states()), (before, vec!["watcher custom".into()]));
    assert!(machine.calls().lines().all(|call| call.ends_with("show --property=Version")));
}
