//! Prepares a message for quoting. Words are never changed, and `…` marks each omission.

use super::size::{UNIT, clip, size};
use crate::language::{sentences, without_decoration};

/// Continuation lines are indented, so that none is mistaken for an item of the summary.
const LINE_BREAK: &str = "\n  ";
/// How many lines are kept of a block of code or output.
const PASTED_LINES: usize = 3;
const PASTED_LINE_TOKENS: usize = 50;
/// What a template calls the part that the user filled in.
const REQUEST_LABELS: [&str; 9] =
    ["arguments", "goal", "input", "issue", "objective", "problem", "question", "request", "task"];

/// `text` as the lines of one item. If it is longer than `tokens`, pasted blocks are shortened.
pub fn quote(text: &str, tokens: usize) -> String {
    quote_without(text, tokens, |_| false)
}

/// Like [`quote`], but omits the lines that are `unwanted`.
pub fn quote_without(text: &str, tokens: usize, mut unwanted: impl FnMut(&str) -> bool) -> String {
    let lines = text.lines().filter(|line| !is_decoration(line));
    let is_long = lines.clone().map(|line| size(line) + size("\n")).sum::<usize>() > tokens * UNIT;
    let (mut kept, mut in_fence, mut pasted) = (Vec::<String>::new(), false, 0);
    for line in lines {
        let is_fence = ["```", "~~~"].iter().any(|mark| line.trim_start().starts_with(mark))
            && line.matches("```").count() < 2;
        in_fence ^= is_fence;
        if is_fence {
            continue;
        }
        let is_pasted = is_long && (in_fence || is_output(line)) && !names_a_commit(line);
        pasted = if is_pasted { pasted + 1 } else { 0 };
        if pasted <= PASTED_LINES && !unwanted(line) {
            let line = plain(&without_file_links(line));
            kept.push(if is_pasted { clip(&line, PASTED_LINE_TOKENS * UNIT) } else { line });
        } else if kept.last().is_none_or(|last| last != "…") {
            kept.push("…".into());
        }
    }
    kept.join(LINE_BREAK)
}

/// A request, starting at the label of what was asked if a template buries that in the middle.
pub fn from_request_label(quoted: &str, tokens: usize) -> String {
    let is_label = |line: &str| {
        let label = match line.strip_prefix('<') {
            Some(tag) => tag.split_once('>').map(|(name, _)| name),
            None => line.split_once(':').map(|(name, _)| name),
        };
        let label = label.filter(|label| label.len() < 24 && !label.starts_with(['/', '-']));
        let last_word = label.and_then(|label| label.rsplit([' ', '_', '-']).next());
        last_word.is_some_and(|word| REQUEST_LABELS.contains(&word.to_lowercase().as_str()))
    };
    let lines: Vec<_> = quoted.split(LINE_BREAK).collect();
    let is_buried = |at: &usize| {
        let (before, after) = lines.split_at(*at);
        let length = |lines: &[&str]| lines.iter().map(|line| size(line)).sum::<usize>() / UNIT;
        length(before) > tokens / 2 && length(after) > tokens / 3
    };
    match lines.iter().position(|line| is_label(line)).filter(is_buried) {
        Some(at) => {
            [&[&*clip(lines[0], tokens / 5 * UNIT), "…"], &lines[at..]].concat().join(LINE_BREAK)
        }
        None => quoted.to_owned(),
    }
}

/// A line without emphasis or decoration. A heading ends in a colon instead of starting with `#`.
pub fn plain(line: &str) -> String {
    let is_emphasis = line.matches("**").count().is_multiple_of(2) && !line.contains("**/");
    let line =
        without_decoration(&if is_emphasis { line.replace("**", "") } else { line.to_owned() });
    match line.trim_start_matches('#').strip_prefix(' ') {
        Some(heading) => format!("{}:", heading.trim_end_matches(':')),
        None => line,
    }
}

/// A line without the targets of its links to files, which repeat the path in full.
fn without_file_links(line: &str) -> String {
    let mut pieces = line.split("](/");
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |line, piece| match piece.split_once(')') {
        Some((_, rest)) => line + "]" + rest,
        None => line + "](/" + piece,
    })
}

/// Whether a line is blank, a rule, or the edge of a box or a table.
fn is_decoration(line: &str) -> bool {
    line.chars().all(|c| {
        c.is_whitespace() || "-|:=*_+#·—".contains(c) || matches!(c, '\u{2500}'..='\u{259f}')
    })
}

/// Whether a line is a log's or a program's. A table's row and a long paragraph are neither.
fn is_output(line: &str) -> bool {
    let start = &line[..line.floor_char_boundary(300)];
    !line.trim_start().starts_with(['|', '-', '*', '#', '<']) && sentences(start).next().is_none()
}

/// Whether one of the first words of a line is a commit's hash.
fn names_a_commit(line: &str) -> bool {
    let words = line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.take(2).any(|word| {
        matches!(word.len(), 7..=12 | 40) && word.bytes().all(|byte| byte.is_ascii_hexdigit())
    })
}
