//! Looks among all the sidecars that a session has captured.

use hoarder_domain::{
    archive::{Catalog, Sidecar},
    conversation::Entry,
};

use super::read_sidecar;
use crate::archive::Archive;

/// How much of a sidecar is read for a title.
const MAX_TITLE_SIDECAR_BYTES: u64 = 100_000;

/// The title in the latest sidecar that gives the session one and can be read.
pub fn title_in_sidecars(archive: &Archive, catalog: &Catalog) -> Option<String> {
    let format = archive.source_of(catalog).ok()?.format();
    let title = catalog.captures().rev().find_map(|capture| {
        let read = || read_sidecar(archive, &capture.content, MAX_TITLE_SIDECAR_BYTES).ok();
        format.title_in(capture.label(), &read)
    });
    title.filter(|title| !title.trim().is_empty())
}

/// The captures of every revision, in the order of their labels.
#[derive(Debug)]
pub struct Sidecars(Vec<Sidecar>);

impl Sidecars {
    pub fn of(catalog: &Catalog) -> Self {
        let mut all: Vec<_> = catalog.captures().cloned().collect();
        all.sort_by(|a, b| a.label().cmp(b.label()));
        Self(all)
    }

    /// The captures that together hold all the text: those that the next capture does not extend.
    pub fn distinct(&self) -> impl Iterator<Item = &Sidecar> {
        let is_continued = |index: usize| {
            let (capture, next) = (&self.0[index], self.0.get(index + 1));
            next.is_some_and(|next| {
                next.label() == capture.label()
                    && next.content.segments.starts_with(&capture.content.segments)
            })
        };
        (0..self.0.len()).filter(move |index| !is_continued(*index)).map(|index| &self.0[index])
    }

    /// The fullest capture of an entry's sidecar.
    pub fn fullest(&self, entry: &Entry) -> Option<&Sidecar> {
        let name = entry.sidecar()?;
        let labelled = |label: &str| {
            let from = &self.0[self.0.partition_point(|capture| capture.label() < label)..];
            &from[..from.partition_point(|capture| capture.label() == label)]
        };
        let captures = labelled(&entry.id).iter().chain(labelled(name));
        captures.filter(|it| it.captures(name, Some(&entry.id))).max_by_key(|it| it.content.bytes())
    }
}

/// Whether a sidecar is text by its name. Some tools save images and other media too.
pub fn is_text_sidecar(name: &str) -> bool {
    let extension = std::path::Path::new(name).extension().map(|it| it.to_string_lossy());
    extension.is_none_or(|it| hoarder_domain::is_among("log txt json out output", &it))
}
