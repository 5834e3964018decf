//! Checks a path from a session's text before it is read.

#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::{
    fs::{self, File, Metadata},
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use hoarder_application::sources::{Refusal, SidecarRef};
#[cfg(unix)]
use rustix::fs::OFlags;

/// The temp folders in which agents save long command output.
#[derive(Debug)]
pub struct TempFolders {
    /// Each folder both as given and with its symlinks resolved.
    folders: Vec<PathBuf>,
}

impl TempFolders {
    /// The platform's usual temp folders, plus `own`, the one that this process uses.
    pub fn with(own: &Path) -> Self {
        let usual: &[_] = if cfg!(unix) { &["/tmp", "/var/tmp"] } else { &[] };
        let mut folders: Vec<_> = usual.iter().map(PathBuf::from).chain([own.to_owned()]).collect();
        let real: Vec<_> = folders.iter().filter_map(|it| fs::canonicalize(it).ok()).collect();
        folders.extend(real);
        Self { folders }
    }

    /// The real path and the length of a file that may be read.
    pub fn admit(&self, sidecar: &SidecarRef) -> Result<(PathBuf, u64), Refusal> {
        let path = Path::new(&sidecar.path);
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(Refusal::Folder)?;
        // Merely resolving a network path would make Windows send the user's credentials there.
        let remote = cfg!(windows) && path.to_string_lossy().replace('/', "\\").starts_with(r"\\");
        if !path.is_absolute() || remote {
            return Err(Refusal::Folder);
        }
        // Not `dunce`, which gives a long Windows path another form than the folder above it.
        let real = fs::canonicalize(folder).map_err(refusal)?;
        if let Some(within) = &sidecar.within {
            let below = folder.strip_prefix(within).map_err(|_| Refusal::LinkedFolder)?;
            if real != fs::canonicalize(within).map_err(refusal)?.join(below) {
                return Err(Refusal::LinkedFolder);
            }
        } else if !self.holds(&real) {
            return Err(Refusal::Folder);
        }
        let path = real.join(name);
        let bytes = check_metadata(&fs::symlink_metadata(&path).map_err(refusal)?)?;
        Ok((path, bytes))
    }

    /// Checks the file again once it is open, since it may have been swapped in between.
    pub fn open(&self, sidecar: &SidecarRef) -> Result<File, Refusal> {
        let mut options = File::options();
        #[cfg(unix)]
        options.custom_flags((OFlags::NONBLOCK | OFlags::NOFOLLOW).bits().cast_signed());
        let file = options.read(true).open(self.admit(sidecar)?.0).map_err(refusal)?;
        check_metadata(&file.metadata().map_err(refusal)?)?;
        Ok(file)
    }

    fn holds(&self, real: &Path) -> bool {
        // macOS gives each user a folder of the form /private/var/folders/xx/yyyy/T.
        let below = real.strip_prefix("/private/var/folders");
        let per_user = below.is_ok_and(|rest| rest.iter().count() == 3 && rest.ends_with("T"));
        (cfg!(target_os = "macos") && per_user) || self.folders.iter().any(|folder| folder == real)
    }
}

fn check_metadata(metadata: &Metadata) -> Result<u64, Refusal> {
    if metadata.is_symlink() {
        return Err(Refusal::Link);
    }
    if !metadata.is_file() {
        return Err(Refusal::Irregular);
    }
    #[cfg(unix)]
    if metadata.uid() != rustix::process::geteuid().as_raw() {
        return Err(Refusal::Owner);
    } else if metadata.nlink() > 1 {
        return Err(Refusal::Link);
    }
    Ok(metadata.len())
}

#[expect(clippy::needless_pass_by_value, reason = "it is the argument of map_err")]
fn refusal(error: io::Error) -> Refusal {
    match error.kind() {
        ErrorKind::NotFound => Refusal::Missing,
        _ => Refusal::Unreadable(error.to_string()),
    }
}
