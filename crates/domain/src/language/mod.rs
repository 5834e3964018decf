//! Finds, without a model, which sentences are rules, which rule
//! overturns which, and what was approved.
//!
//! It relies on cue words in over a dozen languages, so it makes mistakes. Callers cite the source
//! entry so that a reader can check.

mod approvals;
mod cues;
mod intent;
mod names;
mod rules;
mod sentences;
mod words;
mod wrapping;

pub use approvals::{approvals, chosen_labels, option_named};
pub use cues::{ALTERNATIVES, Cue};
pub use intent::{Firmness, Intent};
pub use names::names;
pub use rules::{Rule, Rules};
pub use sentences::{one_line, prose, sentences, without_decoration, without_markup};
