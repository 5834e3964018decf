//! Any text around a token, which masking must find whatever stands beside it, and all at once.
#![no_main]

use hoarder_domain::{conversation::ModelView, secrets};
use hoarder_fuzz::secret;
use libfuzzer_sys::fuzz_target;

fuzz_target!(|input: &[u8]| check(input));

fn check(input: &[u8]) {
    let plain = ModelView::masked(&String::from_utf8_lossy(input));
    assert!(!plain.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')), "{plain:?}");
    assert_eq!(secrets::find(&plain), [], "{plain:?}");
    if !secret::shows(&plain) {
        let masked = ModelView::masked(&String::from_utf8_lossy(&secret::plant(input, "\n")));
        assert!(!secret::shows(&masked), "{masked:?}");
    }
}
