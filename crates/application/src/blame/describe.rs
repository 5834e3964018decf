//! Quotes the prompt behind a finding, and the agent's explanation.

use hoarder_domain::{
    blame::{explanation, file_name, is_follow_up, request},
    conversation::{ModelView, relative},
    search::EntryKey,
};

use super::{Attribution, findings::Finding, inquiry::Inquiry};
use crate::{
    Result,
    index::ports::{IndexedEntry, Said},
    search::read_entries,
};

/// How many prompts are passed over to find the request that they follow up.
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

/// The last prompt in `said`, after the request that it follows up or interrupts.
fn prompt_in(inquiry: &Inquiry<'_>, said: &[Said]) -> Result<Option<String>> {
    let mut last = None;
    for said in said.iter().rev().filter(|said| said.is_prompt).take(MAX_FOLLOW_UPS + 1) {
        let Some(text) = text_of(inquiry, said.key)? else { break };
        let stands_alone = !said.interrupts && !is_follow_up(&text);
        match &last {
            None if stands_alone => return Ok(Some(request(None, &text))),
            None => last = Some(text),
            Some(last) if stands_alone => return Ok(Some(request(Some(&text), last))),
            Some(_) => {}
        }
    }
    Ok(last.map(|last| request(None, &last)))
}

fn text_of(inquiry: &Inquiry<'_>, key: EntryKey) -> Result<Option<String>> {
    let Inquiry { archive, index, scope, sessions, .. } = inquiry;
    if !scope.shows(key) {
        return Ok(None);
    }
    let text = match index.entry(key)? {
        IndexedEntry { text: Some(text), .. } => Some(text),
        // The index lacks the text of a slash command.
        row => {
            let (session, progress) = (&sessions[&key.session()], index.progress(key.session())?);
            read_entries(archive, session, &progress, &[row], 0).pop().flatten().map(|it| it.text())
        }
    };
    Ok(text.map(|text| shown(inquiry, &text)))
}

fn shown(inquiry: &Inquiry<'_>, text: &str) -> String {
    if inquiry.scope.for_model { ModelView::masked(text) } else { text.into() }
}
