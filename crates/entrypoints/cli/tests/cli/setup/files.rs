//! What happens to the rest of an agent's settings.

use std::{fs, os::unix::fs::symlink};

use super::Machine;

const GEMINI: &str = "home/.gemini/settings.json";
const CODEX: &str = "home/.codex/config.toml";
const OPENCODE: &str = "home/.config/opencode/opencode.jsonc";

/// Whether `edited` is `text` with one piece inserted.
fn is_insertion(text: &str, edited: &str) -> bool {
    let same = text.bytes().zip(edited.bytes()).take_while(|(a, b)| a == b).count();
    edited.len() > text.len() && edited.as_bytes().ends_with(&text.as_bytes()[same..])
}

#[test]
fn a_file_that_an_agents_command_would_spoil_keeps_every_other_byte() {
    for (file, text) in [
        (GEMINI, "\u{feff}{\"ui\": {\"theme\": \"é\"}}"),
        (GEMINI, "{\r\n\t\"mcpServers\": {\r\n\t\t\"other\": {\"command\":\"x\"}\r\n\t}\r\n}\r\n"),
        (GEMINI, r#"{"mcpServers": {"other": {"command": "x", "args": ["--key=${TOKEN}"]}}}"#),
        (OPENCODE, "// mine\n{\n\n  \"share\": \"disabled\", /* why */\n  \"n\": 1.0,\n}\n"),
        (
            CODEX,
            "\u{feff}# mine\r\nmodel  =  'x' # why\r\n\r\n[mcp_servers.other]\r\ncommand = \"x\"\r\n",
        ),
        (CODEX, "model = \"x\"\r\n\r\n[features]\r\na = true\r\n\r\n# the end\r\n"),
    ] {
        let machine = Machine::new();
        machine.write(file, text);
        machine.set_mode(file, 0o640);
        let name =
            ["gemini", "codex", "opencode"].into_iter().find(|it| file.contains(it)).unwrap();
        machine.stand_in(name, "");
        let before = machine.tree("home");
        assert_eq!(machine.setup(&["--no-service"], 0), [format!("{name} add")]);
        let edited = machine.read(file);
        assert!(is_insertion(text, &edited), "{edited:?}");
        assert!(!text.contains('\r') || !edited.replace("\r\n", "").contains('\n'), "{edited:?}");
        assert_eq!(machine.states(), [format!("{name} connected")]);
        machine.setup(&["--undo"], 0);
        assert_eq!((machine.tree("home"), machine.calls()), (before, String::new()));
    }
}

#[test]
fn a_symlink_stays_a_symlink() {
    let machine = Machine::new();
    machine.stand_in("gemini", "");
    let target = machine.write("home/dotfiles/gemini.json", "{}\n");
    fs::create_dir(machine.path("home/.gemini")).unwrap();
    symlink("../dotfiles/gemini.json", machine.path(GEMINI)).unwrap();
    let before = machine.tree("home");
    machine.setup(&["--no-service"], 0);
    assert!(machine.path(GEMINI).is_symlink() && machine.read(target).contains("hoarder"));
    machine.setup(&["--undo"], 0);
    assert_eq!((machine.tree("home"), machine.calls()), (before, String::new()));
}

#[test]
fn a_mode_or_a_value_that_an_agents_command_got_wrong_is_corrected() {
    let machine = Machine::new();
    machine.write(GEMINI, "{}");
    machine.set_mode(GEMINI, 0o600);
    let wrong = r#"{"mcpServers": {"hoarder": {"command": "cut"}}}"#;
    let script =
        format!("/bin/rm .gemini/settings.json; umask 22; echo '{wrong}' >.gemini/settings.json");
    machine.stand_in("gemini", &script);
    machine.setup(&["--no-service"], 0);
    assert_eq!(machine.settings(GEMINI)["mcpServers"]["hoarder"]["command"], "$WORLD/bin/hoarder");
    assert_eq!(machine.tree("home")[&machine.path(GEMINI)].0 & 0o777, 0o600);
}

#[test]
fn a_file_that_cannot_be_edited_safely_is_not_changed() {
    for (text, mode, reason) in [
        ("{\"a\": ", 0o600, "it is not valid JSON"),
        ("[]", 0o600, "it is not a JSON object"),
        ("{\"mcpServers\": {}, \"mcpServers\": {\"b\": {}}}", 0o600, "more than once"),
        ("{}", 0o400, "it is read-only"),
    ] {
        let machine = Machine::new();
        machine.write(GEMINI, text);
        machine.set_mode(GEMINI, mode);
        let before = machine.tree("home");
        let printed = machine.hoarder(&["setup", "--yes", "--no-service"]).exits(2).to_string();
        assert!(printed.contains(reason) && printed.contains("By hand: add"), "{printed}");
        assert_eq!(machine.tree("home"), before);
    }
}

#[test]
fn a_file_that_setup_created_stays_once_the_user_has_added_to_it() {
    for (added, rest) in [
        ("\"$schema\": \"x\",", None),
        ("\"share\": \"disabled\",", Some("{\"share\": \"disabled\"\n}\n")),
        (" // mine", Some("{ // mine\n  \n}\n")),
    ] {
        let machine = Machine::new();
        fs::create_dir_all(machine.path("home/.local/share/opencode")).unwrap();
        machine.setup(&["--no-service"], 0);
        machine.write(OPENCODE, machine.read(OPENCODE).replacen('{', &format!("{{{added}"), 1));
        assert_eq!(machine.setup(&["--undo"], 0), ["opencode remove"]);
        assert_eq!(fs::read_to_string(machine.path(OPENCODE)).ok().as_deref(), rest);
        assert_eq!(machine.path("home/.config").exists(), rest.is_some());
    }
}
