//! Reduces a shell command to what it does, so that two spellings of it count as the same.

use super::relative;
use crate::{Digest, is_among, language::one_line, shell};

/// A longer folder name is replaced with a hash and counts as outside the project, because the name
/// is copied into every step.
const MAX_FOLDER_BYTES: usize = 256;

/// Programs that only read. Their failure usually means that they found nothing.
const LOOKING: &str = "[ awk cat cut diff du echo env fd file find grep head jq less ls lsof nl pgrep printf \
    ps pwd rg sed sleep sort stat tail test tree true type uniq wc which xargs";
const LOOKING_IN_GIT: &str = "blame branch diff grep log ls-files remote rev-parse show status";
/// Programs that build, check or run a project.
const TOOLS: &str = "biome bun bundle cargo cmake composer ctest deno docker dotnet eslint go golangci-lint gradle \
    jest just make mise mix mvn mypy ninja nox npm npx phpunit pnpm poetry pytest rake rspec ruff swift \
    terraform tox tsc tsgo uv vitest xcodebuild yarn zig";
const TESTING: &str =
    "ctest jest mocha nextest phpunit pytest rspec spec test tests tox unittest vitest";
const CHECKING: &str =
    "build check ci clippy compile eslint lint mypy ruff tsc tsgo typecheck verify vet";

/// What a command is for. A command with several steps takes the purpose that is last in this list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    /// The command only reads.
    #[default]
    Look,
    Other,
    /// The command runs one of the project's tools or scripts.
    Tool,
    /// The command builds or lints.
    Check,
    Test,
}

#[derive(Clone, Debug, Default)]
pub struct ShellCommand {
    /// The command without any `cd` to the working folder, stderr redirections or output filters.
    pub text: String,
    /// The steps that do more than read, each with its folder.
    pub steps: Vec<String>,
    pub purpose: Purpose,
    /// The files that the command writes, edits in place, moves or removes, judging by its text.
    pub changed: Vec<String>,
    /// A filter or `|| true` hides the command's exit status.
    pub hides_status: bool,
}

impl ShellCommand {
    pub fn of(command: &str, cwd: Option<&str>) -> Self {
        let mut shell = Self::default();
        let (mut folder, command) =
            (".".to_owned(), command.replace("2>&1", "").replace("2>/dev/null", ""));
        for (operator, step) in shell::steps(&command) {
            let mut step = one_line(step);
            let purpose = purpose(&step);
            if let Some(path) = step.strip_prefix("cd ") {
                folder = relative(path.trim_matches(['"', '\'']), cwd).to_owned();
                step = format!("cd {folder}");
                if folder.len() > MAX_FOLDER_BYTES {
                    folder = format!("/{}", Digest::of(&folder).short());
                }
            } else if purpose == Purpose::Look && shell.purpose > Purpose::Look && operator != "&&"
            {
                shell.hides_status = true;
                continue;
            } else if purpose > Purpose::Look {
                // Ignore the message, because a retried commit often has a different one.
                let what = if step.starts_with("git commit") { "git commit" } else { &step };
                shell.steps.push(format!("{folder}\0{what}"));
                shell.purpose = shell.purpose.max(purpose);
                let from_cwd = |path: &str| match folder != "." && !path.starts_with('/') {
                    true => format!("{folder}/{path}"),
                    false => relative(path, cwd).to_owned(),
                };
                let paths = changed(&step).map(from_cwd);
                shell.changed.extend(paths.filter(|path| !path.starts_with('/')));
            }
            if step != "cd ." {
                shell.text +=
                    &if shell.text.is_empty() { step } else { format!(" {operator} {step}") };
            }
        }
        shell
    }
}

/// Whether every step of a command only reads.
pub fn only_looks(command: &str) -> bool {
    shell::steps(command).into_iter().all(|(_, step)| purpose(step.trim()) == Purpose::Look)
}

/// The paths that `step` changes. Quoted words are skipped, as they are usually scripts or text.
fn changed(step: &str) -> impl Iterator<Item = &str> {
    let (start, document) = step.split_once("<<").unwrap_or((step, ""));
    let words: Vec<_> =
        start.split_whitespace().chain(document.split_whitespace().take(3)).collect();
    let is_plain = |word: &&str| {
        !word.starts_with('-') && word.chars().all(|c| c.is_alphanumeric() || "._-/@".contains(c))
    };
    let paths = match words[..] {
        ["git", "mv" | "rm", ref paths @ ..] => paths.to_vec(),
        ["sed", flag, ..] if flag.starts_with("-i") => {
            let last_words = words.iter().copied().rev().take_while(is_plain);
            last_words.filter(|word| !word.starts_with("s/")).collect()
        }
        ["cat" | "echo" | "printf", ..] => {
            let redirection = words.windows(2).rfind(|pair| matches!(pair[0], ">" | ">>"));
            Vec::from_iter(redirection.map(|pair| pair[1]))
        }
        _ => Vec::new(),
    };
    paths.into_iter().filter(is_plain)
}

/// Whether a program tests or checks by itself, so that what follows it is no subcommand.
pub(super) fn is_checker(program: &str) -> bool {
    has_part_among(TESTING, program) || has_part_among(CHECKING, program)
}

fn has_part_among(list: &str, name: &str) -> bool {
    name.split([':', '.', '_', '-']).any(|part| is_among(list, part))
}

pub(super) fn purpose(step: &str) -> Purpose {
    let is_prefix = |word: &String| {
        word.contains('=')
            || is_among("rtk sudo time timeout", word)
            || word.starts_with(|c: char| c.is_ascii_digit())
    };
    let mut words = shell::words(step).skip_while(is_prefix);
    let path = words.next().unwrap_or_else(|| "true".into());
    let (program, arguments): (_, Vec<_>) =
        (path.rsplit('/').next().unwrap_or(&path), words.take(3).collect());
    let first = arguments.first().map_or("", String::as_str);
    let writes = step.contains(" > ")
        || step.contains(" >> ")
        || (program == "sed" && first.starts_with("-i"));
    if (is_among(LOOKING, program) && !writes)
        || is_among("cd tee", program)
        || (program == "git" && is_among(LOOKING_IN_GIT, first))
    {
        return Purpose::Look;
    }
    let is_interpreter = is_among("bash node python python3 ruby sh", program)
        && !is_among("- -c -e -p", first)
        && !first.starts_with("<<");
    let is_script = path.contains('/') && !path.starts_with('/');
    if !(is_among(TOOLS, program) || is_script || is_interpreter) {
        return Purpose::Other;
    }
    let says = |list| {
        let paths = arguments.iter().map(String::as_str).chain([program]);
        let mut names = paths.map(|path| path.rsplit('/').next().unwrap_or(path));
        names.any(|name| has_part_among(list, name))
    };
    match () {
        () if is_among("add i info install ls view", first) => Purpose::Other,
        () if says(TESTING) => Purpose::Test,
        () if says(CHECKING) || step == "make" => Purpose::Check,
        () => Purpose::Tool,
    }
}
