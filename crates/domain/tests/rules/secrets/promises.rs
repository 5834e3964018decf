//! What holds for any text, tried on texts that are spliced from the other tests' examples.

use hoarder_domain::secrets::{find, mask};

use super::{carriers, filler, harmless::HARMLESS, layouts};

#[test]
fn secrets_are_in_order_and_masked_text_has_none() {
    let examples = [carriers::PASSWORDS, carriers::NEAR_PASSWORDS, carriers::TOKENS, HARMLESS];
    let all = layouts(&examples.concat().join("\n").replace('§', &filler(20))).concat();
    let all: Vec<char> = all.chars().collect();
    let mut random = fastrand::Rng::with_seed(15);
    let mut with_secrets = 0;
    for _ in 0..5000 {
        let mut text = String::new();
        for _ in 0..random.usize(1..8) {
            text.extend(all[random.usize(..all.len())..].iter().take(random.usize(1..60)));
            text.push_str(["", "", "", "鍵", "\\", "\""][random.usize(..6)]);
        }
        let found = find(&text);
        assert!(found.iter().all(|secret| !text[secret.range.clone()].is_empty()), "{text:?}");
        assert!(found.is_sorted_by(|one, next| one.range.end <= next.range.start), "{text:?}");
        assert_eq!(find(&mask(&text, &found)), [], "{text:?}");
        with_secrets += usize::from(!found.is_empty());
    }
    assert!(with_secrets > 1000, "only {with_secrets} texts had a secret");
}
