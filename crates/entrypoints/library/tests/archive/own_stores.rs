//! Outside code can keep the archive in stores of its own.

use std::io::{self, Read, Write};

use session_hoarder::{
    Digest, Error, RestoreOptions, Result,
    ports::{Draft, MemoryCatalogs, MemoryObjects, ObjectStore},
};

use crate::{
    helpers::remove,
    support::{World, append, prompt, read},
};

#[tokio::test]
async fn either_store_or_both_can_be_replaced() {
    for (own_objects, own_catalogs) in [(true, true), (true, false), (false, true)] {
        let world = World::new();
        let mut builder = world.builder();
        if own_objects {
            builder = builder.objects(MemoryObjects::default());
        }
        if own_catalogs {
            builder = builder.catalogs(MemoryCatalogs::default());
        }
        let (hoarder, path) = (builder.open().unwrap(), world.session("a"));
        hoarder.checkpoint(&path).await.unwrap();
        append(&path, prompt("more"));
        hoarder.checkpoint(&path).await.unwrap();
        let bytes = read(&path);
        remove(&path);

        hoarder.restore("a", None, RestoreOptions::default()).await.unwrap();
        assert_eq!(read(&path), bytes);
        assert!(hoarder.verify().await.unwrap().is_sound());
        assert_eq!(world.archive().join("objects").exists(), !own_objects);
        assert_eq!(world.archive().join("catalog").exists(), !own_catalogs);
    }
}

#[tokio::test]
async fn a_session_archived_in_one_store_is_not_taken_as_archived_in_another() {
    let world = World::new();
    let path = world.session("a");
    world.import().await;

    let own = || world.builder().objects(MemoryObjects::default());
    for builder in [own(), own().catalogs(MemoryCatalogs::default())] {
        let hoarder = builder.open().unwrap();
        hoarder.checkpoint(&path).await.unwrap();
        assert_eq!(hoarder.cat("a", None, Vec::new()).await.unwrap().0, read(&path));
    }
}

#[tokio::test]
async fn a_store_that_garbles_what_it_is_given_gets_no_revision() {
    let world = World::new();
    let hoarder = world.builder().objects(Garbling).open().unwrap();
    let error = hoarder.checkpoint(world.session("a")).await.unwrap_err();
    assert!(matches!(error, Error::ObjectCorrupt { .. }), "{error}");
    assert!(world.ids().await.is_empty());
}

/// A store, and its own draft, that reads back other bytes than it was given.
struct Garbling;

impl ObjectStore for Garbling {
    fn draft(&self) -> Result<Box<dyn Draft>> {
        Ok(Box::new(Self))
    }

    fn sync(&self) -> Result<()> {
        Ok(())
    }

    fn open(&self, digest: Digest) -> Result<Box<dyn Read + Send>> {
        Err(Error::ObjectMissing(digest))
    }

    fn stored_bytes(&self, _: Digest) -> Result<Option<u64>> {
        Ok(None)
    }

    fn list(&self) -> Result<Vec<Digest>> {
        Ok(Vec::new())
    }

    fn remove(&self, _: Digest) -> Result<()> {
        Ok(())
    }
}

impl Write for Garbling {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Draft for Garbling {
    fn seal(&mut self) -> Result<Box<dyn Read + Send>> {
        Ok(Box::new(&b"other bytes"[..]))
    }

    fn publish(self: Box<Self>, _: Digest) -> Result<()> {
        panic!("a draft that failed its check was published")
    }
}
