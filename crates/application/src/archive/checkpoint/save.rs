//! The part of a checkpoint that runs under the session's lock.

use std::time::{Duration, SystemTime};

use hoarder_domain::{
    Hasher, Time,
    archive::{Catalog, CatalogKey, Change, FileInfo, Revision, Segment},
};

use super::{
    Outcome, Saved, SessionFile, Warning,
    change::{self, Comparison},
    check_opt_outs, scan,
    sidecars::{self, Owner},
};
use crate::{
    Error, Result,
    archive::{
        Archive, Input,
        objects::{Verified, read_all},
        ports::{Archived, CachedFile, Flaw, Scan},
    },
    decisions::Decision,
};

/// How long a writer gets to finish its line.
const WRITER_WAIT: Duration = Duration::from_millis(100);
/// A file that has not changed for this long is assumed to have no write in progress.
const QUIET_MILLIS: i64 = 5000;
/// A session that continues after a pause this long counts as resumed.
const RESUMED_MILLIS: i64 = 3_600_000;
/// How far a file's mtime can lag behind the clock.
const FILE_CLOCK_LAG_MILLIS: i64 = 10;

pub fn save(
    archive: &Archive,
    file: &SessionFile<'_>,
    key: &CatalogKey,
    warnings: &mut Vec<Warning>,
) -> Result<Outcome> {
    // Lock before reading the file, so that revisions are in the order of the file's changes.
    let mut work = archive.begin(key)?;
    let found = work.found().clone();
    let catalog = found.catalog.as_ref();
    let cached = archive.cache.file(file.path);
    let (placed_in, last_saved) =
        cached.map_or((None, None), |cached| (cached.placed_in, cached.archived));
    let last_saved = last_saved.filter(|last_saved| last_saved.key == *key && last_saved.exact);
    let mut input = Input::for_checkpoint(archive, file.path, catalog)?;
    wait_for_stable_mtime(archive, &mut input)?;
    wait_for_whole_line(archive, &mut input)?;
    let racy = !input.stamp.racy_for(SystemTime::now()).is_zero();

    let last = catalog.and_then(|catalog| last_matched(file, catalog, last_saved.as_ref()));
    let comparison = match catalog {
        Some(catalog) => {
            let is_superseded = file.source.layout().file_name(file.path).is_superseded();
            let comparison = change::compare(archive, &mut input, catalog, last, is_superseded)?;
            match last {
                None => after_move(archive, file, &input, catalog, comparison)?,
                Some(_) => comparison,
            }
        }
        None => Comparison::New,
    };
    let mut scan = resumable_scan(catalog, &comparison, last_saved)
        .filter(|scan| scan.version == file.source.format().scan_version())
        .unwrap_or_default();
    let seen = scan.sidecars.len();
    scan::extend(file.source, &mut input, &mut scan, warnings)?;
    if let (Some(skip), _) = check_opt_outs(archive, scan.moved_to.as_deref())? {
        return Ok(Outcome::Skipped(skip));
    }

    let mut stored_again = match (catalog, &comparison) {
        (Some(catalog), Comparison::Continues(base, _)) => {
            let grows = base.bytes < input.length;
            input.store_again(&catalog.content(base), |segment| match grows {
                true => is_unfit_to_build_on(archive, key, base, segment),
                false => archive.objects.is_lost(key, segment),
            })?
        }
        _ => Vec::new(),
    };
    let step = Step::take(&mut input, catalog, comparison)?;
    let owner = Owner { key, catalog, parent: step.parent, forked: file.header.forked };
    let references = scan::all_sidecars(file.source, file.path, &scan);
    let mut captured = sidecars::capture(archive, &owner, &references, seen, warnings)?;
    for small in archive.sources.small_sidecars(file.source, file.path, &file.session.id) {
        sidecars::capture_small(archive, &owner, &small, &mut captured)?;
    }
    stored_again.append(&mut captured.stored_again);
    if !file.is_still(archive, input.recognise(file.source)?) {
        return Err(Error::SourceChanged(file.path.to_owned()));
    }

    let known = catalog.zip(step.parent).and_then(|(catalog, parent)| catalog.source(parent));
    let project =
        scan.moved_to.as_deref().map(|folder| archive.projects.repository(folder)).transpose()?;
    let is_relocated = |known: &FileInfo| project.is_some_and(|it| it.name != known.project);
    let moved = known
        .is_some_and(|known| file.was_moved_from(archive, known) || is_relocated(known))
        && step.parent.is_some_and(|parent| parent.bytes == input.length);
    let source = match step.state {
        State::Existing(..) if known.is_some() && !moved => None,
        _ => file.file_info(archive, known, scan.moved_to.as_deref())?,
    };
    let revision = match &step.state {
        State::Existing(..) if captured.sidecars.is_empty() && !moved => None,
        _ => Some(Revision {
            sidecars: captured.sidecars,
            source,
            ..step.revision(file, &input, catalog, scan.lines)
        }),
    };
    let added = revision.is_some();
    let next = with_revision(catalog, key, file, revision)?;
    let (digest, exact) = match step.state {
        State::Existing(revision, exact) => (revision.digest, exact),
        State::Stored(..) => (next.head().digest, true),
    };

    if !stored_again.is_empty() {
        tracing::info!(session = ?file.session.id, objects = stored_again.len(), "stored damaged objects again");
        warnings.push(Warning::StoredAgain(stored_again.len()));
    }
    if let Some(Flaw::Damaged(reason)) = &found.flaw {
        warnings.push(Warning::CatalogRebuilt(reason.clone()));
    }
    if added {
        warnings.extend(loss_warnings(&next));
    }
    let objects = step.objects.into_iter().chain(captured.objects).chain(stored_again);
    objects.for_each(|object| work.stage(object));
    if added {
        // If this process dies before indexing the revision, the next search catches up.
        archive.new_revisions.set(key, next.head().number, true);
    }
    // Commit even with nothing new: the last writer may have died before it synced.
    work.commit(&next)?;
    if added {
        let Revision { number, bytes, .. } = next.head();
        tracing::debug!(session = ?file.session.id, revision = number, bytes, "archived");
    }
    if added && catalog.is_some() {
        // A session that was marked as deleted and has now grown no longer counts as deleted.
        archive.decisions.set(&Decision::Deleted(key.clone()), false)?;
    }

    let (key, id, stamp) = (key.clone(), file.session.id.clone(), input.stamp);
    archive.cache.set_file(&CachedFile {
        path: file.path.to_owned(),
        cwd: file.header.cwd.clone(),
        placed_in,
        archived: Some(Archived { key, id, stamp, racy, digest, exact, salvaged: false, scan }),
    });
    Ok(match next.with_digest(digest) {
        Some(revision) if !added => Outcome::Unchanged(Saved::new(&next, revision)),
        _ => Outcome::Archived(Saved::new(&next, next.head())),
    })
}

/// Whether an object that a new revision builds on is lost or corrupt. Reading all of them every time
/// would dominate a checkpoint's cost, so that happens only when the session is resumed. Otherwise an
/// object is read only if it is a suspect, or was written to since the last revision.
fn is_unfit_to_build_on(
    archive: &Archive,
    key: &CatalogKey,
    base: &Revision,
    segment: Segment,
) -> Result<bool> {
    let (objects, saved) = (&archive.objects, base.captured_at.millis());
    let is_resumed = Time::from(SystemTime::now()).millis() - saved >= RESUMED_MILLIS;
    let is_touched = |written: Time| written.millis() >= saved - FILE_CLOCK_LAG_MILLIS;
    match objects.store.written_at(segment.digest).map(is_touched) {
        Some(false) if !is_resumed && !objects.is_suspect(segment.digest) => Ok(false),
        None if !is_resumed => objects.is_lost(key, segment),
        _ => Ok(objects.is_lost(key, segment)? || objects.is_corrupt(segment)?),
    }
}

/// If the file ends in the middle of a line, waits briefly for its writer to finish.
fn wait_for_whole_line(archive: &Archive, input: &mut Input<'_>) -> Result<()> {
    let age = Time::from(SystemTime::now()).millis() - input.stamp.modified_at().millis();
    let last = read_all(|sink| input.read(input.length.saturating_sub(1)..input.length, sink))?;
    if last != b"\n" && age.abs() < QUIET_MILLIS {
        archive.task.cancel.sleep(WRITER_WAIT)?;
        input.refresh_stamp()?;
    }
    Ok(())
}

/// Waits, if the wait is short, until any further write would change the file's stamp. Only then
/// does an unchanged stamp prove that the content is unchanged.
fn wait_for_stable_mtime(archive: &Archive, input: &mut Input<'_>) -> Result<()> {
    let left = input.stamp.racy_for(SystemTime::now());
    if !left.is_zero() && left <= WRITER_WAIT {
        archive.task.cancel.sleep(left)?;
        input.refresh_stamp()?;
    }
    Ok(())
}

/// The revision that this file last matched, if that is known.
fn last_matched<'a>(
    file: &SessionFile<'_>,
    catalog: &'a Catalog,
    last_saved: Option<&Archived>,
) -> Option<&'a Revision> {
    if let Some(last_saved) = last_saved {
        return catalog.with_digest(last_saved.digest);
    }
    // If the cache does not know the file, it may be a second copy. But a file that has lost its
    // header is assumed to be the one last archived under its name.
    let name = file.source.layout().file_name(file.path);
    let same_file = |tip: &&Revision| catalog.source(tip).is_none_or(|source| source.file == name);
    file.is_headerless().then(|| catalog.tips().into_iter().rfind(same_file))?
}

/// Detects a file that was moved and then edited: it would start a new version, and an older file
/// with the same name is gone from the source's folders.
fn after_move<'a>(
    archive: &Archive,
    file: &SessionFile<'_>,
    input: &Input<'_>,
    catalog: &'a Catalog,
    comparison: Comparison<'a>,
) -> Result<Comparison<'a>> {
    let forks = match &comparison {
        Comparison::Continues(base, _) => {
            base.bytes < input.length && base.bytes < catalog.furthest(base).bytes
        }
        other => matches!(other, Comparison::New),
    };
    if !forks || !file.is_in_source_folders(archive) {
        return Ok(comparison);
    }
    let cached_files = archive.files_of(catalog.key())?;
    let gone = cached_files.iter().filter(|cached| {
        cached.path.file_name() == file.path.file_name() && !archive.sources.exists(&cached.path)
    });
    let before = gone.filter_map(|cached| cached.archived.as_ref().filter(|saved| saved.exact));
    let mut before = before.filter_map(|saved| catalog.with_digest(saved.digest));
    let last = before.find(|revision| {
        catalog.furthest(revision).digest == revision.digest
            && revision.modified_at < input.stamp.modified_at()
    });
    Ok(last.map_or(comparison, Comparison::Replaces))
}

/// The cached scan, if the file still begins with the bytes that it covers.
fn resumable_scan(
    catalog: Option<&Catalog>,
    comparison: &Comparison<'_>,
    last_saved: Option<Archived>,
) -> Option<Scan> {
    let (last_saved, Comparison::Continues(base, _)) = (last_saved?, comparison) else {
        return None;
    };
    let covered = catalog?.prefixes(base).find(|each| each.digest == last_saved.digest)?;
    (last_saved.scan.offset <= covered.bytes).then_some(last_saved.scan)
}

/// What the session file adds to the catalog, not counting sidecars.
struct Step<'a> {
    state: State<'a>,
    /// The parent of the new revision, if one is made.
    parent: Option<&'a Revision>,
    objects: Vec<Verified>,
}

enum State<'a> {
    /// This revision already holds the file. The flag says whether the two are equal.
    Existing(&'a Revision, bool),
    /// The file has new bytes. The hasher has seen the whole file.
    Stored(Change, Box<Hasher>),
}

impl<'a> Step<'a> {
    fn take(
        input: &mut Input<'_>,
        catalog: Option<&'a Catalog>,
        comparison: Comparison<'a>,
    ) -> Result<Self> {
        // New sidecars go on the latest revision, so that an old copy never becomes the head.
        let existing = |revision, exact| Self {
            state: State::Existing(revision, exact),
            parent: catalog.map(|catalog| catalog.furthest(revision)),
            objects: Vec::new(),
        };
        let (change, parent, mut hasher) = match comparison {
            Comparison::PartOf(revision) => return Ok(existing(revision, false)),
            Comparison::Continues(base, _) if base.bytes == input.length => {
                return Ok(existing(base, true));
            }
            Comparison::Continues(base, hasher) => {
                (Change::Appended(base.digest), Some(base), hasher)
            }
            Comparison::Replaces(last) => {
                (Change::Rewritten(last.digest), Some(last), Box::default())
            }
            Comparison::New => (Change::Created, None, Box::default()),
        };
        let objects = input.store_rest(&mut hasher)?;
        Ok(Self { state: State::Stored(change, hasher), parent, objects })
    }

    /// The revision that this step makes, without its sidecars and its source.
    fn revision(
        &self,
        file: &SessionFile<'_>,
        input: &Input<'_>,
        catalog: Option<&Catalog>,
        lines: u64,
    ) -> Revision {
        let number = catalog.map_or(1, Catalog::next_number);
        let captured_at = SystemTime::now().into();
        match &self.state {
            State::Stored(change, hasher) => Revision {
                number,
                first_number: None,
                change: *change,
                digest: hasher.digest(),
                bytes: hasher.bytes(),
                lines: Some(lines),
                headerless: file.is_headerless(),
                segments: self.objects.iter().map(Verified::segment).collect(),
                sidecars: Vec::new(),
                source: None,
                modified_at: input.stamp.modified_at(),
                captured_at,
            },
            State::Existing(existing, _) => {
                let same = self.parent.unwrap_or(existing);
                Revision {
                    number,
                    first_number: None,
                    change: Change::Appended(same.digest),
                    segments: Vec::new(),
                    captured_at,
                    ..same.clone()
                }
            }
        }
    }
}

fn with_revision(
    catalog: Option<&Catalog>,
    key: &CatalogKey,
    file: &SessionFile<'_>,
    revision: Option<Revision>,
) -> Result<Catalog> {
    let next = match (catalog.cloned(), revision) {
        (Some(catalog), None) => Ok(catalog),
        (Some(mut catalog), Some(revision)) => catalog.push(revision).map(|()| catalog),
        (None, Some(first)) => Catalog::new(key.clone(), file.session.clone(), first),
        (None, None) => unreachable!("only a catalog can already hold a file"),
    };
    next.map_err(|broken| Error::CatalogDamaged { key: key.clone(), reason: broken.to_string() })
}

/// Warnings about what the newest revision lacks compared with its parent.
fn loss_warnings(catalog: &Catalog) -> impl Iterator<Item = Warning> {
    let head = catalog.head();
    let parent = catalog.parent(head);
    let lost_header = head.headerless && parent.is_none_or(|parent| !parent.headerless);
    let fuller = parent.filter(|parent| catalog.fuller(head).contains(parent));
    let shrunk = fuller.map(|fuller| Warning::Shrunk(fuller.number));
    lost_header.then_some(Warning::Headerless).into_iter().chain(shrunk)
}
