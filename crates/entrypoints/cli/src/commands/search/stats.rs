use std::path::PathBuf;

use clap::ValueEnum;
use session_hoarder::{GroupBy, Hoarder, Result, Stats, Totals, Within, report, words};
use unicode_width::UnicodeWidthStr;

use crate::{
    Exit,
    args::Source,
    output::{
        Align::{Left, Right},
        Line, Output, dollars, size, table, width, with_progress,
    },
};

#[derive(clap::Args)]
pub struct Args {
    /// Group the totals
    #[arg(long)]
    by: Option<By>,
    /// Only the project that contains this folder
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Only this agent's sessions
    #[arg(long)]
    source: Option<Source>,
}

#[derive(Clone, Copy, ValueEnum)]
enum By {
    Day,
    Model,
    Project,
}

pub async fn run(hoarder: &Hoarder, args: Args, output: &Output) -> Result<Exit> {
    let (by, heading, unnamed) = match args.by {
        None => (None, "", ""),
        Some(By::Day) => (Some(GroupBy::Day), "DAY", "(no date)"),
        Some(By::Model) => (Some(GroupBy::Model), "MODEL", "(summaries and tools)"),
        Some(By::Project) => (Some(GroupBy::Project), "PROJECT", "(no project)"),
    };
    let provider = args.source.map(Into::into);
    let within = Within { project: args.project, provider, ..Within::default() };
    let stats = with_progress(hoarder, "Indexing").stats(within, by).await?;
    output.report_styled(|| report::Stats::of(&stats), || to_text(&stats, heading, unnamed))?;
    if stats.incomplete {
        output.warn(
            "the index is still being built or cannot be written, so these totals are incomplete",
        );
    }
    Ok(Exit::Done)
}

/// What was not recorded is a dash.
fn to_text(stats: &Stats, heading: &str, unnamed: &str) -> Vec<Line> {
    let number =
        |count: Option<u64>| count.map_or("-".into(), |count| words::number(count as usize));
    let row = |name: &str, Totals { sessions, messages, usage, .. }: &Totals| {
        let [sessions, messages] = [Some(*sessions as u64), Some(*messages)].map(number);
        let [input, output, read, written] =
            [usage.input, usage.output, usage.cache_read, usage.cache_write].map(number);
        let cost = usage.cost.map_or("-".into(), dollars);
        [name.to_owned(), sessions, messages, input, output, read, written, cost]
    };
    let groups =
        stats.groups.iter().map(|(name, totals)| (name.as_deref().unwrap_or(unnamed), totals));
    let groups = groups.chain([("Total", &stats.totals)]);
    let columns = [
        (heading, Left),
        ("SESSIONS", Right),
        ("MESSAGES", Right),
        ("INPUT", Right),
        ("OUTPUT", Right),
        ("CACHE READ", Right),
        ("CACHE WRITE", Right),
        ("EST. COST", Right),
    ];
    let mut lines = table(columns, groups.clone().map(|(name, totals)| row(name, totals)));
    let width = width();
    // A narrow terminal gets the four kinds of tokens as one.
    if let Some(width) = width.filter(|width| lines.iter().any(|line| line.width() > *width)) {
        let row = |(name, totals): (&str, &Totals)| {
            let name =
                Line::plain(name).clipped(Some(width.saturating_sub(44).max(10))).render(false);
            let [name, sessions, messages, .., cost] = row(&name, totals);
            [name, sessions, messages, number(totals.usage.tokens()), cost]
        };
        let columns = [columns[0], columns[1], ("MSGS", Right), ("TOKENS", Right), columns[7]];
        lines = table(columns, groups.map(row));
    }

    let summaries = stats.totals.summaries.cost.map(dollars);
    let summaries = summaries.map(|cost| format!("; {cost} of it was spent on summaries"));
    let [sessions, archive, index] =
        [stats.session_bytes, stats.archive_bytes, stats.index_bytes].map(size);
    lines.extend([
        String::new(),
        format!(
            "Cost is the agent's estimate from its configured rates{}",
            summaries.unwrap_or_default()
        ),
        format!("{sessions} of sessions; the archive takes {archive}, and the index {index}"),
    ]);
    lines.into_iter().flat_map(|text| Line::plain(text).wrapped(width)).collect()
}
