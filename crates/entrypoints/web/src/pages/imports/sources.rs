//! The sources, and the form that chooses which agents to archive.

use axum::{Form, extract::State, response::Redirect};
use maud::{Markup, html};
use serde::Deserialize;
use session_hoarder::{
    Error, Listing, Settings, SourceStatus, Sources,
    report::{each, listed},
    words::count,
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
    let sessions = |source: &SourceStatus| {
        listing.sessions.iter().filter(|it| it.session.provider == source.provider).count()
    };
    let in_use =
        |source: &&SourceStatus| source.installed || source.enabled || sessions(source) > 0;
    let (exports, agents): (Vec<_>, Vec<_>) = sources.iter().partition(|source| source.export);
    let (present, absent): (Vec<_>, Vec<_>) = agents.into_iter().partition(in_use);
    let rows = |sources: &[&SourceStatus]| {
        html! { @for source in sources { (row(site, source, sessions(source), is_importing)) } }
    };
    let enabled = sources.iter().filter(|source| source.enabled).map(|it| it.provider.as_str());
    html! {
        form #sources .card method="post" action=(site.link("/imports/sources")) autocomplete="off" {
            input type="hidden" name="shown" value=(selection(if is_auto { "auto" } else { "custom" }, enabled));
            fieldset {
                legend { h2 { "Sources" } }
                @for (value, name, meaning, is_chosen) in modes {
                    label { input type="radio" name="mode" value=(value) checked[is_chosen]; strong { (name) } span.soft { (meaning) } }
                }
            }
            div.source.heads aria-hidden="true" {
                span { "Source" } span { "Folders" } span.figure { "Archived" } span.figure { "Last import" }
            }
            ul { (rows(&present)) }
            ul data-live="exports" { (rows(&exports.iter().copied().filter(in_use).collect::<Vec<_>>())) }
            @if !absent.is_empty() {
                details {
                    summary { "Not installed: " (each(&absent, |source| source.title).join(", ")) }
                    ul { (rows(&absent)) }
                }
            }
            p #exports .soft {
                "“Import export…” reads what you downloaded from " (listed(&each(&exports, |source| source.title)))
                ": a ZIP, JSON or HTML file of up to 10 GB."
            }
            @if let Some(target) = settings.selected_target() {
                @let uploaded: Vec<_> = sources.iter().filter(|source| source.uploaded == Some(true)).map(|source| source.title).collect();
                p.notice #uploads data-live="uploads" {
                    "S3 is selected. "
                    @if !uploaded.is_empty() {
                        "The sessions of " (listed(&uploaded)) " are uploaded to " code { (target) } ". "
                    }
                    "Enabling or importing a source does not allow uploading it."
                    @for notice in sources.iter().filter(in_use).filter_map(SourceStatus::local_notice) {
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

fn row(site: &Site, source: &SourceStatus, sessions: usize, is_importing: bool) -> Markup {
    let name = source.provider.as_str();
    html! {
        li.source {
            span.agent {
                @if source.export {
                    strong { (source.title) }
                    span.badge { "export" }
                } @else {
                    label {
                        input type="checkbox" name="source" value=(name) checked[source.enabled] data-installed[source.installed];
                        strong { (source.title) }
                    }
                    @if !source.installed { span.badge { "not installed" } }
                }
            }
            span.folders { @for folder in &source.folders { span { (folder.display()) } } }
            // `data-live` marks what an import changes.
            span.figure.archived data-live={ "archived-" (name) } {
                @if sessions > 0 {
                    a href=(site.link("/").with("source", name)) { (count(sessions as u64, "session")) }
                } @else { span.faint { "No sessions" } }
            }
            span.figure.last data-live={ "last-" (name) } {
                @match source.last_import {
                    Some(time) => (when(time)),
                    None => span.faint { @if sessions > 0 { "Not recorded" } @else { "Never" } },
                }
            }
            @if source.installed {
                @let verb = if source.enabled { "Import" } else { "Import once" };
                button formaction=(site.link("/imports")) name="only" value=(name) data-starts disabled[is_importing] aria-label={ (verb) " from " (source.title) } { (verb) }
            }
        }
    }
}

/// A choice of sources as one text, by which a changed form is told from the one that was shown.
fn selection<'a>(mode: &'a str, ticked: impl Iterator<Item = &'a str>) -> String {
    let mut names: Vec<_> = ticked.filter(|_| mode != "auto").collect();
    names.sort_unstable();
    format!("{mode}:{}", names.join(","))
}

#[derive(Deserialize)]
#[serde(transparent)]
pub struct Fields(Vec<(String, String)>);

impl Fields {
    pub fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |field| field.0 == name).map(|field| field.1.as_str())
    }

    pub fn is_changed(&self) -> bool {
        let shown = self.values("shown").next().zip(self.values("mode").next());
        shown.is_some_and(|(shown, mode)| shown != selection(mode, self.values("source")))
    }
}

pub async fn choose(State(site): State<Site>, Form(fields): Form<Fields>) -> Result<Redirect> {
    save(&site, &fields).await?;
    Ok(Redirect::to(&site.link("/imports").with("saved", 1).to_string()))
}

pub async fn save(site: &Site, fields: &Fields) -> Result<()> {
    let hoarder = &site.hoarder;
    let agents = hoarder.sources().await?.into_iter().filter(|source| !source.export);
    let (on, off) = agents
        .map(|source| source.provider)
        .partition(|provider| fields.values("source").any(|name| name == provider.as_str()));
    let mode = fields.values("mode").next();
    match (mode, hoarder.current_settings().await?.sources) {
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
    Ok(())
}
