//! Which of the user's rules and orders a summary keeps, and how.
//!
//! Only a rule that is meant to last is listed as a rule. Any other order stays in its place in the
//! conversation, where a reader can see what came after it.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use super::{Item, Part, Story, size};
use crate::{
    language::{Cue, Firmness, Intent, Rule, one_line},
    tool_runs::ToolRun,
};

/// A prompt up to this long is kept whole if it gives an order.
pub const SHORT_PROMPT_BYTES: usize = 300;
/// A longer prompt is usually a review, a report or a template, in which few sentences are orders.
const DOCUMENT_BYTES: usize = 1000;
/// A document with more orders than this is taken for a template.
const MAX_DOCUMENT_ORDERS: usize = 6;
const SHORT_RULE_CHARS: usize = 100;
const MAX_DOCUMENT_ORDER_BYTES: usize = 240;

/// What the rules say about one request.
#[derive(Default)]
pub struct Verdict<'a> {
    /// Its sentences that the user later overturned.
    pub overturned: Vec<&'a str>,
    /// Its sentences that are listed as rules, or that the user said again later.
    pub listed: Vec<&'a str>,
    /// It is short and gives an order that stands, or it let the agent go ahead.
    pub must_be_kept: bool,
    /// It is short, and in a language whose words for a rule may be unknown.
    pub may_hold_a_rule: bool,
    /// It told the agent to wait. This is the position of the request after which it went ahead.
    pub go_ahead: Option<usize>,
}

/// The rules and the orders of long prompts as items, and a verdict for each request's position.
pub fn read<'a>(story: &'a Story<'_>) -> (Vec<Item>, HashMap<usize, Verdict<'a>>) {
    let all = &story.rules.all;
    let (mut items, mut verdicts) = (Vec::new(), HashMap::<_, Verdict<'_>>::new());
    let replaced: HashMap<_, _> =
        all.iter().filter_map(|rule| Some((rule.reversed_by?, rule.position))).collect();
    let work = Work::of(story);
    let numbered: Vec<_> = all.iter().enumerate().collect();
    for rules in numbered.chunk_by(|(_, one), (_, next)| one.position == next.position) {
        let position = rules[0].1.position;
        let Some(prompt) = story.told().get(position) else { break };
        let length = prompt.entry().text().len();
        let is_order = |rule: &Rule| {
            rule.intent.firmness >= Firmness::Order && (length <= DOCUMENT_BYTES || commands(rule))
        };
        let is_template = length > DOCUMENT_BYTES
            && rules.iter().filter(|(_, rule)| is_order(rule)).count() > MAX_DOCUMENT_ORDERS;
        for (number, rule) in rules {
            let go_ahead = work.go_ahead(story, rule);
            if let Some(later) = go_ahead {
                verdicts.entry(later).or_default().must_be_kept = true;
            }
            let verdict = verdicts.entry(position).or_default();
            verdict.go_ahead = verdict.go_ahead.or(go_ahead);
            let is_standing = lasts(rule) && !is_template;
            let is_change =
                |later: usize| all[later].intent.has(&[Cue::Change, Cue::InsteadOf, Cue::Retract]);
            if go_ahead.is_some() {
                continue;
            } else if rule.reversed_by.is_some_and(|later| is_order(rule) || is_change(later)) {
                verdict.overturned.push(&rule.text);
            } else if !is_order(rule) {
                verdict.may_hold_a_rule |= length <= SHORT_PROMPT_BYTES
                    && !rule.intent.is_question
                    && rule.text.contains(|c: char| c.is_alphabetic() && !c.is_ascii());
            } else if rule.repeated {
                verdict.listed.extend(is_standing.then_some(rule.text.as_str()));
            } else if is_standing {
                verdict.listed.push(&rule.text);
                let text = standing(story, rule, replaced.get(number).copied());
                items.push(Item::new(Part::Rules, position, text).ranked(rank(rule)));
            } else if length <= SHORT_PROMPT_BYTES {
                verdict.must_be_kept = true;
            } else {
                let part = if is_template { Part::TemplateOrders } else { Part::Orders };
                let text = format!("{EXCERPT}{}", in_context(story, rule));
                items.push(Item::new(part, position, text).ranked(rank(rule)));
            }
        }
    }
    (items, verdicts)
}

/// How an item begins that is one sentence of a longer request.
pub const EXCERPT: &str = "User, in part: ";

/// Whether a sentence of a document tells the agent what to do. "No lock guards it" does not.
fn commands(rule: &Rule) -> bool {
    const OPENINGS: [Cue; 6] =
        [Cue::Standing, Cue::Always, Cue::Never, Cue::Dont, Cue::Use, Cue::Insist];
    let first_word = rule.text.split([' ', ',']).next().unwrap_or_default();
    let opening = Intent::of(&rule.text.split(' ').take(3).collect::<Vec<_>>().join(" "));
    rule.text.len() <= MAX_DOCUMENT_ORDER_BYTES
        && !first_word.trim_matches('*').eq_ignore_ascii_case("no")
        && (opening.has(&OPENINGS) || rule.intent.has(&[Cue::Must, Cue::Standing]))
}

/// Whether a sentence is plainly meant to last. In a long one, "never" may only describe something,
/// and "I'd rather" usually settles one question.
fn lasts(rule: &Rule) -> bool {
    rule.intent.firmness == Firmness::Standing
        && (rule.text.chars().count() <= SHORT_RULE_CHARS || commands(rule))
        && !rule.text.contains("d rather ")
}

fn rank(rule: &Rule) -> usize {
    usize::from(!rule.intent.needs_context && !rule.intent.has(&[Cue::Hedge]))
}

/// A rule, with the one that it replaced and any later sentence that may have changed it.
fn standing(story: &Story<'_>, rule: &Rule, replaced: Option<usize>) -> String {
    let id = |position: usize| story.branch.entries[position].id();
    let mut text = in_context(story, rule);
    if let Some(position) = replaced {
        text += &format!(" (replaces [{}])", id(position));
    }
    let doubt = rule.doubted_by.map(|number| &story.rules.all[number]);
    if let Some(later) = doubt.filter(|later| later.reversed_by.is_none()) {
        let said = size::clip(&one_line(&later.text), 50 * size::UNIT);
        text += &format!(" (later, in [{}]: “{said}”)", id(later.position));
    }
    text
}

fn in_context(story: &Story<'_>, rule: &Rule) -> String {
    let context = rule.previous_sentence.as_ref().filter(|sentence| {
        rule.intent.needs_context && sentence.len() < 160 && !story.rules.is_outdated(sentence)
    });
    one_line(&format!("{} {}", context.map_or("", String::as_str), rule.text))
}

/// The positions at which the agent changed a file, and those at which it committed.
struct Work {
    edits: Vec<usize>,
    commits: Vec<usize>,
}

impl Work {
    fn of(story: &Story<'_>) -> Self {
        let positions = |is_wanted: fn(&ToolRun) -> bool| {
            story.runs.iter().filter(|run| is_wanted(run)).map(|run| run.position).collect()
        };
        Self { edits: positions(ToolRun::changed_a_file), commits: positions(ToolRun::committed) }
    }

    /// If `rule` only holds the work back, as "don't implement yet" does, the position of the later
    /// request after which the agent did that work.
    fn go_ahead(&self, story: &Story<'_>, rule: &Rule) -> Option<usize> {
        fn stems(words: &str) -> HashSet<String> {
            Intent::of(words).subject().cloned().collect()
        }
        static COMMITTING: LazyLock<HashSet<String>> = LazyLock::new(|| stems("commit"));
        static EDITING: LazyLock<HashSet<String>> = LazyLock::new(|| {
            let words = "implement implementation implementing edit edits change changes modify \
                write touch fix fixes make apply start code coding file files anything";
            stems(words)
        });
        let intent = &rule.intent;
        if intent.firmness == Firmness::Standing || !intent.has(&[Cue::Dont, Cue::Not]) {
            return None;
        }
        let is_about = |words: &HashSet<String>| {
            let mut subject = intent.subject().peekable();
            match intent.has(&[Cue::Temporary]) {
                true => subject.any(|word| words.contains(word)),
                false => subject.peek().is_some() && subject.all(|word| words.contains(word)),
            }
        };
        let done = match () {
            () if is_about(&COMMITTING) => &self.commits,
            () if is_about(&EDITING) => &self.edits,
            () => return None,
        };
        let turn_at = |position| story.turns.partition_point(|turn| turn.end <= position);
        let end = story.turns.get(turn_at(rule.position))?.end;
        let first = *done.get(done.partition_point(|position| *position < end))?;
        Some(story.turns.get(turn_at(first))?.start)
    }
}
