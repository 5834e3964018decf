//! The XML-like tags in which agents wrap what they add to a user's message.

/// The name of the tag that `text` opens with.
pub fn opening(text: &str) -> Option<&str> {
    let rest = text.trim_start().strip_prefix('<')?;
    Some(&rest[..rest.find(['>', ' ', '\n'])?])
}

/// The value of the first attribute of the `tag` that `text` opens with.
pub fn attribute<'a>(text: &'a str, tag: &str, name: &str) -> Option<&'a str> {
    let rest = text.trim_start().strip_prefix('<')?.strip_prefix(tag)?.strip_prefix(' ')?;
    Some(rest.strip_prefix(name)?.strip_prefix("=\"")?.split_once('"')?.0)
}

/// What stands between the first `<tag>` and the last `</tag>`.
pub fn inside<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    Some(rest.rsplit_once(&format!("</{tag}>"))?.0)
}

/// `text` without the elements with one of these `tags` that it begins with, or that close it on
/// lines of their own. One in the middle is being talked about, and stays.
pub fn without<'a>(mut text: &'a str, tags: &[&str]) -> &'a str {
    let after_first = |text: &'a str| {
        let tag = opening(text).filter(|tag| tags.contains(tag))?;
        Some(text.split_once(&format!("</{tag}>"))?.1.trim_start())
    };
    let before_last = |text: &'a str| {
        let (rest, tag) = text.trim_end().strip_suffix('>')?.rsplit_once("</")?;
        let tag = tags.iter().find(|known| **known == tag)?;
        Some(rest.rsplit_once(&format!("\n<{tag}>"))?.0.trim_end())
    };
    while let Some(rest) = after_first(text) {
        text = rest;
    }
    while let Some(rest) = before_last(text) {
        text = rest;
    }
    text
}
