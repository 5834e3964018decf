//! What reading the archive itself costs: `grep` of all of it, and `show` of a very long session.

use std::{
    fs::File,
    io::{BufWriter, Write},
    path::Path,
};

use serde_json::json;

use crate::measure::{Report, Scratch, bytes_in, cost_of_status, median, megabytes, seconds};

/// How often `verify` and `grep` take turns.
const ROUNDS: usize = 11;
const ENTRIES: usize = 100_000;

pub fn measure(corpus: &Path, report: &mut Report) {
    grep(corpus, report);
    show(report);
}

fn grep(corpus: &Path, report: &mut Report) {
    report.heading(&format!("grep for an absent word in {}", megabytes(bytes_in(corpus))));
    let scratch = Scratch::new();
    scratch.hoarder(&["import", &corpus.to_string_lossy()]);
    let round = |_| {
        let grep = cost_of_status(&mut scratch.command(&["grep", "wolverine"]), 1);
        (grep.cpu, scratch.hoarder(&["verify"]).cpu)
    };
    let (greps, verifies): (Vec<_>, Vec<_>) = (0..ROUNDS).map(round).unzip();
    let (grep, verify) = (median(greps), median(verifies));
    report.figure("CPU", &seconds(grep));
    report.figure("verify: CPU", &seconds(verify));
    let ratio = grep.div_duration_f64(verify);
    report.target("CPU against verify", &format!("{ratio:.2}"), "at most 1.2", ratio <= 1.2);
}

fn show(report: &mut Report) {
    let scratch = Scratch::new();
    let path = scratch.path("agent/sessions/--bench--/long.jsonl");
    write_session(&path);
    report.heading(&format!("show of 100,000 entries, {}", megabytes(bytes_in(&path))));
    scratch.hoarder(&["import"]);
    for option in [&[][..], &["--json"], &["--tail", "20"]] {
        let used = scratch.hoarder(&[&["show", "long"], option].concat());
        let (name, peak) = ([&["show"], option].concat().join(" "), used.peak_bytes);
        let label = format!("{name}: peak memory");
        report.target(&label, &megabytes(peak), "at most 100 MB", peak <= 100_000_000);
        report.figure(&format!("{name}: CPU"), &seconds(used.cpu));
    }
}

/// Rounds of a prompt, a call, its result and an answer.
fn write_session(path: &Path) {
    let (mut file, at) = (BufWriter::new(File::create(path).unwrap()), "2026-03-01T09:00:00.000Z");
    let header = json!({ "type": "session", "version": 3, "id": "long", "timestamp": at });
    writeln!(file, "{header}").unwrap();
    for number in 0..ENTRIES {
        let text =
            |lines| format!("Line {number} is about as long as most lines are.\n").repeat(lines);
        let (id, usage) = (format!("c{}", number / 4), json!({ "input": 900, "output": 90 }));
        let reply = |block| json!({ "role": "assistant", "model": "m", "usage": usage, "content": [block] });
        let message = match number % 4 {
            0 => json!({ "role": "user", "content": text(2) }),
            1 => reply(
                json!({ "type": "toolCall", "id": id, "name": "read", "arguments": { "path": "a.rs" } }),
            ),
            2 => json!({ "role": "toolResult", "toolCallId": id, "content": text(60) }),
            _ => reply(json!({ "type": "text", "text": text(6) })),
        };
        let (id, parent) = (format!("e{number}"), number.checked_sub(1).map(|it| format!("e{it}")));
        let entry = json!({ "type": "message", "id": id, "parentId": parent, "timestamp": at, "message": message });
        writeln!(file, "{entry}").unwrap();
    }
    file.flush().unwrap();
}
