//! The promises that Session Hoarder's adapters must keep, as tests.
//!
//! Each function in [`object_store`], [`unit_of_work`], [`replica`] and [`source`] checks one
//! promise on empty stores, and panics if it is broken. A macro for each suite makes a module with
//! one `#[test]` for each:
//!
//! ```text
//! hoarder_test_contracts::object_store_contract!(my_objects, |folder| MyObjects::new(folder));
//! hoarder_test_contracts::unit_of_work_contract!(my_work, |folder| {
//!     (MyCatalogs::new(folder), MyObjects::new(folder))
//! });
//! hoarder_test_contracts::erasing_contract!(my_erasing, |folder| {
//!     (MyCatalogs::new(folder), MyObjects::new(folder))
//! });
//! hoarder_test_contracts::replica_contract!(my_bucket, |_| MyReplica::new());
//! hoarder_test_contracts::source_contract!(my_source, |folder| {
//!     (MySource::new(folder.join("agent")), Sample { text, id, cwd, prompt })
//! });
//! ```
//!
//! Each test gives the closure an empty folder of its own, and removes it afterwards. What a store
//! holds after a power cut cannot be seen from here, and is yours to test.

pub mod object_store;
pub mod replica;
pub mod source;
pub mod unit_of_work;

use std::path::Path;

/// Makes the module `$name`, which tests the object store that `$open` builds in a scratch folder.
#[macro_export]
macro_rules! object_store_contract {
    ($name:ident, $open:expr $(,)?) => {
        $crate::suite! { $name, $open, object_store:
            a_new_store_is_empty
            an_absent_object_is_reported_as_missing
            a_published_object_reads_back_exactly
            a_sealed_draft_reads_back_what_was_written
            a_draft_is_unseen_until_it_is_published
            a_dropped_draft_leaves_no_object
            drafts_written_in_turns_do_not_mix
            publishing_again_replaces_the_object
            a_reader_never_sees_parts_of_two_versions
            writers_racing_for_one_digest_yield_one_whole_object
            every_published_object_is_listed_once
            removing_takes_one_object_and_can_be_repeated
            tidying_spares_objects_and_open_drafts
        }
    };
}

/// Makes the module `$name`, which tests the pair of catalogs and object store that `$open` builds
/// in a scratch folder.
#[macro_export]
macro_rules! unit_of_work_contract {
    ($name:ident, $open:expr $(,)?) => {
        $crate::suite! { $name, $open, unit_of_work:
            an_unknown_session_has_no_catalog_and_no_flaw
            a_committed_catalog_reads_back_with_its_objects
            the_next_unit_of_work_finds_the_last_commit
            staged_objects_are_unseen_until_the_commit
            dropping_a_unit_of_work_rolls_it_back
            a_catalog_is_not_stored_before_its_objects_are_durable
            an_unchanged_catalog_can_be_committed_with_objects
            a_commit_cannot_drop_a_revision
            a_commit_cannot_alter_a_revision
            a_commit_cannot_store_another_sessions_catalog
            a_unit_of_work_commits_only_once
            the_lock_is_held_until_the_drop
            reading_does_not_wait_for_the_lock
            one_sessions_lock_does_not_hold_up_another
            racing_writers_lose_no_revision
            every_session_is_listed_once_whatever_its_id
        }
    };
}

/// The same for catalogs that can erase, as a purge needs. A store need not.
#[macro_export]
macro_rules! erasing_contract {
    ($name:ident, $open:expr $(,)?) => {
        $crate::suite! { $name, $open, unit_of_work:
            erasing_leaves_no_copy_of_the_catalog
            erasing_spares_objects_and_other_sessions
            erasing_what_is_not_there_is_no_error
            an_erased_session_can_begin_again
        }
    };
}

/// Makes the module `$name`, which tests the empty replica that `$open` builds.
#[macro_export]
macro_rules! replica_contract {
    ($name:ident, $open:expr $(,)?) => {
        $crate::suite! { $name, $open, replica:
            an_absent_key_is_no_error
            created_bytes_read_back_exactly
            creating_never_replaces
            one_of_several_racing_creators_wins
            every_answer_about_a_key_has_the_same_tag
            a_probe_finds_no_risk_in_a_key_that_can_be_read
            overwriting_changes_the_bytes_and_the_tag
            a_download_stops_at_its_limit_and_tells_the_whole_length
            a_listing_has_every_key_below_its_prefix_and_no_other
            a_listing_can_start_after_any_key
            deleting_frees_one_key_and_can_be_repeated
            keys_are_kept_as_they_are_spelled
        }
    };
}

/// Makes the module `$name`, which tests the source that `$open` builds, with its sample session.
///
/// The source's own folder must be inside the scratch folder, and not be made yet.
#[macro_export]
macro_rules! source_contract {
    ($name:ident, $open:expr $(,)?) => {
        $crate::suite! { $name, $open, source:
            it_is_installed_once_it_has_a_session
            it_recognises_its_own_session
            it_takes_no_other_file_for_a_session
            a_header_does_not_change_as_the_file_grows
            a_placed_session_is_found_again_under_its_name
            no_header_leads_out_of_its_folders
            a_session_can_be_resumed
            its_reader_gives_the_header_and_the_prompt
            a_reader_can_go_on_from_any_line
            a_broken_line_hides_no_other
            its_reader_keeps_to_its_spelling
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! suite {
    ($name:ident, $open:expr, $suite:ident: $($promise:ident)+) => {
        mod $name {
            #[allow(unused_imports)]
            use super::*;
            $(
                #[test]
                fn $promise() {
                    $crate::$suite::run($open, $crate::$suite::$promise);
                }
            )+
        }
    };
}

fn in_scratch_folder(test: impl FnOnce(&Path)) {
    test(tempfile::tempdir().expect("a scratch folder can be made").path());
}
