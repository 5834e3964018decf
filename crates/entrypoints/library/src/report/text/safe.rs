//! Keeps text from sessions, paths and settings from acting on a terminal.

use hoarder_domain::affects_terminal;
use serde::Serialize;

fn escaping(text: &str, keep: impl Fn(char) -> bool) -> String {
    let mut escaped = String::with_capacity(text.len());
    // Every character that affects a terminal starts with one of these bytes.
    let is_suspect = |byte: u8| matches!(byte, ..0x20 | 0x7f | 0xc2 | 0xe2);
    let mut rest = text;
    while let Some(at) = rest.bytes().position(is_suspect)
        && let Some(c) = rest[at..].chars().next()
    {
        escaped.push_str(&rest[..at]);
        if affects_terminal(c) && !keep(c) {
            escaped.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            escaped.push(c);
        }
        rest = &rest[at + c.len_utf8()..];
    }
    escaped.push_str(rest);
    escaped
}

/// One line of text, with control codes escaped.
pub fn safe_line(text: &str) -> String {
    escaping(text, |_| false)
}

/// Text of any number of lines, with control codes other than tabs escaped.
pub fn safe_text(text: &str) -> String {
    escaping(text, |c| matches!(c, '\n' | '\t'))
}

/// The same document to a JSON parser, as the escapes are JSON's own.
pub fn safe_json(document: &impl Serialize) -> serde_json::Result<String> {
    Ok(escaping(&serde_json::to_string_pretty(document)?, |c| c == '\n'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exactly_the_characters_that_affect_a_terminal_are_escaped() {
        for c in '\0'..='\u{ffff}' {
            let text = format!("é{c}…");
            assert_eq!(safe_line(&text) != text, affects_terminal(c), "{c:?}");
        }
    }

    #[test]
    fn escaped_json_parses_to_the_same_document() {
        let document = serde_json::json!({ "id": "a\u{9b}\u{202e}\n\u{7f}" });
        let text = safe_json(&document).unwrap();
        assert!(text.chars().all(|c| c == '\n' || !affects_terminal(c)));
        assert_eq!(serde_json::from_str::<serde_json::Value>(&text).unwrap(), document);
    }
}
