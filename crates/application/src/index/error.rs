use std::path::PathBuf;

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

        ModelDownload { url: String, reason: String }
            => message("{url} could not be downloaded: {reason}"),
               hint("Try again, set HF_ENDPOINT to a mirror, or name a folder that has the model. Nothing was changed");

        ModelUnusable { folder: PathBuf, reason: String }
            => message("the model in {} cannot be used: {reason}", folder.display()),
               hint("It must be a BERT model with config.json, tokenizer_config.json, vocab.txt and model.safetensors");

        ModelDamaged(reason: String)
            => message("an installed model cannot be read: {reason}"),
               hint("Run `hoarder index semantic enable` again, or `hoarder index semantic disable`");

        QuerySyntax(reason: String)
            => message("the query is not valid FTS5 syntax: {reason}"),
               hint("Leave out --fts to search for it as plain text");
    }
}
