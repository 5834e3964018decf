use clap::{Subcommand, builder::NonEmptyStringValueParser};
use serde_json::json;
use session_hoarder::{Agreement, Error, Hoarder, Result, SetupOptions, TargetDraft, report};

use crate::{
    Exit,
    args::Source,
    output::{Output, prompt},
};

const SAVE_KEY: &str = "Without that key nobody can read the bucket. Copy it to a password manager \
                        or another machine, then run `hoarder storage confirm-key`";

#[derive(Subcommand)]
pub enum Args {
    /// Stop uploading. The bucket and its settings stay as they are
    Local,
    /// Upload to a bucket. Options that you leave out keep their saved values, or are asked for
    S3(Box<S3>),
    /// Confirm that the bucket's recovery key is saved somewhere other than this machine
    ConfirmKey,
    /// Allow uploading these sources' sessions, old and new
    Allow {
        #[arg(required = true, value_name = "SOURCE", value_delimiter = ',')]
        sources: Vec<Source>,
    },
    /// Stop uploading these sources' sessions. Those already uploaded stay in the bucket
    Deny {
        #[arg(required = true, value_name = "SOURCE", value_delimiter = ',')]
        sources: Vec<Source>,
    },
}

#[derive(clap::Args)]
pub struct S3 {
    /// The bucket, which must exist
    #[arg(long)]
    bucket: Option<String>,
    /// The bucket's region
    #[arg(long)]
    region: Option<String>,
    /// An AWS profile to use instead of the standard credential chain
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    profile: Option<String>,
    /// Drop the configured profile, and use the standard credential chain
    #[arg(long, conflicts_with = "profile")]
    no_profile: bool,
    /// Your name for this target [default: backup]
    #[arg(long, value_name = "NAME")]
    target_id: Option<String>,
    /// The prefix of every key, or / for none [default: session-hoarder]
    #[arg(long)]
    prefix: Option<String>,
    /// The address of an S3-compatible service
    #[arg(long, value_name = "URL", value_parser = NonEmptyStringValueParser::new())]
    endpoint: Option<String>,
    /// Drop the configured endpoint, and use Amazon S3
    #[arg(long, conflicts_with = "endpoint")]
    no_endpoint: bool,
    /// Put the bucket's name in the path and not the host name [default: true with --endpoint]
    #[arg(long, alias = "force-path-style", value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    path_style: Option<bool>,
    /// Encrypt what is uploaded. The recovery key is created if it is missing and the prefix is unused
    #[arg(long)]
    encrypt: bool,
    /// The recovery key of an encrypted bucket [default: session-hoarder.key beside the settings]
    #[arg(long, value_name = "FILE", value_parser = NonEmptyStringValueParser::new())]
    key_file: Option<String>,
    /// Drop the configured recovery key, for a prefix that is not encrypted. Its file stays
    #[arg(long, conflicts_with_all = ["encrypt", "key_file"])]
    no_encrypt: bool,
    /// Upload only these sources' sessions, such as pi,claude
    #[arg(long, alias = "source", value_name = "LIST", value_delimiter = ',')]
    sources: Vec<Source>,
    /// Ask no questions, and save the settings only if a test upload succeeds
    #[arg(long)]
    test: bool,
    /// Ask no questions. Without --sources, upload the agents listed in your settings, or only Pi if none are
    #[arg(long, short)]
    yes: bool,
}

pub async fn run(hoarder: &Hoarder, choice: Args, output: &Output) -> Result<Exit> {
    match choice {
        Args::S3(args) => return select_s3(hoarder, *args, output).await,
        Args::Allow { sources } => decide(hoarder, sources, true, output).await?,
        Args::Deny { sources } => decide(hoarder, sources, false, output).await?,
        Args::ConfirmKey => {
            hoarder.confirm_key().await?;
            let text = "Noted: the recovery key is saved elsewhere, so `hoarder prune` may run";
            output.report(|| json!({ "saved": true }), vec![text.into()])?;
        }
        Args::Local => {
            hoarder.select_local().await?;
            let text = "Storage is local: nothing is uploaded, and any bucket stays as it is";
            let json = || json!({ "storageTarget": report::storage_target(false) });
            output.report(json, vec![text.into()])?;
        }
    }
    Ok(Exit::Done)
}

async fn decide(
    hoarder: &Hoarder,
    sources: Vec<Source>,
    allow: bool,
    output: &Output,
) -> Result<()> {
    let change = hoarder.allow_uploads(report::each(sources, Into::into), allow).await?;
    let mut lines = change.lines.clone();
    lines.extend((allow && change.selected).then(|| "`hoarder sync` uploads them now".into()));
    output.report(|| report::ConsentChange::of(&change), lines)
}

/// Each flag replaces only its own configured value, so that flags can correct invalid settings.
async fn select_s3(hoarder: &Hoarder, args: S3, output: &Output) -> Result<Exit> {
    let S3 { bucket, prefix, endpoint, no_endpoint, sources, test, yes, .. } = args;
    let names_a_key = args.encrypt || args.no_encrypt || args.key_file.is_some();
    let names_a_place =
        names_a_key || no_endpoint || bucket.is_some() || endpoint.is_some() || prefix.is_some();
    let agreement = if !sources.is_empty() {
        Agreement::Only(sources.into_iter().map(Into::into).collect())
    } else if yes || test || names_a_place || prompt::is_possible() {
        Agreement::Usual
    } else {
        check_consent(hoarder).await?;
        Agreement::Unchanged
    };
    let draft = TargetDraft {
        target_id: args.target_id,
        bucket,
        region: args.region,
        prefix,
        endpoint: no_endpoint.then(String::new).or(endpoint),
        profile: args.no_profile.then(String::new).or(args.profile),
        force_path_style: args.path_style,
        key_file: args.no_encrypt.then(String::new).or(args.key_file),
    };
    let unattended = (yes || test || !prompt::is_possible()).then_some(test);
    let options = SetupOptions { draft, encrypt: args.encrypt, live: None, unattended };
    let Some(setup) = hoarder.select_s3_for(agreement, &prompt::Terminal, options).await? else {
        let text = "Cancelled: the settings were not changed";
        output.report(|| json!({ "cancelled": true }), vec![text.into()])?;
        return Ok(Exit::Negative);
    };
    let proof = if setup.tested { ", and the test upload was verified" } else { "" };
    let mut lines = vec![format!("Storage is {}{proof}", setup.target)];
    lines.extend(setup.local.iter().cloned());
    if let Some(key) = &setup.key {
        lines.push(format!("It is encrypted with the recovery key {}", key.file.display()));
        lines.extend((!key.saved).then(|| SAVE_KEY.into()));
    }
    lines.push("Pi and `hoarder watch` sync in the background; `hoarder sync` does so now".into());
    output.report(|| report::Setup::of(&setup), lines)?;
    Ok(Exit::Done)
}

/// Settings alone allow uploading only the sessions that the user opens. Uploading older ones needs
/// consent, which without a terminal is given by `--yes`.
async fn check_consent(hoarder: &Hoarder) -> Result<()> {
    let settings = hoarder.settings();
    if settings.written_target.bucket.is_none() || hoarder.has_upload_consent().await? {
        return Ok(());
    }
    Err(Error::Refused(format!(
        "this would upload older sessions to the bucket in {}, but there is no terminal to ask \
         for consent; pass --yes to agree",
        settings.file.display()
    )))
}
