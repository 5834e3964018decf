//! The sessions behind a file, a line or a commit.

use super::*;
use crate::{BlameKind, Confidence, Provider, Standing, Time};

reports! {
    /// One session's part in some code.
    struct Attribution(found: &crate::Attribution, incomplete: bool) {
        session_id: String = found.session.session.id.clone(),
        entry_id: String = found.entry_id.clone(),
        kind: BlameKind = found.evidence.kind,
        confidence: Confidence = found.evidence.confidence,
        /// What the match rests on, as a sentence.
        reason: String = found.evidence.basis.to_string(),
        /// How many of the lines that were asked about it wrote.
        lines: usize = found.lines,
        /// The path of its edit, if that is not the file's present one.
        path: Option<String> = found.path.clone(),
        prompt: Option<String> = found.prompt.clone(),
        explanation: Option<String> = found.explanation.clone(),
        timestamp: Option<Time> = found.at,
        standing: Standing = found.standing,
        provider: Provider = found.session.session.provider.clone(),
        project: Option<String> = found.session.project.clone(),
        title: Option<String> = found.session.title.clone(),
        /// The id of the session that it was forked from, or whose subagent it is.
        parent_id: Option<String> = found.session.parent_id.clone(),
        subagent: bool = found.session.opening.subagent,
        /// For a subagent, the session that lists show it under, which has the prompt.
        under: Option<Under> = found.under.as_ref().map(Under::of),
        /// Something that could change the answer was not looked at.
        incomplete: bool = incomplete,
    }
}
