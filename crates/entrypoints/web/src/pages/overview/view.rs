//! The state of the overview, or of a project's page, which its address holds.

use maud::{Markup, html};
use serde::Deserialize;
use session_hoarder::MemoryKind;

use super::measure::Measure;
use crate::{
    days::Days,
    query::page_number,
    site::{Link, Site},
};

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct View {
    /// The project, if the page is about one.
    pub name: String,
    pub days: String,
    pub measure: String,
    pub q: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub page: String,
    /// The server fills in every part, for a browser without scripts.
    pub whole: String,
}

impl View {
    pub fn project(&self) -> Option<&str> {
        Some(self.name.as_str()).filter(|name| !name.is_empty())
    }

    pub fn days(&self) -> Option<Days> {
        Days::parse(&self.days)
    }

    pub fn path(&self) -> &'static str {
        self.project().map_or("/overview", |_| "/project")
    }

    /// The list of the sessions that the figures count.
    pub fn sessions(&self, site: &Site) -> Link {
        site.link("/").with("project", &self.name).with("days", &self.days)
    }

    pub fn measure(&self) -> Measure {
        let named = Measure::ALL.into_iter().find(|measure| measure.key() == self.measure);
        named.unwrap_or(Measure::Messages)
    }

    pub fn kind(&self) -> Option<MemoryKind> {
        MemoryKind::named(&self.kind)
    }

    /// The page of memories, counted from 1.
    pub fn page(&self) -> usize {
        page_number(&self.page)
    }

    pub fn is_whole(&self) -> bool {
        !self.whole.is_empty()
    }

    pub fn link(&self, site: &Site) -> Link {
        let Self { name, days, measure, q, kind, page, whole } = self;
        let link =
            site.link(self.path()).with("name", name).with("days", days).with("measure", measure);
        link.with("q", q).with("type", kind).with("page", page).with("whole", whole)
    }

    /// The state that the memory search form must keep when it is sent without a script.
    pub fn hidden_fields(&self) -> Markup {
        html! {
            @for (name, value) in [("name", &self.name), ("days", &self.days), ("measure", &self.measure), ("whole", &self.whole)] {
                input type="hidden" name=(name) value=(value);
            }
        }
    }
}
