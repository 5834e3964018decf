//! What is left of a command without the words that differ from one run to the next.

use serde::{Deserialize, Serialize};

use crate::{
    is_among, shell,
    tool_runs::{Purpose, ShellCommand},
};

/// Programs that only run the rest of the command.
const WRAPPERS: &str = "rtk time timeout";
/// Options that change what is printed, and not what is done.
const VERBOSITY: &str =
    "-- -q -v -vv -vvv --color --no-color --nocapture --quiet --silent --verbose";
/// Options with a value that change what is printed, or how long and how often it is tried.
const TUNING: &str = "-count -timeout --reporter --tb --timeout";
/// Options whose value picks a package.
const PACKAGES: &str = "-p --package";
/// Options whose value picks some tests.
const FILTERS: &str = "-bench -g -k -run -t --filter --grep --test-name-pattern --testNamePattern";
/// Options and subcommands that only print something.
const LOOKING: &str =
    "-h --help --version doc env graph help list ls outdated show tree version why";
/// How the name of a file ends that says how to run, and not what to run on.
const SETTINGS: [&str; 5] = [".json", ".sh", ".toml", ".yaml", ".yml"];

/// How much of a project a command works on, from the most to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Reach {
    /// All of it.
    Project,
    /// All of the folder that it changes to first.
    Folder,
    /// The packages that it names.
    Package,
    /// The files or tests that it names.
    Test,
}

pub struct Shape {
    pub purpose: Purpose,
    /// The words that say what it does. Commands with the same words are variants of each other.
    pub words: Vec<String>,
    pub reach: Reach,
}

impl Shape {
    /// `None` unless this step of a command builds, checks or runs the project.
    pub fn of(step: &str) -> Option<Self> {
        let purpose = ShellCommand::of(step, None).purpose;
        let mut shape = Self { purpose, words: Vec::new(), reach: Reach::Project };
        let mut words = shell::words(step).filter(|_| purpose >= Purpose::Tool);
        for word in words.by_ref() {
            let variable = word.split_once('=').map(|(name, _)| name);
            let is_wrapper = is_among(WRAPPERS, &word) || word.starts_with(char::is_numeric);
            let is_program = variable.is_none() && !is_wrapper;
            if is_program || variable.is_some_and(|name| !is_incidental(name)) {
                shape.words.push(word);
            }
            if is_program {
                break;
            }
        }
        let (is_check, mut previous) = (purpose > Purpose::Tool, String::new());
        while let Some(word) = words.next() {
            let option = word.split('=').next().unwrap_or_default();
            let reach = match () {
                () if is_among(LOOKING, option) || word.contains("/tmp/") => return None,
                () if is_among(TUNING, option) => Some(Reach::Project),
                () if is_among(FILTERS, option) => Some(Reach::Test),
                () if is_check && is_among(PACKAGES, option) => Some(Reach::Package),
                () => None,
            };
            if reach.is_some() && option == word {
                words.next();
            }
            let reach = reach
                .or_else(|| is_among(VERBOSITY, option).then_some(Reach::Project))
                .or_else(|| target(&word, &previous).filter(|_| is_check));
            match reach {
                Some(reach) => shape.reach = shape.reach.max(reach),
                None => shape.words.push(word.clone()),
            }
            previous = word;
        }
        // A tool with nothing to do, as in `npm -v`, only says what it is.
        (is_check || shape.words.len() > 1).then_some(shape)
    }
}

/// Whether a variable suits a command to the machine or the terminal that it runs on.
fn is_incidental(variable: &str) -> bool {
    variable == "CI" || variable.contains("CACHE") || variable.contains("COLOR")
}

/// How far a test or a check reaches, if `word` says what it is run on.
fn target(word: &str, previous: &str) -> Option<Reach> {
    let name = word.trim_end_matches(['.', '/']).rsplit('/').next().unwrap_or_default();
    match () {
        () if word.starts_with('-') || SETTINGS.iter().any(|end| word.ends_with(end)) => None,
        () if name.is_empty() => Some(Reach::Project),
        () if name.contains('.') => Some(Reach::Test),
        () if word.contains('/') => Some(Reach::Package),
        // In `cargo test parser`, the last word picks tests.
        () => is_among("test --", previous).then_some(Reach::Test),
    }
}
