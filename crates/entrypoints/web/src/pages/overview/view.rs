//! The state of the overview, which its address holds.

use maud::{Markup, html};
use serde::Deserialize;
use session_hoarder::MemoryKind;

use super::measure::Measure;
use crate::site::{Link, Site};

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct View {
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
    /// How many days are shown, today included. `None` shows all.
    pub fn days(&self) -> Option<u16> {
        self.days.parse().ok().filter(|days| *days > 0)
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
        self.page.parse::<u16>().map_or(1, usize::from).max(1)
    }

    pub fn is_whole(&self) -> bool {
        !self.whole.is_empty()
    }

    pub fn link(&self, site: &Site) -> Link {
        let Self { days, measure, q, kind, page, whole } = self;
        let link = site.link("/overview").with("days", days).with("measure", measure);
        link.with("q", q).with("type", kind).with("page", page).with("whole", whole)
    }

    /// The state that the memory search form must keep when it is sent without a script.
    pub fn hidden_fields(&self) -> Markup {
        html! {
            @for (name, value) in [("days", &self.days), ("measure", &self.measure), ("whole", &self.whole)] {
                input type="hidden" name=(name) value=(value);
            }
        }
    }
}
