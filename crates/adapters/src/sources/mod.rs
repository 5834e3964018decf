//! One folder for each source. `jsonl` has what their readers share.

pub mod claude;
pub mod codex;
mod injected;
mod jsonl;
pub mod pi;
