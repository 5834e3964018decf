//! One folder for each source, and what they share: `jsonl` reads lines of JSON, `replay` turns
//! messages into entries, and `containers` takes sessions out of databases and rewritten files.

pub mod claude;
mod cline;
pub mod codex;
mod containers;
mod copilot;
mod crush;
mod cursor;
mod exports;
mod gemini;
mod goose;
mod injected;
mod jsonl;
mod omp;
mod opencode;
pub mod pi;
pub(crate) mod places;
mod qwen;
mod replay;

use std::sync::Arc;

use hoarder_application::sources::Source;
pub use places::Places;

/// Every source that finds its own folders. Another one needs only a line here.
pub fn located(places: &Places<'_>) -> Vec<Arc<dyn Source>> {
    let agents: [Arc<dyn Source>; _] = [
        Arc::new(gemini::Gemini::new(places)),
        Arc::new(opencode::OpenCode::new(places)),
        Arc::new(goose::Goose::new(places)),
        Arc::new(crush::Crush::new(places)),
        Arc::new(copilot::Copilot::new(places)),
        Arc::new(cursor::Cursor::new(places)),
        Arc::new(cline::Cline::new(places)),
        Arc::new(qwen::Qwen::new(places)),
        Arc::new(omp::OhMyPi::new(places)),
    ];
    agents.into_iter().chain(exports::all(places)).collect()
}
