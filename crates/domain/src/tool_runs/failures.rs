//! Decides which failures still matter.
//!
//! An agent seldom repeats a command word for word. It corrects a typing mistake, or follows one
//! failing test with the whole suite. So a failure counts only while it is recent, and nothing since
//! suggests that it was fixed.

use std::{collections::BTreeSet, ops::Range};

use super::{
    Invocation, Outcome, Purpose, ToolRun,
    command::{is_checker, purpose},
    output::{never_ran, shows_failed_test},
};
use crate::{conversation::Seen, is_among, shell};

/// A failed test or check is out of date once files were changed in this many later turns.
const MAX_EDITING_TURNS: usize = 2;
/// It is also out of date after this many later tests and checks, which bounds the comparisons.
const MAX_LATER_CHECKS: usize = 30;
/// Any other failure is out of date after its turn, or after this many more calls that did work.
const MAX_LATER_CALLS: usize = 5;
const MAX_OPEN: usize = 5;
/// Only this many steps of a command are compared.
const MAX_STEPS: usize = 32;
/// Only this many of the folders above a path are compared.
const MAX_DEPTH: usize = 16;
/// Programs that work on the same code. A run of one says nothing about code in another language.
const TOOLCHAINS: [&str; 3] = [
    "biome bun deno eslint jest node npm pnpm tsc tsgo vitest yarn",
    "mypy nox poetry pytest python python3 ruff tox",
    "go golangci-lint",
];
/// Programs that may run any other.
const TASK_RUNNERS: &str = "bash docker just make mise sh";

/// The failures that nothing has resolved, oldest first. `turns` are ranges of positions.
pub fn open_failures<'a>(
    runs: &'a [ToolRun],
    entries: &[Seen<'_>],
    turns: &[Range<usize>],
) -> Vec<&'a ToolRun> {
    let turn_of = |run: &ToolRun| turns.partition_point(|turn| turn.start <= run.position);
    let working = runs.iter().rev().filter(|run| run.purpose() > Purpose::Look);
    let last_turn = working.clone().next().map(turn_of);
    let (mut later, mut open) = (Vec::<Step>::new(), Vec::new());
    let (mut editing_turns, mut checks) = (BTreeSet::new(), 0);
    for (calls, run) in working.enumerate() {
        let (turn, is_check) = (turn_of(run), run.purpose() >= Purpose::Check);
        let edited_in = editing_turns.range(turn + 1..).count();
        if edited_in >= MAX_EDITING_TURNS || checks >= MAX_LATER_CHECKS || open.len() == MAX_OPEN {
            break;
        }
        if run.changed_a_file() {
            editing_turns.insert(turn);
        }
        let is_recent = is_check || (Some(turn) == last_turn && calls <= MAX_LATER_CALLS);
        if !is_recent || run.outcome == Outcome::Unknown {
            continue;
        }
        checks += usize::from(is_check);
        let mut steps = Step::all_of(run);
        if run.outcome == Outcome::Failed {
            let output = entries[run.position].entry().text();
            if never_ran(&output) {
                continue;
            }
            // In `build && test`, a test that failed shows that the build did not.
            let to_blame = if shows_failed_test(&output) { run.purpose() } else { Purpose::Check };
            steps.retain(|step| !is_check || step.purpose >= to_blame);
            // A later run of the same thing speaks for it, whether that passed or failed.
            if !steps.iter().all(|step| later.iter().any(|later| later.covers(step))) {
                open.push(run);
            }
        }
        later.extend(steps);
    }
    open.reverse();
    open
}

/// One step of a command, or a tool's call, reduced to what it does and what it does it to.
struct Step {
    purpose: Purpose,
    folder: String,
    /// The program and its subcommand, as in `go test`.
    action: String,
    /// One of [`TOOLCHAINS`], or else the program. A task runner or a script has none.
    toolchain: Option<String>,
    /// The packages, files and tests that it is limited to.
    targets: BTreeSet<String>,
    lints: bool,
}

impl Step {
    fn all_of(run: &ToolRun) -> Vec<Self> {
        match &run.invocation {
            Invocation::Shell(shell) => {
                let steps = shell.steps.iter().take(MAX_STEPS);
                let steps = steps.filter_map(|step| step.split_once('\0'));
                // `export A=b && make` is another spelling of `A=b make`.
                let steps = steps.filter(|(_, step)| !step.starts_with("export "));
                steps.map(|(folder, step)| Self::of_shell(folder, step)).collect()
            }
            Invocation::Tool { name, target, purpose } => {
                // An edit that failed is made good by any edit of a file with that name.
                let file = target.rsplit(['/', '\\']).next().filter(|_| *purpose == Purpose::Other);
                let action = file.unwrap_or(name).to_owned();
                let (folder, targets) = (".".into(), BTreeSet::new());
                vec![Self {
                    purpose: *purpose,
                    folder,
                    action,
                    toolchain: None,
                    targets,
                    lints: false,
                }]
            }
        }
    }

    fn of_shell(folder: &str, step: &str) -> Self {
        const RUNNERS: &str = "bunx env exec npx rtk run sudo time timeout uv";
        // With these, a run is still of everything, as in `go test ./...` or `npm run test:ci`.
        const EVERYTHING: &str = ". ./ ./... all ci fix";
        let is_operand = |word: &String| {
            !word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
                && !word.contains(['=', '>'])
                && !is_among(RUNNERS, word)
        };
        let mut words = shell::words(step).filter(is_operand).peekable();
        let path = words.next().unwrap_or_default();
        let program = path.rsplit('/').next().unwrap_or_default();
        let subcommand = words.next_if(|word| !is_checker(program) && !word.contains(['/', '.']));
        let subcommand = subcommand.unwrap_or_default();
        let action = format!("{program} {subcommand}");
        // A script such as `test:unit` runs a part of what `test` does.
        let parts = subcommand.split(':').skip(1).map(str::to_owned);
        let targets = parts.chain(words).filter(|word| !is_among(EVERYTHING, word));
        let toolchain = TOOLCHAINS.into_iter().find(|programs| is_among(programs, program));
        let runs_any = path.contains('/') || is_among(TASK_RUNNERS, program);
        Self {
            purpose: purpose(step),
            folder: folder.into(),
            lints: ["lint", "clippy", "ruff"].iter().any(|word| action.contains(word)),
            action,
            toolchain: toolchain.or((!runs_any).then_some(program)).map(str::to_owned),
            targets: targets.map(|word| word.trim_end_matches(['/', '.']).into()).collect(),
        }
    }

    /// Whether running this step also ran `earlier`, as far as their words show.
    fn covers(&self, earlier: &Self) -> bool {
        if earlier.purpose < Purpose::Check {
            return self.action == earlier.action;
        }
        let is_there = self.folder == earlier.folder || self.folder == ".";
        let toolchains = self.toolchain.as_ref().zip(earlier.toolchain.as_ref());
        let is_same_code = toolchains.is_none_or(|(own, other)| own == other);
        // Code that passes its tests has been built, but has not been linted.
        let is_as_strict = self.purpose >= earlier.purpose && (self.lints || !earlier.lints);
        let is_as_wide = self.targets.is_empty()
            || (!earlier.targets.is_empty()
                && (self.targets.is_subset(&earlier.targets) || self.has_the_paths_of(earlier)));
        is_there && is_same_code && is_as_strict && is_as_wide
    }

    /// More paths, or the folders above them, widen a run, whereas a test's name narrows it.
    fn has_the_paths_of(&self, earlier: &Self) -> bool {
        let is_path = |target: &&String| target.contains(['/', '.']);
        let has = |path: &String| {
            let mut folders = path.match_indices('/').take(MAX_DEPTH).map(|(end, _)| &path[..end]);
            self.targets.contains(path) || folders.any(|folder| self.targets.contains(folder))
        };
        let mut paths = earlier.targets.iter().filter(is_path).peekable();
        self.targets.iter().all(|target| is_path(&target))
            && paths.peek().is_some()
            && paths.all(has)
    }
}
