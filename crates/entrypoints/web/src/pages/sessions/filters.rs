//! The state of the list, which its address holds, and the form that changes it.

use maud::{Markup, html};
use serde::Deserialize;
use session_hoarder::{Browse, Facets, Order, Provider};

use crate::{
    days::Days,
    query::page_number,
    site::{Link, Site, fits_in_url},
    words::clipped,
};

const PAGE: usize = 50;
const TIMES: [(&str, &str); 5] = [
    ("1", "Today"),
    ("7", "Last 7 days"),
    ("30", "Last 30 days"),
    ("90", "Last 90 days"),
    ("365", "Last year"),
];

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Filters {
    pub q: String,
    source: String,
    days: String,
    project: String,
    folder: String,
    pub model: String,
    sort: String,
    page: String,
}

impl Filters {
    pub fn browse(&self) -> Browse {
        let given = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
        Browse {
            query: self.q.clone(),
            provider: Provider::try_from(self.source.clone()).ok(),
            since: self.days().map(Days::start),
            project: given(&self.project),
            folder: given(&self.folder),
            model: given(&self.model),
            order: match self.sort.as_str() {
                "date" => Order::Date,
                "cost" => Order::Cost,
                _ => Order::Relevance,
            },
            offset: self.offset(),
            limit: PAGE,
        }
    }

    pub fn days(&self) -> Option<Days> {
        Days::parse(&self.days)
    }

    pub fn narrows(&self) -> bool {
        [&self.source, &self.days, &self.project, &self.folder, &self.model]
            .iter()
            .any(|value| !value.is_empty())
    }

    /// Counted from 1.
    pub fn page(&self) -> usize {
        page_number(&self.page)
    }

    pub fn offset(&self) -> usize {
        (self.page() - 1) * PAGE
    }

    pub fn link(&self, site: &Site, page: usize) -> Link {
        let Self { q, source, days, project, folder, model, sort, .. } = self;
        let link = site.link("/").with("q", q).with("source", source).with("days", days);
        let link = link.with("project", project).with("folder", folder).with("model", model);
        link.with("sort", sort).with("page", page)
    }

    pub fn form(&self, site: &Site, facets: &Facets) -> Markup {
        let named = |value: &str| (value.to_owned(), clipped(value).into_owned());
        let owned = |(value, label): (&str, &str)| (value.to_owned(), label.to_owned());
        let projects = facets.projects.iter().map(|(project, sessions)| {
            (project.clone(), format!("{} ({sessions})", clipped(project)))
        });
        html! {
            form #filters action="/" role="search" {
                (site.token_field())
                input type="search" name="q" value=(self.q) placeholder="Search every session" aria-label="Search"
                    aria-keyshortcuts="/" autocomplete="off" spellcheck="false" maxlength="1000";
                (select("source", "Source", "All sources", &self.source, facets.providers.iter().map(|provider| named(provider.as_str()))))
                (select("days", "Time", "Any time", &self.days, TIMES.into_iter().map(owned)))
                (select("project", "Project", "All projects", &self.project, projects))
                // A folder is chosen on its project's page.
                @if !self.folder.is_empty() { (select("folder", "Folder", "All folders", &self.folder, std::iter::empty())) }
                (select("model", "Model", "All models", &self.model, facets.models.iter().map(|model| named(model))))
                (select("sort", "Sort", "By relevance", &self.sort, [("date", "By date"), ("cost", "By cost")].into_iter().map(owned)))
            }
        }
    }
}

/// A `chosen` value that is no longer among the options is added, as it still filters.
fn select(
    name: &str,
    label: &str,
    any: &str,
    chosen: &str,
    options: impl Iterator<Item = (String, String)>,
) -> Markup {
    let options = options.filter(|(value, _)| fits_in_url(value));
    let mut options: Vec<_> =
        [(String::new(), any.to_owned())].into_iter().chain(options).collect();
    if options.iter().all(|(value, _)| value != chosen) {
        options.push((chosen.into(), clipped(chosen).into()));
    }
    html! {
        select name=(name) aria-label=(label) {
            @for (value, text) in &options { option value=(value) selected[value == chosen] { (text) } }
        }
    }
}
