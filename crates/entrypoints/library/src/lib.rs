//! A verified archive of coding-agent sessions: every revision of every session, restorable byte
//! for byte. It reads the sessions of Pi, Claude Code and Codex, and shares its archive and settings
//! with the `hoarder` command and the Pi extension.
//!
//! Everything starts from a [`Hoarder`]. [`Hoarder::open`] finds Pi's folders as Pi does, and
//! [`Hoarder::builder`] lets you name them, or plug in storage of your own through [`ports`].
//!
//! ```
//! use session_hoarder::{Environment, Hoarder, ImportOptions, RestoreOptions};
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let agent = tempfile::tempdir()?;
//! let file = agent.path().join("sessions/--demo--/demo.jsonl");
//! let text = "{\"type\":\"session\",\"version\":3,\"id\":\"demo\",\"cwd\":\"/demo\"}\n";
//! std::fs::create_dir_all(file.parent().unwrap())?;
//! std::fs::write(&file, text)?;
//!
//! let hoarder = Hoarder::builder(Environment::at(agent.path())).open()?;
//! hoarder.import(ImportOptions::default()).await?;
//! std::fs::remove_file(&file)?;
//!
//! let restored = hoarder.restore("demo", None, RestoreOptions::default()).await?;
//! assert_eq!(restored.path, file);
//! assert_eq!(std::fs::read_to_string(&file)?, text);
//! assert!(hoarder.verify().await?.is_sound());
//! # Ok(())
//! # }
//! ```
//!
//! # Where to look
//!
//! The methods are async, need a Tokio runtime, and fail with an [`Error`], whose
//! [`hint`](Error::hint) says what to do. The other types here are their options and reports.
//!
//! | To | Call |
//! |---|---|
//! | Archive | [`import`](Hoarder::import), [`checkpoint`](Hoarder::checkpoint), or all the time [`watch`](Hoarder::watch) and [`follow`](Hoarder::follow) |
//! | See what is there | [`status`](Hoarder::status), [`sessions`](Hoarder::sessions), [`catalog`](Hoarder::catalog), [`stats`](Hoarder::stats) |
//! | Get the bytes back | [`cat`](Hoarder::cat), [`restore`](Hoarder::restore), [`restore_all`](Hoarder::restore_all) |
//! | Resume in the agent | [`plan_resume`](Hoarder::plan_resume), then [`resume`](Hoarder::resume) |
//! | Check and repair | [`verify`](Hoarder::verify), [`repair`](Hoarder::repair) |
//! | Read and search | [`conversation`](Hoarder::conversation), [`search`](Hoarder::search), [`grep`](Hoarder::grep) |
//! | Find the sessions behind some code | [`blame`](Hoarder::blame) |
//! | Search by meaning too | [`enable_semantic`](Hoarder::enable_semantic), then [`embed`](Hoarder::embed) |
//! | Share, and find leaks | [`export`](Hoarder::export), [`secrets`](Hoarder::secrets) |
//! | Summarise and remember | [`compact`](Hoarder::compact), [`learn`](Hoarder::learn), [`recall`](Hoarder::recall) |
//! | Keep a copy in a bucket | [`select_s3`](Hoarder::select_s3), [`upload`](Hoarder::upload), [`pull`](Hoarder::pull), [`prune`](Hoarder::prune) |
//! | Erase a session | [`preview_purge`](Hoarder::preview_purge), then [`purge`](Hoarder::purge) |
//! | Give an agent its tools | [`tools`](Hoarder::tools), then [`call_tool`](Hoarder::call_tool) |
//! | Connect the agents, and install the watcher | [`plan_connect`](Hoarder::plan_connect), [`connect`](Hoarder::connect), [`disconnect`](Hoarder::disconnect) |
//! | Turn an answer into JSON | [`report`] |
//! | Change settings | [`Config`] |
//! | See what it does | Any `tracing` subscriber, [`log_to_stderr`] or [`log_to_file`](Hoarder::log_to_file) |
//!
//! # Features
//!
//! `s3`, which is on by default, adds replication to S3 or to any `object_store` store. Without it
//! the archive is only local, and the AWS crates are not built.
//!
//! `semantic`, also on by default, adds the code that runs the models of semantic search. Without it
//! searches match only words.

mod archive;
mod blame;
mod buckets;
mod builder;
mod compaction;
mod config;
mod conversation;
mod environment;
mod hoarder;
mod live;
mod log;
mod memory;
mod purge;
mod replica;
mod resume;
mod search;
mod semantic;
mod setup;
mod sources;
mod tools;

pub mod report;

pub use builder::Builder;
pub use config::Config;
pub use environment::Environment;
pub use hoarder::Hoarder;
#[cfg(feature = "s3")]
pub use hoarder_adapters::s3::object_store;
pub use hoarder_application::{
    Error, Progress, Result,
    archive::{
        Advice, Affected, BucketAudit, Candidate, Checkpoint, Copies, Damage, Gap, KnownDamage,
        Listing, Notice, Outcome, Placement, Restoration, RestoreOptions, Restored, Resume,
        ResumePlan, Resumption, Risk, Saved, SessionFilter, SessionSummary, Skip, Verification,
        Warning,
        ports::{BucketKey, Failure, PurgeNotice},
    },
    blame::{Attribution, Blame, BlameGap, Blamed},
    compaction::{CompactOptions, Compaction},
    conversation::{
        CallRef, Caller, Conversation, Export, FoundSecret, Grep, GrepLine, Grepped, ImageRef,
        Origin, Outline, Outlined, Round, Secrets, Span, Step, StepReader, Stub, WholeEntry,
    },
    git_catalog::GitCatalogs,
    handoff::{Handoff, HandoffOptions},
    index::{
        Glance, IndexReport, Rebuild,
        models::{Installed, ModelChoice, ModelName, ModelSource},
        ports::{EntryFilter, IndexedSession, Period},
        semantic::{Coverage, SemanticStatus},
    },
    memory::{Forgetting, MemoryStatus, Recall, Recollection, Remember},
    notes::Learning,
    project_database::ProjectReport,
    projects::ports::OptOut,
    replica::{
        Backlog, BucketError, BucketFault, ConsentChange, Incoming, KeptObjects, KeyStatus,
        LocalSource, MemoryTransfer, PrunePreview, Pruned, Pull, RemotePurge, ReplicaStatus,
        Upload,
    },
    search::{
        Activity, Browse, Browsed, ChangedFile, Facets, Fit, Found, GroupBy, Hit, Listed, Matches,
        Order, ProjectFiles, Search, Semantic, SemanticGap, Stats, Totals, Within,
    },
    setup::{ConnectOptions, Connection, ConnectionState, SetupAction, SetupStep},
    sources::{LineProblem, Refusal, SidecarRef},
    tools::{Ask, Host, Reranking, SessionChoice, Tool, ToolAnswer},
    words,
    workflows::{
        Agreement, Dialog, Following, Import, ImportOptions, Level, LiveEvent, LiveSession,
        LiveState, LiveStatus, Purge, PurgePreview, Remains, Setup, SetupOptions, SourceStatus,
        Status, Sweep, ToolServer, WatchEvent,
    },
};
pub use hoarder_domain::{
    Digest, Repository, Time,
    archive::{
        Catalog, CatalogKey, Change, Content, FileInfo as Source, FileName, Provider, Revision,
        Segment, SessionId, Sidecar, SidecarField,
    },
    blame::{Basis, BlameKind, Confidence, Evidence, absolute as absolute_path},
    compaction::Cut,
    conversation::{
        Action, Argument, Billing, Block, Body, CallFormat, CallRecord, DiffPart, Entry,
        EntrySpeaker, Fact, FileChange, Hunk, Kept, Model, Opening, Planning, Reply, SLASH_COMMAND,
        SeenRemote, Standing, Todo, TodoStatus, ToolCall, Usage, UsageKind,
    },
    memory::{Held, MemoryKind, MemorySource, Recalled, Said, Speaker},
    prices::{Cost, Prices},
    replica::Target,
    search::{Closeness, Snippet},
    settings::{Effect, Problem, Settings, Sources, TargetDraft, Timings, ToolGroup},
};
pub use log::log_to_stderr;

/// What you implement to keep the archive somewhere else, and in-memory examples of it.
///
/// Pass your adapters to [`Builder::objects`] and [`Builder::catalogs`], and check them with the
/// crate `hoarder-test-contracts`.
pub mod ports {
    pub use hoarder_adapters::in_memory::{MemoryCatalogs, MemoryObjects};
    pub use hoarder_application::{
        Cancel,
        archive::{
            objects::{Verified, publish},
            ports::{Catalogs, Draft, Flaw, Inspection, ObjectStore, UnitOfWork},
        },
    };
    pub use hoarder_domain::format::{
        FormatError,
        catalog::{decode as decode_catalog, encode as encode_catalog},
    };
}
