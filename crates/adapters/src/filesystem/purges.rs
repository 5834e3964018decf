use std::{io, path::PathBuf, sync::Arc};

use hoarder_application::{
    Error, Result,
    archive::ports::{KnownNotice, PurgeRecord, PurgeRecords},
};
use hoarder_domain::format;
use serde::de::DeserializeOwned;

use super::Disk;

const RECORDS: &str = "decisions/purged";
const NOTICES: &str = "decisions/purge-notices";

/// Records of purges as `decisions/purged/<name>.json`, and their notices beside that folder.
#[derive(Debug)]
pub struct FsPurges(pub Arc<Disk>);

impl FsPurges {
    fn path(&self, folder: &str, name: &str) -> PathBuf {
        self.0.path(folder).join(format!("{name}.json"))
    }

    fn parse<T: DeserializeOwned>(&self, folder: &str, name: &str) -> Result<Option<T>> {
        let path = self.path(folder, name);
        let json = self.0.read(&path)?;
        let record = json.map(|json| serde_json::from_slice(format::without_bom(&json)));
        record.transpose().map_err(io::Error::from).map_err(Error::io("read", &path))
    }
}

impl PurgeRecords for FsPurges {
    fn names(&self) -> Result<Vec<String>> {
        self.0.list(&self.0.path(RECORDS), ".json")
    }

    fn read(&self, name: &str) -> Result<Option<PurgeRecord>> {
        self.parse(RECORDS, name)
    }

    fn write(&self, record: &PurgeRecord) -> Result<()> {
        let json = serde_json::to_string(record).map_err(io::Error::from)? + "\n";
        self.0.replace(&self.path(RECORDS, &record.session().safe_name()), json.as_bytes())
    }

    fn remove(&self, name: &str) -> Result<()> {
        self.0.remove_durably(&self.path(RECORDS, name))
    }

    fn notices(&self) -> Result<Vec<KnownNotice>> {
        let names = self.0.list(&self.0.path(NOTICES), ".json")?;
        names.iter().filter_map(|name| self.parse(NOTICES, name).transpose()).collect()
    }

    fn write_notice(&self, known: &KnownNotice) -> Result<()> {
        let path = self.path(NOTICES, &known.notice.session().safe_name());
        self.0.replace(&path, &format::line(known))
    }
}
