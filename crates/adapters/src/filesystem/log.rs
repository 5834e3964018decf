//! A log file that several processes append to, and that never grows past a limit.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use super::disk::{create_private_folder, private};

const MAX_BYTES: u64 = 1_000_000;

/// The log of the archive in `root`.
pub fn log_path(root: &Path) -> PathBuf {
    root.join("logs/hoarder.log")
}

/// Opens the log to write one line. A full log is first rotated to `hoarder.log.1`.
///
/// It never creates `root`, which may be on a disk that is not mounted.
pub fn open_log(root: &Path) -> io::Result<File> {
    let path = log_path(root);
    match fs::metadata(&path) {
        Ok(log) if log.len() < MAX_BYTES => {}
        Ok(_) => fs::rename(&path, path.with_added_extension("1"))?,
        Err(_) => fs::metadata(root).and_then(|_| create_private_folder(&root.join("logs")))?,
    }
    private().append(true).create(true).open(path)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn two_files_of_about_a_megabyte_are_kept() {
        let root = tempfile::tempdir().unwrap();
        for letter in b'a'..=b'g' {
            open_log(root.path()).unwrap().write_all(&vec![letter; 400_000]).unwrap();
        }
        let read = |name| fs::read(root.path().join("logs").join(name)).unwrap();
        assert_eq!(fs::read_dir(root.path().join("logs")).unwrap().count(), 2);
        assert_eq!((read("hoarder.log.1").len(), read("hoarder.log.1")[0]), (1_200_000, b'd'));
        assert_eq!(read("hoarder.log"), vec![b'g'; 400_000]);
    }

    #[test]
    fn a_missing_archive_is_not_created() {
        let disk = tempfile::tempdir().unwrap();
        assert!(open_log(&disk.path().join("archive")).is_err());
        assert_eq!(fs::read_dir(disk.path()).unwrap().count(), 0);
    }
}
