//! Sessions, messages, tokens and cost in the chosen time, all from one reading of the index.

use jiff::{ZonedDateTime, civil::Date};
use maud::{Markup, html};
use session_hoarder::{
    Activity, GroupBy, Within,
    words::{cost_basis, count, number},
};

use super::{chart, measure::Measure, periods::Timeline, ranking, view::View};
use crate::{
    days::Days,
    failure::{Failure, Result},
    layout::{empty_state, import_advice},
    site::{Link, Site, fits_in_url},
    words::{abbreviate, clipped},
};

const RANGES: [(Option<u16>, &str); 5] = [
    (Some(7), "7 days"),
    (Some(30), "30 days"),
    (Some(90), "90 days"),
    (Some(365), "Year"),
    (None, "All time"),
];

/// A younger archive is drawn over this many days, so that one day is not one wide bar.
const FEWEST_DAYS: Days = Days(14);

pub async fn part(site: &Site, view: &View) -> Result<Markup> {
    site.prepare_index().await;
    let mut activity = site.hoarder.activity(Within::default()).await?;
    if let Some(project) = view.project() {
        activity = activity.in_project(project);
        if activity.totals().sessions == 0 && !activity.incomplete {
            return Err(Failure::not_found(format!(
                "no archived session is in a project named {}",
                clipped(project)
            )));
        }
    }
    if activity.totals().sessions == 0 && !activity.incomplete {
        return Ok(empty_state("Nothing to chart yet", &import_advice(site)));
    }

    let today = ZonedDateTime::now().date();
    let first = view.days().unwrap_or(FEWEST_DAYS).first();
    let (first, activity) = match view.days() {
        Some(_) => (first, activity.since(&first.to_string())),
        None => {
            let earliest = activity.first_day().and_then(|day| day.parse::<Date>().ok());
            (earliest.map_or(first, |day| day.min(first)), activity)
        }
    };
    Ok(html! {
        (ranges(site, view))
        @if activity.incomplete {
            p.notice data-again { "The index is still being built, so these numbers are incomplete." }
        }
        @if activity.totals().sessions > 0 {
            (tiles(site, view, &activity))
            (chart::card(&Timeline::of(&activity, first, today), view.measure()))
            (rankings(site, view, &activity))
        } @else if !activity.incomplete {
            @let all = View { days: String::new(), ..view.clone() };
            (empty_state("No activity in this period", &html! { a data-state="all" href=(all.link(site)) { "Show all time" } "." }))
        }
    })
}

fn ranges(site: &Site, view: &View) -> Markup {
    html! {
        nav.ranges aria-label="Time range" {
            @for (days, name) in RANGES {
                @let other = View { days: days.map(|days| days.to_string()).unwrap_or_default(), ..view.clone() };
                a data-state=(name) href=(other.link(site)) aria-current=[(days.map(Days) == view.days()).then_some("true")] { (name) }
            }
        }
    }
}

/// The totals, each of which chooses what the charts show.
fn tiles(site: &Site, view: &View, activity: &Activity) -> Markup {
    let totals = activity.totals();
    let sessions = count(totals.sessions as u64, "session");
    let remark = |measure| match measure {
        Measure::Sessions if view.project().is_some() => "including any subagents".into(),
        Measure::Sessions => {
            let projects = activity.by(GroupBy::Project).into_iter().filter_map(|(name, _)| name);
            format!("in {}", count(projects.count() as u64, "project"))
        }
        Measure::Messages => "prompts and replies".into(),
        Measure::Tokens => {
            let parts = [(totals.usage.output, "output"), (totals.usage.cache_read, "from cache")];
            let parts = parts.map(|(tokens, what)| Some(format!("{} {what}", abbreviate(tokens?))));
            parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
        }
        Measure::Cost => {
            let unpriced = Some(activity.unpriced_sessions()).filter(|unpriced| *unpriced > 0);
            let missing =
                unpriced.map(|unpriced| format!("missing in {} of {sessions}", number(unpriced)));
            let basis = Some(cost_basis(&totals.cost)).filter(|basis| !basis.is_empty());
            basis.into_iter().chain(missing).collect::<Vec<_>>().join("; ")
        }
    };
    html! {
        nav.tiles aria-label="Measure" {
            @for measure in Measure::ALL {
                @let other = View { measure: measure.key().into(), ..view.clone() };
                a.card data-state=(measure.key()) href=(other.link(site)) aria-current=[(measure == view.measure()).then_some("true")] {
                    span { (measure.title()) }
                    @match measure.brief(&totals) {
                        Some(amount) => strong title=[measure.exact(&totals)] { (amount) },
                        None => strong.faint { "Not recorded" },
                    }
                    small { (remark(measure)) }
                }
            }
        }
    }
}

/// Each row links to a page whose figures are the row's.
fn rankings(site: &Site, view: &View, activity: &Activity) -> Markup {
    let card = |noun, groups, unnamed: &str, link: &dyn Fn(&str) -> Link| {
        ranking::card(noun, groups, view.measure(), |name| match name {
            Some(name) => {
                html! { a href=[fits_in_url(name).then(|| link(name))] { bdi { (clipped(name)) } } }
            }
            None => html! { span.soft { (unnamed) } },
        })
    };
    let mut models = activity.by_model_of_any_provider();
    // Summaries and tools send no messages.
    models.retain(|(_, totals)| totals.messages > 0 || view.measure() != Measure::Messages);
    let project = |name: &str| {
        site.project(name)
            .with("days", &view.days)
            .with("measure", &view.measure)
            .with("whole", &view.whole)
    };
    html! {
        div.pair {
            (card("model", models, "Summaries and tools", &|model| view.sessions(site).with("model", model)))
            @match view.project() {
                Some(_) => (card("source", activity.by(GroupBy::Source), "", &|source| view.sessions(site).with("source", source))),
                None => (card("project", activity.by(GroupBy::Project), "No project", &project)),
            }
        }
    }
}
