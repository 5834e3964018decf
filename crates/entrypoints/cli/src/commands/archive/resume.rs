use std::path::PathBuf;

use session_hoarder::{Hoarder, Result, report};

use crate::{
    Exit,
    args::Download,
    commands::{
        downloading,
        start::{find, start},
    },
    output::Output,
};

#[derive(clap::Args)]
pub struct Args {
    /// A session id, a unique start or end of one, or a session file
    session: String,
    /// Continue in this working folder [default: the session's own]
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
    /// Restore the session if needed, then print the command without running it
    #[arg(long)]
    print: bool,
    #[command(flatten)]
    download: Download,
    /// More arguments for the agent
    #[arg(last = true, value_name = "ARGS")]
    rest: Vec<String>,
}

pub async fn run(hoarder: &Hoarder, args: Args, output: &Output) -> Result<Exit> {
    let prepare = async |hoarder: Hoarder| {
        let plan = hoarder.plan_resume(&args.session, args.cwd.as_deref()).await?;
        plan.folder()?;
        let advice = "Install it, or use --print to get the command";
        let program = (!args.print).then(|| find(&plan.program, advice)).transpose()?;
        Ok((hoarder.resume(plan).await?, program))
    };
    let (mut resume, program) = downloading(hoarder, args.download, prepare).await?;
    resume.commands.last_mut().into_iter().for_each(|agent| agent.extend(args.rest.clone()));
    resume.advice.iter().for_each(|advice| output.note(advice));
    if let Some(program) = program {
        return start(&program, &resume.commands, resume.folder.as_deref());
    }
    let line = resume.line()?;
    output.report(|| report::Resume::of(&resume, line.clone()), vec![line.clone()])?;
    Ok(Exit::Done)
}
