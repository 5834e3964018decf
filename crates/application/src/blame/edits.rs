//! Finds and reads the calls that may have written a file.
//!
//! The index has the words of calls but not their text, so each is read from its line.

use std::collections::BTreeSet;

use hoarder_domain::{
    blame::{Edit, Recorded, Writing, file_name},
    conversation::{Argument, Entry, Fact, only_reads, was_stopped_by_user},
    search::{EntryKey, IndexQuery, Table},
};
use itertools::Itertools;

use super::{findings::Findings, inquiry::Inquiry};
use crate::{Result, search::read_entries};

/// How many calls are read for one search, the latest sessions' first.
const MAX_CALLS: usize = 5000;

/// An edit that succeeded, or may have.
#[derive(Clone)]
pub struct Made {
    pub call: EntryKey,
    pub recorded: Recorded,
    /// The text of a script that does not say which files it writes.
    pub script: Option<String>,
}

/// The calls in scope that have these words, without those of tools that only read.
pub fn calls_with(inquiry: &Inquiry<'_>, query: &IndexQuery) -> Result<BTreeSet<EntryKey>> {
    let postings = inquiry.index.matching(Table::Output, query)?;
    let keys = postings.iter().map(|it| it.entry()).filter(|key| inquiry.scope.has(*key));
    let calls = inquiry.index.calls_among(&keys.collect::<Vec<_>>())?.into_iter();
    Ok(calls.filter(|(_, tools)| !tools.split(' ').all(only_reads)).map(|(key, _)| key).collect())
}

/// The calls that name one of the target's files.
pub fn calls_naming_files(inquiry: &Inquiry<'_>) -> Result<BTreeSet<EntryKey>> {
    let names = inquiry.target.files.iter().flat_map(|file| &file.names);
    let names = names.map(|(name, _)| file_name(name)).unique();
    let phrases: Vec<_> = names.filter_map(IndexQuery::phrase).collect();
    let mut calls = match phrases.is_empty() {
        true => BTreeSet::new(),
        false => calls_with(inquiry, &IndexQuery::Or(phrases))?,
    };
    // A call that a script made has no words of its own in the index.
    for (result, _) in inquiry.facts.iter().filter(|(_, it)| matches!(it, Fact::Changed { .. })) {
        calls.extend(inquiry.index.call_before(*result)?.filter(|key| inquiry.scope.has(*key)));
    }
    Ok(calls)
}

/// The edits that these calls made.
pub fn made_by(
    inquiry: &Inquiry<'_>,
    calls: &BTreeSet<EntryKey>,
    findings: &mut Findings,
) -> Result<Vec<Made>> {
    let latest_first =
        |key: &EntryKey| std::cmp::Reverse(inquiry.sessions[&key.session()].updated_at);
    findings.is_cut |= calls.len() > MAX_CALLS;
    let keys: BTreeSet<_> =
        calls.iter().copied().sorted_by_key(latest_first).take(MAX_CALLS).collect();
    let mut entries = read(inquiry, &keys, findings)?;
    let mut inner = BTreeSet::new();
    for (key, entry) in &entries {
        for script in entry.calls().filter(|call| call.argument(Argument::Script).is_some()) {
            inner.extend(
                inquiry.index.calls_within(*key, script.id.as_deref().unwrap_or_default())?,
            );
        }
    }
    inner.retain(|key| inquiry.scope.has(*key) && !keys.contains(key));
    entries.extend(read(inquiry, &inner, findings)?);

    let (mut made, mut failures) = (Vec::new(), Vec::new());
    for (key, entry) in &entries {
        for call in entry.calls() {
            let edits = Edit::all_of(call);
            let Some(id) = call.id.as_deref().filter(|_| !edits.is_empty()) else { continue };
            let Some((result, failed)) = inquiry.index.result_of(*key, id)? else { continue };
            for edit in edits.into_iter().filter(|edit| !failed || edit.is_followed) {
                failures.extend(failed.then_some((made.len(), result)));
                let script = edit.path.is_none().then(|| call.text());
                let recorded =
                    Recorded { edit, at: entry.at, is_same_file: false, may_have_failed: failed };
                made.push(Made { call: *key, recorded, script });
            }
        }
    }
    // A command that the user refused did not even start.
    let results = read(inquiry, &failures.iter().map(|(_, key)| *key).collect(), findings)?;
    for (position, result) in failures.into_iter().rev() {
        if !results.iter().any(|(key, it)| *key == result && !was_stopped_by_user(&it.text())) {
            made.remove(position);
        }
    }
    Ok(made)
}

/// Tells each rewrite of the whole file what its session had last read of it.
pub fn compare_with_reads(
    inquiry: &Inquiry<'_>,
    file: usize,
    made: &mut [Made],
    findings: &mut Findings,
) -> Result<()> {
    let mut reads = Vec::new();
    for (position, Made { call, recorded, .. }) in made.iter().enumerate() {
        if !recorded.is_same_file || recorded.edit.writing != Writing::WholeFile {
            continue;
        }
        let before = inquiry
            .facts
            .iter()
            .rev()
            .filter(|(key, _)| key.session() == call.session() && key < call);
        for (key, fact) in before {
            if matches!(fact, Fact::Read { path } if inquiry.names(*key, path, file)?) {
                reads.push((position, *key));
                break;
            }
        }
    }
    for (key, entry) in read(inquiry, &reads.iter().map(|(_, key)| *key).collect(), findings)? {
        for (position, _) in reads.iter().filter(|(_, read)| *read == key) {
            made[*position].recorded.edit.after_reading(&entry.text());
        }
    }
    Ok(())
}

/// The entries that can be read. The sessions of the others are noted.
fn read(
    inquiry: &Inquiry<'_>,
    keys: &BTreeSet<EntryKey>,
    findings: &mut Findings,
) -> Result<Vec<(EntryKey, Entry)>> {
    let (mut by_session, archive) = (Vec::new(), inquiry.archive);
    for (number, keys) in &keys.iter().copied().chunk_by(|key| key.session()) {
        let keys: Vec<_> = keys.collect();
        let rows: Vec<_> = keys.iter().map(|key| inquiry.index.entry(*key)).try_collect()?;
        by_session.push((&inquiry.sessions[&number], inquiry.index.progress(number)?, rows, keys));
    }
    let read = archive.task.each_on_two_threads(&by_session, |(session, progress, rows, _)| {
        read_entries(archive, session, progress, rows, 0)
    })?;
    let mut entries = Vec::new();
    for (key, entry) in
        by_session.iter().flat_map(|(.., keys)| keys).zip(read.into_iter().flatten())
    {
        match entry {
            Some(entry) => entries.push((*key, entry)),
            None => drop(findings.unread.insert(key.session())),
        }
    }
    Ok(entries)
}
