//! The task that brings in what other machines upload while the agent runs.

use std::sync::Arc;

use super::{Level, LiveContext};
use crate::workflows::pull::{Round, keep_receiving};

pub async fn run(cx: Arc<LiveContext>) {
    // The live session and the sweep come first.
    cx.receive_now.notified().await;
    let report = |round: Round| {
        for text in round.messages {
            cx.tracker.show_once(Level::Warning, text);
        }
    };
    keep_receiving(&cx.job.in_background(), report).await;
}
