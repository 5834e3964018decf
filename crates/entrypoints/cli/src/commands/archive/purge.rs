use std::path::PathBuf;

use session_hoarder::{
    BucketKey, CatalogKey, Dialog, Error, Hoarder, Purge, Remains, Result, report,
};

use crate::{
    Exit,
    output::{Output, count, prompt, size},
};

/// How many unnamed objects the text lists. An archive of pi-session-hoarder can have thousands.
const SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// A session id, a unique start or end of one, or a session file
    session: String,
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
    if args.unblock {
        return unblock(hoarder, &args.session, output).await;
    }
    let preview = hoarder.preview_purge(&args.session).await?;
    let mut offer = vec![match amount(&preview.purge) {
        Some(amount) => format!("This erases {amount}, with its index rows and memories"),
        None => format!("Session {} is no longer in the archive", preview.purge.session.id),
    }];
    offer.extend(remains(&preview.purge.remains, hoarder));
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

    let purge = hoarder.purge(preview).await?;
    let id = &purge.session.id;
    let mut lines = vec![match amount(&purge) {
        Some(amount) => format!("Erased {amount}, with its index rows and memories"),
        None => format!("Nothing of session {id} is left in the archive or the index"),
    }];
    lines.extend(remains(&purge.remains, hoarder));
    lines.push(format!(
        "It will not be archived, uploaded or pulled again until you run `hoarder purge --unblock {id}`"
    ));
    lines.push("If it contained a secret, rotate that secret".into());
    output.report(|| report::Purge::of(&purge, true), lines)?;
    let failed = |(_, error): &(_, Error)| !matches!(error, Error::ForeignDatabase(_));
    Ok(if purge.remains.databases.iter().any(failed) { Exit::Failed } else { Exit::Done })
}

async fn unblock(hoarder: &Hoarder, session: &str, output: &Output) -> Result<Exit> {
    let (session, keys) = hoarder.unblock(session).await?;
    let mut lines = vec![format!(
        "The next import archives session {} again, with whatever its file contains",
        session.id
    )];
    if !keys.is_empty() {
        lines.push(
            "Unless you have deleted these bucket keys, `hoarder pull` brings the old text back:"
                .into(),
        );
        lines.extend(keys.iter().map(|key| format!("  {}", address(key))));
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

fn remains(remains: &Remains, hoarder: &Hoarder) -> Vec<String> {
    let paths = |paths: &[PathBuf]| report::each(paths, report::path_text);
    let names = |keys: &[CatalogKey]| report::each(keys, |key| remains.id_of(key).to_owned());
    let mut forks = names(&remains.forks);
    forks.extend(remains.forks_unknown.iter().map(|why| format!("perhaps others, because {why}")));
    let databases = report::each(&remains.databases, |(_, error)| error.to_string());
    let shared = remains.shared_objects.iter();
    let shared =
        shared.map(|(digest, keys)| format!("{}, of {}", digest.short(), names(keys).join(", ")));
    let object =
        |digest| hoarder.root().join(format!("objects/sha256/{digest}.gz")).display().to_string();
    let mut unnamed: Vec<_> = remains.unnamed_objects.iter().take(SHOWN).map(object).collect();
    let more = remains.unnamed_objects.len() - unnamed.len();
    unnamed.extend((more > 0).then(|| format!("and {more} more, which --json lists")));

    let report::Remains { files, containers, .. } = report::Remains::of(remains);
    let groups: [(_, Vec<String>); 9] = [
        ("Session files", files),
        (
            "Files that may hold other sessions too (delete the session in its agent, or the whole export)",
            containers,
        ),
        ("Sidecars", paths(&remains.sidecars)),
        ("Its subagents, and sessions that share its entries (purge each separately)", forks),
        ("Objects that other sessions also use (purge those to erase them)", shared.collect()),
        ("Objects that belong to no known session", unnamed),
        ("Git catalogs, which hold no text", paths(&remains.git_catalogs)),
        ("Project databases", databases),
        ("Bucket keys, with any earlier versions", report::each(&remains.bucket_keys, address)),
    ];
    let mut lines = Vec::new();
    for (title, items) in groups.into_iter().filter(|(_, items)| !items.is_empty()) {
        lines.push(format!("  {title}:"));
        lines.extend(items.iter().map(|item| format!("    {item}")));
    }
    if !lines.is_empty() {
        lines.insert(0, "Left for you to delete or clean:".into());
    }
    if !remains.dependents.is_empty() {
        lines.push(
            "These sessions continue the purged session. They lose its turns, and cannot be \
             resumed without its files:"
                .into(),
        );
        lines.extend(names(&remains.dependents).iter().map(|name| format!("  {name}")));
    }
    lines
}

fn address(BucketKey { target_id, endpoint, bucket, key, .. }: &BucketKey) -> String {
    match (bucket, endpoint) {
        (Some(bucket), Some(endpoint)) => format!("s3://{bucket}/{key} at {endpoint}"),
        (Some(bucket), None) => format!("s3://{bucket}/{key}"),
        (None, _) => format!("{key} in the target {target_id:?}"),
    }
}
