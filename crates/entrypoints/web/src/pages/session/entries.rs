//! Renders each kind of entry.

use maud::{Markup, Render, html};
use session_hoarder::{Block, Body, Model, Reply, Standing, Step};

use super::{
    branches::{Branch, standing, switcher},
    folds::{self, Fold},
    record::Record,
    text::{Highlighter, clip, one_line, plain},
    tools,
    view::{Part, View},
};
use crate::words::{abbreviate, moment};

/// A reply with more blocks is cut short.
const MAX_BLOCKS: usize = 200;
const MAX_VERSIONS: usize = 10;

pub struct Entries<'a> {
    pub view: &'a View,
    pub branch: &'a Branch,
    /// The step that is opened and marked.
    pub target: Option<usize>,
}

impl Entries<'_> {
    /// The branch's item number `index`.
    pub fn item(&self, index: usize) -> Markup {
        let (view, at) = (self.view, self.branch.items[index]);
        let (step, tree) = (view.step(at), &view.session.tree);
        let is_lost = step.standing == Standing::Lost;
        let is_fork = tree.siblings(at).len() > 1;
        let goes_on =
            !is_fork && index > 0 && is_same_turn(view.step(self.branch.items[index - 1]), step);
        let kind = match step.entry.body {
            Body::Prompt { .. } => "prompt",
            Body::Reply(_) => "reply",
            Body::Compaction { .. } | Body::BranchSummary { .. } => "summary",
            _ => "other",
        };
        html! {
            @if is_fork { (switcher(view, tree.siblings(at), Some(at))) }
            article.entry.(kind).lost[is_lost].target[self.target == Some(at)] data-entry=(view.name_of(at)) {
                @match &step.entry.body {
                    Body::Prompt { .. } => { (self.header(at, "You")) (self.blocks(at, true)) },
                    Body::Reply(reply) => {
                        @if !goes_on { (self.header(at, &speaker(reply))) }
                        (self.blocks(at, !goes_on))
                        (ending(reply))
                    },
                    _ => (self.other(at)),
                }
                @for &earlier in tree.earlier(at).iter().rev().take(MAX_VERSIONS) {
                    (Fold::new(Part::whole(earlier), "Earlier version", &view.step(earlier).entry.text()).show(view, false))
                }
            }
        }
    }

    fn header(&self, at: usize, speaker: &str) -> Markup {
        let step = self.view.step(at);
        html! {
            header data-stop tabindex="-1" {
                bdi.who { (speaker) }
                @if let Some(effort) = step.effort() { bdi title="Reasoning effort" { (one_line(effort)) } }
                @if step.standing == Standing::Lost { (standing(step.standing)) }
                a href=(self.view.link_to(at)) title="A link to this entry" {
                    @match step.entry.at { Some(time) => (moment(time)), None => "#" }
                }
            }
        }
    }

    fn blocks(&self, at: usize, has_header: bool) -> Markup {
        let (view, content) = (self.view, self.view.step(at).entry.content());
        let is_target = self.target == Some(at);
        html! {
            @for (index, block) in content.iter().enumerate().take(MAX_BLOCKS) {
                @let part = Part::block(at, index);
                @match block {
                    Block::Text { text } | Block::Thinking { text } if text.trim().is_empty() => {},
                    Block::Text { text } => {
                        @let has_code = !folds::is_typed(&view.step(at).entry) && (text.contains("```") || text.contains("~~~"));
                        // The keys stop at the header for the text that follows it.
                        @let is_stop = index > 0 || !has_header;
                        div data-stop[is_stop] tabindex=[is_stop.then_some(-1)] data-load=[has_code.then(|| view.link_for("/session/part", part))] {
                            (folds::inside(view, part, &Record::default(), &Highlighter::off()))
                        }
                    },
                    Block::Injected { text } => (Fold::new(part, "Added by software", &one_line(text)).show(view, is_target)),
                    Block::Thinking { text } => {
                        (Fold { class: "thinking", ..Fold::new(part, "Thinking", &one_line(text).replace("**", "")) }.show(view, is_target))
                    },
                    Block::ToolCall(call) => {
                        @let result = self.branch.results.get(&(at, index)).copied();
                        @let is_hit = result.is_some() && result == self.target;
                        div.target[is_hit] { (tools::fold(view, Part { result, ..part }, call).show(view, is_target || is_hit)) }
                    },
                    Block::Image { .. } | Block::Other { .. } => (folds::inside(view, part, &Record::default(), &Highlighter::off())),
                }
            }
            @if content.len() > MAX_BLOCKS { (folds::link_to_rest(view, Part::whole(at))) }
        }
    }

    /// An entry that is neither a prompt nor a reply, as one line or a fold.
    fn other(&self, at: usize) -> Markup {
        let (view, entry) = (self.view, &self.view.step(at).entry);
        let fold = |label: &str, about: &str| Fold::new(Part::whole(at), label, about);
        let or = |text: &Option<String>, absent: &str| one_line(text.as_deref().unwrap_or(absent));
        let link_to_entry = |words: &str, id: &Option<String>| {
            let at = id.as_deref().and_then(|id| view.conversation().position(id));
            html! { @match at { Some(at) => a href=(view.link_to(at)) { (words) }, None => (words) } }
        };

        let fold = match &entry.body {
            Body::ModelChange { model } => {
                let name = model.as_ref().map(Model::full_name);
                return event("Model changed to", &or(&name, "none"));
            }
            Body::EffortChange { effort } => {
                return event("Reasoning effort set to", &or(effort, "none"));
            }
            Body::Name { name: None } => return event("Name removed", ""),
            Body::Name { name } => return event("Session named", &or(name, "")),
            Body::Label { target, label: None } => {
                let entry = link_to_entry("an entry", target);
                return event(html! { "Label removed from " (entry) }, "");
            }
            Body::Label { target, label } => {
                let entry = link_to_entry("an entry", target);
                return event(html! { "Label on " (entry) ":" }, &or(label, ""));
            }
            Body::Spending { purpose, .. } => {
                return event("Usage recorded:", &or(purpose, "other"));
            }
            Body::ContextEdit { target, replacement: None } => {
                let entry = link_to_entry("An entry", target);
                return event(html! { (entry) " was hidden from the model" }, "");
            }
            Body::ContextEdit { target, .. } => Fold {
                marks: link_to_entry("original", target),
                ..fold("Context edit", "The model sees this in place of an earlier entry")
            },
            Body::Compaction { tokens_before, .. } => {
                let about = tokens_before.map(|tokens| {
                    format!("{} tokens of context were summarised", abbreviate(tokens))
                });
                fold("Compaction", about.as_deref().unwrap_or("The context was summarised"))
            }
            Body::BranchSummary { from, .. } => Fold {
                marks: link_to_entry("that branch", from),
                ..fold("Branch summary", "What was tried on an abandoned branch")
            },
            Body::Command { command, exit_code, cancelled, private, .. } => Fold {
                class: "tool",
                marks: html! {
                    @if *private { span.badge { "hidden from the model" } }
                    @if *cancelled { span.badge.warn { "cancelled" } }
                    @if let Some(code) = exit_code.filter(|code| *code != 0) { span.badge.bad { "exit " (code) } }
                },
                ..fold("You ran", command)
            },
            Body::ToolResult { tool, .. } => Fold {
                class: "tool",
                marks: tools::outcome(entry),
                ..fold(&format!("{} result", or(tool, "Tool")), &entry.text())
            },
            Body::System { .. } => fold("System prompt", &entry.text()),
            Body::Note { source, .. } => {
                fold(&format!("From {}", or(source, "an extension")), &entry.text())
            }
            Body::Data { source } => fold("Data", &format!("of {}", or(source, "an extension"))),
            Body::Unknown { role } => fold("Unknown entry", &or(role, &entry.kind)),
            Body::Prompt { .. } | Body::Reply(_) => fold("Message", &entry.text()),
        };
        fold.show(view, self.target == Some(at))
    }
}

fn event(words: impl Render, value: &str) -> Markup {
    html! { p.event { (words) " " bdi { (value) } } }
}

fn is_same_turn(before: &Step, step: &Step) -> bool {
    matches!(before.entry.body, Body::Reply(_))
        && before.entry.model() == step.entry.model()
        && before.standing == step.standing
}

fn speaker(reply: &Reply) -> String {
    let asked = reply.model.as_ref().map(|model| model.id.as_str());
    one_line(reply.response_model.as_deref().or(asked).unwrap_or("Assistant"))
}

fn ending(reply: &Reply) -> Markup {
    html! {
        @match (reply.stop_reason.as_deref(), &reply.error) {
            (Some("aborted"), _) => p.event { "Interrupted" },
            (_, Some(error)) => p.notice.bad data-stop tabindex="-1" { (plain(clip(error, 4000))) },
            (Some("length" | "max_tokens"), _) => p.event { "Cut off at the output token limit" },
            _ => {},
        }
    }
}
