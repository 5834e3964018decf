//! Finds the sessions behind a file, a line or a commit. Nothing here downloads anything.
//!
//! `target` asks Git what is meant, `edits` reads the calls that may have written it, and the domain
//! matches the two. `ties` adds what the index knows, and `describe` quotes the reasons.

pub mod ports;

mod describe;
mod edits;
pub(crate) mod error;
mod findings;
mod inquiry;
mod lines;
mod report;
mod same_file;
mod target;
mod ties;

use std::{path::PathBuf, sync::Arc};

pub use error::BlameError;
pub use report::{Attribution, Blamed, Gap as BlameGap};

use self::{findings::Findings, inquiry::Inquiry, target::Target};
use crate::{Result, index::Indexer, search::read_index};

/// The ports that blame needs.
pub struct Blamer {
    pub(crate) indexer: Arc<Indexer>,
    pub(crate) history: Arc<dyn ports::CodeHistory>,
}

impl Blamer {
    /// Where `path` leads, if it starts with `~/`.
    fn in_home(&self, path: &str) -> Option<PathBuf> {
        Some(self.indexer.archive.projects.host.home()?.join(path.strip_prefix("~/")?))
    }
}

/// What to blame.
#[derive(Clone, Debug)]
pub struct Blame {
    /// `PATH`, `PATH:LINE`, `PATH:FIRST-LAST` or a commit.
    pub target: String,
    /// The folder at which a path starts, and whose repository has the commit.
    pub folder: PathBuf,
    /// The results go to a model, and hold only what it may see.
    pub for_model: bool,
    /// How many results to skip.
    pub offset: usize,
    /// The most results to return.
    pub limit: usize,
}

impl Blame {
    /// The best ten sessions, from the current folder.
    pub fn of(target: impl Into<String>) -> Self {
        Self {
            target: target.into(),
            folder: PathBuf::new(),
            for_model: false,
            offset: 0,
            limit: 10,
        }
    }
}

/// The sessions behind the target, best first.
pub fn blame(cx: &Blamer, asked: &Blame) -> Result<Blamed> {
    let _span = tracing::debug_span!("blame").entered();
    let target = Target::of(cx, asked)?;
    let (found, incomplete) = read_index(&cx.indexer, false, |index| {
        let inquiry = Inquiry::new(cx, index, &target, asked.for_model)?;
        let mut findings = Findings::default();
        lines::find(&inquiry, &mut findings)?;
        ties::find(&inquiry, &mut findings)?;

        let (ranked, gaps) = findings.ranked(&inquiry)?;
        let page = ranked.iter().skip(asked.offset).take(asked.limit);
        let sessions =
            page.map(|finding| describe::of(&inquiry, finding)).collect::<Result<_>>()?;
        let more = ranked.len() > asked.offset.saturating_add(asked.limit);
        Ok(Blamed { sessions, more, gaps, ..Blamed::default() })
    })?;
    let gaps =
        target.gaps.into_iter().chain(found.gaps).chain(incomplete.then_some(BlameGap::Indexing));
    Ok(Blamed { target: target.label, gaps: gaps.collect(), ..found })
}
