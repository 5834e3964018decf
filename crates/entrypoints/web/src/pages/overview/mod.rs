//! The archive, or one project, at a glance. Each part is fetched by itself, so that a slow one holds
//! up no other.

mod activity;
mod chart;
mod health;
mod measure;
mod memories;
mod periods;
mod project;
mod ranking;
mod space;
mod view;

use axum::{
    Router,
    extract::{Path, Query, State},
    routing::get,
};
use maud::{Markup, html};
use view::View;

use crate::{
    failure::{Failure, Result},
    layout::Frame,
    site::Site,
    words::clipped,
};

pub fn routes() -> Router<Site> {
    let part =
        async |State(site), Path(id): Path<String>, Query(view)| part(&site, &id, &view).await;
    Router::new()
        .route("/overview", get(page))
        .route("/project", get(page))
        .route("/overview/{part}", get(part))
}

async fn page(State(site): State<Site>, Query(view): Query<View>) -> Result<Markup> {
    // `data-part` names the parameters that a part depends on.
    let place = async |id, parameters: &str, doing: &str| -> Result<Markup> {
        let content = match view.is_whole() {
            true => part(&site, id, &view).await?,
            false => html! { p.waiting { (doing) } },
        };
        Ok(html! { div id=(id) data-part=(parameters) { (content) } })
    };
    let title = view.project().map_or("Overview".into(), clipped);
    let content = html! {
        div.overview {
            h1 { bdi { (title) } }
            @if !view.is_whole() {
                noscript { p.notice { "Scripts are off. " a href=(view.link(&site).with("whole", 1)) { "Load the whole page at once" } "." } }
            }
            (place("activity", "name days measure", "Adding up the sessions…").await?)
            @if view.project().is_some() {
                (place("latest", "name days", "Listing the sessions…").await?)
                (place("files", "name", "Listing the files…").await?)
            } @else {
                (place("archive", "", "Checking the archive…").await?)
            }
            section.card.memories aria-labelledby="memories-title" {
                header { h2 #memories-title { "Memories" } (memories::form(&site, &view)) }
                (place("memories", "name q type page", "Recalling…").await?)
            }
        }
    };
    Ok(Frame { title: &title, tab: "/overview", scripts: &["overview.js"] }.wrap(&site, &content))
}

async fn part(site: &Site, id: &str, view: &View) -> Result<Markup> {
    match id {
        "activity" => activity::part(site, view).await,
        "archive" => archive(site).await,
        "latest" => project::sessions(site, view).await,
        "files" => project::files(site, view).await,
        "memories" => memories::part(site, view).await,
        _ => Err(Failure::not_found("the overview has no such part")),
    }
}

async fn archive(site: &Site) -> Result<Markup> {
    let hoarder = &site.hoarder;
    let (status, settings, sources) =
        tokio::try_join!(hoarder.status(), hoarder.current_settings(), hoarder.sources())?;
    let health = health::card(site, &status, &settings, &sources);
    Ok(html! { div.pair { (health) (space::card(site, &status)) } })
}
