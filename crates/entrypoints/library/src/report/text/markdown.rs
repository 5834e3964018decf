//! A session as a Markdown document.

use super::{Edits, Part, labels, overview, safe_text, speaker};
use crate::{Conversation, Step};

/// Whatever comes from the session is fenced or escaped, so none of it becomes markup or acts on a
/// terminal.
pub fn markdown(all: &Conversation, steps: &[&Step]) -> String {
    let mut text = format!("# {}\n\n", escaped(&all.title().unwrap_or("Untitled".into())));
    for (label, value) in overview(all) {
        text += &format!("- {label}: {}\n", escaped(&value));
    }
    let edits = Edits::among(steps);
    for step in steps {
        let (speaker, labels) = (speaker(&step.entry), labels(&step.entry, step.standing));
        text += &format!("\n## {}\n\n{}\n", escaped(&speaker), escaped(&labels));
        for part in edits.parts(&step.entry) {
            text += &match part {
                Part::Speech(text) | Part::Bulk(None, text) => fenced("text", &text),
                Part::Bulk(Some(label), text) => remark(&label) + &fenced("text", &text),
                Part::Call(call) => {
                    remark(&format!("call to {}", call.name))
                        + &fenced("json", &format!("{:#}", call.arguments))
                }
                Part::Remark(text) => remark(&text),
            };
        }
        text.extend(step.raw.as_deref().map(|raw| fenced("json", raw)));
    }
    safe_text(&text)
}

fn remark(text: &str) -> String {
    format!("\n*{}*\n", escaped(text))
}

/// The fence is longer than any run of backticks in the text.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, text) = ("`".repeat(longest.max(2) + 1), text.replace("\r\n", "\n"));
    format!("\n{fence}{language}\n{}\n{fence}\n", text.trim_end_matches('\n'))
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.split_whitespace().collect::<Vec<_>>().join(" ").chars() {
        escaped.extend("\\`*_[]<>&#|~$".contains(c).then_some('\\').into_iter().chain([c]));
    }
    escaped
}
