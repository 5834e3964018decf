//! The command line, from which help and completions are made too.

use std::{path::PathBuf, sync::LazyLock};

use clap::{
    Args, Parser, Subcommand, ValueEnum,
    builder::{NonEmptyStringValueParser, PossibleValue},
};
use jiff::{Span, Timestamp, ZonedDateTime, civil::DateTime, tz::TimeZone};
use session_hoarder::{Hoarder, Provider, Time};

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
    Import(Import),
    /// Keep the archive, the index and the bucket current until stopped
    Watch,
    /// Show what the archive holds and what needs attention
    Status,
    /// List the archived sessions, last written first
    Sessions(Sessions),
    /// Search every session, even those whose files are gone
    Search(Box<crate::commands::search::Args>),
    /// Browse, search and read sessions in a local page
    Serve(crate::commands::serve::Args),
    /// Find the lines that match a glob pattern
    Grep(crate::commands::read::grep::Args),
    /// Show a session, with tool calls and results shortened
    Show(crate::commands::read::Selection),
    /// Print whole entries, with their full output
    Get(crate::commands::read::get::Args),
    /// Print a session as Markdown or JSON
    Export(crate::commands::read::export::Args),
    /// Summarise a session without a model, leaving it as it is
    Compact(crate::commands::compact::Args),
    /// Sum up sessions, messages, tokens and cost
    Stats(crate::commands::stats::Args),
    /// Learn, recall and forget what is worth keeping across sessions
    #[command(subcommand)]
    Memory(crate::commands::memory::Args),
    /// Look after the search index
    #[command(subcommand)]
    Index(crate::commands::index::Args),
    /// The same as `index rebuild`
    #[command(hide = true)]
    Rebuild(crate::commands::index::Rebuild),
    /// List a session's revisions
    Log {
        /// The session's id, a unique start or end of it, or its file's path
        session: String,
    },
    /// Print a session's exact bytes
    Cat(Cat),
    /// Put sessions back where their agents find them, never replacing a file
    Restore(Restore),
    /// Re-hash the whole archive and name what is damaged
    Verify(Verify),
    /// Choose whether sessions are also uploaded to S3
    #[command(subcommand)]
    Storage(Storage),
    /// Archive what is new, and upload every session to S3
    Sync,
    /// Bring every session from S3 into this archive
    Pull(Pull),
    /// Free the local objects that S3 is shown to hold
    Prune(Prune),
    /// Erase a session from the archive for good, and keep it out
    Purge(crate::commands::purge::Args),
    /// Keep a catalog of each session in this Git worktree, to commit with its code
    Git {
        /// Whether to write them
        switch: Switch,
    },
    /// Read and change the settings, and choose the agents to collect from
    #[command(subcommand)]
    Config(crate::commands::config::Args),
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct Import {
    /// Files, folders and pi-archive databases to read in place of the sources' own folders
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub scope: Scope,
    /// Name each file that was left out, with the reason
    #[arg(long)]
    pub explain_skips: bool,
}

#[derive(Args)]
pub struct Sessions {
    #[command(flatten)]
    pub scope: Scope,
    /// Only the project that this folder belongs to
    #[arg(long, value_name = "DIR")]
    pub project: Option<PathBuf>,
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
pub struct Cat {
    /// The session's id, a unique start or end of it, or its file's path
    pub session: String,
    /// The revision, in place of the last one that its agent can open
    #[arg(long, value_name = "N")]
    pub revision: Option<u32>,
    #[command(flatten)]
    pub download: Download,
}

#[derive(Args)]
pub struct Restore {
    /// The session's id, a unique start or end of it, or its file's path
    #[arg(required_unless_present = "all")]
    pub session: Option<String>,
    /// Restore every session
    #[arg(long, conflicts_with_all = ["session", "revision"])]
    pub all: bool,
    /// The revision, in place of the last one that its agent can open
    #[arg(long, value_name = "N")]
    pub revision: Option<u32>,
    /// Write into this folder
    #[arg(long, value_name = "DIR")]
    pub to: Option<PathBuf>,
    /// Save what is intact of a damaged session, and name the gaps
    #[arg(long)]
    pub partial: bool,
    #[command(flatten)]
    pub download: Download,
}

#[derive(Args)]
pub struct Verify {
    /// Heal damage from the history logs, from source files and from S3
    #[arg(long)]
    pub repair: bool,
    /// Also download and check what was uploaded to S3
    #[arg(long)]
    pub remote: bool,
    #[command(flatten)]
    pub download: Download,
}

#[derive(Args, Clone, Copy)]
pub struct Download {
    /// Download from S3 without asking, however much it is
    #[arg(long, short)]
    pub yes: bool,
}

#[derive(Subcommand)]
pub enum Storage {
    /// Stop uploading. The bucket and its settings stay as they are
    Local,
    /// Upload to a bucket. What is not given stays as configured, or is asked for on a terminal
    S3(Box<S3>),
}

#[derive(Args)]
pub struct S3 {
    /// The bucket, which must exist
    #[arg(long)]
    pub bucket: Option<String>,
    /// The bucket's region
    #[arg(long)]
    pub region: Option<String>,
    /// An AWS profile, in place of the standard credential chain
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    pub profile: Option<String>,
    /// Drop the configured profile, and use the standard credential chain
    #[arg(long, conflicts_with = "profile")]
    pub no_profile: bool,
    /// Your name for this target [default: backup]
    #[arg(long, value_name = "NAME")]
    pub target_id: Option<String>,
    /// What every key starts with, or / for nothing [default: session-hoarder]
    #[arg(long)]
    pub prefix: Option<String>,
    /// The address of an S3-compatible service
    #[arg(long, value_name = "URL", value_parser = NonEmptyStringValueParser::new())]
    pub endpoint: Option<String>,
    /// Drop the configured endpoint, and use Amazon S3
    #[arg(long, conflicts_with = "endpoint")]
    pub no_endpoint: bool,
    /// Put the bucket's name in the path and not the host name [default: true with --endpoint]
    #[arg(long, alias = "force-path-style", value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    pub path_style: Option<bool>,
    /// Ask nothing, and save only after a verified test upload
    #[arg(long)]
    pub test: bool,
    /// Ask nothing
    #[arg(long, short)]
    pub yes: bool,
}

#[derive(Args)]
pub struct Pull {
    /// Also take revisions whose objects the bucket has lost, for `restore --partial`
    #[arg(long)]
    pub partial: bool,
}

#[derive(Args)]
pub struct Prune {
    /// Show what would go, and make no request
    #[arg(long)]
    pub dry_run: bool,
    /// Do not ask
    #[arg(long, short)]
    pub yes: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Switch {
    Enable,
    Disable,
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
