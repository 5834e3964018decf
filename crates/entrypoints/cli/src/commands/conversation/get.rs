use std::io::{self, Write};

use serde_json::json;
use session_hoarder::{
    Catalog, Error, Hoarder, Result, WholeEntry,
    report::{
        self,
        text::{Part, labels, parts, speaker},
    },
};

use crate::{
    Exit,
    args::Download,
    commands::{downloading, worst},
    output::{Output, safe, size},
};

#[derive(clap::Args)]
pub struct Args {
    /// A session id, a unique start or end of one, or a session file
    session: String,
    /// The entries' ids, or unique starts of them
    #[arg(required = true, value_name = "ENTRY")]
    entries: Vec<String>,
    #[command(flatten)]
    download: Download,
}

pub async fn run(hoarder: &Hoarder, args: Args, output: &Output) -> Result<Exit> {
    let get = async |hoarder: Hoarder| hoarder.entries(&args.session, &args.entries).await;
    let entries = downloading(hoarder, args.download, get).await?;
    let (catalog, mut errors) = (hoarder.catalog(&args.session).await?, Vec::new());
    for (index, whole) in entries.iter().enumerate() {
        let error = if output.is_json() {
            output.print(if index == 0 { "[" } else { ",\n" })?;
            as_json(hoarder, &catalog, whole, output).await?
        } else {
            output.print(if index == 0 { "" } else { "\n" })?;
            as_text(hoarder, &catalog, whole, output).await?
        };
        match error {
            Some(error @ Error::Output(_)) => return Err(error),
            error => errors.extend(error),
        }
    }
    output.print(if output.is_json() { "]\n" } else { "" })?;
    output.errors(&errors);
    Ok(worst(&errors))
}

/// Gives the reason if the sidecar could not be read to its end.
async fn as_text(
    hoarder: &Hoarder,
    catalog: &Catalog,
    whole: &WholeEntry,
    output: &Output,
) -> Result<Option<Error>> {
    let (entry, parts) = (&whole.entry, parts(&whole.entry));
    let mut lines =
        vec![safe(&format!("── {}  {}", speaker(entry), labels(entry, whole.standing)))];
    lines.extend(parts.is_empty().then(|| whole.raw.clone()));
    lines.extend(parts.into_iter().map(|part| match part {
        Part::Speech(text) | Part::Bulk(None, text) => text,
        Part::Bulk(Some(label), text) => format!("[{label}]\n{text}"),
        Part::Call(call) => format!("→ {} {:#}", call.name, call.arguments),
        Part::Remark(text) => format!("[{text}]"),
    }));
    lines.extend(match &whole.sidecar {
        Some(sidecar) => Some(format!("── full output, {}", size(sidecar.content.bytes()))),
        None => entry
            .sidecar()
            .map(|_| "[its full output was deleted before it could be archived]".into()),
    });
    output.print(&(lines.join("\n").replace("\r\n", "\n") + "\n"))?;
    let Some(sidecar) = whole.sidecar.clone() else { return Ok(None) };
    let written = hoarder.write_sidecar(catalog, sidecar, output.stream()).await;
    Ok(written.and_then(|mut out| out.finish_line().map_err(Error::Output)).err())
}

/// The sidecar's text is the last field, so that it can be streamed.
async fn as_json(
    hoarder: &Hoarder,
    catalog: &Catalog,
    whole: &WholeEntry,
    output: &Output,
) -> Result<Option<Error>> {
    let entry = &whole.entry;
    let fields = json!(report::WholeEntry::of(catalog, whole)).to_string();
    output.print(&format!("{},\"sidecar\":", &fields[..fields.len() - 1]))?;
    let Some(sidecar) = whole.sidecar.clone() else { return output.print("null}").map(|()| None) };
    let (name, bytes) = (json!(entry.sidecar()), sidecar.content.bytes());
    output.print(&format!("{{\"name\":{name},\"bytes\":{bytes},\"text\":\""))?;
    let written = hoarder.write_sidecar(catalog, sidecar, InString(Vec::new())).await;
    let error = written.and_then(|mut out| out.flush().map_err(Error::Output)).err();
    output.print(&format!("\",\"error\":{}}}}}", json!(error.as_ref().map(Error::explained))))?;
    Ok(error)
}

/// Writes bytes to stdout as the inside of a JSON string. It holds back a character that is cut.
struct InString(Vec<u8>);

impl Write for InString {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.extend_from_slice(bytes);
        let cut = self.0.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
        let held = self.0.split_off(self.0.len() - cut);
        self.flush()?;
        self.0 = held;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let quoted = safe(&json!(String::from_utf8_lossy(&self.0)).to_string());
        self.0.clear();
        io::stdout().write_all(&quoted.as_bytes()[1..quoted.len() - 1])
    }
}
