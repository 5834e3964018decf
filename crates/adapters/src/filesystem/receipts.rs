use std::sync::Arc;

use hoarder_application::{Result, replica::Receipts};
use hoarder_domain::{format, replica::Receipt};
use walkdir::WalkDir;

use super::Disk;

/// Receipts under `replicas/<target-id>/<repo-id>/`, one for each revision or one for a session.
#[derive(Debug)]
pub struct FsReceipts(pub Arc<Disk>);

impl Receipts for FsReceipts {
    fn all(&self) -> Result<Vec<Receipt>> {
        let mut receipts = Vec::new();
        let entries = WalkDir::new(self.0.path("replicas")).min_depth(3).max_depth(4);
        for entry in entries.into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
            let json = self.0.read(entry.path())?;
            receipts.extend(json.and_then(|json| format::receipt::decode(&json).ok()));
        }
        // The test upload of pi-session-hoarder's wizard names a target that no setting can.
        receipts.retain(|it| !(it.target_id.starts_with("setup-") && it.target_id.len() == 38));
        Ok(receipts)
    }
}
