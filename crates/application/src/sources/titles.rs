//! Titles that an agent keeps apart from its sessions, in one file for them all.

use std::{
    collections::HashMap,
    io::{Read, SeekFrom},
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use super::{SmallSidecar, Source, Sources};
use crate::{Error, OrLog, Result, lines::Lines, locked};

/// A longer line holds no title.
pub(crate) const MAX_TITLE_LINE_BYTES: u64 = 64_000;
/// How many times to try appending to a list that its agent is writing too.
const ATTEMPTS: usize = 3;

/// A file to which an agent appends a line whenever one of its sessions is named.
///
/// Hoarder archives a session's last line as a sidecar of that session, and never the whole file.
pub trait TitleList: Send + Sync {
    /// Where the list is for the session, or the folder of sessions, at `path`. It need not exist.
    fn path_for(&self, path: &Path) -> Option<PathBuf>;

    /// The name of the sidecar that holds a session's line.
    fn sidecar_name(&self) -> &'static str;

    /// The session's id and its title, if `line` has both.
    fn parse(&self, line: &str) -> Option<(String, String)>;
}

/// The last line for each session, by id, with its line feed.
pub(super) type TitleLines = HashMap<String, Arc<str>>;

impl Sources {
    /// The small sidecars of the session `id` at `path`, including its line in a list of titles.
    pub(crate) fn small_sidecars(
        &self,
        source: &dyn Source,
        path: &Path,
        id: &str,
    ) -> Vec<SmallSidecar> {
        // A container's log has all that there is to know.
        let mut all =
            if self.is_contained(path) { Vec::new() } else { source.layout().small_sidecars(path) };
        all.extend(self.title_line(source, path, id));
        all
    }

    /// The line that names the session `id` at `path`. A task reads each list once, and treats an
    /// unreadable list as empty.
    pub(crate) fn title_line(
        &self,
        source: &dyn Source,
        path: &Path,
        id: &str,
    ) -> Option<SmallSidecar> {
        let list = source.titles()?;
        let file = list.path_for(path)?;
        let read =
            || Ok(self.read_titles(list, &file).or_log("read the titles").unwrap_or_default());
        let text = self.titles.get(file.clone(), read).ok()?.get(id)?.clone();
        Some(SmallSidecar { name: list.sidecar_name(), text })
    }

    fn read_titles(&self, list: &dyn TitleList, path: &Path) -> Result<TitleLines> {
        let mut titles = TitleLines::new();
        if self.is_gone(path) {
            return Ok(titles);
        }
        let mut take = |line: Option<&[u8]>, _| {
            let line = line.and_then(|line| str::from_utf8(line).ok()).unwrap_or_default().trim();
            titles.extend(list.parse(line).map(|(id, _)| (id, format!("{line}\n").into())));
            Ok(())
        };
        let (mut file, mut buffer) = (self.files.open(path)?, vec![0; 65_536]);
        let mut lines = Lines::up_to(MAX_TITLE_LINE_BYTES);
        while let count @ 1.. = file.read(&mut buffer).map_err(Error::source(path))? {
            lines.feed(&buffer[..count], &mut take)?;
        }
        lines.feed(b"\n", take)?;
        Ok(titles)
    }

    /// Appends `line` to the list of titles at `path`, which is created if need be.
    pub(crate) fn append_title(&self, path: &Path, line: &str) -> Result<()> {
        let _one_thread = locked(&self.appending);
        for _ in 0..ATTEMPTS {
            let (seen, now) = (self.files.stamp(path)?, SystemTime::now().into());
            let is_cut_off = seen.is_some_and(|seen| seen.bytes > 0) && !self.ends_line(path)?;
            let mut end = self.files.create(path.parent().unwrap_or(path))?;
            write!(end, "{}{line}", if is_cut_off { "\n" } else { "" })
                .map_err(Error::io("add to", path))?;
            let is_written = match seen {
                Some(seen) => end.append_to(path, seen, now)?,
                None => end.publish(path, now)?,
            };
            if is_written {
                return Ok(());
            }
        }
        Err(Error::SourceChanged(path.into()))
    }

    fn ends_line(&self, path: &Path) -> Result<bool> {
        let (mut file, mut last) = (self.files.open(path)?, [0]);
        let read = file.seek(SeekFrom::End(-1)).and_then(|_| file.read_exact(&mut last));
        read.map(|()| last == *b"\n").map_err(Error::source(path))
    }
}
