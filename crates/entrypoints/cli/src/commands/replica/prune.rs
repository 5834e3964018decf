use session_hoarder::{Hoarder, Pruned, Result, report};

use crate::{
    Exit,
    output::{Output, count, prompt, size, with_progress},
};

#[derive(clap::Args)]
pub struct Args {
    /// Show what would be removed, without contacting S3
    #[arg(long)]
    dry_run: bool,
    /// Do not ask for confirmation
    #[arg(long, short)]
    yes: bool,
}

pub async fn run(hoarder: &Hoarder, args: Args, output: &Output) -> Result<Exit> {
    let preview = hoarder.preview_prune().await?;
    let (target, objects, bytes) = (preview.target.clone(), preview.objects, preview.bytes);
    let offer = match objects {
        0 => format!("Nothing to prune: no local object has been uploaded to {target}"),
        _ => format!(
            "{} ({}) can be removed from this machine, because {target} has them",
            count(objects, "object"),
            size(bytes)
        ),
    };
    let stop =
        |lines, exit| output.report(|| report::Prune::preview(&preview), lines).map(|()| exit);
    if objects == 0 || args.dry_run {
        return stop(vec![offer], Exit::Done);
    }
    if !args.yes && !prompt::is_possible() {
        let refusal = "Nothing was removed; --yes prunes without asking";
        return stop(vec![offer, refusal.into()], Exit::Failed);
    }
    if !args.yes && !prompt::confirm(&format!("{offer}. Prune?")).await {
        return stop(vec!["Nothing was removed".into()], Exit::Negative);
    }

    let pruned = with_progress(hoarder, "Pruning").prune(preview).await?;
    let Pruned { objects: removed, bytes, requeued, kept } = &pruned;
    requeued.iter().for_each(|error| output.warn(error));
    let mut lines = vec![match *removed {
        0 => "Nothing was removed".into(),
        _ => {
            format!("Removed {} ({}); {target} has a copy", count(*removed, "object"), size(*bytes))
        }
    }];
    lines.extend(kept.iter().map(ToString::to_string));
    let at_risk: usize = kept.iter().map(|kept| kept.objects).sum();
    if !requeued.is_empty() {
        let lacking = count(objects - removed - at_risk, "object");
        lines.push(format!(
            "Kept {lacking}; `hoarder sync` uploads the data that is missing from the bucket"
        ));
    }
    output.report(|| report::Prune::of(&target, &pruned, true), lines)?;
    Ok(if requeued.is_empty() && kept.is_empty() { Exit::Done } else { Exit::Negative })
}
