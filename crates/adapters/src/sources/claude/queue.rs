//! What the person typed while the model was at work.
//!
//! Such a message is queued. If the turn ends first, it is dequeued and becomes an ordinary prompt.
//! Otherwise it is removed from the queue and given to the model. Newer versions then write it as an
//! attachment, but in older ones the queue's own lines are the only record.

use std::collections::VecDeque;

use hoarder_domain::Time;
use serde::{Deserialize, Serialize};

use crate::sources::jsonl::Object;

/// These limits keep a reader's saved state small.
const MAX_MESSAGES: usize = 32;
const MAX_MESSAGE_BYTES: usize = 16_000;

#[derive(Default, Serialize, Deserialize)]
pub struct Queue {
    /// Oldest first. `None` is a message that is not the person's, or is too long to keep.
    waiting: VecDeque<Option<Queued>>,
    /// The messages that the model was given, and that no attachment has repeated so far.
    given: Vec<Queued>,
}

#[derive(Serialize, Deserialize)]
pub struct Queued {
    pub text: String,
    pub at: Option<Time>,
}

impl Queue {
    /// Takes the next line. Returns the messages that came before it and have no line of their own.
    pub fn follow(&mut self, line: &Object<'_>) -> Vec<Queued> {
        match &*line.kind() {
            "queue-operation" => self.operate(line),
            "attachment" if !self.given.is_empty() => {
                let attached = line.object("attachment").kind() == "queued_command";
                self.given.retain(|_| !attached);
            }
            "assistant" => return std::mem::take(&mut self.given),
            _ => {}
        }
        Vec::new()
    }

    fn operate(&mut self, line: &Object<'_>) {
        let is_task = || line.string("content").is_some_and(|it| it.starts_with(r#"{"task_id""#));
        match line.text("operation").as_deref() {
            // A background task mostly leaves the queue without a line that says so.
            Some("enqueue") if is_task() => {}
            Some("enqueue") if self.waiting.len() < MAX_MESSAGES => {
                // Notifications are tags, and a slash command gets a line of its own.
                let is_typed = |text: &String| {
                    (1..=MAX_MESSAGE_BYTES).contains(&text.len()) && !text.starts_with(['<', '/'])
                };
                let text = line.string("content").filter(is_typed);
                self.waiting
                    .push_back(text.map(|text| Queued { text, at: line.time("timestamp") }));
            }
            Some("dequeue") => drop(self.waiting.pop_front()),
            Some("remove") => {
                let removed = self.waiting.pop_front().flatten();
                self.given.extend(removed.filter(|_| self.given.len() < MAX_MESSAGES));
            }
            Some("popAll") => self.waiting.clear(),
            _ => {}
        }
    }
}
