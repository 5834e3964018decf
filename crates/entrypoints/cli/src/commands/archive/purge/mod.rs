mod remains;

use session_hoarder::{Dialog, Error, Hoarder, Purge, PurgeNotice, Result, Target, report};

use crate::{
    Exit,
    output::{Output, count, prompt, size, with_progress},
};

#[derive(clap::Args, Default)]
pub struct Args {
    /// A session id, a unique start or end of one, or a session file
    #[arg(required_unless_present = "forgotten")]
    session: Option<String>,
    /// Also delete its keys from the bucket, which needs the permission s3:DeleteObject
    #[arg(long, conflicts_with = "unblock")]
    remote: bool,
    /// With --remote and no session, delete the notes that you have forgotten from the bucket
    #[arg(long, requires = "remote", conflicts_with_all = ["session", "dry_run"])]
    forgotten: bool,
    /// Show what would be erased and what would remain
    #[arg(long)]
    dry_run: bool,
    /// Do not ask for confirmation
    #[arg(long, short)]
    yes: bool,
    /// Allow a purged session to be archived and pulled again. Clean its file first
    #[arg(long, conflicts_with = "dry_run")]
    unblock: bool,
}

pub async fn run(hoarder: &Hoarder, args: Args, output: &Output) -> Result<Exit> {
    let selected = || hoarder.settings().selected_target().ok_or(Error::NotSelected);
    let bucket = args.remote.then(selected).transpose()?;
    let Some(session) = &args.session else {
        let purge = hoarder.purge_remote_notes().await?;
        output.report(|| report::RemotePurge::of(&purge), remains::describe_remote(&purge))?;
        return Ok(if purge.old_versions.is_empty() { Exit::Done } else { Exit::Negative });
    };
    if args.unblock {
        return unblock(hoarder, session, output).await;
    }
    let mut preview = hoarder.preview_purge(session).await?;
    leave_out_keys(&mut preview.purge, bucket);
    let mut offer = vec![match amount(&preview.purge) {
        Some(amount) => format!("This erases {amount}, with its index rows and memories"),
        None => format!("Session {} is no longer in the archive", preview.purge.session.id),
    }];
    offer.extend(bucket.map(|bucket| format!("It deletes the session's keys from {bucket}")));
    offer.extend(remains::describe(&preview.purge.remains, hoarder));
    let json = || report::Purge::of(&preview.purge, false);
    let stop = |lines, exit| output.report(json, lines).map(|()| exit);
    if args.dry_run {
        return stop(offer, Exit::Done);
    }
    if !args.yes && !prompt::is_possible() {
        offer.push("Nothing was erased; --yes purges without asking".into());
        return stop(offer, Exit::Failed);
    }
    if !args.yes {
        for line in &offer {
            prompt::Terminal.tell(line).await;
        }
        if !prompt::confirm("A purge cannot be undone. Purge?").await {
            return stop(vec!["Nothing was erased".into()], Exit::Negative);
        }
    }

    let mut purge = hoarder.purge(preview).await?;
    let deleting = with_progress(hoarder, "Deleting");
    let (remote, error) = match bucket {
        None => (None, None),
        Some(_) => match deleting.purge_remote(purge.session.clone()).await {
            Ok(remote) => (Some(remote), None),
            Err(error) => (None, Some(error)),
        },
    };
    drop(deleting);
    output.errors(&error);
    leave_out_keys(&mut purge, bucket.filter(|_| remote.is_some()));
    let id = &purge.session.id;
    let mut lines = vec![match amount(&purge) {
        Some(amount) => format!("Erased {amount}, with its index rows and memories"),
        None => format!("Nothing of session {id} is left in the archive or the index"),
    }];
    lines.extend(remote.iter().flat_map(remains::describe_remote));
    lines.extend(remains::describe(&purge.remains, hoarder));
    lines.push(format!(
        "It will not be archived, uploaded or pulled again until you run `hoarder purge --unblock {}`",
 report::text::session_argument(id)
    ));
    if bucket.is_none() && !purge.remains.bucket_keys.is_empty() {
        lines.push("The next sync tells your other machines".into());
    }
    lines.push("If it contained a secret, rotate that secret".into());
    let mut json = report::Purge::of(&purge, true);
    json.remote = remote.as_ref().map(report::RemotePurge::of);
    output.report(|| json, lines)?;
    let failed = |(_, error): &(_, Error)| !matches!(error, Error::ForeignDatabase(_));
    Ok(match remote {
        _ if error.is_some() || purge.remains.databases.iter().any(failed) => Exit::Failed,
        Some(remote) if !remote.old_versions.is_empty() => Exit::Negative,
        _ => Exit::Done,
    })
}

/// The keys in a bucket that the purge deletes from are not left for the user.
fn leave_out_keys(purge: &mut Purge, bucket: Option<&Target>) {
    purge.remains.bucket_keys.retain(|key| !bucket.is_some_and(|bucket| key.is_in(bucket)));
}

/// Offers to erase each session that another machine has purged. Returns those that are left.
pub async fn offer_purged_elsewhere(
    hoarder: &Hoarder,
    output: &Output,
) -> Result<Vec<PurgeNotice>> {
    if prompt::is_possible() && !output.is_json() {
        for notice in hoarder.purged_elsewhere().await? {
            let PurgeNotice { session_id: id, machine, .. } = &notice;
            prompt::Terminal.tell(&format!("Session {id} was purged on {machine}")).await;
            let session = Some(notice.session().to_string());
            run(hoarder, Args { session, ..Args::default() }, output).await?;
        }
    }
    hoarder.purged_elsewhere().await
}

async fn unblock(hoarder: &Hoarder, session: &str, output: &Output) -> Result<Exit> {
    let waiting = hoarder.purged_elsewhere().await?;
    let (session, keys) = hoarder.unblock(session).await?;
    let id = &session.id;
    let mut lines = vec![match waiting.iter().any(|notice| notice.session() == session) {
        true => format!(
            "Session {id} is kept. It is given to agents and uploaded again, with any secret in it"
        ),
        false => {
            format!("The next import archives session {id} again, with whatever its file contains")
        }
    }];
    if !keys.is_empty() {
        let keys = remains::by_bucket(&keys).join(" and ");
        lines.push(format!(
            "Unless you have deleted its {keys}, `hoarder pull` brings the old text back"
        ));
    }
    output.report(|| report::Unblocked::of(&session, &keys), lines)?;
    Ok(Exit::Done)
}

fn amount(purge: &Purge) -> Option<String> {
    let Purge { session, catalogs, revisions, objects, bytes, .. } = purge;
    let twins = if *catalogs > 1 { format!(" in {catalogs} catalogs") } else { String::new() };
    (catalogs + objects > 0).then(|| {
        let (revisions, objects) = (count(*revisions, "revision"), count(*objects, "object"));
        format!("session {}: {revisions}{twins} and {objects} ({})", session.id, size(*bytes))
    })
}
