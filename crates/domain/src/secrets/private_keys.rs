//! Private keys in PEM's or PuTTY's layout, also when their start or end was cut off.

use std::ops::Range;

use super::{
    Secret,
    text::{after_any, follows_escape, is_base64, next_line, skip, skip_back, within},
    words::is_random,
};

/// The text that comes before a key in each layout.
pub const PEM: &str = "PRIVATE KEY";
pub const PUTTY: &str = "Private-Lines: ";

/// A key's lines have 64 to 76 characters. This minimum is below that, and above most names.
const SHORTEST_LINE: usize = 32;

/// The most bytes between two lines of a key: room for headers, quotes, line numbers, grep's paths.
const WIDEST_GAP: usize = 200;

/// A `BEGIN` or `END` line.
struct Edge {
    range: Range<usize>,
    begins: bool,
}

/// Adds the private keys, with their `BEGIN` and `END` lines.
pub fn find(text: &str, found: &mut Vec<Secret>) {
    let keys = pem_keys(text).into_iter().chain(putty_keys(text));
    found.extend(keys.map(|range| Secret { range, kind: "private-key" }));
}

fn pem_keys(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let mut edges = text.match_indices(PEM).filter_map(|(at, _)| edge(bytes, at)).peekable();
    let (mut keys, mut read) = (Vec::new(), 0);
    while let Some(Edge { range, begins }) = edges.next() {
        let before = read.min(range.start)..range.start;
        read = range.end;
        if !begins {
            keys.extend(start_of_lines(bytes, before).map(|start| start..range.end));
            continue;
        }
        let next = edges.peek().map_or(text.len(), |next| next.range.start).max(range.end);
        if let Some(end) = end_of_lines(&bytes[..next], range.end) {
            let last = edges.next_if(|edge| !edge.begins && next - end <= WIDEST_GAP);
            read = last.map_or(end, |edge| edge.range.end);
            keys.push(range.start..read);
        }
    }
    keys
}

fn putty_keys(text: &str) -> impl Iterator<Item = Range<usize>> {
    let starts = text.match_indices(PUTTY).map(|(at, _)| at + PUTTY.len());
    starts.zip(text.split(PUTTY).skip(1)).filter_map(|(start, section)| {
        let section = section.as_bytes();
        let first = next_line(section, skip(section, 0, |next| next.is_ascii_digit()))?;
        Some(start + first..start + end_of_lines(section, first)?)
    })
}

/// The line around the `PRIVATE KEY` at `at`.
fn edge(text: &[u8], at: usize) -> Option<Edge> {
    let is_in_label = |byte: u8| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b' ';
    let label = skip_back(text, at, 40, is_in_label)..skip(within(text, at, 40), at, is_in_label);
    let start = skip_back(text, label.start, 5, |byte| byte == b'-');
    let end = skip(within(text, label.end, 5), label.end, |byte| byte == b'-');
    let begins = after_any(text, label.start, &["BEGIN ", " BEGIN "]).is_some();
    let ends = after_any(text, label.start, &["END ", " END "]).is_some();
    (start < label.start && (begins || ends)).then_some(Edge { range: start..end, begins })
}

/// Where the lines of base64 that follow `start` end.
fn end_of_lines(text: &[u8], start: usize) -> Option<usize> {
    let (mut end, mut at) = (None, start);
    while at < text.len() && at <= end.unwrap_or(start) + WIDEST_GAP {
        let run = skip(text, at, is_base64);
        if is_line(&text[at..run]) {
            end = Some(run);
        }
        at = run + 1;
    }
    // The last line is shorter, or was cut.
    let last = next_line(text, end.unwrap_or(start)).map(|at| at..skip(text, at, is_base64));
    last.filter(|last| last.len() >= 4 && is_random(&text[last.clone()]))
        .map(|last| last.end)
        .or(end)
}

/// Where the lines of base64 at the end of `range` start.
fn start_of_lines(text: &[u8], range: Range<usize>) -> Option<usize> {
    let (mut start, mut at) = (None, range.end);
    while at > range.start && at + WIDEST_GAP >= start.unwrap_or(range.end) {
        let run = skip_back(text, at, at - range.start, is_base64);
        if is_line(&text[run..at]) {
            start = Some(run + usize::from(follows_escape(text, run + 1)));
        }
        at = run.saturating_sub(1);
    }
    start
}

fn is_line(run: &[u8]) -> bool {
    run.len() >= SHORTEST_LINE && run.iter().any(u8::is_ascii_uppercase) && is_random(run)
}
