use std::path::Path;

/// The agent that Hoarder runs inside, and whose folder holds its settings.
pub trait Host: Send + Sync {
    /// The user's saved decision whether to trust the project in `folder`.
    fn trusts(&self, folder: &Path) -> Option<bool>;

    /// The folder that the user is in.
    fn current_dir(&self) -> &Path;

    /// The user's home folder.
    fn home(&self) -> Option<&Path>;

    /// The installed tools whose work Hoarder has taken over.
    fn replaced_tools(&self) -> Vec<ReplacedTool>;
}

/// An installed tool whose work Hoarder has taken over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReplacedTool {
    /// Its name.
    pub name: &'static str,
    /// How to remove it, as a phrase such as "run `pi remove npm:x`".
    pub removal: String,
}
