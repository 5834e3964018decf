//! What the user asked for and decided.

use std::{cmp::Reverse, collections::HashMap, ops::Range};

use super::{
    Item, Part, Story,
    from_rules::{self, SHORT_PROMPT_BYTES, Verdict},
    quote::{from_request_label, plain, quote_without},
    size::{UNIT, clip},
    turns::{APPROVED_PLAN, asker, replies},
};
use crate::language::{Intent, chosen_labels, option_named, sentences};

/// The most tokens of the first request, the latest request and the latest approved plan.
pub const MAIN_TOKENS: usize = 500;
/// The same for the few requests before the latest, and for those that led to the most work.
pub const MAJOR_TOKENS: usize = 200;
const MAJOR_REQUESTS: usize = 3;
/// A turn with fewer entries is not much work.
const MAJOR_ENTRIES: usize = 10;
pub const MINOR_TOKENS: usize = 70;
/// Only this much of the start and of the end of a prompt is read, which is more than is quoted.
const READ_BYTES: usize = 10_000;
/// The user may ask about the options before choosing, so they are sought this many turns back.
const OPTION_TURNS: usize = 3;

pub fn items(story: &Story<'_>) -> Vec<Item> {
    let (mut items, verdicts) = from_rules::read(story);
    let turns = &story.told_turns;
    let texts: Vec<_> = turns.iter().map(|turn| ends(story.told()[turn.start].words())).collect();
    let first = texts.iter().position(|text| says_something(text)).unwrap_or_default();
    let mut by_work: Vec<_> = (first + 1..turns.len().saturating_sub(1)).collect();
    by_work.retain(|number| turns[*number].len() >= MAJOR_ENTRIES);
    by_work.sort_by_key(|number| Reverse(turns[*number].len()));
    by_work.truncate(MAJOR_REQUESTS);
    let template = Template::of(&texts);

    let no_verdict = Verdict::default();
    let verdict_of = |number: usize| verdicts.get(&turns[number].start).unwrap_or(&no_verdict);
    let meaning_of = |number: usize| meaning(story, &turns[..=number], &texts[number]);
    let only_repeats = |&previous: &usize, &number: &usize| {
        texts[previous] == texts[number]
            && number + 1 < turns.len()
            && turns[number].start != story.present()
            && !verdict_of(number).must_be_kept
            && meaning_of(previous).or_else(|| meaning_of(number)).is_none()
    };
    let numbers: Vec<_> = (first..turns.len()).collect();
    for same in numbers.chunk_by(only_repeats) {
        let (number, turn, verdict) = (same[0], &turns[same[0]], verdict_of(same[0]));
        let is_major = same
            .iter()
            .any(|number| number + 1 + MAJOR_REQUESTS >= turns.len() || by_work.contains(number));
        let who = asker(&story.told()[turn.start]);
        let (part, tokens) = match () {
            () if number + 1 == turns.len() => (Part::Latest, MAIN_TOKENS),
            () if number == first => (Part::First, MAIN_TOKENS),
            () if turn.start == story.present() => (Part::Latest, MAIN_TOKENS),
            () if who == APPROVED_PLAN => (Part::Plans, MAIN_TOKENS),
            () if verdict.must_be_kept => (Part::Orders, MAJOR_TOKENS),
            () => (Part::Requests, if is_major { MAJOR_TOKENS } else { MINOR_TOKENS }),
        };
        let text = without(&texts[number], &verdict.overturned);
        let is_only_rules =
            !verdict.listed.is_empty() && !has_words(&without(&text, &verdict.listed));
        if !has_words(&text) || (is_only_rules && part > Part::First) {
            continue;
        }
        let is_boilerplate = template.lines_of(&text);
        let mut text = from_request_label(&quote_without(&text, tokens, is_boilerplate), tokens);
        let meaning = meaning_of(number).unwrap_or_default();
        let who = match same.len() {
            1 => who.to_owned(),
            times => format!("{who}, {times} times in a row"),
        };
        let tokens = tokens + meaning.len() / 3;
        text = match verdict.go_ahead.map(|at| story.branch.entries[at].id()) {
            Some(id) => format!("{who}, before the go-ahead in [{id}]: {text}{meaning}"),
            None if turn.start > story.present() => {
                format!("{who}, before the agent had finished: {text}{meaning}")
            }
            None => format!("{who}: {text}{meaning}"),
        };
        let rank = match part {
            Part::Requests if is_major => 2,
            Part::Requests => verdict.may_hold_a_rule.into(),
            Part::Orders => 1,
            _ => 0,
        };
        items.push(Item::new(part, turn.start, text).ranked(rank).clipped_at(tokens));
    }
    items
}

/// What a short answer such as "2" or "yes" stands for. It is the request of the last of `turns`.
fn meaning(story: &Story<'_>, turns: &[Range<usize>], answer: &str) -> Option<String> {
    let (own, earlier) = turns.split_last().filter(|_| answer.len() <= SHORT_PROMPT_BYTES)?;
    let last_reply = |turn: &Range<usize>| {
        Some(story.told()[replies(story.told(), turn.clone()).next()?].words())
    };
    let shown = |line: &str| format!("“{}”", clip(&plain(line), 60 * UNIT));
    let labels = chosen_labels(answer);
    if let Some(first) = labels.first() {
        let mut offers = earlier.iter().rev().take(OPTION_TURNS).filter_map(last_reply);
        let offer = offers.find(|reply| !option_named(reply, first).is_empty())?;
        // Two lists that both have the label leave the choice in doubt.
        let only = |label: &String| match option_named(&offer, label)[..] {
            [line] => Some(shown(line)),
            _ => None,
        };
        let options: Vec<_> = labels.iter().map(only).collect::<Option<_>>()?;
        return Some(format!("\n  (that is: {})", options.join(" and ")));
    }
    story.approvals.get(&own.start)?;
    let reply = last_reply(earlier.last()?)?;
    let offers = |sentence: &&str| sentence.contains(['?', '？']) || sentence.starts_with("If ");
    let closing = sentences(reply.lines().rfind(|line| has_words(line))?).filter(offers).last()?;
    (!story.rules.is_outdated(closing)).then(|| format!("\n  (in answer to {})", shown(closing)))
}

/// The lines that several long requests share.
struct Template<'a>(HashMap<&'a str, usize>);

impl<'a> Template<'a> {
    fn of(requests: &'a [String]) -> Self {
        let mut counts = HashMap::new();
        for request in requests.iter().filter(|request| request.len() > SHORT_PROMPT_BYTES) {
            let mut lines: Vec<_> = request.lines().filter(|line| has_words(line)).collect();
            lines.sort_unstable();
            lines.dedup();
            lines.into_iter().for_each(|line| *counts.entry(line).or_default() += 1);
        }
        Self(counts)
    }

    /// A test for the shared lines of `request`. It finds none unless most, but not all, are shared.
    fn lines_of(&self, request: &str) -> impl Fn(&str) -> bool {
        let is_shared = |line: &str| self.0.get(line).is_some_and(|count| *count > 1);
        let (shared, own): (Vec<_>, Vec<_>) =
            request.lines().filter(|line| has_words(line)).partition(|line| is_shared(line));
        let is_filled_in = !own.is_empty() && shared.len() > own.len().max(8);
        move |line| is_filled_in && is_shared(line)
    }
}

/// The start and the end of a long text.
pub fn ends(mut text: String) -> String {
    if text.len() > 2 * READ_BYTES {
        let end = text.ceil_char_boundary(text.len() - READ_BYTES);
        text.replace_range(text.floor_char_boundary(READ_BYTES)..end, "\n…\n");
    }
    text
}

fn without(text: &str, sentences: &[&str]) -> String {
    sentences.iter().fold(text.to_owned(), |text, sentence| text.replacen(sentence, "…", 1))
}

fn has_words(text: &str) -> bool {
    text.contains(char::is_alphanumeric)
}

/// Whether a request is more than a greeting or a mistyped command.
fn says_something(request: &str) -> bool {
    request.len() > 40
        || Intent::of(request).subject().count() >= if request.trim().contains(' ') { 1 } else { 2 }
}
