//! When the disk is full, and which requests go wrong. Both go by commands begun, and not by time.

use std::{
    collections::BTreeMap,
    fmt,
    sync::{Mutex, MutexGuard, PoisonError},
};

use fastrand::Rng;

use crate::{
    disk::Disk,
    proxy::{Answer, Proxy},
};

pub const S3_FAULTS: [Answer; 5] = [
    Answer::Error(500, "InternalError"),
    Answer::Error(503, "SlowDown"),
    Answer::Dropped,
    Answer::Lost,
    Answer::Cut,
];

pub struct Faults {
    pub proxy: Proxy,
    state: Mutex<State>,
}

struct State {
    disk: Disk,
    rng: Rng,
    /// How many more commands begin before the disk fills or is freed.
    disk_turns_in: u32,
    fillings: usize,
}

/// How the faults stood as a command began.
pub struct Before {
    pub file_size_limit: Option<u64>,
    full: bool,
    fillings: usize,
    spoiled: usize,
}

/// The faults that there were while a command ran.
#[derive(Clone, Copy, Debug)]
pub struct Met {
    pub full_disk: bool,
    pub s3: bool,
}

impl Faults {
    pub fn new(disk: Disk, proxy: Proxy, rng: Rng) -> Self {
        Self { proxy, state: State { disk, rng, disk_turns_in: 20, fillings: 0 }.into() }
    }

    /// Moves on by one command.
    pub fn advance(&self) -> Before {
        let State { disk, rng, disk_turns_in, fillings } = &mut *self.state();
        *disk_turns_in -= 1;
        if *disk_turns_in == 0 && disk.is_full() {
            disk.free();
            *disk_turns_in = rng.u32(20..50);
        } else if *disk_turns_in == 0 {
            // With some room, a command fails at a later write than its first.
            disk.fill(if rng.bool() { 0 } else { rng.u64(..64_000) });
            (*disk_turns_in, *fillings) = (rng.u32(4..12), *fillings + 1);
        }
        if rng.u8(..8) == 0 {
            self.proxy.answer(&answers(rng));
        }
        Before {
            file_size_limit: disk.file_size_limit(),
            full: disk.is_full(),
            fillings: *fillings,
            spoiled: self.proxy.spoiled().len(),
        }
    }

    pub fn since(&self, before: &Before) -> Met {
        Met {
            full_disk: before.full || self.state().fillings > before.fillings,
            s3: self.proxy.spoiled().len() > before.spoiled,
        }
    }

    pub fn end(&self) {
        self.state().disk.free();
        self.proxy.answer(&[Answer::Forward]);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Either an outage, which outlasts a client's retries, or scattered faults, which do not.
fn answers(rng: &mut Rng) -> Vec<Answer> {
    let (requests, one_in) = if rng.u8(..4) == 0 { (20, 1) } else { (60, 12) };
    let answer = |_| match rng.u8(..one_in) {
        0 => rng.choice(S3_FAULTS).unwrap(),
        _ => Answer::Forward,
    };
    (0..requests).map(answer).chain([Answer::Forward]).collect()
}

impl fmt::Display for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (state, spoiled) = (self.state(), self.proxy.spoiled());
        let mut kinds = BTreeMap::<_, usize>::new();
        spoiled.iter().for_each(|it| *kinds.entry(format!("{it:?}")).or_default() += 1);
        writeln!(f, "times that the disk was full: {} ({})", state.fillings, state.disk.kind())?;
        writeln!(
            f,
            "S3 requests: {}, of which spoiled: {}",
            self.proxy.heads().len(),
            spoiled.len()
        )?;
        kinds.iter().try_for_each(|(kind, count)| writeln!(f, "  {kind}: {count}"))
    }
}
