use std::collections::HashMap;

use session_hoarder::{Hoarder, Provider, Result, SessionSummary, report};

use crate::{
    Exit,
    args::Filter,
    commands::{old_archive, worst},
    output::{
        Align::{Left, Right},
        Line, Output, dollars, table, when, width,
    },
};

pub async fn run(hoarder: &Hoarder, filter: Filter, output: &Output) -> Result<Exit> {
    let listing = hoarder.sessions(filter.into()).await?;
    let sessions = || listing.sessions.iter();

    let glances = hoarder.sessions_at_a_glance().await?;
    let (width, glance) = (width(), |summary: &SessionSummary| glances.get(&summary.key));

    // A narrow terminal has room for titles only beside the ends of the ids, which name them too.
    let narrow = width.is_some_and(|width| width < 140);
    let end = |id: &str| id.chars().skip(id.chars().count().saturating_sub(8)).collect::<String>();
    let mut ends = HashMap::<_, usize>::new();
    sessions().for_each(|summary| *ends.entry(end(&summary.session.id)).or_default() += 1);
    // Someone who uses only Pi needs no column for it.
    let mixed = sessions().any(|summary| summary.session.provider != Provider::pi());
    let row = |summary: &SessionSummary| {
        let (id, glance) = (&summary.session.id, glance(summary));
        [
            if narrow && id.len() > 16 && ends[&end(id)] == 1 { end(id) } else { id.clone() },
            if mixed { summary.session.provider.as_str().into() } else { String::new() },
            when(summary.modified_at),
            glance.map_or("-".into(), |glance| glance.messages.to_string()),
            glance.and_then(|glance| glance.usage.cost).map_or("-".into(), dollars),
            summary.project.clone().unwrap_or_else(|| summary.key.repository().short()),
            glance.and_then(|glance| glance.title.clone()).unwrap_or_default(),
        ]
    };
    let columns = [
        ("SESSION", Left),
        (if mixed { "SOURCE" } else { "" }, Left),
        ("WRITTEN", Left),
        ("MSGS", Right),
        ("~COST", Right),
        ("PROJECT", Left),
        ("TITLE", Left),
    ];
    let fitted = |text| Line::plain(text).clipped(width);
    output.report_styled(
        || report::each(sessions(), |session| report::Session::of(session, glance(session))),
        || table(columns, sessions().map(row)).into_iter().map(fitted).collect(),
    )?;
    if sessions().any(|summary| glance(summary).is_none()) {
        output.note(
            "some sessions have no title or totals, because they are not indexed yet; run `hoarder import`",
        );
    }
    output.errors(&listing.unreadable);
    if listing.sessions.is_empty() {
        output.note("no archived session matches; `hoarder import` adds new ones");
        old_archive(hoarder).inspect(|text| output.note(text));
        return Ok(worst(&listing.unreadable).max(Exit::Negative));
    }
    Ok(worst(&listing.unreadable))
}
