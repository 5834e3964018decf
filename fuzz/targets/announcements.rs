//! Any bytes as an announcement in a plain or an encrypted bucket.
#![no_main]

use hoarder_application::replica::News;
use hoarder_domain::{
    Digest, Time,
    replica::{Layout, NameKey},
};
use hoarder_fuzz::json;
use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use serde_json::Value;

fuzz_target!(|input: &[u8]| check(input));
fuzz_mutator!(|data: &mut [u8], size: usize, max: usize, seed: u32| {
    json::mutate(data, size, max, seed)
});

/// An announcement is valid at one key only, and is read back as it was written.
fn check(input: &[u8]) {
    let stated = serde_json::from_slice::<Value>(input).unwrap_or_default();
    let at = stated["at"].as_str().and_then(|at| at.parse().ok()).unwrap_or(Time::from_millis(0));
    let id = Digest::of(input);
    let [plain, encrypted, foreign] = [None, Some("ours"), Some("theirs")]
        .map(|secret| Layout::new("p", secret.map(NameKey::new)));
    for layout in [&plain, &encrypted] {
        let read = |keys: &Layout| {
            let at_key =
                |lasting| News::decode(layout, &keys.change_key(at, id, lasting), id, input).ok();
            Vec::from_iter([false, true].into_iter().filter_map(at_key))
        };
        assert!(read(&foreign).is_empty());
        let mut found = read(layout);
        let Some(news) = found.pop() else { continue };
        assert!(found.is_empty());
        let (key, json) = news.encode(layout, at);
        let again = News::decode(layout, &key, Digest::of(&json), &json).unwrap();
        assert_eq!(again.encode(layout, at), (key, json));
    }
}
