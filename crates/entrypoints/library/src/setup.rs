//! The handle's methods for connecting the agents and installing the watcher.

use hoarder_application::setup;

use crate::{ConnectOptions, Hoarder, Result, SetupStep};

/// What `hoarder setup` does besides its import. One step's failure is in that step, and does not
/// stop the others. Agents and service managers are looked up on the process's `PATH`.
impl Hoarder {
    /// What [`connect`](Self::connect) would do. It changes nothing.
    pub async fn plan_connect(&self, options: ConnectOptions) -> Result<Vec<SetupStep>> {
        self.job.run(move |app| setup::plan_connect(&app.installer, &options)).await
    }

    /// Registers the MCP server in each installed agent, and the watcher as a service. An entry
    /// that the user made or changed is left alone.
    pub async fn connect(&self, options: ConnectOptions) -> Result<Vec<SetupStep>> {
        self.job.run(move |app| setup::connect(&app.installer, &options)).await
    }

    /// What [`disconnect`](Self::disconnect) would do. It changes nothing.
    pub async fn plan_disconnect(&self) -> Result<Vec<SetupStep>> {
        self.job.run(|app| setup::plan_disconnect(&app.installer)).await
    }

    /// Removes what [`connect`](Self::connect) added. The archive stays.
    pub async fn disconnect(&self) -> Result<Vec<SetupStep>> {
        self.job.run(|app| setup::disconnect(&app.installer)).await
    }
}
