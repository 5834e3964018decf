use clap::ValueEnum;
use session_hoarder::{
    Cost, GroupBy, Hoarder, Prices, Result, SessionFilter, Stats, Totals, Within, report, words,
};
use unicode_width::UnicodeWidthStr;

use crate::{
    Exit,
    args::Filter,
    output::{
        Align::{Left, Right},
        Line, Output, size, table, width, with_progress,
    },
    time::{Bound, parse_until, period},
};

#[derive(clap::Args)]
pub struct Args {
    /// Group the totals
    #[arg(long)]
    by: Option<By>,
    #[command(flatten)]
    filter: Filter,
    /// Only what was written no later than TIME. A date includes that whole day
    #[arg(long, value_name = "TIME", value_parser = parse_until)]
    until: Option<Bound>,
}

#[derive(Clone, Copy, ValueEnum)]
enum By {
    Day,
    Week,
    Month,
    Model,
    Project,
    Source,
}

pub async fn run(hoarder: &Hoarder, args: Args, output: &Output) -> Result<Exit> {
    let (by, heading, unnamed) = match args.by {
        None => (None, "", ""),
        Some(By::Day) => (Some(GroupBy::Day), "DAY", "(no date)"),
        Some(By::Week) => (Some(GroupBy::Week), "WEEK OF", "(no date)"),
        Some(By::Month) => (Some(GroupBy::Month), "MONTH", "(no date)"),
        Some(By::Source) => (Some(GroupBy::Source), "SOURCE", ""),
        Some(By::Model) => (Some(GroupBy::Model), "MODEL", "(summaries and tools)"),
        Some(By::Project) => (Some(GroupBy::Project), "PROJECT", "(no project)"),
    };
    let period = period(args.filter.scope.since, args.until)?;
    let SessionFilter { project, provider, .. } = args.filter.checked(hoarder).await?;
    let within = Within { project, provider, ..Within::default() };
    let stats = with_progress(hoarder, "Indexing").stats_during(period, within, by).await?;
    output.report_styled(|| report::Stats::of(&stats), || to_text(&stats, heading, unnamed))?;
    if stats.incomplete {
        output.warn(
            "the index is still being built or cannot be written, so these totals are incomplete",
        );
    }
    Ok(Exit::Done)
}

/// A count that was not recorded is shown as a dash.
fn to_text(stats: &Stats, heading: &str, unnamed: &str) -> Vec<Line> {
    let number =
        |count: Option<u64>| count.map_or("-".into(), |count| words::number(count as usize));
    let row = |name: &str, Totals { sessions, messages, usage, cost, .. }: &Totals| {
        let [sessions, messages] = [Some(*sessions as u64), Some(*messages)].map(number);
        let [input, output, read, written] =
            [usage.input, usage.output, usage.cache_read, usage.cache_write].map(number);
        let cost = words::cost(cost).unwrap_or("-".into());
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
    // A narrow terminal gets one column for all four kinds of tokens.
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

    let [sessions, archive, index] =
        [stats.session_bytes, stats.archive_bytes, stats.index_bytes].map(size);
    lines.push(String::new());
    lines.extend(about_cost(stats));
    lines.push(format!(
        "{sessions} of sessions; the archive takes {archive}, and the index {index}"
    ));
    lines.into_iter().flat_map(|text| Line::plain(text).wrapped(width)).collect()
}

/// Where the cost comes from, and what it leaves out.
fn about_cost(Stats { totals, unpriced, .. }: &Stats) -> Vec<String> {
    const NAMED_MODELS: usize = 5;
    let Cost { recorded, list, unpriced_tokens } = totals.cost;
    let basis = words::cost_basis(&Cost { recorded, list, unpriced_tokens: 0 });
    let date = list.map(|_| format!(" (price list of {})", Prices::date())).unwrap_or_default();
    let summaries = totals.summary_cost.total().map(words::dollars);
    let summaries = summaries.map(|cost| format!("; {cost} of it was spent on summaries"));
    let priced = format!("Cost is {basis}{date}{}", summaries.unwrap_or_default());

    let name =
        |(model, _): &(Option<String>, u64)| model.clone().unwrap_or("an unnamed model".into());
    let mut models: Vec<_> = unpriced.iter().take(NAMED_MODELS).map(name).collect();
    models.extend(
        (unpriced.len() > NAMED_MODELS).then(|| format!("{} more", unpriced.len() - NAMED_MODELS)),
    );
    let left_out = format!(
        "There is no price for {}, so the cost leaves out {}. You can add prices to your settings",
        models.join(", "),
        words::count(unpriced_tokens, "token")
    );
    (!basis.is_empty())
        .then_some(priced)
        .into_iter()
        .chain((unpriced_tokens > 0).then_some(left_out))
        .collect()
}
