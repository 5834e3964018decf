//! Sends Hoarder's `tracing` events to stderr and to the archive's log file.

use std::{
    env,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, Once, PoisonError},
};

use hoarder_adapters::filesystem::{log_path, open_log};
use tracing::Metadata;
use tracing_subscriber::{
    EnvFilter,
    filter::{LevelFilter, filter_fn},
    fmt::{self, format::FmtSpan},
    prelude::*,
};

use crate::Hoarder;

/// The archive whose log file this process writes.
static LOGGED_ARCHIVE: Mutex<Option<Arc<Path>>> = Mutex::new(None);

/// Prints the events that pass the filter in `HOARDER_LOG` to stderr, if that is set.
///
/// A program that has its own `tracing` subscriber gets the events there, and need not call this.
pub fn log_to_stderr() {
    if env::var_os(FILTER).is_some() {
        subscribe();
    }
}

const FILTER: &str = "HOARDER_LOG";

/// Logging. No event holds session text or a credential.
impl Hoarder {
    /// The log file that the watcher and the Pi extension write.
    pub fn log_file(&self) -> PathBuf {
        log_path(self.root())
    }

    /// From now on, appends this process's warnings and main events to [`Hoarder::log_file`], and
    /// obeys `HOARDER_LOG`. It does nothing in a program that has its own `tracing` subscriber.
    pub fn log_to_file(&self) {
        *LOGGED_ARCHIVE.lock().unwrap_or_else(PoisonError::into_inner) = Some(self.root().into());
        subscribe();
    }
}

fn subscribe() {
    static SUBSCRIBED: Once = Once::new();
    SUBSCRIBED.call_once(install_subscriber);
}

fn install_subscriber() {
    let filter =
        EnvFilter::builder().with_env_var(FILTER).with_default_directive(LevelFilter::OFF.into());
    let wanted = filter.from_env().unwrap_or_else(|error| {
        eprintln!("warning: {FILTER} is ignored: {error}. Try {FILTER}=debug");
        EnvFilter::new("off")
    });
    let stderr =
        fmt::layer().with_writer(io::stderr).with_span_events(FmtSpan::CLOSE).with_filter(wanted);
    let file =
        fmt::layer().with_writer(|| LogFile).with_target(false).with_filter(LevelFilter::INFO);
    // It fails only if there already is a subscriber.
    drop(
        tracing_subscriber::registry().with(filter_fn(is_ours)).with(stderr).with(file).try_init(),
    );
}

/// The AWS and HTTP crates log requests, whose headers hold credentials.
fn is_ours(event: &Metadata<'_>) -> bool {
    event.target().starts_with("hoarder_") || event.target().starts_with("session_hoarder")
}

struct LogFile;

impl Write for LogFile {
    /// Each call is one whole line. If the disk cannot take it, there is nowhere to say so.
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if let Some(root) = &*LOGGED_ARCHIVE.lock().unwrap_or_else(PoisonError::into_inner) {
            drop(open_log(root).and_then(|mut file| file.write_all(line)));
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
