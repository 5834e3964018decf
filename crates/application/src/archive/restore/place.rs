//! Chooses the path of a restored session. Session text supplies names, never a folder to write in.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use hoarder_domain::{
    Digest,
    archive::{Catalog, CatalogKey, Revision},
};

use crate::{
    Result,
    archive::{
        Run,
        ports::{Agent, Header},
    },
};

pub struct Places {
    to: Option<PathBuf>,
    all: bool,
    /// The paths in the agent's live folders at which each session has been, with its digest there.
    homes: HashMap<CatalogKey, Vec<(PathBuf, Digest)>>,
}

impl Places {
    pub fn for_one(run: &Run, to: Option<&Path>) -> Self {
        let live: Vec<_> =
            run.agents.all().flat_map(Agent::folders).filter(|folder| folder.live).collect();
        let mut notes = if to.is_none() { run.notes.sources() } else { Vec::new() };
        let mut strays: HashSet<_> = run.notes.strays().into_iter().collect();
        strays.retain(|path| path.parent().is_some_and(|folder| run.projects.exists(folder)));
        notes.retain(|note| {
            strays.contains(&note.path) || live.iter().any(|it| it.holds(&note.path))
        });
        notes.sort_by(|a, b| a.path.cmp(&b.path));
        let mut homes = HashMap::<_, Vec<_>>::new();
        for (path, archived) in notes.into_iter().filter_map(|it| Some((it.path, it.archived?))) {
            homes.entry(archived.key).or_default().push((path, archived.digest));
        }
        Self { to: to.map(Path::to_owned), all: false, homes }
    }

    /// Under `to`, each project gets its own folder, as in the agent's tree.
    pub fn for_all(run: &Run, to: Option<&Path>) -> Self {
        Self { all: true, ..Self::for_one(run, to) }
    }

    pub fn is_for_all(&self) -> bool {
        self.all
    }

    pub fn path(
        &self,
        run: &Run,
        catalog: &Catalog,
        revision: &Revision,
        header: Option<&Header>,
    ) -> Result<PathBuf> {
        let agent = run.agents.named(&catalog.session().provider)?;
        let recorded = catalog.source(revision).map(|source| &source.file);
        let homes = self.homes.get(catalog.key()).into_iter().flatten();
        let named =
            homes.filter(|(path, _)| recorded.is_none_or(|it| *it == agent.file_name(path)));
        let end = catalog.furthest(revision).digest;
        if let Some((home, _)) = named.min_by_key(|(_, digest)| *digest != end) {
            return Ok(home.clone());
        }

        let id = catalog.session().id.clone();
        let bare = Header { id, cwd: None, started_at: None, forked: false };
        let header = header.unwrap_or(&bare);
        let file = recorded.cloned().unwrap_or_else(|| agent.default_file_name(header));
        let cwd = header.cwd.as_deref();
        Ok(match &self.to {
            Some(to) if self.all => to.join(agent.project_folder(cwd).as_str()).join(file.as_str()),
            Some(to) => to.join(file.as_str()),
            None if agent.would_find(&file) => agent.place_for(cwd, &file),
            None => agent.place_for(cwd, &agent.default_file_name(header)),
        })
    }
}
