//! Takes an export from the browser, and keeps it in a private temp file while it is imported.

use std::{
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, UNIX_EPOCH},
};

use axum::{
    Extension,
    body::{Body, HttpBody},
    extract::{Query, State},
    http::StatusCode,
};
use futures_util::StreamExt;
use maud::{Markup, PreEscaped, html};
use serde::Deserialize;
use session_hoarder::{Error, ImportOptions, Result};
use tempfile::TempDir;
use tokio::{task::spawn_blocking, time::timeout};

use super::{
    importer::{Importer, Step},
    report,
};
use crate::site::Site;

const MAX_BYTES: u64 = 10_000_000_000;
const TOO_LARGE: &str =
    "The file is larger than the limit of 10 GB. Unpack it, and import its files one at a time.";
/// How long a browser may send nothing. No other import can start meanwhile.
const PATIENCE: Duration = Duration::from_secs(60);

/// The button, which only the page's script can work, and so shows.
pub fn button(site: &Site, is_importing: bool) -> Markup {
    html! {
        button #pick hidden data-starts disabled[is_importing] aria-describedby="exports" { "Import export…" }
        input #export hidden type="file" accept=".zip,.json,.html" data-to=(site.link("/imports/export")) data-limit=(MAX_BYTES) data-too-large=(TOO_LARGE);
    }
}

#[derive(Deserialize)]
pub struct Picked {
    name: String,
    /// When the file was last written, in milliseconds since 1970. It dates a chat without times.
    modified: Option<u64>,
}

/// Answers when the file has arrived or failed to. The page's progress has the result.
pub async fn receive(
    State(site): State<Site>,
    Extension(importer): Extension<Importer>,
    Query(picked): Query<Picked>,
    body: Body,
) -> (StatusCode, &'static str) {
    let Some(total) = body.size_hint().exact() else {
        return (StatusCode::LENGTH_REQUIRED, "The request does not say how long the file is.");
    };
    if total > MAX_BYTES {
        return (StatusCode::PAYLOAD_TOO_LARGE, TOO_LARGE);
    }
    if Path::new(&picked.name).file_name() != Some(picked.name.as_ref()) {
        return (StatusCode::BAD_REQUEST, "That is not the name of a file.");
    }
    let (arrived, arrival) = tokio::sync::oneshot::channel::<()>();
    let (name, listener) = (picked.name.clone(), importer.clone());
    let started = importer.run(Some(name), Step::Receiving(0, total), async move {
        let copy =
            TempCopy::of(&picked, body, |done| listener.advance(Step::Receiving(done, total)));
        let copy = match copy.await {
            Ok(copy) => copy,
            Err(error) => return report::stopped(&error),
        };
        listener.advance(Step::Searching);
        drop(arrived);
        let options = ImportOptions { paths: vec![copy.path.clone()], since: None };
        let report = match listener.following(&site).import(options).await {
            Ok(import) => report::finished(&site, &import, Some(&picked.name)).await,
            Err(error) => report::stopped(&error),
        };
        copy.without_folder(&report)
    });
    if !started {
        return (StatusCode::CONFLICT, "Another import is running. Try again when it has ended.");
    }
    drop(arrival.await);
    (StatusCode::ACCEPTED, "")
}

/// The file under its own name, in a folder that is deleted when this is dropped.
struct TempCopy {
    folder: TempDir,
    path: PathBuf,
}

impl TempCopy {
    async fn of(picked: &Picked, body: Body, on_bytes: impl Fn(u64)) -> Result<Self> {
        let name = &picked.name;
        let unwritten = |cause: io::Error| {
            Error::Refused(format!(
                "{name} could not be copied to the temp folder: {cause}. `hoarder import FILE` \
                 reads it where it is"
            ))
        };
        let cut_short = || Error::Refused(format!("Only a part of {name} arrived. Pick it again"));

        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("hoarder-export-").tempdir().map_err(unwritten)?;
        let path = folder.path().join(name);
        let file = Arc::new(File::create_new(&path).map_err(unwritten)?);
        let (mut chunks, mut bytes) = (body.into_data_stream(), 0);
        while let Some(chunk) = timeout(PATIENCE, chunks.next()).await.map_err(|_| cut_short())? {
            let (chunk, file) = (chunk.map_err(|_| cut_short())?, file.clone());
            bytes += chunk.len() as u64;
            let written = spawn_blocking(move || (&*file).write_all(&chunk)).await;
            written.unwrap_or_else(|stop| Err(stop.into())).map_err(unwritten)?;
            on_bytes(bytes);
        }
        let modified = picked.modified.map(Duration::from_millis);
        if let Some(time) = modified.and_then(|since| UNIX_EPOCH.checked_add(since)) {
            file.set_modified(time).map_err(unwritten)?;
        }
        Ok(Self { folder, path })
    }

    /// A report that calls the file by its name alone, wherever a message has its path.
    fn without_folder(&self, report: &Markup) -> Markup {
        let folder = html! { (self.folder.path().join("").display()) };
        PreEscaped(report.0.replace(&folder.0, ""))
    }
}
