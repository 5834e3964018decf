//! What earlier releases stored still opens. README.md describes the sets.
#![cfg(all(unix, feature = "s3"))]

#[path = "../support/mod.rs"]
mod support;

mod promises;
mod set;

macro_rules! each_set {
    ($($module:ident: $version:literal),* $(,)?) => {$(
        mod $module {
            each_set!($version =>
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
        }
    )*};
    ($version:literal => $($promise:ident)*) => {$(
        #[tokio::test]
        async fn $promise() {
            crate::promises::$promise(crate::set::Set::thaw($version).await).await;
        }
    )*};
}

each_set!(v0_1_0: "0.1.0");
