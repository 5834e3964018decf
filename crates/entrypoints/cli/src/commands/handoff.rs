use std::path::PathBuf;

use session_hoarder::{Error, HandoffOptions, Hoarder, Result, report};

use super::{
    downloading,
    start::{find, start},
};
use crate::{
    Exit,
    args::{Download, Source},
    output::Output,
};

#[derive(clap::Args)]
pub struct Args {
    /// A session id, a unique start or end of one, or a session file
    session: String,
    /// Start this agent on the brief. With --json, only print its command
    #[arg(long, value_name = "SOURCE")]
    to: Option<Source>,
    /// Continue in this working folder [default: the session's own]
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
    #[command(flatten)]
    download: Download,
    /// More arguments for the agent
    #[arg(last = true, value_name = "ARGS", requires = "to")]
    rest: Vec<String>,
}

pub async fn run(hoarder: &Hoarder, args: Args, output: &Output) -> Result<Exit> {
    let options = HandoffOptions { to: args.to.map(Into::into), cwd: args.cwd };
    let write = async |hoarder: Hoarder| hoarder.handoff(&args.session, options.clone()).await;
    let mut handoff = downloading(hoarder, args.download, write).await?;
    handoff.command.iter_mut().for_each(|command| command.extend(args.rest.clone()));
    let Some(command) = handoff.command.clone().filter(|_| !output.is_json()) else {
        let lines = handoff.text.lines().map(str::to_owned).collect();
        output.report(|| report::Handoff::of(&handoff), lines)?;
        return Ok(Exit::Done);
    };
    let folder = handoff.folder.ok_or_else(|| {
        let why = "the session has no folder on this machine. Name one with --cwd DIR";
        Error::Refused(why.into())
    })?;
    let program = find(&command[0], "Install it, or leave out --to to get the brief")?;
    start(&program, &[command], Some(&folder))
}
