//! Keeps archive, index and bucket current with no agent's help.
//!
//! A file event only says when to look. What has changed is always found by comparing every file's
//! stamp with the last one, so a lost event costs time and never a change.

mod round;
mod upload;

use std::{
    collections::HashSet,
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use round::{Outlook, Stamps};
use tokio::{
    sync::Notify,
    time::{Instant, sleep_until, timeout},
};

use super::{
    Jobs,
    health::{Finding, keep_checking},
};
use crate::{
    Error, Result,
    archive::{KnownDamage, Saved},
    sources::SessionFolder,
};

/// How often the settings are read, and the folders looked for that do not exist yet.
const TICK: Duration = Duration::from_secs(1);
/// How often the stamps are compared though no event came, as on a network disk.
const RESCAN: Duration = Duration::from_secs(30);
/// How often a whole import runs, which also finds grown sidecars and what others left undone.
const IMPORT: Duration = Duration::from_secs(900);
/// The least time between two looks, whatever `debounceMs` says.
const MIN_DEBOUNCE: Duration = Duration::from_millis(200);

/// What a watcher has to say.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WatchEvent {
    /// These are now the folders that it watches, and it has caught up with them.
    Watching(Vec<PathBuf>),
    /// It made these revisions, which searches now find.
    Archived(Vec<Saved>),
    /// It uploaded so many revisions.
    Uploaded(usize),
    /// Something failed or was found damaged. Each reason is told once for as long as it lasts.
    Trouble(String),
}

/// Passes events on, but no trouble that the last round of the same work had too.
struct Teller {
    on_event: Arc<dyn Fn(WatchEvent) + Send + Sync>,
    told: HashSet<String>,
}

impl Teller {
    fn troubles(&mut self, reasons: impl IntoIterator<Item = String>) {
        let told = std::mem::take(&mut self.told);
        for reason in reasons {
            if self.told.insert(reason.clone()) && !told.contains(&reason) {
                (self.on_event)(WatchEvent::Trouble(reason));
            }
        }
    }
}

/// Watches until `stop` is ready, and then saves and uploads what waits, within the shutdown timeout.
/// It fails only at the start, such as when the archive already has a watcher.
pub async fn watch(
    job: &Jobs,
    stop: impl Future<Output = ()>,
    on_event: impl Fn(WatchEvent) + Send + Sync + 'static,
) -> Result<()> {
    let start = job
        .run(|app| Ok((app.locks.try_lock("watch")?, app.task.settings.timings.shutdown_timeout)));
    let (turn, patience) = start.await?;
    let _lock = turn.ok_or(Error::AlreadyWatched)?;
    tracing::info!("the watcher started");
    let (job, on_event) = (job.in_background(), Arc::new(on_event));
    let teller = || Teller { on_event: on_event.clone(), told: HashSet::new() };
    let (mut saver, mut upload_teller) =
        (Saver { job: &job, teller: teller(), stamps: Arc::default() }, teller());
    let (upload_now, check_now) = (Notify::new(), Notify::new());
    let mut check_teller = teller();
    let found = |finding| match finding {
        Finding::Healed(text) => on_event(WatchEvent::Trouble(text)),
        Finding::Damage(damage) => {
            check_teller.troubles(damage.iter().map(KnownDamage::explained));
            if !damage.is_empty() {
                upload_now.notify_one();
            }
        }
    };
    tokio::select! {
        () = stop => {}
        () = saver.run(&upload_now, &check_now) => {}
        () = keep_checking(&job, &check_now, found) => {}
        () = upload::run(&job, &upload_now, &mut upload_teller) => {}
    }
    let last = async {
        saver.save(false).await;
        upload::once(&job, &mut upload_teller).await
    };
    let finished = timeout(patience, last).await.is_ok();
    tracing::info!(finished, "the watcher stopped");
    Ok(())
}

struct Saver<'a> {
    job: &'a Jobs,
    teller: Teller,
    stamps: Arc<Mutex<Stamps>>,
}

impl Saver<'_> {
    async fn run(&mut self, upload_now: &Notify, check_now: &Notify) {
        let written = Arc::new(Notify::new());
        let (mut outlook, mut events) = (Outlook::default(), None);
        let [mut look, mut import] = [Instant::now(); 2];
        loop {
            let (now, mut moved) = (Instant::now(), false);
            match self.job.run(|app| Ok(Outlook::of(app))).await {
                Ok(fresh) => {
                    moved = events.is_none() || fresh.folders != outlook.folders;
                    if moved || fresh.roots != outlook.roots {
                        events = Some(self.follow(&fresh.folders, written.clone()));
                        written.notify_one();
                    }
                    let decided =
                        fresh.settings != outlook.settings || fresh.consent != outlook.consent;
                    import = if moved || decided { now } else { import };
                    outlook = fresh;
                }
                Err(error) => self.teller.troubles([error.explained()]),
            }
            let debounce = outlook.debounce.clamp(MIN_DEBOUNCE, IMPORT);
            if now >= look.min(import) {
                let whole = now >= import;
                (look, import) =
                    (now + RESCAN.max(debounce), if whole { now + IMPORT } else { import });
                if self.save(whole).await || whole {
                    upload_now.notify_one();
                }
                if whole {
                    check_now.notify_one();
                }
            }
            if moved {
                let paths = outlook.folders.iter().map(|folder| folder.path.clone());
                (self.teller.on_event)(WatchEvent::Watching(paths.collect()));
            }
            // Only the first write after a look can bring the next one forward.
            tokio::select! {
                () = sleep_until(look.min(Instant::now() + TICK)) => {}
                () = written.notified(), if Instant::now() + debounce < look => {
                    look = look.min(Instant::now() + debounce);
                }
            }
        }
    }

    fn follow(&self, folders: &[SessionFolder], written: Arc<Notify>) -> Box<dyn Send> {
        let (events, failures) =
            self.job.ports.file_events.follow(folders, Box::new(move || written.notify_one()));
        for failure in failures {
            failure.log("watch a folder");
            (self.teller.on_event)(WatchEvent::Trouble(format!(
                "{failure}. Changes there are found within 30 s"
            )));
        }
        events
    }

    /// Archives what has changed, and says whether anything had.
    async fn save(&mut self, whole: bool) -> bool {
        let stamps = self.stamps.clone();
        let round = self.job.run(move |app| {
            round::save(app, &mut stamps.lock().unwrap_or_else(PoisonError::into_inner), whole)
        });
        let (saved, troubles) =
            round.await.unwrap_or_else(|error| (Vec::new(), vec![error.explained()]));
        self.teller.troubles(troubles);
        let any = !saved.is_empty();
        if any {
            tracing::info!(revisions = saved.len(), "archived");
            (self.teller.on_event)(WatchEvent::Archived(saved));
        }
        any
    }
}
