//! JSON files that hold one session each, and are rewritten whole.

use std::{
    collections::BTreeMap,
    fmt, fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

use hoarder_application::sources::{Contents, Stamp};
use hoarder_domain::{Digest, Time, format::without_bom};
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::{Result, Snapshot, io_error, log, snapshot::MAX_BYTES};
use crate::{
    filesystem::{open_regular, stamp},
    sources::jsonl::lossy,
};

/// A container with one session, or with none if it has no stamp.
pub struct OneSession {
    path: PathBuf,
    name: String,
    stamp: Option<Stamp>,
    snapshot: fn(&Path) -> Result<Snapshot>,
}

impl OneSession {
    /// The session called `name`, which changes when one of `files` does.
    pub fn open(
        path: &Path,
        name: &str,
        files: &[PathBuf],
        snapshot: fn(&Path) -> Result<Snapshot>,
    ) -> Box<dyn Contents> {
        Box::new(Self { path: path.into(), name: name.into(), stamp: stamp_of(files), snapshot })
    }
}

impl Contents for OneSession {
    fn list(&self) -> io::Result<BTreeMap<String, Stamp>> {
        Ok(self.stamp.map(|stamp| (self.name.clone(), stamp)).into_iter().collect())
    }

    fn read(&self, _name: &str, archived: &[u8]) -> io::Result<Vec<u8>> {
        (self.snapshot)(&self.path)
            .and_then(|snapshot| log::update(archived, &snapshot))
            .map_err(io_error)
    }
}

/// One stamp for those of `files` that exist.
pub fn stamp_of(files: &[PathBuf]) -> Option<Stamp> {
    let stamps: Vec<_> =
        files.iter().filter_map(|path| Some(stamp(&fs::metadata(path).ok()?))).collect();
    let latest: Time = stamps.iter().map(Stamp::modified_at).max()?;
    Some(Stamp::of_version(latest, Digest::of(format!("{stamps:?}")).number().cast_unsigned()))
}

/// The text of a JSON file.
pub fn read_json(path: &Path) -> Result<String> {
    let (file, mut bytes) = (open_regular(path)?, Vec::new());
    if file.metadata()?.len() > MAX_BYTES as u64 {
        return Err("it is larger than the limit of 1 GB".into());
    }
    file.take(MAX_BYTES as u64).read_to_end(&mut bytes)?;
    Ok(lossy(without_bom(&bytes)).into_owned())
}

/// The keys of the object that a file begins with, alone or as the first of a list, as far as
/// `start` has them.
pub fn first_keys(start: &[u8]) -> Keys {
    let mut keys = Keys(Vec::new());
    // The JSON is cut off, so this fails after it has given the keys.
    drop((&mut keys).deserialize(&mut serde_json::Deserializer::from_slice(without_bom(start))));
    keys
}

pub struct Keys(Vec<String>);

impl Keys {
    /// Whether it has all the words of `keys`.
    pub fn has(&self, keys: &str) -> bool {
        keys.split(' ').all(|key| self.0.iter().any(|own| own == key))
    }
}

impl<'de> DeserializeSeed<'de> for &mut Keys {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> std::result::Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Keys {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or a list of objects")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> std::result::Result<(), A::Error> {
        items.next_element_seed(self).map(drop)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> std::result::Result<(), A::Error> {
        while let Some(key) = fields.next_key()? {
            self.0.push(key);
            fields.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}
