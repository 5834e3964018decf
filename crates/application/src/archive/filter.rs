//! Which sessions a list is to have.

use std::path::PathBuf;

use hoarder_domain::{Time, archive::Provider};

/// Which sessions to list. The default lists all.
#[derive(Clone, Debug, Default)]
pub struct SessionFilter {
    /// Only this source's.
    pub provider: Option<Provider>,
    /// Only those whose last entry is at or after this time.
    pub since: Option<Time>,
    /// Only those whose last entry is before this time.
    pub until: Option<Time>,
    /// Only those of the project with this name, or of the one that this folder belongs to.
    pub project: Option<PathBuf>,
}
