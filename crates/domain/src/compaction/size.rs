//! Estimates how many of a model's tokens a text takes, erring on the high side.

/// The size of one token. Sizes are whole numbers, so they count twelfths of a token.
pub const UNIT: usize = 12;
const MIN_ROOM_FOR_AN_END: usize = 56 * UNIT;

/// Estimates the tokens in `text`. The result is never below Pi's one token per four characters.
pub fn estimate_tokens(text: &str) -> usize {
    size(text).div_ceil(UNIT)
}

pub fn size(text: &str) -> usize {
    text.bytes().map(|byte| usize::from(size_of(byte))).sum()
}

/// The first byte of a UTF-8 character carries the size of the whole character.
fn size_of(byte: u8) -> u8 {
    const SIZES: [u8; 256] = {
        let (mut sizes, mut byte) = ([0; 256], 0);
        while byte < 256 {
            sizes[byte] = match byte as u8 {
                b'a'..=b'z' | b' ' => 3,
                b'A'..=b'Z' => 5,
                b'0'..=b'9' => 10,
                0x80..=0xbf => 0,
                0xe0..=0xef => 15,
                0xf0.. => 30,
                _ => 7,
            };
            byte += 1;
        }
        sizes
    };
    SIZES[usize::from(byte)]
}

/// The start of `text` that fits in `room`, ending at a word if one is near, with `…` if it is cut.
pub fn clip(text: &str, room: usize) -> String {
    let (mut used, mut end) = (0, 0);
    for (at, _) in text.char_indices() {
        end = if used + size("…") <= room { at } else { end };
        used += usize::from(size_of(text.as_bytes()[at]));
        if used > room {
            let word = text[..end].rfind([' ', '\n']).filter(|space| end - space < 24);
            return format!("{}…", text[..word.unwrap_or(end)].trim_end_matches(['…', '\n', ' ']));
        }
    }
    text.to_owned()
}

/// Like [`clip`], but keeps the end as well if there is room, as that is where a message asks its
/// question or names the next step.
pub fn clip_middle(text: &str, room: usize) -> String {
    if room < MIN_ROOM_FOR_AN_END || size(text) <= room {
        return clip(text, room);
    }
    let mut used = 0;
    let fits = |(at, _): &(usize, char)| {
        used += usize::from(size_of(text.as_bytes()[*at]));
        used <= room * 2 / 5
    };
    let end =
        &text[text.char_indices().rev().take_while(fits).last().map_or(text.len(), |c| c.0)..];
    // Begin at a line or a sentence, so that no "not" is cut from what it denies.
    let starts = ["\n", ". ", "。"].iter().filter_map(|mark| Some(end.find(mark)? + mark.len()));
    let start = starts.min().or_else(|| end.find(' ')).unwrap_or_default();
    let end = end[start..].trim_start_matches(['…', '\n', ' ']);
    let end = if end.is_empty() { String::new() } else { format!("\n  …{end}") };
    clip(text, room - size(&end)) + &end
}
