//! The earlier files that a session goes on from, as a Codex fork or an edited prompt does.

use std::collections::{HashMap, HashSet};

use hoarder_domain::archive::{Catalog, CatalogKey, Provider, Revision, SessionId};

use super::{
    Input, Run,
    ports::{Agent, Base, Header, Recognition},
    stored_header,
};
use crate::{Error, Result};

/// The longest chain of files that is followed.
const MAX_ANCESTORS: usize = 1000;

/// The catalogs that hold a file with each id.
pub(super) type FilesById = HashMap<(Provider, String), Vec<CatalogKey>>;

/// An archived file of which a session needs the start.
pub(crate) struct Ancestor {
    pub catalog: Catalog,
    /// The number of the revision that holds all of that file.
    number: u32,
    /// How much of it is needed.
    pub bytes: u64,
}

impl Ancestor {
    pub fn revision(&self) -> &Revision {
        self.catalog.revision(self.number).expect("it was taken from this catalog")
    }
}

/// A session's ancestors, nearest first, as far as they can be told.
#[derive(Default)]
pub(crate) struct Ancestry {
    pub ancestors: Vec<Ancestor>,
    /// What the last of them goes on from, if the archive lacks that.
    pub missing: Option<Base>,
    /// Why the header of the last of them cannot be read.
    pub unreadable: Option<Error>,
}

impl Ancestry {
    /// It downloads nothing.
    pub fn of(run: &Run, catalog: &Catalog, revision: &Revision) -> Result<Self> {
        let (agent, mut all) = (run.agents.named(&catalog.session().provider)?, Self::default());
        let Some(own) = file_id(agent, catalog, revision) else { return Ok(all) };
        let mut seen = HashSet::from([own.to_owned()]);
        loop {
            let last = all.ancestors.last();
            let (catalog, revision) =
                last.map_or((catalog, revision), |it| (&it.catalog, it.revision()));
            let base = match header(run, agent, catalog, revision) {
                Ok(header) => header.and_then(|header| header.base),
                Err(error) => return Ok(Self { unreadable: Some(error), ..all }),
            };
            let Some(base) = base else { return Ok(all) };
            let is_new = seen.len() <= MAX_ANCESTORS && seen.insert(base.file_id.clone());
            match if is_new { find(run, agent, catalog, &base)? } else { None } {
                Some(ancestor) => all.ancestors.push(ancestor),
                None => return Ok(Self { missing: Some(base), ..all }),
            }
        }
    }
}

/// The id by which other files name that of `revision`.
pub(super) fn file_id<'a>(
    agent: &dyn Agent,
    catalog: &'a Catalog,
    revision: &'a Revision,
) -> Option<&'a str> {
    agent.file_id(&catalog.source(revision)?.file)
}

/// From the archive or, if that part is pruned, from the file.
fn header(
    run: &Run,
    agent: &dyn Agent,
    catalog: &Catalog,
    revision: &Revision,
) -> Result<Option<Header>> {
    if let Some(header) = stored_header(run, catalog, revision) {
        return Ok(Some(header));
    }
    let Some(first) = catalog.content(revision).segments.first().copied() else { return Ok(None) };
    if run.has_object(first.digest)? {
        return Ok(None);
    }
    for note in run.notes_of(catalog.key())? {
        if agent.file_id(&agent.file_name(&note.path)) == file_id(agent, catalog, revision)
            && let Ok(Recognition::Session(header)) =
                Input::start_of(run, &note.path).and_then(|mut input| input.recognise(agent))
        {
            return Ok(Some(header));
        }
    }
    Err(run.locate(Error::ObjectMissing(first.digest)))
}

/// The file's id is its session's, unless it took over from another file of that session.
fn find(run: &Run, agent: &dyn Agent, child: &Catalog, base: &Base) -> Result<Option<Ancestor>> {
    let holder = |key: &CatalogKey| {
        let catalog = run.catalog(key).ok().filter(|_| !run.is_purged(key).unwrap_or(true))?;
        let mut lines = catalog.openable_tips();
        lines.retain(|tip| {
            tip.bytes >= base.bytes && file_id(agent, &catalog, tip) == Some(&base.file_id)
        });
        // Of two versions of that file, one may have been saved just as the child left it.
        let was_left = |tip: &&&Revision| catalog.prefixes(tip).any(|it| it.bytes == base.bytes);
        let number = lines.iter().find(was_left).or(lines.first())?.number;
        Some(Ancestor { catalog, number, bytes: base.bytes })
    };
    let session = SessionId { provider: agent.provider(), id: base.file_id.clone() };
    let likely = [CatalogKey::new(child.key().repository(), &session), child.key().clone()];
    if let Some(ancestor) = likely.iter().find_map(holder) {
        return Ok(Some(ancestor));
    }
    let all = run.files_by_id.get(|| {
        let mut all = FilesById::new();
        for catalog in run.readable_catalogs()? {
            let provider = &catalog.session().provider;
            let Ok(agent) = run.agents.named(provider) else { continue };
            for id in catalog.tips().into_iter().filter_map(|tip| file_id(agent, &catalog, tip)) {
                all.entry((provider.clone(), id.into())).or_default().push(catalog.key().clone());
            }
        }
        Ok(all)
    })?;
    Ok(all.get(&(session.provider, session.id)).into_iter().flatten().find_map(holder))
}
