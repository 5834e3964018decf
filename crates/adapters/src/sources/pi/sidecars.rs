//! The three places in which Pi names the file that holds a command's full output.

use std::sync::LazyLock;

use hoarder_application::sources::SidecarRef;
use hoarder_domain::archive::SidecarField;
use memchr::memmem::Finder;
use regex::Regex;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::sources::jsonl::{field, list, objects_in, text};

const NOTICE_PATH: &str = ". Full output: ";
/// No system takes a longer path.
const MAX_PATH_BYTES: usize = 4096;

/// Nearly every line has neither of these marks, and is not parsed at all.
static MARKS: LazyLock<[Finder<'static>; 2]> =
    LazyLock::new(|| [Finder::new("\"fullOutputPath\""), Finder::new(NOTICE_PATH)]);

#[derive(Deserialize)]
struct Entry<'a> {
    #[serde(borrow)]
    r#type: Option<&'a RawValue>,
    id: Option<&'a RawValue>,
    message: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message<'a> {
    #[serde(borrow)]
    role: Option<&'a RawValue>,
    tool_name: Option<&'a RawValue>,
    is_error: Option<&'a RawValue>,
    content: Option<&'a RawValue>,
    details: Option<&'a RawValue>,
    full_output_path: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Part<'a> {
    #[serde(borrow)]
    text: Option<&'a RawValue>,
    full_output_path: Option<&'a RawValue>,
}

pub fn named_in(line: &[u8], number: u64) -> Vec<SidecarRef> {
    if MARKS.iter().all(|mark| mark.find(line).is_none()) {
        return Vec::new();
    }
    let reference = |object| {
        let entry: Entry<'_> = field(Some(object))?;
        text(entry.r#type).filter(|kind| kind == "message")?;
        let (field, path) = path_in(&field(entry.message)?)?;
        // Pi 0.30 to 0.32 print `undefined` when they wrote no file.
        let real = !matches!(path.as_str(), "" | "undefined") && path.len() <= MAX_PATH_BYTES;
        let entry_id = text(entry.id).filter(|id| id.len() <= 256).map(Into::into);
        real.then_some(SidecarRef { path, within: None, entry_id, line: number, field })
    };
    let line = String::from_utf8_lossy(line);
    objects_in(&line, r#"{"type":"message""#).filter_map(reference).collect()
}

fn path_in(message: &Message<'_>) -> Option<(SidecarField, String)> {
    match text(message.role)?.as_ref() {
        "bashExecution" => {
            Some((SidecarField::UserCommand, text(message.full_output_path)?.into()))
        }
        "toolResult" => {
            let details = field::<Part<'_>>(message.details);
            match details.and_then(|details| text(details.full_output_path)) {
                Some(path) => Some((SidecarField::ToolDetails, path.into())),
                None => Some((SidecarField::TruncationNotice, path_in_notice(message)?)),
            }
        }
        _ => None,
    }
}

/// A shell call that failed ends in `[Showing …. Full output: <path>]`, a blank line and Pi's own
/// status line. The same words anywhere else are the command's output.
fn path_in_notice(message: &Message<'_>) -> Option<String> {
    let shell = matches!(text(message.tool_name)?.as_ref(), "bash" | "powershell");
    if !shell || field(message.is_error) != Some(true) {
        return None;
    }
    let blocks: Vec<Part<'_>> = list(message.content)?;
    let output = text(blocks.last()?.text)?;
    let (rest, status) = output.rsplit_once("\n\n")?;
    let notice = rest.rsplit('\n').next()?.strip_prefix("[Showing ")?.strip_suffix(']')?;
    let (_, path) = notice.split_once(NOTICE_PATH)?;
    (status.starts_with("Command ") && !status.contains('\n')).then(|| path.into())
}

/// `<prefix>-<16 hex digits>.<extension>`. Only MCP tools and codemode spill anything but logs.
pub fn is_spill_name(name: &str) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        let log = r"(bash|powershell|output)-[0-9a-f]{16}\.log";
        let other = r"(mcp|codemode)-[0-9a-f]{16}\.[0-9A-Za-z]{1,8}";
        Regex::new(&format!("^pi-({log}|{other})$")).expect("the pattern is valid")
    });
    NAME.is_match(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_pis_own_names_are_spill_names() {
        let is_spill = |name: &str| is_spill_name(&name.replace('#', "0123456789abcdef"));
        for name in ["pi-bash-#.log", "pi-output-#.log", "pi-mcp-#.PNG", "pi-codemode-#.mp4"] {
            assert!(is_spill(name), "{name}");
        }
        for name in ["pi-bash-#.txt", "pi-bash-#0.log", "pi-mcp-#.a.b", "api-bash-#.log"] {
            assert!(!is_spill(name), "{name}");
        }
        assert!(!is_spill("pi-bash-#.log\n"));
    }
}
