use hoarder_domain::Digest;

crate::error::subject_errors! {
    /// Why a note or a tombstone could not be read.
    enum NoteError, variants {
        MemoryDamaged { id: Digest, reason: String }
            => message("memory record {id} is damaged: {reason}"),
               hint("`hoarder pull` replaces it if it was uploaded; otherwise delete it from memory/records");
    }
}
