//! The watcher as a service: a file of its own, and the commands that load it.

use std::path::{Path, PathBuf};

use hoarder_application::{
    Cancel, Result,
    setup::ports::{Added, Registration},
    sources::Launch,
};
use serde_json::Value;

use super::{command, file};

/// What differs between service managers.
pub trait Manager: 'static {
    /// The program that controls it.
    const PROGRAM: &str;

    fn usual_file(&self) -> PathBuf;

    /// Whether it is running for this user.
    fn answers(&self, cancel: &Cancel) -> bool;

    /// The text of the service's file.
    fn definition(launch: &Launch) -> String;

    /// Starts the service as `file` now defines it, now and at each login.
    fn start(&self, file: &Path, cancel: &Cancel) -> Result<()>;

    /// Stops the service, for later logins too.
    fn stop(&self, cancel: &Cancel) -> Result<()>;

    /// Tells it that the service's file has changed or is gone.
    fn reload(&self, _cancel: &Cancel) -> Result<()> {
        Ok(())
    }
}

struct Service<M> {
    manager: M,
    file: PathBuf,
}

pub fn of(manager: impl Manager, file: Option<&Path>) -> Box<dyn Registration> {
    Box::new(Service { file: file.map_or_else(|| manager.usual_file(), Into::into), manager })
}

impl<M: Manager> Registration for Service<M> {
    fn file(&self) -> &Path {
        &self.file
    }

    fn is_available(&self, cancel: &Cancel) -> bool {
        self.manager.answers(cancel)
    }

    fn read(&self) -> Result<Option<Value>> {
        // `systemctl mask` leaves a link to /dev/null, which is the user's choice too.
        if self.file.is_symlink() && !self.file.is_file() {
            return Ok(Some(Value::Null));
        }
        Ok(file::read(&self.file)?.map(Value::String))
    }

    fn has_table(&self) -> bool {
        true
    }

    fn entry(&self, launch: &Launch) -> Value {
        M::definition(launch).into()
    }

    fn command(&self, _launch: &Launch) -> Option<String> {
        None
    }

    fn instructions(&self, _launch: &Launch) -> String {
        "keep `hoarder watch` running".into()
    }

    fn write(&self, launch: &Launch, cancel: &Cancel) -> Result<()> {
        file::write(&self.file, &M::definition(launch))?;
        self.manager.reload(cancel)?;
        self.manager.start(&self.file, cancel)
    }

    fn remove(&self, _added: &Added, cancel: &Cancel) -> Result<()> {
        let is_installed = command::find(M::PROGRAM).is_some();
        let stopped = if is_installed { self.manager.stop(cancel) } else { Ok(()) };
        // If the user has deleted the file, the manager may no longer know the service.
        if self.file.exists() {
            stopped?;
            file::remove(&self.file)?;
        }
        if is_installed { self.manager.reload(cancel) } else { Ok(()) }
    }
}
