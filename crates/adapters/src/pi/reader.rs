//! Reads the lines of a Pi session in any of its five formats: three linear ones and two trees.

use std::borrow::Cow;

use hoarder_application::conversation::{Item, LineReader};
use hoarder_domain::{
    Digest,
    conversation::{Entry, Link},
};
use serde::{Deserialize, Serialize};

use super::{
    json::{self, objects_in, text},
    wire::Wire,
};

#[derive(Default, Serialize, Deserialize)]
pub struct Reader {
    /// Whether the header says that entries have ids, once there has been one.
    tree: Option<bool>,
    began: bool,
    told_mixed: bool,
}

impl Reader {
    pub fn resume(state: Option<&str>) -> Self {
        state.and_then(|state| serde_json::from_str(state).ok()).unwrap_or_default()
    }

    fn object(&mut self, wire: &Wire<'_>, raw: &str, out: &mut dyn FnMut(Item<'_>)) {
        let Some(kind) = text(wire.r#type) else {
            return out(Item::Problem("this entry has no type, and is passed over".into()));
        };
        let began = std::mem::replace(&mut self.began, true);
        if kind == "session" {
            if self.tree.is_some() {
                return out(Item::Problem("the header is repeated".into()));
            }
            let opening = wire.opening();
            self.tree = Some(opening.version.is_some_and(|version| version >= 2));
            return out(Item::Opening(opening));
        }
        if !began {
            out(Item::Problem("there is no header before the first entry".into()));
        }

        let id = text(wire.id).filter(|id| !id.is_empty()).map(Cow::into_owned);
        let mixed = self.tree.is_some_and(|tree| tree != id.is_some());
        if mixed && !std::mem::replace(&mut self.told_mixed, true) {
            out(Item::Problem(
                "the file mixes linear and tree entries, and is read in order".into(),
            ));
        }
        let parent = match wire.parent_id.0.filter(|_| id.is_some()) {
            None => Link::Previous,
            given => text(given).map_or(Link::Root, |parent| Link::Id(parent.into_owned())),
        };
        let (body, usage) = wire.body(&kind, raw);
        let at = text(wire.timestamp).and_then(|time| time.parse().ok());
        // Pi's own ids for these are random, and differ each time that it migrates the file.
        let (id_is_made, id) = (id.is_none(), id.unwrap_or_else(|| Digest::of(raw).short()));
        out(Item::Entry(
            Entry { id, id_is_made, parent, kind: kind.into_owned(), at, usage, body },
            raw,
        ));
    }

    /// A line that is not one clean entry: each whole one on it is still read.
    fn damaged(&mut self, line: &str, out: &mut dyn FnMut(Item<'_>)) {
        let (mut whole, mut covered) = (0, 0);
        for object in objects_in(line, r#"{"type":""#).map(|object| object.get()) {
            let Some(wire) = Wire::lenient(object) else { continue };
            // Inside a torn entry there are other objects with a type, but none with a time.
            if text(wire.timestamp).is_some() || object.as_ptr() == line.as_ptr() {
                self.object(&wire, object, out);
                whole += 1;
                covered += object.len();
            }
        }
        let torn = covered < line.len() - line.matches(['\0', '\r']).count();
        let problem = match (whole, torn) {
            (0, _) => "the line is torn or is not a JSON object, and is passed over",
            (_, true) => "a torn entry shares the line with a whole one, which is read",
            (1, false) => return,
            (_, false) => "several entries share the line, and all are read",
        };
        out(Item::Problem(problem.into()));
    }
}

impl LineReader for Reader {
    fn line(&mut self, line: &[u8], out: &mut dyn FnMut(Item<'_>)) {
        let line =
            str::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Cow::Borrowed);
        let line = json::mend_surrogates(line.trim_matches(['\u{feff}', '\0', ' ', '\t', '\r']));
        match line.starts_with('{').then(|| serde_json::from_str(&line).ok()).flatten() {
            Some(wire) => self.object(&wire, &line, out),
            None if line.is_empty() => {}
            None => self.damaged(&line, out),
        }
    }

    fn state(&self) -> String {
        serde_json::json!(self).to_string()
    }
}
