//! The list of commands and the arguments that several share. Help and completions are made from it too.

use std::{path::PathBuf, sync::LazyLock};

use clap::{Args, Parser, Subcommand, ValueEnum, builder::PossibleValue};
use jiff::{Span, Timestamp, ZonedDateTime, civil::DateTime, tz::TimeZone};
use session_hoarder::{Hoarder, Provider, SessionFilter, Time};

use crate::commands::{archive, compact, config, conversation, memory, replica, search, serve};

const AFTER_HELP: &str = "\
SESSION is an id, provider:id, a unique start or end of an id, or a session file's path.
The path of a Git catalog names a session and one of its revisions.
PI_CODING_AGENT_DIR selects Pi's folder, and with it the settings, sessions and archive.
CLAUDE_CONFIG_DIR and CODEX_HOME select the folders of those agents.
Exit status: 0 done, 1 nothing found or damage found, 2 error.";

/// Keeps every coding-agent session, provably intact, and brings it back byte for byte.
#[derive(Parser)]
#[command(name = "hoarder", version, after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Print the report as one JSON document
    #[arg(long, global = true, display_order = 100)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Archive what is new in the sessions of the enabled sources
    Import(archive::import::Args),
    /// Keep the archive, the index and the bucket current until stopped
    Watch,
    /// Show what the archive holds and what needs attention
    Status,
    /// List the archived sessions, last written first
    Sessions(Filter),
    /// Search every session, even those whose files are gone
    Search(Box<search::query::Args>),
    /// Browse, search and read sessions in a local page
    Serve(serve::Args),
    /// Find the lines that match a glob or a regular expression
    Grep(conversation::grep::Args),
    /// List where secrets sit in the archive, without printing them
    Secrets(Filter),
    /// Show a session, with tool calls and results shortened
    Show(conversation::Selection),
    /// Print whole entries, with their full output
    Get(conversation::get::Args),
    /// Print a session as Markdown or JSON, with secrets masked
    Export(conversation::export::Args),
    /// Summarise a session without a model, leaving it as it is
    Compact(compact::Args),
    /// Sum up sessions, messages, tokens and cost
    Stats(search::stats::Args),
    /// Learn, recall and forget what is worth keeping across sessions
    #[command(subcommand)]
    Memory(memory::Args),
    /// Look after the search index
    #[command(subcommand)]
    Index(search::index::Args),
    /// The same as `index rebuild`
    #[command(hide = true)]
    Rebuild(search::index::Rebuild),
    /// List a session's revisions
    Log {
        /// The session's id, a unique start or end of it, or its file's path
        session: String,
    },
    /// Print a session's exact bytes
    Cat(archive::cat::Args),
    /// Put sessions back where their agents find them, never replacing a file
    Restore(archive::restore::Args),
    /// Restore what a session needs, and start its agent in its folder
    Resume(archive::resume::Args),
    /// Re-hash the whole archive and name what is damaged
    Verify(archive::verify::Args),
    /// Choose whether sessions are also uploaded to S3
    #[command(subcommand)]
    Storage(replica::storage::Args),
    /// Archive what is new, and upload the sources that you have agreed to
    Sync,
    /// Bring every session from S3 into this archive
    Pull(replica::pull::Args),
    /// Free the local objects that S3 is shown to hold
    Prune(replica::prune::Args),
    /// Erase a session from the archive for good, and keep it out
    Purge(archive::purge::Args),
    /// Keep a catalog of each session in this Git worktree, to commit with its code
    Git {
        /// Whether to write them
        switch: archive::git::Switch,
    },
    /// Read and change the settings, and choose the agents to collect from
    #[command(subcommand)]
    Config(config::Args),
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct Scope {
    /// Only this agent's sessions
    #[arg(long)]
    pub source: Option<Source>,
    /// Only sessions written since: all, an age such as 30d or 12h, or a date
    #[arg(long, value_name = "TIME", default_value = "all", value_parser = parse_since)]
    pub since: Since,
}

#[derive(Args)]
pub struct Filter {
    /// Only the project that contains this folder
    #[arg(long, value_name = "DIR")]
    pub project: Option<PathBuf>,
    #[command(flatten)]
    pub scope: Scope,
}

impl From<Filter> for SessionFilter {
    fn from(Filter { project, scope }: Filter) -> Self {
        Self { provider: scope.source.map(Into::into), since: scope.since.0, project }
    }
}

#[derive(Args, Clone, Copy)]
pub struct Download {
    /// Download from S3 without asking, however much it is
    #[arg(long, short)]
    pub yes: bool,
}

/// One of the agents that the library supports.
#[derive(Clone, Copy)]
pub struct Source(&'static Provider);

impl ValueEnum for Source {
    fn value_variants<'a>() -> &'a [Self] {
        static NAMES: LazyLock<Vec<Provider>> = LazyLock::new(Hoarder::providers);
        static ALL: LazyLock<Vec<Source>> = LazyLock::new(|| NAMES.iter().map(Source).collect());
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.0.as_str()))
    }
}

impl From<Source> for Provider {
    fn from(source: Source) -> Self {
        source.0.clone()
    }
}

/// A time to start from, or none for all time.
#[derive(Clone, Copy)]
pub struct Since(pub Option<Time>);

/// A date or time without an offset is in the local time zone.
pub fn parse_since(text: &str) -> Result<Since, &'static str> {
    if text == "all" {
        return Ok(Since(None));
    }
    let ago = || ZonedDateTime::now().checked_sub(text.parse::<Span>().ok()?.abs()).ok();
    let local = || text.parse::<DateTime>().ok()?.to_zoned_datetime(TimeZone::system()).ok();
    let time = text.parse::<Timestamp>().ok().or_else(|| Some(ago().or_else(local)?.timestamp()));
    let time =
        time.ok_or("expected all, an age such as 30d or 12h, or a date such as 2026-03-01")?;
    Ok(Since(Some(Time::from_millis(time.as_millisecond()))))
}
