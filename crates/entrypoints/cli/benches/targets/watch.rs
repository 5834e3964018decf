//! What `hoarder watch` costs when idle, and how soon a change is found. It reads Linux's `/proc`.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Write},
    process::Stdio,
    thread::sleep,
    time::{Duration, Instant},
};

use serde_json::json;

use crate::measure::{Report, Scratch, megabytes, millis};

const SESSIONS: usize = 6000;
const DEBOUNCE: Duration = Duration::from_secs(1);
/// Two rescans.
const IDLE: Duration = Duration::from_secs(62);

pub fn measure(report: &mut Report) {
    let scratch = Scratch::new();
    let file = |number: usize| {
        scratch.path(&format!("agent/sessions/--p{}--/{number}.jsonl", number % 100))
    };
    let prompt =
        |text: &str| json!({ "type": "message", "message": { "role": "user", "content": text } });
    for number in 0..SESSIONS {
        let header = json!({ "type": "session", "id": format!("s{number}"), "cwd": format!("/p{}", number % 100) });
        fs::write(
            file(number),
            format!("{header}\n{}\n", prompt(&format!("task {number} ").repeat(200))),
        )
        .unwrap();
    }
    fs::write(
        scratch.path("agent/session-hoarder.json"),
        json!({ "debounceMs": DEBOUNCE.as_millis() }).to_string(),
    )
    .unwrap();

    let mut watcher = scratch.command(&["watch"]).stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(watcher.stderr.take().unwrap()).lines();
    log.find(|line| line.as_ref().unwrap().contains("Watching"))
        .expect("the watcher starts")
        .unwrap();
    let proc = |name: &str| fs::read_to_string(format!("/proc/{}/{name}", watcher.id())).unwrap();
    // User and system time, in hundredths of a second.
    let ticks = || {
        proc("stat").split(' ').skip(13).take(2).map(|it| it.parse::<u64>().unwrap()).sum::<u64>()
    };

    // A new archive is verified once, right after its first import. That is not idling.
    let coverage = scratch.path("agent/session-hoarder/cache/health/coverage.json");
    while !fs::read_to_string(&coverage).is_ok_and(|text| text.contains(r#""verifiedAt":""#)) {
        sleep(Duration::from_millis(100));
    }
    // Within five seconds the watcher sees that, and looks over the archive once more.
    sleep(Duration::from_secs(10));

    let before = ticks();
    sleep(IDLE);
    let percent = (ticks() - before) as f64 / IDLE.as_secs_f64();
    let resident = proc("status").lines().find_map(|line| {
        line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB")?.parse::<u64>().ok()
    });
    let resident = resident.unwrap() * 1024;
    report.heading(&format!("The idle watcher, after importing {SESSIONS} sessions"));
    report.target("processor", &format!("{percent:.2}%"), "under 0.5%", percent < 0.5);
    report.target("memory", &megabytes(resident), "under 50 MB", resident < 50_000_000);

    let delay = |round: usize| {
        let word = format!("needle{round}x");
        writeln!(
            File::options().append(true).open(file(round * 500)).unwrap(),
            "{}",
            prompt(&word)
        )
        .unwrap();
        let start = Instant::now();
        while !scratch.command(&["search", "--fts", &word]).output().unwrap().status.success() {
            sleep(Duration::from_millis(20));
        }
        start.elapsed().saturating_sub(DEBOUNCE)
    };
    let slowest = (0..10).map(delay).max().unwrap();
    report.heading("From a write until a search finds it, beyond debounceMs");
    report.target("slowest of 10", &millis(slowest), "under 2 s", slowest.as_secs() < 2);
    watcher.kill().unwrap();
    watcher.wait().unwrap();
}
