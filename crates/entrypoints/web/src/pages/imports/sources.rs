//! The supported agents, and the form that chooses which to archive.

use axum::{Form, extract::State, response::Redirect};
use maud::{Markup, html};
use session_hoarder::{
    Error, Hoarder, Listing, Provider, Settings, SourceStatus, Sources, words::count,
};

use crate::{failure::Result, layout::with_code, site::Site, words::when};

pub fn form(
    site: &Site,
    settings: &Settings,
    sources: &[SourceStatus],
    listing: &Listing,
    is_importing: bool,
    was_saved: bool,
) -> Markup {
    let is_auto = settings.sources.is_automatic();
    let modes = [
        ("auto", "Automatic", "Every supported agent that is installed, now or later", is_auto),
        ("custom", "Custom", "Only the agents that you tick", !is_auto),
    ];
    html! {
        form #sources .card method="post" action=(site.link("/imports/sources")) autocomplete="off" {
            fieldset {
                legend { h2 { "Sources" } }
                @for (value, name, meaning, is_chosen) in modes {
                    label { input type="radio" name="mode" value=(value) checked[is_chosen]; strong { (name) } span.soft { (meaning) } }
                }
            }
            div.source.heads aria-hidden="true" {
                span { "Agent" } span { "Folders" } span.figure { "Archived" } span.figure { "Last import" }
            }
            ul { @for source in sources { (row(site, source, listing, is_importing)) } }
            @if let Some(target) = settings.selected_target() {
                @let uploaded: Vec<_> = sources.iter().filter(|source| source.uploaded == Some(true)).map(|source| source.title).collect();
                p.notice #uploads {
                    "S3 is selected. "
                    @if !uploaded.is_empty() {
                        "The sessions of " (uploaded.join(" and ")) " are uploaded to " code { (target) } ". "
                    }
                    "Enabling or importing a source does not allow uploading it."
                    @for notice in sources.iter().filter(|source| source.installed || source.enabled).filter_map(SourceStatus::local_notice) {
                        br; (with_code(&notice)) "."
                    }
                }
            }
            footer {
                button aria-describedby=[settings.selected_target().map(|_| "uploads")] { "Save selection" }
                span #saving .soft role="status" {
                    @if was_saved { "Saved. " } "Switching a source off keeps its archived sessions."
                }
            }
        }
    }
}

fn row(site: &Site, source: &SourceStatus, listing: &Listing, is_importing: bool) -> Markup {
    let name = source.provider.as_str();
    let providers = listing.sessions.iter().map(|summary| &summary.session.provider);
    let sessions = providers.filter(|provider| **provider == source.provider).count();
    html! {
        li.source {
            span.agent {
                label {
                    input type="checkbox" name="source" value=(name) checked[source.enabled] data-installed[source.installed];
                    strong { (source.title) }
                }
                @if !source.installed { span.badge { "not installed" } }
            }
            span.folders { @for folder in &source.folders { span { (folder.display()) } } }
            // `data-live` marks what an import changes.
            span.figure.archived data-live {
                @if sessions > 0 {
                    a href=(site.link("/").with("source", name)) { (count(sessions as u64, "session")) }
                } @else { span.faint { "No sessions" } }
            }
            span.figure.last data-live {
                @match source.last_import {
                    Some(time) => (when(time)),
                    None => span.faint { @if sessions > 0 { "Not recorded" } @else { "Never" } },
                }
            }
            @if source.installed {
                @let verb = if source.enabled { "Import" } else { "Import once" };
                button form="import" name="source" value=(name) data-starts disabled[is_importing] aria-label={ (verb) " from " (source.title) } { (verb) }
            }
        }
    }
}

pub async fn choose(
    State(site): State<Site>,
    Form(fields): Form<Vec<(String, String)>>,
) -> Result<Redirect> {
    let values =
        |name| fields.iter().filter(move |field| field.0 == name).map(|field| field.1.as_str());
    let ticked = |provider: &Provider| values("source").any(|name| name == provider.as_str());
    let (on, off) = Hoarder::providers().into_iter().partition(ticked);
    let hoarder = &site.hoarder;
    match (values("mode").next(), hoarder.current_settings().await?.sources) {
        (Some("auto"), _) => hoarder.set_sources(Sources::Auto).await?,
        (Some("custom"), Sources::Unset | Sources::Auto) => {
            hoarder.set_sources(Sources::Listed(on)).await?;
        }
        // Switching keeps the names in the list that only a newer Hoarder knows.
        (Some("custom"), Sources::Listed(_)) => {
            hoarder.switch_sources(off, false).await?;
            hoarder.switch_sources(on, true).await?;
        }
        _ => return Err(Error::Refused("choose Automatic or Custom".into()).into()),
    }
    Ok(Redirect::to(&site.link("/imports").with("saved", 1).to_string()))
}
