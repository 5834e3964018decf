//! Finds and masks secrets in the parts of a conversation.

use std::{borrow::Cow, mem};

use serde_json::Value;

use super::{Block, Body, Entry, Model, Opening, Reply, ToolCall};
use crate::{
    search::escape_length,
    secrets::{self, MASK, Secret},
};

/// The longest value that is a secret just because of its field's name.
const MAX_VALUE_BYTES: usize = 4096;
/// How many characters of its line stand before and after the mask in a preview.
const PREVIEW: (usize, usize) = (50, 30);

/// A text and the secrets in it.
#[derive(Debug)]
pub struct Inspected<'a> {
    /// The text without terminal codes, which can stand in the middle of a secret.
    pub text: Cow<'a, str>,
    /// Its secrets, in order.
    pub secrets: Vec<Secret>,
}

impl<'a> Inspected<'a> {
    /// Looks at a text, which may be the value of a JSON `field` such as `password`.
    pub fn of(field: Option<&str>, text: &'a str) -> Self {
        let text = without_codes(text);
        let mut secrets = secrets::find(&text);
        if let Some(field) = field.filter(|_| text.len() <= MAX_VALUE_BYTES && !text.contains('\n'))
        {
            let name = format!("\"{field}\": \"");
            // The name can tell only of a secret that starts the value.
            let found = secrets::find(&format!("{name}{text}\""));
            if let Some(named) = found.into_iter().find(|it| it.range.end > name.len()) {
                let within = |at: usize| at.saturating_sub(name.len()).min(text.len());
                let mut range = within(named.range.start)..within(named.range.end);
                let overlapped = secrets.iter().take_while(|it| it.range.start < range.end).count();
                for Secret { range: other, .. } in secrets.drain(..overlapped) {
                    range = range.start.min(other.start)..range.end.max(other.end);
                }
                secrets.splice(..0, (!range.is_empty()).then_some(Secret { range, ..named }));
            }
        }
        secrets.retain(|secret| text[secret.range.clone()] != *MASK);
        Self { text, secrets }
    }

    /// The text with every secret masked.
    pub fn masked(&self) -> String {
        secrets::mask(&self.text, &self.secrets)
    }

    /// The mask of the secret at `index`, with a little of its line up to any other secret.
    pub fn preview(&self, index: usize) -> String {
        let range = &self.secrets[index].range;
        let start = index.checked_sub(1).map_or(0, |before| self.secrets[before].range.end);
        let end = self.secrets.get(index + 1).map_or(self.text.len(), |after| after.range.start);
        let value = &self.text[range.clone()];
        // The value may stand beside it again, in a form that is not recognisable.
        let before = self.text[start..range.start].rsplit('\n').next().unwrap_or_default();
        let after = self.text[range.end..end].split('\n').next().unwrap_or_default();
        let (before, after) = (before.replace(value, MASK), after.replace(value, MASK));
        let before = match before.char_indices().nth_back(PREVIEW.0) {
            Some((cut, _)) => format!("…{}", &before[cut..]),
            None => before,
        };
        let after = match after.char_indices().nth(PREVIEW.1) {
            Some((cut, _)) => format!("{}…", &after[..cut]),
            None => after,
        };
        format!("{before}{MASK}{after}").split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

fn without_codes(text: &str) -> Cow<'_, str> {
    let is_code = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((at, code)) = rest.char_indices().find(|(_, c)| is_code(*c)) {
        plain.push_str(&rest[..at]);
        let length =
            if code == '\x1b' { escape_length(&rest.as_bytes()[at..]) } else { code.len_utf8() };
        rest = &rest[at + length..];
    }
    if rest.len() == text.len() { Cow::Borrowed(text) } else { Cow::Owned(plain + rest) }
}

/// Masks the secrets in `text`, and counts them. A text without any stays as it is.
pub fn mask_text(text: &mut String) -> usize {
    mask_value(None, text)
}

fn mask_value(field: Option<&str>, text: &mut String) -> usize {
    let inspected = Inspected::of(field, text);
    let count = inspected.secrets.len();
    if count > 0 {
        *text = inspected.masked();
    }
    count
}

fn mask_each<'a>(texts: impl IntoIterator<Item = &'a mut String>) -> usize {
    texts.into_iter().map(mask_text).sum()
}

/// The same for JSON, which stays valid.
fn mask_json(field: Option<&str>, value: &mut Value) -> usize {
    match value {
        Value::String(text) => mask_value(field, text),
        Value::Number(number) => {
            let mut text = number.to_string();
            let count = mask_value(field, &mut text);
            if count > 0 {
                *value = text.into();
            }
            count
        }
        Value::Array(items) => items.iter_mut().map(|item| mask_json(field, item)).sum(),
        Value::Object(fields) => {
            let mut count = 0;
            for (mut name, mut value) in mem::take(fields) {
                count += mask_json(Some(&name), &mut value) + mask_text(&mut name);
                fields.insert(name, value);
            }
            count
        }
        Value::Null | Value::Bool(_) => 0,
    }
}

fn mask_blocks(blocks: &mut [Block]) -> usize {
    let mask = |block: &mut Block| match block {
        Block::Text { text } | Block::Thinking { text } => mask_text(text),
        Block::ToolCall(call) => call.mask(),
        Block::Image { media_type: text } | Block::Other { kind: text } => mask_each(text),
    };
    blocks.iter_mut().map(mask).sum()
}

impl ToolCall {
    /// Masks its secrets, and counts them. [`ToolCall::text`] lacks the arguments' names, by which
    /// some are known.
    pub(super) fn mask(&mut self) -> usize {
        // A model that garbles a call can put its arguments into the tool's name.
        mask_text(&mut self.name) + mask_json(None, &mut self.arguments)
    }
}

impl Model {
    /// Masks the secrets in its name, which can be an address, and counts them.
    pub fn mask(&mut self) -> usize {
        mask_each(&mut self.provider) + mask_text(&mut self.id)
    }
}

impl Opening {
    /// Masks its secrets, and counts them.
    pub fn mask(&mut self) -> usize {
        let Self { cwd, parent, model, effort, version: _, started_at: _ } = self;
        mask_each([cwd, parent, effort].into_iter().flatten())
            + model.as_mut().map_or(0, Model::mask)
    }
}

impl Entry {
    /// Masks the secrets in all that it says, and counts them. Ids stay as they are.
    pub fn mask(&mut self) -> usize {
        let of_model = |model: &mut Option<Model>| model.as_mut().map_or(0, Model::mask);
        match &mut self.body {
            Body::Prompt { content } => mask_blocks(content),
            Body::Reply(Reply { content, model, response_model, error, .. }) => {
                mask_blocks(content)
                    + of_model(model)
                    + mask_each(response_model)
                    + mask_each(error)
            }
            Body::ToolResult { tool: name, content, .. }
            | Body::Note { source: name, content, .. } => mask_each(name) + mask_blocks(content),
            Body::Command { command, output, .. } => mask_each([command, output]),
            Body::System { content, sections, tools_added, .. } => {
                let tools =
                    tools_added.iter_mut().map(|tool| mask_json(None, &mut tool.definition));
                let sections = sections.iter_mut().flat_map(|(_, text)| text);
                mask_blocks(content) + mask_each(sections) + tools.sum::<usize>()
            }
            Body::Compaction { summary, .. } | Body::BranchSummary { summary, .. } => {
                mask_text(summary)
            }
            Body::ContextEdit { replacement, .. } => {
                replacement.as_deref_mut().map_or(0, mask_blocks)
            }
            Body::ModelChange { model } => of_model(model),
            Body::Spending { purpose, model } => mask_each(purpose) + of_model(model),
            Body::EffortChange { effort: text }
            | Body::Label { label: text, .. }
            | Body::Name { name: text }
            | Body::Data { source: text }
            | Body::Unknown { role: text } => mask_each(text),
        }
    }

    /// The same for an entry's JSON as its file has it.
    pub fn mask_raw(raw: &mut String) -> usize {
        // It can nest too deeply to be parsed.
        let Ok(mut json) = serde_json::from_str(raw) else { return mask_text(raw) };
        let count = mask_json(None, &mut json);
        if count > 0 {
            *raw = json.to_string();
        }
        count
    }
}
