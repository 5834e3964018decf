//! Works out what each request to a model used.
//!
//! A `token_count` event has running totals, which Codex repeats. Since 0.154 a
//! `token_usage_record` comes before it. A subagent's copy of a turn has only the event, so a request
//! is counted at its event, and at its record only if no event follows.

use hoarder_domain::{Time, conversation::Usage};
use serde::{Deserialize, Serialize};

use crate::sources::jsonl::Object;

type Counts = [Option<u64>; 5];

const COUNTS: [&str; 5] = [
    "input_tokens",
    "cached_input_tokens",
    "cache_write_input_tokens",
    "output_tokens",
    "reasoning_output_tokens",
];

/// One request to a model.
#[derive(Default, Serialize, Deserialize)]
pub struct Request {
    counts: Counts,
    /// The ids, the model and the time in its record.
    id: String,
    pub model: Option<String>,
    pub at: Option<Time>,
}

impl Request {
    pub fn usage(&self) -> Usage {
        let [input, cache_read, cache_write, output, reasoning] = self.counts;
        let cached = cache_read.unwrap_or(0) + cache_write.unwrap_or(0);
        let input = input.map(|all| all.saturating_sub(cached));
        Usage { input, output, cache_read, cache_write, reasoning, cost: None }
    }

    /// A key that only a record and its copies share. Some relays give every response the same id.
    pub fn identity(&self) -> String {
        format!("{} {:?}", self.id, self.size())
    }

    /// The input and output tokens, on which a request's record and event agree.
    fn size(&self) -> [Option<u64>; 2] {
        [self.counts[0], self.counts[3]]
    }

    fn unless_empty(self) -> Option<Self> {
        (self.usage().tokens() > Some(0)).then_some(self)
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Meter {
    #[serde(rename = "meter")]
    totals: Option<Counts>,
    /// The last record, until it is counted.
    recorded: Option<Request>,
    /// The size of the last request that was counted at its record. After an abort, its event can
    /// still come in the next turn.
    counted: Option<[Option<u64>; 2]>,
}

impl Meter {
    /// Takes a `token_usage_record`. Returns the previous record, if no event has counted it.
    pub fn record(&mut self, record: &Object<'_>, at: Option<Time>) -> Option<Request> {
        let id = ["turn_id", "response_id"].map(|key| record.name(key).unwrap_or_default());
        let (id, model) = (id.join(" "), record.name("model"));
        let request = Request { counts: counts(record, "usage")?, id, model, at }.unless_empty()?;
        if self.recorded.as_ref().is_some_and(|last| last.identity() == request.identity()) {
            return None;
        }
        let earlier = self.take_uncounted();
        self.recorded = Some(request);
        earlier
    }

    /// The last record, if no event has counted it.
    pub fn take_uncounted(&mut self) -> Option<Request> {
        self.recorded.take().inspect(|request| self.counted = Some(request.size()))
    }

    /// What a `token_count` event adds. Totals were inherited from another file if they come before
    /// the model has `replied` in this one and cover more than one request.
    pub fn added_by(&mut self, info: &Object<'_>, replied: bool) -> Option<Request> {
        let (total, last) = (counts(info, "total_token_usage")?, counts(info, "last_token_usage"));
        let before = self.totals.replace(total);
        let inherited = before.is_none() && !replied && last.is_some_and(|last| last != total);
        if before == Some(total) || inherited {
            return None;
        }
        // Totals can restart from zero or from a parent's, so their growth is only a fallback.
        let counts = last.unwrap_or_else(|| {
            let before = before.filter(|before| before[0] <= total[0]).unwrap_or_default();
            std::array::from_fn(|at| Some(total[at]?.saturating_sub(before[at].unwrap_or(0))))
        });
        let request = Request { counts, ..Request::default() }.unless_empty()?;
        let counted = self.counted.take();
        match self.recorded.take_if(|recorded| recorded.size() == request.size()) {
            Some(recorded) => Some(Request { model: recorded.model, ..request }),
            None => (counted != Some(request.size())).then_some(request),
        }
    }
}

fn counts(info: &Object<'_>, key: &str) -> Option<Counts> {
    let usage = info.object(key);
    Some(COUNTS.map(|key| usage.count(key))).filter(|counts| counts.iter().any(Option::is_some))
}
