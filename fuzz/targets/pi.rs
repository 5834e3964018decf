//! Any bytes as a session of Pi's.
#![no_main]

use hoarder_adapters::sources::pi::Pi;
use hoarder_fuzz::{json, session};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

fuzz_target!(|file: &[u8]| session::check(&pi(), file));
fuzz_mutator!(|data: &mut [u8], size: usize, max: usize, seed: u32| {
    json::mutate(data, size, max, seed)
});

fn pi() -> Pi {
    Pi { agent_dir: "pi".into(), home: None, session_dir: None, current_dir: ".".into() }
}
