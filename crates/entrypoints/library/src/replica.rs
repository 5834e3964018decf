//! The handle's methods for the archive's copy in a bucket.

use hoarder_application::{
    replica::{self, Occasion},
    workflows,
};

use crate::{
    Agreement, ConsentChange, Dialog, Hoarder, Provider, PrunePreview, Pruned, Pull, Result, Setup,
    SetupOptions, Upload, Verification,
};

/// The bucket. These need a runtime with I/O and timers, and all but the first seven fail with
/// [`Error::NotSelected`](crate::Error::NotSelected) unless S3 is the selected storage.
impl Hoarder {
    /// A handle that downloads more than `retrievalConfirmationBytes` without first failing with
    /// [`Error::LargeDownload`](crate::Error::LargeDownload).
    #[must_use]
    pub fn allowing_large_downloads(&self) -> Self {
        Self { large_downloads: true, ..self.clone() }
    }

    /// Runs the wizard that selects a bucket, which is also the user's
    /// [agreement](Agreement::Usual) to upload to it. Returns `None` if they cancel.
    pub async fn select_s3(
        &self,
        dialog: &dyn Dialog,
        options: SetupOptions,
    ) -> Result<Option<Setup>> {
        self.select_s3_for(Agreement::Usual, dialog, options).await
    }

    /// Like [`Hoarder::select_s3`], for the sources of `agreement`.
    pub async fn select_s3_for(
        &self,
        agreement: Agreement,
        dialog: &dyn Dialog,
        mut options: SetupOptions,
    ) -> Result<Option<Setup>> {
        options.live = options.live.map(|path| self.environment.absolute(path));
        if let Some(file) = options.draft.key_file.as_mut().filter(|file| !file.is_empty()) {
            *file = self.environment.absolute(&*file).to_string_lossy().into();
        }
        workflows::set_up(&self.job, dialog, options, agreement).await
    }

    /// Allows or denies uploading the sessions of `sources` to the configured bucket. After a
    /// denial, their running uploads end with the current revision.
    pub async fn allow_uploads(
        &self,
        sources: Vec<Provider>,
        allow: bool,
    ) -> Result<ConsentChange> {
        self.job.run(move |app| replica::allow_uploads(&app.replica, sources, allow)).await
    }

    /// Whether the user has confirmed the bucket in the settings. [`Hoarder::sources`] tells whose
    /// sessions go to it.
    pub async fn has_upload_consent(&self) -> Result<bool> {
        self.job.run(|app| replica::has_consent(&app.replica)).await
    }

    /// Records that the user has saved the bucket's recovery key somewhere else. Until then, an
    /// encrypted bucket cannot be [pruned](Hoarder::prune).
    pub async fn confirm_key(&self) -> Result<()> {
        self.job.run(|app| replica::confirm_key(&app.replica)).await
    }

    /// Selects local storage. Queued and running uploads end, in every process.
    pub async fn select_local(&self) -> Result<()> {
        self.job.run(workflows::select_local).await
    }

    /// Uploads every archived revision that the bucket lacks, except for the sources that stay
    /// [local](Upload::local). With nothing to upload, it makes no request.
    pub async fn upload(&self) -> Result<Upload> {
        replica::sync(&self.job.replica()).await
    }

    /// Brings in the revisions, notes and purges that other machines have added, and indexes them.
    /// With nothing new, it makes two requests. Returns `None` if the setting `autoPull` is off.
    ///
    /// Unlike [`Hoarder::pull`], it leaves pruned objects in the bucket, and can fail with
    /// [`Error::LargeDownload`](crate::Error::LargeDownload).
    pub async fn pull_new(&self) -> Result<Option<Pull>> {
        workflows::receive(&self.job, Occasion::Asked { large_downloads: self.large_downloads })
            .await
    }

    /// Brings every revision and object in the bucket into the archive, and then indexes and learns
    /// from all sessions, since a bucket holds neither the index nor what was learned.
    ///
    /// A version of a session stops before the first revision whose objects the bucket has lost.
    /// With `partial` it continues, so that a partial restore can save what is left.
    pub async fn pull(&self, partial: bool) -> Result<Pull> {
        workflows::pull(&self.job, partial).await
    }

    /// What [`Hoarder::prune`] would remove, going by the receipts. It makes no request.
    pub async fn preview_prune(&self) -> Result<PrunePreview> {
        self.job.run(|app| replica::preview_prune(&app.replica)).await
    }

    /// Removes those of the previewed local objects that the bucket is shown to hold right now,
    /// unless their copy there is in cold storage, will expire or cannot be read.
    pub async fn prune(&self, preview: PrunePreview) -> Result<Pruned> {
        replica::prune(&self.job.replica(), preview).await
    }

    /// Verifies the archive, and downloads and checks all that was uploaded from it. What is
    /// missing is queued for the next upload.
    pub async fn verify_remote(&self) -> Result<Verification> {
        workflows::verify_with_bucket(&self.job).await
    }

    /// Repairs the archive and the bucket from each other and from the source files.
    pub async fn repair_remote(&self) -> Result<Verification> {
        workflows::repair(&self.job, true, self.large_downloads).await
    }
}
