use serde_json::json;
use session_hoarder::{CompactOptions, Cut, Hoarder, Result, report};

use super::downloading;
use crate::{Exit, args::Download, output::Output};

#[derive(clap::Args)]
pub struct Args {
    /// A session id, a unique start or end of one, or a session file
    session: String,
    /// Leave the last N user turns out of the summary
    #[arg(long, value_name = "N", default_value_t = 0)]
    keep: usize,
    /// The summary's maximum size [default: 4096]
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
    #[command(flatten)]
    download: Download,
}

pub async fn run(hoarder: &Hoarder, args: Args, output: &Output) -> Result<Exit> {
    let options =
        CompactOptions { cut: Cut::KeepTurns(args.keep), leaf: None, budget: args.budget };
    let compact = async |hoarder: Hoarder| hoarder.compact(&args.session, options.clone()).await;
    let Some(done) = downloading(hoarder, args.download, compact).await? else {
        output.note(match args.keep {
            0 => "nothing to compact: the session has no messages".into(),
            keep => format!("nothing to compact: --keep {keep} covers the whole conversation"),
        });
        output.report(|| json!({ "summary": null, "firstKeptEntryId": null }), Vec::new())?;
        return Ok(Exit::Negative);
    };
    let json = || report::Compaction::of(&done);
    output.report(json, done.summary.lines().map(str::to_owned).collect())?;
    Ok(Exit::Done)
}
