use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use hoarder_application::{
    Error, Result,
    setup::ports::{Record, Records},
};

use super::{Disk, cache::record_path};

const FOLDER: &str = "decisions/setup";

/// What setup has added, as one durable file for each entry.
#[derive(Debug)]
pub struct FsSetupRecords(pub Arc<Disk>);

impl FsSetupRecords {
    fn read(&self, path: PathBuf) -> Result<Option<Record>> {
        let record = self.0.read(&path)?.map(|json| serde_json::from_slice(&json));
        record.transpose().map_err(|_| Error::SetupRecordDamaged(path))
    }
}

impl Records for FsSetupRecords {
    fn of(&self, file: &Path) -> Result<Option<Record>> {
        self.read(record_path(&self.0, FOLDER, file))
    }

    fn all(&self) -> Result<Vec<Result<Record>>> {
        let folder = self.0.path(FOLDER);
        let paths = self.0.list(&folder, ".json")?.into_iter().map(|it| folder.join(it + ".json"));
        Ok(paths.filter_map(|path| self.read(path).transpose()).collect())
    }

    fn save(&self, record: &Record) -> Result<()> {
        let json = serde_json::to_vec(record).map_err(io::Error::other)?;
        self.0.replace(&record_path(&self.0, FOLDER, &record.file), &json)
    }

    fn forget(&self, file: &Path) -> Result<()> {
        self.0.remove_durably(&record_path(&self.0, FOLDER, file))
    }
}
