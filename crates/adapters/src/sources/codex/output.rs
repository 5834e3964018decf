//! Takes a command's output and status out of the three forms that Codex has wrapped them in.

use crate::sources::jsonl::Object;

/// How the lines before `Output:` begin.
const HEADINGS: [&str; 5] =
    ["Command: ", "Chunk ID: ", "Wall time: ", "Exit code: ", "Process exited with code "];
/// How Codex says that a call did not get as far as a status.
const FAILURES: [&str; 7] = [
    "apply_patch verification failed",
    "patch rejected",
    "exec command rejected",
    "exec_command failed",
    "execution error",
    "failed to parse function arguments",
    "unsupported call",
];

/// What a tool gave back.
pub struct Output {
    /// Its text, with a line for any status but success.
    pub text: String,
    pub failed: Option<bool>,
    /// The number by which the model asks for more, if the command has not ended.
    pub running: Option<String>,
}

impl Output {
    pub fn of(text: &str) -> Self {
        from_json(text).or_else(|| from_headings(text)).unwrap_or_else(|| Self {
            text: text.into(),
            failed: FAILURES.iter().any(|start| text.starts_with(start)).then_some(true),
            running: None,
        })
    }

    fn ended(output: &str, code: i64) -> Self {
        let text = if code == 0 { output.into() } else { format!("Exit code {code}\n{output}") };
        Self { text, failed: Some(code != 0), running: None }
    }
}

fn from_json(text: &str) -> Option<Output> {
    let whole = Object::parse(text)?;
    Some(Output::ended(&whole.text("output")?, whole.object("metadata").get("exit_code")?))
}

fn from_headings(text: &str) -> Option<Output> {
    HEADINGS.iter().find(|start| text.starts_with(**start))?;
    let (headings, output) = text.split_once("\nOutput:")?;
    let output = output.strip_prefix('\n').unwrap_or(output);
    let value = |name: &str| headings.lines().rev().find_map(|line| line.strip_prefix(name));
    if let Some(code) = value("Process exited with code ").or_else(|| value("Exit code: ")) {
        return Some(Output::ended(output, code.trim().parse().ok()?));
    }
    let running = Some(value("Process running with session ID ")?.trim().into());
    let text = format!("{}\nCommand still running", output.trim_end()).trim_start().into();
    Some(Output { text, failed: None, running })
}
