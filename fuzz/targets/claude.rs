//! Any bytes as a session of Claude Code's.
#![no_main]

use hoarder_adapters::sources::claude::Claude;
use hoarder_fuzz::{json, session};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

fuzz_target!(|file: &[u8]| session::check(&Claude::new("claude".into(), true), file));
fuzz_mutator!(|data: &mut [u8], size: usize, max: usize, seed: u32| {
    json::mutate(data, size, max, seed)
});
