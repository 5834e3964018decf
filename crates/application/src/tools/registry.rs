//! Every tool, defined once: its name, description, arguments and the request that a call makes.

use std::num::NonZeroUsize;

use hoarder_domain::{memory::MemoryKind, settings::ToolGroup};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value, json};

use super::{Ask, Host, SessionChoice, given};
use crate::{Error, Result, index::ports::Period};

/// Builds the list of tools. Each is written as `name(arguments) in Group`, its texts, `=>` and the
/// [`Ask`] that a call becomes. The arguments become a struct, for the schema and the parser.
macro_rules! tools {
    ($(
        $name:ident($($(#[$meta:meta])* $argument:ident: $type:ty),*) in $group:ident,
        $($field:ident: $text:expr),* => $ask:expr;
    )*) => {&[$({
        #[derive(Deserialize, JsonSchema)]
        #[serde(rename_all = "camelCase")]
        struct Arguments { $($(#[$meta])* $argument: $type),* }

        #[allow(unused_variables, reason = "`page` is read apart, and Pi reads some others")]
        fn parse(json: Value) -> Result<Ask> {
            let invalid = |why| format!("invalid arguments for {}: {why}", stringify!($name));
            let Arguments { $($argument),* } =
                serde_json::from_value(json).map_err(|why| Error::Refused(invalid(why)))?;
            $ask
        }

        let base = Tool::new(stringify!($name), ToolGroup::$group, schema_of::<Arguments>, parse);
        Tool { $($field: $text,)* ..base }
    }),*]};
}

/// The texts here, and the doc comments of the arguments, go to the model with every request.
/// Keep them short.
static TOOLS: &[Tool] = tools! {
    search_archive(query: String, all_projects: Option<bool>, #[serde(flatten)] when: When, page: Page) in Search,
        description: "Search messages of past and current sessions in this project, newest first. \
            FTS5 syntax: \"a phrase\", AND, OR, NOT, prefix*.",
        snippet: Some("Search past conversations"),
        guideline: Some("When the user refers to past work or an earlier conversation, use \
            search_archive before asking them."),
        replaces: "pi-archive"
        => when.limit(Ask::SearchArchive { query, all_projects: all_projects == Some(true) });

    search_sessions(query: String, #[serde(flatten)] when: When, page: Page) in Search,
        description: "Find the sessions in any project that best match a query. Returns \
            snippets and file paths. Does not open a session.",
        replaces: "pi-session-search"
        => when.limit(Ask::SearchSessions { query });

    goose_search(query: String, #[serde(flatten)] within: InSession, #[serde(flatten)] when: When, page: Page) in History,
        description: "Search one session's entries, even compacted ones. Returns overviews and ids."
        => when.limit(Ask::Search { choice: within.into(), query });

    goose_grep(pattern: String, #[serde(flatten)] within: InSession, page: Page) in History,
        description: "List one session's entries that have a line matching a glob, such as *timeout*."
        => Ok(Ask::Grep { choice: within.into(), pattern });

    goose_get(ids: Vec<String>, #[serde(flatten)] within: InSession, page: Page) in History,
        description: "Expand entry ids to their whole text, with full Bash output.",
        snippet: Some("Read whole entries of a session's history")
        => Ok(Ask::Get { choice: within.into(), ids });

    goose_sessions(action: Option<Action>, session: Option<String>, page: Page) in Sessions,
        description: "List this directory's sessions, or delete one if the user confirms.",
        only_reads: false
        => match action {
            Some(Action::Delete) => only_in_pi("delete a session"),
            Some(Action::List) | None => Ok(Ask::ListSessions),
        };

    goose_compact(
        /// Last user turns to keep verbatim
        keep: Option<NonZeroUsize>
    ) in Compaction,
        description: "Compact this session after your final reply. goose_get can still read dropped entries.",
        only_reads: false
        => only_in_pi("compact the open session");

    goose_recall(query: String, r#type: Option<MemoryKind>, all_projects: Option<bool>, page: Page) in Memory,
        description: "Search this project's memories from earlier sessions. Returns quotes with \
            hashes and sources.",
        snippet: Some("Recall earlier decisions, preferences and fixes")
        => Ok(Ask::Recall { query, kind: r#type, all_projects: all_projects == Some(true) });

    goose_remember(text: String, r#type: Option<MemoryKind>) in Memory,
        description: REMEMBER,
        only_reads: false
        => Ok(Ask::Remember { text, kind: r#type });

    goose_forget(hash: Option<String>, session: Option<String>, #[schemars(skip)] provider: Option<String>) in Memory,
        description: "If the user asks, permanently forget one memory (hash) or all memories of a \
            session (SOURCE:ID).",
        only_reads: false
        => forget(hash, session, provider);

    goose_memory_status() in Memory,
        description: "Count memories and check their index."
        => Ok(Ask::MemoryStatus);

    search_history(
        /// Words, a question, a path or error text. Empty: the latest sessions
        query: String,
        /// Search only in this session
        session: Option<String>,
        all_projects: Option<bool>, #[serde(flatten)] when: When, page: Page
    ) in Search,
        description: "Search this project's past and current sessions with every coding agent, even \
            compacted parts. Use it when the user refers to earlier work.",
        hosts: &[Host::Mcp]
        => when.limit(match given(session) {
            Some(session) => Ask::Search { choice: named(session, true)?, query },
            None => Ask::SearchHistory { query, all_projects: all_projects == Some(true) },
        });

    read_session(
        session: String,
        /// Entries to give whole, with full output
        ids: Option<Vec<String>>,
        /// List the entries with a line like this glob: *timeout*
        pattern: Option<String>,
        page: Page
    ) in History,
        description: "Read a session's conversation, or some of its entries.",
        hosts: &[Host::Mcp]
        => match (ids.filter(|ids| !ids.is_empty()), given(pattern)) {
            (None, None) => Ok(Ask::Read { choice: named(session, false)? }),
            (Some(ids), None) => Ok(Ask::Get { choice: named(session, true)?, ids }),
            (None, Some(pattern)) => Ok(Ask::Grep { choice: named(session, true)?, pattern }),
            (Some(_), Some(_)) => Err(Error::Refused("give either ids or a pattern".into())),
        };

    blame(target: String, page: Page) in Search,
        description: "Find the sessions that wrote a path, path:line or commit, with the prompt \
            and explanation behind each change.",
        hosts: &[Host::Pi, Host::Mcp],
        replaces: ""
        => Ok(Ask::Blame { target });

    handoff(session: String) in History,
        description: "Get a brief from which to carry on a session's work.",
        hosts: &[Host::Mcp]
        => Ok(Ask::Handoff { choice: named(session, false)? });

    recall(query: String, r#type: Option<MemoryKind>, all_projects: Option<bool>, page: Page) in Memory,
        description: "Recall this project's earlier decisions, preferences and fixes.",
        hosts: &[Host::Mcp]
        => Ok(Ask::Recall { query, kind: r#type, all_projects: all_projects == Some(true) });

    remember(text: String, r#type: Option<MemoryKind>) in Memory,
        description: REMEMBER,
        hosts: &[Host::Mcp],
        only_reads: false
        => Ok(Ask::Remember { text, kind: r#type });
};

const REMEMBER: &str = "Store a short, self-contained note for later sessions of this project.";

/// A tool for an agent. It serialises as its definition, with the schema as `parameters`.
#[derive(Serialize, JsonSchema)]
pub struct Tool {
    /// The name that the model calls.
    pub name: &'static str,
    /// The group name that switches the tool off in `disabledTools`.
    pub group: ToolGroup,
    /// What the model is told about the tool.
    pub description: &'static str,
    /// A line for the system prompt's list of tools.
    pub snippet: Option<&'static str>,
    /// A line for the system prompt's guidelines.
    pub guideline: Option<&'static str>,
    /// The JSON Schema of its arguments.
    #[serde(serialize_with = "generated")]
    #[schemars(with = "Map<String, Value>")]
    parameters: fn() -> Value,
    /// Whether a call changes nothing that the user has stored.
    #[serde(skip)]
    pub only_reads: bool,
    #[serde(skip)]
    hosts: &'static [Host],
    /// The Pi extension that has a tool of the same name.
    #[serde(skip)]
    pub(super) replaces: &'static str,
    #[serde(skip)]
    parse: fn(Value) -> Result<Ask>,
}

impl Tool {
    /// Every tool of a host, whether or not the settings switch it on.
    pub fn of(host: Host) -> impl Iterator<Item = &'static Self> {
        TOOLS.iter().filter(move |tool| tool.hosts.contains(&host))
    }

    /// The host's tool with this name.
    pub fn named(host: Host, name: &str) -> Result<&'static Self> {
        let tool = Self::of(host).find(|tool| tool.name == name);
        tool.ok_or_else(|| Error::Refused(format!("there is no tool {name:?}")))
    }

    /// The JSON Schema of its arguments.
    pub fn parameters(&self) -> Value {
        (self.parameters)()
    }

    /// Parses a call's arguments into a request and the page of the answer that is wanted.
    pub fn parse(&self, arguments: Value) -> Result<(Ask, usize)> {
        let page = arguments["page"].as_u64().unwrap_or(1) as usize;
        Ok(((self.parse)(arguments)?, page))
    }

    const fn new(
        name: &'static str,
        group: ToolGroup,
        parameters: fn() -> Value,
        parse: fn(Value) -> Result<Ask>,
    ) -> Self {
        let (description, snippet, guideline, replaces) = ("", None, None, "pi-goosedump");
        let (only_reads, hosts) = (true, &[Host::Pi]);
        Self {
            name,
            group,
            description,
            snippet,
            guideline,
            parameters,
            only_reads,
            hosts,
            replaces,
            parse,
        }
    }
}

type Page = Option<NonZeroUsize>;

#[derive(Deserialize, JsonSchema)]
struct When {
    /// 2026-03-01, 7d, last week
    since: Option<String>,
    /// Like since
    until: Option<String>,
}

impl When {
    fn limit(self, search: Ask) -> Result<Ask> {
        let read = |name: &str, text: Option<String>| match given(text) {
            Some(text) => Period::named(&text)
                .map_err(|expected| Error::Refused(format!("invalid {name}: {expected}"))),
            None => Ok(Period::default()),
        };
        match Period::between(read("since", self.since)?.since, read("until", self.until)?.until) {
            Some(period) if period == Period::default() => Ok(search),
            Some(period) => Ok(Ask::During { period, search: Box::new(search) }),
            None => Err(Error::Refused(
                "the range is empty, as since is not before until; swap them".into(),
            )),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
struct InSession {
    /// Default: this one
    session: Option<String>,
    /// Default: pi
    provider: Option<String>,
    /// Default: lineage, this branch
    scope: Option<Scope>,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Scope {
    Lineage,
    All,
}

impl From<InSession> for SessionChoice {
    fn from(InSession { session, provider, scope }: InSession) -> Self {
        Self { provider, session, all_branches: scope == Some(Scope::All) }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Action {
    List,
    Delete,
}

/// An MCP server is not told which session calls it, so it has no default.
fn named(session: String, all_branches: bool) -> Result<SessionChoice> {
    let missing = || Error::Refused("name a session; search_history lists them".into());
    let session = Some(given(Some(session)).ok_or_else(missing)?);
    Ok(SessionChoice { provider: None, session, all_branches })
}

/// A session id is always prefixed with its source, so that it is never mistaken for a hash.
fn forget(hash: Option<String>, session: Option<String>, source: Option<String>) -> Result<Ask> {
    let target = match (given(hash), given(session)) {
        (Some(hash), None) => hash,
        (None, Some(session)) if session.contains(':') => session,
        (None, Some(id)) => format!("{}:{id}", given(source).as_deref().unwrap_or("pi")),
        _ => return Err(Error::Refused("give either a hash or a session".into())),
    };
    Ok(Ask::Forget { target })
}

/// The extension handles these calls itself, because they need Pi's dialogs or its open session.
fn only_in_pi(what: &str) -> Result<Ask> {
    Err(Error::Refused(format!("only the Pi extension can {what}")))
}

fn generated<S: Serializer>(schema: &fn() -> Value, serializer: S) -> Result<S::Ok, S::Error> {
    schema().serialize(serializer)
}

fn schema_of<A: JsonSchema>() -> Value {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    let schema = settings.into_generator().into_root_schema_for::<A>().to_value();
    let fields = schema["properties"].as_object().into_iter().flatten();
    let properties: Map<_, _> = fields.map(|(name, field)| (name.clone(), lean(field))).collect();
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    json!({ "type": "object", "properties": properties, "required": required })
}

/// An argument's schema with only what a model needs. Formats and `null` would cost tokens.
fn lean(schema: &Value) -> Value {
    // This shape is an optional enum whose variants have doc comments.
    if let Some(variants) = schema["anyOf"][0]["oneOf"].as_array() {
        let names: Vec<_> = variants.iter().map(|variant| &variant["const"]).collect();
        return json!({ "type": "string", "enum": names });
    }
    let keyword = |name: &str| {
        let value = match (name, schema.get(name)?) {
            ("type", Value::Array(types)) => types.first()?.clone(),
            ("enum", Value::Array(values)) => {
                json!(Vec::from_iter(values.iter().flat_map(Value::as_str)))
            }
            (_, value) => value.clone(),
        };
        Some((name.to_owned(), value))
    };
    ["type", "items", "enum", "minimum", "description"].into_iter().filter_map(keyword).collect()
}
