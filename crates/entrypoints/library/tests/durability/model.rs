//! Random histories against a simple model: what was acknowledged restores exactly, for ever.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    path::PathBuf,
    time::{Duration, UNIX_EPOCH},
};

use hoarder_failpoints::{Failpoints, Fault, Unsynced};
use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use session_hoarder::{Outcome, RestoreOptions};

use crate::{
    support::{World, header, prompt, read, write},
    tools::{Image, process, quick_world, remove_folder, temp_files, tracking, wait},
};

const ID: &str = "s1";

proptest! {
    #![proptest_config(config())]

    #[test]
    fn every_acknowledged_revision_restores_exactly_for_ever(
        actions in prop::collection::vec(action(), 1..40),
    ) {
        let mut model = Model::new();
        for action in actions {
            model.apply(action);
        }
        model.finish();
    }
}

/// The same few cases in every run, unless `PROPTEST_CASES` or `PROPTEST_RNG_SEED` asks for others.
fn config() -> ProptestConfig {
    let mut config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = 48;
    }
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    config
}

/// Each `usize` that comes first picks one of the session's two files.
#[derive(Clone, Copy, Debug)]
enum Action {
    /// Few different lines, so that a file often returns to a state that it has had.
    Append(usize, u8),
    AppendPartOfALine(usize, Index),
    Rewrite(usize, u8),
    Truncate(usize, Index),
    /// Replaces the other file with a copy of this one.
    Copy(usize),
    Checkpoint(usize),
    /// A checkpoint that is killed at this step, if it gets that far.
    Crash(usize, usize),
    LoseCache,
    PowerCut(Unsynced),
    Restore(Index),
}

fn action() -> impl Strategy<Value = Action> {
    let file = || prop_oneof![3 => Just(0), 1 => Just(1)];
    let unsynced = prop_oneof![
        Just(Unsynced::Dropped),
        Just(Unsynced::NamesOnly),
        any::<u64>().prop_map(Unsynced::Seeded),
    ];
    prop_oneof![
        5 => (file(), 0..3u8).prop_map(|(file, line)| Action::Append(file, line)),
        2 => (file(), any::<Index>()).prop_map(|(file, at)| Action::AppendPartOfALine(file, at)),
        2 => (file(), 0..3u8).prop_map(|(file, line)| Action::Rewrite(file, line)),
        2 => (file(), any::<Index>()).prop_map(|(file, at)| Action::Truncate(file, at)),
        1 => file().prop_map(Action::Copy),
        7 => file().prop_map(Action::Checkpoint),
        4 => (file(), 15..80usize).prop_map(|(file, step)| Action::Crash(file, step)),
        1 => Just(Action::LoseCache),
        2 => unsynced.prop_map(Action::PowerCut),
        1 => any::<Index>().prop_map(Action::Restore),
    ]
}

struct Model {
    world: World,
    failpoints: Failpoints,
    files: [PathBuf; 2],
    writes: u64,
    /// The bytes of each revision that a checkpoint has named.
    acknowledged: BTreeMap<u32, Vec<u8>>,
}

impl Model {
    fn new() -> Self {
        let world = quick_world();
        let first = world.session(ID);
        let second = world.agent().join("sessions/--copy--").join(first.file_name().unwrap());
        write(&second, read(&first));
        let failpoints = tracking(&world);
        Self { world, failpoints, files: [first, second], writes: 0, acknowledged: BTreeMap::new() }
    }

    fn apply(&mut self, action: Action) {
        let header = header(ID, &self.world.project());
        let line = |number: u8| prompt(&format!("line {number}"));
        match action {
            Action::Append(file, number) => self.edit(file, |it| it.extend(line(number).bytes())),
            Action::AppendPartOfALine(file, at) => {
                self.edit(file, |it| it.extend(line(0).bytes().take(at.index(line(0).len()))));
            }
            Action::Rewrite(file, number) => {
                self.edit(file, |it| *it = (header + &line(number)).into());
            }
            // The header stays, or a file without a note might be no session at all.
            Action::Truncate(file, at) => self.edit(file, |it| {
                it.truncate(header.len() + at.index(it.len() - header.len() + 1));
            }),
            Action::Copy(file) => {
                let bytes = read(&self.files[file]);
                self.edit(1 - file, |it| *it = bytes);
            }
            Action::Checkpoint(file) => {
                self.failpoints.heal();
                self.checkpoint(file);
            }
            Action::Crash(file, step) => {
                self.failpoints.fail_at(step, Fault::Crash);
                self.checkpoint(file);
                self.check();
            }
            Action::LoseCache => remove_folder(&self.world.archive().join("cache")),
            Action::PowerCut(unsynced) => {
                Image::after_power_cut(&self.failpoints, unsynced).install(&self.world);
                self.failpoints = tracking(&self.world);
                self.check();
            }
            Action::Restore(which) => self.restore(which),
        }
    }

    fn edit(&mut self, file: usize, change: impl FnOnce(&mut Vec<u8>)) {
        let path = &self.files[file];
        let mut bytes = read(path);
        change(&mut bytes);
        write(path, bytes);
        // A time long past spares the wait for a torn line to be finished.
        self.writes += 1;
        let time = UNIX_EPOCH + Duration::from_secs(1_000_000_000 + self.writes);
        File::open(path).unwrap().set_modified(time).unwrap();
    }

    fn checkpoint(&mut self, file: usize) {
        let path = &self.files[file];
        let checkpoint = match wait(process(&self.world, &self.failpoints).checkpoint(path)) {
            Ok(checkpoint) => checkpoint,
            Err(_) if self.failpoints.fired().is_some() => return,
            Err(error) => panic!("{error}"),
        };
        let number = checkpoint.saved().expect("it is a session").revision;
        let (stored, bytes) = (wait(self.world.cat(ID, Some(number))), read(path));
        match checkpoint.outcome {
            Outcome::Archived(_) => assert_eq!(stored, bytes),
            // A copy that is only the start of a revision adds nothing.
            _ => assert!(stored.starts_with(&bytes), "revision {number} does not hold the file"),
        }
        assert_eq!(*self.acknowledged.entry(number).or_insert(stored.clone()), stored);
    }

    fn restore(&self, which: Index) {
        let index = which.index(self.acknowledged.len().max(1));
        let Some((number, bytes)) = self.acknowledged.iter().nth(index) else { return };
        let to = self.world.home.join("restored");
        let options = RestoreOptions { to: Some(to.clone()), ..RestoreOptions::default() };
        let restored = wait(self.world.hoarder().restore(ID, Some(*number), options)).unwrap();
        assert_eq!(read(&restored.path), *bytes, "revision {number}");
        fs::remove_dir_all(to).unwrap();
    }

    fn check(&self) {
        wait(self.world.assert_sound());
        for (number, bytes) in &self.acknowledged {
            assert_eq!(wait(self.world.cat(ID, Some(*number))), *bytes, "revision {number}");
        }
    }

    /// Whatever happened, the archive catches up, and then has nothing more to add.
    fn finish(mut self) {
        self.apply(Action::Checkpoint(0));
        self.apply(Action::Checkpoint(1));
        self.apply(Action::PowerCut(Unsynced::Dropped));
        wait(self.world.import());
        let again = wait(self.world.import()).checkpoints;
        assert!(again.iter().all(|it| matches!(it.outcome, Outcome::Unchanged(_))), "{again:?}");
        assert!(temp_files(&self.world).is_empty());
        self.check();
    }
}
