//! The archive at a glance. Each part is fetched by itself, so that a slow one holds up no other.

mod activity;
mod chart;
mod health;
mod measure;
mod memories;
mod periods;
mod ranking;
mod space;
mod view;

use axum::{
    Router,
    extract::{Query, State},
    routing::get,
};
use maud::{Markup, html};
use view::View;

use crate::{failure::Result, layout::Frame, site::Site};

pub fn routes() -> Router<Site> {
    let activity = async |State(site), Query(view)| activity::part(&site, &view).await;
    let memories = async |State(site), Query(view)| memories::part(&site, &view).await;
    Router::new()
        .route("/overview", get(page))
        .route("/overview/activity", get(activity))
        .route("/overview/archive", get(async |State(site)| archive(&site).await))
        .route("/overview/memories", get(memories))
}

async fn page(State(site): State<Site>, Query(view): Query<View>) -> Result<Markup> {
    let [activity, archive, memories] = if view.is_whole() {
        let parts = tokio::try_join!(
            activity::part(&site, &view),
            archive(&site),
            memories::part(&site, &view)
        )?;
        parts.into()
    } else {
        ["Adding up the sessions…", "Checking the archive…", "Recalling…"]
            .map(|doing| html! { p.waiting { (doing) } })
    };
    let content = html! {
        div.overview {
            h1 { "Overview" }
            @if !view.is_whole() {
                noscript { p.notice { "Scripts are off. " a href=(view.link(&site).with("whole", 1)) { "Load the whole page at once" } "." } }
            }
            // `data-part` names the parameters that a part depends on.
            div #activity data-part="days measure" { (activity) }
            div #archive data-part="" { (archive) }
            section.card.memories aria-labelledby="memories-title" {
                header { h2 #memories-title { "Memories" } (memories::form(&site, &view)) }
                div #memories data-part="q type page" { (memories) }
            }
        }
    };
    Ok(Frame { title: "Overview", tab: "/overview", scripts: &["overview.js"] }
        .wrap(&site, &content))
}

async fn archive(site: &Site) -> Result<Markup> {
    let hoarder = &site.hoarder;
    let (status, settings, sources) =
        tokio::try_join!(hoarder.status(), hoarder.current_settings(), hoarder.sources())?;
    let health = health::card(site, &status, &settings, &sources);
    Ok(html! { div.pair { (health) (space::card(site, &status)) } })
}
