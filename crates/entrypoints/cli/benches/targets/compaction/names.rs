//! How many of the names that the agent went on to use are kept, against what Pi's model wrote.

use std::collections::HashSet;

use session_hoarder::{Body, CompactOptions, Conversation, Cut, Hoarder, Step};

use crate::measure::Report;

/// How many of the agent's replies after a compaction are searched for names.
const REPLIES: usize = 100;

pub async fn measure(hoarder: &Hoarder, sessions: &[Conversation], report: &mut Report) {
    report.heading(
        "Names from before the cut that the agent used afterwards: ours / Pi's / the tail",
    );
    let mut totals = [0; 4];
    for session in sessions {
        let branch = session.branch(None);
        for (at, step) in branch.iter().enumerate() {
            let Body::Compaction { summary, first_kept: Some(kept), .. } = &step.entry.body else {
                continue;
            };
            let Some(kept) = session.first_kept(kept) else { continue };
            let before = branch
                .iter()
                .take_while(|it| it.entry.id != kept.entry.id)
                .map(|it| text(it))
                .collect::<String>();
            let replies = branch[at..].iter().filter(|it| matches!(it.entry.body, Body::Reply(_)));
            let after = replies.take(REPLIES).map(|it| text(it)).collect::<String>();
            let used = &names(&before) & &names(&after);
            if used.is_empty() {
                continue;
            }
            let options = CompactOptions {
                cut: Cut::Before(kept.entry.id.clone()),
                leaf: step.parent.clone(),
                budget: None,
            };
            let ours = of_size(hoarder, &session.summary.session.id, options, summary.len()).await;
            let tail =
                &before[before.ceil_char_boundary(before.len().saturating_sub(summary.len()))..];
            let [ours, pi, tail] = [&*ours, summary, tail].map(|text| (&names(text) & &used).len());
            report.figure(
                &format!("{} names, {} bytes", used.len(), summary.len()),
                &format!("{ours} / {pi} / {tail}"),
            );
            totals
                .iter_mut()
                .zip([used.len(), ours, pi, tail])
                .for_each(|(total, count)| *total += count);
        }
    }
    let [used, ours, pi, tail] = totals;
    report.target(
        &format!("all {used} names"),
        &format!("{ours} / {pi} / {tail}"),
        "more than both",
        ours > pi.max(tail),
    );
}

/// The largest summary of at most `bytes`.
async fn of_size(
    hoarder: &Hoarder,
    session: &str,
    options: CompactOptions,
    bytes: usize,
) -> String {
    let (mut fits, mut too_large, mut best) = (256, bytes / 2, String::new());
    while too_large > fits + 4 {
        let budget = (fits + too_large) / 2;
        let options = CompactOptions { budget: Some(budget), ..options.clone() };
        match hoarder.compact(session, options).await.unwrap().unwrap().summary {
            summary if summary.len() <= bytes => (fits, best) = (budget, summary),
            _ => too_large = budget,
        }
    }
    best
}

fn text(step: &Step) -> String {
    let calls = step.entry.calls().map(|call| call.text() + "\n");
    step.entry.text() + "\n" + &calls.collect::<String>()
}

/// Identifiers in camel case or with an underscore, and the names of source files.
fn names(text: &str) -> HashSet<&str> {
    let is_file = |word: &str| {
        [".ts", ".js", ".go", ".md", ".json", ".swift", ".sh"].iter().any(|it| word.ends_with(it))
    };
    let is_identifier = |word: &&str| {
        let humps = word
            .as_bytes()
            .windows(2)
            .any(|it| it[0].is_ascii_lowercase() && it[1].is_ascii_uppercase());
        word.len() > 4 && (humps || word.trim_matches('_').contains('_'))
    };
    let words = text
        .split(|c: char| !c.is_alphanumeric() && !"_.-".contains(c))
        .map(|it| it.trim_matches('.'));
    let found = words.flat_map(|word| match is_file(word) {
        true => vec![word],
        false => word.split(['.', '-']).filter(is_identifier).collect(),
    });
    found.collect()
}
