//! One measure over time. Positions are percentages, so that it fits any width and no text stretches.

use maud::{Markup, html};
use session_hoarder::Totals;

use super::{
    measure::{Measure, in_words},
    periods::Timeline,
};

/// The height of the tallest bar that there can be, in pixels.
const HEIGHT: f64 = 180.0;
const MOST_TICKS: usize = 4;
const MOST_DATES: usize = 7;

pub fn card(timeline: &Timeline, measure: Measure) -> Markup {
    let Timeline { period, columns, outside } = timeline;
    let title = format!("{} by {}", measure.title(), period.name());
    let values = columns.iter().filter_map(|(_, totals)| measure.of(totals));
    let most = values.fold(0.0, f64::max);
    let step = round_step(most / MOST_TICKS as f64, measure.unit());
    let ticks = (most / step).ceil().max(1.0);
    let height = |value: f64| value / (ticks * step) * HEIGHT;
    let across =
        |columns_before: f64| format!("{:.3}%", columns_before * 100.0 / columns.len() as f64);
    let latest = columns.iter().rposition(|(_, totals)| totals.sessions > 0).unwrap_or(0);
    let words =
        |(day, totals): &(_, Totals)| format!("{}: {}", period.label(*day), in_words(totals));
    let between_dates = columns.len().div_ceil(MOST_DATES);
    // One that is centred too near the end would stick out.
    let dated = columns.iter().enumerate().take(columns.len() - between_dates / 2);
    html! {
        section.card.timeline {
            header { h2 { (title) } p.readout aria-hidden="true" { (columns.get(latest).map(words).unwrap_or_default()) } }
            svg width="100%" height=(HEIGHT + 24.0) role="group" aria-label={ (title) ". The arrow keys move through it" } {
                g aria-hidden="true" {
                    @for tick in 0..=ticks as u8 {
                        @let value = f64::from(tick) * step;
                        @let y = (HEIGHT - height(value)).round() + 0.5;
                        line x1="0" x2="100%" y1=(y) y2=(y) {}
                        text.amount x="-8" y=(y + 4.0) { (measure.tick(value)) }
                    }
                    @for (index, (day, _)) in dated.skip(between_dates / 2).step_by(between_dates) {
                        text.date x=(across(index as f64 + 0.5)) y=(HEIGHT + 19.0) { (period.tick(*day)) }
                    }
                }
                @for (index, column @ (_, totals)) in columns.iter().enumerate() {
                    g.column role="img" tabindex=(if index == latest { 0 } else { -1 }) {
                        title { (words(column)) }
                        rect.reach x=(across(index as f64)) width=(across(1.0)) height=(HEIGHT) {}
                        @if totals.sessions > 0 {
                            @let value = measure.of(totals);
                            @let tall = value.map_or(3.0, |value| height(value).max(1.5));
                            rect.value.unrecorded[value.is_none()] x=(across(index as f64 + 0.14)) width=(across(0.72))
                                y=(format!("{:.1}", HEIGHT - tall)) height=(format!("{tall:.1}")) rx="1.5" {}
                        }
                    }
                }
            }
            @if columns.iter().any(|(_, totals)| totals.sessions > 0 && measure.of(totals).is_none()) {
                p.aside { "A grey mark is a " (period.name()) " that had activity, but no recorded value." }
            }
            @if let Some(outside) = outside { p.aside { "Not drawn, because the date is missing or in the future: " (in_words(outside)) } }
            (table(timeline))
        }
    }
}

/// The smallest of 1, 2, 5, 10, 20… times `unit` that is at least `least`.
fn round_step(least: f64, unit: f64) -> f64 {
    let least = (least / unit).max(1.0);
    let power = 10_f64.powf(least.log10().floor());
    let factor = [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= least);
    factor.unwrap_or(10.0) * power * unit
}

fn table(Timeline { period, columns, .. }: &Timeline) -> Markup {
    html! {
        details {
            summary { "Show as a table" }
            div.scroller tabindex="0" {
                table {
                    thead { tr {
                        th scope="col" { (period.name()) }
                        @for measure in Measure::ALL { th.figure scope="col" { (measure.title()) } }
                    } }
                    tbody {
                        @for (day, totals) in columns.iter().rev().filter(|(_, totals)| totals.sessions > 0) {
                            tr {
                                th scope="row" { (period.label(*day)) }
                                @for measure in Measure::ALL {
                                    td.figure { (measure.exact(totals).as_deref().unwrap_or("not recorded")) }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}
