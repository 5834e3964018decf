//! The wizard's steps for encryption: whether to encrypt, with which key, and whether it is saved.

use hoarder_domain::replica::Target;

use super::{Dialog, SetupOptions};
use crate::{
    Error, Result,
    replica::{
        Consent, Format, KeyStatus, Remote,
        encryption::{check_unused, confirm_key_of},
        start_over,
    },
    workflows::{App, Jobs},
};

/// Beside the settings, and so outside the archive, which people copy.
const USUAL_FILE: &str = "session-hoarder.key";

/// `target` with the key file that the user wants, if any. Returns `None` if they cancel.
pub async fn choose(
    job: &Jobs,
    dialog: &dyn Dialog,
    target: Target,
    options: &SetupOptions,
) -> Result<Option<Target>> {
    let is_decided = options.encrypt || options.draft.key_file.is_some();
    let is_kept = !is_decided && is_in_use(job, &target).await?;
    if is_decided || is_kept || options.unattended.is_some() {
        let usual = options.encrypt.then(|| USUAL_FILE.into());
        let target = Target { key_file: target.key_file.or(usual), ..target };
        if is_decided && target.key_file.is_none() {
            check_format(job, &target).await?;
        } else if !is_kept {
            prepare(job, &target, options.encrypt).await?;
        }
        return Ok(Some(target));
    }
    let file = target.key_file.as_deref().unwrap_or(USUAL_FILE);
    let question = format!("Encrypt what goes to {target}? Sessions often hold secrets");
    let choices = [
        "Encrypt it (recommended)",
        "It is encrypted already, and I have its recovery key",
        "Do not encrypt: whoever can read the bucket can read my sessions",
    ];
    loop {
        let Some(choice) = dialog.choose(&question, &choices).await else { return Ok(None) };
        let key_file = match choice {
            0 => Some(file.to_owned()),
            1 => match dialog.ask("The recovery key's file", Some(file)).await {
                Some(typed) if typed.trim().is_empty() => Some(file.to_owned()),
                Some(typed) => Some(typed.trim().to_owned()),
                None => return Ok(None),
            },
            _ => None,
        };
        let target = Target { key_file, ..target.clone() };
        match prepare(job, &target, choice == 0).await {
            Ok(()) => return Ok(Some(target)),
            Err(error) => dialog.tell(&error.explained()).await,
        }
    }
}

/// Whether the user has selected the target before, or has uploaded to it.
async fn is_in_use(job: &Jobs, target: &Target) -> Result<bool> {
    let target = target.clone();
    let check = move |App { replica, .. }: &App| {
        Ok(Consent::of(replica, &target)?.confirmed
            || replica.receipts().all()?.iter().any(|receipt| receipt.is_for(&target)))
    };
    job.run(check).await
}

/// Checks an encrypted target's key against the bucket. If it `may_create` a missing key, it does so
/// only for a prefix that has no data.
async fn prepare(job: &Jobs, target: &Target, may_create: bool) -> Result<()> {
    if target.key_file.is_none() {
        return Ok(());
    }
    let own = target.clone();
    match job.run(move |app| Format::of(&app.replica, &own)).await {
        Err(Error::KeyMissing(file)) if may_create => {
            check_unused(&*job.ports.buckets.open(target).await?, target).await?;
            job.run(move |app| app.replica.key_files.create(&file)).await?;
        }
        format => drop(format?),
    }
    check_format(job, target).await
}

async fn check_format(job: &Jobs, target: &Target) -> Result<()> {
    let remote = Remote::for_test(&job.replica(), target.clone()).await?;
    // The user may have emptied the prefix in order to change its key.
    if remote.check_format().await? { remote.run(start_over).await } else { Ok(()) }
}

/// Shows where the recovery key is, and asks whether it is saved elsewhere.
pub async fn ask_if_saved(job: &Jobs, dialog: &dyn Dialog, target: &Target) -> Result<()> {
    let own = target.clone();
    let key = job.run(move |app| KeyStatus::of(&app.replica, &own)).await?;
    let Some(key) = key.filter(|key| !key.saved) else { return Ok(()) };
    let question = format!(
        "The recovery key is {}\nWithout it, nobody can read the bucket. Copy it to a password \
         manager or another machine.\nIs it saved somewhere else?",
        key.file.display()
    );
    if dialog.choose(&question, &["Not yet", "Yes, it is saved elsewhere"]).await == Some(1) {
        let target = target.clone();
        job.run(move |app| confirm_key_of(&app.replica, &target)).await?;
    }
    Ok(())
}
