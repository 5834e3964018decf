//! Tells what a tool call does from its argument keys. Agents and their extensions use much the
//! same keys, so this also works for a custom tool.

use hoarder_domain::{
    conversation::{Action, Argument, CallFormat, DiffPart, Planning, ToolCall, is_hoarder_tool},
    is_among,
};
use serde_json::Value;

use super::{patch, planning};

/// The keys of an old text and of the text that replaces it.
const REPLACEMENTS: [(&str, &str); 6] = [
    ("oldText", "newText"),
    ("old_text", "new_text"),
    ("oldString", "newString"),
    ("old_string", "new_string"),
    ("old_str", "new_str"),
    ("before", "after"),
];
/// The keys of a file's whole new content.
const CONTENTS: [&str; 3] = ["content", "contents", "file_text"];
/// The other keys that make a call with a path an edit.
const EDITS: [&str; 5] = ["edits", "new_source", "code_edit", "patch", "diff"];
/// What the `command` of a tool that both views and edits files can be.
const EDITOR_COMMANDS: &str = "view create write str_replace insert undo_edit";

/// A call that is read by the common keys.
pub fn tool_call(id: Option<String>, name: String, arguments: Value) -> ToolCall {
    ToolCall { id, name, arguments, format: &CommonKeys { is_searched: true } }
}

/// Leaves a call out of searches, because they find the script that made it.
pub fn leave_to_script(call: &mut ToolCall) {
    call.format = &CommonKeys { is_searched: false };
}

#[derive(Debug)]
struct CommonKeys {
    is_searched: bool,
}

impl CallFormat for CommonKeys {
    fn action(&self, call: &ToolCall) -> Action {
        if is_hoarder_tool(&call.name) {
            return Action::AskHoarder;
        }
        if let Some(path) = call.path() {
            let keys = REPLACEMENTS.into_iter().flat_map(|(old, new)| [old, new]);
            // A search's `before` and `after` count lines of context.
            let is_given = |key| call.arguments.get(key).is_some_and(|value| !value.is_number());
            if keys.chain(CONTENTS).chain(EDITS).any(is_given) {
                return Action::Edit { paths: vec![path.into()] };
            }
            let name = call.name.to_lowercase();
            if name.contains("read") || name.contains("view") || call.arguments["command"] == "view"
            {
                return Action::Read { path: path.into() };
            }
        }
        match patch::paths(call).or_else(|| tagged_paths(call)) {
            Some(paths) => Action::Edit { paths },
            None => call.command().map_or(Action::Other, Action::of_command),
        }
    }

    fn argument<'a>(&self, call: &'a ToolCall, meaning: Argument) -> Option<&'a str> {
        let is_editor = || {
            call.arguments["command"].as_str().is_some_and(|it| is_among(EDITOR_COMMANDS, it))
                && call.path().is_some()
        };
        let keys: &[&str] = match meaning {
            Argument::Command if is_editor() => &[],
            Argument::Command => &["command", "cmd", ToolCall::AWAITED],
            Argument::Path => &[
                "path",
                "file_path",
                "filePath",
                "file",
                "filename",
                "notebook_path",
                "absolute_path",
                "target_file",
                "targetFile",
                "relativeWorkspacePath",
            ],
            Argument::Script if call.name == "exec" => &["input"],
            Argument::Script => &[],
            Argument::Folder => &["workdir", "cwd", "dir_path", "working_dir"],
            Argument::Content => &CONTENTS,
            Argument::Topic => &["pattern", "query", "url", "title", "description", "subject"],
        };
        keys.iter().find_map(|key| call.arguments.get(key)?.as_str())
    }

    fn diff(&self, call: &ToolCall) -> Vec<DiffPart> {
        let replacements = replacements(&call.arguments);
        if replacements.is_empty() { patch::diff(&call.text()) } else { replacements }
    }

    fn planning(&self, call: &ToolCall, result: Option<&str>) -> Option<Planning> {
        planning::of(call, result)
    }

    fn searchable_text(&self, call: &ToolCall) -> String {
        match call.argument(Argument::Script) {
            // Otherwise the letter of an escape would join the next word.
            Some(script) => script.replace(r"\\", " ").replace(r"\n", "\n").replace(r"\t", " "),
            None if self.is_searched => call.text(),
            None => String::new(),
        }
    }
}

/// The files of an edit of oh-my-pi's, which begins each one's changes with `[path#tag]`.
fn tagged_paths(call: &ToolCall) -> Option<Vec<String>> {
    let input = call.arguments["input"].as_str().filter(|_| call.name == "edit")?;
    let path =
        |line: &str| Some(line.strip_prefix('[')?.strip_suffix(']')?.rsplit_once('#')?.0.into());
    Some(input.lines().filter_map(path).collect())
}

fn replacements(arguments: &Value) -> Vec<DiffPart> {
    let edits = &arguments["edits"];
    // Some models send the list as a string.
    let parsed: Option<Value> = edits.as_str().and_then(|json| serde_json::from_str(json).ok());
    let edits = parsed.as_ref().unwrap_or(edits).as_array().into_iter().flatten();
    let replacement = |edit: &Value| {
        REPLACEMENTS.iter().find_map(|(old, new)| {
            let (old, new) = (edit[old].as_str()?.into(), edit[new].as_str()?.into());
            Some(DiffPart::Replacement { old, new })
        })
    };
    [arguments].into_iter().chain(edits).filter_map(replacement).collect()
}

#[cfg(test)]
mod tests {
    use hoarder_domain::conversation::{Billing, Block, Body, Entry, FileChange, Link, Masker};
    use serde_json::json;

    use super::*;

    const PATCH: &str = "*** Begin Patch\n*** Update File: a.rs\n*** Move to: b.rs\n@@\n same\n-old\n+new\n*** End Patch";

    fn call(name: &str, arguments: Value) -> ToolCall {
        tool_call(None, name.into(), arguments)
    }

    fn replacement(old: &str, new: &str) -> DiffPart {
        DiffPart::Replacement { old: old.into(), new: new.into() }
    }

    #[test]
    fn each_agents_calls_have_their_action() {
        let run = |command: &str, only_looks| Action::Run { command: command.into(), only_looks };
        let edit = |paths: &[&str]| Action::Edit {
            paths: paths.iter().map(|&path| path.into()).collect(),
        };
        let commit = "git commit -m x";
        for (name, arguments, action) in [
            ("bash", json!({ "command": "make" }), run("make", false)),
            ("exec_command", json!({ "cmd": "git log" }), run("git log", true)),
            ("write_stdin", json!({ ToolCall::AWAITED: "make" }), run("make", false)),
            ("Bash", json!({ "command": commit }), Action::Commit { command: commit.into() }),
            ("Read", json!({ "file_path": "a.rs" }), Action::Read { path: "a.rs".into() }),
            ("write", json!({ "path": "a.rs", "content": "" }), edit(&["a.rs"])),
            ("Edit", json!({ "file_path": "a.rs", "old_string": "x" }), edit(&["a.rs"])),
            ("apply_patch", json!({ "input": PATCH }), edit(&["a.rs", "b.rs"])),
            ("search_archive", json!({ "query": "x" }), Action::AskHoarder),
            ("bash", json!({ "command": "hoarder search x" }), Action::AskHoarder),
            ("grep", json!({ "pattern": "x", "path": "src" }), Action::Other),
            ("grep", json!({ "pattern": "x", "path": "src", "before": 2 }), Action::Other),
            ("edit", json!({ "path": "a.rs", "before": "x", "after": "y" }), edit(&["a.rs"])),
            ("edit", json!({ "input": "[a.rs#1F2E]\n+x" }), edit(&["a.rs"])),
            (
                "text_editor",
                json!({ "command": "view", "path": "a.rs" }),
                Action::Read { path: "a.rs".into() },
            ),
            ("text_editor", json!({ "command": "undo_edit", "path": "a.rs" }), Action::Other),
            ("edit", json!("garbled"), Action::Other),
        ] {
            assert_eq!(call(name, arguments).action(), action, "{name}");
        }
    }

    #[test]
    fn replacements_and_patches_give_a_diff() {
        let edits = json!([{ "oldText": "a", "newText": "b" }]);
        for edits in [edits.to_string().into(), edits] {
            assert_eq!(call("edit", json!({ "edits": edits })).diff(), [replacement("a", "b")]);
        }
        let file = |change, path: &str| DiffPart::File { change, path: path.into() };
        assert_eq!(
            call("bash", json!({ "command": format!("apply_patch <<EOF\n{PATCH}\nEOF") })).diff(),
            [
                file(FileChange::Updated, "a.rs"),
                file(FileChange::MovedTo, "b.rs"),
                replacement("same\nold\n", "same\nnew\n")
            ]
        );
        assert_eq!(call("bash", json!({ "command": format!("cat <<EOF\n{PATCH}") })).diff(), []);
    }

    #[test]
    fn masking_an_entry_masks_its_actions_and_diffs() {
        let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
        let calls = [
            call("bash", json!({ "command": format!("deploy {token}") })),
            call("edit", json!({ "path": token, "oldText": "", "newText": token })),
        ];
        let content = calls.map(Block::ToolCall).into();
        let mut entry = Entry {
            id: "e".into(),
            id_is_made: false,
            origin: None,
            parent: Link::Root,
            kind: String::new(),
            at: None,
            usage: None,
            billing: Billing::default(),
            body: Body::Note { source: None, content, shown: true },
        };
        assert_eq!(Masker::default().entry(&mut entry), 3);
        let calls: Vec<_> = entry.calls().collect();
        assert_eq!(calls[0].action(), Action::of_command("deploy [secret]"));
        assert_eq!(calls[1].action(), Action::Edit { paths: vec!["[secret]".into()] });
        assert_eq!(calls[1].diff(), [replacement("", "[secret]")]);
    }
}
