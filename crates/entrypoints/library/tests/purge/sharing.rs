//! No other session loses an object.

use std::{sync::mpsc, thread};

use hoarder_failpoints::Failpoints;
use session_hoarder::{
    Catalog, CatalogKey, Digest, Error, Result,
    ports::{Cancel, Catalogs, Inspection, MemoryCatalogs, ObjectStore, UnitOfWork, Verified},
};

use crate::{
    helpers::snapshot,
    secret::{purge, secret},
    support::{World, append, bash_result, prompt, write},
    tools::{Image, process, quick_world, wait},
};

#[tokio::test]
async fn a_shared_object_stays_until_its_last_session_is_purged() {
    let world = World::new();
    world.leak("a").await;
    append(&world.session("b"), bash_result("e9", &world.spill(2, secret("sidecar"))));
    world.import().await;

    let shared = world.purge("a").await.remains.shared_objects;
    let b = world.catalog("b").await.key().clone();
    assert_eq!(shared, [(Digest::of(secret("sidecar")), vec![b])]);
    assert_eq!(world.sidecars("b").await, [secret("sidecar")]);
    world.purge("b").await;
    world.assert_no_trace();
}

#[tokio::test]
async fn it_refuses_while_another_catalog_cannot_be_trusted() {
    for damage in ["{", r#"{"schemaVersion":99}"#] {
        let world = World::new();
        world.leak("a").await;
        world.checkpoint(&world.session("b")).await;
        let preview = world.hoarder().preview_purge("a").await.unwrap();
        write(&world.records("b").await[0], damage);
        let before = world.objects();

        let late = world.hoarder().purge(preview).await.unwrap_err();
        for error in [late, world.hoarder().preview_purge("a").await.unwrap_err()] {
            assert!(matches!(error, Error::SharingUnknown(_)), "{error}");
        }
        assert_eq!(world.objects(), before);
        assert!(snapshot(&world.archive().join("decisions")).is_empty());
    }
}

/// Holds a checkpoint of `path` at each of its steps, and purges `a` meanwhile.
fn race(world: &World, path: &std::path::Path, check: impl Fn(usize)) {
    let start = Image::of(world);
    let counting = Failpoints::new();
    wait(process(world, &counting).checkpoint(path)).unwrap();
    for step in 0..counting.steps().len() {
        start.install(world);
        let preview = wait(world.hoarder().preview_purge("a")).unwrap();
        let ((arrive, arrived), (hold, held)) = (mpsc::channel(), mpsc::channel::<()>());
        let (checkpoint, purge) = (Failpoints::new(), Failpoints::new());
        checkpoint.before(step, move || {
            arrive.send(()).unwrap();
            held.recv().unwrap_err();
        });
        thread::scope(|scope| {
            scope.spawn(|| wait(process(world, &checkpoint).checkpoint(path)).unwrap());
            arrived.recv().unwrap();
            let purging = scope.spawn(|| wait(process(world, &purge).purge(preview)).unwrap());
            // The checkpoint goes on once the purge has done all that it can without it.
            let is_waiting = || purge.steps().ends_with(&["create", "lock"].repeat(4));
            while !purging.is_finished() && !is_waiting() {
                thread::yield_now();
            }
            drop(hold);
        });
        let verification = wait(world.hoarder().verify()).unwrap();
        assert!(verification.is_sound(), "step {step}: {verification:?}");
        check(step);
    }
}

#[test]
fn a_checkpoint_that_is_about_to_name_the_same_object_keeps_it() {
    let world = quick_world();
    wait(world.leak("a"));
    let path = world.session("b");
    append(&path, bash_result("e9", &world.spill(2, secret("sidecar"))));
    race(&world, &path, |step| {
        assert_eq!(wait(world.sidecars("b")), [secret("sidecar")], "{step}");
    });
}

#[test]
fn a_checkpoint_of_the_same_session_brings_nothing_back() {
    let world = quick_world();
    let path = wait(world.leak("a"));
    append(&path, prompt(&secret("racing")));
    race(&world, &path, |_| world.assert_no_trace());
}

#[tokio::test]
async fn a_store_that_cannot_erase_says_so_and_goes_on_archiving() {
    let world = World::new();
    let hoarder = world.builder().catalogs(Keeping(MemoryCatalogs::default())).open().unwrap();
    let path = world.session("a");
    hoarder.checkpoint(&path).await.unwrap();
    assert!(matches!(purge(&hoarder, "a").await, Err(Error::CannotErase)));
    append(&path, prompt("more"));
    assert_eq!(hoarder.checkpoint(&path).await.unwrap().saved().unwrap().revision, 2);
    assert!(hoarder.verify().await.unwrap().is_sound());
}

/// An adapter with only the required methods.
struct Keeping<T>(T);

impl Catalogs for Keeping<MemoryCatalogs> {
    fn keys(&self) -> Result<Vec<CatalogKey>> {
        self.0.keys()
    }

    fn read(&self, key: &CatalogKey) -> Result<Option<Catalog>> {
        self.0.read(key)
    }

    fn begin<'a>(
        &'a self,
        key: &CatalogKey,
        objects: &'a dyn ObjectStore,
        cancel: &Cancel,
    ) -> Result<Box<dyn UnitOfWork + 'a>> {
        Ok(Box::new(Keeping(self.0.begin(key, objects, cancel)?)))
    }
}

impl UnitOfWork for Keeping<Box<dyn UnitOfWork + '_>> {
    fn found(&self) -> &Inspection {
        self.0.found()
    }

    fn stage(&mut self, object: Verified) {
        self.0.stage(object);
    }

    fn commit(&mut self, catalog: &Catalog) -> Result<()> {
        self.0.commit(catalog)
    }
}
