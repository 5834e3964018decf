use std::{io, path::PathBuf};

use hoarder_application::{Error, sources::SessionFolder, workflows::ports::FileEvents};
use notify::{Event, RecursiveMode, Watcher};

/// The operating system's file events.
#[derive(Debug)]
pub struct FsEvents;

impl FileEvents for FsEvents {
    fn follow(
        &self,
        folders: &[SessionFolder],
        on_change: Box<dyn Fn(Vec<PathBuf>) + Send>,
    ) -> (Box<dyn Send>, Vec<Error>) {
        // Ignore reads, or each scan would trigger the next. An error may mean lost events.
        let mut watcher =
            notify::recommended_watcher(move |event: notify::Result<Event>| match event {
                Ok(event) if event.kind.is_access() => {}
                Ok(event) if !event.need_rescan() => on_change(event.paths),
                _ => on_change(Vec::new()),
            });
        let failures = folders.iter().filter_map(|folder| {
            let mode =
                if folder.nested { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
            let cause = match &mut watcher {
                Ok(watcher) => watcher.watch(&folder.path, mode).err()?.to_string(),
                Err(error) => error.to_string(),
            };
            Some(Error::io("watch", &folder.path)(io::Error::other(cause)))
        });
        let failures = failures.collect();
        (Box::new(watcher), failures)
    }
}
