//! Eight workers use the real binary on two machines and one bucket, under kills, a full disk and
//! S3 faults. Afterwards nothing that was acknowledged may be lost, and nothing that was purged may
//! be back. That is done with a plain bucket, and then with an encrypted one.
//!
//! `HOARDER_SOAK_KILLS` sets the length of the run. `HOARDER_SOAK_SEED` fixes each worker's choices
//! and the order of faults, but not how the system interleaves the processes.
#![cfg(target_os = "linux")]

#[path = "../../../library/tests/replica/minio.rs"]
#[allow(dead_code, reason = "each test binary uses its own part")]
mod minio;
#[path = "../../../library/tests/replica/proxy.rs"]
#[allow(dead_code, reason = "each test binary uses its own part")]
mod proxy;
#[path = "../world/mod.rs"]
#[allow(dead_code, reason = "each test binary uses its own part")]
mod world;

mod disk;
mod faults;
mod index;
mod kill;
mod machine;
mod promises;
mod purges;
mod session;
mod tally;
mod verdict;
mod worker;

use std::{
    env,
    io::{self, Write},
    path::Path,
    sync::Mutex,
    thread,
};

use fastrand::Rng;

use crate::{
    disk::Disk, faults::Faults, machine::Machine, minio::MINIO, promises::Promises, proxy::Proxy,
    tally::Tally, worker::Worker,
};

const WORKERS: usize = 8;

/// What the workers share.
struct Soak {
    seed: u64,
    faults: Faults,
    /// The first has most of the work, and the disk that fills.
    machines: [Machine; 2],
    tally: Mutex<Tally>,
}

#[test]
fn nothing_acknowledged_is_lost_to_kills_a_full_disk_and_s3_faults() {
    if disk::ran_in_own_namespace() {
        return;
    }
    let Some(minio) = &*MINIO else { return say("The soak test needs `minio`, and is not run.") };
    let (seed, kills) = (setting("HOARDER_SOAK_SEED", 1), setting("HOARDER_SOAK_KILLS", 100));
    let keys = tempfile::tempdir().unwrap();
    for key_file in [None, Some(keys.path().join("recovery.key"))] {
        soak(Proxy::to(minio.address), key_file.as_deref(), seed, kills.div_ceil(2));
    }
}

fn soak(proxy: Proxy, key_file: Option<&Path>, seed: u64, kills: u64) {
    let mut rng = Rng::with_seed(seed);
    let machines = ["first", "second"].map(|name| Machine::new(name, proxy.address, key_file));
    let disk = Disk::at(&machines[0].archive(), 32_000_000 + 100_000 * kills);
    for machine in machines.iter().filter(|_| key_file.is_some()) {
        machine.json(&["storage", "confirm-key"]);
    }
    let (faults, tally) = (Faults::new(disk, proxy, rng.fork()), Tally::new(kills).into());
    let soak = Soak { seed, faults, machines, tally };

    let mut workers: Vec<_> = (0..WORKERS).map(|it| Worker::new(&soak, it, rng.fork())).collect();
    soak.machines[0].json(&["sync"]);
    thread::scope(|scope| {
        for worker in &mut workers {
            scope.spawn(|| worker.work());
        }
    });
    soak.faults.end();
    print!(
        "seed: {seed}, encrypted: {}\n{}{}",
        key_file.is_some(),
        soak.tally.lock().unwrap(),
        soak.faults
    );
    soak.tally.lock().unwrap().assert_complete();

    let sessions: Vec<_> = workers.iter().flat_map(|worker| &worker.sessions).collect();
    let claims = workers.iter().flat_map(|worker| &worker.claims);
    // Nothing may heal the archives before they are judged.
    soak.machines.iter().for_each(|machine| machine.verify(&[]));
    let purged: Vec<_> = workers.iter().flat_map(|worker| &worker.purged).collect();
    purges::finish(&soak.machines, &purged);
    let promises = Promises::of(&soak.machines, &sessions, claims);
    soak.machines.iter().for_each(|machine| promises.assert_kept_by_maker(machine));
    println!("session files: {}\n{promises}", sessions.len());
    let differences: String = soak.machines.iter().map(index::differences_from_rebuilt).collect();

    for machine in &soak.machines {
        machine.json(&["sync"]);
        machine.verify(&["--remote"]);
    }
    // The last sync of one machine may have uploaded what the other has yet to pull.
    soak.machines.iter().for_each(|machine| drop(machine.json(&["sync"])));
    soak.machines.iter().for_each(|machine| promises.assert_kept_by(machine));
    let empty = Machine::new("empty", soak.faults.proxy.address, key_file);
    empty.json(&["pull"]);
    purges::assert_gone(&empty, &purged);
    empty.verify(&[]);
    promises.assert_kept_by(&empty);
    index::assert_finds_latest(&empty, &sessions);
    sessions.iter().for_each(|session| session.assert_untouched());
    // This comes last, as an index can be made again and the rest cannot.
    assert!(differences.is_empty(), "{differences}");
}

impl Drop for Soak {
    fn drop(&mut self) {
        if thread::panicking() {
            let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("soak-{}", self.seed));
            self.faults.end();
            self.machines.iter().for_each(|machine| machine.copy_to(&kept));
            println!("HOARDER_SOAK_SEED={} failed, and left {}", self.seed, kept.display());
        }
    }
}

fn setting(name: &str, default: u64) -> u64 {
    env::var(name)
        .map_or(default, |it| it.parse().unwrap_or_else(|_| panic!("{name} is no number")))
}

/// Not `eprintln`, which the test harness hides.
fn say(notice: &str) {
    io::stderr().write_all(format!("{notice}\n").as_bytes()).unwrap();
}
