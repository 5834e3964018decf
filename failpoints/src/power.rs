//! A model of what reaches the disk: only syncs make sure of anything.
//!
//! Killing a process cannot show a missing sync, because the kernel still has the data. So this
//! keeps each file's bytes and each folder's names as they were at their last sync. A file is known
//! by its inode, so that it is followed through a rename.

use std::{
    collections::{BTreeMap, HashMap},
    ffi::OsString,
    fs::{self, File},
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, Read, Seek},
    path::{Path, PathBuf},
};

/// What becomes of the changes that were not synced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unsynced {
    /// All are lost.
    Dropped,
    /// New names survive, but the bytes behind them do not.
    NamesOnly,
    /// The seed decides for each name whether it survives, and for each file where it is cut or
    /// whether it ends in zeros.
    Seeded(u64),
}

#[derive(Debug)]
pub(crate) struct Platter {
    root: PathBuf,
    /// Open handles keep inode numbers from being used again.
    files: HashMap<u64, (File, Vec<u8>)>,
    folders: HashMap<PathBuf, BTreeMap<OsString, Entry>>,
}

#[derive(Debug)]
enum Entry {
    File(File),
    Folder,
}

impl Platter {
    pub fn of(root: &Path) -> io::Result<Self> {
        let mut platter =
            Self { root: root.to_owned(), files: HashMap::new(), folders: HashMap::new() };
        let mut pending = vec![root.to_owned()];
        while let Some(path) = pending.pop() {
            platter.record(&path)?;
            let names = platter.folders.get(&path).into_iter().flat_map(BTreeMap::keys);
            pending.extend(names.map(|name| path.join(name)));
        }
        Ok(platter)
    }

    pub fn record(&mut self, path: &Path) -> io::Result<()> {
        if !path.starts_with(&self.root) {
            return Ok(());
        }
        if path.is_dir() {
            self.folders.insert(path.to_owned(), entries(path)?);
        } else {
            let file = File::open(path)?;
            let (inode, bytes) = (inode(&file)?, bytes_of(&file)?);
            self.files.insert(inode, (file, bytes));
        }
        Ok(())
    }

    pub fn survive(&self, into: &Path, unsynced: Unsynced) -> io::Result<()> {
        let mut dice = Dice { unsynced, rolls: 0 };
        self.copy_folder(&self.root, into, &mut dice)
    }

    fn copy_folder(&self, folder: &Path, into: &Path, dice: &mut Dice) -> io::Result<()> {
        fs::create_dir_all(into)?;
        let none = BTreeMap::new();
        let durable = self.folders.get(folder).unwrap_or(&none);
        let current = if folder.is_dir() { entries(folder)? } else { BTreeMap::new() };
        let added = current.keys().filter(|name| !durable.contains_key(*name));
        for name in durable.keys().chain(added) {
            match if dice.keeps_name() { &current } else { durable }.get(name) {
                Some(Entry::Folder) => {
                    self.copy_folder(&folder.join(name), &into.join(name), dice)?;
                }
                Some(Entry::File(file)) => {
                    let synced = self.files.get(&inode(file)?).map_or(&[][..], |(_, bytes)| bytes);
                    fs::write(into.join(name), dice.bytes(synced, bytes_of(file)?))?;
                }
                None => {}
            }
        }
        Ok(())
    }
}

struct Dice {
    unsynced: Unsynced,
    rolls: u64,
}

impl Dice {
    fn roll(&mut self, seed: u64, sides: usize) -> usize {
        let mut hasher = DefaultHasher::new();
        self.rolls += 1;
        (seed, self.rolls).hash(&mut hasher);
        (hasher.finish() % sides as u64) as usize
    }

    fn keeps_name(&mut self) -> bool {
        match self.unsynced {
            Unsynced::Dropped => false,
            Unsynced::NamesOnly => true,
            Unsynced::Seeded(seed) => self.roll(seed, 2) == 0,
        }
    }

    fn bytes(&mut self, synced: &[u8], mut current: Vec<u8>) -> Vec<u8> {
        let (Unsynced::Seeded(seed), true) = (self.unsynced, current.starts_with(synced)) else {
            return synced.to_vec();
        };
        let length = current.len();
        current.truncate(synced.len() + self.roll(seed, length - synced.len() + 1));
        if self.roll(seed, 2) == 0 {
            current.resize(length, 0);
        }
        current
    }
}

fn entries(folder: &Path) -> io::Result<BTreeMap<OsString, Entry>> {
    let entry = |found: io::Result<fs::DirEntry>| {
        let (found, path) = found.map(|found| (found.file_name(), found.path()))?;
        Ok((found, if path.is_dir() { Entry::Folder } else { Entry::File(File::open(path)?) }))
    };
    fs::read_dir(folder)?.map(entry).collect()
}

fn bytes_of(mut file: &File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(unix)]
fn inode(file: &File) -> io::Result<u64> {
    Ok(std::os::unix::fs::MetadataExt::ino(&file.metadata()?))
}

#[cfg(not(unix))]
fn inode(_: &File) -> io::Result<u64> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::Failpoints;

    /// Replaces `a`, with or without each sync, and reads it after a power cut.
    fn after_replacing(sync_file: bool, sync_folder: bool, unsynced: Unsynced) -> String {
        let (root, after) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let (root, failpoints) = (root.path(), Failpoints::new());
        fs::write(root.join("a"), "old").unwrap();
        failpoints.track_durability(root).unwrap();

        fs::write(root.join("temp"), "new").unwrap();
        if sync_file {
            failpoints.synced(&root.join("temp"));
        }
        fs::rename(root.join("temp"), root.join("a")).unwrap();
        if sync_folder {
            failpoints.synced(root);
        }
        failpoints.after_power_cut(after.path(), unsynced).unwrap();
        fs::read_to_string(after.path().join("a")).unwrap()
    }

    #[test]
    fn a_rename_needs_both_syncs_to_be_safe() {
        assert_eq!(after_replacing(true, true, Unsynced::Dropped), "new");
        assert_eq!(after_replacing(true, false, Unsynced::Dropped), "old");
        assert_eq!(after_replacing(false, true, Unsynced::Dropped), "");
        assert_eq!(after_replacing(false, false, Unsynced::NamesOnly), "");
    }

    #[test]
    fn a_seed_replays_and_other_seeds_differ() {
        let outcomes = || (0..20).map(|seed| after_replacing(true, false, Unsynced::Seeded(seed)));
        assert!(outcomes().eq(outcomes()));
        assert!(outcomes().any(|it| it == "old") && outcomes().any(|it| it == "new"));
    }
}
