//! Chooses session titles that their reader, a person or a model, may see.
//!
//! A stored title is computed from one session alone, so it may quote an entry that was since
//! removed from the session that this one copied. Such a session's title is made again.

use std::collections::HashSet;

use hoarder_domain::{
    conversation::{ModelView, Title},
    search::EntryKey,
};

use super::{
    PARSER,
    ports::{IndexReader, IndexedEntry, IndexedSession},
};
use crate::Result;

pub struct Titles {
    /// The entries that must not be used as a title, and their sessions.
    left_out: HashSet<EntryKey>,
    sessions: HashSet<i64>,
    for_model: bool,
}

impl Titles {
    pub fn for_person(index: &dyn IndexReader) -> Result<Self> {
        Ok(Self { for_model: false, ..Self::for_model(index.removed()?) })
    }

    /// For a model that may not see the `hidden` entries.
    pub fn for_model(hidden: HashSet<EntryKey>) -> Self {
        let sessions = hidden.iter().map(|key| key.session()).collect();
        Self { left_out: hidden, sessions, for_model: true }
    }

    pub fn session(&self, index: &dyn IndexReader, number: i64) -> Result<IndexedSession> {
        self.retitled(index, number, index.session(number)?)
    }

    pub fn sessions(&self, index: &dyn IndexReader) -> Result<Vec<(i64, IndexedSession)>> {
        let retitled = |(number, session)| Ok((number, self.retitled(index, number, session)?));
        index.sessions()?.into_iter().map(retitled).collect()
    }

    fn retitled(
        &self,
        index: &dyn IndexReader,
        number: i64,
        session: IndexedSession,
    ) -> Result<IndexedSession> {
        let is_affected = self.sessions.contains(&number);
        // A pruned session can keep its rows from a parser that did not mask titles.
        if !(is_affected || (self.for_model && index.parser_of(number)? < PARSER)) {
            return Ok(session);
        }
        let sources = index.names_and_prompts(number)?;
        if sources.is_empty() {
            // The index does not say which entry stands in for a prompt.
            let stand_in = session.title.as_deref().filter(|_| !(self.for_model && is_affected));
            return Ok(IndexedSession {
                title: stand_in.and_then(|text| Title::default().quote(text)),
                ..session
            });
        }
        let mut title = Title::default();
        for key in sources.into_iter().filter(|key| !self.left_out.contains(key)) {
            let IndexedEntry { role, text: Some(text), .. } = index.entry(key)? else { continue };
            let is_current = |name: &String| session.title.as_ref() == Some(name);
            match role {
                Some(_) => title.request(|| text),
                None if is_current(&text) || is_current(&ModelView::masked(&text)) => {
                    title.name(Some(&text));
                }
                None => {}
            }
        }
        Ok(IndexedSession { title: title.text(&session.opening), ..session })
    }
}
