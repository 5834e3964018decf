//! What goes to a model: the agent's tools, and re-ranking.

use napi::Result;
use napi_derive::napi;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use session_hoarder::{
    self as core, Host, Tool, ToolAnswer,
    report::{Ranked, Reranking, each},
};

use crate::{
    hoarder::{Hoarder, OpenOptions},
    json::{Json, json},
    thrown,
};

/// One call of a tool, from the session in `file` that stands at the entry `leaf`.
#[derive(Deserialize, JsonSchema)]
pub struct ToolCall {
    #[schemars(schema_with = "any_name")]
    tool: String,
    cwd: String,
    file: Option<String>,
    leaf: Option<String>,
    #[serde(flatten)]
    #[schemars(schema_with = "any_arguments")]
    arguments: Map<String, Value>,
}

fn any_name(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "string", "enum": each(Tool::of(Host::Pi), |tool| tool.name) })
}

/// The arguments of all tools together, by their types alone.
fn any_arguments(_: &mut SchemaGenerator) -> Schema {
    let mut properties = Map::new();
    for parameters in Tool::of(Host::Pi).map(Tool::parameters) {
        for (name, schema) in parameters["properties"].as_object().into_iter().flatten() {
            properties
                .insert(name.clone(), json!({ "type": schema["type"], "items": schema["items"] }));
        }
    }
    json_schema!({ "type": "object", "properties": properties })
}

/// The tools that the agent is to be given. It reads a few small files on this thread.
#[napi(catch_unwind)]
pub fn tools(options: OpenOptions) -> Result<Json<Vec<&'static Tool>>> {
    json(options.open().and_then(|hoarder| hoarder.tools()).map_err(thrown)?)
}

/// The names of those tools.
#[napi(catch_unwind)]
pub fn tool_names(options: OpenOptions) -> Result<Vec<&'static str>> {
    options.open().and_then(|hoarder| hoarder.tool_names()).map_err(thrown)
}

/// The extensions that Hoarder replaces and that are still installed. It reads a few small files on this thread.
#[napi(catch_unwind)]
pub fn replaced_tools(options: OpenOptions) -> Result<Vec<&'static str>> {
    Ok(options.open().map_err(thrown)?.replaced_tools())
}

#[napi]
impl Hoarder {
    /// A tool's answer, with only what a model may see.
    #[napi(catch_unwind)]
    pub async fn answer(
        &self,
        #[napi(ts_arg_type = "ToolCall")] call: Value,
    ) -> Result<Json<ToolAnswer>> {
        let ToolCall { tool, cwd, file, leaf, arguments: given } = serde_json::from_value(call)?;
        // In a `ToolCall` every argument is optional, and page 0 is the first.
        let mut arguments = json!({ "query": "", "pattern": "", "text": "", "ids": [] });
        for (name, value) in given.into_iter().filter(|(_, value)| !value.is_null() && *value != 0)
        {
            arguments[name] = value;
        }
        let caller = core::Caller { cwd: cwd.into(), file: file.map(Into::into), leaf };
        json(self.gate.pass(self.core.call_tool(caller, &tool, arguments)).await?)
    }

    /// The top sessions for a topic, and a prompt that asks a model to rank them.
    #[napi(catch_unwind)]
    pub async fn reranking(&self, topic: String) -> Result<Json<Reranking>> {
        json(Reranking::of(&self.gate.pass(self.core.reranking(topic)).await?))
    }

    /// The candidates that the model chose in its answer to that prompt.
    #[napi(catch_unwind)]
    pub fn read_ranking(&self, answer: String, candidates: u32) -> Result<Json<Vec<Ranked>>> {
        let picks = core::Reranking::read(&answer, candidates as usize);
        json(each(picks, |(place, reason)| Ranked::of(place, reason)))
    }
}
