//! OpenCode's MCP servers. It merges three files of settings, and has no command that removes a server.

use std::path::Path;

use hoarder_application::sources::{Connector, McpCommands, McpSettings, SERVER_NAME};
use serde_json::json;

pub fn connector(folder: &Path) -> Connector {
    let [json, jsonc, old] =
        ["opencode.json", "opencode.jsonc", "config.json"].map(|name| folder.join(name));
    // `opencode mcp add` chooses in the same way.
    let (file, other) = match json.exists() || (old.exists() && !jsonc.exists()) {
        true => (json, jsonc),
        false => (jsonc, json),
    };
    Connector::Mcp(McpSettings {
        file,
        other_files: vec![other, old],
        table: "mcp",
        entry: |launch| {
            let command = [&launch.program, "mcp"];
            json!({ "type": "local", "command": command, "environment": launch.variables })
        },
        commands: Some(McpCommands {
            program: "opencode",
            add: |launch| launch.arguments(&["mcp", "add", SERVER_NAME], &["--"]),
            remove: None,
        }),
    })
}
