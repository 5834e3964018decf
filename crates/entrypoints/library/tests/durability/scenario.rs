//! Each kind of job that changes an archive, set up so that it can be run again and again.

use std::{
    collections::BTreeSet,
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use flate2::{Compression, write::GzEncoder};
use hoarder_failpoints::Failpoints;
use serde_json::json;
use session_hoarder::{Digest, Error, Hoarder, Result, Warning};

use crate::{
    support::{START, World, append, bash_result, header, prompt, read, write},
    tools::{Image, object_file, process, quick_world, temp_files, wait},
};

const ID: &str = "s1";
const OUTPUT: &str = "the whole output of a command\n";

pub struct Scenario {
    pub world: World,
    file: PathBuf,
    job: Job,
    start: Image,
    /// The steps that the job takes when nothing fails.
    pub steps: Vec<&'static str>,
    old: State,
    new: State,
}

#[derive(Clone, Copy)]
enum Job {
    Checkpoint,
    Repair,
}

impl Scenario {
    pub fn first_checkpoint() -> Self {
        Self::new(Job::Checkpoint, |_, _| {})
    }

    pub fn append_with_sidecar() -> Self {
        Self::new(Job::Checkpoint, |world, file| {
            wait(world.import());
            append(file, bash_result("b1", &world.spill(1, OUTPUT)));
        })
    }

    pub fn rewrite() -> Self {
        Self::new(Job::Checkpoint, |world, file| {
            wait(world.import());
            write(file, header(ID, &world.project()) + &prompt("rewritten"));
        })
    }

    pub fn missing_object() -> Self {
        Self::new(Job::Checkpoint, |world, file| {
            wait(world.import());
            fs::remove_file(object_file(world, read(file))).unwrap();
        })
    }

    pub fn adopted_catalog() -> Self {
        Self::new(Job::Checkpoint, |world, file| {
            archive_as_pi_session_hoarder(world, file);
            append(file, prompt("second"));
        })
    }

    /// Two texts take turns, so that there are many revisions but few objects.
    pub fn long_catalog() -> Self {
        Self::new(Job::Checkpoint, |world, file| {
            let hoarder = world.hoarder();
            for turn in 0..101 {
                write(file, header(ID, &world.project()) + &prompt(["one", "two"][turn % 2]));
                wait(hoarder.checkpoint(file)).unwrap();
            }
            append(file, prompt("last"));
        })
    }

    pub fn corrupt_catalog() -> Self {
        Self::new(Job::Checkpoint, |world, file| {
            wait(world.import());
            append(file, prompt("second"));
            wait(world.import());
            write(&catalog_file(world), "{\"schemaVer");
            append(file, prompt("third"));
        })
    }

    /// A corrupt catalog, a corrupt segment and a missing sidecar, all at once.
    pub fn repair() -> Self {
        Self::new(Job::Repair, |world, file| {
            wait(world.import());
            let line = bash_result("b1", &world.spill(1, OUTPUT));
            append(file, &line);
            wait(world.import());
            write(&catalog_file(world), "{\"schemaVer");
            write(&object_file(world, line), "not gzip");
            fs::remove_file(object_file(world, OUTPUT)).unwrap();
        })
    }

    fn new(job: Job, prepare: impl FnOnce(&World, &Path)) -> Self {
        let world = quick_world();
        let file = world.session(ID);
        prepare(&world, &file);
        let (start, old) = (Image::of(&world), State::of(&world));
        let mut scenario =
            Self { world, file, job, start, steps: Vec::new(), old, new: State::default() };

        // Verifying the old state has left a note of it.
        scenario.reset();
        let failpoints = Failpoints::new();
        scenario.run(&failpoints).unwrap();
        scenario.steps = failpoints.steps();
        scenario.new = State::of(&scenario.world);
        let Self { old, new, file, steps, .. } = &scenario;
        println!("the job takes {} steps", steps.len());
        assert_ne!(old, new, "the job changes something");
        assert_eq!(new.damage, BTreeSet::new());
        assert_eq!(new.texts.last(), Some(&Digest::of(read(file))));
        assert!(new.texts.starts_with(&old.texts));
        scenario
    }

    /// Puts the archive back to where the job starts.
    pub fn reset(&self) {
        self.start.install(&self.world);
    }

    /// The job, in a new process. It gives its warnings, or the reason why it is not done.
    pub fn job(
        &self,
        failpoints: &Failpoints,
    ) -> impl Future<Output = Result<Vec<Warning>>> + use<> {
        let (hoarder, file, job) = (process(&self.world, failpoints), self.file.clone(), self.job);
        async move {
            match job {
                Job::Checkpoint => Ok(hoarder.checkpoint(file).await?.warnings),
                Job::Repair => {
                    let report = hoarder.repair().await?;
                    let damage = report.damage.into_iter().map(|damage| damage.error);
                    report.unchecked.into_iter().chain(damage).next().map_or(Ok(Vec::new()), Err)
                }
            }
        }
    }

    pub fn run(&self, failpoints: &Failpoints) -> Result<Vec<Warning>> {
        wait(self.job(failpoints))
    }

    /// The archive has the old revisions or the new ones, and has lost nothing.
    #[track_caller]
    pub fn assert_old_or_new(&self, case: &str) -> State {
        let now = State::of(&self.world);
        assert!(now.texts == self.old.texts || now.texts == self.new.texts, "{case}: {now:#?}");
        assert!(now.damage.is_subset(&self.old.damage), "{case}: {now:#?}");
        assert!(now.restorable.is_superset(&self.old.restorable), "{case}: {now:#?}");
        now
    }

    #[track_caller]
    pub fn assert_new(&self, case: &str) {
        assert_eq!(State::of(&self.world), self.new, "{case}");
    }

    /// An undisturbed run finishes the job, and removes what the last one left behind.
    #[track_caller]
    pub fn assert_catches_up(&self, case: &str) {
        match self.job {
            Job::Checkpoint => drop(wait(self.world.import())),
            Job::Repair => drop(wait(self.world.hoarder().repair()).unwrap()),
        }
        self.assert_new(case);
        assert_eq!(temp_files(&self.world), [] as [PathBuf; 0], "{case}");
    }
}

/// What a user can see of the archive.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct State {
    /// The texts that the session has had. A revision that only adds a sidecar adds none.
    pub texts: Vec<Digest>,
    /// The digests of the bytes that its revisions give back.
    pub restorable: BTreeSet<Digest>,
    /// Its sidecars, which `damage` names unless they are intact.
    pub sidecars: BTreeSet<Digest>,
    pub damage: BTreeSet<String>,
}

impl State {
    pub fn of(world: &World) -> Self {
        wait(Self::seen_by(&world.hoarder()))
    }

    async fn seen_by(hoarder: &Hoarder) -> Self {
        let report = hoarder.verify().await.unwrap();
        assert!(report.unchecked.is_empty() && report.sessions <= 1, "{report:?}");
        let damage = report.damage.iter().map(|damage| damage.error.to_string()).collect();
        let mut state = Self { damage, ..Self::default() };
        let catalog = match hoarder.catalog(ID).await {
            Err(Error::UnknownSession(_) | Error::CatalogDamaged { .. }) => return state,
            catalog => catalog.unwrap(),
        };
        for revision in catalog.revisions() {
            state.texts.push(revision.digest);
            state.sidecars.extend(revision.sidecars.iter().map(|sidecar| sidecar.content.digest));
            if state.restorable.contains(&revision.digest) {
                continue;
            }
            match hoarder.cat(ID, Some(revision.number), Vec::new()).await {
                Ok((bytes, _)) => drop(state.restorable.insert(Digest::of(bytes))),
                Err(error) => assert!(error.is_damage(), "{error}"),
            }
        }
        state.texts.dedup();
        state
    }
}

fn catalog_file(world: &World) -> PathBuf {
    let catalog = wait(world.hoarder().catalog(ID)).unwrap();
    world.archive().join(format!("catalog/{}.json", catalog.key()))
}

/// Leaves the archive as pi-session-hoarder 0.2.0 would after its third checkpoint of `file`.
fn archive_as_pi_session_hoarder(world: &World, file: &Path) {
    wait(world.import());
    let path = catalog_file(world);
    fs::remove_dir_all(world.archive()).unwrap();

    let bytes = read(file);
    let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
    gzip.write_all(&bytes).unwrap();
    let (gzip, digest) = (gzip.finish().unwrap(), Digest::of(&bytes));
    let catalog = json!({
        "schemaVersion": 3,
        "repositoryId": path.parent().unwrap().file_name().unwrap().to_str(),
        "sessionId": ID,
        "revision": 3,
        "source": { "size": bytes.len(), "mtimeMs": 1_772_359_200_000.5, "sha256": digest },
        "sessionObject": {
            "algorithm": "sha256",
            "digest": digest,
            "encoding": "gzip",
            "logicalBytes": bytes.len(),
            "storedBytes": gzip.len(),
        },
        "artifacts": [],
        "capturedAt": START,
        "lastVerifiedAt": START,
    });
    write(&object_file(world, &bytes), gzip);
    write(&path, format!("{catalog:#}\n"));
}
