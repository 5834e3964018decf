crate::error::subject_errors! {
    /// Why a memory could not be found.
    enum MemoryError, variants {
        UnknownMemory(start: String)
            => message("no memory has a hash that starts with {start}"),
               hint("`hoarder memory recall` shows each hash; a quote needs at least eight digits of it");

        AmbiguousMemory { start: String, hashes: Vec<String> }
            => message("{start} matches several memories, such as {}", hashes.join(", ")),
               hint("Type more of the hash");
    }
}
