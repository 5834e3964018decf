use session_hoarder::{Hoarder, Pull, Result, report, words::memories};

use crate::{
    Exit,
    commands::{print_failures, search::semantic, worst},
    output::{Output, count, size, with_progress},
};

#[derive(clap::Args)]
pub struct Args {
    /// Also pull revisions that are damaged in the bucket, for `restore --partial`
    #[arg(long)]
    partial: bool,
}

pub async fn run(hoarder: &Hoarder, args: Args, output: &Output) -> Result<Exit> {
    let pull = with_progress(hoarder, "Pulling").pull(args.partial).await?;
    semantic::keep_up_or_warn(hoarder, output).await;
    let exit = print_failures(&pull.failures, output);
    let Pull { found, sessions, revisions, objects, bytes, purged, .. } = pull;
    let others = || pull.memory.failures.iter().chain(&pull.unreadable);
    output.errors(others());

    let mut lines = vec![match (found, revisions + objects) {
        (0, _) if !pull.unreadable.is_empty() => "No session in the bucket could be read".into(),
        (0, _) => "The bucket has no sessions under this prefix".into(),
        (_, 0) if exit != Exit::Done => {
            format!("Nothing was pulled from the bucket's {}", count(found, "session"))
        }
        (_, 0) => format!("Nothing new among the bucket's {}", count(found, "session")),
        _ => format!(
            "Pulled {} of {}, and {} ({})",
            count(revisions, "revision"),
            count(sessions, "session"),
            count(objects, "object"),
            size(bytes)
        ),
    }];
    if purged > 0 {
        lines.push(format!("Left out {} that you purged", count(purged, "session")));
    }
    lines.extend(
        hoarder.purged_elsewhere().await?.iter().map(|it| format!("Note: {}", it.explained())),
    );
    if exit == Exit::Negative && !args.partial {
        lines.push("Some revisions are damaged in the bucket; `hoarder pull --partial` pulls them and the later ones anyway".into());
    }
    let records = pull.memory.records;
    if records > 0 {
        lines.push(format!("Pulled {}", count(records, "memory record")));
    }
    let learned = pull.learning.new;
    if learned > 0 {
        lines.push(format!("Learned {} from the sessions", memories(learned)));
    }
    for (key, error) in &pull.learning.failures {
        output.warn(format_args!("could not learn memories from {}: {error}", key.label()));
    }
    if let Some(error) = &pull.learning_failure {
        output.warn(format_args!("no memories were learned: {}", error.explained()));
    }
    if revisions > 0 {
        lines.push("`hoarder restore --all` restores the sessions to their agents' folders".into());
    }
    output.report(|| report::Pull::of(&pull), lines)?;
    Ok(if found + records == 0 { Exit::Negative } else { exit }.max(worst(others())))
}
