//! Archives a session in a store of our own, loses the file, and brings it back.
//!
//! Run it with `cargo run -p session-hoarder --example lose_and_restore`. It works in a scratch
//! folder, and leaves your own sessions alone.

use std::{fs, io::Read};

use session_hoarder::{
    Digest, Environment, Hoarder, RestoreOptions, Result,
    ports::{Draft, MemoryCatalogs, MemoryObjects, ObjectStore},
};

/// Wraps any object store, and tells what is done with it.
struct Narrated<S>(S);

impl<S: ObjectStore> ObjectStore for Narrated<S> {
    fn draft(&self) -> Result<Box<dyn Draft>> {
        println!("  store: writing an object");
        self.0.draft()
    }

    fn sync(&self) -> Result<()> {
        self.0.sync()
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

    fn tidy(&self) -> Result<()> {
        self.0.tidy()
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let agent = tempfile::tempdir()?;
    let hoarder = Hoarder::builder(Environment::at(agent.path()))
        .objects(Narrated(MemoryObjects::default()))
        .catalogs(MemoryCatalogs::default())
        .open()?;

    let folder = agent.path().join("sessions/--demo--");
    let file = folder.join("demo.jsonl");
    fs::create_dir_all(folder)?;
    let mut text = String::new();
    for line in [
        r#"{"type":"session","version":3,"id":"demo","cwd":"/demo"}"#,
        r#"{"type":"message","id":"a1","message":{"role":"user","content":"Hello"}}"#,
    ] {
        text = text + line + "\n";
        fs::write(&file, &text)?;
        if let Some(saved) = hoarder.checkpoint(&file).await?.saved() {
            println!("Revision {} added {} bytes", saved.revision, saved.added_bytes);
        }
    }

    fs::remove_file(&file)?;
    println!("Deleted the session's file");

    let restored = hoarder.restore("demo", None, RestoreOptions::default()).await?;
    assert_eq!(fs::read_to_string(&restored.path)?, text);
    println!("Restored revision {} to {}", restored.revision, restored.path.display());
    Ok(())
}
