use std::path::{Path, PathBuf};

use clap::{
    Subcommand,
    builder::{PossibleValuesParser, TypedValueParser},
};
use session_hoarder::{
    Held, Hoarder, Learning, MemoryKind, Recall, Recollection, Remember, Result, report,
    words::{memories, number},
};

use super::search::semantic;
use super::{downloading, print_failures, worst};
use crate::{
    Exit,
    args::Download,
    output::{Line, Output, Style, count, when, width, with_progress},
};

#[derive(Subcommand)]
pub enum Args {
    /// Learn decisions, preferences, facts, procedures and episodes from sessions
    Learn {
        /// A session id, a unique start or end of one, or a session file
        #[arg(required_unless_present = "all")]
        session: Option<String>,
        /// Learn from every session
        #[arg(long, conflicts_with = "session")]
        all: bool,
        #[command(flatten)]
        download: Download,
    },
    /// Search this project's memories. Outside a known project, search all
    Recall(RecallArgs),
    /// Store a note
    Remember {
        /// What to remember. Recognisable secrets are masked
        #[arg(required = true)]
        text: Vec<String>,
        /// The type of memory
        #[arg(long = "type", value_name = "TYPE", default_value = "fact", value_parser = kinds())]
        kind: MemoryKind,
        /// The project that the note is about: its name, or a folder in it
        #[arg(long, value_name = "NAME|DIR", default_value = ".")]
        project: PathBuf,
    },
    /// Permanently forget one memory, or all memories of a session
    Forget {
        /// A memory's hash (a unique prefix is enough), or a session as SOURCE:ID
        #[arg(value_name = "HASH|SESSION")]
        target: String,
    },
    /// Count memories, and show whether they are up to date
    Status,
}

#[derive(clap::Args)]
pub struct RecallArgs {
    /// Words or a question. Leave it out to list the latest memories
    query: Vec<String>,
    /// Only memories of this type
    #[arg(long = "type", value_name = "TYPE", value_parser = kinds())]
    kind: Option<MemoryKind>,
    /// Only this project: its name as `sessions` prints it, or a folder in it
    #[arg(long, value_name = "NAME|DIR")]
    project: Option<PathBuf>,
    /// Search all projects
    #[arg(long, conflicts_with = "project")]
    all_projects: bool,
    /// How many memories to show
    #[arg(long, short = 'n', value_name = "N", default_value = "20", value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    /// Which page of memories to show
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u32).range(1..))]
    page: u32,
}

fn kinds() -> impl TypedValueParser<Value = MemoryKind> {
    PossibleValuesParser::new(MemoryKind::ALL.map(MemoryKind::name))
        .try_map(|name| MemoryKind::named(&name).ok_or("not a type of memory"))
}

pub async fn run(hoarder: &Hoarder, args: Args, output: &Output) -> Result<Exit> {
    match args {
        Args::Learn { session: Some(session), download, .. } => learned(
            &downloading(hoarder, download, async |hoarder| hoarder.learn(&session).await).await?,
            output,
        ),
        Args::Learn { .. } => {
            let all = with_progress(hoarder, "Learning").learn_all().await?;
            learned(&all, output)
        }
        Args::Recall(args) => recall(hoarder, args, output).await,
        Args::Remember { text, kind, project } => {
            // A note under a mistyped folder would never be recalled.
            let is_known = project.is_absolute() && hoarder.knows_project(&project).await?;
            let project = if is_known { project } else { hoarder.project_folder(project).await? };
            let note = hoarder.remember(Remember { text: text.join(" "), kind, project }).await?;
            output.report_styled(|| report::Memory::of(&note), || to_text(&note, None))?;
            Ok(Exit::Done)
        }
        Args::Forget { target } => {
            let forgetting = hoarder.forget(&target).await?;
            output.report(|| report::Forgetting::of(&forgetting), vec![forgetting.to_string()])?;
            Ok(Exit::Done)
        }
        Args::Status => status(hoarder, output).await,
    }
}

fn learned(learning: &Learning, output: &Output) -> Result<Exit> {
    let Learning { sessions, memories: all, new, skipped, .. } = *learning;
    let exit = print_failures(&learning.failures, output);
    let (all, from, new) = (memories(all), count(sessions, "session"), number(new));
    let mut lines = vec![format!("Learned {all} from {from} ({new} new)")];
    if skipped > 0 {
        lines.push(format!(
            "Left out {}: deleted, from an extra root, or excluded by the project's settings",
            count(skipped, "session")
        ));
    }
    output.report(|| report::Learning::of(learning), lines)?;
    Ok(if sessions == 0 { exit.max(Exit::Negative) } else { exit })
}

async fn recall(hoarder: &Hoarder, args: RecallArgs, output: &Output) -> Result<Exit> {
    if let Some(path) = args.project.as_ref().filter(|path| path.is_absolute() && !path.is_dir())
        && !hoarder.knows_project(path).await?
    {
        hoarder.project_folder(path.clone()).await?;
    }
    let here = args.project.is_none() && !args.all_projects;
    let here = here && with_progress(hoarder, "Recalling").knows_project(".").await?;
    let recall = Recall {
        kind: args.kind,
        project: args.project.or(here.then(|| ".".into())),
        offset: (args.page as usize - 1).saturating_mul(args.limit as usize),
        limit: args.limit as usize,
        ..Recall::of(args.query.join(" "))
    };
    let Recollection {
        memories,
        more,
        is_blank,
        is_unlearned,
        incomplete,
        opted_out,
        semantic_gap,
    } = with_progress(hoarder, "Recalling").recall(recall).await?;
    let text = || {
        let texts = report::each(&memories, |one| to_text(&one.memory, one.reversed_by.as_ref()));
        texts.join(&Line::default())
    };
    output.report_styled(|| report::each(&memories, report::Recalled::of), text)?;

    if memories.iter().any(|recalled| recalled.memory.is_fallback()) {
        output.note("no memory has every word; each \"quote\" is a sentence of yours, not a rule");
    }
    semantic::report_gap(hoarder, semantic_gap.as_ref(), output).await;
    if incomplete {
        output.warn("some memories could not be read; see `hoarder memory status`");
    }
    if opted_out {
        output.note("projects that have opted out were not searched");
    }
    if more {
        let next = args.page.saturating_add(1);
        output.note(format_args!("there are more; --page {next} shows the next page"));
    }
    if is_unlearned && !is_blank {
        output.note("only notes were searched; `hoarder memory learn --all` learns from sessions");
    } else if memories.is_empty() && args.page > 1 && !is_blank {
        output.note(format_args!("there is no page {}", args.page));
    } else if memories.is_empty() {
        output.note(match (is_unlearned, here) {
            (true, _) => "there are no memories yet; run `hoarder memory learn --all`",
            (false, true) => "no memory of this project matches; try --all-projects",
            (false, false) => "no memory matches",
        });
    }
    Ok(if memories.is_empty() { Exit::Negative } else { Exit::Done })
}

fn to_text(memory: &Held, reversed_by: Option<&Held>) -> Vec<Line> {
    let (Held { said, source }, width) = (memory, width());
    let about = [Some(memory.author().to_owned()), said.at.map(when), source.project.clone()];
    let about: String = about.into_iter().flatten().map(|label| format!("  {label}")).collect();
    let heading = Line::new(Style::Name, said.hash.short())
        .with(Style::Bold, format!("  {}", memory.label()))
        .with(Style::Dim, about);
    let mut lines = vec![heading.clipped(width)];
    lines.extend(reversed_by.map(|later| {
        let warning = format!("  No longer current: {} reverses it", later.said.hash.short());
        Line::new(Style::Bold, warning)
    }));
    let style = if reversed_by.is_some() { Style::Dim } else { Style::Plain };
    for text in said.text.lines() {
        lines.extend(Line::new(style, format!("  {text}")).wrapped(width));
    }
    lines.extend(memory.session().map(|session| {
        let entry = said.entry.as_ref().map(|id| format!(", entry {id}")).unwrap_or_default();
        Line::new(Style::Dim, format!("  session {}{entry}", session.id))
    }));
    lines
}

async fn status(hoarder: &Hoarder, output: &Output) -> Result<Exit> {
    let here = with_progress(hoarder, "Counting").knows_project(".").await?.then_some(".");
    let status = with_progress(hoarder, "Counting").memory_status(here.map(Path::new)).await?;
    for (key, reason) in &status.unread {
        output.warn(format_args!("could not update the memories of {}: {reason}", key.label()));
    }
    if !status.unread.is_empty() {
        output.note("`hoarder memory learn SESSION` tries again, downloading from S3 if needed");
    }
    output.errors(&status.damaged);
    let lines = status.lines().into_iter().map(|(label, value)| format!("{label:<13} {value}"));
    output.report(|| report::MemoryStatus::of(&status), lines.collect())?;
    Ok(worst(&status.damaged))
}
