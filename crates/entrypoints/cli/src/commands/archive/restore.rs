use std::{
    collections::{BTreeMap, HashSet},
    path::PathBuf,
};

use session_hoarder::{
    Advice, Hoarder, Placement, Restoration, RestoreOptions, Restored, Result, report,
};

use crate::{
    Exit,
    args::Download,
    commands::{downloading, print_failures},
    output::{Output, count, with_progress},
};

#[derive(clap::Args)]
pub struct Args {
    /// A session id, a unique start or end of one, or a session file
    #[arg(required_unless_present = "all")]
    session: Option<String>,
    /// Restore every session
    #[arg(long, conflicts_with_all = ["session", "revision"])]
    all: bool,
    /// Use this revision [default: the latest that its agent can open]
    #[arg(long, value_name = "N")]
    revision: Option<u32>,
    /// Write into this folder
    #[arg(long, value_name = "DIR")]
    to: Option<PathBuf>,
    /// Restore it so that it can be resumed in this working folder
    #[arg(long, value_name = "DIR", conflicts_with_all = ["all", "to"])]
    cwd: Option<PathBuf>,
    /// Restore the intact parts of a damaged session, and list the gaps
    #[arg(long)]
    partial: bool,
    #[command(flatten)]
    download: Download,
}

pub async fn run(hoarder: &Hoarder, args: Args, output: &Output) -> Result<Exit> {
    let options = RestoreOptions { to: args.to, cwd: args.cwd, partial: args.partial };
    let Some(session) = args.session else {
        let all =
            async |hoarder| with_progress(&hoarder, "Restoring").restore_all(options.clone()).await;
        return report_all(&downloading(hoarder, args.download, all).await?, output);
    };
    let one =
        async |hoarder: Hoarder| hoarder.restore(&session, args.revision, options.clone()).await;
    let restored = downloading(hoarder, args.download, one).await?;
    remark(&restored, output);
    restored.advice.iter().for_each(|advice| output.note(advice));
    let report = report::Restored::of(&restored);
    output.report(|| &report, describe(&restored, &report))?;
    Ok(if is_complete(&restored) { Exit::Done } else { Exit::Negative })
}

fn report_all(all: &Restoration, output: &Output) -> Result<Exit> {
    all.restored.iter().for_each(|restored| remark(restored, output));
    advise_all(all, output);
    let exit = print_failures(&all.failures, output);
    output.errors(&all.unfetched);
    output.report(|| report::Restoration::of(all), summary(all))?;
    let negative = all.restored.is_empty() || !all.restored.iter().all(is_complete);
    Ok(exit.max(if negative { Exit::Negative } else { Exit::Done }))
}

fn is_complete(restored: &Restored) -> bool {
    restored.gaps.is_empty() && !restored.advice.iter().any(Advice::prevents_resuming)
}

/// Advice that would repeat for hundreds of sessions on a new machine is printed once.
fn advise_all(all: &Restoration, output: &Output) {
    let (mut without_folder, mut with_command) = (0, 0);
    let mut expiring = BTreeMap::<_, usize>::new();
    for restored in &all.restored {
        for advice in &restored.advice {
            match advice {
                Advice::NoFolder { .. } => without_folder += usize::from(is_new(&restored)),
                Advice::RunFirst { .. } => with_command += usize::from(is_new(&restored)),
                Advice::Expires { agent, .. } => *expiring.entry(agent).or_default() += 1,
                // `hoarder resume` handles these.
                Advice::NeedsFolder { .. }
                | Advice::AsksForFolder { .. }
                | Advice::KeepsFolder { .. } => {}
                advice => output.note(format_args!("{}: {advice}", restored.session.id)),
            }
        }
    }
    for (agent, sessions) in expiring {
        output.note(format_args!(
            "restored {} of {agent}, which deletes a session whose last turn is over 30 days old, \
             unless you resume it first. The archive keeps it, and `hoarder resume SESSION` brings it back",
            count(sessions, "session")
        ));
    }
    if with_command > 0 {
        output.note(format_args!(
            "for {}, the agent needs a command before it lists the session. `hoarder resume \
             SESSION` runs that command",
            count(with_command, "session")
        ));
    }
    if without_folder > 0 {
        output.note(format_args!(
            "no working folder was found on this machine for {}. `hoarder resume SESSION --cwd \
             DIR` resumes a session in DIR, and `hoarder restore SESSION --cwd DIR` restores it \
             for use in DIR",
            count(without_folder, "session")
        ));
    }
}

fn is_new(restored: &&Restored) -> bool {
    !matches!(restored.placement, Placement::Present | Placement::Ahead)
}

fn summary(all: &Restoration) -> Vec<String> {
    let written: Vec<_> = all.restored.iter().filter(is_new).collect();
    let mut lines: Vec<_> =
        written.iter().map(|restored| restored.path.display().to_string()).collect();
    // A session that has gone two ways has two files.
    let new: HashSet<_> = written.iter().map(|restored| &restored.session).collect();
    let sessions: HashSet<_> = all.restored.iter().map(|restored| &restored.session).collect();
    let mut parts = vec![format!("Restored {}", count(new.len(), "session"))];
    let others = [(sessions.len() - new.len(), "already there"), (all.failures.len(), "failed")];
    parts.extend(others.iter().filter(|(n, _)| *n > 0).map(|(n, what)| format!("{n} {what}")));
    lines.push(parts.join("; "));
    lines
}

fn remark(restored: &Restored, output: &Output) {
    let id = &restored.session.id;
    let is_told = restored.advice.iter().any(|advice| matches!(advice, Advice::Diverged { .. }));
    if let (Placement::Beside(other), false) = (&restored.placement, is_told) {
        let other = other.display();
        output.note(format_args!(
            "a different file is at {other}, so this one was written beside it"
        ));
    }
    for notice in &restored.notices {
        let number = notice.revision();
        output.note(format_args!("{id}: {notice} (--revision {number} restores it)"));
    }
    restored.gaps.iter().for_each(|gap| output.warn(format_args!("{id}: {gap}")));
}

fn describe(restored: &Restored, report: &report::Restored) -> Vec<String> {
    let mut lines = vec![report.summary.clone()];
    lines.extend(report.ancestors.iter().map(|path| format!("It continues from {path}")));
    if let Some(folder) = restored.sidecars.first().and_then(|sidecar| sidecar.parent()) {
        let sidecars = count(restored.sidecars.len(), "sidecar");
        lines.push(format!("{sidecars} in {}", folder.display()));
    }
    lines
}
