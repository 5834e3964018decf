//! What is connected, as far as files show it.

use std::path::PathBuf;

use hoarder_domain::archive::Provider;
use serde::Serialize;

use super::{
    Installer,
    ports::{Registration, ServiceManager},
};
use crate::{Result, sources::Connector};

/// Whether one installed agent has Hoarder's tools, or the watcher has a service.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Connection {
    /// The agent, or `None` for the watcher.
    pub source: Option<Provider>,
    /// The agent's settings, or the service's file.
    pub file: Option<PathBuf>,
    /// What that file shows.
    pub state: ConnectionState,
}

/// What an agent's settings, or a service's file, say about Hoarder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ConnectionState {
    /// It has setup's entry, or the user has connected an agent that setup cannot connect.
    Connected,
    /// It has an entry that the user made or changed, which may or may not work.
    Custom,
    /// Setup did not finish its entry, or the program that the entry starts is gone.
    Broken,
    /// It has no entry.
    Absent,
    /// The file, or setup's record of it, cannot be read.
    Unreadable,
}

/// Each installed agent, and the watcher if it has a service. It starts no process.
pub(crate) fn connections(installer: &Installer) -> Vec<Connection> {
    let look_at = |source, place: Box<dyn Registration>| Connection {
        source,
        file: Some(place.file().into()),
        state: state(installer, &*place).unwrap_or(ConnectionState::Unreadable),
    };
    let agents = installer.sources.all().filter_map(|source| {
        let name = Some(source.name());
        let connection = match source.connector()? {
            Connector::Mcp(settings) => look_at(name, installer.machine.agent(settings, None)),
            Connector::Manual { is_connected, .. } => {
                let state =
                    if is_connected { ConnectionState::Connected } else { ConnectionState::Absent };
                Connection { source: name, file: None, state }
            }
        };
        (connection.state != ConnectionState::Absent || source.is_installed()).then_some(connection)
    });
    let services = ServiceManager::ALL.map(|it| look_at(None, installer.machine.service(it, None)));
    agents.chain(services.into_iter().find(|it| it.state != ConnectionState::Absent)).collect()
}

fn state(installer: &Installer, place: &dyn Registration) -> Result<ConnectionState> {
    let Some(entry) = place.read()? else { return Ok(ConnectionState::Absent) };
    Ok(match installer.records.of(place.file())?.filter(|record| record.wrote(&entry)) {
        None => ConnectionState::Custom,
        Some(record) if record.finished && installer.machine.exists(&record.program) => {
            ConnectionState::Connected
        }
        Some(_) => ConnectionState::Broken,
    })
}
