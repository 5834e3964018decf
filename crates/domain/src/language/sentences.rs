//! Tells a speaker's own sentences from the code, logs and files that came with them.

use std::iter;

use super::wrapping::unwrapped;

/// A longer sentence is assumed to be pasted text.
const MAX_SENTENCE_BYTES: usize = 1000;

/// The lines of `text` outside code fences and tagged blocks such as `<file>`.
pub fn prose(text: &str) -> impl Iterator<Item = &str> {
    lines(text).map(|(_, line)| line).filter(|line| !line.trim().is_empty())
}

/// The same with blank lines, and with the offset of each line.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let last_close = text.rfind("</").unwrap_or(0);
    let (mut closer, mut offset) = (None::<String>, 0);
    text.split('\n').filter_map(move |line| {
        let (trimmed, start) = (line.trim(), offset);
        offset += line.len() + 1;
        if closer.is_some() {
            closer.take_if(|end| trimmed.len() >= end.len() && trimmed.contains(end.as_str()));
            return None;
        }
        let fence = ["```", "~~~"].into_iter().find(|fence| trimmed.starts_with(fence));
        let end =
            fence.map(str::to_owned).or_else(|| end_tag(trimmed).filter(|_| start < last_close));
        closer = end.clone().filter(|end| !trimmed[3..].contains(end.as_str()));
        end.is_none().then_some((start, line))
    })
}

/// The closing tag for a line such as `<file name="a">`.
fn end_tag(line: &str) -> Option<String> {
    let rest = line.strip_prefix('<').filter(|_| line.ends_with('>'))?;
    let name = &rest[..rest.find([' ', '>'])?];
    let is_name =
        name.len() > 1 && name.bytes().all(|c| c.is_ascii_alphabetic() || b"-_".contains(&c));
    (is_name && line.is_char_boundary(3)).then(|| format!("</{name}>"))
}

/// The sentences that the author of `text` wrote, without list marks. A wrapped sentence keeps
/// its line breaks.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut in_data = false;
    let said = lines(text).filter(move |(_, line)| {
        // A terminal wraps long lines, so pasted JSON runs to the end of its paragraph.
        in_data = !line.trim().is_empty() && (in_data || (line.contains("{\"") && is_pasted(line)));
        !in_data && !line.trim().is_empty() && !is_pasted(line)
    });
    let mut said = said.map(|(start, line)| start..start + line.len()).peekable();
    let paragraphs = iter::from_fn(move || {
        let mut paragraph = vec![said.next()?];
        while let Some(line) = said.next_if(|line| {
            let is_next = paragraph.last().is_some_and(|last| last.end + 1 == line.start);
            is_next && !has_list_mark(&text[line.clone()])
        }) {
            paragraph.push(line);
        }
        Some(unwrapped(text, paragraph))
    });
    let said = paragraphs.flatten().map(|line| without_list_mark(&text[line]));
    said.flat_map(split).filter(|sentence| sentence.len() <= MAX_SENTENCE_BYTES)
}

fn is_pasted(line: &str) -> bool {
    const STARTS: [&str; 14] =
        [">", "$ ", "➜", "+", "|", "│", "//", "/*", "{", "}", "[", "npm ", "error", "Error"];
    let trimmed = line.trim();
    let is_indented = (line.starts_with("    ") || line.starts_with('\t')) && !has_list_mark(line);
    let is_error =
        |start: &&str| !start.ends_with("rror") || trimmed[start.len()..].starts_with([':', '[']);
    let letters = trimmed.chars().filter(|c| c.is_alphanumeric() || *c == ' ').count();
    is_indented
        || starts_with_a_time(trimmed)
        || STARTS.iter().filter(|start| trimmed.starts_with(**start)).any(is_error)
        || trimmed.ends_with(['{', ';'])
        || letters * 3 < trimmed.chars().count() * 2
}

/// Whether a line starts as a log's does, with a time to the second and perhaps a date before it.
fn starts_with_a_time(line: &str) -> bool {
    let stamp = line.split(|c: char| !c.is_ascii_digit() && !"-/:T ".contains(c)).next();
    let is_time = |word: &str| word.split(':').filter(|part| part.len() == 2).count() >= 3;
    stamp.is_some_and(|stamp| stamp.split([' ', 'T', '-']).any(is_time))
}

fn has_list_mark(line: &str) -> bool {
    without_list_mark(line).len() < line.trim().len()
}

fn without_list_mark(line: &str) -> &str {
    let line = line.trim();
    let numbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[&str] = if numbered.len() < line.len() {
        &[". ", ") "]
    } else {
        &["- [ ] ", "- [x] ", "- ", "* ", "• "]
    };
    marks.iter().find_map(|mark| numbered.strip_prefix(mark)).unwrap_or(line).trim_start()
}

fn split(line: &str) -> Vec<&str> {
    let (mut sentences, mut start, mut in_code) = (Vec::new(), 0, false);
    for (at, c) in line.char_indices() {
        in_code ^= c == '`';
        let end = at + c.len_utf8();
        let ends = match c {
            '。' | '！' | '？' | '।' => true,
            '.' | '!' | '?' => {
                let shortened = ["e.g", "i.e", "etc", " vs", ".", "z.B"];
                line[end..].starts_with(' ')
                    && !shortened.iter().any(|short| line[..at].ends_with(short))
            }
            _ => false,
        };
        if ends && !in_code {
            sentences.push(line[start..end].trim());
            start = end;
        }
    }
    sentences.push(line[start..].trim());
    sentences.retain(|sentence| sentence.chars().any(char::is_alphanumeric));
    sentences
}

/// A line of Markdown without its list mark, heading mark and emphasis.
pub fn without_markup(line: &str) -> String {
    without_list_mark(line.trim().trim_start_matches('#')).replace("**", "")
}

/// One line without the rules that are drawn across or beside it, such as `═════` and `-----`.
pub fn without_decoration(line: &str) -> String {
    let draws = |c: char| matches!(c, '\u{2500}'..='\u{259f}' | '-' | '=' | '~' | '·' | '—');
    let is_rule = |word: &&str| word.chars().all(draws) && word.chars().count() > 4;
    line.split_whitespace().filter(|word| !is_rule(word)).collect::<Vec<_>>().join(" ")
}

/// `text` with each run of white space as one space.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
