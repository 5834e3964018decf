//! Numbers, times and names as the pages show them.

use std::borrow::Cow;

use jiff::{Timestamp, ZonedDateTime, tz::TimeZone};
use maud::{Markup, html};
use session_hoarder::{Time, words::number};

/// The name of a model or a folder comes from session text, and can have any length.
const MAX_NAME_BYTES: usize = 256;

/// `842`, `12.4k`, `3.1M`.
pub fn abbreviate(number: u64) -> String {
    let units = [(1e9, "B"), (1e6, "M"), (1e3, "k")];
    match units.into_iter().find(|(unit, _)| number as f64 >= unit * 0.99995) {
        Some((unit, letter)) => format!("{:.1}{letter}", number as f64 / unit),
        None => number.to_string(),
    }
}

/// A local time, shorter the more recent it is. The tooltip has it in full.
pub fn when(time: Time) -> Markup {
    let (then, now) =
        (Timestamp::from(time).to_zoned_datetime(TimeZone::system()), ZonedDateTime::now());
    let format = match () {
        () if then.date() == now.date() => "Today %H:%M",
        () if then.year() == now.year() => "%b %-d, %H:%M",
        () => "%b %-d, %Y",
    };
    html! { time datetime=(time) title=(then.strftime("%F %T %Z")) { (then.strftime(format)) } }
}

/// A local date and time of day, for the entries of one session.
pub fn moment(time: Time) -> Markup {
    let then = Timestamp::from(time).to_zoned_datetime(TimeZone::system());
    html! { time datetime=(time) title=(then.strftime("%F %T %Z")) { (then.strftime("%b %-d, %H:%M")) } }
}

/// A name from a session, such as a model's or a folder's, cut short if it is very long.
pub fn clipped(name: &str) -> Cow<'_, str> {
    shortened(name, MAX_NAME_BYTES)
}

/// At most `bytes` of the start of `text`, with `…` in place of any more.
pub fn shortened(text: &str, bytes: usize) -> Cow<'_, str> {
    match &text[..text.floor_char_boundary(bytes)] {
        start if start.len() < text.len() => format!("{start}…").into(),
        _ => text.into(),
    }
}

/// `1 entry`, `1,200 entries`.
pub fn entries(length: usize) -> String {
    format!("{} {}", number(length), if length == 1 { "entry" } else { "entries" })
}

/// A message with a capital first letter, unless it starts with a path or a name.
pub fn capitalised(message: &str) -> String {
    let first_word = message.split(' ').next().unwrap_or_default().trim_end_matches([',', ':']);
    let mut message = message.to_owned();
    if first_word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'\'') {
        message.get_mut(..1).map(str::make_ascii_uppercase);
    }
    message
}
