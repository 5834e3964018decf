//! Code mode, in which the model calls `exec` with JavaScript that calls the other tools.
//!
//! Only events report those inner calls. A script usually spells out their arguments and prints
//! their output, so this module finds what would otherwise be shown or found twice.

use std::sync::LazyLock;

use hoarder_domain::conversation::{Block, ToolCall};
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::{
    calls::APPLY_PATCH,
    output::{Output, PATCH_REFUSED, Status},
    shown::{GAP, Shown},
};
use crate::sources::jsonl::{Recent, patch};

static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    let states = r"completed|failed|terminated|running with cell ID \S+";
    Regex::new(&format!(r"^Script ({states})\nWall time.*\nOutput:\n?")).expect("it is valid")
});
static PROCESS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""session_id": ?(\d{1,18})\b"#).expect("it is valid"));

#[derive(Default, Serialize, Deserialize)]
pub struct Scripts {
    /// The words of the last scripts. A command can outlast the script that started it.
    words: Recent<Shown, 8>,
    /// The output of the inner calls, which a script may still print.
    reported: Shown,
    /// A script has ended since the last inner call ended.
    is_printed: bool,
}

impl Scripts {
    /// Takes a script that the model has started.
    pub fn start(&mut self, script: &ToolCall) {
        if std::mem::take(&mut self.is_printed) {
            self.reported = Shown::default();
        }
        let mut shown = Shown::default();
        shown.add(words(&script.searchable_text()));
        self.words.put(String::new(), shown);
    }

    /// Takes the output of an inner call.
    pub fn report(&mut self, output: &str) {
        self.is_printed = false;
        self.reported.add(output.lines());
    }

    /// Whether a search for any word of an inner call finds the script that made it.
    pub fn spell_out(&self, call: &ToolCall) -> bool {
        let text = call.text();
        let written: Vec<_> = match call.name == APPLY_PATCH {
            true => patch::written(&text).flat_map(words).collect(),
            false => words(&text).collect(),
        };
        self.words.values().any(|script| written.iter().all(|word| script.has(word)))
    }

    /// If `output` is a script's, reduces it to what no inner call has reported and returns true.
    pub fn reduce(&mut self, output: &mut Output) -> bool {
        let Some(Block::Text { text }) = output.content.first_mut() else { return false };
        let Some((heading, [state])) = HEADING.captures(text).map(|found| found.extract()) else {
            return false;
        };
        let (state, printed) = (state.to_owned(), text[heading.len()..].to_owned());
        self.is_printed = !state.starts_with("running");
        (*text, output.status) = match &*state {
            "completed" => (printed, Status::Passed),
            "failed" => (printed, Status::Failed),
            _ => (format!("Script {state}\n{printed}"), Status::Unknown),
        };
        output.content.retain_mut(|block| {
            let Block::Text { text } = block else { return true };
            *text = self.reported.remove_from(text);
            !text.trim().is_empty() && !is_emptied_result(text)
        });
        true
    }
}

/// The processes that a script left running, each with the text that holds its output so far.
pub fn running(output: &Output) -> impl Iterator<Item = (&str, &str)> {
    output.content.iter().filter_map(|block| match block {
        Block::Text { text } => Some((PROCESS.captures(text)?.get(1)?.as_str(), text.as_str())),
        _ => None,
    })
}

/// If a failed patch stopped the script, takes the error out of `output`, as no event reports it.
/// Returns the file that the patch did not fit, and the error.
pub fn take_patch_error(output: &mut Output) -> Option<(String, String)> {
    let Some(Block::Text { text }) = output.content.last() else { return None };
    let error = text.strip_prefix("Script error:\n").filter(|it| it.starts_with(PATCH_REFUSED))?;
    let line = error.lines().next()?;
    let (_, path) = line.rsplit_once(" in ").or_else(|| line.split_once(" to update "))?;
    let path = path.split(": ").next()?.trim_end_matches(':');
    let found = path.contains(['/', '\\']).then(|| (path.to_owned(), error.to_owned()))?;
    output.content.pop();
    output.status = Status::Unknown;
    Some(found)
}

/// Whether `text` is what a finished command returns to a script, with nothing left of its output.
fn is_emptied_result(text: &str) -> bool {
    let output = text.rsplit_once(r#","output":""#).and_then(|(_, end)| end.strip_suffix("\"}"));
    text.starts_with(r#"{"chunk_id":"#)
        && text.matches("chunk_id").count() == 1
        && output == Some(GAP)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}
