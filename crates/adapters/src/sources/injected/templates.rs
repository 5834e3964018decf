//! Finds the request in a prompt template or below a mode's banner.
//!
//! Pi stores only the expanded text, and people write their own templates, so this goes by shape. A
//! person's long, structured prompt has headings too. So a text counts as a template only if it
//! announces a mode or speaks of the user's request. Every function returns slices of its text.

use super::offset;

/// Labels and tags that a person would not put on their own words.
const THIRD_PERSON: [&str; 12] = [
    "arguments",
    "provided arguments",
    "original request",
    "skill request",
    "user input",
    "user message",
    "user prompt",
    "user query",
    "user question",
    "user request",
    "user task",
    "user s request",
];
/// Those that mark the request only below a banner.
const NEUTRAL: [&str; 9] =
    ["goal", "input", "issue", "prompt", "query", "question", "request", "task", "topic"];

/// A template has at least this much text of its own.
const MIN_TEMPLATE_BYTES: usize = 60;
/// How a banner's own sentences begin.
const INSTRUCTIONS: [&str; 12] =
    ["#", "-", "*", "<", "1.", "You ", "Your ", "Do not", "Do NOT", "Don't", "Never ", "Remember"];

/// The request in a template, which is empty if a banner stands alone, or else the whole text.
pub fn request_in(text: &str) -> &str {
    let is_banner = heading(text).is_some();
    let marked = labelled(text, &THIRD_PERSON).filter(|own| is_banner || is_filled_in(text, own));
    let below_banner = || labelled(text, &NEUTRAL).unwrap_or_else(|| last_part(text));
    marked.or_else(|| is_banner.then(below_banner)).unwrap_or(text)
}

/// The mode that a banner announces, as in `# Plan Mode` or `[EXPLORE MODE ACTIVE]`.
pub fn heading(text: &str) -> Option<&str> {
    let (line, body) = text.split_once('\n').filter(|(line, _)| line.len() < 60)?;
    let name = line.trim_matches(['#', '[', ']', '*', ' ', '\r']);
    let words = plain_words(name);
    let ends = [" mode", " mode active", " mode activated", " mode on"];
    let names_mode = ends.iter().any(|end| words.ends_with(end)) || name.starts_with("Mode: ");
    // "# Dark Mode" may head a person's own request, which would not tell the model how to behave.
    let body = body[..body.floor_char_boundary(1000)].to_lowercase();
    let orders =
        ["you are", "you're", "your role", "your job", "your goal", "this mode", "read-only"];
    let instructs = line.starts_with('[') || orders.iter().any(|order| body.contains(order));
    let is_exploring = words.starts_with("explor") || words.starts_with("plan");
    (line.starts_with(['#', '[', '*']) && names_mode && (instructs || is_exploring)).then_some(name)
}

/// Whether `own` was filled into a template, and is not a line of something that the person pasted.
fn is_filled_in(text: &str, own: &str) -> bool {
    let start = offset(text, own);
    let label = text[..start].trim_end().rsplit('\n').next().unwrap_or_default();
    // "Arguments:" is also a heading in every program's help.
    let is_help = plain_words(label) == "arguments"
        && !label.starts_with(['*', '<'])
        && !label.contains("ARG");
    !is_help
        && start >= MIN_TEMPLATE_BYTES
        && text[..start].matches("```").count().is_multiple_of(2)
}

/// The text under the last of these labels: in a tag, below a heading, or after a colon.
fn labelled<'a>(text: &'a str, labels: &[&str]) -> Option<&'a str> {
    let is_label = |name: &str| name.len() < 30 && labels.contains(&plain_words(name).as_str());
    let (line, name, rest) = text.lines().rev().find_map(|line| {
        let split = match line.strip_prefix('<') {
            Some(tag) => tag.split_once('>').filter(|(name, _)| !name.starts_with('/')),
            None if line.starts_with([' ', '\t']) => None,
            None => {
                line.split_once(':').or(line.starts_with('#').then(|| line.split_at(line.len())))
            }
        };
        split.filter(|(name, _)| is_label(name)).map(|(name, rest)| (line, name, rest))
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

/// What follows a banner's last rule, or else its last paragraph, unless that is more of the banner.
fn last_part(text: &str) -> &str {
    let is_request = |part: &&str| !INSTRUCTIONS.iter().any(|start| part.starts_with(start));
    let after = |separator| Some(text.rsplit_once(separator)?.1.trim()).filter(is_request);
    let below_tag = || Some(text.split_once('\n')?.1).filter(|_| text.starts_with('['));
    let found =
        after("\n---\n").or_else(|| after("\n\n")).or_else(|| below_tag().filter(is_request));
    found.unwrap_or(&text[text.len()..])
}

/// The words of a label in lower case, without its markup.
fn plain_words(label: &str) -> String {
    let words = label.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").to_lowercase()
}
