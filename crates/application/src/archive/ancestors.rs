//! The earlier files that hold a session's first turns, as after a Codex fork or an edited prompt.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
    rc::Rc,
};

use hoarder_domain::{
    Hasher,
    archive::{Catalog, CatalogKey, Provider, Revision, SessionId},
};

use super::{Archive, Input, restore::write::match_file, stored_header};
use crate::{
    Error, Result,
    sources::{Base, Header, Source},
};

const MAX_ANCESTORS: usize = 1000;

/// For each file id, the catalogs that hold such a file.
pub(super) type FilesById = HashMap<(Provider, String), Vec<CatalogKey>>;

/// An archived file whose first bytes a session needs.
pub(crate) struct Ancestor {
    pub catalog: Rc<Catalog>,
    /// The number of the revision that holds all of that file.
    number: u32,
    /// How many of the file's first bytes are needed.
    pub bytes: u64,
}

impl Ancestor {
    pub fn revision(&self) -> &Revision {
        self.catalog.revision(self.number).expect("it was taken from this catalog")
    }

    /// The shortest revision that has all of the part that is needed.
    pub fn shortest_revision(&self) -> Option<&Revision> {
        self.catalog.prefixes(self.revision()).filter(|prefix| prefix.bytes >= self.bytes).last()
    }

    /// Whether the file at `path` starts with the part that is needed.
    pub fn is_in(&self, archive: &Archive, path: &Path) -> bool {
        if let Some((hasher, _)) = hash_prefix(archive, &self.catalog, self.revision(), self.bytes)
        {
            return match_file(archive, path, (hasher.digest(), self.bytes)).is_some();
        }
        let enough = self.shortest_revision();
        enough.is_some_and(|enough| {
            match_file(archive, path, (enough.digest, enough.bytes)).is_some()
        })
    }
}

/// A session's ancestors, nearest first, as far as they can be traced.
#[derive(Default)]
pub(crate) struct Ancestry {
    pub ancestors: Vec<Ancestor>,
    /// The next ancestor, if the archive lacks it.
    pub missing: Option<Base>,
    /// Why the last ancestor's header cannot be read.
    pub unreadable: Option<Error>,
}

impl Ancestry {
    /// Traces the ancestors without downloading anything.
    pub fn of(archive: &Archive, catalog: &Catalog, revision: &Revision) -> Result<Self> {
        let (source, mut all) = (archive.source_of(catalog)?, Self::default());
        let Some(own) = file_id(source, catalog, revision) else { return Ok(all) };
        let (mut seen, mut read) = (HashSet::from([own.to_owned()]), HashMap::new());
        loop {
            let last = all.ancestors.last();
            let (catalog, revision) =
                last.map_or((catalog, revision), |last| (&*last.catalog, last.revision()));
            let base = match header(archive, source, catalog, revision) {
                Ok(header) => header.and_then(|header| header.base),
                Err(error) => return Ok(Self { unreadable: Some(error), ..all }),
            };
            let Some(base) = base else { return Ok(all) };
            let is_new = seen.len() <= MAX_ANCESTORS && seen.insert(base.file_id.clone());
            match if is_new { find(archive, source, catalog, &base, &mut read)? } else { None } {
                Some(ancestor) => all.ancestors.push(ancestor),
                None => return Ok(Self { missing: Some(base), ..all }),
            }
        }
    }
}

/// The id by which other files refer to the file of `revision`.
pub(super) fn file_id<'a>(
    source: &dyn Source,
    catalog: &'a Catalog,
    revision: &'a Revision,
) -> Option<&'a str> {
    source.layout().file_id(&catalog.source(revision)?.file)
}

/// Like [`file_id`], for the file at `path`.
pub(super) fn file_id_at(source: &dyn Source, path: &Path) -> Option<String> {
    source.layout().file_id(&source.layout().file_name(path)).map(str::to_owned)
}

/// Reads the header from the archive or, if that object is pruned, from the session's file.
fn header(
    archive: &Archive,
    source: &dyn Source,
    catalog: &Catalog,
    revision: &Revision,
) -> Result<Option<Header>> {
    if let Some(header) = stored_header(archive, catalog, revision) {
        return Ok(Some(header));
    }
    let Some(first) = catalog.content(revision).segments.first().copied() else { return Ok(None) };
    if archive.objects.has(first.digest)? {
        return Ok(None);
    }
    for cached in archive.files_of(catalog.key())? {
        if file_id_at(source, &cached.path).as_deref() == file_id(source, catalog, revision)
            && let Some(header) = Input::header(archive, source, &cached.path)
        {
            return Ok(Some(header));
        }
    }
    Err(archive.objects.locate(Error::ObjectMissing(first.digest)))
}

/// Hashes a revision's first `bytes`, and also returns the last byte. It downloads nothing.
pub(super) fn hash_prefix(
    archive: &Archive,
    catalog: &Catalog,
    end: &Revision,
    bytes: u64,
) -> Option<(Hasher, u8)> {
    let (content, mut hasher, mut last) = (catalog.content(end), Hasher::default(), 0);
    let read = archive.objects.peek_start(&content.segments, bytes, &mut |piece| {
        hasher.update(piece);
        last = piece.last().copied().unwrap_or(last);
        Ok(())
    });
    read.then_some((hasher, last))
}

/// The catalogs read so far for one chain, each with the numbers of its tips.
type CatalogsRead = HashMap<CatalogKey, Option<(Rc<Catalog>, Vec<u32>)>>;

/// Finds `base` in the archive. A file's id is its session's, unless it replaced an earlier file.
fn find(
    archive: &Archive,
    source: &dyn Source,
    child: &Catalog,
    base: &Base,
    read: &mut CatalogsRead,
) -> Result<Option<Ancestor>> {
    let mut ancestor_in = |key: &CatalogKey| {
        let read = read.entry(key.clone()).or_insert_with(|| {
            let catalog = archive.catalog(key).ok()?;
            archive.purges.is_purged(key).ok().filter(|is_purged| !is_purged)?;
            let tips = catalog.openable_tips().iter().map(|tip| tip.number).collect();
            Some((Rc::new(catalog), tips))
        });
        let (catalog, tips) = read.as_ref()?;
        let mut versions: Vec<_> = tips.iter().filter_map(|it| catalog.revision(*it)).collect();
        versions.retain(|tip| {
            tip.bytes >= base.bytes && file_id(source, catalog, tip) == Some(&base.file_id)
        });
        // If the file has diverged, prefer the version with a line ending at the child's offset. A
        // version that is only in the bucket may match, and is checked once it is downloaded.
        versions.sort_by_cached_key(|tip| {
            let has_exact_prefix = catalog.prefixes(tip).any(|prefix| prefix.bytes == base.bytes);
            match (!has_exact_prefix).then(|| hash_prefix(archive, catalog, tip, base.bytes)) {
                None => 0,
                Some(Some((_, b'\n'))) => 1,
                Some(None) => 2,
                Some(Some(_)) => 3,
            }
        });
        let number = versions.first()?.number;
        Some(Ancestor { catalog: catalog.clone(), number, bytes: base.bytes })
    };
    let session = SessionId { provider: source.name(), id: base.file_id.clone() };
    let likely = [CatalogKey::new(child.key().repository(), &session), child.key().clone()];
    if let Some(ancestor) = likely.iter().find_map(&mut ancestor_in) {
        return Ok(Some(ancestor));
    }
    let all = archive.lookups.files_by_id.get(|| {
        let mut all = FilesById::new();
        for catalog in archive.readable_catalogs()? {
            let provider = &catalog.session().provider;
            let Ok(source) = archive.sources.named(provider) else { continue };
            for id in catalog.tips().into_iter().filter_map(|tip| file_id(source, &catalog, tip)) {
                all.entry((provider.clone(), id.into())).or_default().push(catalog.key().clone());
            }
        }
        Ok(all)
    })?;
    Ok(all.get(&(session.provider, session.id)).into_iter().flatten().find_map(ancestor_in))
}
