//! Quotes commands for a POSIX shell or fish. Ids and folders come from a session's text, so they
//! are untrusted.

use hoarder_domain::archive::Catalog;
use itertools::Itertools;

/// A program and its arguments as one line, or `None` if a word cannot be [`quoted`].
pub(crate) fn line(words: &[String]) -> Option<String> {
    Some(words.iter().map(|word| quoted(word)).collect::<Option<Vec<_>>>()?.join(" "))
}

/// The session's id as an argument for `hoarder`, or a placeholder if it cannot be one.
pub(crate) fn name_of(catalog: &Catalog) -> String {
    let id = Some(&catalog.session().id).filter(|id| !id.starts_with('-'));
    id.and_then(|id| quoted(id)).unwrap_or_else(|| "SESSION".into())
}

/// `word` as one argument, or `None` if it has control or bidirectional characters.
pub fn quoted(word: &str) -> Option<String> {
    let hides =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if word.contains(hides) {
        return None;
    }
    if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c)) {
        return Some(word.into());
    }
    // In fish a backslash escapes even between single quotes.
    let escaped = word.split('\'').map(|part| part.replace('\\', r"'\\'")).join(r"'\''");
    Some(format!("'{escaped}'"))
}

#[cfg(all(test, unix))]
mod tests {
    use std::process::Command;

    use super::quoted;

    #[test]
    fn a_shell_reads_each_word_back_as_it_was() {
        for word in ["plain-1", "", "a b", "it's", r"a\'b\", "$(echo x) `y` $Z; *", "~", "é!"] {
            let line = format!("printf '[%s]' {}", quoted(word).unwrap());
            let printed = Command::new("sh").args(["-c", &line]).output().unwrap().stdout;
            assert_eq!(String::from_utf8(printed).unwrap(), format!("[{word}]"));
        }
        assert_eq!([quoted("a\nb"), quoted("a\u{202e}b")], [None, None]);
    }
}
