use std::env;

use session_hoarder::{
    ConnectOptions, Connection, ConnectionState, Dialog, Error, Hoarder, ImportOptions, Result,
    SetupAction, SetupStep, report,
};

use crate::{
    Exit,
    commands::archive::import::import,
    output::{Output, prompt},
};

const PRIVACY: &str = "A connected agent can send parts of any archived session to its model. \
    Secrets are masked, but some are missed";
const UPLOADS: &str = "The watcher uploads to the bucket that you have selected. A service has \
    none of your shell's AWS variables, so it needs a profile";

#[derive(clap::Args)]
pub struct Args {
    /// Do not ask for confirmation
    #[arg(long, short)]
    yes: bool,
    /// Do not install the watcher as a service
    #[arg(long, conflicts_with = "undo")]
    no_service: bool,
    /// Remove what setup added, and keep the archive
    #[arg(long)]
    undo: bool,
}

pub async fn run(hoarder: &Hoarder, args: Args, output: &Output) -> Result<Exit> {
    if args.undo {
        return undo(hoarder, args.yes, output).await;
    }
    let options = ConnectOptions { program: env::current_exe()?, service: !args.no_service };
    let plan = hoarder.plan_connect(options.clone()).await?;
    let offer = offer(hoarder, &plan).await?;
    if let Some(exit) = ask(&plan, offer, args.yes, output).await? {
        return Ok(exit);
    }

    // The agents are worth connecting even if nothing can be imported now.
    let imported = match import(hoarder, None, ImportOptions::default(), false, output).await {
        Err(Error::Cancelled) => return Err(Error::Cancelled),
        imported => imported.inspect_err(|error| output.errors([error])).ok(),
    };
    let steps = hoarder.connect(options).await?;
    let mut lines = imported.as_ref().map(|it| it.lines.clone()).unwrap_or_default();
    lines.extend(describe(&steps, true));
    if changes(&steps).any(|step| step.source.is_some()) {
        lines.push("Restart any agent that is running. `hoarder setup --undo` undoes this".into());
    }
    let is_imported = imported.as_ref().is_some_and(|it| it.exit != Exit::Failed);
    let json = imported.map(|it| report::Import::of(hoarder, &it.import));
    let exit = finish(&steps, json, lines, output)?;
    Ok(if is_imported { exit } else { Exit::Failed })
}

async fn undo(hoarder: &Hoarder, yes: bool, output: &Output) -> Result<Exit> {
    let plan = hoarder.plan_disconnect().await?;
    if plan.is_empty() {
        return finish(&plan, None, vec!["Setup has added nothing".into()], output);
    }
    let offer = ["This will:".into()].into_iter().chain(describe(&plan, false)).collect();
    if let Some(exit) = ask(&plan, offer, yes, output).await? {
        return Ok(exit);
    }
    let steps = hoarder.disconnect().await?;
    let mut lines = describe(&steps, true);
    lines.push(format!("The archive is still in {}", hoarder.root().display()));
    finish(&steps, None, lines, output)
}

/// What was found, and what will be done about it.
async fn offer(hoarder: &Hoarder, plan: &[SetupStep]) -> Result<Vec<String>> {
    let sources = hoarder.sources().await?;
    let archived = sources.iter().filter(|source| source.installed && source.enabled);
    let (archived, root) =
        (report::each(archived, |source| source.title), hoarder.root().display());
    let mut lines = vec![match &archived[..] {
        [] => format!("No agent's sessions were found. The archive is {root}. This will:"),
        all => format!("This will archive the sessions of {} in {root}, and:", report::listed(all)),
    }];
    lines.extend(describe(plan, false));
    lines.extend(changes(plan).any(|step| step.source.is_some()).then(|| PRIVACY.into()));
    if hoarder.settings().s3_selected && changes(plan).any(|step| step.source.is_none()) {
        lines.push(UPLOADS.into());
    }
    Ok(lines)
}

/// Shows the offer and asks. Gives the exit status if the command must stop here.
async fn ask(
    plan: &[SetupStep],
    mut offer: Vec<String>,
    yes: bool,
    output: &Output,
) -> Result<Option<Exit>> {
    let json = || report::SetupRun::of(plan, false, None);
    if yes {
        let notices = offer.iter().filter(|line| [PRIVACY, UPLOADS].contains(&line.as_str()));
        notices.for_each(|notice| output.note(notice));
        return Ok(None);
    }
    if !prompt::is_possible() {
        offer.push("Nothing was changed; --yes goes ahead without asking".into());
        return output.report(json, offer).map(|()| Some(Exit::Failed));
    }
    for line in &offer {
        prompt::Terminal.tell(line).await;
    }
    if prompt::confirm("Go ahead?").await {
        return Ok(None);
    }
    output.report(json, vec!["Nothing was changed".into()]).map(|()| Some(Exit::Negative))
}

fn finish(
    steps: &[SetupStep],
    import: Option<report::Import>,
    lines: Vec<String>,
    output: &Output,
) -> Result<Exit> {
    output.report(|| report::SetupRun::of(steps, true, import), lines)?;
    let failed = steps.iter().filter_map(|step| Some((&step.title, step.error.as_ref()?)));
    output.errors_as(failed.clone().map(|(title, error)| (format!("{title}: {error}"), error)));
    Ok(if failed.count() > 0 { Exit::Failed } else { Exit::Done })
}

fn changes(steps: &[SetupStep]) -> impl Iterator<Item = &SetupStep> {
    steps.iter().filter(|step| matches!(step.action, SetupAction::Add | SetupAction::Update))
}

/// One line for each step, as a plan or as a result.
fn describe(steps: &[SetupStep], is_done: bool) -> Vec<String> {
    let width = steps.iter().map(|step| step.title.len()).max().unwrap_or(0);
    let line = |step: &SetupStep| format!("  {:width$}  {}", step.title, sentence(step, is_done));
    match steps {
        [] => vec!["  No agent was found to connect".into()],
        steps => steps.iter().map(line).collect(),
    }
}

fn sentence(step: &SetupStep, is_done: bool) -> String {
    let file = step.file.as_ref().map(report::path_text).unwrap_or_default();
    let verb = |planned, done| if is_done { done } else { planned };
    let is_agent = step.source.is_some();
    let change = |verb, preposition| match (is_agent, &step.command) {
        (true, Some(command)) if !is_done => format!("run `{command}`"),
        (true, _) => format!("{verb} the MCP server {preposition} {file}"),
        (false, _) => format!("{verb} the service {file}"),
    };
    let by_hand = step.instructions.as_deref().unwrap_or_default();
    match step.action {
        SetupAction::Add if is_agent => change(verb("add", "added"), "to"),
        SetupAction::Add => change(verb("install and start", "installed and started"), ""),
        SetupAction::Update => change(verb("update", "updated"), "in"),
        SetupAction::Remove => change(verb("remove", "removed"), "from"),
        SetupAction::Gone => "already removed".into(),
        SetupAction::Unchanged if is_agent => "already connected".into(),
        SetupAction::Unchanged => "already installed".into(),
        SetupAction::Keep => {
            let what = if is_agent { "the entry \"hoarder\" in " } else { "" };
            format!("{} {what}{file} alone, because you made or changed it", verb("leave", "left"))
        }
        SetupAction::Manual => format!("by hand: {by_hand}"),
        SetupAction::Failed => match (&step.error, by_hand) {
            (Some(error), _) if !is_done => format!("skip it: {error}"),
            (_, "") => "failed".into(),
            _ => format!("failed. By hand: {by_hand}"),
        },
    }
}

/// The lines of `status` about the agents.
pub fn agent_lines(connections: &[Connection]) -> Vec<String> {
    let states = [
        (ConnectionState::Connected, "connected", ""),
        (ConnectionState::Custom, "with an entry of your own", ""),
        (ConnectionState::Broken, "with a broken entry", "; run `hoarder setup`"),
        (ConnectionState::Unreadable, "with unreadable settings", "; `hoarder setup` says why"),
        (ConnectionState::Absent, "not connected", "; run `hoarder setup`"),
    ];
    let line = |matching: Vec<&Connection>, words: &str, advice: &str| {
        let names: Vec<_> =
            matching.iter().filter_map(|it| Some(it.source.as_ref()?.as_str())).collect();
        (!names.is_empty()).then(|| format!("{} {words}{advice}", names.join(", ")))
    };
    // Setup cannot connect an agent that has no file for it to edit.
    let (by_hand, others): (Vec<_>, Vec<_>) =
        connections.iter().partition(|it| it.state == ConnectionState::Absent && it.file.is_none());
    let lines = states.into_iter().filter_map(|(state, words, advice)| {
        line(others.iter().copied().filter(|it| it.state == state).collect(), words, advice)
    });
    lines
        .chain(line(by_hand, "not connected", "; `hoarder setup` says what to do by hand"))
        .collect()
}

/// The line of `status` about the watcher's service, if there is one.
pub fn service_line(connections: &[Connection]) -> Option<String> {
    let service = connections.iter().find(|connection| connection.source.is_none())?;
    let file = service.file.as_ref()?.display();
    Some(match service.state {
        ConnectionState::Connected => format!("{file} is installed"),
        ConnectionState::Custom => format!("{file} is your own"),
        ConnectionState::Broken => format!("{file} is broken; run `hoarder setup`"),
        _ => format!("{file} is unreadable; `hoarder setup` says why"),
    })
}
