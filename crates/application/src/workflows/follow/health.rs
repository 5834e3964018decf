//! The task that checks the archive while the agent runs, and shows any damage.

use std::sync::Arc;

use super::{Level, LiveContext};
use crate::workflows::health::{Finding, keep_checking};

pub async fn run(cx: Arc<LiveContext>) {
    let report = |finding| match finding {
        Finding::Healed(text) => cx.tracker.show_once(Level::Warning, text),
        Finding::Damage(damage) => {
            if let Some(first) = damage.first() {
                cx.tracker.show_once(Level::Error, first.explained());
                cx.uploads.live_now.notify_one();
                cx.uploads.backlog_now.notify_one();
            }
            cx.tracker.update(|states| states.damage = damage);
        }
    };
    keep_checking(&cx.job.in_background(), &cx.check_now, report).await;
}
