//! Indexes what is new in one session.

use std::{
    collections::{BTreeMap, HashSet},
    mem,
    path::Path,
};

use hoarder_domain::{
    Digest,
    archive::{Catalog, Revision},
    conversation::{Body, EntrySpeaker, ModelView, Novelty, Setting, Standing, Tree, Walk},
    search::{Document, Passage, PassageKind, Searchable, SessionSize},
};

use super::{
    MAX_SIDECAR_TEXT_BYTES, PARSER,
    pass::SharedWriter,
    ports::{Batch, Changes, IndexedSession, Row, SidecarText, Stored, Version, Watermark},
    progress::{File, Progress, Start, mark},
};
use crate::{
    Error, Result,
    archive::{Archive, SessionSummary},
    conversation::{
        self, Bytes, Cursor, Listener, Place, is_text_sidecar, read_revision, read_sidecar,
    },
    sources::{Item, LineProblem},
};

/// How much memory one batch may hold. Nearly every session should fit, because FTS5 writes a
/// segment whenever row ids decrease, as they do when batches of two sessions interleave.
const BATCH_BYTES: usize = 3_000_000;
/// About what a row holds beside its text.
const ROW_BYTES: usize = 1000;

#[derive(Default)]
pub struct Indexed {
    pub changed: bool,
    pub problems: Vec<LineProblem>,
    /// An earlier file that it continues is not in the archive yet.
    pub lacks_ancestor: bool,
    /// Why some of its text could not be read.
    pub unread: Option<Error>,
}

/// What to do about the rows that a session has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Resume from them.
    Update,
    /// Like `Update`, for a newly archived session: skip the lookup, which waits for the writer.
    First,
    /// Rebuild them.
    FromScratch,
}

/// Brings a session's rows up to date. `path` is its file. The caller holds off purges.
pub fn index(
    archive: &Archive,
    shared: &SharedWriter,
    catalog: &Catalog,
    path: Option<&Path>,
    mode: Mode,
) -> Result<Indexed> {
    // Another process may be indexing this session. The loser retries from the winner's rows.
    for attempt in 0..8 {
        let stored = match (mode, attempt) {
            (Mode::First, 0) => None,
            _ => shared.with(|writer| writer.load(catalog.key()))?,
        };
        // The rows may be newer than our copy of the catalog. Reload it, or they would regress.
        let not_ahead = |stored: &Stored| {
            stored.mark.head.is_some_and(|(number, _)| number <= catalog.head().number)
        };
        let later =
            stored.as_ref().filter(|it| !not_ahead(it)).map(|_| archive.catalog(catalog.key()));
        let later = later.transpose()?;
        let catalog = later.as_ref().unwrap_or(catalog);
        let expected = stored.as_ref().map(|stored| stored.version);
        let Some(Start { mut progress, nodes, from_scratch, parser }) =
            Start::of(archive, catalog, stored, mode == Mode::FromScratch)
        else {
            return Ok(Indexed::default());
        };
        let file = match path {
            Some(path) => Some(path),
            None => archive.files_of(catalog.key())?.first().map(|cached| cached.path.as_path()),
        };
        let mut indexer = SessionIndexer {
            archive,
            shared,
            catalog,
            summary: SessionSummary::of(archive, catalog),
            path: file.map(|path| path.to_string_lossy().into_owned()),
            tree: Tree::new(nodes, mem::take(&mut progress.settings)),
            progress,
            file: 0,
            living: Vec::new(),
            changes: Changes::default(),
            pending_bytes: 0,
            expected,
            from_scratch,
            parser,
            indexed: Indexed::default(),
        };
        match indexer.all() {
            Err(Error::Conflict(_)) => {}
            done => return done.map(|()| indexer.indexed),
        }
    }
    Ok(Indexed::default())
}

struct SessionIndexer<'a> {
    archive: &'a Archive,
    shared: &'a SharedWriter,
    catalog: &'a Catalog,
    summary: SessionSummary,
    path: Option<String>,
    tree: Tree,
    progress: Progress,
    file: usize,
    /// The files so far that no rewrite has replaced, in the order of reading.
    living: Vec<usize>,
    changes: Changes,
    pending_bytes: usize,
    expected: Option<Version>,
    from_scratch: bool,
    parser: u32,
    indexed: Indexed,
}

impl SessionIndexer<'_> {
    fn all(&mut self) -> Result<()> {
        let mut taken = HashSet::new();
        for (end, lives) in conversation::files(self.catalog) {
            self.file = self.file_for(end, &taken);
            self.progress.current = self.file;
            taken.insert(self.file);
            self.living.extend(lives.then_some(self.file));
            match self.read(end) {
                // Damage to what a rewrite replaced must not hide the rest.
                Err(error) if !lives && error.is_damage() => self.indexed.unread = Some(error),
                read => self.unless_unavailable(read)?,
            }
        }
        if self.tree.nodes().is_empty() && self.indexed.unread.is_some() {
            return Ok(());
        }
        let title = conversation::title_in_sidecars(self.archive, self.catalog);
        let title = title.map(|title| ModelView::masked(&title));
        self.progress.sidecar_title = title.or(self.progress.sidecar_title.take());
        let read = self.read_sidecars();
        self.unless_unavailable(read)?;

        let leaf = self.progress.files[self.progress.current].walk.leaf.as_deref();
        let living: Vec<_> =
            self.living.iter().map(|file| &self.progress.files[*file].walk).collect();
        let changed = self.tree.settle(leaf, &living).into_iter();
        self.changes.standings.extend(changed.map(|at| (at, self.tree.nodes()[at].standing)));
        self.flush(mark(self.catalog).head.filter(|_| self.indexed.unread.is_none()))
    }

    fn unless_unavailable(&mut self, read: Result<()>) -> Result<()> {
        match read {
            Err(error @ (Error::ObjectRemote { .. } | Error::ObjectMissing(_))) => {
                self.indexed.unread = Some(error);
            }
            read => read?,
        }
        Ok(())
    }

    /// The file that has been read furthest towards `end`, or else a new one.
    fn file_for(&mut self, end: &Revision, taken: &HashSet<usize>) -> usize {
        let files = &mut self.progress.files;
        let mut prefixes = self.catalog.prefixes(end).map(|revision| Some(revision.digest));
        let free =
            |digest| (0..files.len()).find(|at| files[*at].digest == digest && !taken.contains(at));
        prefixes.find_map(free).or_else(|| free(None)).unwrap_or_else(|| {
            let walk = Walk { file: files.len() as u32, ..Walk::default() };
            files.push(File { walk, ..File::default() });
            files.len() - 1
        })
    }

    fn read(&mut self, end: &Revision) -> Result<()> {
        let file = &mut self.progress.files[self.file];
        if file.is_read_to(end) {
            return Ok(());
        }
        let from = file.cursor.clone();
        // Nothing changes unless the file can be read.
        Bytes::of(self.archive, self.catalog, end, from.offset)?;
        (file.digest, file.read) = (Some(end.digest), false);
        self.changes.reread.push((self.file as u32, from.lines + 1));
        let (cursor, lacks_ancestor) = read_revision(self.archive, self.catalog, end, &from, self)?;
        if lacks_ancestor {
            // Mark the rows as outdated, so that each pass checks whether the ancestor has arrived.
            (self.progress.lacks_ancestor, self.parser) = (Some(PARSER), 0);
            self.indexed.lacks_ancestor = true;
        }
        let file = &mut self.progress.files[self.file];
        (file.cursor, file.read) = (cursor, true);
        Ok(())
    }

    fn read_sidecars(&mut self) -> Result<()> {
        let captures: BTreeMap<_, _> = self.catalog.captures().map(|it| (it.label(), it)).collect();
        let mut due = Vec::new();
        for (name, (position, id, indexed)) in &self.progress.sidecars {
            let capture = captures.get(name.as_str()).or_else(|| captures.get(id.as_str()));
            let is_text = is_text_sidecar(name);
            let capture = capture.filter(|it| is_text && Some(it.content.digest) != *indexed);
            due.extend(capture.map(|it| (*position, name.clone(), indexed.is_some(), &it.content)));
        }
        due.sort_by_key(|(position, ..)| *position);
        for (position, name, replaces, content) in due {
            let text = read_sidecar(self.archive, content, MAX_SIDECAR_TEXT_BYTES)?;
            let tokens = Document::of_output(&text).map(|document| SidecarText {
                position,
                replaces,
                document,
            });
            self.changes.sidecars.extend(tokens);
            self.progress.sidecars.entry(name).and_modify(|it| it.2 = Some(content.digest));
            self.pending_bytes += text.len();
            if self.pending_bytes >= BATCH_BYTES {
                self.flush(None)?;
            }
        }
        Ok(())
    }

    fn flush(&mut self, head: Option<(u32, Digest)>) -> Result<()> {
        let (progress, catalog) = (&mut self.progress, self.catalog);
        progress.settings = self.tree.settings().to_vec();
        let file = &progress.files[progress.current];
        let mut titles = self.living.iter().rev().map(|file| &progress.files[*file].title);
        let title = progress.sidecar_title.clone();
        let session = IndexedSession {
            key: catalog.key().clone(),
            session: catalog.session().clone(),
            project: self.summary.project.clone(),
            project_id: None,
            seen_remote: file.remote.found.clone(),
            parent_id: None,
            folded_under: None,
            root: catalog.extra_root().map(Into::into),
            file: self.path.clone(),
            opening: file.opening.clone(),
            title: title.or_else(|| titles.find_map(|title| title.text(&file.opening))),
            updated_at: progress.updated_at.or(file.opening.started_at),
            entries: self.tree.nodes().len() as u64,
            bytes: self.summary.bytes,
            size: SessionSize { texts: progress.texts, words: progress.words },
        };
        let batch = Batch {
            session,
            sidecar_title: progress.sidecar_title.clone(),
            expected: self.expected,
            from_scratch: mem::take(&mut self.from_scratch),
            mark: Watermark { parser: self.parser, head },
            progress: serde_json::to_string(progress).map_err(std::io::Error::other)?,
            changes: mem::take(&mut self.changes),
        };
        let version = self.shared.with(|writer| writer.apply(&batch))?;
        self.expected = Some(version.ok_or_else(|| Error::Conflict(catalog.key().clone()))?);
        (self.pending_bytes, self.indexed.changed) = (0, true);
        Ok(())
    }

    fn problem(&mut self, problem: LineProblem) {
        let file = &mut self.progress.files[self.file];
        if file.problems < LineProblem::LIMIT {
            file.problems += 1;
            self.indexed.problems.push(problem.clone());
            self.changes.problems.push((self.file as u32, problem));
        }
    }
}

impl Listener for SessionIndexer<'_> {
    fn item(&mut self, item: Item<'_>, place: Place) {
        let Progress { files, sidecars, updated_at, texts, words, has_prompt, .. } =
            &mut self.progress;
        let file = &mut files[self.file];
        let entry = match item {
            Item::Opening(opening) => {
                file.walk.start =
                    Setting { model: opening.model.clone(), effort: opening.effort.clone() };
                return file.opening = opening;
            }
            Item::Problem(text) => return self.problem(LineProblem { line: place.line, text }),
            Item::Entry(entry, _) => entry,
        };
        let placed = self.tree.add(&mut file.walk, &entry);
        let problem = LineProblem::of(placed.as_ref(), place);
        if let Some(placed) = placed.filter(|placed| placed.novelty != Novelty::Repeated) {
            let (effect, is_new) = (file.tracker.follow(&entry), placed.novelty == Novelty::New);
            self.changes.standings.extend(placed.replaced.map(|at| (at, Standing::Replaced)));
            file.title.follow(&entry, &effect.facts);
            file.remote.follow(&entry, file.opening.cwd.as_deref());
            *updated_at = entry.at.max(*updated_at);
            if let Some(name) = entry.sidecar().filter(|_| !effect.is_echo) {
                let not_indexed = (placed.position, entry.id.clone(), None);
                sidecars.entry(name.to_owned()).or_insert(not_indexed);
            }

            let Searchable { conversation, output } =
                if is_new { Searchable::of(&entry, &effect) } else { Searchable::default() };
            let tokens = Document::of(&conversation);
            *texts += u64::from(tokens.is_some());
            *words += tokens.as_ref().map_or(0, |document| u64::from(document.length));
            let passages = tokens.as_ref().map(|tokens| {
                let is_prompt = entry.speaker() == Some(EntrySpeaker::Person);
                let is_first = is_prompt && !mem::replace(has_prompt, true);
                let is_title = is_first || matches!(entry.body, Body::Name { .. });
                let kind = PassageKind::of(is_prompt, entry.calls().next().is_some());
                Passage::cut(&conversation, tokens, kind, is_title)
            });
            self.pending_bytes += ROW_BYTES + 3 * conversation.len() + output.len();
            self.changes.rows.push(Row {
                position: placed.position,
                is_new,
                parent: placed.parent,
                node: self.tree.nodes()[placed.position],
                setting: placed.setting,
                place,
                list_cost: self.archive.task.settings.prices.of_entry(&entry).list,
                facts: effect.facts,
                conversation: (!conversation.trim().is_empty()).then_some((conversation, tokens)),
                passages: passages.unwrap_or_default(),
                output: Document::of_output(&output),
                entry: entry.without_content(),
            });
        }
        problem.into_iter().for_each(|problem| self.problem(problem));
    }

    fn between_lines(&mut self, cursor: &dyn Fn() -> Cursor) -> Result<()> {
        if self.pending_bytes < BATCH_BYTES {
            return Ok(());
        }
        self.progress.files[self.file].cursor = cursor();
        self.flush(None)
    }
}
