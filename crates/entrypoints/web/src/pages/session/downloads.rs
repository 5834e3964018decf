//! Archived content that is sent unchanged: a revision, an image, a command's full output, an entry's text.

use std::io::{self, Write};

use axum::{
    Router,
    body::Body as Stream,
    http::header::{CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_TYPE},
    response::IntoResponse,
    routing::get,
};
use futures_util::{StreamExt, stream};
use maud::Markup;
use session_hoarder::{Block, Body, Error, Revision, Sidecar};
use tokio::sync::mpsc;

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
    let id = catalog.session().id.chars().take(100);
    let id: String =
        id.map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).collect();
    let headers = [
        (CONTENT_TYPE, "application/octet-stream".into()),
        (CONTENT_DISPOSITION, format!("attachment; filename=\"{id}-r{number}.jsonl\"")),
        // This lets a browser detect an interrupted download.
        (CONTENT_LENGTH, bytes.to_string()),
    ];
    Ok((headers, body))
}

/// Serves only PNG, JPEG, GIF and WebP. The type comes from the bytes, not from the session.
async fn image(view: View) -> Result<impl IntoResponse> {
    let part = view.part()?;
    let image = part.block.and_then(|block| view.conversation().image(part.at, block));
    let image = image.ok_or_else(|| no_such("image"))?;
    let bytes = view.site.hoarder.image(&view.session.catalog, image).await?.unwrap_or_default();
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

/// A sidecar, exactly.
async fn output(view: View) -> Result<impl IntoResponse> {
    let (hoarder, session, sidecar) = (view.hoarder(), view.session.clone(), sidecar(&view)?);
    let length = sidecar.content.bytes().to_string();
    let body = streamed(|out| async move {
        hoarder.write_sidecar(&session.catalog, sidecar, out).await.map(drop)
    });
    let body = body.await.map_err(|error| view.failure(error))?;
    Ok(([(CONTENT_TYPE, PLAIN.into()), (CONTENT_LENGTH, length)], body))
}

/// A sidecar as part of a page.
async fn full_output(view: View) -> Result<Markup> {
    let sidecar =
        Some(sidecar(&view)?).filter(|sidecar| sidecar.content.bytes() <= MAX_OUTPUT_BYTES);
    let sidecar = sidecar.ok_or_else(|| no_such("output"))?;
    let bytes = view.site.hoarder.write_sidecar(&view.session.catalog, sidecar, Vec::new()).await;
    let bytes = bytes.map_err(|error| view.failure(error))?;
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

/// Streams what `write` writes. A failure before the first byte is returned as an error.
async fn streamed<F>(write: impl FnOnce(Pipe) -> F) -> session_hoarder::Result<Stream>
where
    F: Future<Output = session_hoarder::Result<()>> + Send + 'static,
{
    let (sender, mut pieces) = mpsc::channel(4);
    let writing = write(Pipe(sender.clone()));
    tokio::spawn(async move {
        if let Err(error) = writing.await {
            drop(sender.send(Err(error)).await);
        }
    });
    let first = pieces.recv().await.transpose()?;
    let rest = stream::poll_fn(move |context| pieces.poll_recv(context));
    Ok(Stream::from_stream(stream::iter(first.map(Ok)).chain(rest)))
}

/// Blocks until the browser reads, so write to it only from a blocking thread.
struct Pipe(mpsc::Sender<std::result::Result<Vec<u8>, Error>>);

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.blocking_send(Ok(bytes.to_vec())).map_err(|_| io::ErrorKind::BrokenPipe)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
