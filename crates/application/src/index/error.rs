crate::error::subject_errors! {
    /// Why the search index could not be used.
    enum IndexError, variants {
        Index(reason: String)
            => message("the search index failed: {reason}"),
               hint("The archive is not affected. The next import or search catches up");

        IndexUnwritable(reason: String)
            => message("the search index cannot be written: {reason}"),
               hint("Free some disk space, or make the archive's folder writable. The archive is not affected");

        IndexCorrupt(reason: String)
            => message("the search index is corrupt: {reason}"),
               hint("Run `hoarder index rebuild`");

        QuerySyntax(reason: String)
            => message("the query is not valid FTS5 syntax: {reason}"),
               hint("Leave out --fts to search for it as plain text");
    }
}
