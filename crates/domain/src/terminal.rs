//! The characters that must not reach a terminal as they are.

/// Whether `c` is a control code, or a mark that reorders the text around it.
pub fn affects_terminal(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
