use std::collections::HashMap;

use session_hoarder::{Hoarder, Provider, Result, SessionSummary, report};

use crate::{
    Exit,
    args::Filter,
    commands::{old_archive, worst},
    output::{
        Align::{Left, Right},
        Line, Output, Style, table, width,
        words::{dollars, when},
    },
};

pub async fn run(hoarder: &Hoarder, filter: Filter, output: &Output) -> Result<Exit> {
    let listing = hoarder.sessions(filter.into()).await?;
    let sessions = || listing.sessions.iter();

    let glances = hoarder.sessions_at_a_glance().await?;
    let (width, glance) = (width(), |it: &SessionSummary| glances.get(&it.key));

    // A narrow terminal has room for titles only beside the ends of the ids, which name them too.
    let narrow = width.is_some_and(|width| width < 140);
    let end = |id: &str| id.chars().skip(id.chars().count().saturating_sub(8)).collect::<String>();
    let mut ends = HashMap::<_, usize>::new();
    sessions().for_each(|it| *ends.entry(end(&it.session.id)).or_default() += 1);
    // Someone who uses only Pi needs no column for it.
    let mixed = sessions().any(|it| it.session.provider != Provider::pi());
    let row = |it: &SessionSummary| {
        let (id, glance) = (&it.session.id, glance(it));
        [
            if narrow && id.len() > 16 && ends[&end(id)] == 1 { end(id) } else { id.clone() },
            if mixed { it.session.provider.as_str().into() } else { String::new() },
            when(it.modified_at),
            glance.map_or("-".into(), |it| it.messages.to_string()),
            glance.and_then(|it| it.usage.cost).map_or("-".into(), dollars),
            it.project.clone().unwrap_or_else(|| it.key.repository().short()),
            glance.and_then(|it| it.title.clone()).unwrap_or_default(),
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
    let fitted = |text| Line::default().with(Style::Plain, text).clipped(width);
    output.report_styled(
        || report::each(sessions(), |session| report::Session::of(session, glance(session))),
        || table(columns, sessions().map(row)).into_iter().map(fitted).collect(),
    )?;
    if sessions().any(|it| glance(it).is_none()) {
        output.note(
            "the index has no title or totals for some sessions; `hoarder import` updates it",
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
