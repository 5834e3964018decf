use hoarder_domain::{
    archive::{MAX_SEGMENT_BYTES, Revision, Segment},
    replica::{MAX_ADOPTED_BYTES, Record},
};

use crate::{catalog, created, key, segment};

/// Whether a bucket's record is accepted, if it says that its one object has `bytes`.
fn is_read(like: &Revision, bytes: u64) -> bool {
    let segments = vec![Segment { bytes, ..segment("a\n") }];
    let catalog = catalog([Revision { bytes, segments, ..like.clone() }]);
    Record::of(&catalog, catalog.head()).read(&key()).is_ok()
}

#[test]
fn a_record_names_objects_of_up_to_32_mb_or_5_gib_if_adopted() {
    let own = created("a\n");
    let adopted = Revision { lines: None, ..own.clone() };
    for (revision, limit) in [(own, MAX_SEGMENT_BYTES), (adopted, MAX_ADOPTED_BYTES)] {
        assert!(is_read(&revision, limit));
        assert!(!is_read(&revision, limit + 1));
    }
}
