//! The archive's copy in a bucket.

use super::*;
use crate::{Backlog, Error, KeptObjects, Provider, Pruned, Target, TargetDraft, Time};

reports! {
    /// The state of the configured bucket.
    struct Replica(status: &crate::ReplicaStatus) {
        /// Its address, as `s3://bucket/prefix`.
        target: Dual<TargetDraft, String> =
            Dual { json: (&status.target).into(), node: status.target.to_string() },
        /// The sources whose sessions may be uploaded to it.
        sources: Vec<Provider> = status.sources.clone(),
        /// The other sources that have sessions which it lacks.
        local: Worded<LocalSource> = worded(&status.local, LocalSource::of),
        /// What will be uploaded in the background.
        waiting: Backlog = status.waiting,
        /// What is uploaded only after the user confirms the target.
        unconfirmed: Backlog = status.unconfirmed,
        /// How many notes and tombstones the bucket lacks.
        memory_records: usize = status.memory_records,
        withheld: usize = status.withheld,
        /// When the bucket was last compared with the receipts.
        checked_at: Option<Time> = status.checked_at,
        failure: Option<Failure> = status.failure.as_ref().map(Failure::of),
        /// The recovery key, if the bucket is encrypted.
        key: Option<Key> = status.key.as_ref().map(Key::of),
        incoming: Incoming = Incoming::of(&status.incoming),
    } node {
        target_id: String = status.target.id.clone(),
        selected: bool = status.selected,
    }

    /// An encrypted bucket's recovery key.
    struct Key(key: &crate::KeyStatus) {
        file: String = path_text(&key.file),
        /// Whether the user has confirmed that it is saved elsewhere.
        saved: bool = key.saved,
        /// What the user should do about it.
        advice: Option<String> = key.advice(),
    }

    /// What is known about other machines' uploads.
    struct Incoming(incoming: &crate::Incoming) {
        /// Whether a sync and the background work bring them in.
        automatic: bool = incoming.automatic,
        /// When they were last brought in.
        pulled_at: Option<Time> = incoming.pulled_at,
        /// The size of a download that waits for the user to agree to it.
        waiting_bytes: Option<u64> = incoming.waiting_bytes,
        failure: Option<Failure> = incoming.failure.as_ref().map(Failure::of),
    }

    struct LocalSource(source: &crate::LocalSource) {
        provider: Provider = source.provider.clone(),
        denied: bool = source.denied,
        #[serde(flatten)]
        backlog: Backlog = source.backlog,
        memory_records: usize = source.memory_records,
    }

    /// The bucket that is now selected.
    struct Setup(setup: &crate::Setup) {
        storage_target: &'static str = storage_target(true),
        s3: TargetDraft = (&setup.target).into(),
        /// Whether a test upload to it was verified.
        tested: bool = setup.tested,
        /// The sources whose sessions are uploaded to it.
        sources: Vec<Provider> = setup.sources.clone(),
        /// The recovery key, if the bucket is encrypted.
        key: Option<Key> = setup.key.as_ref().map(Key::of),
    } node {
        target: String = setup.target.to_string(),
        /// A sentence for each source that stays local.
        local: Vec<String> = setup.local.clone(),
    }

    /// The state of the bucket after some sources were allowed or denied.
    struct ConsentChange(change: &crate::ConsentChange) {
        storage_target: &'static str = storage_target(change.selected),
        s3: TargetDraft = (&change.target).into(),
        /// All sources whose sessions may now be uploaded to it.
        sources: Vec<Provider> = change.sources.clone(),
    } node {
        /// The effects of the change, in sentences.
        lines: Vec<String> = change.lines.clone(),
    }

    struct Upload(upload: &crate::Upload) {
        sessions: usize = upload.sessions,
        revisions: usize = upload.revisions,
        bytes: u64 = upload.bytes,
        withheld: usize = upload.withheld,
        memory_records: usize = upload.memory.records,
        failures: Worded<SessionMessage> = Dual {
            json: session_failures(&upload.failures),
            node: [labelled(&upload.failures), explained(&upload.memory.failures)].concat(),
        },
    } node {
        /// A sentence for each source that has sessions which stay local.
        local: Vec<String> = texts(&upload.local),
    }

    /// An import, and then an upload and a pull, or the error that stopped them.
    struct Synced(import: Import, upload: Option<&crate::Upload>, error: Option<&Error>) {
        #[serde(flatten)]
        import: Import = import,
        upload: Option<Upload> = upload.map(Upload::of),
        local: Option<Vec<LocalSource>> = upload.map(|upload| each(&upload.local, LocalSource::of)),
        /// What came from other machines.
        pull: Option<Pull> = None,
        /// The size of a download that was not made, because the user did not agree to it.
        waiting_bytes: Option<u64> = None,
        purged_elsewhere: Vec<PurgedElsewhere> = Vec::new(),
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<Fault> = error.map(Fault::of),
    }

    struct Pull(pull: &crate::Pull) {
        /// How many sessions the bucket has.
        found: usize = pull.found,
        sessions: usize = pull.sessions,
        /// How many revisions were new here.
        revisions: usize = pull.revisions,
        objects: usize = pull.objects,
        bytes: u64 = pull.bytes,
        /// How many notes and tombstones were new here.
        memory_records: usize = pull.memory.records,
        /// How many new memories were learned from the sessions.
        learned: usize = pull.learning.new,
        purged: usize = pull.purged,
        failures: Worded<SessionMessage> =
            Dual { json: session_failures(&pull.failures), node: all_failures(pull) },
        unreadable: Vec<Fault> = each(&pull.unreadable, Fault::of),
    }

    struct Prune(target: &Target, done: &Pruned, pruned: bool) {
        /// Whether anything was done. If not, the numbers are those of the preview.
        pruned: bool = pruned,
        objects: usize = done.objects,
        bytes: u64 = done.bytes,
        /// What the bucket turned out to lack. The next sync uploads it again.
        requeued: Worded<Fault> = worded(&done.requeued, Fault::of),
        /// Why some objects were kept although the bucket has them.
        kept: Worded<Kept> = worded(&done.kept, Kept::of),
    } node {
        target: String = target.to_string(),
    }

    struct Kept(kept: &KeptObjects) {
        objects: usize = kept.objects,
        reason: String = kept.risk.to_string(),
    }
}

impl Prune {
    /// What a prune would remove.
    pub fn preview(preview: &crate::PrunePreview) -> Self {
        let offer = Pruned { objects: preview.objects, bytes: preview.bytes, ..Pruned::default() };
        Self::of(&preview.target, &offer, false)
    }
}

/// The value of the setting `storageTarget`.
pub fn storage_target(s3_selected: bool) -> &'static str {
    if s3_selected { "s3" } else { "local" }
}

fn all_failures(pull: &crate::Pull) -> Vec<String> {
    let unlearned =
        [labelled(&pull.learning.failures), explained(pull.learning_failure.as_slice())];
    let unlearned = each(unlearned.concat(), |why| format!("no memories were learned: {why}"));
    let unread = [explained(&pull.memory.failures), explained(&pull.unreadable)].concat();
    [labelled(&pull.failures), unread, unlearned].concat()
}
