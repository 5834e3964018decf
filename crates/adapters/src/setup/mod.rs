//! The agents' settings and the service managers, as `setup` changes them.

mod agent;
mod command;
mod file;
mod json;
mod launchd;
mod service;
mod systemd;
mod toml;

use std::{
    collections::BTreeMap,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

use hoarder_application::{
    Error, Result,
    setup::ports::{Machine, Registration, ServiceManager},
    sources::{Launch, McpSettings},
};

/// The machine that this process runs on. Programs are looked up on the process's `PATH`.
#[derive(Clone, Debug)]
pub struct LocalMachine {
    /// The user's home folder.
    pub home: PathBuf,
    /// The variables that select the archive and the agents' folders, with absolute paths.
    pub variables: BTreeMap<String, OsString>,
}

impl Machine for LocalMachine {
    /// A link on `PATH` outlasts an upgrade that moves the file itself, as Homebrew's does.
    fn launch(&self, program: &Path) -> Result<Launch> {
        let file = dunce::canonicalize(program).map_err(Error::io("find", program))?;
        let mut on_path = which::which_all_global("hoarder").into_iter().flatten();
        let stable = on_path.find(|path| {
            path.is_absolute() && dunce::canonicalize(path).is_ok_and(|it| it == file)
        });
        let variables = self.variables.iter();
        let variables = variables.map(|(name, value)| Ok((name.clone(), text(value.into())?)));
        Ok(Launch {
            program: text(stable.unwrap_or(file))?,
            variables: variables.collect::<Result<_>>()?,
        })
    }

    fn agent(&self, settings: McpSettings, file: Option<&Path>) -> Box<dyn Registration> {
        Box::new(agent::AgentEntry::new(self, &settings, file))
    }

    fn service(&self, manager: ServiceManager, file: Option<&Path>) -> Box<dyn Registration> {
        match manager {
            ServiceManager::Systemd => service::of(systemd::Systemd(self.clone()), file),
            ServiceManager::Launchd => service::of(launchd::Launchd(self.clone()), file),
        }
    }

    fn exists(&self, path: &Path) -> bool {
        path.exists()
    }

    fn remove_if_empty(&self, path: &Path) {
        drop(fs::remove_dir(path));
    }
}

fn text(path: PathBuf) -> Result<String> {
    match path.to_str().filter(|text| !text.contains(char::is_control)) {
        Some(text) => Ok(text.into()),
        None => Err(Error::UnusablePath(path)),
    }
}
