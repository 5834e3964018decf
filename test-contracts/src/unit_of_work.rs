//! The promises of [`Catalogs`] and of the [`UnitOfWork`] that it begins.

use std::{
    io::{self, Read},
    path::Path,
    thread,
};

use hoarder_application::{
    Cancel, Error, Result,
    archive::{
        objects::{self, Verified},
        ports::{Catalogs, Draft, Inspection, ObjectStore, UnitOfWork},
    },
};
use hoarder_domain::{
    Digest, Time,
    archive::{Catalog, CatalogKey, Change, Revision, Segment, SessionId},
};

use crate::object_store::assert_absent;

/// The adapters under test.
#[derive(Clone, Copy)]
pub struct Stores<'a> {
    /// The catalogs, which supply each unit of work.
    pub catalogs: &'a dyn Catalogs,
    /// The store that a unit of work publishes in.
    pub objects: &'a dyn ObjectStore,
}

/// Checks one promise on the stores that `open` builds in a scratch folder.
pub fn run<C: Catalogs, O: ObjectStore>(
    open: impl FnOnce(&Path) -> (C, O),
    promise: fn(Stores<'_>),
) {
    crate::in_scratch_folder(|folder| {
        let (catalogs, objects) = open(folder);
        promise(Stores { catalogs: &catalogs, objects: &objects });
    });
}

/// Absence is not damage, and beginning a unit of work does not make a session.
pub fn an_unknown_session_has_no_catalog_and_no_flaw(stores: Stores<'_>) {
    let nothing = Inspection { catalog: None, flaw: None };
    assert_eq!(stores.read("a"), None);
    assert_eq!(stores.catalogs.inspect(&key("a")).unwrap(), nothing);
    assert_eq!(*stores.begin("a").found(), nothing);
    assert_eq!(stores.catalogs.keys().unwrap(), []);
}

/// What a commit returned from is all there.
pub fn a_committed_catalog_reads_back_with_its_objects(stores: Stores<'_>) {
    let catalog = stores.save("a", "one");
    assert_eq!(stores.read("a").as_ref(), Some(&catalog));
    let inspection = stores.catalogs.inspect(&key("a")).unwrap();
    assert_eq!(inspection, Inspection { catalog: Some(catalog), flaw: None });
    stores.assert_intact("one");
}

/// It finds every revision, and not only the last.
pub fn the_next_unit_of_work_finds_the_last_commit(stores: Stores<'_>) {
    stores.save("a", "one");
    let catalog = stores.save("a", "two");
    assert_eq!(catalog.revisions().len(), 2);
    assert_eq!(*stores.begin("a").found(), Inspection { catalog: Some(catalog), flaw: None });
}

/// No spare copy brings it back.
pub fn erasing_leaves_no_copy_of_the_catalog(stores: Stores<'_>) {
    stores.save("a", "one");
    stores.save("a", "two");
    stores.begin("a").erase().unwrap();
    an_unknown_session_has_no_catalog_and_no_flaw(stores);
}

/// Only a purge knows which objects other sessions need.
pub fn erasing_spares_objects_and_other_sessions(stores: Stores<'_>) {
    stores.save("a", "one");
    let other = stores.save("a.b", "two");
    stores.begin("a").erase().unwrap();
    assert_eq!(stores.catalogs.keys().unwrap(), [key("a.b")]);
    assert_eq!(stores.read("a.b"), Some(other));
    stores.assert_intact("one");
}

/// A purge that was interrupted does it again.
pub fn erasing_what_is_not_there_is_no_error(stores: Stores<'_>) {
    stores.begin("a").erase().unwrap();
    an_unknown_session_has_no_catalog_and_no_flaw(stores);
}

/// It has none of its old revisions.
pub fn an_erased_session_can_begin_again(stores: Stores<'_>) {
    stores.save("a", "one");
    stores.begin("a").erase().unwrap();
    let catalog = stores.save("a", "two");
    assert_eq!(catalog.revisions().len(), 1);
    assert_eq!(*stores.begin("a").found(), Inspection { catalog: Some(catalog), flaw: None });
}

/// Staging alone publishes nothing.
pub fn staged_objects_are_unseen_until_the_commit(stores: Stores<'_>) {
    let mut work = stores.begin("a");
    work.stage(stores.object("one"));
    assert_absent(stores.objects, Digest::of("one"));
    work.commit(&extended(None, "a", "one")).unwrap();
    stores.assert_intact("one");
}

/// Nor does a later commit publish what the dropped one staged.
pub fn dropping_a_unit_of_work_rolls_it_back(stores: Stores<'_>) {
    let catalog = stores.save("a", "one");
    stores.begin("a").stage(stores.object("dropped"));
    assert_eq!(stores.read("a"), Some(catalog));
    stores.save("a", "two");
    assert_absent(stores.objects, Digest::of("dropped"));
}

/// A catalog never names an object that a power cut could take.
pub fn a_catalog_is_not_stored_before_its_objects_are_durable(stores: Stores<'_>) {
    let unsyncable = Unsyncable(stores.objects);
    let mut work = Stores { objects: &unsyncable, ..stores }.begin("a");
    work.stage(stores.object("one"));
    assert!(work.commit(&extended(None, "a", "one")).is_err());
    assert_eq!(stores.read("a"), None);
}

/// This is how a lost object is stored again without a new revision.
pub fn an_unchanged_catalog_can_be_committed_with_objects(stores: Stores<'_>) {
    let catalog = extended(None, "a", "one");
    stores.begin("a").commit(&catalog).unwrap();
    let mut work = stores.begin("a");
    work.stage(stores.object("one"));
    work.commit(&catalog).unwrap();
    assert_eq!(stores.read("a"), Some(catalog));
    stores.assert_intact("one");
}

/// A stale catalog cannot replace a newer one.
pub fn a_commit_cannot_drop_a_revision(stores: Stores<'_>) {
    let stale = stores.save("a", "one");
    let catalog = stores.save("a", "two");
    assert_conflict(stores.begin("a").commit(&stale));
    assert_eq!(stores.read("a"), Some(catalog));
}

/// A longer history does not win over the one that is stored, and its objects stay unpublished.
pub fn a_commit_cannot_alter_a_revision(stores: Stores<'_>) {
    let catalog = stores.save("a", "one");
    let mut work = stores.begin("a");
    work.stage(stores.object("other"));
    assert_conflict(work.commit(&extended(Some(extended(None, "a", "other")), "a", "two")));
    assert_eq!(stores.read("a"), Some(catalog));
    assert_absent(stores.objects, Digest::of("other"));
}

/// The lock covers one session only.
pub fn a_commit_cannot_store_another_sessions_catalog(stores: Stores<'_>) {
    assert_conflict(stores.begin("a").commit(&extended(None, "b", "one")));
    assert_eq!(stores.catalogs.keys().unwrap(), []);
}

/// After a commit, what it found is stale.
pub fn a_unit_of_work_commits_only_once(stores: Stores<'_>) {
    let mut work = stores.begin("a");
    let catalog = extended(None, "a", "one");
    work.commit(&catalog).unwrap();
    assert_conflict(work.commit(&extended(Some(catalog.clone()), "a", "two")));
    assert_eq!(stores.read("a"), Some(catalog));
}

/// A second writer waits, even after the commit, and gives up when it is cancelled.
pub fn the_lock_is_held_until_the_drop(stores: Stores<'_>) {
    let cancel = Cancel::default();
    cancel.raise();
    let refusal = || stores.catalogs.begin(&key("a"), stores.objects, &cancel).err();
    let mut work = stores.begin("a");
    assert!(matches!(refusal(), Some(Error::Cancelled)));
    work.commit(&extended(None, "a", "one")).unwrap();
    assert!(matches!(refusal(), Some(Error::Cancelled)));
    drop(work);
    stores.save("a", "two");
}

/// Restoring and verifying go on beside a checkpoint.
pub fn reading_does_not_wait_for_the_lock(stores: Stores<'_>) {
    let catalog = Some(stores.save("a", "one"));
    let _work = stores.begin("a");
    assert_eq!(stores.read("a"), catalog);
    assert_eq!(stores.catalogs.inspect(&key("a")).unwrap().catalog, catalog);
    assert_eq!(stores.catalogs.keys().unwrap(), [key("a")]);
}

/// An import saves sessions in parallel.
pub fn one_sessions_lock_does_not_hold_up_another(stores: Stores<'_>) {
    let _work = stores.begin("a");
    let catalog = stores.save("b", "one");
    assert_eq!(stores.read("b"), Some(catalog));
}

/// Each waits its turn, and finds what the one before it committed.
pub fn racing_writers_lose_no_revision(stores: Stores<'_>) {
    let texts: Vec<_> = (0..6).map(|writer| format!("writer {writer}")).collect();
    thread::scope(|scope| {
        for text in &texts {
            scope.spawn(move || stores.save("a", text));
        }
    });
    let catalog = stores.read("a").unwrap();
    for text in &texts {
        assert!(catalog.with_digest(Digest::of(text)).is_some(), "{text} was lost");
        stores.assert_intact(text);
    }
}

/// Ids are any text, and two that differ only in case are two sessions.
pub fn every_session_is_listed_once_whatever_its_id(stores: Stores<'_>) {
    let ids = ["abc", "ABC", "../x", "a.json", "日本語"];
    let catalogs = ids.map(|id| stores.save(id, id));
    assert_eq!(ids.map(|id| stores.read(id).unwrap()), catalogs);
    let (mut listed, mut keys) = (stores.catalogs.keys().unwrap(), ids.map(key));
    listed.sort();
    keys.sort();
    assert_eq!(listed, keys);
}

impl<'a> Stores<'a> {
    fn begin(self, id: &str) -> Box<dyn UnitOfWork + 'a> {
        self.catalogs.begin(&key(id), self.objects, &Cancel::default()).unwrap()
    }

    fn read(self, id: &str) -> Option<Catalog> {
        self.catalogs.read(&key(id)).unwrap()
    }

    fn object(self, text: &str) -> Verified {
        objects::encode(self.objects, &Cancel::default(), |sink| sink(text.as_bytes())).unwrap().0
    }

    /// Commits a revision in which the session is `text`.
    fn save(self, id: &str, text: &str) -> Catalog {
        let mut work = self.begin(id);
        let catalog = extended(work.found().catalog.clone(), id, text);
        work.stage(self.object(text));
        work.commit(&catalog).unwrap();
        catalog
    }

    fn assert_intact(self, text: &str) {
        objects::read(self.objects, segment(text), &Cancel::default(), &mut |_| Ok(())).unwrap();
    }
}

fn key(id: &str) -> CatalogKey {
    CatalogKey::new(Digest::of("project"), &SessionId::pi(id))
}

fn segment(text: &str) -> Segment {
    Segment { digest: Digest::of(text), bytes: text.len() as u64 }
}

/// `catalog` with one more revision, in which the session is `text`.
fn extended(catalog: Option<Catalog>, id: &str, text: &str) -> Catalog {
    let whole = segment(text);
    let revision = Revision {
        number: catalog.as_ref().map_or(1, Catalog::next_number),
        first_number: None,
        change: catalog.as_ref().map_or(Change::Created, |it| Change::Rewritten(it.head().digest)),
        digest: whole.digest,
        bytes: whole.bytes,
        lines: Some(0),
        headerless: false,
        segments: vec![whole],
        sidecars: Vec::new(),
        source: None,
        modified_at: Time::from_millis(1000),
        captured_at: Time::from_millis(2000),
    };
    match catalog {
        Some(mut catalog) => catalog.push(revision).map(|()| catalog).unwrap(),
        None => Catalog::new(key(id), SessionId::pi(id), revision).unwrap(),
    }
}

#[track_caller]
fn assert_conflict(result: Result<()>) {
    let error = result.err();
    assert!(matches!(error, Some(Error::Conflict(_))), "{error:?}");
}

/// A store whose objects never become durable.
struct Unsyncable<'a>(&'a dyn ObjectStore);

impl ObjectStore for Unsyncable<'_> {
    fn draft(&self) -> Result<Box<dyn Draft>> {
        self.0.draft()
    }

    fn sync(&self) -> Result<()> {
        Err(io::Error::other("this store cannot sync").into())
    }

    fn open(&self, digest: Digest) -> Result<Box<dyn Read + Send>> {
        self.0.open(digest)
    }

    fn stored_bytes(&self, digest: Digest) -> Result<Option<u64>> {
        self.0.stored_bytes(digest)
    }

    fn list(&self) -> Result<Vec<Digest>> {
        self.0.list()
    }

    fn remove(&self, digest: Digest) -> Result<()> {
        self.0.remove(digest)
    }
}
