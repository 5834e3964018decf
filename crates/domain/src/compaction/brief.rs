//! The brief from which another agent can carry on a session's work.

use std::{collections::HashSet, sync::LazyLock};

use regex::Regex;

use super::{
    Branch, CAUTION, DEFAULT_BUDGET, ORDER, Page, Part, Story,
    size::{UNIT, clip, clip_middle},
    turns::{asker, replies},
};
use crate::{
    Time,
    conversation::{Fact, ModelView, Opening, Seen},
    shell,
    tool_runs::{Invocation, ToolRun},
};

/// The first line. It must not change, as it identifies a brief in the session that it starts.
pub const BRIEF_TITLE: &str = "# Handoff by Session Hoarder";
const TASK: &str = "Check the folder before you rely on this brief, as it may have changed since. \
    If the work is finished or the next step is unclear, say where it stands and ask.";
/// The most tokens of each of the last messages.
const MESSAGE_TOKENS: usize = 1000;
const MAX_PULL_REQUESTS: usize = 10;
/// What Claude Code records as the branch when there is none.
const DETACHED: &str = "HEAD";

/// The session that a brief is about.
#[derive(Clone, Copy, Debug)]
pub struct Origin<'a> {
    /// Its name for Hoarder's tools.
    pub name: &'a str,
    /// Its agent's name in a sentence.
    pub agent: &'a str,
    /// Its title.
    pub title: Option<&'a str>,
    /// Its header.
    pub opening: &'a Opening,
    /// The folder in which the work goes on.
    pub folder_here: Option<&'a str>,
}

/// A brief of the whole `branch`. `reading_more` says how the next agent can read its entries.
pub fn brief(branch: Branch<'_>, origin: Origin<'_>, reading_more: &str) -> String {
    let (story, entries) = (Story::of(branch), branch.entries);
    let mut items = story.items();
    for last in items.iter_mut().filter(|item| item.part == Part::State) {
        last.text = "Agent: (see the last exchange, below)".into();
    }
    let head = head(&story, origin);
    let mut text = Page::new(entries, story.present(), items).fit(&head, DEFAULT_BUDGET);

    text += "\n\n## The last exchange";
    let (turn, request_at) =
        (story.latest_turn(), |at| entries.get(at).filter(|it: &&Seen<'_>| it.is_request()));
    // A request that came while the agent was at work makes sense only after the one that began it.
    let first = request_at(story.present()).filter(|_| story.present() < turn.start);
    text.extend(first.map(|request| message(asker(request), request)));
    if let Some(request) = request_at(turn.start) {
        let when = if first.is_some() { ", before the agent had finished" } else { "" };
        text += &message(&format!("{}{when}", asker(request)), request);
    }
    text += &match replies(entries, turn.clone()).next() {
        Some(last) => message("Agent", &entries[last]),
        None if entries[turn].iter().any(Seen::is_reply) => {
            "\nThe agent worked on, but gave no answer.".into()
        }
        None => "\nThe agent had not answered.".into(),
    };
    format!("{text}\n\n## Reading more\n{reading_more}")
}

fn head(story: &Story<'_>, origin: Origin<'_>) -> String {
    let Origin { name, agent, title, opening, folder_here } = origin;
    let branch = opening.last_branch.clone().or_else(|| last_git_branch(story));
    let last_active = story.branch.entries.iter().filter_map(|seen| seen.entry().at).max();
    let facts = [
        ("Session", Some(name.to_owned())),
        ("Last active", last_active.as_ref().map(Time::to_string)),
        ("Folder", story.branch.cwd.map(Into::into)),
        ("Folder now", folder_here.filter(|here| Some(*here) != story.branch.cwd).map(Into::into)),
        ("Branch", branch.or(opening.branch.clone()).filter(|name| name != DETACHED)),
    ];
    let pull_requests =
        pull_requests(opening, &story.runs).map(|url| ("Pull request", Some(url.into())));
    let line = |(label, value): (&str, Option<String>)| {
        Some(format!("\n- {label}: {}", masked_field(&value?)))
    };
    let facts: String = facts.into_iter().chain(pull_requests).filter_map(line).collect();
    let title = title.map_or(".".into(), |title| format!(": {}", masked_field(title)));
    format!("{BRIEF_TITLE}\nContinue from {agent}{title}\n{facts}\n\n{TASK} {ORDER} {CAUTION}")
}

/// The last branch that Git named as the current one in the session's own folder.
fn last_git_branch(story: &Story<'_>) -> Option<String> {
    static BRANCH: LazyLock<Regex> = LazyLock::new(|| {
        let status = r"On branch (\S+)|## (\S+?)\.\.\.";
        let switch = r"(?:Switched to (?:a new |and reset )?branch|Already on) '(\S+)'";
        let commit = r"\[(\S+)(?: \(root-commit\))? [0-9a-f]{7,}\] ";
        Regex::new(&format!("(?m)^(?:{status}|{switch}|{commit})")).expect("it is valid")
    });
    let is_here = |text: &str| {
        !text.contains("git -C")
            && shell::steps(text)
                .iter()
                .all(|(_, step)| !step.trim_start_matches([' ', '(']).starts_with("cd "))
    };
    let runs_git = |run: &&ToolRun| matches!(&run.invocation, Invocation::Shell(shell) if shell.text.contains("git ") && is_here(&shell.text));
    story.runs.iter().rev().filter(runs_git).find_map(|run| {
        let output = story.branch.entries[run.position].entry().text();
        let found = BRANCH.captures_iter(&output).last()?;
        Some(found.iter().skip(1).flatten().next()?.as_str().into())
    })
}

/// The latest ones, last first.
fn pull_requests<'a>(opening: &'a Opening, runs: &'a [ToolRun]) -> impl Iterator<Item = &'a str> {
    let mut seen = HashSet::new();
    let urls = runs.iter().flat_map(|run| &run.facts).rev().filter_map(|fact| match fact {
        Fact::PullRequest { url, .. } => Some(url.as_str()),
        _ => None,
    });
    opening
        .pull_request
        .as_deref()
        .into_iter()
        .chain(urls)
        .filter(move |url| seen.insert(*url))
        .take(MAX_PULL_REQUESTS)
}

/// As a block quote, a message cannot pass for a part of the brief.
fn message(speaker: &str, seen: &Seen<'_>) -> String {
    let text = clip_middle(seen.words().trim(), MESSAGE_TOKENS * UNIT);
    let lines = text.lines().map(|line| format!("\n> {line}").trim_end().to_owned());
    format!("\n[{}] {speaker}:{}", masked_field(seen.id()), lines.collect::<String>())
}

fn masked_field(text: &str) -> String {
    clip(&ModelView::masked(text).replace(char::is_control, " "), 200 * UNIT)
}
