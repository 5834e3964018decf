//! Counts tokens without a tokenizer, erring on the high side.

/// The parts of a token in which sizes are added up.
pub const UNIT: usize = 12;

/// About as many tokens as a model needs for `text`, and never fewer than Pi's four characters to one.
pub fn estimate_tokens(text: &str) -> usize {
    size(text).div_ceil(UNIT)
}

pub fn size(text: &str) -> usize {
    text.chars().map(size_of).sum()
}

fn size_of(c: char) -> usize {
    match c {
        'a'..='z' | ' ' => 3,
        'A'..='Z' => 5,
        '0'..='9' => 10,
        _ => [7, 7, 15, 30][c.len_utf8() - 1],
    }
}

/// The start of `text` that fits in `room`, ending at a word if one is near, with `…` if it is cut.
pub fn clip(text: &str, room: usize) -> String {
    let (mut used, mut end) = (0, 0);
    for (at, c) in text.char_indices() {
        end = if used + size("…") <= room { at } else { end };
        used += size_of(c);
        if used > room {
            let word = text[..end].rfind([' ', '\n']).filter(|space| end - space < 24);
            return format!("{}…", text[..word.unwrap_or(end)].trim_end());
        }
    }
    text.to_owned()
}
