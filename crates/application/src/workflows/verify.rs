//! Verifies and repairs all that is stored: sessions, notes and, on request, the bucket.

use super::{App, Jobs};
use crate::{
    Result,
    archive::{self, Damage, Verification},
    notes::Records,
    replica,
};

/// Checks everything on this machine.
pub fn verify(app: &App) -> Result<Verification> {
    check_notes(app, archive::verify(&app.archive)?)
}

/// The same, and downloads and checks everything that was uploaded from here.
pub async fn verify_with_bucket(jobs: &Jobs) -> Result<Verification> {
    let report = replica::verify(&jobs.replica()).await?;
    jobs.run(|app| check_notes(app, report)).await
}

/// Repairs the archive, and with `bucket` the bucket too. A large download has to be `confirmed`.
pub async fn repair(jobs: &Jobs, bucket: bool, confirmed: bool) -> Result<Verification> {
    let report = replica::repair(&jobs.replica(), bucket, confirmed).await?;
    jobs.run(|app| check_notes(app, report)).await
}

fn check_notes(app: &App, mut report: Verification) -> Result<Verification> {
    for (_, error) in Records::of(&app.memories.notes.records()?).unreadable {
        match error.is_damage() {
            true => report.damage.push(Damage { error, affects: Vec::new() }),
            false => report.unchecked.push(error),
        }
    }
    Ok(report)
}
