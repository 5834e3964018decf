//! The summary's quotes from prompts, replies and earlier summaries.

use std::collections::HashMap;

use super::{Branch, Item, Part, summary_by_others};
use crate::{
    conversation::Body,
    language::{
        Cue, Firmness, Intent, Rule, Rules, approvals, one_line, prose, sentences, without_markup,
    },
};

/// A longer prompt is quoted without what was pasted into it.
const WHOLE_PROMPT_BYTES: usize = 400;
/// A reply this short, such as "Understood.", says nothing about the work.
const MAX_ACKNOWLEDGEMENT_BYTES: usize = 12;
/// Prompts are cut to this length, which is more than any summary quotes.
const MAX_PROMPT_BYTES: usize = 4000;

pub fn items(branch: Branch<'_>) -> Vec<Item> {
    let rules = Rules::of(branch.entries);
    let mut items = constraints(branch, &rules);
    items.extend(requests(branch, &rules));
    items.extend(replies(branch, &rules));
    items.extend(earlier_summaries(branch, &rules));
    items
}

fn is_constraint(rule: &Rule) -> bool {
    rule.intent.firmness >= Firmness::Order
}

fn constraints(branch: Branch<'_>, rules: &Rules) -> Vec<Item> {
    let overturned: HashMap<_, _> =
        rules.all.iter().filter_map(|rule| Some((rule.reversed_by?, rule.position))).collect();
    let item = |(number, rule): (usize, &Rule)| {
        let context = rule.previous_sentence.as_ref().filter(|sentence| {
            rule.intent.needs_context && sentence.len() < 160 && !rules.is_outdated(sentence)
        });
        let mut text =
            context.map_or_else(|| rule.text.clone(), |context| format!("{context} {}", rule.text));
        if let Some(position) = overturned.get(&number) {
            text += &format!(" (replaces [{}])", branch.entries[*position].id());
        }
        let is_standing = rule.intent.firmness == Firmness::Standing;
        let part = if is_standing { Part::Constraints } else { Part::Corrections };
        let is_firm =
            rule.intent.has(&[Cue::Must, Cue::Dont, Cue::Decide, Cue::InsteadOf, Cue::Use]);
        let rank = usize::from(is_firm)
            + usize::from(!rule.intent.needs_context && !rule.intent.has(&[Cue::Hedge]));
        Item::new(part, rule.position, one_line(&text)).ranked(rank)
    };
    let holds =
        |rule: &Rule| rule.position < branch.dropped && rule.stands() && is_constraint(rule);
    rules.all.iter().enumerate().filter(|(_, rule)| holds(rule)).map(item).collect()
}

/// Each prompt without its overturned sentences. A prompt that has only constraints is left out.
fn requests(branch: Branch<'_>, rules: &Rules) -> Vec<Item> {
    let mut items = Vec::new();
    let dropped = branch.entries[..branch.dropped].iter().enumerate();
    for (position, seen) in dropped.filter(|(_, seen)| seen.is_request()) {
        let whole = seen.words();
        let own = sentences(&whole).collect::<Vec<_>>().join(" ");
        let text = if whole.len() > WHOLE_PROMPT_BYTES && !own.is_empty() { own } else { whole };
        let mut text = text[..text.floor_char_boundary(MAX_PROMPT_BYTES)].to_owned();
        let mut without_rules = text.clone();
        let first = rules.all.partition_point(|rule| rule.position < position);
        let mut wishes = false;
        for rule in rules.all[first..].iter().take_while(|rule| rule.position == position) {
            if rule.reversed_by.is_some() {
                text = text.replacen(&rule.text, "…", 1);
            }
            match is_constraint(rule) || rule.reversed_by.is_some() {
                true => without_rules = without_rules.replacen(&rule.text, "", 1),
                false => wishes |= !rule.intent.is_question,
            }
        }
        let subject =
            Intent::of(&without_rules[..without_rules.floor_char_boundary(200)]).subject().count();
        if subject > 1 || (subject > 0 && items.is_empty() && !text.starts_with('/')) {
            let item = Item::new(Part::Requests, position, one_line(&text));
            items.push(item.ranked(wishes.into()).clipped_at(100));
        }
    }
    // The latest requests rank highest, however they are worded.
    items.iter_mut().rev().take(4).for_each(|item| item.rank = 2);
    for at in [0, items.len().saturating_sub(1)] {
        if let Some(item) = items.get_mut(at) {
            (item.part, item.clip_at) = (Part::Goal, Some(400));
        }
    }
    items
}

/// The last plans that were approved, and the agent's last reply.
fn replies(branch: Branch<'_>, rules: &Rules) -> Vec<Item> {
    let condensed = |position: usize| condense(&branch.entries[position].words(), rules);
    let mut approved = approvals(branch.entries);
    approved.retain(|approval| approval.proposal < branch.dropped);
    let mut items = Vec::new();
    for (approval, most) in approved.iter().rev().zip([500, 80, 80]) {
        let answer = &branch.entries[approval.prompt];
        let verb = if approval.is_choice {
            format!("“{}” chosen", one_line(&answer.words()))
        } else {
            "approved".into()
        };
        let text = format!("({verb} in [{}]) {}", answer.id(), condensed(approval.proposal));
        items.push(Item::new(Part::Plan, approval.proposal, text).clipped_at(most));
    }

    let is_quoted = |at: usize| items.iter().any(|item| item.position == at);
    let mut latest = (0..branch.dropped)
        .rev()
        .filter(|&at| branch.entries[at].is_reply() && !is_quoted(at))
        .map(|at| Item::new(Part::Progress, at, condensed(at)))
        .filter(|item| item.text.len() > MAX_ACKNOWLEDGEMENT_BYTES);
    // The last reply may be an aside. If it is, also quote the last substantial report.
    let is_report = |item: &Item| {
        item.text.len() > 160
            && branch.entries[item.position].is_report(branch.entries.get(item.position + 1))
    };
    let last = latest.next();
    let is_aside = last.as_ref().is_some_and(|item| !is_report(item));
    let report = if is_aside { latest.take(100).find(is_report) } else { None };
    items.extend(last.into_iter().chain(report).map(|item| item.clipped_at(300)));
    items
}

/// The last summary by a model, which covers the earlier ones, and those of abandoned branches.
fn earlier_summaries(branch: Branch<'_>, rules: &Rules) -> Vec<Item> {
    let (mut items, mut has_compaction) = (Vec::new(), false);
    for (position, seen) in branch.entries.iter().enumerate().rev() {
        let is_compaction = matches!(seen.entry().body, Body::Compaction { .. });
        let is_lost = if is_compaction { !has_compaction } else { position < branch.dropped };
        if let Some(summary) = summary_by_others(seen).filter(|_| is_lost) {
            has_compaction |= is_compaction;
            let item = Item::new(Part::Earlier, position, condense(&summary, rules));
            let most = if is_compaction { 100_000 } else { 300 };
            items.push(item.ranked(is_compaction.into()).clipped_at(most));
        }
    }
    items
}

/// A model's text without code, markup, or lines that the user has since overturned. The lines are
/// indented, so that none is mistaken for an item of our summary.
fn condense(text: &str, rules: &Rules) -> String {
    let lines = prose(text).take(400).map(|line| {
        let (words, is_heading) = (one_line(&without_markup(line)), line.starts_with('#'));
        if is_heading && !words.ends_with(':') { format!("{words}:") } else { words }
    });
    let kept = lines.filter(|line| {
        line.contains(char::is_alphanumeric)
            && !sentences(line).any(|sentence| rules.is_outdated(sentence))
    });
    kept.collect::<Vec<_>>().join("\n  ")
}
