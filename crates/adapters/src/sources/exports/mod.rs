//! The exports of chat accounts: a ZIP, or one of its files. Each conversation is a session.
//!
//! One export can have the conversations of several sources, so they share one container.

mod activity;
mod chatgpt;
mod claude;
mod files;
mod notebooks;
mod spool;
mod tree;

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use hoarder_application::sources::{
    Container, Contents, Format, Layout, Resumer, SessionFolder, Source,
};
use hoarder_domain::archive::{FileName, Provider};

use super::{
    Places,
    containers::{LogLayout, io_error, log::Log},
    places::provider,
    replay::{Dialect, DialectFormat},
};

pub fn all(places: &Places<'_>) -> [Arc<dyn Source>; 4] {
    [
        Export::of::<chatgpt::Reader>(places, "ChatGPT", chatgpt::write),
        Export::of::<claude::Reader>(places, "Claude.ai", claude::write),
        Export::of::<activity::Reader>(places, "Gemini Apps", |_| None),
        Export::of::<notebooks::Reader>(places, "NotebookLM", |_| None),
    ]
}

struct Export {
    name: &'static str,
    title: &'static str,
    format: &'static dyn Format,
    layout: LogLayout,
    temp_dir: PathBuf,
    /// A conversation's JSON, if the export has such a thing.
    write: fn(&Log<'_>) -> Option<String>,
}

impl Export {
    fn of<D: Dialect>(
        places: &Places<'_>,
        title: &'static str,
        write: fn(&Log<'_>) -> Option<String>,
    ) -> Arc<dyn Source> {
        let (format, layout) = (DialectFormat::<D>::FORMAT, LogLayout::new(places, D::SOURCE));
        Arc::new(Self {
            name: D::SOURCE,
            title,
            format,
            layout,
            temp_dir: places.temp_dir.into(),
            write,
        })
    }
}

impl Source for Export {
    fn name(&self) -> Provider {
        provider(self.name)
    }

    fn title(&self) -> &'static str {
        self.title
    }

    fn is_installed(&self) -> bool {
        false
    }

    fn is_export(&self) -> bool {
        true
    }

    fn folders(&self) -> Vec<SessionFolder> {
        Vec::new()
    }

    fn container(&self) -> Option<&dyn Container> {
        Some(self)
    }

    fn format(&self) -> &dyn Format {
        self.format
    }

    fn layout(&self) -> &dyn Layout {
        &self.layout
    }

    fn resumer(&self) -> &dyn Resumer {
        self
    }
}

impl Container for Export {
    fn has_name(&self, _path: &Path) -> bool {
        false
    }

    fn recognises(&self, path: &Path, start: &[u8]) -> bool {
        let path = &path.to_string_lossy();
        files::Kind::of(path, start).is_some() || files::should_have_conversations(path, start)
    }

    fn files(&self, path: &Path) -> Vec<PathBuf> {
        vec![path.into()]
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Contents>> {
        let mut spool = spool::Spool::new(&self.temp_dir)?;
        files::read(path, &self.temp_dir, &mut |snapshot| spool.add(snapshot)).map_err(io_error)?;
        Ok(Box::new(spool))
    }

    fn export(&self, _place: &Path, log: &[u8]) -> Vec<(FileName, Vec<u8>)> {
        LogLayout::export(log, self.write)
    }
}

impl Resumer for Export {
    fn resume_command(&self, _id: &str, _file: &Path) -> Option<Vec<String>> {
        None
    }
}

/// The text of some HTML.
fn text_of_html(html: &str) -> String {
    let plain = html2text::config::plain().raw_mode(true).no_link_wrapping().allow_width_overflow();
    plain.string_from_read(html.as_bytes(), 1_000_000).unwrap_or_else(|_| html.into()).trim().into()
}
