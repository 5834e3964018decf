//! Joins the lines that a program broke at a fixed width, so that no line passes for a sentence.

use std::ops::{Range, RangeInclusive};

use crate::is_among;

/// The widths at which text is wrapped, in characters.
const WIDTHS: RangeInclusive<usize> = 60..=130;
/// The longest line of a paragraph may be this much wider than the others were allowed to be.
const SLACK: usize = 4;
/// Words with which no sentence ends.
const JOINING: &str = "a an and of or the";

/// The lines of a paragraph as they were before wrapping. Both are given as ranges in `text`.
pub fn unwrapped(text: &str, paragraph: Vec<Range<usize>>) -> Vec<Range<usize>> {
    if paragraph.len() < 2 {
        return paragraph;
    }
    let lines: Vec<_> = paragraph.iter().map(|line| text[line.clone()].trim_end()).collect();
    let length = |text: &str| text.chars().count();
    let width = lines.iter().map(|line| length(line)).max().unwrap_or_default();
    let is_full = |pair: &[&str]| {
        let next_word = pair[1].split_whitespace().next().unwrap_or_default();
        WIDTHS.contains(&width) && length(pair[0]) + 1 + length(next_word) + SLACK > width
    };
    // The longest line is always full, so one alone shows nothing.
    let is_wrapped = lines.windows(2).filter(|pair| is_full(pair)).count() > 1;
    let goes_on = |pair: &[&str]| {
        let last_word = pair[0].rsplit(' ').next().unwrap_or_default();
        let is_open = is_among(JOINING, last_word) || last_word.ends_with(',');
        let may_go_on = !last_word.ends_with(['.', '!', '?', ':'])
            && pair[1].trim_start().starts_with(|c: char| c.is_lowercase() || "(`".contains(c));
        (is_open && WIDTHS.contains(&length(pair[0]))) || (is_wrapped && is_full(pair) && may_go_on)
    };
    let mut joined = vec![paragraph[0].clone()];
    for (pair, next) in lines.windows(2).zip(&paragraph[1..]) {
        match joined.last_mut() {
            Some(line) if goes_on(pair) => line.end = next.end,
            _ => joined.push(next.clone()),
        }
    }
    joined
}
