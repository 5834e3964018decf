//! Models or projects, ranked by one measure.

use maud::{Markup, html};
use session_hoarder::Totals;

use super::measure::{Measure, in_words};
use crate::words::clipped;

/// How many rows are shown before the rest is asked for.
const SHOWN: usize = 6;

pub type Group = (Option<String>, Totals);

pub fn card(
    noun: &str,
    mut groups: Vec<Group>,
    measure: Measure,
    name: impl Fn(Option<&str>) -> Markup,
) -> Markup {
    let value = |(_, totals): &Group| measure.of(totals).unwrap_or(-1.0);
    groups.sort_by(|a, b| value(b).total_cmp(&value(a)));
    let most = groups.first().map_or(0.0, value).max(f64::MIN_POSITIVE);
    let rows = |groups: &[Group]| {
        html! {
            ol {
                @for group @ (named, totals) in groups {
                    li {
                        span.name title=[named.as_deref().map(clipped)] { (name(named.as_deref())) }
                        svg width="100%" height="18" role="img" tabindex="0" {
                            title { (in_words(totals)) }
                            @if value(group) > 0.0 {
                                rect.value y="5" height="8" rx="2" width=(format!("{:.2}%", (value(group) / most * 100.0).max(1.0))) {}
                            }
                        }
                        @match measure.brief(totals) {
                            Some(amount) => span.figure { (amount) },
                            None => span.figure.faint { "not recorded" },
                        }
                        span.exact aria-hidden="true" { (in_words(totals)) }
                    }
                }
            }
        }
    };
    let (first, rest) = groups.split_at(SHOWN.min(groups.len()));
    html! {
        section.card.ranking aria-label={ "By " (noun) } {
            header { h2 { (measure.title()) " by " (noun) } }
            @if groups.is_empty() { p.soft { "No " (noun) " was recorded in this period." } }
            (rows(first))
            @if !rest.is_empty() { details { summary { (rest.len()) " more" } (rows(rest)) } }
        }
    }
}
