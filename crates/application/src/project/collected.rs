//! Whether a project's sessions may be handed on. A setting that cannot be read restricts.

use hoarder_domain::archive::Catalog;

use crate::archive::Run;

/// Whether the project of the working folder `cwd` has not opted out.
pub fn is_collected(run: &Run, cwd: Option<&str>) -> bool {
    run.policy(cwd).is_ok_and(|policy| policy.collects())
}

/// The same for the project of an archived session.
pub fn is_session_collected(run: &Run, catalog: &Catalog) -> bool {
    run.cwd_of(catalog).is_ok_and(|cwd| is_collected(run, cwd.as_deref()))
}
