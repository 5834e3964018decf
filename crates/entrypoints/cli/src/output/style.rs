//! Lines with styled parts. The text in each part is made safe, so the only codes are our own.

use std::{
    env,
    io::{self, IsTerminal},
    sync::LazyLock,
};

use session_hoarder::Snippet;

use super::safe;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Plain,
    Dim,
    Bold,
    Name,
    Match,
}

#[derive(Clone, Default)]
pub struct Line(pub(super) Vec<(Style, String)>);

/// Whether stdout shows colours, and the user has not turned them off.
pub fn is_wanted() -> bool {
    static IS_WANTED: LazyLock<bool> = LazyLock::new(|| {
        let off = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
            || env::var_os("TERM").is_none_or(|name| name == "dumb");
        io::stdout().is_terminal() && !off
    });
    *IS_WANTED
}

impl Line {
    pub fn new(style: Style, text: impl Into<String>) -> Self {
        Self(vec![(style, text.into())])
    }

    pub fn plain(text: impl Into<String>) -> Self {
        Self::new(Style::Plain, text)
    }

    pub fn with(mut self, style: Style, text: impl Into<String>) -> Self {
        self.0.push((style, text.into()));
        self
    }

    pub fn followed_by(mut self, rest: Self) -> Self {
        self.0.extend(rest.0);
        self
    }

    pub fn with_snippet(mut self, snippet: &Snippet) -> Self {
        let mut end = 0;
        for range in &snippet.highlights {
            self = self
                .with(Style::Plain, &snippet.text[end..range.start])
                .with(Style::Match, &snippet.text[range.clone()]);
            end = range.end;
        }
        self.with(Style::Plain, &snippet.text[end..])
    }

    /// Without colours, a match stands between `«` and `»`.
    pub fn render(&self, colour: bool) -> String {
        let part = |(style, text): &(Style, String)| match (style, colour) {
            (Style::Match, false) => format!("«{}»", safe(text)),
            (Style::Plain, _) | (_, false) => safe(text),
            (Style::Dim, _) => format!("\x1b[2m{}\x1b[0m", safe(text)),
            (Style::Bold, _) => format!("\x1b[1m{}\x1b[0m", safe(text)),
            (Style::Name, _) => format!("\x1b[36m{}\x1b[0m", safe(text)),
            (Style::Match, _) => format!("\x1b[1;33m{}\x1b[0m", safe(text)),
        };
        self.0.iter().map(part).collect()
    }
}
