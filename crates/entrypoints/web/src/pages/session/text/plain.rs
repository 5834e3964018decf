//! Removes terminal codes from text, and shortens it.

use std::borrow::Cow;

use crate::words::shortened;

/// `text` without terminal codes. Bidirectional controls are shown as escapes.
pub fn plain(text: &str) -> Cow<'_, str> {
    let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let acts = |c: char| reorders(c) || c.is_control() && !matches!(c, '\n' | '\t');
    let (mut shown, mut rest) = (String::new(), text);
    while let Some((at, code)) = rest.char_indices().find(|(_, c)| acts(*c)) {
        shown.push_str(&rest[..at]);
        rest = &rest[at + code.len_utf8()..];
        match code {
            '\x1b' => rest = after_escape(rest),
            // A terminal would write over the line. Here nothing is hidden.
            '\r' if !rest.starts_with(['\n', '\r']) => shown.push('\n'),
            code if reorders(code) => shown.extend(code.escape_unicode()),
            _ => {}
        }
    }
    if rest.len() == text.len() { text.into() } else { (shown + rest).into() }
}

/// What follows the code that `text` begins with, whose ESC has been taken off.
fn after_escape(text: &str) -> &str {
    let rest = if let Some(rest) = text.strip_prefix('[') {
        rest.trim_start_matches(|c| matches!(c, ' '..='?'))
    } else if text.starts_with([']', 'P', '_']) {
        // A title, link or picture. One that is never closed ends with its line.
        return &text[text.find(['\x07', '\x1b', '\n']).unwrap_or(text.len())..];
    } else {
        text.trim_start_matches(|c| matches!(c, ' '..='/'))
    };
    rest.strip_prefix(|c| matches!(c, '0'..='~')).unwrap_or(rest)
}

/// At most `bytes` of the start of `text`.
pub fn clip(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// The start of `text`, as one line.
pub fn one_line(text: &str) -> String {
    let start = plain(clip(text.trim_start(), 1000));
    let line = start.split_whitespace().collect::<Vec<_>>().join(" ");
    shortened(&line, 200).into()
}

#[cfg(test)]
mod tests {
    use super::plain;

    #[test]
    fn terminal_codes_go_and_the_words_stay() {
        for (text, shown) in [
            ("\x1b[1;31mred\x1b[0m\tok\r\n", "red\tok\n"),
            ("\x1b]8;;http://a\x1b\\link\x1b]8;;\x07!", "link!"),
            ("\x1b]0;never closed\nnext", "\nnext"),
            ("\x1b(Bé\x1b[é\0\x1b", "éé"),
            ("10%\r20%", "10%\n20%"),
            ("a\u{202e}b", r"a\u{202e}b"),
        ] {
            assert_eq!(plain(text), shown);
        }
    }
}
