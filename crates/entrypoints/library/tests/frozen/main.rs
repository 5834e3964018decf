//! What earlier releases stored still opens. README.md describes the sets.
#![cfg(all(unix, feature = "s3"))]

#[path = "../support/mod.rs"]
mod support;

mod encryption;
mod promises;
mod set;
mod sharing;

/// The tests of one set: the promises of every set, and those in the files that are named.
macro_rules! frozen_set {
    ($module:ident: $folder:literal $(, $more:ident)*) => {
        mod $module {
            frozen_set!(promises in $folder);
            $(frozen_set!($more in $folder);)*
        }
    };
    (promises in $folder:literal) => {
        frozen_set!($folder, promises =>
            the_archive_and_the_bucket_verify
            the_settings_and_the_consent_hold
            every_revision_restores_exactly
            restoring_all_gives_the_end_of_every_line_but_the_deleted_one
            a_git_catalog_names_its_revision
            the_history_logs_rebuild_the_catalogs
            search_finds_text_with_the_old_index_and_with_a_new_one
            notes_are_recalled_and_what_was_forgotten_stays_so
            a_purged_session_is_neither_archived_nor_pulled
            a_project_that_opted_out_is_not_archived
            a_further_checkpoint_continues_the_history
            an_empty_machine_recovers_everything_from_the_bucket
        );
    };
    (sharing in $folder:literal) => {
        frozen_set!($folder, sharing =>
            each_session_names_the_machine_that_it_came_from
            a_session_that_was_purged_elsewhere_waits_for_the_user
            an_empty_machine_gets_what_was_announced_but_no_purged_session
        );
    };
    (encryption in $folder:literal) => {
        frozen_set!($folder, encryption =>
            the_key_counts_as_saved_and_the_receipts_allow_a_prune
            a_machine_without_the_key_is_refused
        );
    };
    ($folder:literal, $file:ident => $($promise:ident)*) => {$(
        #[tokio::test]
        async fn $promise() {
            crate::$file::$promise(crate::set::Set::thaw($folder).await).await;
        }
    )*};
}

frozen_set!(v0_1_0: "0.1.0");
frozen_set!(shared: "shared", sharing);
frozen_set!(encrypted: "encrypted", sharing, encryption);
frozen_set!(lines: "lines", sharing);
