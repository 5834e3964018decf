//! Goes through a session of any size in little memory: first for its outline, and then again for
//! the steps that are wanted.

use std::collections::{BTreeMap, HashSet};

use hoarder_domain::archive::Catalog;

use super::{Conversation, Outlined, Step, Stub, load::load_as, steps::each_step};
use crate::{Error, Result, archive::Archive};

/// About how much is held of steps that are not wanted yet. A smaller session is read only once.
const MAX_HELD_BYTES: u64 = 16_000_000;
/// About what a step takes beside the text of its line.
const STEP_BYTES: u64 = 1000;

/// A session without its text, and the means to read that text.
#[derive(Debug)]
pub struct Outline {
    /// The session.
    pub conversation: Conversation<Stub>,
    catalog: Catalog,
    last: StepBuffer,
}

/// Reads the steps of an [`Outline`].
pub struct StepReader<'a> {
    archive: &'a Archive,
    catalog: &'a Catalog,
    last: StepBuffer,
}

/// Steps with their positions, by a number that says how soon each is needed. When they take too
/// much, those that are needed last are dropped.
#[derive(Debug, Default)]
struct StepBuffer {
    steps: BTreeMap<usize, (usize, Box<Step>)>,
    bytes: u64,
}

/// Like [`load`](super::load()), but keeps only the last steps whole.
pub fn outline(archive: &Archive, catalog: &Catalog) -> Result<Outline> {
    let (mut models, mut last, mut turn) = (HashSet::new(), StepBuffer::default(), usize::MAX);
    let keep = |position, step| {
        let stub = Stub::of(position, &step, &mut models);
        turn -= 1;
        last.put(turn, position, Box::new(step));
        stub
    };
    let conversation = load_as(archive, catalog, keep, |stub| &mut stub.standing)?;
    Ok(Outline { conversation, catalog: catalog.clone(), last })
}

/// Calls `read` with the session and a reader of its steps.
pub fn with_steps<T>(
    archive: &Archive,
    Outline { conversation, catalog, last }: Outline,
    read: impl FnOnce(&Conversation<Stub>, StepReader<'_>) -> T,
) -> T {
    read(&conversation, StepReader { archive, catalog: &catalog, last })
}

impl StepReader<'_> {
    /// Calls `take` with the step of each stub, in order. The session is read again as often as
    /// that takes, which is once unless many steps are wanted out of the order of its lines.
    pub fn read(self, wanted: &[&Stub], mut take: impl FnMut(&Step) -> Result<()>) -> Result<()> {
        let mut turns: Vec<_> = wanted.iter().map(|stub| stub.position).zip(0..).collect();
        turns.sort_unstable();
        let (mut held, mut next) = (StepBuffer::default(), 0);
        // Gives the number of steps that have been taken.
        let mut offer = |position: usize, step: Box<Step>| {
            let found = &turns[turns.partition_point(|(its, _)| *its < position)..];
            let turn = found.iter().take_while(|it| it.0 == position).find(|it| it.1 >= next);
            let is_same = |stub: &Stub| (stub.span(), stub.id()) == (step.span, step.id());
            let Some(&(_, turn)) = turn.filter(|(_, turn)| is_same(wanted[*turn])) else {
                return Ok(next);
            };
            held.put(turn, position, step);
            while let Some(mut step) = held.remove(next) {
                step.standing = wanted[next].standing;
                take(&step)?;
                next += 1;
            }
            Ok::<_, Error>(next)
        };
        let mut taken = 0;
        for (position, step) in self.last.steps.into_values().rev() {
            self.archive.task.cancel.check()?;
            taken = offer(position, step)?;
        }
        while taken < wanted.len() {
            let before = taken;
            each_step(self.archive, self.catalog, &mut |position, step| {
                offer(position, Box::new(step)).map(|count| taken = count)
            })?;
            if taken == before {
                return Err(Error::Refused(
                    "a part of the session was removed while it was being read; try again".into(),
                ));
            }
        }
        Ok(())
    }
}

impl StepBuffer {
    /// The step that is needed first stays, however large it is.
    fn put(&mut self, turn: usize, position: usize, step: Box<Step>) {
        self.remove(turn);
        self.bytes += step.span.length + STEP_BYTES;
        self.steps.insert(turn, (position, step));
        while self.bytes > MAX_HELD_BYTES
            && let Some(&last) = self.steps.keys().skip(1).next_back()
        {
            self.remove(last);
        }
    }

    fn remove(&mut self, turn: usize) -> Option<Box<Step>> {
        let (_, step) = self.steps.remove(&turn)?;
        self.bytes -= step.span.length + STEP_BYTES;
        Some(step)
    }
}
