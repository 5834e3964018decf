//! Chooses session titles that their reader, a person or a model, may see.
//!
//! A stored title is computed from one session alone, so it may quote an entry that was since
//! removed from the session that this one copied. For a model it is masked before it is cut.

use std::collections::HashSet;

use hoarder_domain::{
    conversation::{ModelView, title_from},
    search::EntryKey,
};

use super::ports::{IndexReader, IndexedSession};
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
        if !self.for_model && !is_affected {
            return Ok(session);
        }
        let cut = |text: &str| match self.for_model {
            true => title_from(&ModelView::masked(text)),
            false => title_from(text),
        };
        let sources = index.names_and_prompts(number)?;
        if sources.is_empty() {
            // The index does not say which entry stands in for a prompt.
            let stand_in = session.title.as_deref().filter(|_| !(self.for_model && is_affected));
            return Ok(IndexedSession { title: stand_in.and_then(cut), ..session });
        }
        for key in sources.into_iter().filter(|key| !self.left_out.contains(key)) {
            let entry = index.entry(key)?;
            let is_old_name = entry.role.is_none() && entry.text != session.title;
            if let Some(title) = entry.text.as_deref().filter(|_| !is_old_name).and_then(cut) {
                return Ok(IndexedSession { title: Some(title), ..session });
            }
        }
        Ok(IndexedSession { title: None, ..session })
    }
}
