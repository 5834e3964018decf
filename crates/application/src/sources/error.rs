use std::{
    io,
    path::{Path, PathBuf},
};

use crate::error::io_hint;

crate::error::subject_errors! {
    /// Why a source or one of its files could not be read.
    enum SourceError, variants {
        Source { path: PathBuf, cause: io::Error }
            => message("cannot read {}: {cause}", path.display()),
               hint(io_hint(cause));

        SourceChanged(path: PathBuf)
            => message("{} was rewritten while it was being read", path.display()),
               hint("Try again");

        UnknownSource { name: String, known: Vec<String> }
            => message("there is no source named {name:?}; the sources are {}", known.join(", ")),
               hint("Check the name, or update Hoarder");
    }
}

impl SourceError {
    /// Turns an I/O error into one about the source's file at `path`.
    pub fn reading(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Source { path: path.to_owned(), cause }
    }
}
