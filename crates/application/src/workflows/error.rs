use crate::Error;

crate::error::subject_errors! {
    /// Why a purge or a watcher could not go ahead.
    enum WorkflowError, variants {
        SharingUnknown(cause: Box<Error>)
            => message("nothing was erased, because another session may need the same objects: {cause}"),
               hint(cause.hint());

        PurgeUnfinished { session: String, cause: Box<Error> }
            => message("the purge of {session} is not finished: {cause}"),
               hint("The session is blocked. Run the same purge again");

        AlreadyWatched
            => message("this archive already has a watcher"),
               hint("Only one watcher is needed. To start another, first stop the `hoarder watch` \
                     that is running");
    }
}
