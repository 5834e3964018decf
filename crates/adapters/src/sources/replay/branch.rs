//! Remembers a session's entries, to tell which are new or edited and what each one follows.

use std::collections::{BTreeMap, HashMap};

use hoarder_domain::conversation::Link;
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
#[serde(from = "Saved")]
pub struct Branch {
    entries: Vec<Seen>,
    /// The entry that the next one follows.
    end: Option<usize>,
    /// In a tree, the entry that the children of each message with no entries follow.
    empty: BTreeMap<String, Option<usize>>,
    #[serde(skip)]
    by_id: HashMap<String, usize>,
    /// The last entry of each message.
    #[serde(skip)]
    by_key: HashMap<String, usize>,
}

#[derive(Deserialize)]
struct Saved {
    entries: Vec<Seen>,
    end: Option<usize>,
    empty: BTreeMap<String, Option<usize>>,
}

/// An entry's id, part of its fingerprint, and how many places before it its parent is, or 0 for a
/// root. The id is empty once its message has been deleted.
#[derive(Serialize, Deserialize)]
struct Seen(String, i32, usize);

impl From<Saved> for Branch {
    fn from(Saved { entries, end, empty }: Saved) -> Self {
        let mut branch = Self { entries, end, empty, ..Self::default() };
        (0..branch.entries.len()).for_each(|at| branch.register(at));
        branch
    }
}

impl Branch {
    pub fn has_message(&self, key: &str) -> bool {
        self.by_key.contains_key(key)
    }

    /// Takes an entry, and gives what it follows. `None` means that it has been given before.
    pub fn add(&mut self, id: &str, fingerprint: i64) -> Option<Link> {
        let fingerprint = fingerprint as i32;
        if let Some(&at) = self.by_id.get(id) {
            let is_edited = std::mem::replace(&mut self.entries[at].1, fingerprint) != fingerprint;
            return is_edited.then(|| Link::InPlaceOf(self.id(self.parent(at))));
        }
        let (parent, at) = (self.id(self.end), self.entries.len());
        self.entries.push(Seen(id.into(), fingerprint, self.end.map_or(0, |end| at - end)));
        self.register(at);
        self.end = Some(at);
        Some(parent.map_or(Link::Root, Link::Id))
    }

    /// Takes a message that has no entries, and may have children.
    pub fn add_empty(&mut self, key: &str) {
        self.empty.insert(key.into(), self.end);
    }

    /// Whether [`Self::go_to`] can find a message.
    pub fn knows(&self, key: &str) -> bool {
        self.has_message(key) || self.empty.contains_key(key)
    }

    /// An id for an entry that is no message, such as a title. It joins the message before it.
    pub fn id_for_aside(&self) -> String {
        let key = self.end.map_or("start", |end| key_in(&self.entries[end].0));
        format!("{key}.{}n", self.entries.len())
    }

    /// Makes the next entry follow the message `key`, or nothing. Says whether that is a change.
    pub fn go_to(&mut self, key: Option<&str>) -> bool {
        let end =
            key.and_then(|key| self.by_key.get(key).copied().or_else(|| *self.empty.get(key)?));
        std::mem::replace(&mut self.end, end) != end
    }

    /// Goes back to before the deleted messages at the end, and says whether there were any. One
    /// that is followed by a message that stays was dropped to save context, and stays too.
    pub fn go_back_over(&mut self, is_deleted: impl Fn(&str) -> bool) -> bool {
        let ends_in_it = |at: &usize| {
            let id = &self.entries[*at].0;
            id.contains('.') || is_deleted(id)
        };
        let tail = self.upwards().take_while(ends_in_it);
        let first = tail.filter(|at| is_deleted(key_in(&self.entries[*at].0))).last();
        first.map(|first| self.cut_at(first)).is_some()
    }

    /// Goes back to before the message `key`, and says whether it was on the branch.
    pub fn go_back_before(&mut self, key: &str) -> bool {
        let first = self.upwards().filter(|at| key_in(&self.entries[*at].0) == key).last();
        first.map(|first| self.cut_at(first)).is_some()
    }

    /// Forgets the messages from `first` on, so that they count as new if they come back.
    fn cut_at(&mut self, first: usize) {
        let cut: Vec<_> = self.upwards().take_while(|at| *at >= first).collect();
        self.end = self.parent(first);
        for at in cut {
            let id = std::mem::take(&mut self.entries[at].0);
            self.by_key.remove(key_in(&id));
            self.by_id.remove(&id);
        }
    }

    /// The entries from the end of the branch up to its root.
    fn upwards(&self) -> impl Iterator<Item = usize> {
        std::iter::successors(self.end, |at| self.parent(*at))
    }

    fn parent(&self, at: usize) -> Option<usize> {
        Some(self.entries[at].2).filter(|back| *back > 0).map(|back| at - back)
    }

    fn id(&self, at: Option<usize>) -> Option<String> {
        Some(self.entries[at?].0.clone()).filter(|id| !id.is_empty())
    }

    fn register(&mut self, at: usize) {
        let id = &self.entries[at].0;
        if !id.is_empty() {
            self.by_id.insert(id.clone(), at);
            self.by_key.insert(key_in(id).into(), at);
        }
    }
}

/// The key of the message that an entry is part of.
fn key_in(id: &str) -> &str {
    id.split('.').next().unwrap_or_default()
}
