//! Copilot's usage. Newer versions record each request. Older ones record a reply's output, and the
//! rest only as totals when they shut down.

use std::collections::BTreeMap;

use hoarder_domain::conversation::{Usage, UsageKind};
use serde::{Deserialize, Serialize};

use crate::sources::{
    containers::Record,
    jsonl::Object,
    replay::{Message, Totals, model, without_cached},
};

#[derive(Default, Serialize, Deserialize)]
pub struct Meter {
    has_requests: bool,
    /// The output of the last reply, if it was counted. The first record of a request may repeat it.
    last_output: Option<u64>,
    /// For each model, what has been counted, and the output among that since the last shutdown.
    models: BTreeMap<String, (Totals, u64)>,
}

impl Meter {
    pub fn request(&mut self, usage: &Object<'_>, message: &mut Message) {
        self.has_requests = true;
        message.model = model(None, usage.name("model"));
        let mut usage = counts(usage);
        if self.last_output.take() == usage.output {
            usage.output = None;
        }
        message.usage(UsageKind::Reply, usage);
    }

    pub fn reply(&mut self, data: &Object<'_>, message: &mut Message) {
        let Some(output) = data.count("outputTokens").filter(|_| !self.has_requests) else {
            return;
        };
        // Without its model, it cannot be taken off that model's total.
        let Some(name) = data.name("model") else { return };
        let (totals, recent) = self.models.entry(name).or_default();
        totals.add_output(output);
        *recent += output;
        self.last_output = Some(output);
        message.usage_of_several(Usage { output: Some(output), ..Usage::default() });
    }

    /// One message for each model, with what its totals add.
    pub fn shutdown(&mut self, data: &Object<'_>, event: &Message) -> Vec<Message> {
        self.last_output = None;
        let metrics = Record::parse(data.json("modelMetrics"))
            .ok()
            .filter(|_| !self.has_requests)
            .unwrap_or_default();
        let of_model = |(number, (name, json)): (usize, (String, String))| {
            let total = counts(&Object::parse(&json).unwrap_or_default().object("usage"));
            let (totals, recent) = self.models.entry(name.clone()).or_default();
            // Some versions start counting again when a session is resumed.
            if total.output.unwrap_or_default() < totals.output() {
                *totals = Totals::default();
                totals.add_output(*recent);
            }
            *recent = 0;
            let mut message = Message::new(&format!("{}-{number}", event.key()), event.at);
            message.model = model(None, Some(name));
            message.usage_of_several(totals.raise_to(total));
            message
        };
        metrics.0.into_iter().enumerate().map(of_model).collect()
    }
}

/// Its `cost` is in credits, and is left out.
fn counts(usage: &Object<'_>) -> Usage {
    without_cached(Usage {
        input: usage.count("inputTokens"),
        output: usage.count("outputTokens"),
        cache_read: usage.count("cacheReadTokens"),
        cache_write: usage.count("cacheWriteTokens"),
        reasoning: usage.count("reasoningTokens"),
        cost: None,
    })
}
