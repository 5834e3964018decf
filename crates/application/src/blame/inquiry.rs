//! What every step of one blame shares: the target, and the sessions that may be looked at.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

use hoarder_domain::{
    blame::{file_name, same_hash},
    conversation::Fact,
    search::EntryKey,
};

use super::{
    Blamer,
    same_file::SameFile,
    target::{Kind, Target},
};
use crate::{
    Result,
    archive::Archive,
    index::ports::{IndexReader, IndexedSession},
    search::{Project, Scope, Search},
};

pub struct Inquiry<'a> {
    pub cx: &'a Blamer,
    pub archive: &'a Archive,
    pub index: &'a dyn IndexReader,
    pub target: &'a Target,
    pub sessions: HashMap<i64, IndexedSession>,
    /// The sessions of the target's project, in any of its worktrees and clones.
    pub project: HashSet<i64>,
    /// Those, and the sessions that reached the target from elsewhere.
    pub scope: Scope,
    /// The facts in scope that are about a file with one of the target's names, or about its commit.
    pub facts: Vec<(EntryKey, Fact)>,
    pub same_file: SameFile<'a>,
}

impl<'a> Inquiry<'a> {
    pub fn new(
        cx: &'a Blamer,
        index: &'a dyn IndexReader,
        target: &'a Target,
        for_model: bool,
    ) -> Result<Self> {
        let (archive, sessions) = (&*cx.indexer.archive, index.sessions()?);
        let project = Project::find(archive, &sessions, &target.root)?.sessions;
        let sessions: HashMap<_, _> = sessions.into_iter().collect();
        let same_file = SameFile::new(cx, &target.root);

        let names: foldhash::HashSet<_> =
            target.files.iter().flat_map(|it| &it.names).map(|(name, _)| file_name(name)).collect();
        let mut facts = index.file_facts(&|path| names.contains(file_name(path)))?;
        facts.retain(|(key, fact)| {
            let (Fact::Changed { path } | Fact::Read { path }) = fact else { return false };
            let is_here = || {
                let path = same_file.path_of(&sessions[&key.session()], path);
                same_file.is_in_worktree(&path)
            };
            project.contains(&key.session()) || is_here()
        });
        if let Kind::Commit { hash: asked, commit } = &target.kind {
            facts.extend(index.commit_facts(&|key, hash, subject| {
                let has_subject = || commit.as_ref().is_some_and(|it| it.has_subject(subject));
                let is_own = project.contains(&key.session());
                // A model is told of another project's session only for a commit that is here.
                let may_be_shown = is_own || !for_model || has_subject();
                (same_hash(hash, asked) && may_be_shown) || (is_own && has_subject())
            })?);
        }

        // A session in a folder above may have used the shell, which leaves no fact.
        let is_above = |it: &IndexedSession| {
            it.opening
                .cwd
                .as_ref()
                .is_some_and(|cwd| !cwd.is_empty() && target.root.starts_with(Path::new(cwd)))
        };
        let above = sessions.iter().filter(|(_, it)| is_above(it)).map(|(number, _)| *number);
        let reaching = facts.iter().map(|(key, _)| key.session()).chain(above);
        let mut numbers: HashSet<_> = project.iter().copied().chain(reaching).collect();
        numbers
            .extend(numbers.iter().filter_map(|it| sessions[it].folded_under).collect::<Vec<_>>());
        let search = Search { for_model, ..Search::for_text("") };
        let scope = Scope::among(archive, index, &search, Some(numbers))?;
        facts.retain(|(key, _)| scope.has(*key));
        Ok(Self { cx, archive, index, target, sessions, project, scope, facts, same_file })
    }

    /// Whether `path`, as the entry `key` gives it, is the target's file at this position.
    pub fn names(&self, key: EntryKey, path: &str, file: usize) -> Result<bool> {
        let (session, is_of_project) =
            (&self.sessions[&key.session()], self.project.contains(&key.session()));
        let path = self.same_file.path_of(session, path);
        let cwd = session.opening.cwd.as_deref().filter(|_| is_of_project);
        for (name, until) in &self.target.files[file].names {
            // After a rename, the old name may be another file's.
            if self.same_file.is(&path, name, cwd)
                && (until.is_none() || self.index.time(key)? <= *until)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
