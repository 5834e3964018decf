//! Where tools are offered. An answer's advice may name only the tools of its own host.

/// The program through which an agent calls a tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    /// The Pi extension.
    Pi,
    /// The MCP server.
    Mcp,
}

impl Host {
    /// The tool that gives whole entries.
    pub(super) fn get_tool(self) -> &'static str {
        match self {
            Self::Pi => "goose_get",
            Self::Mcp => "read_session",
        }
    }

    /// How to read what an answer about other sessions lists.
    pub(super) fn reading_advice(self) -> String {
        format!("{} with a session and entry ids gives whole entries.", self.get_tool())
    }

    /// The tool that searches the project's sessions.
    pub(super) fn search_tool(self) -> &'static str {
        match self {
            Self::Pi => "search_archive",
            Self::Mcp => "search_history",
        }
    }
}
