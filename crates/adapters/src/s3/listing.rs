//! Removes the keys that `object_store` cannot represent from a listing, before it parses the page.
//!
//! `object_store` would fail the whole page because of one such key. Hoarder never writes one.

use object_store::path::Path;

/// `page` without those keys. XML escapes any `<` in a key, so the tags can be found as plain text.
pub fn without_odd_keys(page: &str) -> String {
    let mut kept = String::with_capacity(page.len());
    for part in page.split_inclusive("</Contents>") {
        let (before, entry) = part.split_at(part.find("<Contents>").unwrap_or(part.len()));
        let key = entry.split_once("<Key>").and_then(|(_, rest)| rest.split_once("</Key>"));
        kept.push_str(before);
        if !key.is_some_and(|(key, _)| is_odd(key)) {
            kept.push_str(entry);
        }
    }
    kept
}

/// Whether a key, as XML spells it, has a control character or an empty, `.` or `..` part.
fn is_odd(key: &str) -> bool {
    let is_control = |reference: &str| {
        let number = reference.split(';').next().unwrap_or_default();
        let code = number
            .strip_prefix('x')
            .map_or_else(|| number.parse(), |it| u8::from_str_radix(it, 16));
        code.is_ok_and(|code| code.is_ascii_control())
    };
    Path::parse(key).is_err() || key.split("&#").skip(1).any(is_control)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_odd_keys_leave_a_page() {
        let page = |keys: &[&str]| {
            let entries = keys.iter().map(|key| format!("<Contents><Key>{key}</Key></Contents>"));
            format!("<R><Next>t</Next>{}<End/></R>", entries.collect::<String>())
        };
        let usual = ["p/a.gz", "it&#39;s &amp;#9; &#xFC;/a"];
        for odd in ["p/\t", "p/&#x1;", "p/&#10;", "p/&#x7F;", "p//a", "p/../a"] {
            assert_eq!(without_odd_keys(&page(&[odd, usual[0], odd, usual[1], odd])), page(&usual));
        }
    }
}
