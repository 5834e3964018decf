//! Any bytes as a session of any other source, or as the log that Hoarder keeps of one.
#![no_main]

use std::path::Path;

use hoarder_domain::archive::FileName;
use hoarder_fuzz::{json, session, sources};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

fuzz_target!(|file: &[u8]| check(file));
fuzz_mutator!(|data: &mut [u8], size: usize, max: usize, seed: u32| {
    json::mutate(data, size, max, seed)
});

/// What a restore gives back to the agent has safe names.
fn check(file: &[u8]) {
    for source in sources::located().iter().filter(|source| sources::recognises(&***source, file)) {
        session::check(&**source, file);
        let exported = source.container().map(|it| it.export(Path::new("/nonexistent/s"), file));
        for (name, _) in exported.unwrap_or_default() {
            FileName::try_from(name.as_str().to_owned()).unwrap();
        }
    }
}
