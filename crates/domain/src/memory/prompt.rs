//! What a whole prompt says about its sentences: whether they correct the agent, set it a task, or
//! were only passed on.

use std::collections::HashMap;

use super::{Condition, Memory};
use crate::language::{Firmness, Intent, prose, sentences};

/// A longer prompt sets a task, and may come from a template.
const MAX_REMARK_BYTES: usize = 300;
/// A longer prompt is mostly pasted: a plan, a review or a log.
const MAX_TYPED_BYTES: usize = 1000;
/// A longer first line may be pasted too.
const MAX_LEAD_BYTES: usize = 150;
/// How many sessions with the same passage make it a template.
pub const TEMPLATE_SESSIONS: usize = 3;
/// Fewer do if the prompt is longer than a remark.
const LONG_TEMPLATE_SESSIONS: usize = 2;
/// The words with which a correction begins.
const OBJECTIONS: &str = "no nope nah stop wait actually again wrong ugh wtf";

/// Where a sentence was said, from the weakest evidence that it is meant to last to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Setting {
    /// In text that someone else may have written.
    Pasted,
    /// In a request, whose orders end with it.
    Task,
    /// By itself, or in a correction of the agent.
    Remark,
}

pub struct Prompt<'a> {
    /// The user's own sentences. A document that was only passed on has none.
    pub sentences: Vec<&'a str>,
    places: HashMap<&'a str, usize>,
    bytes: usize,
    /// The first line if it is short, as a remark above a pasted log is.
    lead: &'a str,
    answers_agent: bool,
    /// It set the agent to work on the session's first task, and so is no remark.
    pub is_first_task: bool,
}

impl<'a> Prompt<'a> {
    /// `answers_agent` says whether the agent has replied before.
    pub fn of(text: &'a str, answers_agent: bool) -> Self {
        let is_heading = |line: &str| line.starts_with("# ") || line.starts_with("##");
        let is_document = text.len() > MAX_TYPED_BYTES && prose(text).any(is_heading);
        let sentences: Vec<_> = if is_document { Vec::new() } else { sentences(text).collect() };
        let places = sentences.iter().copied().zip(0..).collect();
        let lead = text.lines().next().filter(|line| line.len() <= MAX_LEAD_BYTES);
        Self {
            sentences,
            places,
            lead: lead.unwrap_or_default(),
            bytes: text.len(),
            answers_agent,
            is_first_task: false,
        }
    }

    /// `None` if `sentence` is not one of the user's own.
    pub fn setting(&self, sentence: &str) -> Option<Setting> {
        let place = *self.places.get(sentence)?;
        let objects = || {
            let first = self.sentences[0].split(|c: char| !c.is_alphabetic()).next();
            OBJECTIONS.split(' ').any(|word| first.is_some_and(|it| it.eq_ignore_ascii_case(word)))
        };
        let corrects = self.answers_agent && (place == 0 || objects());
        Some(match self.bytes {
            ..=MAX_REMARK_BYTES if self.is_first_task => Setting::Task,
            ..=MAX_REMARK_BYTES if corrects || self.sentences.len() == 1 => Setting::Remark,
            // A log often follows a remark.
            _ if corrects && self.sentences.len() == 1 => Setting::Remark,
            ..=MAX_TYPED_BYTES => Setting::Task,
            _ if self.lead.contains(sentence) => Setting::Task,
            _ => Setting::Pasted,
        })
    }

    /// What keeps `sentence` from being shown if the prompt turns out to be a template.
    pub fn condition(&self, sentence: &str) -> Condition {
        let Some(&place) = self.places.get(sentence) else { return Condition::None };
        let passage = &self.sentences[place.saturating_sub(1)..self.sentences.len().min(place + 2)];
        let is_long = self.bytes > MAX_REMARK_BYTES;
        // A remark or a short list of rules that recurs is the user insisting.
        let only_rules = || passage.iter().all(|it| Intent::of(it).firmness >= Firmness::Order);
        if !is_long && (self.setting(sentence) == Some(Setting::Remark) || only_rules()) {
            return Condition::None;
        }
        let sessions = if is_long { LONG_TEMPLATE_SESSIONS } else { TEMPLATE_SESSIONS };
        Condition::NoTemplate { passage: Memory::hash_of(&passage.join(" ")), sessions }
    }
}
