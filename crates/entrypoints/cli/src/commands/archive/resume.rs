use std::{
    io,
    path::{Path, PathBuf},
    process::Command,
};

use session_hoarder::{Error, Hoarder, Result, Resume, report};

use crate::{Exit, args::Download, commands::downloading, output::Output};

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
        // Looked up from here, since the session's folder may hold a program of that name.
        let program = (!args.print).then(|| find(&plan.program)).transpose()?;
        Ok((hoarder.resume(plan).await?, program))
    };
    let (mut resume, program) = downloading(hoarder, args.download, prepare).await?;
    resume.commands.last_mut().into_iter().for_each(|agent| agent.extend(args.rest.clone()));
    resume.advice.iter().for_each(|advice| output.note(advice));
    if let Some(program) = program {
        return start(&program, &resume);
    }
    let line = resume.line()?;
    output.report(|| report::Resume::of(&resume, line.clone()), vec![line.clone()])?;
    Ok(Exit::Done)
}

fn find(program: &str) -> Result<PathBuf> {
    let found = which::which(program).ok().and_then(|path| std::path::absolute(path).ok());
    let advice = "Install it, or use --print to get the command";
    found.ok_or_else(|| Error::Refused(format!("`{program}` is not on PATH. {advice}")))
}

/// The agent takes the place of this process, and so gets its terminal, its signals and its exit status.
fn start(program: &Path, resume: &Resume) -> Result<Exit> {
    let mut commands = resume.commands.iter().peekable();
    while let Some(words) = commands.next() {
        let mut command = Command::new(program);
        command.args(&words[1..]);
        if let Some(folder) = &resume.folder {
            command.current_dir(folder).env("PWD", folder);
        }
        #[cfg(unix)]
        if commands.peek().is_none() {
            let cause = std::os::unix::process::CommandExt::exec(&mut command);
            return Err(Error::io("start", program)(cause));
        }
        let status = command.status().map_err(Error::io("start", program))?;
        if !status.success() {
            let cause = io::Error::other(format!("`{}` failed ({status})", words.join(" ")));
            return Err(Error::io("resume", &resume.path)(cause));
        }
    }
    Ok(Exit::Done)
}
