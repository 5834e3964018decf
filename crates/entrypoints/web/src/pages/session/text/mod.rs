//! Turns text that anyone may have written into markup, with a bound on the work.

mod diff;
mod highlight;
mod markdown;
mod plain;

pub use diff::{Budget, Diff};
pub use highlight::Painter;
pub use markdown::markdown;
pub use plain::{clip, gist, plain};
