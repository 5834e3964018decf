//! Counts what has happened, and says when that is enough.

use std::{collections::BTreeMap, fmt, time::Duration};

use crate::{faults::S3_FAULTS, kill::Depth, proxy::Answer, verdict::Verdict};

const KINDS: [&str; 6] = ["import", "sync", "prune", "pull", "purge", "search"];

#[derive(Default)]
pub struct Tally {
    wanted_kills: u64,
    abandoned: bool,
    kills: BTreeMap<(String, Depth), u64>,
    finished: BTreeMap<(String, Verdict), u64>,
    spoiled: Vec<Answer>,
    times: BTreeMap<String, Duration>,
}

impl Tally {
    pub fn new(wanted_kills: u64) -> Self {
        Self { wanted_kills, ..Self::default() }
    }

    pub fn killed(&mut self, kind: &str, depth: Depth) {
        *self.kills.entry((kind.into(), depth)).or_default() += 1;
    }

    pub fn finished(&mut self, kind: &str, verdict: Verdict, took: Duration, spoiled: Vec<Answer>) {
        *self.finished.entry((kind.into(), verdict)).or_default() += 1;
        self.spoiled = spoiled;
        if verdict == Verdict::Succeeded {
            let usual = self.times.entry(kind.into()).or_insert(took);
            *usual = (*usual * 3 + took) / 4;
        }
    }

    /// How long such a command has lately taken to succeed.
    pub fn usual_time(&self, kind: &str) -> Option<Duration> {
        self.times.get(kind).copied()
    }

    pub fn abandon(&mut self) {
        self.abandoned = true;
    }

    /// The run goes on until every fault has struck, so that luck cannot fail it, but not for ever.
    pub fn is_over(&self) -> bool {
        let commands: u64 = self.kills.values().chain(self.finished.values()).sum();
        self.abandoned || self.lacks().is_empty() || commands > 2000 + 10 * self.wanted_kills
    }

    pub fn assert_complete(&self) {
        assert!(self.lacks().is_empty(), "the run lacks {:?}:\n{self}", self.lacks());
    }

    fn lacks(&self) -> Vec<String> {
        let kills =
            |least| self.kills.iter().filter(|it| it.0.1 >= least).map(|it| it.1).sum::<u64>();
        let ended = |verdict| self.finished.keys().any(|it| it.1 == verdict);
        let mut needs = vec![
            ("kills".into(), kills(Depth::Outside) >= self.wanted_kills),
            ("kills inside the work".into(), kills(Depth::Inside) >= self.wanted_kills / 2),
            ("kills during a write".into(), kills(Depth::Writing) > self.wanted_kills / 20),
            ("a failure for want of space".into(), ended(Verdict::FullDisk)),
            ("a failure of S3".into(), ended(Verdict::S3Fault)),
        ];
        needs.extend(S3_FAULTS.map(|it| (format!("{it:?}"), self.spoiled.contains(&it))));
        for kind in KINDS {
            needs.push((format!("a killed {kind}"), self.kills.keys().any(|it| it.0 == kind)));
            needs.push((format!("a successful {kind}"), self.times.contains_key(kind)));
        }
        needs.into_iter().filter(|(_, met)| !met).map(|(need, _)| need).collect()
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "kills: {}", self.kills.values().sum::<u64>())?;
        for ((kind, depth), count) in &self.kills {
            writeln!(f, "  {kind}, {depth:?}: {count}")?;
        }
        writeln!(f, "commands that ran to their end: {}", self.finished.values().sum::<u64>())?;
        self.finished
            .iter()
            .try_for_each(|((kind, verdict), count)| writeln!(f, "  {kind}, {verdict:?}: {count}"))
    }
}
