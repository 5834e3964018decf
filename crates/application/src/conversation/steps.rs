//! Reads a session's entries one at a time, and places each in the session's tree.

use hoarder_domain::{
    archive::Catalog,
    conversation::{Body, Novelty, Opening, Placed, Setting, Standing, Tracker, Tree, Walk},
};

use super::{
    Cursor, Listener, Place, Span, Step,
    files::{read_file, tree_of},
};
use crate::{
    Error, Result,
    archive::Archive,
    sources::{Item, LineProblem},
};

/// What a session has beside its steps.
#[derive(Default)]
pub struct Frame {
    pub opening: Opening,
    pub problems: Vec<LineProblem>,
    pub tree: Tree,
    pub leaf: Option<String>,
}

type Take<'a> = &'a mut dyn FnMut(usize, Step) -> Result<()>;

/// Calls `take` with each step and its position, once for each file that has it. The last call for
/// a position is the one that counts, and only the tree has its standing.
pub fn each_step(archive: &Archive, catalog: &Catalog, take: Take<'_>) -> Result<Frame> {
    let (mut frame, mut stop) = (Frame::default(), None);
    let read = tree_of(catalog, |end, tree, walk| {
        frame.problems.clear();
        let (frame, stop, tracker) = (&mut frame, &mut stop, Tracker::default());
        let mut reader =
            FileReader { archive, revision: end.number, frame, tree, walk, tracker, take, stop };
        read_file(archive, catalog, end, &mut reader)
    });
    let (tree, leaf) = stop.map_or(read, Err)?;
    Ok(Frame { tree, leaf, ..frame })
}

struct FileReader<'a> {
    archive: &'a Archive,
    revision: u32,
    frame: &'a mut Frame,
    tree: &'a mut Tree,
    walk: &'a mut Walk,
    tracker: Tracker,
    take: Take<'a>,
    /// The error with which `take` ended the reading.
    stop: &'a mut Option<Error>,
}

impl Listener for FileReader<'_> {
    fn item(&mut self, item: Item<'_>, place: Place) {
        let problem = match item {
            Item::Opening(opening) => {
                self.walk.start =
                    Setting { model: opening.model.clone(), effort: opening.effort.clone() };
                return self.frame.opening = opening;
            }
            Item::Problem(text) => Some(LineProblem { line: place.line, text }),
            Item::Entry(entry, raw) => {
                let placed = self.tree.add(self.walk, &entry);
                let problem = LineProblem::of(placed.as_ref(), place);
                if let Some(Placed { position, parent, setting, .. }) =
                    placed.filter(|it| it.novelty != Novelty::Repeated && self.stop.is_none())
                {
                    let opaque = matches!(entry.body, Body::Unknown { .. } | Body::Data { .. });
                    let Place { line, offset, length, .. } = place;
                    let step = Step {
                        parent,
                        standing: Standing::Active,
                        setting,
                        effect: self.tracker.follow(&entry),
                        cost: self.archive.task.settings.prices.of_entry(&entry),
                        line,
                        raw: opaque.then(|| raw.into()),
                        span: Span { revision: self.revision, offset, length },
                        entry,
                    };
                    *self.stop = (self.take)(position, step).err();
                }
                problem
            }
        };
        let problems = &mut self.frame.problems;
        problems.extend(problem.filter(|_| problems.len() < LineProblem::LIMIT));
    }

    fn between_lines(&mut self, _cursor: &dyn Fn() -> Cursor) -> Result<()> {
        if self.stop.is_some() { Err(Error::Cancelled) } else { Ok(()) }
    }
}

impl LineProblem {
    /// The most problems that are kept for one file.
    pub(crate) const LIMIT: usize = 1000;

    /// The problem with how an entry was placed in the tree, or with the tree being full.
    pub(crate) fn of(placed: Option<&Placed>, place: Place) -> Option<Self> {
        let text = match placed {
            None => "the session has more than 4,194,304 entries, and this one is skipped",
            Some(placed) if placed.novelty == Novelty::Repeated && !place.again => {
                "the entry is repeated, and counts once"
            }
            Some(placed) => {
                placed.orphan.then_some("the entry's parent does not come before it")?
            }
        };
        Some(Self { line: place.line, text: text.into() })
    }
}
