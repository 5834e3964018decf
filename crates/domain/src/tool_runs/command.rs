//! Reduces a shell command to what it does, so that two spellings of it count as the same.

use super::{FileStep, relative};
use crate::{Digest, is_among, language::one_line, shell};

/// A longer folder name is replaced with a hash and counts as outside the project, because the name
/// is copied into every step.
pub(super) const MAX_FOLDER_BYTES: usize = 256;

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
    /// What the command does to files, in order.
    pub(super) files: Vec<FileStep>,
    /// How many of those come before its first test or check, and so ran even if that failed.
    pub(super) files_before_checks: usize,
    /// A filter or `|| true` hides the command's exit status.
    pub hides_status: bool,
}

impl ShellCommand {
    pub fn of(command: &str, cwd: Option<&str>) -> Self {
        let mut shell = Self::default();
        let (mut folder, command) =
            (".".to_owned(), command.replace("2>&1", "").replace("2>/dev/null", ""));
        for (operator, step) in shell::steps(&command) {
            // `env A=b make` is another spelling of `A=b make`.
            let sets_variables =
                |rest: &&str| rest.split(' ').next().is_some_and(|word| word.contains('='));
            let mut step = one_line(
                step.trim_start().strip_prefix("env ").filter(sets_variables).unwrap_or(step),
            );
            let purpose = purpose(&step);
            if let Some((variables, path)) = change_of_folder(&step) {
                folder = relative(path.trim_matches(['"', '\'']), cwd).to_owned();
                step = format!("{variables}cd {folder}");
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
                if purpose >= Purpose::Check && shell.purpose < Purpose::Check {
                    shell.files_before_checks = shell.files.len();
                }
                shell.purpose = shell.purpose.max(purpose);
                let files = FileStep::all_of(&step).into_iter();
                shell
                    .files
                    .extend(files.map(|file| file.map_paths(|path| from_cwd(&folder, path, cwd))));
            }
            if step != "cd ." {
                shell.text +=
                    &if shell.text.is_empty() { step } else { format!(" {operator} {step}") };
            }
        }
        shell
    }

    /// The steps that test or check, without those around them.
    pub fn checks(&self) -> impl Iterator<Item = &str> {
        let steps = self.steps.iter().filter_map(|step| Some(step.split_once('\0')?.1));
        steps.filter(|step| purpose(step) >= Purpose::Check)
    }
}

/// If a step is a `cd`, the variables that are set before it, and its path.
fn change_of_folder(step: &str) -> Option<(&str, &str)> {
    let (variables, path) = step.split_once("cd ")?;
    let is_program = variables.is_empty() || variables.ends_with(' ');
    (is_program && shell::words(variables).all(|word| word.contains('=')))
        .then_some((variables, path))
}

/// A `path` that is given in `folder`, relative to the working folder `cwd` if it is inside that.
pub(super) fn from_cwd(folder: &str, path: &str, cwd: Option<&str>) -> String {
    match relative(path, cwd) {
        inside if folder == "." || path.starts_with('/') => inside.to_owned(),
        "." => folder.to_owned(),
        below => format!("{folder}/{below}"),
    }
}

/// Whether every step of a command only reads.
pub fn only_looks(command: &str) -> bool {
    shell::steps(command).into_iter().all(|(_, step)| purpose(step.trim()) == Purpose::Look)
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
        // A scratch file is none of the project's tests, whatever its name.
        let paths = arguments.iter().map(String::as_str).filter(|path| !path.starts_with("/tmp/"));
        let paths = paths.chain([program]);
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
