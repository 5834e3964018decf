//! Keeps text from sessions, paths and settings from acting on a terminal.

use serde::Serialize;

/// Control codes, and the marks that reorder the text around them.
fn affects_terminal(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escaping(text: &str, keep: impl Fn(char) -> bool) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if affects_terminal(c) && !keep(c) {
            escaped.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            escaped.push(c);
        }
    }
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
    fn escaped_json_parses_to_the_same_document() {
        let document = serde_json::json!({ "id": "a\u{9b}\u{202e}\n\u{7f}" });
        let text = safe_json(&document).unwrap();
        assert!(text.chars().all(|c| c == '\n' || !affects_terminal(c)));
        assert_eq!(serde_json::from_str::<serde_json::Value>(&text).unwrap(), document);
    }
}
