//! Shortens the words around a change. Mask a text first, as half a secret is not recognisable.

use crate::{
    compaction::{UNIT, clip},
    language::one_line,
};

/// The most tokens of one quotation.
const TOKENS: usize = 55;
/// A prompt with fewer bytes, such as "yes, do that", rarely says what is wanted.
const MIN_REQUEST_BYTES: usize = 24;

/// Whether a prompt only makes sense after an earlier one.
pub fn is_follow_up(prompt: &str) -> bool {
    prompt.trim().len() < MIN_REQUEST_BYTES
}

/// The prompt behind a change, after the `earlier` one that it follows up.
pub fn request(earlier: Option<&str>, prompt: &str) -> String {
    joined(earlier.into_iter().chain([prompt]))
}

/// What the agent said `before` a change and in the `report` that ended its turn. A long report is
/// quoted from the line that names the file.
pub fn explanation(
    before: Option<&str>,
    report: Option<&str>,
    file: Option<&str>,
) -> Option<String> {
    let from_file = |report: &'_ str| {
        let at = report.find(file?).filter(|at| *at > TOKENS * 3)?;
        Some(report[..at].rfind('\n')? + 1)
    };
    let report = report.map(|report| &report[from_file(report).unwrap_or(0)..]);
    Some(joined(before.into_iter().chain(report))).filter(|text| !text.is_empty())
}

fn joined<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    let short = texts.map(|text| clip(&one_line(text), TOKENS * UNIT));
    short.collect::<Vec<_>>().join(" … ").replace("… … ", "… ")
}
