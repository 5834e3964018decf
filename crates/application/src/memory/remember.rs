//! Stores a note.

use std::{path::PathBuf, time::SystemTime};

use hoarder_domain::{
    Time,
    conversation::ModelView,
    memory::{Held, MAX_NOTE_BYTES, MemoryKind, MemoryRecord, Note, Speaker},
};

use super::Memories;
use crate::{Error, Result, conversation::Caller, notes::Records};

/// A note of the user's own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remember {
    /// Its text. Recognisable secrets are masked before it is stored.
    pub text: String,
    /// What sort of thing it says.
    pub kind: MemoryKind,
    /// A folder of the project that it is about.
    pub project: PathBuf,
}

/// Stores a note as the user's, or as the agent's if there is a `caller`. It is kept even if the
/// same text was forgotten before.
pub fn remember(cx: &Memories, remember: &Remember, caller: Option<&Caller>) -> Result<Held> {
    cx.archive.projects.check_enabled()?;
    let folder =
        cx.archive.projects.folders.real_path(&remember.project).to_string_lossy().into_owned();
    cx.archive.projects.policy(Some(&folder))?.check_collects()?;
    let text = ModelView::masked(&remember.text).trim().to_owned();
    if text.is_empty() || text.len() > MAX_NOTE_BYTES {
        let length = text.len();
        return Err(Error::Refused(format!(
            "a note must be 1 to {MAX_NOTE_BYTES} bytes long, but this one is {length}"
        )));
    }

    let key = caller.and_then(|caller| cx.archive.key_of_file(caller.file.as_ref()?));
    let catalog = key.and_then(|key| cx.archive.catalog(&key).ok());
    let repository = cx.archive.projects.repository(&folder)?;
    // The note must stay with a repository that has no remote, even if its folder is renamed.
    cx.archive.projects.place(&repository, &folder, Some(SystemTime::now().into()))?;
    let mut note = Note {
        kind: remember.kind,
        text,
        speaker: if caller.is_some() { Speaker::Assistant } else { Speaker::User },
        folder,
        repository: repository.id,
        project: repository.name.clone(),
        entry: catalog.as_ref().and(caller).and_then(|caller| caller.leaf.clone()),
        session: catalog.map(|catalog| (catalog.key().clone(), catalog.session().clone())),
        at: SystemTime::now().into(),
    };
    // Date the note after its tombstone, whose machine's clock may be ahead.
    if let Some(forgotten) = Records::read(&*cx.notes)?.forgotten.last(&note) {
        note.at = note.at.max(Time::from_millis(forgotten.millis() + 1));
    }
    let id = Records::add(&*cx.notes, &MemoryRecord::Note(note.clone()))?;
    Ok(Held::of_note(id, note))
}
