//! Paths as sessions give them, which may be from another machine or operating system.

use std::ops::RangeInclusive;

use super::Confidence;

/// Where `path` leads from `folder`, with `/` between its parts and without `.` or inner `..`.
pub fn absolute(path: &str, folder: &str) -> String {
    let is_whole = path.starts_with(['/', '\\', '~']) || path.get(1..2) == Some(":");
    let joined =
        if is_whole || folder.is_empty() { path.into() } else { format!("{folder}/{path}") };
    let mut parts = Vec::new();
    for part in joined.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    format!("{}{}", if joined.starts_with('/') { "/" } else { "" }, parts.join("/"))
}

/// The last part of a path.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// The folder in which `path` would be the file `name`.
pub fn root_for<'a>(path: &'a str, name: &str) -> Option<&'a str> {
    path.strip_suffix(name)?.strip_suffix('/')
}

/// The path and the lines in `PATH:LINE` or `PATH:FIRST-LAST`.
pub fn split_lines(target: &str) -> Option<(&str, RangeInclusive<usize>)> {
    let (path, lines) = target.rsplit_once(':')?;
    let (first, last) = lines.split_once(['-', ',']).unwrap_or((lines, lines));
    Some((path, first.parse().ok()?..=last.parse().ok()?))
}

/// How surely `text` names the file whose path in its project is `name`.
pub fn mention(text: &str, name: &str) -> Option<Confidence> {
    let goes_on = |c: char| c.is_alphanumeric() || "_-".contains(c);
    let has = |name: &str, after_folder: bool| {
        text.match_indices(name).any(|(at, _)| {
            !text[..at].ends_with(|c| goes_on(c) || (c == '/' && !after_folder))
                && !text[at + name.len()..].starts_with(goes_on)
        })
    };
    match has(name, name.contains('/')) {
        true => Some(Confidence::Medium),
        false => has(file_name(name), false).then_some(Confidence::Low),
    }
}
