use std::{collections::HashSet, fs, path::PathBuf, sync::Arc};

use hoarder_application::{Result, archive::ports::Receipts};
use hoarder_domain::{Digest, archive::CatalogKey, format, replica::Receipt};
use walkdir::WalkDir;

use super::{Disk, disk::parent};

const RECEIPTS: &str = "replicas";
const REQUEUED: &str = "requeued";

/// Receipts as `replicas/<target-id>/<repo-id>/<name>/<revision>.json`, and an empty file at
/// `requeued/<location-id>/<digest>` for each object or record that must be uploaded again.
#[derive(Debug)]
pub struct FsReceipts(pub Arc<Disk>);

impl FsReceipts {
    fn read(&self, files: impl IntoIterator<Item = PathBuf>) -> Result<Vec<Receipt>> {
        let mut receipts = Vec::new();
        for file in files {
            let Some(json) = self.0.read(&file)? else { continue };
            match format::receipt::decode(&json) {
                Ok(receipt) => receipts.push(receipt),
                Err(_) => tracing::warn!(?file, "a receipt is not valid"),
            }
        }
        Ok(receipts)
    }

    /// Each target's folder, except those from the test upload of pi-session-hoarder's wizard.
    fn targets(&self) -> Result<Vec<PathBuf>> {
        let root = self.0.path(RECEIPTS);
        let real = |name: &&String| !(name.starts_with("setup-") && name.len() == 38);
        let names = self.0.list(&root, "")?;
        Ok(names.iter().filter(real).map(|name| root.join(name)).filter(|it| it.is_dir()).collect())
    }
}

impl Receipts for FsReceipts {
    fn of(&self, session: &CatalogKey) -> Result<Vec<Receipt>> {
        let mut files = Vec::new();
        for folder in self.targets()?.iter().map(|target| target.join(session.to_string())) {
            let names = self.0.list(&folder, ".json")?;
            files.extend(names.iter().map(|name| folder.join(format!("{name}.json"))));
            // Some builds of pi-session-hoarder kept only a session's latest receipt, in this file.
            files.push(folder.with_added_extension("json"));
        }
        self.read(files)
    }

    fn all(&self) -> Result<Vec<Receipt>> {
        let entries =
            self.targets()?.into_iter().flat_map(|it| WalkDir::new(it).min_depth(2).max_depth(3));
        self.read(entries.flatten().filter(|it| it.file_type().is_file()).map(|it| it.into_path()))
    }

    /// A second receipt for a revision, as after a change of bucket, gets a digest in its name.
    fn add(&self, session: &CatalogKey, receipt: &Receipt) -> Result<()> {
        let json = format::receipt::encode(receipt);
        let folder = self.0.path(RECEIPTS).join(&receipt.target_id).join(session.to_string());
        let first = folder.join(format!("{:05}.json", receipt.revision));
        let later = first.with_extension(format!("{}.json", Digest::of(&json).short()));
        self.0.replace(if first.exists() { &later } else { &first }, &json)
    }

    fn erase(&self, session: &CatalogKey) -> Result<()> {
        let root = self.0.path(RECEIPTS);
        for target in self.0.list(&root, "")? {
            let folder = root.join(target).join(session.to_string());
            if folder.is_dir() {
                self.0.erase(&folder, &self.0.list(&folder, "")?)?;
                self.0.step("remove", &folder, || fs::remove_dir(&folder))?;
            }
            self.0.erase(parent(&folder), &[format!("{}.json", session.name())])?;
        }
        Ok(())
    }

    fn requeued(&self, location: Digest) -> Result<HashSet<Digest>> {
        self.0.digests(&self.0.path(REQUEUED).join(location.to_string()), "")
    }

    fn set_requeued(&self, location: Digest, digest: Digest, requeued: bool) -> Result<()> {
        let file = self.0.path(REQUEUED).join(format!("{location}/{digest}"));
        if requeued { self.0.replace(&file, b"") } else { self.0.remove_durably(&file) }
    }
}
