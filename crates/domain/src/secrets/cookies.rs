//! Finds secrets in a list of cookies or headers, whatever their names.

use super::{
    Secret,
    literals::{Syntax, is_secret},
    names::Strength,
    text::{after, after_any, after_quote, skip, skip_blanks, within},
    values,
    words::is_one_of,
};

/// Browsers allow more cookies, but a limit keeps the time linear.
const MOST_COOKIES: usize = 50;

/// Adds the secrets in the `name=value; name=value` list at `at`. Returns whether there is a list.
pub fn read(text: &[u8], at: usize, kind: &'static str, found: &mut Vec<Secret>) -> bool {
    let mut at = after_quote(text, at).unwrap_or(at);
    for index in 0..MOST_COOKIES {
        let is_in_name = |next: u8| next.is_ascii_alphanumeric() || b"_-.".contains(&next);
        let name = at..skip(within(text, at, 80), at, is_in_name);
        let Some(start) = after(text, name.end, "=") else { return index > 0 };
        let mut value = values::head(text, start, b";");
        if index == 0 && value.range.len() < 2 && after(text, value.end, ";").is_none() {
            // The `=` is the padding of a base64 value, so this is not a list.
            return false;
        }
        let is_attribute = is_one_of(&text[name], &["path", "domain", "expires", "max-age"]);
        if !is_attribute && is_secret(&text[value.range.clone()], Strength::Token, Syntax::Code) {
            value = values::read(text, start, b";");
            found.push(Secret { range: value.range, kind });
        }
        let Some(next) = after_any(text, value.end, &[";", ","]) else { break };
        at = skip_blanks(text, next);
    }
    true
}
