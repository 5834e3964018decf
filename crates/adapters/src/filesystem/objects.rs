use std::{
    fs::{self, File},
    io::Read,
    path::PathBuf,
    sync::Arc,
};

use hoarder_application::{
    Error, Result,
    archive::ports::{Draft, ObjectStore},
};
use hoarder_domain::{Digest, Time};

use super::{
    Disk,
    disk::{if_found, modified_at},
    temp::{self, Temp},
};

const FOLDER: &str = "objects/sha256";

/// Objects as `objects/sha256/<digest>.gz`.
#[derive(Debug)]
pub struct FsObjects(pub Arc<Disk>);

fn path_of(disk: &Disk, digest: Digest) -> PathBuf {
    disk.path(FOLDER).join(format!("{digest}.gz"))
}

impl ObjectStore for FsObjects {
    fn draft(&self) -> Result<Box<dyn Draft>> {
        Ok(Box::new(Temp::new(&self.0)?))
    }

    fn sync(&self) -> Result<()> {
        let folder = self.0.path(FOLDER);
        self.0.ensure_durable_folder(&folder)?;
        self.0.sync_folder(&folder)
    }

    fn open(&self, digest: Digest) -> Result<Box<dyn Read + Send>> {
        let path = path_of(&self.0, digest);
        let file = self.0.step("read", &path, || if_found(File::open(&path)))?;
        Ok(Box::new(file.ok_or(Error::ObjectMissing(digest))?))
    }

    fn stored_bytes(&self, digest: Digest) -> Result<Option<u64>> {
        let path = path_of(&self.0, digest);
        let metadata = self.0.step("look at", &path, || if_found(fs::metadata(&path)))?;
        Ok(metadata.map(|metadata| metadata.len()))
    }

    fn written_at(&self, digest: Digest) -> Option<Time> {
        modified_at(&path_of(&self.0, digest)).map(Time::from)
    }

    fn list(&self) -> Result<Vec<Digest>> {
        self.0.digests(&self.0.path(FOLDER), ".gz")
    }

    fn remove(&self, digest: Digest) -> Result<()> {
        self.0.remove(&path_of(&self.0, digest)).map(drop)
    }

    fn tidy(&self) -> Result<()> {
        temp::tidy(&self.0)
    }
}

impl Draft for Temp {
    fn seal(&mut self) -> Result<Box<dyn Read + Send>> {
        self.sync()?;
        Ok(Box::new(self.open()?))
    }

    fn publish(self: Box<Self>, digest: Digest) -> Result<()> {
        let disk = Arc::clone(&self.disk);
        disk.ensure_folder(&disk.path(FOLDER))?;
        self.rename(&path_of(&disk, digest))
    }
}
