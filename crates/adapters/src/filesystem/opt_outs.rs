use std::{io, path::Path, sync::Arc};

use hoarder_application::{
    Error, Result,
    projects::ports::{OptOut, OptOuts},
};

use super::{Disk, cache::record_path};

const FOLDER: &str = "opt-outs";

/// Opt-outs as one durable file each under `opt-outs/`.
#[derive(Debug)]
pub struct FsOptOuts(pub Arc<Disk>);

impl OptOuts for FsOptOuts {
    /// An unreadable record is an error, since skipping it could archive a private project.
    fn all(&self) -> Result<Vec<OptOut>> {
        let folder = self.0.path(FOLDER);
        let mut all = Vec::new();
        for name in self.0.list(&folder, ".json")? {
            let path = folder.join(format!("{name}.json"));
            let Some(json) = self.0.read(&path)? else { continue };
            let invalid = |error| {
                let advice = "Delete this file; it is written again if the project still opts out";
                Error::io("read", &path)(io::Error::other(format!("{error}. {advice}")))
            };
            all.push(serde_json::from_slice(&json).map_err(invalid)?);
        }
        Ok(all)
    }

    fn remember(&self, opt_out: &OptOut) -> Result<()> {
        let json = serde_json::to_vec(opt_out).map_err(io::Error::other)?;
        self.0.replace(&record_path(&self.0, FOLDER, &opt_out.folder), &json)
    }

    fn forget(&self, folder: &Path) -> Result<()> {
        self.0.remove(&record_path(&self.0, FOLDER, folder)).map(drop)
    }
}
