//! A made-up token that is planted in an input, and must not reach a model.

/// What follows the token's prefix. It is put together at run time, so that no scanner takes it for real.
fn body() -> String {
    "Q7ZX".repeat(9)
}

/// `input` with the token in place of each `§`, set apart by `gap`.
pub fn plant(input: &[u8], gap: &str) -> Vec<u8> {
    let (token, mut planted) = (format!("{gap}ghp_{}{gap}", body()), Vec::new());
    for chunk in input.utf8_chunks() {
        planted.extend(chunk.valid().replace('§', &token).bytes());
        planted.extend(chunk.invalid());
    }
    planted
}

/// Whether `text` has even a piece of the token. An input that does has not been given it by `plant`.
pub fn shows(text: &str) -> bool {
    text.contains(&body()[..8])
}
