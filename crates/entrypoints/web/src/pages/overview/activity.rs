//! Sessions, messages, tokens and cost in the chosen time, all from one reading of the index.

use jiff::{ToSpan, ZonedDateTime, civil::Date};
use maud::{Markup, html};
use session_hoarder::{
    Activity, GroupBy, Within,
    words::{cost_basis, count, number},
};

use super::{chart, measure::Measure, periods::Timeline, ranking, view::View};
use crate::{
    failure::Result,
    layout::{empty_state, import_advice},
    site::{Site, fits_in_url},
    words::{abbreviate, clipped, model_name},
};

const RANGES: [(Option<u16>, &str); 5] = [
    (Some(7), "7 days"),
    (Some(30), "30 days"),
    (Some(90), "90 days"),
    (Some(365), "Year"),
    (None, "All time"),
];

/// A younger archive is drawn over this many days, so that one day is not one wide bar.
const FEWEST_DAYS: u16 = 14;

pub async fn part(site: &Site, view: &View) -> Result<Markup> {
    site.prepare_index().await;
    let activity = site.hoarder.activity(Within::default()).await?;
    if activity.totals().sessions == 0 && !activity.incomplete {
        return Ok(empty_state("Nothing to chart yet", &import_advice(site)));
    }

    let today = ZonedDateTime::now().date();
    let first = today.saturating_sub((i32::from(view.days().unwrap_or(FEWEST_DAYS)) - 1).days());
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
                a data-state=(name) href=(other.link(site)) aria-current=[(days == view.days()).then_some("true")] { (name) }
            }
        }
    }
}

/// The totals, each of which chooses what the charts show.
fn tiles(site: &Site, view: &View, activity: &Activity) -> Markup {
    let totals = activity.totals();
    let sessions = count(totals.sessions as u64, "session");
    let remark = |measure| match measure {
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
        Measure::Cost => match activity.unpriced_sessions() {
            0 => cost_basis(&totals.cost),
            unpriced => format!("missing in {} of {sessions}", number(unpriced)),
        },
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

fn rankings(site: &Site, view: &View, activity: &Activity) -> Markup {
    let mut models = activity.by(GroupBy::Model);
    // Summaries and tools send no messages.
    models.retain(|(_, totals)| totals.messages > 0 || view.measure() != Measure::Messages);
    let model = |model: Option<&str>| match model {
        Some(model) => {
            let sessions = fits_in_url(model)
                .then(|| site.link("/").with("model", model).with("days", &view.days));
            let provider =
                model.strip_suffix(model_name(model)).unwrap_or_default().trim_end_matches('/');
            html! { a href=[sessions] { bdi { (clipped(model_name(model))) } } " " bdi.faint { (clipped(provider)) } }
        }
        None => html! { span.soft { "Summaries and tools" } },
    };
    let project = |project: Option<&str>| match project {
        Some(project) => html! { bdi { (clipped(project)) } },
        None => html! { span.soft { "No project" } },
    };
    html! {
        div.pair {
            (ranking::card("model", models, view.measure(), model))
            (ranking::card("project", activity.by(GroupBy::Project), view.measure(), project))
        }
    }
}
