//! The archive's copy in a bucket.

use napi::Result;
use napi_derive::napi;
use session_hoarder::{
    self as core,
    report::{ConsentChange, Prune, Pull, Setup, Upload, each},
    words::{count, size},
};

use crate::{
    dialog::{Ask, JsDialog},
    hoarder::Hoarder,
    json::{Json, json},
};

#[napi]
impl Hoarder {
    /// Runs the wizard that selects a bucket. Gives null if the user cancels.
    #[napi(catch_unwind)]
    pub async fn select_s3(
        &self,
        ask: Ask,
        live_file: Option<String>,
    ) -> Result<Option<Json<Setup>>> {
        let options = core::SetupOptions { live: live_file.map(Into::into), ..Default::default() };
        let setup =
            self.gate.pass(self.core.inside_pi().select_s3(&JsDialog(ask), options)).await?;
        setup.as_ref().map(Setup::of).map(json).transpose()
    }

    /// Agrees to upload the sessions of `sources` to the configured bucket, or takes that back.
    #[napi(catch_unwind)]
    pub async fn allow_uploads(
        &self,
        sources: Vec<String>,
        allow: bool,
    ) -> Result<Json<ConsentChange>> {
        let change = self.gate.pass(async {
            let sources = sources.into_iter().map(provider).collect::<core::Result<_>>()?;
            self.core.allow_uploads(sources, allow).await
        });
        json(ConsentChange::of(&change.await?))
    }

    /// The names of the supported agents.
    #[napi(catch_unwind)]
    pub fn providers(&self) -> Vec<String> {
        source_names()
    }

    /// Selects local storage. Queued and running uploads end, in every process.
    #[napi(catch_unwind)]
    pub async fn select_local(&self) -> Result<()> {
        self.gate.pass(self.core.select_local()).await
    }

    /// Uploads every archived revision that the bucket lacks, except those of sources that stay local.
    #[napi(catch_unwind)]
    pub async fn upload(&self) -> Result<Json<Upload>> {
        json(Upload::of(&self.gate.pass(self.core.upload()).await?))
    }

    /// Brings every session in the bucket into the archive, and learns from all sessions.
    #[napi(catch_unwind)]
    pub async fn pull(&self) -> Result<Json<Pull>> {
        json(Pull::of(&self.gate.pass(self.core.pull(false)).await?))
    }

    /// Removes the local objects that are safely in the bucket, if `ask` agrees to the preview.
    /// Without `ask`, it gives only the preview.
    #[napi(catch_unwind)]
    pub async fn prune(&self, ask: Option<Ask>) -> Result<Json<Prune>> {
        json(self.gate.pass(confirmed_prune(&self.core, ask.map(JsDialog))).await?)
    }
}

fn provider(name: String) -> core::Result<core::Provider> {
    name.clone().try_into().map_err(|_| core::Error::UnknownSource { name, known: source_names() })
}

fn source_names() -> Vec<String> {
    each(core::Hoarder::providers(), |source| source.as_str().into())
}

async fn confirmed_prune(hoarder: &core::Hoarder, dialog: Option<JsDialog>) -> core::Result<Prune> {
    let preview = hoarder.preview_prune().await?;
    let (target, objects, bytes) = (preview.target.clone(), preview.objects, preview.bytes);
    let question = format!(
        "Remove {} ({}) from this machine? {target} has them",
        count(objects as u64, "object"),
        size(bytes)
    );
    let agreed = match dialog.filter(|_| objects > 0) {
        Some(dialog) => dialog.confirm(question).await,
        None => false,
    };
    Ok(match agreed {
        true => Prune::of(&target, &hoarder.prune(preview).await?, true),
        false => Prune::preview(&preview),
    })
}
