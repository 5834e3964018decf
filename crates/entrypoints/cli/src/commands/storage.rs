use serde_json::{Value, json};
use session_hoarder::{Error, Hoarder, Result, Setup, SetupOptions, Target, TargetDraft};

use crate::{
    Exit,
    args::{S3, Storage},
    output::{Output, prompt},
};

pub async fn run(hoarder: &Hoarder, choice: Storage, output: &Output) -> Result<Exit> {
    let Storage::S3(args) = choice else {
        hoarder.select_local().await?;
        let text = "Storage is local: nothing is uploaded, and any bucket stays as it is";
        output.report(|| json!({ "storageTarget": "local" }), || vec![text.into()])?;
        return Ok(Exit::Done);
    };
    let S3 {
        bucket,
        region,
        profile,
        no_profile,
        target_id,
        prefix,
        endpoint,
        no_endpoint,
        path_style,
        test,
        yes,
    } = *args;
    let names_a_place = no_endpoint || [&bucket, &endpoint, &prefix].iter().any(|it| it.is_some());
    if !(yes || test || names_a_place || prompt::is_possible()) {
        check_consent(hoarder).await?;
    }
    let draft = TargetDraft {
        target_id,
        bucket,
        region,
        prefix,
        endpoint: no_endpoint.then(String::new).or(endpoint),
        profile: no_profile.then(String::new).or(profile),
        force_path_style: path_style,
    };
    let unattended = (yes || test || !prompt::is_possible()).then_some(test);
    let options = SetupOptions { draft, live: None, unattended };
    let Some(Setup { target, tested }) = hoarder.select_s3(&prompt::Terminal, options).await?
    else {
        output.report(
            || json!({ "cancelled": true }),
            || vec!["Cancelled: the settings are as they were".into()],
        )?;
        return Ok(Exit::Negative);
    };
    let proof = if tested { ", and the test upload was verified" } else { "" };
    output.report(
        || json!({ "storageTarget": "s3", "s3": target_json(&target), "tested": tested }),
        || {
            vec![
                format!("Storage is {target}{proof}"),
                "Pi uploads in the background; `hoarder sync` uploads everything now".into(),
                "If the bucket has sessions of another machine, `hoarder pull` fetches them".into(),
            ]
        },
    )?;
    Ok(Exit::Done)
}

/// Settings alone allow only the sessions that are opened to go up, and the lack of a terminal is
/// no agreement to more.
async fn check_consent(hoarder: &Hoarder) -> Result<()> {
    let settings = hoarder.settings();
    if settings.written_target.bucket.is_none() || hoarder.has_upload_consent().await? {
        return Ok(());
    }
    Err(Error::Refused(format!(
        "this would upload every session to the bucket in {}, and there is no terminal to ask on; \
         --yes agrees to that",
        settings.file.display()
    )))
}

pub fn target_json(target: &Target) -> Value {
    json!(TargetDraft::from(target))
}
