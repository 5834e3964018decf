//! Whether a summary accounts for every file, commit and failure, within its budget.

use std::collections::{HashMap, HashSet};

use session_hoarder::{Body, CompactOptions, Conversation, Cut, Fact, Hoarder};

use crate::measure::Report;

pub async fn measure(hoarder: &Hoarder, sessions: &[Conversation], report: &mut Report) {
    for budget in [4096, 1024] {
        let (mut shown, mut counted, mut lost, mut cited, mut dangling, mut over) =
            (0, 0, 0, 0, 0, 0);
        for session in sessions {
            let options =
                CompactOptions { cut: Cut::KeepTurns(0), leaf: None, budget: Some(budget) };
            let Some(done) = hoarder.compact(&session.summary.session.id, options).await.unwrap()
            else {
                continue;
            };
            let text = done.summary;
            over += usize::from(done.tokens > budget || text.chars().count() > 4 * budget);
            for id in
                text.lines().filter_map(|line| Some(line.strip_prefix("- [")?.split_once(']')?.0))
            {
                cited += 1;
                dangling += usize::from(session.step(id).is_none());
            }
            for (noun, due) in due(session) {
                let missing = due.iter().filter(|it| !text.contains(*it)).count();
                let left_out = text
                    .rsplit_once("## Left out")
                    .and_then(|it| it.1.split_once(&format!("{noun}: ")));
                let admitted =
                    left_out.map_or(0, |it| it.1.split(' ').next().unwrap().parse().unwrap());
                shown += due.len() - missing;
                counted += missing.min(admitted);
                lost += missing.saturating_sub(admitted);
            }
        }
        report.heading(&format!(
            "Files, commits and open failures of {} sessions, in {budget} tokens",
            sessions.len()
        ));
        report.figure("shown", &shown.to_string());
        report.figure("counted as left out", &counted.to_string());
        report.target("neither", &lost.to_string(), "0", lost == 0);
        report.target(
            &format!("of {cited} cited ids, unknown"),
            &dangling.to_string(),
            "0",
            dangling == 0,
        );
        report.target("summaries over the budget", &over.to_string(), "0", over == 0);
    }
}

/// What a summary has to hold. A failure here is the session's last build or test command, if it
/// failed, and it is known by the id of its result.
fn due(session: &Conversation) -> [(&str, HashSet<String>); 3] {
    let cwd = format!("{}/", session.opening.cwd.as_deref().unwrap_or_default());
    let (mut files, mut commits) = (HashSet::new(), HashSet::new());
    for fact in session.facts() {
        match fact {
            Fact::Changed { path } => {
                files.insert(path.trim_start_matches(&cwd).trim_start_matches("./").to_owned())
            }
            Fact::Commit { hash, .. } => commits.insert(hash.clone()),
            Fact::Read { .. } | Fact::PullRequest { .. } => false,
        };
    }
    let (mut commands, mut failure) = (HashMap::new(), None);
    for step in session.branch(None) {
        commands.extend(
            step.entry.calls().filter_map(|call| Some((call.id.as_ref()?, call.command()?))),
        );
        if let Body::ToolResult { call_id: Some(id), is_error, .. } = &step.entry.body {
            let failed = *is_error == Some(true) && !step.entry.text().ends_with("aborted");
            let builds = |command: &&str| {
                ["npm run", "npm test", "go test", "go build", "cargo "]
                    .iter()
                    .any(|tool| command.contains(tool))
            };
            if commands.get(id).is_some_and(builds) {
                failure = failed.then(|| step.entry.id.clone());
            }
        }
    }
    [("files", files), ("commits", commits), ("open failures", failure.into_iter().collect())]
}
