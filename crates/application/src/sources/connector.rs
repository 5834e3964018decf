//! How a source's own program gets Hoarder's tools.

use std::{collections::BTreeMap, path::PathBuf};

use serde_json::{Value, json};

/// The name of Hoarder's MCP server in an agent's settings.
pub const SERVER_NAME: &str = "hoarder";

/// How an agent is connected to the archive.
pub enum Connector {
    /// `setup` registers the MCP server in the agent's settings.
    Mcp(McpSettings),
    /// The user has to connect it.
    Manual {
        /// Whether its settings show that the user has done so.
        is_connected: bool,
        /// What the user has to do, starting with a verb in lower case.
        instructions: fn(&Launch) -> String,
    },
}

/// Where an agent lists the MCP servers for all of its user's projects.
#[derive(Clone)]
pub struct McpSettings {
    /// The file that gets a new entry. It is TOML if its name says so, and otherwise JSON.
    pub file: PathBuf,
    /// The other files that may have an entry.
    pub other_files: Vec<PathBuf>,
    /// The top-level key of the servers.
    pub table: &'static str,
    /// The server's entry, as the agent itself writes it.
    pub entry: fn(&Launch) -> Value,
    /// The agent's own commands, if they work without a terminal.
    pub commands: Option<McpCommands>,
}

/// The commands with which an agent edits its list of MCP servers.
#[derive(Clone, Copy)]
pub struct McpCommands {
    /// The program's name on `PATH`.
    pub program: &'static str,
    /// The arguments that add the server.
    pub add: fn(&Launch) -> Vec<String>,
    /// The arguments that remove it. Without them the file is edited.
    pub remove: Option<&'static [&'static str]>,
}

impl McpSettings {
    /// The form that most agents share: `command`, `args` and `env` under `mcpServers`.
    pub fn usual(file: PathBuf) -> Self {
        let (table, entry) = ("mcpServers", Launch::entry);
        Self { file, other_files: Vec::new(), table, entry, commands: None }
    }
}

/// How an agent or a service manager starts Hoarder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    /// The absolute path of the `hoarder` command.
    pub program: String,
    /// The environment variables that select the archive and the agents' folders.
    pub variables: BTreeMap<String, String>,
}

impl Launch {
    /// The MCP server's entry in the usual form.
    pub fn entry(&self) -> Value {
        json!({ "command": self.program, "args": ["mcp"], "env": self.variables })
    }

    /// The same with `"type": "stdio"`.
    pub fn typed_entry(&self) -> Value {
        json!({ "type": "stdio", "command": self.program, "args": ["mcp"], "env": self.variables })
    }

    /// The arguments `before`, an `--env` for each variable, `after`, and the server's command.
    pub fn arguments(&self, before: &[&str], after: &[&str]) -> Vec<String> {
        let mut words: Vec<String> = before.iter().map(ToString::to_string).collect();
        words.extend(self.assignments().flat_map(|assignment| ["--env".into(), assignment]));
        words.extend(after.iter().copied().chain([&*self.program, "mcp"]).map(Into::into));
        words
    }

    /// `NAME=value` for each variable.
    pub fn assignments(&self) -> impl Iterator<Item = String> {
        self.variables.iter().map(|(name, value)| format!("{name}={value}"))
    }
}
