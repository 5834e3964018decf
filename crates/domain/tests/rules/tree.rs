//! Where an entry stands when a session has several versions.

use hoarder_domain::conversation::{Billing, Block, Body, Entry, Link, Standing, Tree, Walk};

/// Reads a file whose only entry is a prompt, always with the same id.
fn read(tree: &mut Tree, file: u32, text: &str) -> Walk {
    let mut walk = Walk { file, ..Walk::default() };
    let entry = Entry {
        id: "e1".into(),
        id_is_made: false,
        origin: None,
        parent: Link::Root,
        kind: "message".into(),
        at: None,
        usage: None,
        billing: Billing::default(),
        body: Body::Prompt { content: vec![Block::Text { text: text.into() }] },
    };
    tree.add(&mut walk, &entry).unwrap();
    walk
}

#[test]
fn a_replaced_entry_that_another_copy_turns_out_to_have_is_abandoned() {
    let mut tree = Tree::default();
    read(&mut tree, 0, "draft");
    let rewrite = read(&mut tree, 1, "final");
    tree.settle(Some("e1"), &[&rewrite]);
    assert_eq!(tree.nodes()[0].standing, Standing::Replaced);

    let (copy, rewrite) = (read(&mut tree, 2, "draft"), read(&mut tree, 3, "latest"));
    tree.settle(Some("e1"), &[&copy, &rewrite]);
    assert_eq!(tree.nodes()[0].standing, Standing::Abandoned);
}
