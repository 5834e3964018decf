//! Reads and replaces a text file of another program.

use std::{
    fs,
    io::{self, ErrorKind, Read},
    path::Path,
};

use hoarder_application::{Error, Result};

use crate::filesystem::{open_regular, replace_file};

/// Claude Code keeps its state beside its settings, which makes files of some tens of megabytes.
const MAX_BYTES: u64 = 200_000_000;

pub fn read(path: &Path) -> Result<Option<String>> {
    let read = || {
        let (mut file, mut text) = (open_regular(path)?, String::new());
        if file.metadata()?.len() > MAX_BYTES {
            return Err(io::Error::other("it is over the limit of 200 MB"));
        }
        file.read_to_string(&mut text).map(|_| text)
    };
    match read() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        text => text.map(Some).map_err(Error::io("read", path)),
    }
}

/// Fails for a file that its user has made read-only, which a rename would replace all the same.
pub fn check_writable(path: &Path) -> Result<()> {
    match fs::metadata(path) {
        Ok(file) if file.permissions().readonly() => Err(Error::io("write", path)(io::Error::new(
            ErrorKind::PermissionDenied,
            "it is read-only",
        ))),
        _ => Ok(()),
    }
}

/// Keeps the file's mode, and a symlink to it. A new file is private, as it may get keys later.
pub fn write(path: &Path, text: &str) -> Result<()> {
    check_writable(path)?;
    if path.symlink_metadata().is_ok() {
        let target = dunce::canonicalize(path).map_err(Error::io("follow the link", path))?;
        return replace_file(&target, text.as_bytes());
    }
    replace_file(path, text.as_bytes())?;
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o600))
        .map_err(Error::io("write", path))?;
    Ok(())
}

pub fn remove(path: &Path) -> Result<()> {
    fs::remove_file(path).map_err(Error::io("remove", path))
}
