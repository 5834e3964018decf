//! The task that checks the archive while the agent runs, and keeps its damage on the board.

use std::sync::Arc;

use super::{Level, Shared};
use crate::workflows::health::{Finding, keep_checking};

pub async fn run(shared: Arc<Shared>) {
    let tell = |finding| match finding {
        Finding::Healed(text) => shared.board.say(Level::Warning, text),
        Finding::Damage(damage) => {
            if let Some(first) = damage.first() {
                shared.board.say(Level::Error, first.explained());
                shared.uploads.live_now.notify_one();
                shared.uploads.backlog_now.notify_one();
            }
            shared.board.post(|posts| posts.damage = damage);
        }
    };
    keep_checking(&shared.job.in_background(), &shared.check_now, tell).await;
}
