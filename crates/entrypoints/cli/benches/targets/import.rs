//! A first import, archive and index together, against gzip and the peers, and at ten times the size.

use std::{
    path::Path,
    process::Command,
    time::{Duration, SystemTime},
};

use walkdir::WalkDir;

use crate::measure::{
    Cost, Report, Scratch, baselines, bytes_in, cost, median, megabytes, millis, seconds,
};

/// How often gzip and the import take turns.
const ROUNDS: usize = 5;

pub fn measure(corpus: &Path, larger: &Path, report: &mut Report) {
    // Kept to the end, as ext4 is slow to make files for a while after many were deleted.
    let scratches: Vec<_> = (0..=ROUNDS).map(|_| Scratch::new()).collect();
    let small = Figures::of(corpus, &scratches[..ROUNDS]);
    small.print(report);
    let ratio = small.time.div_duration_f64(small.gzip);
    report.target("time against gzip", &format!("{ratio:.2}"), "at most 0.6", ratio <= 0.6);
    report.figure("time until every session is stored", &seconds(small.stored));
    let (peak, share) = (small.peak_bytes, small.index_percent());
    report.target("peak memory", &megabytes(peak), "at most 200 MB", peak <= 200_000_000);
    report.target("index against raw bytes", &format!("{share:.1}%"), "at most 25%", share <= 25.0);
    peers(corpus, &scratches[0], report);

    let large = Figures::of(larger, &scratches[ROUNDS..]);
    large.print(report);
    report.figure("time against gzip", &format!("{:.2}", large.time.div_duration_f64(large.gzip)));
    report.figure("peak memory", &megabytes(large.peak_bytes));
    report.figure("index against raw bytes", &format!("{:.1}%", large.index_percent()));
    for (name, growth) in [
        ("growth of time per byte", large.time_per_byte() / small.time_per_byte()),
        ("growth of peak memory", large.peak_bytes as f64 / small.peak_bytes as f64),
    ] {
        let percent = format!("{:+.0}%", 100.0 * (growth - 1.0));
        report.target(name, &percent, "at most 30%", growth <= 1.3);
    }
}

/// Times are medians.
struct Figures {
    raw_bytes: u64,
    gzip: Duration,
    gzip_bytes: u64,
    time: Duration,
    /// Until the last history log was written, which ends a checkpoint.
    stored: Duration,
    cpu: Duration,
    peak_bytes: u64,
    object_bytes: u64,
    index_bytes: u64,
}

impl Figures {
    /// Runs one round in each scratch folder.
    fn of(corpus: &Path, scratches: &[Scratch]) -> Self {
        let round = |scratch: &Scratch| {
            // The first reading fills the page cache for both.
            through(corpus, "wc -c", scratch);
            let gzip = through(corpus, "gzip -6", scratch);
            cost(&mut Command::new("sync"));
            let (start, import) =
                (SystemTime::now(), scratch.hoarder(&["import", &corpus.to_string_lossy()]));
            let logs = WalkDir::new(scratch.path("agent/session-hoarder/history")).into_iter();
            let last = logs.map(|log| log.unwrap().metadata().unwrap().modified().unwrap()).max();
            (gzip, import, last.unwrap().duration_since(start).unwrap())
        };
        let (gzips, imports, stored): (Vec<_>, Vec<_>, Vec<_>) =
            scratches.iter().map(round).collect();
        let size = |name| bytes_in(&scratches[0].path(name));
        Self {
            raw_bytes: bytes_in(corpus),
            gzip: median(gzips.iter().map(|it| it.wall)),
            gzip_bytes: size("baseline"),
            time: median(imports.iter().map(|it| it.wall)),
            stored: median(stored),
            cpu: median(imports.iter().map(|it| it.cpu)),
            peak_bytes: imports.iter().map(|it| it.peak_bytes).max().unwrap(),
            object_bytes: size("agent/session-hoarder/objects"),
            // The last process to close the index has emptied its log into it.
            index_bytes: size("agent/session-hoarder/index.db"),
        }
    }

    fn print(&self, report: &Report) {
        report.heading(&format!("A first import of {}", megabytes(self.raw_bytes)));
        report.figure("time", &seconds(self.time));
        report.figure("CPU", &seconds(self.cpu));
        report.figure("objects", &megabytes(self.object_bytes));
        report.figure("index", &megabytes(self.index_bytes));
        report.figure("cat | gzip -6: time", &seconds(self.gzip));
        report.figure("cat | gzip -6: size", &megabytes(self.gzip_bytes));
        report.figure("SHA-256: time", &millis(baselines::sha256(self.raw_bytes)));
    }

    fn time_per_byte(&self) -> f64 {
        self.time.as_secs_f64() / self.raw_bytes as f64
    }

    fn index_percent(&self) -> f64 {
        100.0 * self.index_bytes as f64 / self.raw_bytes as f64
    }
}

/// Pipes all sessions through `filter`, into the file `baseline`.
fn through(corpus: &Path, filter: &str, scratch: &Scratch) -> Cost {
    let script = format!(r#"find "$1" -name '*.jsonl' -exec cat {{}} + | {filter} > "$2""#);
    cost(Command::new("sh").args(["-c", &script, "sh"]).arg(corpus).arg(scratch.path("baseline")))
}

/// restic only stores, and agentsview only indexes.
fn peers(corpus: &Path, scratch: &Scratch, report: &Report) {
    let print = |name: &str, result: Option<(Cost, u64)>| {
        report.baseline(&format!("{name}: time"), result.map(|it| seconds(it.0.wall)));
        if let Some((used, bytes)) = result {
            report.figure(&format!("{name}: size"), &megabytes(bytes));
            report.figure(&format!("{name}: peak memory"), &megabytes(used.peak_bytes));
        }
    };
    print("restic", baselines::Restic::new(scratch).map(|it| (it.backup(corpus), it.bytes())));
    print("agentsview", baselines::agentsview(scratch, corpus));
}
