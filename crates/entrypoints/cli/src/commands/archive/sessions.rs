use std::collections::{HashMap, HashSet};

use session_hoarder::{
    CatalogKey, Cost, Glance, Hoarder, Provider, Result, SessionFilter, SessionSummary, report,
    words,
};

use crate::{
    Exit,
    args::Filter,
    commands::{old_archive, worst},
    output::{
        Align::{Left, Right},
        Line, Output, table, when, width,
    },
    time::{Bound, parse_until, period},
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    filter: Filter,
    /// Only sessions whose last entry is no later than TIME. A date includes that whole day
    #[arg(long, value_name = "TIME", value_parser = parse_until)]
    until: Option<Bound>,
    /// Only the latest N sessions
    #[arg(long, short = 'n', value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    limit: Option<u32>,
    /// List each subagent below its parent, as well as the subagents' total
    #[arg(long)]
    subagents: bool,
}

type Glances = HashMap<CatalogKey, Glance>;

/// A session, and the subagents that are folded under it.
type Family<'a> = (&'a SessionSummary, Vec<&'a SessionSummary>);

pub async fn run(hoarder: &Hoarder, args: Args, output: &Output) -> Result<Exit> {
    let until = period(args.filter.scope.since, args.until)?.until;
    let filter = SessionFilter { until, ..args.filter.checked(hoarder).await? };
    let limit = args.limit.map_or(usize::MAX, |limit| limit as usize);
    let (listing, glances) = hoarder.first_sessions(filter, limit).await?;
    let (all, families) = (&listing.sessions, fold(&listing.sessions, &glances));
    output.report_styled(
        || report::each(all.iter().take(limit), |it| report::Session::of(it, glances.get(&it.key))),
        || to_text(all, &families[..limit.min(families.len())], &glances, args.subagents),
    )?;
    if all.iter().any(|summary| !glances.contains_key(&summary.key)) {
        output.note(
            "some sessions have no title or totals, because they are not indexed yet; run `hoarder import`",
        );
    }
    if glances.values().any(|glance| glance.outdated) {
        output.note(
            "these titles and totals are from an earlier version of Hoarder; run `hoarder import`",
        );
    }
    output.errors(&listing.unreadable);
    if all.is_empty() {
        output.note("no archived session matches; `hoarder import` adds new ones");
        old_archive(hoarder).inspect(|text| output.note(text));
        return Ok(worst(&listing.unreadable).max(Exit::Negative));
    }
    Ok(worst(&listing.unreadable))
}

/// A subagent whose parent is not in the list stands alone.
fn fold<'a>(all: &'a [SessionSummary], glances: &Glances) -> Vec<Family<'a>> {
    let listed: HashSet<_> = all.iter().map(|summary| &summary.key).collect();
    let (mut tops, mut subagents) = (Vec::new(), HashMap::<_, Vec<_>>::new());
    for summary in all {
        let top = glances.get(&summary.key).and_then(|glance| glance.folded_under.as_ref());
        match top.filter(|top| listed.contains(top)) {
            Some(top) => subagents.entry(top).or_default().push(summary),
            None => tops.push(summary),
        }
    }
    tops.into_iter().map(|top| (top, subagents.remove(&top.key).unwrap_or_default())).collect()
}

fn to_text(
    all: &[SessionSummary],
    families: &[Family<'_>],
    glances: &Glances,
    each_subagent: bool,
) -> Vec<Line> {
    // To fit titles, a narrow terminal shows only the end of each id, which commands accept too.
    let width = width();
    let narrow = width.is_some_and(|width| width < 140);
    let end = |id: &str| id.chars().skip(id.chars().count().saturating_sub(8)).collect::<String>();
    let mut ends = HashMap::<_, usize>::new();
    all.iter()
        .filter(|_| narrow)
        .for_each(|summary| *ends.entry(end(&summary.session.id)).or_default() += 1);
    // Someone who uses only Pi needs no source column.
    let mixed = all.iter().any(|summary| summary.session.provider != Provider::pi());
    let shared = all.iter().any(|summary| summary.machine.is_some());
    let cost = |cost: &Cost| words::cost(cost).unwrap_or("-".into());
    let row = |summary: &SessionSummary, indent: &str| {
        let (id, glance) = (&summary.session.id, glances.get(&summary.key));
        [
            if narrow && id.len() > 16 && ends[&end(id)] == 1 { end(id) } else { id.clone() },
            if mixed { summary.session.provider.as_str().into() } else { String::new() },
            summary.machine.clone().unwrap_or_else(|| if shared { "-" } else { "" }.into()),
            when(summary.active_at()),
            glance.map_or("-".into(), |glance| glance.messages.to_string()),
            glance.map_or("-".into(), |glance| cost(&glance.cost)),
            summary.project.clone().unwrap_or_else(|| summary.key.repository().short()),
            format!("{indent}{}", glance.and_then(|it| it.title.as_deref()).unwrap_or_default()),
        ]
    };
    let sum = |(top, subagents): &Family<'_>| {
        let (mut messages, mut own) = (0, Cost::default());
        for glance in subagents.iter().filter_map(|summary| glances.get(&summary.key)) {
            messages += glance.messages;
            own += glance.cost;
        }
        let together = glances.get(&top.key).and_then(|it| words::cost(&it.cost_with_subagents));
        let together =
            together.map(|cost| format!(", {cost} with the session")).unwrap_or_default();
        let text = format!("└ {}{together}", words::count(subagents.len() as u64, "subagent"));
        ["", "", "", "", &messages.to_string(), &cost(&own), "", &text].map(String::from)
    };
    let rows = families.iter().flat_map(|family @ (top, subagents)| {
        let listed = subagents.iter().filter(|_| each_subagent).map(|summary| row(summary, "├ "));
        [row(top, "")].into_iter().chain(listed).chain((!subagents.is_empty()).then(|| sum(family)))
    });
    let columns = [
        ("SESSION", Left),
        (if mixed { "SOURCE" } else { "" }, Left),
        (if shared { "MACHINE" } else { "" }, Left),
        ("WRITTEN", Left),
        ("MSGS", Right),
        ("~COST", Right),
        ("PROJECT", Left),
        ("TITLE", Left),
    ];
    table(columns, rows)
        .into_iter()
        .map(Line::plain)
        .map(|line| if width.is_some() { line.clipped(width) } else { line })
        .collect()
}
