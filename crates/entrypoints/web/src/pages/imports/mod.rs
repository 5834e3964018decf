//! The page on which the user chooses sources and starts imports.

mod importer;
mod report;
mod sources;

use axum::{
    Extension, Form, Router,
    extract::{Query, State},
    response::Redirect,
    routing::{get, post},
};
use importer::{Importer, Stage};
use maud::{Markup, html};
use serde::Deserialize;
use session_hoarder::{Provider, SessionFilter, words::number};

use crate::{
    failure::Result,
    layout::{Frame, with_code},
    site::Site,
};

pub fn routes() -> Router<Site> {
    let poll = async |Extension(importer): Extension<Importer>| progress(&importer.stage());
    Router::new()
        .route("/imports", get(page).post(start))
        .route("/imports/progress", get(poll))
        .route("/imports/sources", post(sources::choose))
        .layer(Extension(Importer::default()))
}

#[derive(Deserialize)]
struct PageQuery {
    /// The choice of sources has just been saved.
    saved: Option<String>,
}

async fn page(
    State(site): State<Site>,
    Extension(importer): Extension<Importer>,
    Query(query): Query<PageQuery>,
) -> Result<Markup> {
    // Read first, so that the counts beside a finished import are from after it.
    let stage = importer.stage();
    let is_running = matches!(stage, Stage::Running(_));
    let hoarder = &site.hoarder;
    let (settings, sources, listing) = tokio::try_join!(
        hoarder.current_settings(),
        hoarder.sources(),
        hoarder.sessions(SessionFilter::default())
    )?;
    let content = html! {
        div.imports {
            header {
                h1 { "Imports" }
                form #import method="post" action=(site.link("/imports")) {
                    button.primary data-starts disabled[is_running] { "Import now" }
                }
            }
            @if !settings.enabled {
                p.notice.bad { (with_code("Archiving is off, so nothing is imported. Run `hoarder config set enabled true`.")) }
            }
            @for problem in &settings.problems { p.notice { (with_code(&problem.to_string())) } }
            div #progress aria-live="polite" data-from=(site.link("/imports/progress")) { (progress(&stage)) }
            (sources::form(&site, &settings, &sources, &listing, is_running, query.saved.is_some()))
            p.aside { (with_code("`hoarder watch` keeps the enabled sources current. So does Pi’s extension, but it archives only Pi’s sessions until you save a selection. `hoarder import PATH` reads any other folder.")) }
        }
    };
    Ok(Frame { title: "Imports", tab: "/imports", script: Some("imports.js") }
        .wrap(&site, &content))
}

#[derive(Deserialize)]
struct Start {
    /// The one source to read, even if it is off.
    source: Option<Provider>,
}

async fn start(
    State(site): State<Site>,
    Extension(importer): Extension<Importer>,
    Form(Start { source }): Form<Start>,
) -> Redirect {
    importer.start(&site, source);
    Redirect::to(&site.link("/imports").to_string())
}

fn progress(stage: &Stage) -> Markup {
    html! {
        @match stage {
            Stage::Idle => {},
            Stage::Ended(report) => (report),
            Stage::Running(progress) => section.card.running {
                header {
                    h2 { "Importing…" }
                    span.figure.soft aria-hidden="true" {
                        @match progress {
                            None => "Looking for sessions",
                            Some(files) if files.done == files.total => "Indexing",
                            Some(files) => { (number(files.done)) " of " (number(files.total)) },
                        }
                    }
                }
                @let counted = progress.filter(|files| files.done < files.total);
                progress aria-label="Import" value=[counted.map(|files| files.done)] max=[counted.map(|files| files.total)] {}
                p.aside { "It continues if you close this page." noscript { " Reload to see its progress." } }
            },
        }
    }
}
