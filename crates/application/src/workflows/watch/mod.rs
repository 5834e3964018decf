//! Keeps the archive, index and bucket current without any agent's help.
//!
//! A file event only triggers a scan. Changes are always found by comparing every file's stamp with
//! its last one, so a lost event delays a change but never loses it.

pub(super) mod scan;
mod upload;

use std::{
    collections::HashSet,
    path::PathBuf,
    sync::{Arc, Mutex},
    time::Duration,
};

use scan::{Extent, Stamps, WatchConfig};
use tokio::{
    sync::Notify,
    time::{Instant, sleep_until, timeout},
};

use super::{
    Jobs,
    embed::keep_embedding,
    health::{Finding, keep_checking},
    pull::{Round, keep_receiving},
};
use crate::{
    Error, Result,
    archive::{KnownDamage, Saved},
    locked,
    sources::SessionFolder,
};

/// How often to reread the settings and look for folders that do not exist yet.
const TICK: Duration = Duration::from_secs(1);
/// How often to scan when no event comes, as on a network disk.
const RESCAN: Duration = Duration::from_secs(30);
/// How often a full import runs. It also finds grown sidecars and work that other processes left.
const IMPORT: Duration = Duration::from_secs(900);
/// The least time between two scans, whatever `debounceMs` says.
const MIN_DEBOUNCE: Duration = Duration::from_millis(200);

/// What a watcher reports.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WatchEvent {
    /// The watcher now watches these folders, and has caught up with them.
    Watching(Vec<PathBuf>),
    /// The watcher made these revisions, and searches now find them.
    Archived(Vec<Saved>),
    /// The watcher uploaded this many revisions.
    Uploaded(usize),
    /// The watcher pulled this many revisions that other machines had uploaded.
    Pulled(usize),
    /// Something failed or was found damaged. Each reason is reported once while it lasts.
    Trouble(String),
}

/// Forwards events, leaving out any trouble that the previous report had too.
struct Reporter {
    on_event: Arc<dyn Fn(WatchEvent) + Send + Sync>,
    reported: HashSet<String>,
}

impl Reporter {
    fn report(&mut self, reasons: impl IntoIterator<Item = String>) {
        let previous = std::mem::take(&mut self.reported);
        for reason in reasons {
            if self.reported.insert(reason.clone()) && !previous.contains(&reason) {
                (self.on_event)(WatchEvent::Trouble(reason));
            }
        }
    }
}

/// Watches until `stop` is ready, then saves and uploads pending changes within the shutdown
/// timeout. It fails only at the start, such as when the archive already has a watcher.
pub async fn watch(
    job: &Jobs,
    stop: impl Future<Output = ()>,
    on_event: impl Fn(WatchEvent) + Send + Sync + 'static,
) -> Result<()> {
    let start = job
        .run(|app| Ok((app.locks.try_lock("watch")?, app.task.settings.timings.shutdown_timeout)));
    let (lock, shutdown_timeout) = start.await?;
    let _lock = lock.ok_or(Error::AlreadyWatched)?;
    tracing::info!("the watcher started");
    let (job, on_event) = (job.in_background(), Arc::new(on_event));
    let reporter = || Reporter { on_event: on_event.clone(), reported: HashSet::new() };
    let (mut saver, mut upload_reporter) =
        (Saver { job: &job, reporter: reporter(), stamps: Arc::default() }, reporter());
    let (upload_now, check_now) = (Notify::new(), Notify::new());
    let mut check_reporter = reporter();
    let found = |finding| match finding {
        Finding::Healed(text) => on_event(WatchEvent::Trouble(text)),
        Finding::Damage(damage) => {
            check_reporter.report(damage.iter().map(KnownDamage::explained));
            if !damage.is_empty() {
                upload_now.notify_one();
            }
        }
    };
    let mut pull_reporter = reporter();
    let pulled = |Round { revisions, messages }| {
        if revisions > 0 {
            on_event(WatchEvent::Pulled(revisions));
        }
        pull_reporter.report(messages);
    };
    tokio::select! {
        () = stop => {}
        () = keep_receiving(&job, pulled) => {}
        () = saver.run(&upload_now, &check_now) => {}
        () = keep_checking(&job, &check_now, found) => {}
        () = keep_embedding(job.clone()) => {}
        () = upload::run(&job, &upload_now, &mut upload_reporter) => {}
    }
    let last = async {
        saver.save(false).await;
        upload::once(&job, &mut upload_reporter).await
    };
    let finished = timeout(shutdown_timeout, last).await.is_ok();
    tracing::info!(finished, "the watcher stopped");
    Ok(())
}

struct Saver<'a> {
    job: &'a Jobs,
    reporter: Reporter,
    stamps: Arc<Mutex<Stamps>>,
}

impl Saver<'_> {
    async fn run(&mut self, upload_now: &Notify, check_now: &Notify) {
        let written = Arc::new(Notify::new());
        let (mut config, mut events) = (WatchConfig::default(), None);
        let [mut next_scan, mut next_import] = [Instant::now(); 2];
        loop {
            let (now, mut folders_changed) = (Instant::now(), false);
            match self.job.run(|app| Ok(WatchConfig::of(app))).await {
                Ok(fresh) => {
                    folders_changed = events.is_none() || fresh.folders != config.folders;
                    if folders_changed || fresh.roots != config.roots {
                        events = Some(self.follow(&fresh.folders, written.clone()));
                        written.notify_one();
                    }
                    if fresh.titles != config.titles {
                        written.notify_one();
                    }
                    let settings_changed =
                        fresh.settings != config.settings || fresh.consent != config.consent;
                    if folders_changed || settings_changed {
                        next_import = now;
                    }
                    config = fresh;
                }
                Err(error) => self.reporter.report([error.explained()]),
            }
            let debounce = config.debounce.clamp(MIN_DEBOUNCE, IMPORT);
            if now >= next_scan.min(next_import) {
                let full = now >= next_import;
                next_scan = now + RESCAN.max(debounce);
                if full {
                    next_import = now + IMPORT;
                }
                if self.save(full).await || full {
                    upload_now.notify_one();
                }
                if full {
                    check_now.notify_one();
                }
            }
            if folders_changed {
                let paths = config.folders.iter().map(|folder| folder.path.clone());
                (self.reporter.on_event)(WatchEvent::Watching(paths.collect()));
            }
            // Only the first write after a scan can bring the next scan forward.
            tokio::select! {
                () = sleep_until(next_scan.min(Instant::now() + TICK)) => {}
                () = written.notified(), if Instant::now() + debounce < next_scan => {
                    next_scan = next_scan.min(Instant::now() + debounce);
                }
            }
        }
    }

    fn follow(&self, folders: &[SessionFolder], written: Arc<Notify>) -> Box<dyn Send> {
        let (events, failures) =
            self.job.ports.file_events.follow(folders, Box::new(move |_| written.notify_one()));
        for failure in failures {
            failure.log("watch a folder");
            let text = format!("{failure}. Changes there are found within 30 s");
            (self.reporter.on_event)(WatchEvent::Trouble(text));
        }
        events
    }

    /// Archives what has changed, and returns whether it made any revision.
    async fn save(&mut self, full: bool) -> bool {
        let stamps = self.stamps.clone();
        let scanned = self.job.run(move |app| {
            let extent = if full { Extent::Import } else { Extent::All };
            scan::save(app, &mut locked(&stamps), &extent)
        });
        let (saved, troubles) =
            scanned.await.unwrap_or_else(|error| (Vec::new(), vec![error.explained()]));
        self.reporter.report(troubles);
        let any = !saved.is_empty();
        if any {
            tracing::info!(revisions = saved.len(), "archived");
            (self.reporter.on_event)(WatchEvent::Archived(saved));
        }
        any
    }
}
