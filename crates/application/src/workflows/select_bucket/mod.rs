//! Chooses the storage. One wizard serves the CLI and Pi, which supply only its dialogs.

mod key;
mod proposal;

use std::path::PathBuf;

use async_trait::async_trait;
use hoarder_domain::{
    Digest,
    archive::{CatalogKey, Provider, Segment},
    replica::Target,
    settings::{Edit, TargetDraft},
};

use self::proposal::Proposal;
use super::{App, Jobs};
use crate::{
    Error, Result,
    replica::{Consent, KeyStatus, Remote, Scope, backlog::plan_under, consent, upload},
};

/// A way to talk to the user. A question returns `None` if the user cancels.
#[async_trait]
pub trait Dialog: Send + Sync {
    /// Asks for one of `options`, and returns its index. The question may have several lines.
    async fn choose(&self, question: &str, options: &[&str]) -> Option<usize>;

    /// Asks for a line of text, showing the default that an empty answer selects.
    async fn ask(&self, question: &str, default: Option<&str>) -> Option<String>;

    /// Says something that needs no answer.
    async fn tell(&self, text: &str);
}

/// What the user has already specified.
#[derive(Clone, Debug, Default)]
pub struct SetupOptions {
    /// Values that override the configured ones. An empty endpoint, profile or key file clears that
    /// setting.
    pub draft: TargetDraft,
    /// Encrypt the bucket, and create the draft's key file or the usual one if it is missing.
    pub encrypt: bool,
    /// The open session's file, for the test upload. Defaults to the last session written.
    pub live: Option<PathBuf>,
    /// If set, ask nothing and use `draft` and the settings. `Some(true)` also makes a test upload.
    pub unattended: Option<bool>,
}

/// Which sources the user agrees to upload by selecting a bucket.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Agreement {
    /// The sources agreed to before, plus those that the settings name, or Pi if they name none. A
    /// denied source stays denied. An interactive wizard asks before it adds any source but Pi.
    #[default]
    Usual,
    /// Only the sources agreed to before.
    Unchanged,
    /// Only these sources. All others are denied.
    Only(Vec<Provider>),
}

/// The bucket that is now selected.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setup {
    /// The bucket.
    pub target: Target,
    /// Whether a test upload to the bucket was verified.
    pub tested: bool,
    /// The sources whose sessions are uploaded to the bucket.
    pub sources: Vec<Provider>,
    /// For each source in use here that stays local, a sentence that says how to upload it.
    pub local: Vec<String>,
    /// The recovery key, if the bucket is encrypted.
    pub key: Option<KeyStatus>,
}

/// Selects local storage. This stops uploads in every process, and changes nothing else.
pub fn select_local(app: &App) -> Result<()> {
    app.settings_file.edit(&Edit::SelectLocal)
}

/// Selects a bucket, and stores the user's consent to upload some sources to it. Returns `None`,
/// and changes no setting, if they cancel.
pub async fn set_up(
    job: &Jobs,
    dialog: &dyn Dialog,
    options: SetupOptions,
    agreement: Agreement,
) -> Result<Option<Setup>> {
    // One invalid value must not discard the others: a bucket without its endpoint means Amazon S3.
    let configured = job.run(|app| {
        if let Some(stray) = app.task.settings.stray_target_keys.first() {
            return Err(Error::Refused(format!("{stray}; correct or remove that key first")));
        }
        let valid = app.task.settings.target.as_ref().map(TargetDraft::from);
        Ok(valid.unwrap_or_else(|| app.task.settings.written_target.clone()))
    });
    let mut draft = merged(options.draft.clone(), configured.await?);
    let mut must_ask = options.unattended.is_none() && draft.finish().is_err();
    let (mut answers, mut keyed) = (Vec::new(), None);
    loop {
        if std::mem::take(&mut must_ask) && ask_for_target(dialog, &mut draft).await.is_none() {
            return Ok(None);
        }
        let mut target =
            draft.finish().map_err(|faults| Error::InvalidTarget(faults.join("; ")))?;
        if keyed.as_ref() != Some(&target) {
            let Some(chosen) = key::choose(job, dialog, target, &options).await? else {
                return Ok(None);
            };
            draft.key_file.clone_from(&chosen.key_file);
            target = keyed.insert(chosen).clone();
        }
        let (asked, said) = (target.clone(), options.clone());
        let (agreed, given) = (agreement.clone(), answers.clone());
        let proposal = job.run(move |app| Proposal::of(app, asked, &said, agreed, given));
        let proposal = proposal.await?;
        if options.unattended.is_none() && !proposal.undecided().is_empty() {
            let Some(more) = proposal.ask(dialog, proposal.undecided()).await else {
                return Ok(None);
            };
            answers.extend(more);
            continue;
        }
        let summary = proposal.summary();

        let tested = if let Some(test) = options.unattended {
            dialog.tell(&summary).await;
            test
        } else {
            let mut choices =
                vec!["Test the upload, then save", "Save without a test", "Change the target"];
            choices.extend(proposal.has_choice().then_some("Choose the sources"));
            choices.push("Cancel");
            match dialog.choose(&summary, &choices).await {
                Some(choice @ (0 | 1)) => choice == 0,
                Some(2) => {
                    must_ask = true;
                    continue;
                }
                Some(3) if proposal.has_choice() => {
                    let Some(more) = proposal.ask(dialog, proposal.all()).await else {
                        return Ok(None);
                    };
                    answers.extend(more);
                    continue;
                }
                _ => return Ok(None),
            }
        };
        if tested
            && let Err(error) = test(job, &target, &proposal.consent, proposal.sample.clone()).await
        {
            if options.unattended.is_some() {
                return Err(error);
            }
            let text = format!("The test failed, and nothing was saved: {}", error.explained());
            dialog.tell(&text).await;
            continue;
        }
        if options.unattended.is_none() {
            key::ask_if_saved(job, dialog, &target).await?;
        }
        let save = job.run(move |app| {
            consent::store(&app.replica, &target, &proposal.consent)?;
            app.settings_file.edit(&Edit::SelectS3(target.clone()))?;
            let (sources, local) =
                (proposal.consent.sources(&app.replica), proposal.local_notices());
            let key = KeyStatus::of(&app.replica, &target)?;
            Ok(Some(Setup { target, tested, sources, local, key }))
        });
        return save.await;
    }
}

fn merged(given: TargetDraft, configured: TargetDraft) -> TargetDraft {
    let unless_cleared = |value: String| Some(value).filter(|it| !it.is_empty());
    let endpoint = given.endpoint.map_or_else(|| configured.endpoint.clone(), unless_cleared);
    TargetDraft {
        target_id: given.target_id.or(configured.target_id),
        bucket: given.bucket.or(configured.bucket),
        region: given.region.or(configured.region),
        prefix: given.prefix.or(configured.prefix),
        profile: given.profile.map_or(configured.profile, unless_cleared),
        key_file: given.key_file.map_or(configured.key_file, unless_cleared),
        // Nearly every S3-compatible service accepts path style, and many accept nothing else.
        force_path_style: given
            .force_path_style
            .or(configured.force_path_style.filter(|_| endpoint == configured.endpoint))
            .or(endpoint.as_ref().map(|_| true)),
        endpoint,
    }
}

type Field = fn(&mut TargetDraft) -> &mut Option<String>;

/// Asks for the bucket's settings, but never for a secret: the AWS credential chain supplies those.
async fn ask_for_target(dialog: &dyn Dialog, draft: &mut TargetDraft) -> Option<()> {
    let services = ["Amazon S3", "An S3-compatible service, such as MinIO"];
    if dialog.choose("Where is the bucket?", &services).await? == 0 {
        (draft.endpoint, draft.force_path_style) = (None, None);
    } else {
        ask(dialog, draft, "Endpoint URL", None, |draft| &mut draft.endpoint).await?;
        let styles = ["In the path (host/bucket)", "In the host name (bucket.host)"];
        draft.force_path_style =
            Some(dialog.choose("Where does it expect the bucket's name?", &styles).await? == 0);
    }
    ask(dialog, draft, "Bucket", None, |draft| &mut draft.bucket).await?;
    ask(dialog, draft, "Region", Some("us-east-1"), |draft| &mut draft.region).await?;
    let sources = [
        "The standard AWS chain (environment, default profile, role)",
        "A named profile (keys, SSO, credential_process)",
    ];
    match dialog.choose("Where do the credentials come from?", &sources).await? {
        0 => draft.profile = None,
        _ => ask(dialog, draft, "Profile name", None, |draft| &mut draft.profile).await?,
    }
    ask(dialog, draft, "A name for this target", Some("backup"), |it| &mut it.target_id).await?;
    ask(dialog, draft, "Key prefix, or / for none", Some("session-hoarder"), |it| &mut it.prefix)
        .await
}

/// Asks until the answer is a valid value for `field`.
async fn ask(
    dialog: &dyn Dialog,
    draft: &mut TargetDraft,
    question: &str,
    usual: Option<&str>,
    field: Field,
) -> Option<()> {
    let check = |value: &str| {
        let (bucket, region) = (Some("b".into()), Some("r".into()));
        let mut alone = TargetDraft { bucket, region, ..TargetDraft::default() };
        *field(&mut alone) = Some(value.into());
        alone.finish().map(drop)
    };
    let default = field(draft).clone().filter(|it| check(it).is_ok()).or(usual.map(Into::into));
    loop {
        let answer = dialog.ask(question, default.as_deref()).await?;
        let typed = Some(answer.trim()).filter(|answer| !answer.is_empty());
        let answer = typed.or(default.as_deref()).unwrap_or_default();
        match check(answer) {
            Ok(()) => {
                *field(draft) = Some(answer.into());
                return Some(());
            }
            Err(faults) => dialog.tell(&faults.join("; ")).await,
        }
    }
}

/// Uploads a session and reads it back. Its receipts are kept, so it is not uploaded again. If
/// there is no session to send, an empty object is used.
async fn test(
    job: &Jobs,
    target: &Target,
    consent: &Consent,
    sample: Option<CatalogKey>,
) -> Result<()> {
    let remote = Remote::for_test(&job.replica(), target.clone()).await?;
    let mut segments = Vec::new();
    if let Some(key) = sample {
        let (scope, consent) = (Scope::One(key, None), consent.clone());
        let plan = remote.run(move |replica, target| plan_under(replica, target, &scope, &consent));
        let plan = plan.await?;
        let revisions = plan.waiting.iter().flat_map(|waiting| &waiting.revisions);
        segments.extend(revisions.flat_map(|(revision, _)| revision.objects()));
        let failures = upload(&remote, plan, || async {}).await?.failures;
        if let Some((_, error)) = failures.into_iter().next() {
            return Err(error);
        }
    } else {
        let empty = Segment { digest: Digest::of(""), bytes: 0 };
        let gzip =
            flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default()).finish()?;
        remote.create(&remote.layout().object_key(empty.digest), gzip).await?;
        segments.push(empty);
    }
    let remote = &remote;
    let read_back = |segment: Segment| async move {
        remote.record_damage(segment.digest, remote.fetch_object(segment).await.map(drop)).await?
    };
    remote.each(segments, read_back).await.map(drop)
}
