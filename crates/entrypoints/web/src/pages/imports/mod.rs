//! The page on which the user chooses sources and starts imports.

mod export;
mod importer;
mod report;
mod sources;

use axum::{
    Extension, Form, Router,
    extract::{Query, State},
    response::Redirect,
    routing::{get, post},
};
use importer::{Importer, Stage, Step};
use maud::{Markup, html};
use serde::Deserialize;
use session_hoarder::{
    Error, Provider, SessionFilter,
    words::{number, size},
};

use crate::{
    failure::Result,
    layout::{Frame, with_code},
    site::Site,
};

pub fn routes() -> Router<Site> {
    let poll = async |Extension(importer): Extension<Importer>| progress(&importer.stage());
    Router::new()
        .route("/imports", get(page).post(start))
        .route("/imports/export", post(export::receive))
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
    let is_running = matches!(stage, Stage::Running(..));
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
                // Enter presses a form's first button, and should only save.
                button form="sources" hidden {}
                (export::button(&site, is_running))
                button.primary form="sources" formaction=(site.link("/imports")) data-starts disabled[is_running] { "Import now" }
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
    Ok(Frame { title: "Imports", tab: "/imports", scripts: &["imports.js"] }.wrap(&site, &content))
}

/// Saves a selection that the user has changed, and imports. The field `only` names the one source
/// to read, even if it is off.
async fn start(
    State(site): State<Site>,
    Extension(importer): Extension<Importer>,
    Form(fields): Form<sources::Fields>,
) -> Result<Redirect> {
    let only = fields.values("only").next().map(|name| {
        Provider::try_from(name.to_owned()).map_err(|_| Error::Refused("choose a source".into()))
    });
    let (only, mut page) = (only.transpose()?, site.link("/imports"));
    if fields.is_changed() {
        sources::save(&site, &fields).await?;
        page = page.with("saved", 1);
    }
    importer.start(&site, only);
    Ok(Redirect::to(&page.to_string()))
}

fn progress(stage: &Stage) -> Markup {
    match stage {
        Stage::Idle => html! {},
        Stage::Ended(report) => report.clone(),
        Stage::Running(export, step) => running(export.as_deref(), *step),
    }
}

fn running(export: Option<&str>, step: Step) -> Markup {
    let (figure, counted) = match step {
        Step::Receiving(done, total) => {
            (format!("Copying {} of {}", size(done), size(total)), Some((done, total)))
        }
        Step::Searching if export.is_some() => ("Looking for conversations".into(), None),
        Step::Searching => ("Looking for sessions".into(), None),
        Step::Archiving(files) if files.done == files.total => ("Indexing".into(), None),
        Step::Archiving(files) => (
            format!("{} of {}", number(files.done), number(files.total)),
            Some((files.done as u64, files.total as u64)),
        ),
    };
    html! {
        section.card.running {
            header {
                h2 { "Importing" @if let Some(name) = export { " " bdi { (name) } } "…" }
                span.figure.soft aria-hidden="true" { (figure) }
            }
            progress aria-label="Import" value=[counted.map(|it| it.0)] max=[counted.map(|it| it.1)] {}
            p.aside {
                @match step {
                    Step::Receiving(..) => "Keep this page open until the file is copied.",
                    _ => "It continues if you close this page.",
                }
                noscript { " Reload to see its progress." }
            }
        }
    }
}
