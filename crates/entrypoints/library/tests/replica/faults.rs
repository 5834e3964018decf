//! Fails each request and each local I/O step of an upload, a prune and a pull in turn.

use hoarder_failpoints::{Failpoints, Fault};
use session_hoarder::Hoarder;

use crate::{
    bucket::{Bucket, Fate},
    helpers::{Snapshot, remove, snapshot},
    machine::{Machine, OUTPUT, sorted},
    support::write,
};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Work {
    Upload,
    Prune,
    Pull,
}

struct Scenario {
    work: Work,
    empty_bucket: fn() -> Bucket,
    machine: Machine,
    before: Snapshot,
    files: Vec<Vec<u8>>,
}

impl Scenario {
    async fn new(work: Work, empty_bucket: fn() -> Bucket) -> Self {
        let mut machine = Machine::on(&empty_bucket());
        let [_, last] = machine.with_sidecar("a").await;
        if work != Work::Upload {
            machine.upload().await;
        }
        if work == Work::Pull {
            machine = Machine::on(&machine.bucket);
        }
        let before = snapshot(&machine.archive());
        Self { work, empty_bucket, machine, before, files: sorted([last, OUTPUT.into()]) }
    }

    fn reset(&mut self) {
        let archive = self.machine.folder(".pi/agent/session-hoarder");
        remove(&archive);
        self.before.iter().for_each(|(file, bytes)| write(&archive.join(file), bytes));
        if self.work == Work::Upload {
            self.machine.bucket = (self.empty_bucket)();
        }
        self.machine.bucket.take_requests();
    }

    /// Whether the work reports that it is complete.
    async fn run(&self, hoarder: &Hoarder) -> bool {
        match self.work {
            Work::Upload => hoarder.upload().await.is_ok_and(|it| it.failures.is_empty()),
            Work::Pull => hoarder.pull(false).await.is_ok_and(|it| it.failures.is_empty()),
            Work::Prune => {
                let prune = async { hoarder.prune(hoarder.preview_prune().await?).await };
                prune.await.is_ok_and(|it| it.requeued.is_empty())
            }
        }
    }

    async fn assert_recovers(&self, case: &str) {
        let (machine, hoarder) = (&self.machine, self.machine.hoarder());
        machine.bucket.heal();
        let verification = hoarder.verify_remote().await.unwrap();
        assert!(verification.is_sound(), "{case}: {verification:?}");
        assert!(self.run(&hoarder).await, "{case}");
        let local = if self.work == Work::Prune { 0 } else { 3 };
        assert_eq!(machine.objects().len(), local, "{case}");
        assert_eq!(machine.upload().await.revisions, 0, "{case}");
        let files = match self.work {
            Work::Upload => machine.recoverable().await,
            Work::Prune | Work::Pull => machine.everything().await,
        };
        assert_eq!(files, self.files, "{case}");
    }
}

async fn fail_each_request(work: Work) {
    let mut scenario = Scenario::new(work, Bucket::new).await;
    scenario.reset();
    assert!(scenario.run(&scenario.machine.hoarder()).await);
    for request in scenario.machine.bucket.take_requests() {
        for fate in [Fate::Fail, Fate::LoseReply] {
            let case = format!("{fate:?} at {request:?}");
            scenario.reset();
            scenario.machine.bucket.rule(move |it| (it.index == request.index).then_some(fate));
            assert!(!scenario.run(&scenario.machine.hoarder()).await, "{case}");
            scenario.assert_recovers(&case).await;
        }
    }
}

async fn fail_each_step(work: Work, fault: Fault) {
    let mut scenario = Scenario::new(work, Bucket::in_memory).await;
    for step in 0.. {
        scenario.reset();
        let failpoints = Failpoints::new();
        failpoints.fail_at(step, fault);
        let hoarder = scenario.machine.builder().failpoints(failpoints.clone()).open().unwrap();
        let complete = scenario.run(&hoarder).await;
        let Some(name) = failpoints.fired() else { return assert!(complete && step > 3) };
        scenario.assert_recovers(&format!("{fault:?} at step {step}, {name}")).await;
    }
}

macro_rules! for_each_work {
    ($($name:ident: $work:expr),+) => {$(
        mod $name {
            use super::*;

            #[tokio::test]
            async fn a_failed_request_or_a_lost_reply_loses_nothing() {
                fail_each_request($work).await;
            }

            #[tokio::test]
            async fn one_failed_local_step_loses_nothing() {
                fail_each_step($work, Fault::Once).await;
            }

            #[tokio::test]
            async fn a_crash_loses_nothing() {
                fail_each_step($work, Fault::Crash).await;
            }
        }
    )+};
}

for_each_work!(upload: Work::Upload, prune: Work::Prune, pull: Work::Pull);
