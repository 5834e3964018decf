//! Finds the sessions that are tied to a file or a commit by something other than its lines.

use hoarder_domain::{
    blame::{Basis, BlameKind, Commit, Confidence, file_name, mention, same_hash},
    conversation::Fact,
    search::{IndexQuery, Table},
};
use itertools::Itertools;

use super::{
    findings::{Finding, Findings},
    inquiry::Inquiry,
    target::Kind,
};
use crate::Result;

/// How much of a hash Git prints at least.
const SHORT_HASH: usize = 7;

pub fn find(inquiry: &Inquiry<'_>, findings: &mut Findings) -> Result<()> {
    match &inquiry.target.kind {
        Kind::Lines => Ok(()),
        Kind::File => {
            by_path(inquiry, findings)?;
            let name = &inquiry.target.files[0].names[0].0;
            mentions(
                inquiry,
                IndexQuery::phrase(file_name(name)),
                |text| mention(text, name),
                findings,
            )
        }
        Kind::Commit { hash, commit } => {
            by_commit(inquiry, hash, commit.as_ref(), findings)?;
            by_catalog(inquiry, commit.as_ref(), findings)?;
            let query = hash.get(..SHORT_HASH).map(|start| IndexQuery::Prefix(vec![start.into()]));
            let is_it = |word: &str| word.len() >= SHORT_HASH && same_hash(word, hash);
            let has_it = |text: &str| text.split(|c: char| !c.is_alphanumeric()).any(is_it);
            mentions(inquiry, query, |text| has_it(text).then_some(Confidence::Medium), findings)
        }
    }
}

/// This needs only the index, so it finds pruned sessions too.
fn by_path(inquiry: &Inquiry<'_>, findings: &mut Findings) -> Result<()> {
    for (key, fact) in inquiry.facts.iter().rev() {
        let (kind, path) = match fact {
            Fact::Changed { path } => (BlameKind::Changed, path),
            Fact::Read { path } => (BlameKind::Read, path),
            _ => continue,
        };
        if !findings.has(key.session(), kind) && inquiry.names(*key, path, 0)? {
            findings.add(Finding {
                file: Some(0),
                ..Finding::new(*key, kind.by(Basis::Path, Confidence::High))
            });
        }
    }
    Ok(())
}

fn by_commit(
    inquiry: &Inquiry<'_>,
    asked: &str,
    commit: Option<&Commit>,
    findings: &mut Findings,
) -> Result<()> {
    let made = inquiry.facts.iter().filter_map(|(key, fact)| match fact {
        Fact::Commit { hash, subject } => Some((*key, hash, subject)),
        _ => None,
    });
    let (exact, similar): (Vec<_>, Vec<_>) = made.partition(|(_, hash, _)| same_hash(hash, asked));
    // Another project's short hash may be the same by chance.
    let is_own = |key: &hoarder_domain::search::EntryKey| inquiry.project.contains(&key.session());
    let has_own = exact.iter().any(|(key, ..)| is_own(key));
    let exact: Vec<_> = exact
        .into_iter()
        .filter(|(key, _, subject)| {
            is_own(key) || commit.map_or(!has_own, |it| it.has_subject(subject))
        })
        .collect();
    let is_ambiguous = exact.iter().tuple_windows().any(|(a, b)| !same_hash(a.1, b.1));
    for (key, ..) in &exact {
        let (basis, confidence) = match is_ambiguous {
            true => (Basis::AmbiguousHash, Confidence::Low),
            false => (Basis::Hash, Confidence::High),
        };
        findings.add(Finding::new(*key, BlameKind::Committed.by(basis, confidence)));
    }
    // A session that printed the hash made the commit, and others with its subject made others.
    let Some(commit) = commit.filter(|_| exact.is_empty()) else { return Ok(()) };
    for (key, _, subject) in similar {
        let wrote_lines = findings.lines_of(key.session()) > 0;
        if let Some(evidence) = commit.by_subject(subject, inquiry.index.time(key)?, wrote_lines) {
            findings.add(Finding::new(key, evidence));
        }
    }
    Ok(())
}

/// Each such session is shown at its last words before the commit.
fn by_catalog(
    inquiry: &Inquiry<'_>,
    commit: Option<&Commit>,
    findings: &mut Findings,
) -> Result<()> {
    let (catalogs, until) = (&inquiry.target.catalogs, commit.map(|it| it.times.committed));
    for (number, session) in inquiry.sessions.iter().filter(|_| !catalogs.is_empty()) {
        if !inquiry.scope.has_session(*number) || !catalogs.contains(&session.session.safe_name()) {
            continue;
        }
        let mut said = inquiry.index.said_in(*number)?;
        said.retain(|said| inquiry.scope.shows(said.key));
        if let Some(last) = said.iter().rfind(|said| said.at <= until).or(said.first()) {
            findings.add(Finding::new(
                last.key,
                BlameKind::Catalog.by(Basis::Catalog, Confidence::Medium),
            ));
        }
    }
    Ok(())
}

/// Adds the project's other sessions in whose prompts or replies `names` finds the target.
fn mentions(
    inquiry: &Inquiry<'_>,
    query: Option<IndexQuery>,
    names: impl Fn(&str) -> Option<Confidence>,
    findings: &mut Findings,
) -> Result<()> {
    let Some(query) = query else { return Ok(()) };
    for posting in inquiry.index.matching(Table::Conversation, &query)?.into_iter().rev() {
        let key = posting.entry();
        if !inquiry.project.contains(&key.session())
            || !inquiry.scope.admits(Table::Conversation, posting)
            || findings.has(key.session(), BlameKind::Mentioned)
        {
            continue;
        }
        if let Some(confidence) = inquiry.index.entry(key)?.text.as_deref().and_then(&names) {
            let file = matches!(inquiry.target.kind, Kind::File).then_some(0);
            findings.add(Finding {
                file,
                ..Finding::new(key, BlameKind::Mentioned.by(Basis::Name, confidence))
            });
        }
    }
    Ok(())
}
