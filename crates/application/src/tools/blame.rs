//! The tool that finds the sessions behind a file, a line or a commit.

use hoarder_domain::conversation::ModelView;
use itertools::Itertools;

use super::{
    ToolAnswer, Tools,
    across::about,
    quote::{PAGE, heading},
};
use crate::{
    Result,
    blame::{self, Attribution, Blame},
    conversation::Caller,
};

pub fn answer(cx: &Tools, caller: &Caller, target: &str, page: usize) -> Result<ToolAnswer> {
    let (folder, offset) = (caller.cwd.clone(), (page - 1) * PAGE);
    let asked = Blame { folder, for_model: true, offset, limit: PAGE, ..Blame::of(target) };
    let blamed = blame::blame(&cx.blamer, &asked)?;
    let items: Vec<_> = blamed.sessions.iter().map(item).collect();
    let next = match (items.is_empty(), page) {
        (true, 1) => Some(format!("Note: {}.", blamed.none_found())),
        (true, _) => None,
        (false, _) => Some(cx.host.reading_advice()),
    };
    let advice =
        next.into_iter().chain(blamed.gaps.iter().map(|gap| format!("Note: {gap}."))).join(" ");
    Ok(ToolAnswer::listing(&items, "session", page, blamed.more, &ModelView::masked(&advice)))
}

fn item(found: &Attribution) -> String {
    let lines = [
        Some(about(&found.session)),
        found.under.as_ref().map(|top| format!("a subagent of {}", about(top))),
        Some(format!(
            "{} {}",
            heading(&found.entry_id, found.at, "", None, found.standing).trim_end(),
            found.verdict()
        )),
        found.prompt.as_ref().map(|text| format!("prompt: {text}")),
        found.explanation.as_ref().map(|text| format!("agent: {text}")),
    ];
    lines.into_iter().flatten().join("\n")
}
