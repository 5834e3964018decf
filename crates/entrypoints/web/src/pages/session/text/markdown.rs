//! Markdown in which HTML is only text, links are only to the web, and no image is loaded.

use maud::{Markup, PreEscaped, Render};
use pulldown_cmark::{Alignment, Event, LinkType, Options, Parser, Tag, TagEnd, html::push_html};
use url::Url;

use super::{Highlighter, plain};

/// Deeper elements are shown as plain text.
const MAX_DEPTH: usize = 16;

pub fn markdown(text: &str, highlighter: &Highlighter) -> Markup {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let text = plain(text);
    let (mut parser, mut writer) = (Parser::new_ext(&text, options), Writer::default());
    let events = std::iter::from_fn(|| {
        Some(match parser.next()? {
            Event::Start(Tag::CodeBlock(kind)) => {
                let info = match &kind {
                    pulldown_cmark::CodeBlockKind::Fenced(info) => info,
                    pulldown_cmark::CodeBlockKind::Indented => "",
                };
                let language = info.split([' ', ',', ':']).next().unwrap_or_default();
                let lines = parser.by_ref().map_while(|event| match event {
                    Event::Text(text) => Some(text.into_string()),
                    _ => None,
                });
                raw(highlighter.code(&lines.collect::<String>(), language).into_string())
            }
            Event::Start(tag) => writer.open(tag),
            Event::End(_) => writer.closers.pop().unwrap_or(raw("")),
            Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
            // In a chat, a line break is intended.
            Event::SoftBreak => Event::HardBreak,
            other => other,
        })
    });
    let mut html = String::new();
    push_html(&mut html, events);
    PreEscaped(html)
}

#[derive(Default)]
struct Writer<'a> {
    /// What ends each tag that is open.
    closers: Vec<Event<'a>>,
    /// The table's columns, and the next cell's.
    columns: Vec<Alignment>,
    column: usize,
}

impl<'a> Writer<'a> {
    fn open(&mut self, tag: Tag<'a>) -> Event<'a> {
        let (start, end) = match tag {
            _ if self.closers.len() >= MAX_DEPTH => (raw(""), raw("")),
            Tag::HtmlBlock => (raw(r#"<p class="verbatim">"#), raw("</p>")),
            Tag::Link { link_type: LinkType::Email, dest_url, .. } => {
                link(&format!("mailto:{dest_url}"), "link")
            }
            Tag::Link { dest_url, .. } => link(&dest_url, "link"),
            Tag::Image { dest_url, .. } => link(&dest_url, "unloaded"),
            // The usual writer aligns cells with inline styles, which the page's policy forbids.
            Tag::Table(columns) => {
                self.columns = columns;
                (raw("<table>"), raw("</table>"))
            }
            Tag::TableHead | Tag::TableRow => {
                self.column = 0;
                let start = if tag == Tag::TableHead { r#"<tr class="head">"# } else { "<tr>" };
                (raw(start), raw("</tr>"))
            }
            Tag::TableCell => {
                self.column += 1;
                let start = match self.columns.get(self.column - 1) {
                    Some(Alignment::Right) => r#"<td class="right">"#,
                    Some(Alignment::Center) => r#"<td class="centre">"#,
                    _ => "<td>",
                };
                (raw(start), raw("</td>"))
            }
            other => {
                let end: TagEnd = other.to_end();
                (Event::Start(other), Event::End(end))
            }
        };
        self.closers.push(end);
        start
    }
}

/// The tags around a link's text. An address that is not allowed becomes a tooltip.
fn link(address: &str, class: &str) -> (Event<'static>, Event<'static>) {
    let url =
        Url::parse(address).ok().filter(|url| ["http", "https", "mailto"].contains(&url.scheme()));
    let escaped = url.as_ref().map_or(address, Url::as_str).render().into_string();
    let attributes = format!(r#"class="{class}" title="{escaped}""#);
    match url {
        Some(_) => (
            raw(format!(r#"<a {attributes} href="{escaped}" rel="noreferrer" target="_blank">"#)),
            raw("</a>"),
        ),
        None => (raw(format!("<span {attributes}>")), raw("</span>")),
    }
}

fn raw(html: impl Into<String>) -> Event<'static> {
    Event::InlineHtml(html.into().into())
}
