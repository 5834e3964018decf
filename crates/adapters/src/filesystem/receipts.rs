use std::{collections::HashSet, fs, path::PathBuf, sync::Arc};

use hoarder_application::{Result, archive::ports::Receipts};
use hoarder_domain::{Digest, archive::CatalogKey, format, replica::Receipt};
use walkdir::WalkDir;

use super::{Disk, disk::parent, keyed_lines::KeyedLines};

const RECEIPTS: &str = "receipts";
/// Version 0.1.0 and pi-session-hoarder wrote `<target-id>/<repo-id>/<name>/<revision>.json` here.
const OLDER: &str = "replicas";
const REQUEUED: &str = "requeued";

/// Receipts as lines in `receipts/`, under their sessions' keys, and an empty file at
/// `requeued/<location-id>/<digest>` for each object or record that must be uploaded again.
#[derive(Debug)]
pub struct FsReceipts {
    disk: Arc<Disk>,
    lines: KeyedLines,
}

/// A line that is not valid was cut short by a crash, or is damaged. The next sync checks its revision again.
fn decode(json: &[u8]) -> Option<Receipt> {
    format::receipt::decode(json).inspect_err(|_| tracing::warn!("a receipt is not valid")).ok()
}

impl FsReceipts {
    /// The receipts of the archive on `disk`.
    pub fn new(disk: Arc<Disk>) -> Self {
        Self { lines: KeyedLines::new(&disk, RECEIPTS), disk }
    }

    fn read_older(&self, files: impl IntoIterator<Item = PathBuf>) -> Result<Vec<Receipt>> {
        let mut receipts = Vec::new();
        for file in files {
            let Some(json) = self.disk.read(&file)? else { continue };
            match format::receipt::decode(&json) {
                Ok(receipt) => receipts.push(receipt),
                Err(_) => tracing::warn!(?file, "a receipt is not valid"),
            }
        }
        Ok(receipts)
    }

    /// Each target's folder, except those from the test upload of pi-session-hoarder's wizard.
    fn targets(&self) -> Result<Vec<PathBuf>> {
        let root = self.disk.path(OLDER);
        let real = |name: &&String| !(name.starts_with("setup-") && name.len() == 38);
        let names = self.disk.list(&root, "")?;
        Ok(names.iter().filter(real).map(|name| root.join(name)).filter(|it| it.is_dir()).collect())
    }
}

impl Receipts for FsReceipts {
    fn of(&self, session: &CatalogKey) -> Result<Vec<Receipt>> {
        let mut files = Vec::new();
        for folder in self.targets()?.iter().map(|target| target.join(session.to_string())) {
            let names = self.disk.list(&folder, ".json")?;
            files.extend(names.iter().map(|name| folder.join(format!("{name}.json"))));
            // Some builds of pi-session-hoarder kept only a session's latest receipt, in this file.
            files.push(folder.with_added_extension("json"));
        }
        let (mut receipts, key) = (self.read_older(files)?, session.to_string());
        receipts.extend(self.lines.read(&self.lines.file_of(&key))?.of(&key).filter_map(decode));
        Ok(receipts)
    }

    fn all(&self) -> Result<Vec<Receipt>> {
        let entries =
            self.targets()?.into_iter().flat_map(|it| WalkDir::new(it).min_depth(2).max_depth(3));
        let files =
            entries.flatten().filter(|it| it.file_type().is_file()).map(|it| it.into_path());
        let mut receipts = self.read_older(files)?;
        for file in self.lines.each_file()? {
            receipts.extend(file?.latest_first().filter_map(|(_, json)| decode(json)));
        }
        Ok(receipts)
    }

    fn add(&self, session: &CatalogKey, receipt: &Receipt) -> Result<()> {
        self.lines.append(&session.to_string(), format::receipt::encode(receipt).trim_ascii_end())
    }

    fn erase(&self, session: &CatalogKey) -> Result<()> {
        let root = self.disk.path(OLDER);
        for target in self.disk.list(&root, "")? {
            let folder = root.join(target).join(session.to_string());
            if folder.is_dir() {
                self.disk.erase(&folder, &self.disk.list(&folder, "")?)?;
                self.disk.step("remove", &folder, || fs::remove_dir(&folder))?;
            }
            self.disk.erase(parent(&folder), &[format!("{}.json", session.name())])?;
        }
        self.lines.erase(&session.to_string(), None)
    }

    fn requeued(&self, location: Digest) -> Result<HashSet<Digest>> {
        self.disk.digests(&self.disk.path(REQUEUED).join(location.to_string()), "")
    }

    fn set_requeued(&self, location: Digest, digest: Digest, requeued: bool) -> Result<()> {
        let file = self.disk.path(REQUEUED).join(format!("{location}/{digest}"));
        if requeued { self.disk.replace(&file, b"") } else { self.disk.remove_durably(&file) }
    }
}
