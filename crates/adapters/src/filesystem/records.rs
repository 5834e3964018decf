//! The cache's JSON records, as [`KeyedLines`] of which the last valid one under each key counts.

use std::{
    collections::HashSet,
    fs, io,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use hoarder_application::{OrLog, Result};
use itertools::Itertools;
use serde::{
    Serialize,
    de::{DeserializeOwned, IgnoredAny},
};
use walkdir::WalkDir;

use super::{
    Disk,
    keyed_lines::{Contents, KeyedLines, Line},
};

/// A shorter file is never compacted.
const SHORT: u64 = 4096;

/// The records in one folder of the cache. A power cut may lose what was written.
#[derive(Debug)]
pub struct Records {
    lines: KeyedLines,
    /// The keys whose files of version 0.1.0 could not be converted, as on a full or read-only disk.
    unconverted: OnceLock<HashSet<String>>,
}

impl Records {
    pub fn new(disk: &Arc<Disk>, folder: &str) -> Self {
        Self { lines: KeyedLines::new(disk, folder), unconverted: OnceLock::new() }
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let record = self.lines().read(&self.lines.file_of(key))?.of(key).find_map(parse);
        Ok(record.or_else(|| self.older(key)))
    }

    /// The record of each key. No file is read twice.
    pub fn get_each<T: DeserializeOwned>(
        &self,
        keys: &[impl AsRef<str>],
    ) -> Result<Vec<Option<T>>> {
        let (lines, mut records) = (self.lines(), Vec::from_iter(keys.iter().map(|_| None)));
        for (file, wanted) in
            (0..keys.len()).into_group_map_by(|at| lines.file_of(keys[*at].as_ref()))
        {
            let contents = lines.read(&file)?;
            let by_key = contents.latest_first().into_group_map();
            for at in wanted {
                let texts = by_key.get(keys[at].as_ref().as_bytes());
                records[at] = texts
                    .into_iter()
                    .flatten()
                    .find_map(|json| parse(json))
                    .or_else(|| self.older(keys[at].as_ref()));
            }
        }
        Ok(records)
    }

    /// A file that cannot be read hides no other's records.
    pub fn all<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        let (mut records, mut older) = (Vec::new(), self.unconverted().clone());
        for contents in self.lines.each_file()?.filter_map(|it| it.or_log("read the cache")) {
            for ((key, _), record) in current(&contents) {
                older.remove(&*String::from_utf8_lossy(key));
                records.push(record);
            }
        }
        records.extend(older.iter().filter_map(|key| self.older(key)));
        Ok(records)
    }

    /// Earlier records under `key` may stay in the file for a while.
    pub fn set(&self, key: &str, record: &impl Serialize) -> Result<()> {
        let json = serde_json::to_vec(record).map_err(io::Error::from)?;
        let length = self.lines().append_unsynced(key, &json)?;
        // Trying only when the file passes a power of two keeps the work for each write constant.
        let before = length.saturating_sub((key.len() + json.len() + 3) as u64).max(SHORT);
        if length.next_power_of_two() > before.next_power_of_two() {
            self.lines.compact(key, |contents| {
                current::<IgnoredAny>(contents).map(|(line, _)| line).collect()
            })?;
        }
        Ok(())
    }

    /// Like [`Self::set`], but leaves nothing of an earlier record.
    pub fn replace(&self, key: &str, record: &impl Serialize) -> Result<()> {
        self.remove_older(key)?;
        if self.lines.read(&self.lines.file_of(key))?.of(key).next().is_none() {
            return self.set(key, record);
        }
        self.lines.erase(key, Some(&serde_json::to_vec(record).map_err(io::Error::from)?))
    }

    pub fn remove(&self, key: &str) -> Result<()> {
        self.remove_older(key)?;
        self.lines.erase(key, None)
    }

    fn lines(&self) -> &KeyedLines {
        self.unconverted();
        &self.lines
    }

    /// Version 0.1.0 kept each record in a file of its own.
    fn older_file(&self, key: &str) -> PathBuf {
        self.lines.folder.join(format!("{key}.json"))
    }

    fn older<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        let file = self.unconverted().contains(key).then(|| self.older_file(key))?;
        parse(&self.lines.disk.read(&file).or_log("read the cache")??)
    }

    fn remove_older(&self, key: &str) -> Result<()> {
        match self.unconverted().contains(key) {
            true => self.lines.disk.remove_durably(&self.older_file(key)),
            false => Ok(()),
        }
    }

    /// The first call converts those files.
    fn unconverted(&self) -> &HashSet<String> {
        self.unconverted.get_or_init(|| {
            let (folder, mut left) = (&self.lines.folder, HashSet::new());
            for entry in
                WalkDir::new(folder).min_depth(1).contents_first(true).into_iter().flatten()
            {
                let name = entry.path().strip_prefix(folder).ok().and_then(Path::to_str);
                match name
                    .and_then(|name| name.strip_suffix(".json"))
                    .map(|key| key.replace('\\', "/"))
                {
                    Some(key)
                        if left.is_empty()
                            && self.convert(&key).or_log("convert the cache").is_some() => {}
                    Some(key) => drop(left.insert(key)),
                    None if entry.file_type().is_dir() => drop(fs::remove_dir(entry.path())),
                    None => {}
                }
            }
            left
        })
    }

    /// The lock keeps a removal from coming between the read and the append.
    fn convert(&self, key: &str) -> Result<()> {
        let (_shared, file) = (self.lines.lock_shared()?, self.older_file(key));
        let is_superseded = self
            .lines
            .read(&self.lines.file_of(key))?
            .of(key)
            .any(|json| parse::<IgnoredAny>(json).is_some());
        let record =
            self.lines.disk.read(&file)?.and_then(|json| parse::<serde_json::Value>(&json));
        if let Some(record) = record.filter(|_| !is_superseded) {
            self.lines.append_unsynced(key, record.to_string().as_bytes())?;
        }
        self.lines.disk.remove(&file).map(drop)
    }
}

fn parse<T: DeserializeOwned>(json: &[u8]) -> Option<T> {
    serde_json::from_slice(json).ok()
}

/// The lines that count, each with its record.
fn current<T: DeserializeOwned>(contents: &Contents) -> impl Iterator<Item = (Line<'_>, T)> {
    let mut seen = HashSet::new();
    contents.latest_first().filter_map(move |line @ (key, json)| {
        let record = (!seen.contains(key)).then(|| parse(json))??;
        seen.insert(key);
        Some((line, record))
    })
}

#[cfg(test)]
mod tests {
    use hoarder_failpoints::Failpoints;

    use super::*;

    fn records(folder: &Path) -> Records {
        Records::new(&Disk::new(folder.join("archive"), Failpoints::default()), "cache/test")
    }

    #[test]
    fn the_latest_record_counts_and_its_file_stays_small() {
        let folder = tempfile::tempdir().unwrap();
        let records = records(folder.path());
        (0..300).for_each(|number| records.set(&format!("other {number}"), &0).unwrap());
        (1..=2000).for_each(|number| records.set("key", &number).unwrap());
        assert_eq!(records.get("key").unwrap(), Some(2000));
        let all = records.all::<u32>().unwrap();
        assert_eq!((all.len(), all.iter().sum::<u32>()), (301, 2000));
        assert!(records.lines.file_of("key").metadata().unwrap().len() <= 4096);
    }

    #[test]
    fn a_write_that_was_cut_short_spoils_no_other_and_a_removal_leaves_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let (records, text) = (records(folder.path()), |text: &str| Some(text.to_owned()));
        records.set("key", &"first").unwrap();
        records.lines.append_unsynced("key", b"\"seco").unwrap();
        assert_eq!(
            (records.get("key").unwrap(), records.all().unwrap()),
            (text("first"), vec![text("first")])
        );
        records.set("key", &"third").unwrap();
        assert_eq!(records.get("key").unwrap(), text("third"));
        records.replace("key", &"fourth").unwrap();
        assert_eq!(fs::read(records.lines.file_of("key")).unwrap(), b"\nkey\t\"fourth\"\n");
        records.remove("key").unwrap();
        assert!(!records.lines.file_of("key").exists());
    }

    #[test]
    fn the_files_of_the_first_release_become_records() {
        let folder = tempfile::tempdir().unwrap();
        let records = records(folder.path());
        fs::create_dir_all(records.lines.folder.join("project")).unwrap();
        fs::write(records.lines.folder.join("project/name.json"), "[1,\n2]").unwrap();
        assert_eq!(records.get("project/name").unwrap(), Some([1, 2]));
        assert!(!records.lines.folder.join("project").exists());
    }

    #[test]
    fn a_file_that_cannot_be_converted_stays_and_counts_until_it_is_removed() {
        let folder = tempfile::tempdir().unwrap();
        let records = records(folder.path());
        fs::create_dir_all(&records.lines.folder).unwrap();
        fs::write(records.older_file("key"), "1").unwrap();
        let locks = records.lines.disk.path("locks");
        fs::write(&locks, "not a folder").unwrap();
        assert_eq!((records.get("key").unwrap(), records.all().unwrap()), (Some(1), vec![1]));
        fs::remove_file(locks).unwrap();
        records.remove("key").unwrap();
        assert_eq!(
            (records.get::<u8>("key").unwrap(), records.older_file("key").exists()),
            (None, false)
        );
    }

    #[test]
    fn damage_hides_no_other_record_and_does_not_outlast_a_removal() {
        let folder = tempfile::tempdir().unwrap();
        let records = records(folder.path());
        records.set("key", &7).unwrap();
        let file = records.lines.file_of("key");
        let line = fs::read(&file).unwrap();
        fs::write(&file, [&line[..], &[0; 50]].concat()).unwrap();
        fs::create_dir(records.lines.file_of("unreadable")).unwrap();
        assert_eq!(records.all::<u8>().unwrap(), [7]);

        fs::write(&file, [b"\n\0\0", &line[3..]].concat()).unwrap();
        records.remove("key").unwrap();
        assert!(!file.exists());
    }
}
