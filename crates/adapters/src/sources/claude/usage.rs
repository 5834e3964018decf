//! Counts each reply once, although each of its lines repeats the reply's usage so far.

use hoarder_domain::conversation::{Billing, Usage};
use serde::{Deserialize, Serialize};

use crate::sources::jsonl::{Object, Recent, cost};

/// The three kinds of input come first.
const COUNTS: [&str; 4] =
    ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens"];
/// The types of `usage.iterations` that a reply's own usage leaves out.
const SEPARATE: [&str; 2] = ["advisor_message", "compaction"];

/// What has been counted for the last replies, whose lines may be interleaved.
#[derive(Default, Serialize, Deserialize)]
pub struct Meter(Recent<Counted, 64>);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Counted {
    counts: [u64; 4],
    cache_write_1h: u64,
    has_cost: bool,
    /// How many [`SEPARATE`] iterations have been counted.
    iterations: usize,
    request: Option<String>,
    /// The strongest sign, since the reply's last line, that the reply has ended.
    since: Between,
}

/// What can come between two lines from the model.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
pub enum Between {
    #[default]
    Nothing,
    /// A result can arrive while the reply that asked for it is still being written.
    ToolResult,
    Prompt,
}

/// What one line adds to the earlier lines of its reply.
pub struct Added<'a> {
    /// The reply has earlier lines.
    pub continues: bool,
    pub usage: Option<Usage>,
    pub billing: Billing,
    /// The other requests that were made for the reply, such as to an advisor, with their numbers.
    pub iterations: Vec<(usize, Object<'a>)>,
}

impl Meter {
    /// Notes a prompt or a tool's result, which may have ended the recent replies.
    pub fn pass(&mut self, line: Between) {
        let weaker = self.0.values_mut().filter(|counted| counted.since < line);
        weaker.for_each(|counted| counted.since = line);
    }

    pub fn added_by<'a>(&mut self, line: &Object<'_>, message: &Object<'a>) -> Added<'a> {
        let (id, usage) = (message.name("id"), message.object("usage"));
        let (counts, request) = (COUNTS.map(|key| usage.count(key)), line.name("requestId"));
        let earlier = id.as_ref().and_then(|id| self.0.take(id));
        let earlier = earlier.filter(|counted| counted.is_same_reply(request.as_ref(), &counts));
        let (continues, mut counted) = (earlier.is_some(), earlier.unwrap_or_default());

        let grow = |counted: &mut u64, now: u64| {
            now.saturating_sub(std::mem::replace(counted, now.max(*counted)))
        };
        let mut added =
            usage_of(std::array::from_fn(|at| Some(grow(&mut counted.counts[at], counts[at]?))));
        // Only early versions recorded a cost.
        let recorded = cost(line.raw("costUSD"));
        added.cost = recorded.filter(|_| !counted.has_cost);
        counted.has_cost |= recorded.is_some();

        let (separate, own): (Vec<_>, Vec<_>) = usage
            .list("iterations")
            .into_iter()
            .partition(|each| SEPARATE.contains(&&*each.kind()));
        // The reply's usage is the sum of its own iterations, each of which is one request.
        let context = own.iter().map(input_of).max().filter(|_| own.len() > 1);
        let mut billing = billing_of(&usage);
        billing.context = context.or(Some(input_of(&usage)));
        billing.cache_write_1h = grow(&mut counted.cache_write_1h, billing.cache_write_1h);
        let iterations: Vec<_> =
            separate.into_iter().enumerate().skip(counted.iterations).collect();
        counted.iterations += iterations.len();

        if let Some(id) = id {
            self.0.put(id, Counted { request, since: Between::Nothing, ..counted });
        }
        let usage = (added.tokens() > Some(0) || added.cost.is_some()).then_some(added);
        Added { continues, usage, billing, iterations }
    }
}

impl Counted {
    /// Some relays give every reply the same id, and no request id.
    fn is_same_reply(&self, request: Option<&String>, counts: &[Option<u64>; 4]) -> bool {
        let has_same_input = (0..3).all(|at| counts[at].unwrap_or(0) == self.counts[at]);
        match (request.zip(self.request.as_ref()), self.since) {
            (Some((new, old)), _) => new == old,
            (None, Between::Nothing) => true,
            (None, Between::ToolResult) => has_same_input,
            (None, Between::Prompt) => false,
        }
    }
}

/// The usage of one iteration.
pub fn of_iteration(iteration: &Object<'_>) -> (Usage, Billing) {
    (usage_of(COUNTS.map(|key| iteration.count(key))), billing_of(iteration))
}

/// All input tokens of a request.
pub fn input_of(usage: &Object<'_>) -> u64 {
    COUNTS[..3].iter().filter_map(|key| usage.count(key)).sum()
}

fn usage_of([input, cache_read, cache_write, output]: [Option<u64>; 4]) -> Usage {
    Usage { input, output, cache_read, cache_write, ..Usage::default() }
}

fn billing_of(usage: &Object<'_>) -> Billing {
    let hourly = usage.object("cache_creation").count("ephemeral_1h_input_tokens");
    let fast = usage.text("speed").is_some_and(|speed| speed == "fast");
    Billing { cache_write_1h: hourly.unwrap_or(0), fast, ..Billing::default() }
}
