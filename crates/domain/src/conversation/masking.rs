//! Masks the secrets in the parts of a conversation.

use std::{collections::HashSet, mem};

use aho_corasick::{AhoCorasick, MatchKind};
use serde_json::Value;

use super::{Block, Body, Entry, Inspected, Model, Opening, Reply, Siblings, ToolCall};
use crate::secrets::MASK;

/// A secret this long is also masked wherever it is repeated without its context.
const MIN_REPEATED_BYTES: usize = 6;

/// Masks texts in place. Each method gives the number of masks, and a text without any stays as it is.
#[derive(Debug, Default)]
pub struct Masker {
    /// The secrets that it has recognised.
    found: HashSet<String>,
    /// If set, the masker masks only these secrets and looks for no others.
    repeats: Option<AhoCorasick>,
}

impl Masker {
    /// Notes a secret for [`repeats`](Self::repeats).
    pub fn remember(&mut self, secret: &str) {
        // Remembering a password such as `postgres` would mask that word in the whole session.
        let is_word = || secret.chars().skip(1).all(|c| c.is_lowercase() || "-_. ".contains(c));
        let is_number = || secret.len() < 8 && secret.bytes().all(|c| c.is_ascii_digit());
        if secret.len() >= MIN_REPEATED_BYTES && !is_word() && !is_number() {
            self.found.insert(secret.into());
        }
    }

    /// A masker for every repeat of the secrets that this one has found, if it found any.
    pub fn repeats(self) -> Option<Self> {
        let mut builder = AhoCorasick::builder();
        let repeats = builder.match_kind(MatchKind::LeftmostLongest).build(&self.found).ok();
        (!self.found.is_empty()).then(|| Self { repeats, ..Self::default() })
    }

    /// Masks a text.
    pub fn text(&mut self, text: &mut String) -> usize {
        self.value(None, "", text)
    }

    /// Masks a model's name, which can be an address.
    pub fn model(&mut self, model: &mut Option<Model>) -> usize {
        model.as_mut().map_or(0, |model| self.each(&mut model.provider) + self.text(&mut model.id))
    }

    /// Masks a session's header.
    pub fn opening(&mut self, opening: &mut Opening) -> usize {
        let Opening { cwd, parent, branch, model, effort, .. } = opening;
        self.each([cwd, parent, branch, effort].into_iter().flatten()) + self.model(model)
    }

    /// Masks all that an entry says. Ids stay as they are.
    pub fn entry(&mut self, entry: &mut Entry) -> usize {
        match &mut entry.body {
            Body::Prompt { content } => self.blocks(content),
            Body::Reply(Reply { content, model, response_model, error, .. }) => {
                self.blocks(content)
                    + self.model(model)
                    + self.each(response_model)
                    + self.each(error)
            }
            Body::ToolResult { tool: name, content, .. }
            | Body::Note { source: name, content, .. } => self.each(name) + self.blocks(content),
            Body::Command { command, output, .. } => self.each([command, output]),
            Body::System { content, sections, tools_added, .. } => {
                let tools =
                    tools_added.iter_mut().map(|tool| self.json(None, "", &mut tool.definition));
                tools.sum::<usize>()
                    + self.blocks(content)
                    + self.each(sections.iter_mut().flat_map(|(_, text)| text))
            }
            Body::Compaction { summary, .. } | Body::BranchSummary { summary, .. } => {
                self.text(summary)
            }
            Body::ContextEdit { replacement, .. } => {
                replacement.as_deref_mut().map_or(0, |blocks| self.blocks(blocks))
            }
            Body::ModelChange { model } => self.model(model),
            Body::Spending { purpose, model } => self.each(purpose) + self.model(model),
            Body::EffortChange { effort: text }
            | Body::Label { label: text, .. }
            | Body::Name { name: text }
            | Body::Data { source: text }
            | Body::Unknown { role: text } => self.each(text),
        }
    }

    /// Masks an entry's JSON as its file has it.
    pub fn raw(&mut self, raw: &mut String) -> usize {
        // JSON that nests too deeply to be parsed is masked as plain text.
        let Ok(mut json) = serde_json::from_str(raw) else { return self.text(raw) };
        let count = self.json(None, "", &mut json);
        if count > 0 {
            *raw = json.to_string();
        }
        count
    }

    /// Masks the arguments as JSON: their names reveal some secrets, and [`ToolCall::text`] has
    /// none.
    pub(super) fn call(&mut self, call: &mut ToolCall) -> usize {
        // A model that garbles a call can put its arguments into the tool's name.
        self.text(&mut call.name) + self.json(None, "", &mut call.arguments)
    }

    fn each<'a>(&mut self, texts: impl IntoIterator<Item = &'a mut String>) -> usize {
        texts.into_iter().map(|text| self.text(text)).sum()
    }

    fn blocks(&mut self, blocks: &mut [Block]) -> usize {
        let mask = |block: &mut Block| match block {
            Block::Text { text } | Block::Injected { text } | Block::Thinking { text } => {
                self.text(text)
            }
            Block::ToolCall(call) => self.call(call),
            Block::Image { media_type: text } | Block::Other { kind: text } => self.each(text),
        };
        blocks.iter_mut().map(mask).sum()
    }

    fn json(&mut self, field: Option<&str>, lead: &str, value: &mut Value) -> usize {
        let (mut siblings, mut count) = (Siblings::default(), 0);
        match value {
            Value::String(text) => count = self.value(field, lead, text),
            Value::Number(number) => {
                let mut text = number.to_string();
                count = self.value(field, lead, &mut text);
                if count > 0 {
                    *value = text.into();
                }
            }
            Value::Array(items) => {
                for item in items {
                    count += self.json(field, siblings.lead(None), item);
                    item.as_str().inspect(|text| siblings.add(None, text));
                }
            }
            Value::Object(fields) => {
                for (mut name, mut value) in mem::take(fields) {
                    count += self.json(Some(&name), siblings.lead(Some(&name)), &mut value);
                    value.as_str().inspect(|text| siblings.add(Some(&name), text));
                    count += self.text(&mut name);
                    fields.insert(name, value);
                }
            }
            Value::Null | Value::Bool(_) => {}
        }
        count
    }

    fn value(&mut self, field: Option<&str>, lead: &str, text: &mut String) -> usize {
        if let Some(repeats) = &self.repeats {
            let count = repeats.find_iter(text.as_str()).count();
            if count > 0 {
                let mut masked = String::new();
                repeats.replace_all_with(text, &mut masked, |_, _, masked| {
                    masked.push_str(MASK);
                    true
                });
                *text = masked;
            }
            return count;
        }
        let inspected = Inspected::in_json(field, lead, text);
        inspected.values().for_each(|secret| self.remember(secret));
        let count = inspected.secrets.len();
        if count > 0 {
            *text = inspected.masked();
        }
        count
    }
}
