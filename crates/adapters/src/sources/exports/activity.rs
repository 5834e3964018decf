//! Gemini in Google Takeout: a list of activity as JSON or as a page, with one exchange to an item,
//! or the conversations of a Workspace account.
//!
//! An item that links to its conversation joins it. Any other is a session of its own.

use std::sync::LazyLock;

use hoarder_domain::{Digest, Time, conversation::Block};
use itertools::Itertools;
use jiff::{civil::DateTime, tz::Offset};
use memchr::memmem;
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::{json, value::RawValue};

use super::text_of_html;
use crate::sources::{
    containers::{Heading, Record, Result, Snapshot, unknown_format},
    jsonl::Object,
    replay::{Dialect, Message},
};

static LINK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"gemini\.google\.com/(?:u/\d+/)?app/([0-9A-Za-z_-]{4,100})").expect("it is valid")
});
/// A line with a year and a time of day, in any language.
static DATE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"<br>([^<]{0,30}\d{4}[^<]{0,30}\d[:.]\d\d[:.]\d\d[^<]{0,20})(?:<br>|</div>)")
        .expect("it is valid")
});
/// How the titles of items that are not exchanges begin, in English.
const OTHER_ITEMS: [&str; 3] = ["Used ", "Gave feedback", "Selected "];
/// The hours from UTC of the names that a page gives its zone. Another zone is taken as UTC.
const ZONES: &str = "PST-8 PDT-7 MST-7 MDT-6 CST-6 CDT-5 EST-5 EDT-4 BRT-3 BST+1 CET+1 CEST+2 EET+2 EEST+3 MSK+3 IST+5:30 WIB+7 SGT+8 JST+9 KST+9 AEST+10 AEDT+11";

/// Takeout translates the product's name, but keeps this word in it.
pub fn names_gemini(text: &[u8]) -> bool {
    ["Gemini", "Bard"].iter().any(|name| memmem::find(text, name.as_bytes()).is_some())
}

#[expect(clippy::needless_pass_by_value, reason = "all readers of JSON have one type")]
pub fn of_item(item: Record) -> Result<Option<Snapshot>> {
    let is_gemini = ["header", "products"]
        .iter()
        .filter_map(|key| item.get(key))
        .any(|json| names_gemini(json.as_bytes()));
    let links = [item.get("details"), item.get("titleUrl")].into_iter().flatten().join(" ");
    exchange(&item.to_string(), &links).map(|snapshot| snapshot.filter(|_| is_gemini))
}

pub fn of_cell(html: &str) -> Result<Option<Snapshot>> {
    let mut parts = html.split("<div class=\"content-cell");
    let (header, body) = (
        parts.next().unwrap_or_default(),
        parts.next().and_then(|body| Some(body.split_once('>')?.1)),
    );
    let Some(body) =
        body.filter(|_| header.contains("header-cell") && names_gemini(header.as_bytes()))
    else {
        return Ok(None);
    };
    exchange(&json!({ "html": body }).to_string(), &parts.join(" "))
}

fn exchange(json: &str, links: &str) -> Result<Option<Snapshot>> {
    let Exchange { at, date, prompt, .. } = Exchange::of(&Object::parse(json).unwrap_or_default());
    if OTHER_ITEMS.iter().any(|start| prompt.starts_with(start)) {
        return Ok(None);
    }
    let when = at.map_or(date, |at| (at.millis() / 1000).to_string());
    let id = format!("{:.16}", Digest::of_pair(&when, &prompt.split_whitespace().join(" ")));
    let conversation = LINK.captures(links).map_or(id.clone(), |link| link[1].into());
    let mut snapshot =
        Snapshot::new(Heading::new(Reader::SOURCE, conversation, None, at), at, "{}");
    snapshot.push(&id, at, json)?;
    Ok(Some(snapshot))
}

pub fn of_workspace(mut conversation: Record) -> Result<Option<Snapshot>> {
    let turns = conversation.set("conversation_turns", "[]").unwrap_or_default();
    let created = conversation
        .text("creation_time")
        .ok_or_else(|| unknown_format("a conversation has no time"))?;
    let heading = Heading::new(
        Reader::SOURCE,
        format!("{:.16}", Digest::of(&created)),
        None,
        created.parse().ok(),
    );
    let mut snapshot = Snapshot::new(
        heading,
        conversation.text("last_modification_time").and_then(|at| at.parse().ok()),
        &conversation,
    );
    snapshot.title = conversation.text("title");
    for (number, turn) in serde_json::from_str::<Vec<&RawValue>>(&turns)?.into_iter().enumerate() {
        snapshot.push(&format!("{:.8}-{number}", Digest::of(&created)), None, turn.get())?;
    }
    Ok(Some(snapshot))
}

struct Exchange {
    at: Option<Time>,
    /// The time as a page gives it.
    date: String,
    /// With the word for "Prompted" before it.
    prompt: String,
    reply_html: String,
}

impl Exchange {
    fn of(record: &Object<'_>) -> Self {
        let Some(html) = record.string("html") else {
            let reply_html =
                record.list("safeHtmlItem").iter().filter_map(|item| item.string("html")).collect();
            return Self {
                at: record.time("time"),
                date: String::new(),
                prompt: record.string("title").unwrap_or_default(),
                reply_html,
            };
        };
        let found = DATE.captures(&html).map(|found| {
            (found.get_match().range(), found[1].replace(['\u{202f}', '\u{a0}'], " "))
        });
        let (place, date) = found.unwrap_or((html.len()..html.len(), String::new()));
        let prompt = text_of_html(&html[..place.start]).replace('\u{a0}', " ");
        Self { at: time_of(&date), date, prompt, reply_html: html[place.end..].into() }
    }
}

/// A page's time, if it is in English.
fn time_of(date: &str) -> Option<Time> {
    let (local, zone) = date.trim().rsplit_once(' ')?;
    let local = local.replace("Sept", "Sep");
    let local = ["%b %d, %Y, %I:%M:%S %p", "%d %b %Y, %H:%M:%S"]
        .iter()
        .find_map(|form| DateTime::strptime(form, &local).ok())?;
    let named = || {
        ZONES
            .split(' ')
            .find_map(|known| known.strip_prefix(zone).filter(|rest| rest.starts_with(['+', '-'])))
    };
    let offset =
        zone.strip_prefix("GMT").or(zone.strip_prefix("UTC")).or_else(named).unwrap_or_default();
    let (hours, minutes) = offset.split_once(':').unwrap_or((offset, "0"));
    let (hours, minutes) =
        (hours.parse::<i8>().map_or(0, i32::from), minutes.parse::<i8>().map_or(0, i32::from));
    let offset = Offset::from_seconds(hours * 3600 + hours.signum() * minutes * 60).ok()?;
    Some(Time::from_millis(offset.to_timestamp(local).ok()?.as_millisecond()))
}

#[derive(Default, Serialize, Deserialize)]
pub struct Reader {}

impl Dialect for Reader {
    const SOURCE: &str = "gemini-apps";

    fn message(&mut self, record: &Object<'_>, message: &mut Message) {
        let (user, system) = (record.object("user_turn"), record.object("system_turn"));
        if record.has("user_turn") || record.has("system_turn") {
            message.at =
                [record, &user, &system].iter().find_map(|turn| turn.time("turn_last_modified"));
            message.prompt(Vec::from_iter(user.string("prompt").map(|text| Block::Text { text })));
            message.thinking(Some(
                system
                    .list("model_thoughts")
                    .iter()
                    .filter_map(|it| it.string("description"))
                    .join("\n"),
            ));
            return message.text(Some(
                system.list("text").iter().filter_map(|it| it.string("data")).join("\n"),
            ));
        }
        let Exchange { at, prompt, reply_html, .. } = Exchange::of(record);
        message.at = at;
        let text = ["Prompted ", "Asked "]
            .iter()
            .find_map(|start| prompt.strip_prefix(start))
            .unwrap_or(&prompt)
            .into();
        message.prompt(vec![Block::Text { text }]);
        message.text(Some(text_of_html(&reply_html)));
    }
}
