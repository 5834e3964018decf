//! Summarises a session once it is archived, so that whatever the summary drops can be recovered.

use std::path::Path;

use hoarder_domain::{
    archive::{Catalog, Provider},
    compaction::{Branch, Cut, DEFAULT_BUDGET, MIN_BUDGET, cut, estimate_tokens, summarise},
    conversation::Body,
};

use crate::{
    Error, Result,
    archive::{self, Archive, Outcome},
    conversation::{Conversation, Step},
    index::Indexer,
    search,
};

/// What to summarise. By default: the resumed branch, except the recent part that Pi keeps.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CompactOptions {
    /// What stays word for word.
    pub cut: Cut,
    /// The id of the entry at which the branch ends.
    pub leaf: Option<String>,
    /// The summary's token limit: 4,096 by default, and at least 256.
    pub budget: Option<usize>,
}

/// A summary, and what it replaces. The session is not changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Compaction {
    /// The summary, in Markdown.
    pub summary: String,
    /// The id of the first entry that is kept, if there is one.
    pub first_kept: Option<String>,
    /// How many entries the summary replaces.
    pub entries: usize,
    /// The estimated tokens in the summary.
    pub tokens: usize,
    /// The estimated tokens in the context before the compaction.
    pub tokens_before: usize,
}

/// Archives a session's file as it is now. If that fails, the session must not be compacted.
pub fn archived(archive: &Archive, file: &Path) -> Result<Catalog> {
    match archive::checkpoint(archive, file)?.outcome {
        Outcome::Archived(saved) | Outcome::Unchanged(saved) => archive.catalog(&saved.key),
        Outcome::Skipped(why) => Err(Error::Refused(format!(
            "{} is not archived, so compacting it would lose messages: {why}",
            file.display()
        ))),
    }
}

/// Returns `None` if an earlier compaction has already dropped everything before the cut.
pub fn compact(
    indexer: &Indexer,
    catalog: &Catalog,
    options: &CompactOptions,
) -> Result<Option<Compaction>> {
    let _span = tracing::debug_span!("compact").entered();
    let budget = options.budget.unwrap_or(DEFAULT_BUDGET);
    if budget < MIN_BUDGET {
        return Err(Error::Refused(format!(
            "a summary needs a budget of {MIN_BUDGET} tokens or more"
        )));
    }
    let viewed = search::view(indexer, catalog)?;
    let steps = viewed.conversation.branch(options.leaf.as_deref());
    let before = if let Cut::Before(id) = &options.cut { Some(id) } else { None };
    let is_unknown = |id: &&String| steps.iter().all(|step| step.entry.id != **id);
    if let Some(entry) = options.leaf.iter().chain(before).find(is_unknown) {
        let session = catalog.session().id.clone();
        return Err(Error::UnknownEntry { session, entry: entry.clone() });
    }

    let entries: Vec<_> = steps.iter().map(|step| &step.entry).collect();
    let (start, earlier_tokens) = context(&viewed.conversation, &steps);
    let Some(at) = cut(&entries, start, &options.cut) else { return Ok(None) };
    let mut seen: Vec<_> = steps[..at].iter().filter_map(|step| viewed.see(step)).collect();
    let dropped = seen.len();
    seen.extend(steps[at..].iter().filter_map(|step| viewed.see(step)));
    let branch = Branch { entries: &seen, dropped, cwd: viewed.cwd() };
    let summary = summarise(branch, &reading_more(catalog), budget);
    Ok(Some(Compaction {
        first_kept: entries.get(at).map(|entry| entry.id.clone()),
        entries: at,
        tokens: estimate_tokens(&summary),
        tokens_before: earlier_tokens
            + entries[start..].iter().map(|entry| entry.tokens()).sum::<usize>(),
        summary,
    }))
}

/// Only Pi puts a summary into its own session, where its tools need no session's name.
fn reading_more(catalog: &Catalog) -> String {
    if catalog.session().provider == Provider::pi() {
        return "Each [id] is an entry that goose_get gives whole; goose_search and goose_grep find \
            the rest."
            .into();
    }
    let session = catalog.session().to_string().replace(char::is_control, " ");
    format!(
        "Each [id] is an entry of {session:.140}, which Hoarder's read_session tool gives whole."
    )
}

/// Where on the branch the model's context begins, and the size of the summary that precedes it.
fn context(conversation: &Conversation, branch: &[&Step]) -> (usize, usize) {
    let last = branch.iter().enumerate().rev().find_map(|(at, step)| {
        let Body::Compaction { summary, first_kept, .. } = &step.entry.body else { return None };
        let kept = first_kept.as_ref().and_then(|kept| conversation.first_kept(kept));
        let start = kept
            .and_then(|kept| branch[..at].iter().position(|step| step.entry.id == kept.entry.id));
        Some((start.unwrap_or(at), estimate_tokens(summary)))
    });
    last.unwrap_or_default()
}
