//! What a project's page has below its charts: its latest sessions, its files and its folders.

use maud::{Markup, html};
use session_hoarder::{
    Browse, ChangedFile, ProjectFiles,
    words::{count, number},
};

use super::view::View;
use crate::{
    failure::Result,
    pages::{history, sessions::rows},
    site::{Link, Site, fits_in_url},
    words::clipped,
};

const SESSIONS: usize = 8;
/// How many files or folders are shown at first, and at most.
const FIRST: usize = 8;
const MOST: usize = 100;

pub async fn sessions(site: &Site, view: &View) -> Result<Markup> {
    let since = view.days().map(|days| days.start());
    let browse =
        Browse { project: Some(view.name.clone()), since, limit: SESSIONS, ..Browse::default() };
    site.prepare_index().await;
    let found = site.hoarder.browse(browse).await?;
    Ok(html! {
        @if !found.sessions.is_empty() {
            header.above {
                h2 { "Latest sessions" }
                a href=(view.sessions(site)) { "List all " (number(found.totals.sessions)) }
            }
            (rows::table(site, &found.sessions))
        }
    })
}

pub async fn files(site: &Site, view: &View) -> Result<Markup> {
    site.prepare_index().await;
    let ProjectFiles { folders, root, files } =
        site.hoarder.project_files(view.name.clone()).await?;
    let Some(root) =
        root.map(|root| root.to_string_lossy().into_owned()).filter(|root| fits_in_url(root))
    else {
        return Ok(html! {});
    };
    let file = |ChangedFile { path, sessions }: &ChangedFile| {
        let path = path.to_string_lossy();
        row(&path, site.link("/history").with("target", &path).with("folder", &root), *sessions)
    };
    let folder = |(folder, sessions): &(String, usize)| {
        row(folder, site.link("/").with("project", &view.name).with("folder", folder), *sessions)
    };
    Ok(html! {
        div.pair {
            section.card.paths aria-label="Files" {
                header { h2 { "Most changed files, of all time" } }
                @if files.is_empty() { p.soft { "No change to a file was recorded." } }
                (list(&files, file))
                (history::form(site, "", &root))
            }
            section.card.paths aria-label="Folders" {
                header { h2 { "Folders" } }
                (list(&folders, folder))
                p.aside { a href=(site.link("/secrets").with("project", &view.name)) { "Look for secrets" } " in this project’s sessions." }
            }
        }
    })
}

fn row(path: &str, link: Link, sessions: usize) -> Markup {
    html! {
        li {
            a href=[fits_in_url(path).then_some(link)] title=(clipped(path)) { bdi { (clipped(path)) } }
            span.figure.soft { (count(sessions as u64, "session")) }
        }
    }
}

fn list<T>(all: &[T], row: impl Fn(&T) -> Markup) -> Markup {
    let (first, rest) = all[..all.len().min(MOST)].split_at(FIRST.min(all.len()));
    html! {
        ol { @for item in first { (row(item)) } }
        @if !rest.is_empty() {
            details {
                summary { (rest.len()) " more" @if all.len() > MOST { ", of " (number(all.len())) } }
                ol { @for item in rest { (row(item)) } }
            }
        }
    }
}
