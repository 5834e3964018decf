//! Archived content that is sent without a page: a revision, an image, a command's full output, an entry's text.

mod stream;

use std::io::Write;

use axum::{
    Router,
    body::Body as Stream,
    http::header::{CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_TYPE, HeaderName},
    response::IntoResponse,
    routing::get,
};
use maud::Markup;
use session_hoarder::{Block, Body, Error, Revision, SessionId, Sidecar};
use stream::{Pipe, Readable, streamed};

use super::{
    folds::IMAGE_TYPES,
    no_such,
    text::{Highlighter, plain},
    tools::{MAX_OUTPUT_BYTES, value_text},
    view::{SessionRequest, View},
};
use crate::{failure::Result, site::Site};

const PLAIN: &str = "text/plain; charset=utf-8";

pub fn routes() -> Router<Site> {
    Router::new()
        .route("/session/full", get(full_output))
        .route("/session/download", get(revision))
        .route("/session/image", get(image))
        .route("/session/output", get(output))
        .route("/session/output/exact", get(exact_output))
        .route("/session/text", get(text))
}

/// The exact bytes of a revision. It does not read the conversation, so it works where that fails.
async fn revision(request: SessionRequest) -> Result<impl IntoResponse> {
    let (hoarder, name) = (request.hoarder(), request.address.id.clone());
    let catalog = hoarder.catalog(&name).await?;
    let revision = request.address.revision.and_then(|number| catalog.revision(number));
    let &Revision { number, bytes, .. } = revision.ok_or_else(|| no_such("revision"))?;
    let body = streamed(|out| async move { hoarder.cat(&name, Some(number), out).await.map(drop) });
    let body = body.await.map_err(|error| request.failure(error))?;
    Ok((exactly(catalog.session(), &format!("-r{number}.jsonl"), bytes), body))
}

/// The headers of a download of archived bytes.
fn exactly(session: &SessionId, ending: &str, bytes: u64) -> [(HeaderName, String); 3] {
    [
        (CONTENT_TYPE, "application/octet-stream".into()),
        saved_as(session, ending),
        // This lets a browser detect an interrupted download.
        (CONTENT_LENGTH, bytes.to_string()),
    ]
}

/// The header that has a response saved in a file that is named after its session.
pub fn saved_as(session: &SessionId, ending: &str) -> (HeaderName, String) {
    let id = session.id.chars().take(100);
    let id: String =
        id.map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).collect();
    (CONTENT_DISPOSITION, format!("attachment; filename=\"{id}{ending}\""))
}

/// Serves only PNG, JPEG, GIF and WebP. The type comes from the bytes, not from the session.
async fn image(view: View) -> Result<impl IntoResponse> {
    let part = view.part()?;
    let image = part.block.and_then(|block| view.conversation().image(part.at, block));
    let image = image.ok_or_else(|| no_such("image"))?;
    let bytes = view.hoarder().image(&view.session.catalog, image).await;
    let bytes = bytes.map_err(|error| view.failure(error))?.unwrap_or_default();
    let [png, jpeg, gif, webp] = IMAGE_TYPES;
    let kind = match bytes[..] {
        [0x89, b'P', b'N', b'G', ..] => png,
        [0xff, 0xd8, 0xff, ..] => jpeg,
        [b'G', b'I', b'F', b'8', ..] => gif,
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => webp,
        _ => return Err(no_such("image")),
    };
    Ok(([(CONTENT_TYPE, kind)], bytes))
}

/// A sidecar as text to read, without terminal codes.
async fn output(view: View) -> Result<impl IntoResponse> {
    let sidecar = sidecar(&view)?;
    let bytes = sidecar.content.bytes();
    let body = streamed_sidecar(&view, sidecar, move |out| Readable::new(out, bytes)).await?;
    Ok(([(CONTENT_TYPE, PLAIN)], body))
}

async fn exact_output(view: View) -> Result<impl IntoResponse> {
    let (sidecar, ending) = (sidecar(&view)?, format!("-output-{}.log", view.part()?.at + 1));
    let headers = exactly(view.session.catalog.session(), &ending, sidecar.content.bytes());
    Ok((headers, streamed_sidecar(&view, sidecar, |out| out).await?))
}

async fn streamed_sidecar<W: Write + Send + 'static>(
    view: &View,
    sidecar: Sidecar,
    through: impl FnOnce(Pipe) -> W,
) -> Result<Stream> {
    let (hoarder, session) = (view.hoarder(), view.session.clone());
    let body = streamed(|out| {
        let out = through(out);
        async move { hoarder.write_sidecar(&session.catalog, sidecar, out).await.map(drop) }
    });
    body.await.map_err(|error| view.failure(error))
}

/// A sidecar as part of a page.
async fn full_output(view: View) -> Result<Markup> {
    let sidecar =
        Some(sidecar(&view)?).filter(|sidecar| sidecar.content.bytes() <= MAX_OUTPUT_BYTES);
    let sidecar = sidecar.ok_or_else(|| no_such("output"))?;
    let bytes = view.hoarder().write_sidecar(&view.session.catalog, sidecar, Vec::new()).await;
    let bytes = bytes.map_err(|error| match error {
        // A part of a page has no button to confirm with.
        Error::LargeDownload { .. } => {
            view.failure(error).hinting("To fetch it, open it as plain text")
        }
        error => view.failure(error),
    })?;
    view.render(move |_| Ok(Highlighter::off().code(&plain(&String::from_utf8_lossy(&bytes)), "")))
        .await
}

fn sidecar(view: &View) -> Result<Sidecar> {
    let entry = &view.step(view.part()?.at).entry;
    view.conversation().sidecar(entry).cloned().ok_or_else(|| no_such("output"))
}

/// The full text of something that a page cuts short.
async fn text(view: View) -> Result<impl IntoResponse> {
    view.render(|view| {
        let part = view.part()?;
        let step = view.step(part.at);
        let blocks = step.entry.content().iter().enumerate();
        let blocks = blocks.filter(|(index, _)| part.block.is_none_or(|wanted| wanted == *index));
        let mut texts: Vec<_> = blocks.filter_map(|(_, block)| text_of(block)).collect();
        match &step.entry.body {
            Body::System { sections, .. } => {
                texts.extend(sections.iter().filter_map(|(_, text)| text.clone()));
            }
            Body::ContextEdit { replacement, .. } => {
                texts.extend(replacement.as_deref().map(Block::text_of));
            }
            _ if texts.is_empty() => {
                texts.push(step.raw.clone().unwrap_or_else(|| step.entry.text()));
            }
            _ => {}
        }
        Ok(([(CONTENT_TYPE, PLAIN)], plain(&texts.join("\n\n")).into_owned()))
    })
    .await
}

fn text_of(block: &Block) -> Option<String> {
    Some(match block {
        Block::Text { text } | Block::Injected { text } | Block::Thinking { text } => text.clone(),
        Block::ToolCall(call) => match call.arguments.as_object() {
            Some(fields) => fields
                .iter()
                .map(|(name, value)| format!("{name}:\n{}\n\n", value_text(value)))
                .collect(),
            None => value_text(&call.arguments),
        },
        _ => return None,
    })
}
