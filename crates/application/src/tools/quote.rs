//! The frame around what a tool gives back.

use hoarder_domain::{
    Time,
    conversation::{HISTORY_NOTICE, ModelView, Standing},
};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

/// The most bytes of history in one answer.
const BUDGET: usize = 12_000;
/// How many results make a page. Each is cut to its share of the budget.
pub const PAGE: usize = 10;

/// What a tool gives back.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct ToolAnswer {
    /// What the model reads.
    pub text: String,
    /// The quoted history alone.
    pub body: String,
    /// A few words for the person who watches.
    pub summary: String,
    /// There is another page.
    pub more: bool,
}

impl ToolAnswer {
    /// `advice` says what to do next, and stands outside the quotation.
    pub(super) fn quoting(
        body: &str,
        summary: String,
        page: usize,
        more: bool,
        advice: &str,
    ) -> Self {
        let next = more.then(|| format!("There is more: call again with page {}.", page + 1));
        let after =
            next.as_deref().into_iter().chain((!advice.is_empty()).then_some(advice)).join(" ");
        // History must not be able to end its own quotation.
        let text = match body.is_empty() {
            true => format!("{summary}. {after}"),
            false => {
                let body = body.replace("</history", "<\\/history");
                format!("{HISTORY_NOTICE}\n<history>\n{body}\n</history>\n{after}")
            }
        };
        Self { text: text.trim_end().to_owned(), body: body.to_owned(), summary, more }
    }

    pub(super) fn listing(
        items: &[String],
        noun: &str,
        page: usize,
        more: bool,
        advice: &str,
    ) -> Self {
        let cut = |item: &String| item[..item.floor_char_boundary(BUDGET / PAGE - 2)].to_owned();
        let summary = match items.len() {
            0 => format!("No {noun}s{}", if page > 1 { " on this page" } else { "" }),
            count => crate::words::count(count as u64, noun) + if more { ", and more" } else { "" },
        };
        Self::quoting(&items.iter().map(cut).join("\n\n"), summary, page, more, advice)
    }
}

/// Cuts a long text into pages. An entry may be a large sidecar, so only one page is kept.
pub struct Pages {
    wanted: usize,
    shown: String,
    bytes: usize,
}

impl Pages {
    pub fn new(wanted: usize) -> Self {
        Self { wanted, shown: String::new(), bytes: 0 }
    }

    pub fn add(&mut self, entry: &str) {
        for part in [if self.bytes > 0 { "\n\n" } else { "" }, entry] {
            let start = |page: usize| page.saturating_mul(BUDGET).saturating_sub(self.bytes);
            let at = |page| part.floor_char_boundary(start(page));
            self.shown += &part[at(self.wanted - 1)..at(self.wanted)];
            self.bytes += part.len();
        }
    }

    pub fn count(&self) -> usize {
        self.bytes.div_ceil(BUDGET)
    }

    pub fn answer(&self, summary: String, mut notes: Vec<String>) -> ToolAnswer {
        let (page, count) = (self.wanted, self.count());
        notes.extend((count > 1).then(|| format!("It has {count} pages.")));
        ToolAnswer::quoting(&self.shown, summary, page, page < count, &notes.join(" "))
    }
}

/// `[id] 2026-03-01 10:00 assistant`, with the time in UTC.
pub fn heading(
    id: &str,
    at: Option<Time>,
    role: &str,
    tool: Option<&str>,
    standing: Standing,
) -> String {
    let standing = (standing != Standing::Active).then(|| format!("({})", standing.name()));
    let parts = [
        Some(format!("[{id:.64}]")),
        at.map(minute),
        Some(format!("{:.40}", ModelView::masked(role))),
        // A model that garbles a call can put its arguments into the tool's name.
        tool.map(|it| format!("{:.60}", ModelView::masked(it))),
        standing,
    ];
    parts.into_iter().flatten().join(" ")
}

pub fn minute(time: Time) -> String {
    time.to_string()[..16].replace('T', " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_masks_a_tools_name() {
        let name = format!("deploy ghp_{}", "Q7ZX".repeat(9));
        let heading = heading("e1", None, "toolResult", Some(&name), Standing::Active);
        assert_eq!(heading, "[e1] toolResult deploy [secret]");
    }
}
