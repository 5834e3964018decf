//! Finds the sessions that wrote the target's lines.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
};

use hoarder_domain::blame::{Author, Basis, BlameKind, Confidence, Evidence, file_name};
use itertools::Itertools;

use super::{
    edits::{self, Made},
    findings::{Finding, Findings},
    inquiry::Inquiry,
    target::Kind,
};
use crate::Result;

/// For how many files with no match the text is looked for under other paths.
const MAX_PROBES: usize = 3;

type Authors = BTreeMap<usize, Vec<Author>>;

pub fn find(inquiry: &Inquiry<'_>, findings: &mut Findings) -> Result<()> {
    let calls = edits::calls_naming_files(inquiry)?;
    let (named, mut probes) = (edits::made_by(inquiry, &calls, findings)?, 0..MAX_PROBES);
    for (position, file) in inquiry.target.files.iter().enumerate() {
        let may_be_it = |made: &&Made| {
            file.names.iter().any(|(name, _)| match (&made.recorded.edit.path, &made.script) {
                (Some(path), _) => file_name(path) == file_name(name),
                (None, script) => script.as_ref().is_some_and(|it| it.contains(file_name(name))),
            })
        };
        let (mut made, others): (Vec<_>, Vec<_>) = named.iter().partition(may_be_it);
        let mut own = placed(inquiry, position, &made, findings)?;
        let mut authors = authors_of(inquiry, position, &own)?;
        // The code may have been moved here, or the file renamed where Git could not follow.
        if authors.is_empty()
            && let Some(probe) = file.version.probe().filter(|_| probes.next().is_some())
        {
            let elsewhere = &edits::calls_with(inquiry, &probe)? - &calls;
            let elsewhere = edits::made_by(inquiry, &elsewhere, findings)?;
            made.extend(others.into_iter().chain(&elsewhere));
            own = placed(inquiry, position, &made, findings)?;
            authors = authors_of(inquiry, position, &own)?;
        }
        record(inquiry, position, &own, &authors, findings);
    }
    Ok(())
}

/// The edits, each marked with whether it is of the file at this position.
fn placed(
    inquiry: &Inquiry<'_>,
    file: usize,
    made: &[&Made],
    findings: &mut Findings,
) -> Result<Vec<Made>> {
    let mut placed = Vec::new();
    for mut made in made.iter().copied().cloned() {
        let is_of_project = inquiry.project.contains(&made.call.session());
        let names = &inquiry.target.files[file].names;
        made.recorded.is_same_file = match (&made.recorded.edit.path, &made.script) {
            (Some(path), _) => inquiry.names(made.call, path, file)?,
            (None, Some(script)) => {
                is_of_project && names.iter().any(|(name, _)| script.contains(name))
            }
            (None, None) => false,
        };
        placed.extend((made.recorded.is_same_file || is_of_project).then_some(made));
    }
    edits::compare_with_reads(inquiry, file, &mut placed, findings)?;
    Ok(placed)
}

/// Text that is still in the other file that an edit wrote it to was not moved here from there.
fn authors_of(inquiry: &Inquiry<'_>, file: usize, made: &[Made]) -> Result<Authors> {
    let file = &inquiry.target.files[file];
    let mut authors = file.version.authors(&made.iter().map(|it| &it.recorded).collect::<Vec<_>>());
    let elsewhere = authors.values().flatten().map(|author| author.edit).unique();
    let mut copies = HashMap::new();
    for edit in elsewhere.filter(|edit| !made[*edit].recorded.is_same_file) {
        let Made { call, recorded, .. } = &made[edit];
        let Some(path) = &recorded.edit.path else { continue };
        let path = inquiry.same_file.path_of(&inquiry.sessions[&call.session()], path);
        let other = inquiry.same_file.here(&path).filter(|(name, _)| *name != file.names[0].0);
        let text = other.and_then(|(_, path)| inquiry.cx.history.text(&path).ok()?);
        copies.extend(text.map(|text| (edit, file.version.is_copied_in(&text))));
    }
    authors.retain(|line, authors| {
        authors
            .retain(|author| !copies.get(&author.edit).is_some_and(|is_copied| is_copied(*line)));
        !authors.is_empty()
    });
    Ok(authors)
}

fn record(
    inquiry: &Inquiry<'_>,
    file: usize,
    made: &[Made],
    authors: &Authors,
    findings: &mut Findings,
) {
    let target = inquiry.target;
    let session = |edit: usize| &inquiry.sessions[&made[edit].call.session()];
    let has_catalog = |edit: usize| {
        !target.catalogs.is_empty() && target.catalogs.contains(&session(edit).session.safe_name())
    };
    let finding = |edit: usize, evidence: Evidence, lines| {
        let Made { call, recorded, .. } = &made[edit];
        let is_present = |path: &&String| {
            let path = inquiry.same_file.path_of(session(edit), path);
            recorded.is_same_file && path.ends_with(&target.files[file].names[0].0)
        };
        let path = recorded.edit.path.as_ref().filter(|path| !is_present(path)).cloned();
        Finding { lines, path, file: Some(file), ..Finding::new(*call, evidence) }
    };
    let mut written = BTreeMap::<usize, Vec<Evidence>>::new();
    for authors in authors.values() {
        let best = *authors.iter().find(|it| has_catalog(it.edit)).unwrap_or(&authors[0]);
        let evidence =
            if has_catalog(best.edit) { best.evidence.with_catalog() } else { best.evidence };
        written.entry(best.edit).or_default().push(evidence);
        let is_one_line =
            matches!(target.kind, Kind::Lines) && target.files[file].version.asked.len() == 1;
        for other in
            authors.iter().filter(|it| is_one_line && it.evidence.confidence > Confidence::Low)
        {
            if other.edit != best.edit {
                findings.add(finding(
                    other.edit,
                    other.evidence.at_most(Confidence::Low, Basis::Outdone),
                    0,
                ));
            }
        }
    }
    for (edit, all) in written {
        let surest = all.iter().min_by_key(|evidence| Reverse(evidence.confidence));
        surest.into_iter().for_each(|evidence| findings.add(finding(edit, *evidence, all.len())));
    }
    let is_sure = |(_, it): &(usize, &Made)| {
        it.recorded.is_same_file && !it.recorded.may_have_failed && it.script.is_none()
    };
    for (edit, _) in
        made.iter().enumerate().filter(is_sure).filter(|_| matches!(target.kind, Kind::File))
    {
        findings.add(finding(edit, BlameKind::Changed.by(Basis::Path, Confidence::High), 0));
    }
}
