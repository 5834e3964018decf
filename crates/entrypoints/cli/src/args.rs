//! The list of commands and the arguments that several share. Help and completions are made from it too.

use std::{path::PathBuf, sync::LazyLock};

use clap::{Args, Parser, Subcommand, ValueEnum, builder::PossibleValue};
use session_hoarder::{Hoarder, Provider, Result, SessionFilter};

use crate::{
    commands::{
        archive, compact, config, conversation, handoff, memory, replica, search, serve, setup,
    },
    time::{Bound, parse_since},
};

const AFTER_HELP: &str = "\
SESSION is an id, SOURCE:ID, a unique start or end of an id, or a session file's path.
It can also be the path of a Git catalog, which selects a revision too.
PI_CODING_AGENT_DIR selects Pi's folder, and with it the settings, sessions and archive.
Other agents' own variables, such as CODEX_HOME, select their folders.
Exit status: 0 done, 1 nothing found or damage found, 2 error.";

/// Archive, search and restore the sessions of your coding agents.
#[derive(Parser)]
#[command(name = "hoarder", bin_name = "hoarder", version, after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Print the report as one JSON document
    #[arg(long, global = true, display_order = 100)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Import, connect your agents to the archive, and install the watcher
    Setup(setup::Args),
    /// Archive new and changed sessions, or the export of a chat account
    Import(archive::import::Args),
    /// Archive, index and upload continuously, until stopped
    Watch,
    /// Show what the archive holds and what needs attention
    Status,
    /// List the archived sessions, most recently active first
    Sessions(archive::sessions::Args),
    /// Search all sessions, even those whose files were deleted
    Search(Box<search::query::Args>),
    /// Browse, search and read sessions in your web browser
    Serve(serve::Args),
    /// Find the lines that match a glob or a regular expression
    Grep(conversation::grep::Args),
    /// Find the sessions that wrote a file, a line or a commit, and why
    Blame(search::blame::Args),
    /// List the secrets in the archive, with their values masked
    Secrets(Filter),
    /// Show a session, with tool calls and results shortened
    Show(conversation::show::Args),
    /// Print whole entries, with their full output
    Get(conversation::get::Args),
    /// Print a session as Markdown or JSON, with secrets masked
    Export(conversation::export::Args),
    /// Print a summary of a session, made without a model
    Compact(compact::Args),
    /// Print a brief from which another agent can carry on, or start that agent on it
    Handoff(handoff::Args),
    /// Give a coding agent this project's history, as an MCP server on stdin and stdout
    Mcp,
    /// Count sessions, messages, tokens and cost
    Stats(search::stats::Args),
    /// Learn, recall and forget decisions, preferences and facts
    #[command(subcommand)]
    Memory(memory::Args),
    /// Rebuild the search index, turn on semantic search, or write a project's database
    #[command(subcommand)]
    Index(search::index::Args),
    /// The same as `index rebuild`
    #[command(hide = true)]
    Rebuild(search::index::Rebuild),
    /// List a session's revisions
    Log {
        /// A session id, a unique start or end of one, or a session file
        session: String,
    },
    /// Print a session's exact bytes
    Cat(archive::cat::Args),
    /// Write sessions back to their agents' folders, never overwriting a file
    Restore(archive::restore::Args),
    /// Continue a session in its agent, restoring it first if needed
    Resume(archive::resume::Args),
    /// Check the whole archive for damage
    Verify(archive::verify::Args),
    /// Choose whether sessions are also uploaded to S3
    #[command(subcommand)]
    Storage(replica::storage::Args),
    /// Import, upload to S3, and pull what your other machines have added
    Sync(Download),
    /// Download all sessions from S3 into this archive
    Pull(replica::pull::Args),
    /// Free disk space by removing local data that is safely in S3
    Prune(replica::prune::Args),
    /// Erase a session from the archive permanently, and stop archiving it
    Purge(archive::purge::Args),
    /// Write a catalog of each session into this Git worktree, for you to commit
    Git {
        /// Whether to write the catalogs
        switch: archive::git::Switch,
    },
    /// Read and change the settings, and choose which agents to archive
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
    /// Only this source's sessions
    #[arg(long)]
    pub source: Option<Source>,
    /// Only what was written since TIME: a date, an age such as 30d, yesterday, last week, or all
    #[arg(long, value_name = "TIME", default_value = "all", value_parser = parse_since)]
    pub since: Bound,
}

#[derive(Args)]
pub struct Filter {
    /// Only this project: its name as `sessions` prints it, or a folder in it
    #[arg(long, value_name = "NAME|DIR")]
    pub project: Option<PathBuf>,
    #[command(flatten)]
    pub scope: Scope,
}

impl Filter {
    /// Fails if the project is unknown, so that a typing error does not look like an empty result.
    pub async fn checked(self, hoarder: &Hoarder) -> Result<SessionFilter> {
        let Self { project, scope } = self;
        // The library looks up anything else, but takes an absolute path on trust.
        if let Some(path) = project.as_ref().filter(|path| path.is_absolute()) {
            hoarder.project_folder(path.clone()).await?;
        }
        let provider = scope.source.map(Into::into);
        Ok(SessionFilter { provider, since: scope.since.0, until: None, project })
    }
}

#[derive(Args, Clone, Copy)]
pub struct Download {
    /// Do not ask before a large download from S3
    #[arg(long, short)]
    pub yes: bool,
}

/// One of the sources that the library supports.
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
