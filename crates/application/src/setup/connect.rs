//! Adds the entries that are missing, and updates those that are out of date.

use std::path::{Path, PathBuf};

use super::{
    Installer, LOCK, SetupAction, SetupStep,
    ports::{Added, Owner, Record, Registration, ServiceManager},
    step::WATCHER,
};
use crate::{
    Result,
    sources::{Connector, Launch},
};

const WITHOUT_SERVICE: &str =
    "keep `hoarder watch` running, because neither systemd nor launchd answers for this user";

/// What to connect.
#[derive(Clone, Debug)]
pub struct ConnectOptions {
    /// The `hoarder` command that the agents and the service start.
    pub program: PathBuf,
    /// Whether to install the watcher as a service.
    pub service: bool,
}

/// What [`connect`] would do. It changes nothing, and starts no agent.
pub fn plan_connect(installer: &Installer, options: &ConnectOptions) -> Result<Vec<SetupStep>> {
    Connect::new(installer, options, true)?.all(options.service)
}

/// Registers the MCP server in each installed agent, and the watcher with the service manager.
pub fn connect(installer: &Installer, options: &ConnectOptions) -> Result<Vec<SetupStep>> {
    let _lock = installer.locks.lock(LOCK, &installer.task.cancel)?;
    Connect::new(installer, options, false)?.all(options.service)
}

struct Connect<'a> {
    installer: &'a Installer,
    launch: Launch,
    dry_run: bool,
}

impl<'a> Connect<'a> {
    fn new(installer: &'a Installer, options: &ConnectOptions, dry_run: bool) -> Result<Self> {
        Ok(Self { installer, launch: installer.machine.launch(&options.program)?, dry_run })
    }

    fn all(&self, service: bool) -> Result<Vec<SetupStep>> {
        let Installer { machine, sources, task, .. } = self.installer;
        let mut steps = Vec::new();
        for source in sources.all() {
            let owner = Owner::Agent(source.name());
            match source.connector() {
                Some(Connector::Mcp(settings)) => {
                    let place = machine.agent(settings, None);
                    if source.is_installed() || place.is_available(&task.cancel) {
                        steps.push(self.step(owner, &*place)?);
                    }
                }
                Some(Connector::Manual { is_connected, instructions }) if source.is_installed() => {
                    let step = SetupStep::of(self.installer, &owner, None);
                    steps.push(match is_connected {
                        true => step,
                        false => manual(step, instructions(&self.launch)),
                    });
                }
                _ => {}
            }
        }
        if service {
            steps.push(self.watcher()?);
        }
        Ok(steps)
    }

    fn watcher(&self) -> Result<SetupStep> {
        for manager in ServiceManager::ALL {
            let place = self.installer.machine.service(manager, None);
            if place.is_available(&self.installer.task.cancel) {
                return self.step(Owner::Service(manager), &*place);
            }
        }
        Ok(manual(SetupStep::new(WATCHER, SetupAction::Manual), WITHOUT_SERVICE.into()))
    }

    fn step(&self, owner: Owner, place: &dyn Registration) -> Result<SetupStep> {
        self.installer.task.cancel.check()?;
        let command = place.command(&self.launch);
        let step = SetupStep::of(self.installer, &owner, Some(place.file().into()));
        let mut step = step.after(self.register(owner, place))?;
        match step.action {
            SetupAction::Add | SetupAction::Update => step.command = command,
            SetupAction::Failed => step.instructions = Some(place.instructions(&self.launch)),
            _ => {}
        }
        Ok(step)
    }

    fn register(&self, owner: Owner, place: &dyn Registration) -> Result<SetupAction> {
        let Installer { records, task, .. } = self.installer;
        let (current, entry) = (place.read()?, place.entry(&self.launch));
        let earlier = records.of(place.file())?;
        let action = match (&current, &earlier) {
            (None, _) => SetupAction::Add,
            (Some(current), Some(record)) if record.wrote(current) => {
                if record.finished && *current == entry {
                    return Ok(SetupAction::Unchanged);
                }
                SetupAction::Update
            }
            (Some(_), _) => return Ok(SetupAction::Keep),
        };
        if !self.dry_run {
            let record = Record {
                file: place.file().into(),
                owner,
                program: self.launch.program.clone().into(),
                entry,
                previous: current,
                finished: false,
                added: self.added(place, earlier.map(|record| record.added).unwrap_or_default()),
            };
            records.save(&record)?;
            place.write(&self.launch, &task.cancel)?;
            records.save(&Record { previous: None, finished: true, ..record })?;
        }
        Ok(action)
    }

    /// What an earlier run created, and what is missing now.
    fn added(&self, place: &dyn Registration, earlier: Added) -> Added {
        let is_missing = |path: &&Path| !self.installer.machine.exists(path);
        let mut folders = earlier.folders;
        folders.extend(place.file().ancestors().skip(1).take_while(is_missing).map(Into::into));
        Added {
            table: earlier.table || !place.has_table(),
            file: earlier.file || is_missing(&place.file()),
            folders,
        }
    }
}

fn manual(step: SetupStep, instructions: String) -> SetupStep {
    SetupStep { action: SetupAction::Manual, instructions: Some(instructions), ..step }
}
