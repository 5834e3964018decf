//! Colours code, with a few classes that the style sheet has for light and dark.

use std::{
    sync::LazyLock,
    time::{Duration, Instant},
};

use maud::{Markup, html};
use syntect::{
    easy::ScopeRegionIterator,
    parsing::{ParseState, Scope, ScopeStack, SyntaxSet},
};

/// A longer line is data or minified, and can take a grammar seconds.
const MAX_LINE_BYTES: usize = 1000;
/// For all the code in one response. The code that is left is not highlighted.
const TIME_LIMIT: Duration = Duration::from_secs(2);

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);
/// The first class that matches a scope is used.
static CLASSES: LazyLock<Vec<(Scope, &str)>> = LazyLock::new(|| {
    let classes = [
        ("comment", "comment"),
        ("string", "string"),
        ("markup.raw", "string"),
        ("markup.inserted", "string"),
        ("markup.deleted", "gone"),
        ("constant", "constant"),
        ("keyword.operator", "operator"),
        ("keyword", "keyword"),
        ("storage", "keyword"),
        ("markup.heading", "keyword"),
        ("entity.name", "name"),
        ("entity.other", "name"),
        ("support", "name"),
        ("variable.function", "name"),
    ];
    let parsed = |(scope, class)| Some((Scope::new(scope).ok()?, class));
    classes.into_iter().filter_map(parsed).collect()
});

/// Highlights the code of one response until its time runs out.
pub struct Highlighter {
    until: Option<Instant>,
}

impl Highlighter {
    pub fn new() -> Self {
        Self { until: Some(Instant::now() + TIME_LIMIT) }
    }

    /// Highlights nothing, for a page that must appear at once.
    pub fn off() -> Self {
        Self { until: None }
    }

    /// `language` is a name, or a file's path.
    pub fn code(&self, code: &str, language: &str) -> Markup {
        let has_time = || self.until.is_some_and(|until| Instant::now() < until);
        let name =
            language.rsplit(['/', '\\', '.']).next().filter(|name| !name.is_empty() && has_time());
        let mut parser =
            name.and_then(|name| SYNTAXES.find_syntax_by_token(name)).map(ParseState::new);
        let mut scopes = ScopeStack::new();
        html! {
            pre { code {
                @for line in code.trim_end_matches('\n').split_inclusive('\n') {
                    @let parser = parser.as_mut().filter(|_| line.len() <= MAX_LINE_BYTES && has_time());
                    @match parser.and_then(|parser| runs(line, parser, &mut scopes)) {
                        Some(runs) => @for (class, text) in runs {
                            @if let Some(class) = class { span class={ "code-" (class) } { (text) } } @else { (text) }
                        },
                        None => (line),
                    }
                }
            } }
        }
    }
}

type Run = (Option<&'static str>, String);

fn runs(line: &str, parser: &mut ParseState, scopes: &mut ScopeStack) -> Option<Vec<Run>> {
    let changes = parser.parse_line(line, &SYNTAXES).ok()?;
    let mut runs = Vec::<Run>::new();
    for (text, change) in ScopeRegionIterator::new(&changes, line) {
        scopes.apply(change).ok()?;
        let class = scopes.as_slice().iter().rev().take(16).find_map(|scope| {
            CLASSES.iter().find(|(prefix, _)| prefix.is_prefix_of(*scope)).map(|(_, class)| *class)
        });
        match runs.last_mut() {
            Some((last, run)) if *last == class => run.push_str(text),
            _ if text.is_empty() => {}
            _ => runs.push((class, text.into())),
        }
    }
    Some(runs)
}
