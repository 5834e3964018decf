//! Records locally what the bucket has, and what it has lost.

use std::time::SystemTime;

use hoarder_domain::{
    Digest,
    archive::{CatalogKey, Revision},
    replica::{Publication, Receipt, RemoteObject},
};

use super::Remote;
use crate::{
    Error, Result,
    archive::{Risk, ports::KeyAtRisk},
};

impl Remote {
    /// Records that the bucket has a revision's objects and record, and clears their requeue marks.
    pub async fn write_receipt(
        &self,
        session: &CatalogKey,
        revision: &Revision,
        record: Digest,
        objects: Vec<RemoteObject>,
    ) -> Result<()> {
        let (session, target) = (session.clone(), &self.target);
        let key = target.key_file.as_ref().map(|_| self.layout().record_key(&session, record));
        let receipt = Receipt {
            target_id: target.id.clone(),
            revision: revision.number,
            publication: Some(Publication { location: target.location(), record, key }),
            objects,
            verified_at: SystemTime::now().into(),
        };
        let write = self.run(move |replica, target| {
            let (receipts, location) = (replica.receipts(), target.location().id());
            receipts.add(&session, &receipt)?;
            let mut settled = receipt.objects.iter().map(|object| object.digest).chain([record]);
            settled.try_for_each(|digest| receipts.set_requeued(location, digest, false))
        });
        write.await
    }

    /// Stops trusting the receipts for an object or a record, so that the next sync uploads it.
    pub async fn requeue(&self, digest: Digest) -> Result<()> {
        let location = self.target.location().id();
        self.job.run(move |replica| replica.receipts().set_requeued(location, digest, true)).await
    }

    /// Records any damage to `digest` that `result` shows. Damage is returned as the inner error,
    /// and a failed request as the outer one.
    pub async fn record_damage<T>(&self, digest: Digest, result: Result<T>) -> Result<Result<T>> {
        let risk = match &result {
            Err(
                Error::RemoteMissing { .. }
                | Error::RemoteCorrupt { .. }
                | Error::RemoteChanged { .. },
            ) => self.requeue(digest).await.map(|()| None)?,
            // The key exists, so another upload would not help.
            Err(error) => match Risk::of(error) {
                Some((key, risk)) => Some(KeyAtRisk { key, risk }),
                None => return result.map(Ok),
            },
            Ok(_) => None,
        };
        let location = self.target.location().id();
        let record = self.job.run(move |replica| {
            replica.archive.objects.findings.set_risk(location, digest, risk.as_ref());
            Ok(())
        });
        record.await.map(|()| result)
    }
}
