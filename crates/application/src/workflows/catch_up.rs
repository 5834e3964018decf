//! Archives what has been written, at the moment when someone needs it.
//!
//! Comparing every file's stamp before each tool call would take longer than the call, so file events
//! say where to look.

use std::{
    collections::BTreeSet,
    path::PathBuf,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use super::{
    App,
    ports::FileEvents,
    watch::scan::{self, Extent, Stamps},
};
use crate::{Result, archive, locked, sources::SessionFolder};

/// How long events are relied on. Another machine's writes to a network disk send none.
const RESCAN: Duration = Duration::from_secs(300);
/// With more paths than this, all folders are scanned.
const MAX_PATHS: usize = 1000;

/// The paths that were written since the last scan, or `None` if that may be any.
type Written = Option<BTreeSet<PathBuf>>;

#[derive(Default)]
pub struct CatchUp {
    folders: Vec<SessionFolder>,
    /// The guard of the folders' events, if they all send them.
    events: Option<Box<dyn Send>>,
    written: Arc<Mutex<Written>>,
    stamps: Stamps,
    /// When all folders were last scanned, unless a scan has failed since.
    scanned_at: Option<Instant>,
}

impl CatchUp {
    /// Archives and indexes the sessions that have changed. Returns whether all of them could be.
    pub fn run(&mut self, app: &App, events: &dyn FileEvents) -> Result<bool> {
        let _span = tracing::debug_span!("catch_up").entered();
        let folders = archive::usual_folders(&app.archive).concat();
        if folders != self.folders {
            self.follow(folders, events);
        }
        let written = locked(&self.written).replace(BTreeSet::new());
        let is_recent = |at: &Instant| at.elapsed() < RESCAN && self.events.is_some();
        let (extent, scanned_at) = match written.zip(self.scanned_at.take().filter(is_recent)) {
            Some((paths, at)) => (self.around(app, &paths), at),
            None => (Extent::All, Instant::now()),
        };
        let is_idle = extent == Extent::Within(Vec::new());
        let is_whole = is_idle || scan::save(app, &mut self.stamps, &extent)?.1.is_empty();
        self.scanned_at = is_whole.then_some(scanned_at);
        Ok(is_whole)
    }

    fn follow(&mut self, folders: Vec<SessionFolder>, events: &dyn FileEvents) {
        let written = self.written.clone();
        let on_change = move |paths: Vec<PathBuf>| {
            let mut written = locked(&written);
            match &mut *written {
                Some(all) if !paths.is_empty() && all.len() < MAX_PATHS => all.extend(paths),
                _ => *written = None,
            }
        };
        let (guard, failures) = events.follow(&folders, Box::new(on_change));
        failures.iter().for_each(|failure| failure.log("watch a folder"));
        (self.folders, self.scanned_at) = (folders, None);
        self.events = failures.is_empty().then_some(guard);
    }

    /// A path's neighbours count too, as it may be a database's journal. It may also be a new folder.
    fn around(&self, app: &App, paths: &BTreeSet<PathBuf>) -> Extent {
        let mut parts = Vec::new();
        for path in paths {
            // A system may report a path with its links resolved.
            let Some(folder) = self.folders.iter().find(|folder| folder.holds(path)) else {
                return Extent::All;
            };
            let parent = path.parent().filter(|_| *path != folder.path).unwrap_or(path);
            let is_new_folder = folder.nested && app.archive.projects.folders.exists(path);
            let around =
                [(parent, false)].into_iter().chain(is_new_folder.then_some((&**path, true)));
            for (path, nested) in around.filter(|(path, _)| !app.archive.sources.is_gone(path)) {
                let part = SessionFolder { path: path.into(), nested, live: folder.live };
                parts.extend((!parts.contains(&part)).then_some(part));
            }
        }
        Extent::Within(parts)
    }
}
