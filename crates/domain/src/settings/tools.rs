//! Which of the agent's tools are switched off.

use schemars::JsonSchema;

use super::{Effect, keys::Keys};

/// Tools for the agent that are switched off together. Each costs context on every request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ToolGroup {
    /// Those that search across sessions.
    Search,
    /// Those that search and read within one session.
    History,
    /// The one that lists and deletes sessions.
    Sessions,
    /// The one that compacts the session.
    Compaction,
    /// Those that recall, store and forget memories.
    Memory,
}

/// Reads `disabledTools`. A list that cannot be understood may mean any group, so it disables all.
pub(super) fn disabled(keys: &mut Keys<'_>) -> Vec<ToolGroup> {
    use ToolGroup::{Compaction, History, Memory, Search, Sessions};

    let faults = keys.problems.len();
    keys.effect = Effect::DisablesTools;
    keys.take_misspelled("disabledTools");
    let rule = r#"a list of "search", "history", "sessions", "compaction" and "memory""#;
    let listed = keys.take("disabledTools", rule, |list| serde_json::from_value(list).ok());
    match keys.problems.len() > faults {
        true => vec![Search, History, Sessions, Compaction, Memory],
        false => listed.unwrap_or_default(),
    }
}
