//! A session and its messages in the form of Goose's export, whichever generation they come from.

use std::path::Path;

use hoarder_domain::Time;
use serde_json::value::RawValue;

use super::reader::Reader;
use crate::sources::{
    containers::{Heading, Record, Result, Snapshot, log::Log, read_json, unknown_format},
    jsonl::Object,
    places::stem,
    replay::Dialect,
};

/// The fields of a session that are archived. Those of extensions, recipes and models can hold keys.
const SESSION_FIELDS: &str = "id name description user_set_name session_type working_dir parent_session_id created_at \
    updated_at provider_name model_name";
/// The session's running totals, which stand in for the usage of each request where that is missing.
const TOTALS: &str = "updated_at accumulated_input_tokens accumulated_output_tokens accumulated_cache_read_tokens \
    accumulated_cache_write_tokens accumulated_cost accumulated_usage";

/// A snapshot with no messages yet.
pub fn begin(mut session: Record) -> Snapshot {
    let settings = session
        .get("model_config_json")
        .or(session.get("model_config"))
        .and_then(|json| Record::parse(json).ok());
    session = session.with(&settings.unwrap_or_default(), &[("model_name", "model_name")]);
    let json = session.only(SESSION_FIELDS).to_string();
    let session = Object::parse(&json).unwrap_or_default();
    let started_at = session.any_time("created_at");
    let id = archived_id(&session.string("id").unwrap_or_default(), started_at);
    let mut heading = Heading::new(Reader::SOURCE, id, session.string("working_dir"), started_at);
    heading.subagent = session.text("session_type").is_some_and(|kind| kind == "sub_agent");
    let mut snapshot = Snapshot::new(heading, session.any_time("updated_at"), &json);
    let is_placeholder = |name: &String| {
        matches!(&**name, "CLI Session" | "New Chat") || name.starts_with("New session")
    };
    snapshot.title = session
        .name("name")
        .or_else(|| session.name("description"))
        .filter(|name| !is_placeholder(name));
    snapshot
}

/// Goose's own ids change when it replaces a conversation, so a message goes by its time and role.
pub fn add(snapshot: &mut Snapshot, json: &str) -> Result<()> {
    let message = Object::parse(json).unwrap_or_default();
    let id =
        format!("{:.20}-{:.20}", message.json("created"), message.text("role").unwrap_or_default());
    snapshot.push(&id, message.any_time("created"), json)
}

pub fn add_totals(snapshot: &mut Snapshot, session: &Record) -> Result<()> {
    snapshot.push("totals", None, &format!(r#"{{"totals":{}}}"#, session.clone().only(TOTALS)))
}

/// An export, or a line about the session and then one for each message.
pub fn snapshot_of_file(path: &Path) -> Result<Snapshot> {
    let text = read_json(path)?;
    let mut values = serde_json::Deserializer::from_str(&text).into_iter::<Record>();
    let mut session = values.next().ok_or("it is empty")??;
    if ["working_dir", "description", "conversation"].iter().all(|key| session.get(key).is_none()) {
        return Err(unknown_format("its first record is not a Goose session"));
    }
    if session.text("id").is_none() {
        session.set_text("id", stem(path));
    }
    let mut snapshot = begin(session.clone());
    let exported: Vec<&RawValue> =
        serde_json::from_str(session.get("conversation").unwrap_or("[]"))?;
    exported.iter().try_for_each(|json| add(&mut snapshot, json.get()))?;
    // A line that a crash cut off is kept as text.
    for line in text[values.byte_offset()..].lines().filter(|line| !line.trim().is_empty()) {
        let json = Record::parse(line)
            .map_or_else(|_| serde_json::json!({ "data": line }).to_string(), |_| line.into());
        add(&mut snapshot, &json)?;
    }
    add_totals(&mut snapshot, &session)?;
    Ok(snapshot)
}

/// What `goose session import` takes.
pub fn export(log: &Log<'_>) -> Option<String> {
    let whole = |json| {
        let mut message =
            Record::parse(json).ok().filter(|message| message.get("role").is_some())?;
        if message.get("metadata").is_none() {
            message.set("metadata", r#"{"userVisible":true,"agentVisible":true}"#);
        }
        Some(message.to_string())
    };
    let messages: Vec<_> = log.messages().filter_map(|(_, json)| whole(json)).collect();
    let mut session =
        Record::parse(log.session).ok()?.only("id working_dir session_type provider_name");
    session.set_text("name", log.title.as_deref().unwrap_or_default());
    session.set_text("created_at", &log.heading.started_at.or(log.at)?.to_string());
    session.set_text("updated_at", &log.at?.to_string());
    session.set("extension_data", "{}");
    session.set("message_count", messages.len().to_string());
    Some(session.json_with_list("conversation", messages.iter().map(String::as_str)) + "\n")
}

/// An id such as `20260805_1` is also another machine's, so the time of day is added to it.
pub fn archived_id(own: &str, started_at: Option<Time>) -> String {
    match started_at.filter(|_| is_numbered(own)) {
        Some(time) => format!("{own}-{}", time.to_string()[11..19].replace(':', "")),
        None => own.into(),
    }
}

pub fn own_id(archived: &str) -> &str {
    archived.split_once('-').map(|(own, _)| own).filter(|own| is_numbered(own)).unwrap_or(archived)
}

/// Older ids end in the time of day, which has six digits.
fn is_numbered(id: &str) -> bool {
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    id.split_once('_').is_some_and(|(day, number)| {
        day.len() == 8 && (1..6).contains(&number.len()) && is_number(day) && is_number(number)
    })
}
