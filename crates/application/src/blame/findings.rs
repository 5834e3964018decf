//! Gathers the evidence by session, and puts the sessions in order.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use hoarder_domain::{
    blame::{BlameKind, Evidence},
    search::EntryKey,
};

use super::{inquiry::Inquiry, report::Gap};
use crate::Result;

/// An entry that ties its session to the target.
#[derive(Clone, Debug)]
pub struct Finding {
    pub key: EntryKey,
    pub evidence: Evidence,
    /// How many of the target's lines it wrote.
    pub lines: usize,
    /// Which of the target's files it is about.
    pub file: Option<usize>,
    /// The path that it gives, if that is not the file's present one.
    pub path: Option<String>,
}

#[derive(Default)]
pub struct Findings {
    by_session: BTreeMap<i64, Vec<Finding>>,
    /// The sessions with a call that could not be read.
    pub unread: BTreeSet<i64>,
    /// There were too many calls to read them all.
    pub is_cut: bool,
}

impl Finding {
    pub fn new(key: EntryKey, evidence: Evidence) -> Self {
        Self { key, evidence, lines: 0, file: None, path: None }
    }
}

impl Findings {
    pub fn add(&mut self, finding: Finding) {
        self.by_session.entry(finding.key.session()).or_default().push(finding);
    }

    /// Whether a session already has a tie of this kind, or a closer one.
    pub fn has(&self, session: i64, kind: BlameKind) -> bool {
        self.of(session).iter().any(|finding| finding.evidence.kind <= kind)
    }

    pub fn lines_of(&self, session: i64) -> usize {
        self.of(session).iter().map(|finding| finding.lines).sum()
    }

    fn of(&self, session: i64) -> &[Finding] {
        self.by_session.get(&session).map_or(&[], Vec::as_slice)
    }

    /// Each session's best finding with all its lines, best first, and what was left out.
    pub fn ranked(&self, inquiry: &Inquiry<'_>) -> Result<(Vec<Finding>, Vec<Gap>)> {
        let order =
            |it: &Finding| (it.evidence.rank(), Reverse((it.lines, it.evidence.confidence)));
        let mut ranked = Vec::new();
        for (session, findings) in &self.by_session {
            let Some(best) = findings.iter().min_by_key(|it| (order(it), Reverse(it.key))) else {
                continue;
            };
            let best = Finding { lines: self.lines_of(*session), ..best.clone() };
            ranked.push((inquiry.index.time(best.key)?, best));
        }
        ranked.sort_by_key(|(at, finding)| (order(finding), Reverse(*at)));
        Ok((ranked.into_iter().map(|(_, finding)| finding).collect(), self.gaps(inquiry)))
    }

    fn gaps(&self, inquiry: &Inquiry<'_>) -> Vec<Gap> {
        let unread: Vec<_> =
            self.unread.iter().map(|it| inquiry.sessions[it].session.clone()).collect();
        let mut absent = inquiry.target.catalogs.clone();
        if !absent.is_empty() {
            let archived: BTreeSet<_> =
                inquiry.sessions.values().map(|it| it.session.safe_name()).collect();
            absent.retain(|name| !archived.contains(name));
        }
        let gaps = [
            (!unread.is_empty()).then_some(Gap::Unread(unread)),
            (!absent.is_empty()).then_some(Gap::NotArchived(absent)),
            self.is_cut.then_some(Gap::TooManyCalls),
            (inquiry.scope.opted_out > 0).then_some(Gap::OptedOut),
        ];
        gaps.into_iter().flatten().collect()
    }
}
