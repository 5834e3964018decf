//! Reads settings files.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Read},
    path::{Path, PathBuf},
};

use hoarder_application::{Error, OrLog, Result, workflows::ports::SettingsFile};
use hoarder_domain::settings::{Edit, Effect, MAX_FILE_BYTES, Problem, SearchSettings, Settings};

use super::{disk::parent, files::open_regular, replace_file};

/// The user's `session-hoarder.json`.
#[derive(Debug)]
pub struct FsSettings(PathBuf);

impl FsSettings {
    /// The settings in `agent_dir`.
    pub fn in_folder(agent_dir: &Path) -> Self {
        Self(agent_dir.join("session-hoarder.json"))
    }

    /// Keeps a concurrent edit from being lost. The lock has a file of its own, because the
    /// settings file gets replaced, and Windows cannot lock a folder.
    fn lock(&self) -> io::Result<File> {
        fs::create_dir_all(parent(&self.0))?;
        let path = self.0.with_added_extension("lock");
        let file = File::options().write(true).create(true).truncate(false).open(path)?;
        file.lock().map(|()| file)
    }
}

impl SettingsFile for FsSettings {
    fn read(&self) -> Result<Settings> {
        let text = read_small(&self.0).map_err(Error::io("read", &self.0))?;
        let mut settings = Settings::parse(&self.0, text.as_deref()).map_err(Error::Settings)?;

        let file = parent(&self.0).join("extensions/session-search.json");
        let problems;
        (settings.search, problems) = match read_small(&file) {
            Ok(text) => SearchSettings::parse(&file, text.as_deref()),
            Err(error) => {
                let message = format!("it cannot be read ({error})");
                SearchSettings::unreadable(Problem { file, message, effect: Effect::Ignored })
            }
        };
        settings.problems.extend(problems);
        Ok(settings)
    }

    fn path(&self) -> &Path {
        &self.0
    }

    /// If the file is a symlink, such as into a dotfiles repository, the link is kept.
    fn edit(&self, edit: &Edit) -> Result<()> {
        // A linked file can be written even if the link's folder cannot.
        let _lock = self.lock().or_log("lock the settings");
        let text = read_small(&self.0).map_err(Error::io("read", &self.0))?;
        let text = edit.apply(&self.0, text.as_deref()).map_err(Error::Settings)?;
        replace_file(&dunce::canonicalize(&self.0).unwrap_or_else(|_| self.0.clone()), &text)
    }
}

/// The archive's folder. A relative `storageRoot` is resolved from the settings file's folder.
pub fn storage_root(settings: &Settings, home: Option<&Path>) -> Result<PathBuf> {
    let root = expand_home(settings.storage_root.as_deref().unwrap_or("session-hoarder"), home);
    Ok(parent(&settings.file).join(root.ok_or(Error::NoHome)?).components().collect())
}

/// `path` with a leading `~` replaced by `home`. `None` if it has a `~` and there is no `home`.
pub fn expand_home(path: impl AsRef<Path>, home: Option<&Path>) -> Option<PathBuf> {
    match path.as_ref().strip_prefix("~") {
        Ok(rest) => home.map(|home| home.join(rest)),
        Err(_) => Some(path.as_ref().to_owned()),
    }
}

/// A settings file's bytes, if it exists. A project's may be of any type or size, so check both.
pub(crate) fn read_small(path: &Path) -> io::Result<Option<Vec<u8>>> {
    use ErrorKind::{NotADirectory, NotFound};
    let file = match open_regular(path) {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => return Ok(None),
        file => file?,
    };
    let mut bytes = Vec::new();
    if file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other("it is over the limit of 1 MB; shorten it or move it away"));
    }
    Ok(Some(bytes))
}
