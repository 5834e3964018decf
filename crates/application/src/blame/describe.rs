//! Quotes the prompt behind a finding, and the agent's explanation.

use hoarder_domain::{
    blame::{explanation, file_name, is_follow_up, request},
    conversation::{ModelView, relative},
    search::EntryKey,
};

use super::{Attribution, findings::Finding, inquiry::Inquiry};
use crate::{Result, index::ports::Said};

/// How many short prompts are passed over to find the request that they follow up.
const MAX_FOLLOW_UPS: usize = 5;

pub fn of(inquiry: &Inquiry<'_>, finding: &Finding) -> Result<Attribution> {
    let Inquiry { index, scope, .. } = inquiry;
    let (entry, number) = (index.entry(finding.key)?, finding.key.session());
    let (session, said) = (scope.titles.session(*index, number)?, index.said_in(number)?);
    let (before, after) = said.split_at(said.partition_point(|said| said.key <= finding.key));

    let top = session.folded_under.filter(|top| scope.has_session(*top));
    let prompt = match top {
        Some(top) => {
            let said = index.said_in(top)?;
            let last = said.iter().rposition(|said| said.at <= entry.at);
            prompt_in(inquiry, &said[..last.map_or(0, |at| at + 1)])?
        }
        None => prompt_in(inquiry, before)?,
    };
    let text = |said: Option<&Said>| said.map_or(Ok(None), |said| text_of(inquiry, said.key));
    let lead = text(before.last().filter(|said| !said.is_prompt))?;
    let report = text(after.iter().take_while(|said| !said.is_prompt).last())?;
    let file = finding.file.map(|file| file_name(&inquiry.target.files[file].names[0].0));
    Ok(Attribution {
        under: top.map(|top| scope.titles.session(*index, top)).transpose()?,
        entry_id: entry.id,
        at: entry.at,
        standing: entry.standing,
        evidence: finding.evidence,
        lines: finding.lines,
        path: finding.path.as_deref().map(|path| {
            let path = shown(inquiry, relative(path, session.opening.cwd.as_deref()));
            format!("{path:.200}")
        }),
        prompt,
        explanation: explanation(lead.as_deref(), report.as_deref(), file),
        session,
    })
}

/// The last prompt in `said`.
fn prompt_in(inquiry: &Inquiry<'_>, said: &[Said]) -> Result<Option<String>> {
    let mut prompts =
        said.iter().rev().filter(|said| said.is_prompt).map(|it| text_of(inquiry, it.key));
    let Some(last) = prompts.next().transpose()?.flatten() else { return Ok(None) };
    let earlier = prompts.take(if is_follow_up(&last) { MAX_FOLLOW_UPS } else { 0 });
    let earlier: Vec<_> = earlier.collect::<Result<_>>()?;
    let earlier = earlier.iter().flatten().find(|prompt| !is_follow_up(prompt));
    Ok(Some(request(earlier.map(String::as_str), &last)))
}

fn text_of(inquiry: &Inquiry<'_>, key: EntryKey) -> Result<Option<String>> {
    let text = if inquiry.scope.shows(key) { inquiry.index.entry(key)?.text } else { None };
    Ok(text.map(|text| shown(inquiry, &text)))
}

fn shown(inquiry: &Inquiry<'_>, text: &str) -> String {
    if inquiry.scope.for_model { ModelView::masked(text) } else { text.into() }
}
