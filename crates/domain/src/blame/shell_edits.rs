//! What a shell command wrote to files, judging by its text.

use super::{
    edits::{Edit, Writing},
    paths::absolute,
};
use crate::{conversation::ToolCall, is_among, shell};

const INTERPRETERS: &str = "bun deno node perl python python3 ruby";
/// A `cd` to a longer path is ignored, since the path is copied into every file's name.
const MAX_FOLDER_BYTES: usize = 1024;

/// One step of a command.
struct Step<'a> {
    is_piped: bool,
    words: Vec<String>,
    opens_document: bool,
    /// The here-document that follows its line, which an earlier step may have opened.
    document: Option<&'a str>,
}

pub fn of(call: &ToolCall, command: &str) -> Vec<Edit> {
    let (steps, mut folder, mut all) = (steps(command), String::new(), Vec::new());
    let mut documents = steps.iter().enumerate().filter_map(|(at, it)| Some((at, it.document?)));
    let (mut document, mut piped) = (None, None);
    for (at, step) in steps.iter().enumerate() {
        let Some((program, arguments)) = step.words.split_first() else { continue };
        if step.opens_document && document.is_none_or(|(with, _)| with < at) {
            document = documents.find(|(with, _)| *with >= at);
        }
        let own = document.filter(|_| step.opens_document).map(|(_, text)| text.to_owned());
        let input = own.or(piped.take().filter(|_| step.is_piped));
        let mut edits = Vec::new();
        match (program.rsplit('/').next().unwrap_or_default(), input) {
            ("cd", _) => {
                let next = arguments.first().map(|path| absolute(path, &folder));
                folder = next.filter(|path| path.len() <= MAX_FOLDER_BYTES).unwrap_or_default();
            }
            ("cat", Some(text)) => piped = Some(text),
            ("echo" | "printf", _) => piped = Some(printed(program, arguments)),
            ("tee", Some(text)) => {
                let appends = arguments.iter().any(|word| is_among("-a --append", word));
                edits.extend(operands(arguments).map(|path| written(path, appends, &text)));
            }
            ("apply_patch" | "applypatch", text) => {
                let patch = text.or_else(|| arguments.first().cloned());
                edits = Edit::of_diff(
                    ToolCall { arguments: patch.into(), ..call.clone() }.diff(),
                    None,
                );
            }
            ("sed" | "perl", None) if arguments.iter().any(|word| edits_in_place(word)) => {
                edits = substitutions(arguments);
            }
            (name, text) if is_among(INTERPRETERS, name) => {
                edits.extend(script(&text.unwrap_or_else(|| arguments.join("\n"))));
            }
            _ => {}
        }
        if let Some(((path, appends), text)) = redirection(arguments).zip(piped.as_ref()) {
            edits.push(written(path, appends, text));
        }
        for mut edit in edits {
            edit.move_below(&folder);
            all.push(Edit { is_followed: at + 1 < steps.len(), ..edit });
        }
        piped = piped.filter(|_| steps.get(at + 1).is_some_and(|next| next.is_piped));
    }
    all
}

fn steps(command: &str) -> Vec<Step<'_>> {
    let (mut steps, mut is_open) = (Vec::new(), false);
    for (operator, text) in shell::steps(command) {
        let (line, rest) = text.split_once('\n').unwrap_or((text, ""));
        let opens_document = line.replace("<<<", "").contains("<<");
        is_open |= opens_document;
        // The last line is the word that closes the document.
        let document = (is_open && !rest.is_empty())
            .then(|| &rest[..rest.rfind('\n').map_or(0, |end| end + 1)]);
        is_open &= document.is_none();
        let is_prefix = |word: &String| word.contains('=') || is_among("env sudo uv run", word);
        let words =
            shell::words(if document.is_some() { line } else { text }).skip_while(is_prefix);
        steps.push(Step {
            is_piped: operator == "|",
            words: words.collect(),
            opens_document,
            document,
        });
    }
    steps
}

fn written(path: &str, appends: bool, text: &str) -> Edit {
    let writing = if appends { Writing::Replacement } else { Writing::WholeFile };
    Edit::new(Some(path.into()), writing).with("", text)
}

/// The arguments before any redirection, without the options.
fn operands(arguments: &[String]) -> impl Iterator<Item = &String> {
    let before = arguments
        .iter()
        .take_while(|word| !word.starts_with(['<', '>']) && !word.starts_with("2>"));
    before.filter(|word| !word.starts_with('-') || word.contains(' '))
}

/// The file that a step's output goes to, and whether it is appended.
fn redirection(arguments: &[String]) -> Option<(&str, bool)> {
    let at = arguments.iter().rposition(|word| word.starts_with('>') && !word.contains(' '))?;
    let joined = Some(arguments[at].trim_start_matches('>')).filter(|path| !path.is_empty());
    let path = joined.or(arguments.get(at + 1).map(String::as_str))?;
    Some((path, arguments[at].starts_with(">>")))
}

fn printed(program: &str, arguments: &[String]) -> String {
    let words: Vec<_> = operands(arguments).map(String::as_str).collect();
    match program == "printf" || arguments.first().is_some_and(|word| word == "-e") {
        true => unescaped(&words.join("\n")),
        false => words.join(" "),
    }
}

fn unescaped(text: &str) -> String {
    text.replace(r"\n", "\n").replace(r"\t", "\t").replace("\\\"", "\"").replace(r"\'", "'")
}

fn edits_in_place(word: &str) -> bool {
    word.starts_with("--in-place")
        || word.strip_prefix('-').is_some_and(|flags| {
            flags.trim_start_matches(['0', 'E', 'n', 'p', 'r']).starts_with('i')
        })
}

/// What each `s/old/new/`, or `a`, `c` or `i` with its text, does to each file.
fn substitutions(arguments: &[String]) -> Vec<Edit> {
    let sides = |word: &str| {
        let command = match word.strip_prefix('/').and_then(|rest| rest.split_once('/')) {
            Some((_pattern, command)) => command,
            None => word.trim_start_matches(|c: char| c.is_ascii_digit() || ",$".contains(c)),
        };
        if let Some(text) =
            command.strip_prefix(['a', 'c', 'i']).and_then(|it| it.strip_prefix([' ', '\\']))
        {
            return Some((String::new(), unescaped(text)));
        }
        let rest = command.strip_prefix('s')?;
        let mark = rest.chars().next().filter(|mark| "/|#@,:!~".contains(*mark))?;
        let rest = rest.replace(&format!("\\{mark}"), "\0");
        let text = |side: &str| unescaped(side).replace('\\', "").replace('\0', &mark.to_string());
        let [_, old, new, _] = rest.splitn(4, mark).collect::<Vec<_>>()[..] else { return None };
        Some((text(old), text(new)))
    };
    let pairs: Vec<_> = operands(arguments).filter_map(|word| sides(word)).take(16).collect();
    let files = operands(arguments).filter(|word| !word.is_empty() && sides(word).is_none());
    let edit = |path: &String| {
        let edit = Edit::new(Some(path.clone()), Writing::Replacement);
        pairs.iter().fold(edit, |edit, (old, new)| edit.with(old, new))
    };
    files.take(64).map(edit).collect()
}

/// A script that writes some file. The text that it writes is usually in its strings.
fn script(text: &str) -> Option<Edit> {
    let on_own_lines = || {
        ["\"\"\"", "'''", "`"].iter().fold(unescaped(text), |text, quote| {
            match *quote == "`" && !text.contains("writeFile") {
                true => text,
                false => text.replace(quote, "\n"),
            }
        })
    };
    text.contains("write").then(|| Edit::new(None, Writing::Script).with("", &on_own_lines()))
}
