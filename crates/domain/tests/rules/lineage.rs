use hoarder_domain::archive::{Revision, Segment};

use crate::{appended, catalog, created, rewritten, segment};

fn numbers(revisions: Vec<&Revision>) -> Vec<u32> {
    revisions.into_iter().map(|revision| revision.number).collect()
}

#[test]
fn a_revision_is_made_of_its_own_line_back_to_the_last_rewrite() {
    let catalog = catalog([
        created("a"),
        appended("a", "b"),
        appended("a", "c"),
        rewritten("ab", "x"),
        appended("x", "y"),
    ]);
    let segments = |number| catalog.content(catalog.revision(number).unwrap()).segments;
    assert_eq!(segments(2), ["a", "b"].map(segment));
    assert_eq!(segments(3), ["a", "c"].map(segment));
    assert_eq!(segments(5), ["x", "y"].map(segment));
    assert_eq!(numbers(catalog.tips()), [3, 5]);
    assert_eq!(numbers(catalog.ends()), [2, 3, 5]);
    assert_eq!(catalog.furthest(&catalog.revisions()[0]).number, 3);
}

#[test]
fn a_parent_is_the_latest_revision_with_that_digest() {
    let catalog =
        catalog([created("a"), rewritten("a", "b"), rewritten("b", "a"), appended("a", "c")]);
    assert_eq!(numbers(catalog.lineage(catalog.head()).collect()), [4, 3, 2, 1]);
}

#[test]
fn a_revision_that_does_not_follow_is_refused_and_changes_nothing() {
    let intact = catalog([created("a")]);
    let endless = Segment { bytes: u64::MAX, ..segment("b") };
    for (number, revision) in [
        (1, appended("a", "b")),
        (2, appended("unknown", "b")),
        (2, Revision { bytes: 3, ..appended("a", "b") }),
        (2, Revision { bytes: 0, segments: vec![endless], ..appended("a", "b") }),
    ] {
        let mut catalog = intact.clone();
        assert!(catalog.push(Revision { number, ..revision }).is_err());
        assert_eq!(catalog, intact);
    }
}

#[test]
fn a_revision_is_fuller_if_a_rewrite_left_fewer_bytes_or_lines() {
    for (after, fuller) in
        [("a\n", &[1][..]), ("longer\n", &[1]), ("A\nB\n", &[]), ("A\nB\nC", &[])]
    {
        let catalog = catalog([created("a\nb\n"), rewritten("a\nb\n", after)]);
        assert_eq!(numbers(catalog.fuller(catalog.head())), fuller, "{after:?}");
    }
    let put_back = catalog([created("ab"), rewritten("ab", "a"), appended("a", "b")]);
    assert!(put_back.fuller(put_back.head()).is_empty());
}

#[test]
fn the_last_openable_revision_is_on_its_own_line_if_there_is_one() {
    let headerless = |revision| Revision { headerless: true, ..revision };
    for (revisions, openable) in [
        (vec![created("a"), created("b"), headerless(rewritten("a", "x"))], 1),
        (vec![created("a"), headerless(created("x"))], 1),
        (vec![headerless(created("x")), headerless(appended("x", "y"))], 2),
    ] {
        let catalog = catalog(revisions);
        assert_eq!(catalog.last_openable(catalog.head()).number, openable);
    }
}

#[test]
fn absorbing_another_copy_adds_each_new_revision_once() {
    let mut ours = catalog([created("a"), appended("a", "b")]);
    let theirs = catalog([created("a"), appended("a", "c")]);
    for revision in theirs.revisions().iter().chain(theirs.revisions()) {
        ours.absorb(revision).unwrap();
    }
    let renumbered = Revision { first_number: Some(2), ..appended("a", "c") };
    assert_eq!(ours, catalog([created("a"), appended("a", "b"), renumbered]));
}
