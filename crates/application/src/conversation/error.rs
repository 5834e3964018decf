crate::error::subject_errors! {
    /// Why an entry could not be found.
    enum EntryError, variants {
        UnknownEntry { session: String, entry: String }
            => message("session {session} has no entry {entry:?}"),
               hint("`hoarder show --all` lists a session's entries");

        AmbiguousEntry { entry: String, ids: Vec<String> }
            => message("{entry:?} matches several entries, such as {}", ids.join(", ")),
               hint("Type more of the id");
    }
}
