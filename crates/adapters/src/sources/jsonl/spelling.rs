//! Tells when a line of JSON may have a word that its bytes do not show.

use std::sync::LazyLock;

use hoarder_application::sources::Spelling;
use hoarder_domain::search::RequiredWords;
use memchr::memmem::Finder;

/// The spelling of a reader that only decodes strings and takes parts of them.
pub const SPELLING: Spelling = Spelling { added: "", may_hide_word: has_escaped_word };

/// Whether a line escapes a character of a word, at any depth of JSON within strings. An escaped
/// backslash can begin such an escape, and a lone surrogate is rewritten as another escape.
pub fn has_escaped_word(line: &[u8]) -> bool {
    static ESCAPE: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(r"\u"));
    let code =
        |at: usize| u32::from_str_radix(str::from_utf8(line.get(at + 2..at + 6)?).ok()?, 16).ok();
    let mut escaped = ESCAPE.find_iter(line).filter_map(code).map(char::from_u32);
    escaped.any(|it| it.is_none_or(|it| it == '\\' || RequiredWords::can_have(it)))
}
