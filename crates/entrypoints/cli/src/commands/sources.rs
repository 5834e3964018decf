use clap::Subcommand;
use session_hoarder::{
    Config, Effect, Environment, Hoarder, Result, SourceStatus, Sources, report,
};

use crate::{
    args::Source,
    output::{Align::Left, Output, table},
};

#[derive(Subcommand)]
pub enum Action {
    /// List the supported agents, and whether each is archived
    List,
    /// Archive these agents' sessions. To upload them too, run `hoarder storage allow`
    Enable {
        /// An agent's name, as `hoarder config sources list` prints it
        #[arg(required = true, value_name = "SOURCE", hide_possible_values = true)]
        sources: Vec<Source>,
    },
    /// Stop archiving these agents' sessions. Those already archived are kept
    Disable {
        /// An agent's name, as `hoarder config sources list` prints it
        #[arg(required = true, value_name = "SOURCE", hide_possible_values = true)]
        sources: Vec<Source>,
    },
    /// Archive every supported agent that is installed, now or later
    Auto,
}

pub async fn run(hoarder: &Hoarder, action: Action, output: &Output) -> Result<()> {
    let (sources, on) = match action {
        Action::List => return print(hoarder, &hoarder.sources().await?, output).await,
        Action::Auto => return set(hoarder, Sources::Auto, output).await,
        Action::Enable { sources } => (sources, true),
        Action::Disable { sources } => (sources, false),
    };
    let before = hoarder.sources().await?;
    hoarder.switch_sources(sources.into_iter().map(Into::into).collect(), on).await?;
    print(hoarder, &before, output).await
}

pub async fn set(hoarder: &Hoarder, sources: Sources, output: &Output) -> Result<()> {
    let before = hoarder.sources().await?;
    hoarder.set_sources(sources).await?;
    print(hoarder, &before, output).await
}

/// The notice to show before a newly enabled source is archived, if its sessions will be uploaded.
pub fn upload_notice(hoarder: &Hoarder, source: &SourceStatus) -> Option<String> {
    let target = hoarder.settings().selected_target().filter(|_| source.uploaded == Some(true))?;
    let title = source.title;
    Some(format!("S3 is selected, so the sessions of {title} are uploaded to {target} too"))
}

/// Prints the state of each source, and what the changes since `before` mean for the user.
async fn print(hoarder: &Hoarder, before: &[SourceStatus], output: &Output) -> Result<()> {
    let settings = Config::of(&Environment::from_process()?).read()?;
    let (now, auto) = (hoarder.sources().await?, settings.sources.is_automatic());
    let stops =
        settings.problems.iter().filter(|problem| problem.effect == Effect::StopsCollection);
    stops.for_each(|problem| output.warn(problem));
    if let Sources::Listed(names) = &settings.sources {
        for name in names.iter().filter(|name| now.iter().all(|source| source.provider != **name)) {
            let name = name.as_str();
            output.warn(format_args!("this version of Hoarder does not know the source {name:?}"));
        }
    }

    let row = |source: &SourceStatus| {
        [
            source.provider.as_str().to_owned(),
            if source.enabled { "on" } else { "off" }.into(),
            if source.installed { "yes" } else { "no" }.into(),
            source.folders.first().map(|folder| folder.display().to_string()).unwrap_or_default(),
        ]
    };
    let columns = [("SOURCE", Left), ("STATE", Left), ("INSTALLED", Left), ("FOLDER", Left)];
    let (shown, others): (Vec<_>, Vec<_>) = now.iter().partition(|it| it.installed || it.enabled);
    let mut lines =
        if shown.is_empty() { Vec::new() } else { table(columns, shown.into_iter().map(row)) };
    for (label, export) in [("Not installed", false), ("Exports, for `hoarder import FILE`", true)]
    {
        let others = others.iter().filter(|source| source.export == export);
        let names = report::each(others, |source| source.provider.as_str());
        lines.extend((!names.is_empty()).then(|| format!("{label}: {}", names.join(", "))));
    }
    lines.extend(match settings.sources {
        Sources::Unset => Some(
            "Automatic: every supported agent that is installed is on. Pi's extension archives \
             only Pi's sessions; `hoarder config sources auto` makes it archive the others too".into(),
        ),
        Sources::Auto => Some("Automatic: every supported agent that is installed is on".into()),
        Sources::Listed(_) => hoarder.settings().sources.is_automatic().then(|| {
            "An agent that you install later stays off; `hoarder config sources auto` changes that".into()
        }),
    });

    let turned = |on| {
        let pairs = now.iter().zip(before);
        pairs.filter_map(move |(now, old)| (now.enabled == on && old.enabled != on).then_some(now))
    };
    let titles = |on| {
        let titles = report::each(turned(on), |source| source.title);
        (!titles.is_empty()).then(|| report::listed(&titles))
    };
    lines.extend(
        titles(true).map(|who| format!("`hoarder import` archives the sessions of {who} now")),
    );
    lines.extend(titles(false).map(|who| format!("The archived sessions of {who} stay readable")));
    let in_use =
        |source: &&SourceStatus| source.enabled || (source.export && source.last_import.is_some());
    lines.extend(now.iter().filter(in_use).filter_map(SourceStatus::local_notice));
    for source in turned(true) {
        upload_notice(hoarder, source).inspect(|notice| output.warn(notice));
    }

    output.report(|| report::Sources::of(auto, &now), lines)
}
