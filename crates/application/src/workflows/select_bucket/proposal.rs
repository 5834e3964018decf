//! What the wizard asks the user to agree to: a bucket, and the sources with their sizes.

use std::collections::BTreeSet;

use hoarder_domain::{
    archive::{CatalogKey, Provider},
    replica::Target,
};

use super::{Agreement, Dialog, SetupOptions};
use crate::{
    Error, Result,
    replica::{
        Backlog, Consent, Scope,
        backlog::{Waiting, plan_under},
        consent::chosen_sources,
        stays_local,
    },
    sources::Source,
    words::{count, size},
    workflows::{App, ImportOptions, import::import},
};

/// A source, and whether the user wants it uploaded.
pub type Answer = (Provider, bool);

pub struct Proposal {
    target: Target,
    /// The consent that is stored if the user accepts.
    pub consent: Consent,
    /// The sources that are on, or that have sessions to upload.
    backlogs: Vec<Unsent>,
    /// The session for the test upload.
    pub sample: Option<CatalogKey>,
    sample_is_live: bool,
    /// The target is saved without a look at whether its prefix is encrypted.
    is_unchecked: bool,
    of_sample: Backlog,
    of_all: Backlog,
}

/// What has not been uploaded from one source.
pub struct Unsent {
    source: Provider,
    title: &'static str,
    backlog: Backlog,
}

impl Proposal {
    /// Archives all sessions first, so that the sizes cover everything that the user agrees to.
    pub fn of(
        app: &App,
        target: Target,
        options: &SetupOptions,
        agreement: Agreement,
        answers: Vec<Answer>,
    ) -> Result<Self> {
        let mut consent = consent_by(app, &target, agreement, options.unattended.is_none())?;
        answers.into_iter().for_each(|(source, allow)| consent.decide(source, allow));
        match import(app, &ImportOptions::default()) {
            Ok(_) | Err(Error::Disabled(_)) => {}
            Err(error) => return Err(error),
        }
        let plan = plan_under(&app.replica, &target, &Scope::All, &consent)?;
        let mut backlogs = Vec::new();
        for source in app.archive.sources.all() {
            let is_on = app.archive.sources.collects(source);
            let (title, source) = (source.title(), source.name());
            let waiting = plan.waiting.iter().filter(|waiting| *waiting.source() == source);
            let backlog = match plan.local.iter().find(|local| local.provider == source) {
                Some(local) => local.backlog,
                None => Backlog::of(&app.replica, waiting)?,
            };
            if backlog.sessions > 0 || is_on || consent.permits(&source) {
                backlogs.push(Unsent { source, title, backlog });
            }
        }
        let live = options.live.as_deref();
        let live_key = live.and_then(|path| app.archive.key_of_file(path));
        let is_sample =
            |waiting: &&Waiting| live.is_none() || live_key.as_ref() == Some(waiting.catalog.key());
        let sample = plan.waiting.iter().find(is_sample);
        let names_key = target.key_file.is_some() || options.draft.key_file.is_some();
        Ok(Self {
            is_unchecked: options.unattended == Some(false) && !names_key,
            target,
            consent,
            backlogs,
            sample: sample.map(|waiting| waiting.catalog.key().clone()),
            sample_is_live: live.is_some(),
            of_sample: Backlog::of(&app.replica, sample)?,
            of_all: Backlog::of(&app.replica, &plan.waiting)?,
        })
    }

    pub fn all(&self) -> Vec<&Unsent> {
        self.backlogs.iter().collect()
    }

    /// The sources that the user has neither allowed nor denied.
    pub fn undecided(&self) -> Vec<&Unsent> {
        self.local().filter(|lacking| !self.consent.denied.contains(&lacking.source)).collect()
    }

    /// Whether there is a choice of sources: several of them, or one that stays local.
    pub fn has_choice(&self) -> bool {
        self.backlogs.len() > 1 || self.local().next().is_some()
    }

    pub fn local_notices(&self) -> Vec<String> {
        self.local().map(|lacking| stays_local(lacking.title, &lacking.source)).collect()
    }

    fn local(&self) -> impl Iterator<Item = &Unsent> {
        self.backlogs.iter().filter(|lacking| !self.consent.permits(&lacking.source))
    }

    /// Asks whether to upload each source. Returns `None` if the user cancels.
    pub async fn ask(&self, dialog: &dyn Dialog, backlogs: Vec<&Unsent>) -> Option<Vec<Answer>> {
        let mut answers = Vec::new();
        for Unsent { source, title, backlog } in backlogs {
            let question = format!(
                "Upload the sessions of {title} to {}, now and from now on? That is {} so far",
                self.target,
                backlog.amount("session")
            );
            let answer = dialog.choose(&question, &["Keep them local", "Upload them"]).await?;
            answers.push((source.clone(), answer == 1));
        }
        Some(answers)
    }

    pub fn summary(&self) -> String {
        let (target, all) = (&self.target, self.of_all);
        let exact = |bytes: u64| format!("{} ({})", size(bytes), count(bytes, "byte"));
        let style = if target.force_path_style { "path style" } else { "virtual-hosted style" };
        let service =
            target.endpoint.as_ref().map_or("Amazon S3".into(), |url| format!("{url} ({style})"));
        let profile = target.profile.as_ref().map(|name| format!("profile {name}"));
        let credentials = profile.unwrap_or("the standard AWS chain".into());
        let sessions = count(all.sessions as u64, "session");
        let sample = if self.sample_is_live { "This session" } else { "Last session" };
        let mut rows = vec![
            ("Target", format!("{target}, named {}", target.id)),
            ("Service", format!("{service}, region {}", target.region)),
            ("Credentials", credentials),
            (sample, format!("{} to upload as a test", exact(self.of_sample.bytes))),
            ("Whole history", format!("{} to upload, in {sessions}", exact(all.bytes))),
        ];
        rows.extend(self.backlogs.iter().map(|Unsent { source, title, backlog }| {
            let fate = if self.consent.permits(source) { "is uploaded" } else { "stays local" };
            (*title, format!("{fate}: {}", backlog.amount("session")))
        }));
        let mut lines: Vec<_> =
            rows.iter().map(|(label, value)| format!("{label:<15}{value}")).collect();
        lines.push("Private bytes will leave this machine: prompts, code, command output and any secrets in them.".into());
        lines.push(match target.key_file {
            Some(_) => {
                "Hoarder encrypts them first, so only the recovery key can read them.".into()
            }
            None if self.is_unchecked => "No recovery key is set, so Hoarder does not encrypt them; the bucket's own encryption applies.\n\
                The bucket was not contacted; --test does that. If the prefix is already encrypted, nothing syncs until you pass --key-file.".into(),
            None => "Hoarder does not encrypt them; the bucket's own encryption applies.".into(),
        });
        lines.join("\n")
    }
}

fn consent_by(app: &App, target: &Target, agreement: Agreement, can_ask: bool) -> Result<Consent> {
    let mut consent = Consent::of(&app.replica, target)?;
    match agreement {
        Agreement::Unchanged => {}
        Agreement::Usual => {
            // A source that was denied for the previous bucket stays denied for this one.
            if let Some(before) = &app.task.settings.target {
                let denied = Consent::of(&app.replica, before)?.denied;
                consent.denied.extend(&denied - &consent.allowed);
            }
            let mut unasked = chosen_sources(&app.replica);
            // Add a source other than Pi only if we cannot ask and the bucket is not yet confirmed.
            unasked.retain(|source| !(can_ask || consent.confirmed) || *source == Provider::pi());
            consent = consent.confirm(unasked);
        }
        Agreement::Only(sources) => {
            let sources: Result<_> =
                sources.iter().map(|name| Ok(app.archive.sources.named(name)?.name())).collect();
            consent.allowed = sources?;
            consent.denied = &BTreeSet::from_iter(app.archive.sources.all().map(Source::name))
                - &consent.allowed;
        }
    }
    Ok(Consent { confirmed: true, ..consent })
}
