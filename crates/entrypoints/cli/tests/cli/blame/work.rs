//! A session that changes real files, and records that as its agent would.

use std::{fs, path::PathBuf};

use serde_json::{Value, json};

use super::repository::{MAIN, Repository};
use crate::claude::{self, with};

#[derive(Clone, Copy, PartialEq)]
pub enum Agent {
    Pi,
    Claude,
    Codex,
}

pub const AGENTS: [Agent; 3] = [Agent::Pi, Agent::Claude, Agent::Codex];

pub struct Work<'a> {
    repository: &'a Repository,
    agent: Agent,
    id: String,
    folder: String,
    lines: Vec<Value>,
}

impl Repository {
    pub fn session(&self, agent: Agent, number: usize, prompt: &str) -> Work<'_> {
        self.session_in(MAIN, agent, number, prompt)
    }

    pub fn session_in(&self, folder: &str, agent: Agent, number: usize, prompt: &str) -> Work<'_> {
        let id = format!("{number:08}-0000-7000-8000-000000000000");
        let (cwd, timestamp) = (self.world.path(folder), self.now().to_string());
        let git = json!({ "repository_url": "https://example.com/acme/widget.git" });
        let header = json!({ "id": id, "cwd": cwd, "timestamp": timestamp });
        let lines = match agent {
            Agent::Pi => vec![with(header, &json!({ "type": "session", "version": 3 }))],
            Agent::Claude => Vec::new(),
            Agent::Codex => {
                let meta = with(header, &json!({ "git": git }));
                vec![json!({ "timestamp": timestamp, "type": "session_meta", "payload": meta })]
            }
        };
        Work { repository: self, agent, id, folder: folder.into(), lines }.asked(prompt)
    }
}

impl Work<'_> {
    pub fn asked(self, prompt: &str) -> Self {
        self.message("user", prompt)
    }

    pub fn says(self, text: &str) -> Self {
        self.message("assistant", text)
    }

    pub fn reads(self, name: &str) -> Self {
        let (path, text) = (self.path(name), fs::read_to_string(self.path(name)).unwrap());
        match self.agent {
            Agent::Pi => self.calls("read", &json!({ "path": name }), &text, false),
            Agent::Claude => {
                let numbered = text.lines().zip(1..).map(|(line, at)| format!("{at:6}→{line}\n"));
                let shown = numbered.collect::<Vec<_>>().concat();
                self.calls("Read", &json!({ "file_path": path }), &shown, false)
            }
            Agent::Codex => self.ran(&format!("cat {name}"), &text, false),
        }
    }

    pub fn writes(self, name: &str, text: &str) -> Self {
        let path = self.repository.world.write(self.path(name), text);
        match self.agent {
            Agent::Pi => self.did("write", &json!({ "path": name, "content": text })),
            Agent::Claude => self.did("Write", &json!({ "file_path": path, "content": text })),
            Agent::Codex => {
                self.patches(&format!("Add File: {name}\n{}", marked('+', text)), false)
            }
        }
    }

    /// Replaces the first `old`. For Codex that must be whole lines.
    pub fn edits(self, name: &str, old: &str, new: &str) -> Self {
        let text = fs::read_to_string(self.path(name)).unwrap();
        assert!(text.contains(old), "{name} lacks {old}");
        fs::write(self.path(name), text.replacen(old, new, 1)).unwrap();
        self.records_edit(name, old, new, false)
    }

    pub fn records_edit(self, name: &str, old: &str, new: &str, failed: bool) -> Self {
        let (tool, arguments) = match self.agent {
            Agent::Pi => {
                ("edit", json!({ "path": name, "edits": [{ "oldText": old, "newText": new }] }))
            }
            Agent::Claude => (
                "Edit",
                json!({ "file_path": self.path(name), "old_string": old, "new_string": new }),
            ),
            Agent::Codex => {
                let hunk = marked('-', old) + &marked('+', new);
                return self.patches(&format!("Update File: {name}\n@@\n{hunk}"), failed);
            }
        };
        self.calls(tool, &arguments, if failed { "No such text" } else { "Done" }, failed)
    }

    pub fn runs(self, command: &str) -> Self {
        let world = &self.repository.world;
        let mut shell = world.command("sh", &["-c", command]);
        let ran = world.run(shell.current_dir(world.path(&self.folder))).output;
        self.ran(command, &String::from_utf8(ran.stdout).unwrap(), !ran.status.success())
    }

    pub fn commits(self, subject: &str) -> Self {
        self.repository.git_in(&self.folder, &["add", "-A"]);
        let output = self.repository.git_in(&self.folder, &["commit", "-m", subject]);
        self.ran(&format!("git add -A && git commit -m '{subject}'"), &output, false)
    }

    /// Ends the turn, and imports the session.
    pub fn ends(self, report: &str) {
        let Self { repository, agent, id, lines, .. } = self.says(report);
        let path = match agent {
            Agent::Pi => format!("agent/sessions/--widget--/{id}.jsonl"),
            Agent::Claude => format!("home/.claude/projects/-widget/{id}.jsonl"),
            Agent::Codex => {
                format!("home/.codex/sessions/2026/03/01/rollout-2026-03-01T10-00-00-{id}.jsonl")
            }
        };
        let lines: Vec<_> = lines.iter().map(|line| format!("{line}\n")).collect();
        repository.world.write(path, lines.concat());
        repository.world.json(&["import"]);
    }

    pub fn ran(self, command: &str, output: &str, failed: bool) -> Self {
        match self.agent {
            Agent::Pi => self.calls("bash", &json!({ "command": command }), output, failed),
            Agent::Claude => self.calls("Bash", &json!({ "command": command }), output, failed),
            Agent::Codex => self.calls("exec_command", &json!({ "cmd": command }), output, failed),
        }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.repository.world.path(&self.folder).join(name)
    }

    fn patches(self, change: &str, failed: bool) -> Self {
        let patch = format!("*** Begin Patch\n*** {change}*** End Patch");
        self.calls("apply_patch", &json!({ "input": patch }), "", failed)
    }

    fn did(self, tool: &str, arguments: &Value) -> Self {
        self.calls(tool, arguments, "Done", false)
    }

    fn calls(self, name: &str, arguments: &Value, output: &str, failed: bool) -> Self {
        let id = format!("call{}", self.lines.len());
        let [call, result] = match self.agent {
            Agent::Pi => [
                json!({ "role": "assistant", "content": [{ "type": "toolCall", "id": id, "name": name, "arguments": arguments }] }),
                json!({ "role": "toolResult", "toolCallId": id, "toolName": name, "content": [claude::text(output)], "isError": failed }),
            ],
            Agent::Claude => [
                json!({ "role": "assistant", "content": [{ "type": "tool_use", "id": id, "name": name, "input": arguments }] }),
                json!({ "role": "user", "content": [{ "type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed }] }),
            ],
            Agent::Codex => [
                json!({ "type": "function_call", "call_id": id, "name": name, "arguments": arguments.to_string() }),
                json!({ "type": "function_call_output", "call_id": id, "output": format!("Chunk ID: 1\nProcess exited with code {}\nOutput:\n{output}", u8::from(failed)) }),
            ],
        };
        self.line(&call).line(&result)
    }

    fn message(self, role: &str, text: &str) -> Self {
        let message = match self.agent {
            Agent::Codex => {
                json!({ "type": "message", "role": role, "content": [{ "type": "input_text", "text": text }] })
            }
            _ => json!({ "role": role, "content": [claude::text(text)] }),
        };
        self.line(&message)
    }

    fn line(mut self, message: &Value) -> Self {
        let (at, first) = (self.lines.len(), usize::from(self.agent == Agent::Pi));
        let (id, parent) = (format!("e{at}"), (at > first).then(|| format!("e{}", at - 1)));
        let line = match self.agent {
            Agent::Pi => {
                json!({ "type": "message", "id": id, "parentId": parent, "message": message })
            }
            Agent::Claude => {
                json!({ "type": message["role"], "uuid": id, "parentUuid": parent, "sessionId": self.id, "cwd": self.repository.world.path(&self.folder), "message": message })
            }
            Agent::Codex => json!({ "type": "response_item", "payload": message }),
        };
        self.lines.push(with(line, &json!({ "timestamp": self.repository.now().to_string() })));
        self
    }
}

fn marked(mark: char, text: &str) -> String {
    Vec::from_iter(text.lines().map(|line| format!("{mark}{line}\n"))).concat()
}
