//! The handle's method for finding the sessions behind some code.

use hoarder_application::blame;

use crate::{Blame, Blamed, Hoarder, Result};

/// Why code is there.
impl Hoarder {
    /// The sessions that wrote a file, a line or a commit, best first. It downloads nothing.
    pub async fn blame(&self, asked: Blame) -> Result<Blamed> {
        self.job.run(move |app| blame::blame(&app.blamer, &asked)).await
    }
}
