//! Finds the request in a prompt template or below a mode's banner.
//!
//! Pi stores only the expanded text, and people write their own templates, so this module goes by
//! shape. A person's long prompt has headings and labels too, so doubtful text counts as the
//! person's. Every function returns slices of its text.

use hoarder_domain::is_among;

use super::offset;

/// Labels that a person would not put on their own words.
const THIRD_PERSON: [&str; 4] =
    ["provided arguments", "skill request", "user request", "user s request"];
/// Labels that mark the request only in a text that is known to be a template.
const NEUTRAL: [&str; 16] = [
    "arguments",
    "goal",
    "input",
    "issue",
    "prompt",
    "query",
    "question",
    "request",
    "task",
    "topic",
    "user input",
    "user message",
    "user prompt",
    "user query",
    "user question",
    "user task",
];

/// The usual modes of an agent.
const MODES: &str = "architect ask brainstorm brainstorming debug discussion execution exploration \
    explore explorer investigation plan planning research review";
/// The first words of a text that gives the model a role.
const ROLES: [&str; 7] = [
    "you are ",
    "you re ",
    "you have entered",
    "your role",
    "your job",
    "in this mode",
    "this mode",
];
/// The first words of a request to build a mode, as opposed to a banner.
const WISHES: &str = "add build can could create fix i implement let make please we why";
/// A template has at least this much text before its request.
const MIN_TEMPLATE_BYTES: usize = 60;

/// The request in a template or below a banner, which may be empty, or else the whole text.
pub fn request_in(text: &str) -> &str {
    let is_third_person = |label: &str| THIRD_PERSON.contains(&plain_words(label).as_str());
    if heading(text).is_some() {
        let is_label =
            |label: &str| is_third_person(label) || NEUTRAL.contains(&plain_words(label).as_str());
        return labelled(text, is_label).unwrap_or_else(|| below_banner(text));
    }
    // Claude Code appends `ARGUMENTS:`, and `<user_input>` is how templates spell that tag.
    let is_label =
        |label: &str| is_third_person(label) || matches!(label, "ARGUMENTS" | "user_input");
    labelled(text, is_label).filter(|own| is_template(&text[..offset(text, own)])).unwrap_or(text)
}

/// The mode that a banner announces, as in `# Plan Mode` or `[EXPLORE MODE ACTIVE]`.
pub fn heading(text: &str) -> Option<&str> {
    let (line, body) = text.split_once('\n').filter(|(line, _)| line.len() < 60)?;
    let name = line.strip_prefix(['#', '[', '*'])?.trim_matches(['#', ']', '*', ' ', '\r']);
    let (words, body) = (plain_words(name), plain_words(&body[..body.floor_char_boundary(100)]));
    let mode =
        [" mode", " mode active", " mode activated"].iter().find_map(|end| words.strip_suffix(end));
    let mode = mode.or_else(|| words.strip_prefix("mode ").filter(|_| line.starts_with('[')))?;
    // "# Dark mode", or even "# Plan mode", may head a person's own request.
    let is_usual = is_among(MODES, mode) && !is_among(WISHES, body.split(' ').next()?);
    let sets_role = ROLES.iter().any(|role| body.starts_with(role));
    (is_usual || sets_role || line.starts_with('[')).then_some(name)
}

/// Whether the text before a label is a template, rather than a person introducing pasted text.
fn is_template(before: &str) -> bool {
    let is_personal = |word: &str| matches!(word, "I" | "my" | "My" | "we" | "We" | "our");
    before.len() >= MIN_TEMPLATE_BYTES
        && before.matches("```").count().is_multiple_of(2)
        && !before.split(|c: char| !c.is_alphanumeric()).any(is_personal)
}

/// The text under the last label: in a tag, below a heading, or after a colon.
fn labelled(text: &str, is_label: impl Fn(&str) -> bool) -> Option<&str> {
    let (line, name, rest) = text.lines().rev().find_map(|line| {
        let split = match line.strip_prefix('<') {
            Some(tag) => tag.split_once('>').filter(|(name, _)| !name.starts_with('/')),
            None if line.starts_with([' ', '\t']) => None,
            None => {
                line.split_once(':').or(line.starts_with('#').then(|| line.split_at(line.len())))
            }
        };
        split
            .filter(|(name, _)| name.len() < 30 && is_label(name))
            .map(|(name, rest)| (line, name, rest))
    })?;
    let below = &text[offset(text, rest)..];
    if line.starts_with('<') {
        return below.split_once(&format!("</{name}>")).map(|(inside, _)| inside);
    }
    let below = below.trim_start_matches('*').trim_start();
    let ends = ["\n#", "\n---", "\n\n**"].iter().filter_map(|end| below.find(end));
    let is_empty_section = below.starts_with('#');
    Some(&below[..if is_empty_section { 0 } else { ends.min().unwrap_or(below.len()) }])
}

/// The request below a banner that has no label for it: the text after the last `---`, or else
/// after the last line that is plainly the banner's.
fn below_banner(text: &str) -> &str {
    let (mut end, mut after_rule, mut before) = (0, None, &text[..0]);
    for line in text.lines().map(str::trim_end).filter(|line| !line.is_empty()) {
        let starts = |starts: &[&str]| starts.iter().any(|start| line.starts_with(start));
        let (start, goes_on) =
            (offset(text, line), end > 0 && end == offset(text, before) + before.len());
        let is_adjacent = goes_on && text[end..start].matches('\n').count() < 2;
        let is_banners = start == 0
            || starts(&["#", "You ", "Your ", "Remember"])
            || (before.starts_with('#') && goes_on)
            || (is_adjacent && !before.starts_with('['))
            || (goes_on && starts(&["-", "*", "1.", "<", "Do not ", "Do NOT ", "Never "]))
            || (goes_on && line.ends_with(':') && line.len() < 30);
        end = if is_banners { start + line.len() } else { end };
        after_rule = if line == "---" { Some(start + line.len()) } else { after_rule };
        before = line;
    }
    &text[after_rule.unwrap_or(end).max(end)..]
}

/// The words of a text in lower case, without its markup.
fn plain_words(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").to_lowercase()
}
