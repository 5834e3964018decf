//! Ties together the calls, results and events of tools, so that each piece of output is read once.
//!
//! | An event reports | It becomes |
//! |---|---|
//! | A call that a script made | A call and a result |
//! | A call whose result is still to come | The text of that result, if it is longer |
//! | A command that was left running | A call that waits for it, and a result with the rest |
//! | A call whose result was cut | A second result with the rest |

use hoarder_domain::{
    Digest,
    conversation::{Argument, Block, Body, Reply, ToolCall},
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    calls::{self, APPLY_PATCH, Separated, patch_id},
    events::{Finished, relative},
    output::{Output, Status},
    part::Part,
    scripts::{self, Scripts},
    shown::Shown,
};
use crate::sources::jsonl::{
    Object, Recent, leave_to_script,
    patch::{BEGIN, END},
    tool_call,
};

/// How much of a command is remembered. Each call that waits for it gets a copy.
const MAX_COMMAND_BYTES: usize = 4096;

/// A *key* is the id of a call, or the number of a process once its command was left running.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Tools {
    /// The tools whose results are due, by call, each with its command.
    calls: Recent<(String, Option<String>), 64>,
    /// The commands that were left running, by process.
    running: Recent<String, 64>,
    /// The processes whose output the due calls ask for.
    polls: Recent<String, 64>,
    /// For each due call that also applies a patch, whether the patch is its first step.
    patches: Recent<bool, 64>,
    /// The keys that have had their result.
    answered: Recent<(), 64>,
    /// By key, what an event reported before the result came.
    early: Recent<(String, Status), 16>,
    /// By key, the lines of recent results whose output may be incomplete.
    partial: Recent<Shown, 16>,
    /// By process, the lines that have been shown.
    shown: Recent<Shown, 8>,
    scripts: Scripts,
}

impl Tools {
    /// Forgets what only mattered within a turn.
    pub fn end_turn(&mut self) {
        (self.early, self.scripts) = Default::default();
    }

    pub fn call(&mut self, item: &Object<'_>) -> Part {
        let call = calls::call(item);
        // Stored fingerprints cover only the patch of a command that starts with one.
        let text = calls::leading_patch(&call).as_ref().unwrap_or(&call).text();
        let origin = call.id.as_ref().map(|id| Digest::of_pair(id, &text));
        self.partial = Recent::default();
        if call.argument(Argument::Script).is_some() {
            self.scripts.start(&call);
        }
        let process = call.arguments["session_id"].as_i64().filter(|_| call.name == "write_stdin");
        let process = process.map(|number| number.to_string());
        let mut separated = Separated::of(call);
        // A command's status may come only with a poll, so a poll counts as running it.
        if let Some(command) = process.as_ref().and_then(|process| self.running.get(process)) {
            separated.call.arguments[ToolCall::AWAITED] = command.as_str().into();
        }
        let Separated { call, patch, patch_is_first } = &separated;
        if let Some(id) = &call.id {
            self.calls.put(id.clone(), (call.name.clone(), call.command().map(start_of)));
            if let Some(process) = process {
                self.polls.put(id.clone(), process);
            }
            if patch.is_some() {
                self.patches.put(id.clone(), *patch_is_first);
            }
        }
        Part::new(reply(separated.into_calls(), false), origin)
    }

    pub fn result(&mut self, item: &Object<'_>, cwd: Option<&str>) -> Vec<Part> {
        let call_id = item.name("call_id");
        let id = call_id.as_deref().unwrap_or_default();
        let origin = Digest::of_pair(id, &item.compact("output"));
        let (tool, command) = self.calls.take(id).unzip();
        let (mut output, mut parts) = (Output::of(item), Vec::new());
        if self.scripts.reduce(&mut output) {
            for (process, text) in scripts::running(&output) {
                self.show(process, |shown| shown.add_quoted(text));
            }
            if let Some((path, error)) = scripts::take_patch_error(&mut output) {
                parts.extend(refused_patch(id, relative(&path, cwd), error));
            }
        } else {
            self.settle(id, command.flatten(), &mut output);
        }
        if let Some(is_first) = self.patches.take(id) {
            parts.push(patch_result(id, origin, output.patch_status(is_first)));
        }
        parts.push(Part::new(output.into_result(call_id, tool), Some(origin)));
        parts
    }

    /// Reconciles the result of a direct call with its event, or prepares for a later event.
    fn settle(&mut self, id: &str, command: Option<String>, output: &mut Output) {
        let key = self.polls.take(id).unwrap_or_else(|| id.into());
        if let Some((text, status)) = self.early.take(&key) {
            if output.has_less_than(&text) {
                output.set_text(text);
            }
            if output.status == Status::Unknown && command.is_none() {
                output.status = status;
            }
        } else if let Some(shown) = self.shown.get(&key).filter(|_| command.is_none()) {
            // An event has reported the end of the command that this call asked about.
            output.set_text(shown.trim(&output.text()).into());
            output.status = Status::Unknown;
            self.shown.take(&key);
        }
        self.answered.put(id.into(), ());
        let Some(command) = command else { return };
        if let Status::Running(process) = &output.status {
            self.running.take(process);
            self.running.put(process.clone(), command);
            return self.show(process, |shown| shown.add(output.text().lines()));
        }
        if key != id {
            let Status::Exited(_) = output.status else { return };
            self.running.take(&key);
            self.answered.put(key.clone(), ());
        }
        let mut shown = self.shown.take(&key).unwrap_or_default();
        if output.may_lack_text() {
            shown.add(output.text().lines());
            self.partial.put(key, shown);
        }
    }

    /// The entries for an event. An event for an unknown call gives none unless it `is_own`.
    pub fn event(&mut self, finished: Finished, is_own: bool) -> Vec<Part> {
        let Finished { id, call, input, mut output, process } = finished;
        let (process, whole) = (process.unwrap_or_default(), output.text());
        if self.calls.get(&id).is_some() {
            self.early.put(id, (whole, output.status));
            return Vec::new();
        }
        let partial = self.partial.take(&id).or_else(|| self.partial.take(&process));
        if let Some(shown) = self.shown.take(&process) {
            output.set_text(shown.trim_start(&whole).into());
        }
        let origins = || Origins::of(&id, &input, &whole);

        if let Some(command) = self.running.take(&process) {
            if self.polls.values().any(|polled| *polled == process) {
                self.early.put(process, (output.text(), output.status));
                return Vec::new();
            }
            self.show(&process, |shown| shown.add(whole.lines()));
            let arguments = json!({ ToolCall::AWAITED: command });
            let wait = tool_call(Some(format!("{id}/end")), "wait".into(), arguments);
            return exchange(Separated::of(wait), output, origins());
        }
        if [&id, &process].iter().any(|key| self.answered.get(key).is_some()) {
            let rest = partial.map(|shown| shown.trim(&whole)).unwrap_or_default();
            if rest.is_empty() {
                return Vec::new();
            }
            let rest = Output::from_text(rest.into(), Status::Unknown);
            return vec![Part::new(
                rest.into_result(None, Some(call.name)),
                Some(origins().result),
            )];
        }
        if !is_own {
            return Vec::new();
        }
        self.scripts.report(&whole);
        let mut separated = Separated::of(call);
        for call in [&mut separated.call].into_iter().chain(&mut separated.patch) {
            if self.scripts.spell_out(call) {
                leave_to_script(call);
            }
        }
        exchange(separated, output, origins())
    }

    fn show(&mut self, process: &str, add: impl FnOnce(&mut Shown)) {
        let mut shown = self.shown.take(process).unwrap_or_default();
        add(&mut shown);
        self.shown.put(process.into(), shown);
    }
}

/// The digests of a call and its result. Both come from one line, and depend on no other line.
#[derive(Clone, Copy)]
struct Origins {
    call: Digest,
    result: Digest,
}

impl Origins {
    fn of(id: &str, input: &str, output: &str) -> Self {
        let call = Digest::of_pair(&format!("call {id}"), input);
        Self { call, result: Digest::of_pair(&call.to_string(), output) }
    }
}

/// The entries of a call that has no `response_item`, and of its result.
fn exchange(separated: Separated, output: Output, origins: Origins) -> Vec<Part> {
    let (id, tool) = (separated.call.id.clone(), separated.call.name.clone());
    let of_patch =
        separated.patch.as_ref().and(id.as_deref()).map(|id| {
            patch_result(id, origins.result, output.patch_status(separated.patch_is_first))
        });
    let call = Part::new(reply(separated.into_calls(), true), Some(origins.call));
    let result = Part::new(output.into_result(id, Some(tool)), Some(origins.result));
    [call].into_iter().chain(of_patch).chain([result]).collect()
}

/// A patch of the script `id` that did not fit the file at `path`.
fn refused_patch(id: &str, path: &str, error: String) -> Vec<Part> {
    let (id, patch) = (patch_id(id), format!("{BEGIN}\n*** Update File: {path}\n{END}"));
    let origins = Origins::of(&id, &error, "");
    let mut separated = Separated::of(calls::patch_call(Some(id), &patch));
    leave_to_script(&mut separated.call);
    exchange(separated, Output::from_text(error, Status::Failed), origins)
}

/// The result of a patch within the command `id`, whose own result has all the text.
fn patch_result(id: &str, of_command: Digest, status: Status) -> Part {
    let output = Output { content: Vec::new(), status };
    let origin = Digest::of_pair(APPLY_PATCH, &of_command.to_string());
    Part::new(output.into_result(Some(patch_id(id)), Some(APPLY_PATCH.into())), Some(origin))
}

fn reply(calls: Vec<ToolCall>, continues: bool) -> Body {
    let content = calls.into_iter().map(Block::ToolCall).collect();
    Body::Reply(Reply { content, continues, ..Reply::default() })
}

/// A long command is cut between words, since half a secret is not recognisable.
fn start_of(command: &str) -> String {
    if command.len() <= MAX_COMMAND_BYTES {
        return command.into();
    }
    let start = &command[..command.floor_char_boundary(MAX_COMMAND_BYTES)];
    start.trim_end_matches(|c: char| !c.is_whitespace()).into()
}
