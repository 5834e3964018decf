//! Folds: one-line summaries that open to show their content.

use maud::{Markup, html};
use session_hoarder::{Block, Body, Entry, SLASH_COMMAND};

use super::{
    output::output,
    record::Record,
    text::{Highlighter, clip, markdown, one_line, plain},
    tools,
    view::{Part, View},
};

/// The most of one text that a page shows. The rest is a link away.
pub const MAX_BYTES: usize = 100_000;
/// The most blocks or sections in one fold.
const MAX_PIECES: usize = 50;
pub const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

pub struct Fold {
    pub part: Part,
    pub class: &'static str,
    pub label: String,
    pub about: String,
    /// The badges at the end of its line.
    pub marks: Markup,
}

impl Fold {
    pub fn new(part: Part, label: &str, about: &str) -> Self {
        let (label, about) = (one_line(label), one_line(about));
        Self { part, class: "note", label, about, marks: html! {} }
    }

    /// What the script remembers it by.
    fn name(&self, view: &View) -> String {
        let Part { at, block, .. } = self.part;
        format!("{at} {} {}", block.map_or(0, |block| block + 1), clip(view.name_of(at), 40))
    }

    pub fn show(&self, view: &View, is_open: bool) -> Markup {
        html! {
            details.fold.(self.class) open[is_open] data-fold=(self.name(view)) {
                summary data-stop { bdi.label { (self.label) } bdi.about { (self.about) } (self.marks) }
                div.inside data-load=(view.link_for("/session/part", self.part)) {
                    @if is_open { (inside(view, self.part, &Record::default(), &Highlighter::off())) }
                    @else { a.pending href=(view.link_to(self.part.at)) { "Show" } }
                }
            }
        }
    }
}

/// Whether a person typed the entry's text, which is then not read as Markdown.
pub fn is_typed(entry: &Entry) -> bool {
    match &entry.body {
        Body::Note { source, .. } => source.as_deref() == Some(SLASH_COMMAND),
        body => matches!(body, Body::Prompt { .. }),
    }
}

pub fn inside(view: &View, part: Part, record: &Record, highlighter: &Highlighter) -> Markup {
    let step = view.step(part.at);
    let prose = |text: &str| {
        truncated(view, part, text, |text| {
            html! {
                @if is_typed(&step.entry) { div.prose.typed { (plain(text)) } }
                @else { div.prose { (markdown(text, highlighter)) } }
            }
        })
    };
    let code = |text: &str, language| code(view, part, text, language, highlighter);
    if let Some(index) = part.block {
        return match step.entry.content().get(index) {
            Some(Block::Text { text } | Block::Thinking { text }) => prose(text),
            Some(Block::Injected { text }) => code(text, ""),
            Some(Block::ToolCall(call)) => tools::inside(view, part, call, record, highlighter),
            Some(block) => attachment(view, part, block),
            None => html! {},
        };
    }
    html! {
        @match &step.entry.body {
            Body::Compaction { summary, .. } | Body::BranchSummary { summary, .. } => {
                @if summary.trim().is_empty() { p.faint { "The agent kept no summary that can be read." } }
                @else { (prose(summary)) }
            },
            Body::ToolResult { .. } => (output(view, part.at, "", highlighter)),
            Body::Command { command, .. } => { (code(command, "sh")) (output(view, part.at, "", highlighter)) },
            Body::ContextEdit { replacement, .. } => (code(&Block::text_of(replacement.as_deref().unwrap_or_default()), "")),
            Body::System { sections, tools_added, tools_removed, .. } => {
                (code(&step.entry.text(), ""))
                @for (name, text) in sections.iter().take(MAX_PIECES) {
                    p.faint { "Section " bdi { (one_line(name)) } @if text.is_none() { " was cleared" } }
                    (code(text.as_deref().unwrap_or_default(), ""))
                }
                @let added = tools_added.iter().map(|tool| tool.name.clone()).collect();
                @for (what, names) in [("added", &added), ("removed", tools_removed)] {
                    @if !names.is_empty() { p.faint { "Tools " (what) ": " (plain(clip(&names.join(", "), MAX_BYTES))) } }
                }
            },
            Body::Data { .. } | Body::Unknown { .. } => (code(&indented(step.raw.as_deref().unwrap_or_default()), "json")),
            _ => { (prose(&step.entry.text())) (attachments(view, part.at)) },
        }
    }
}

fn indented(json: &str) -> String {
    let parsed = (json.len() <= MAX_BYTES).then(|| serde_json::from_str::<serde_json::Value>(json));
    parsed.and_then(Result::ok).map_or_else(|| json.into(), |value| format!("{value:#}"))
}

pub fn code(
    view: &View,
    part: Part,
    text: &str,
    language: &str,
    highlighter: &Highlighter,
) -> Markup {
    truncated(view, part, text, |text| highlighter.code(&plain(text), language))
}

fn truncated(view: &View, part: Part, text: &str, show: impl FnOnce(&str) -> Markup) -> Markup {
    html! {
        @if !text.trim().is_empty() { (show(clip(text, MAX_BYTES))) }
        @if text.len() > MAX_BYTES { (link_to_rest(view, part)) }
    }
}

/// The link that follows a text that was cut short.
pub fn link_to_rest(view: &View, part: Part) -> Markup {
    let whole = view.link_for("/session/text", part);
    html! {
        p.cut data-whole=(whole) { "This is too long to show in full. " a href=(whole) { "Open all of it as plain text" } }
    }
}

/// An entry's images and other attachments.
pub fn attachments(view: &View, at: usize) -> Markup {
    let blocks = view.step(at).entry.content().iter().enumerate().take(MAX_PIECES);
    html! { @for (index, block) in blocks { (attachment(view, Part::block(at, index), block)) } }
}

fn attachment(view: &View, part: Part, block: &Block) -> Markup {
    html! {
        @match block {
            Block::Image { media_type: Some(kind) } if IMAGE_TYPES.contains(&kind.as_str()) || kind == "image/jpg" => {
                @let link = view.link_for("/session/image", part);
                a.picture href=(link) { img src=(link) alt="An image in this entry" loading="lazy"; }
            },
            Block::Image { media_type: kind } | Block::Other { kind } => p.cut {
                "An attachment that is not shown" @if let Some(kind) = kind { ": " bdi { (one_line(kind)) } }
            },
            _ => {},
        }
    }
}
