use std::{collections::HashMap, io, sync::Arc};

use hoarder_application::{OrLog, Result, projects::ports::Histories};
use hoarder_domain::{Digest, projects::History};

use super::Disk;

const FOLDER: &str = "repositories";

/// Histories as one durable file each under `repositories/`.
#[derive(Debug)]
pub struct FsHistories(pub Arc<Disk>);

impl Histories for FsHistories {
    /// A damaged history is left out, and written again when its folder is next seen.
    fn all(&self) -> Result<HashMap<Digest, History>> {
        let folder = self.0.path(FOLDER);
        let read = |name: &String| {
            let json =
                self.0.read(&folder.join(format!("{name}.json"))).or_log("read a history")??;
            Some((name.parse().ok()?, serde_json::from_slice(&json).ok()?))
        };
        Ok(self.0.list(&folder, ".json")?.iter().filter_map(read).collect())
    }

    fn set(&self, id: Digest, history: &History) -> Result<()> {
        let json = serde_json::to_vec(history).map_err(io::Error::other)?;
        self.0.replace(&self.0.path(FOLDER).join(format!("{id}.json")), &json)
    }
}
