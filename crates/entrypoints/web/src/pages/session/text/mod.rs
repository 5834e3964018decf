//! Turns untrusted text into markup, within limits of time and size.

mod diff;
mod highlight;
mod markdown;
mod plain;

pub use diff::{Diff, DiffBudget};
pub use highlight::Highlighter;
pub use markdown::markdown;
pub use plain::{clip, one_line, plain};
