//! A catalog of more than 100 revisions, which grows by a line at a time.

use std::{fs, os::unix::fs::MetadataExt, path::PathBuf};

use crate::support::{World, append, prompt, read, write};

async fn with_revisions(count: usize) -> (World, PathBuf) {
    let world = World::new();
    let (file, hoarder) = (world.session("a"), world.hoarder());
    for turn in 0..count {
        append(&file, prompt(&format!("turn {turn}")));
        hoarder.checkpoint(&file).await.unwrap();
    }
    (world, file)
}

#[tokio::test]
async fn a_checkpoint_adds_one_line_and_rewrites_nothing() {
    let (world, file) = with_revisions(100).await;
    let [catalog, history] = world.records("a").await;
    assert!(serde_json::from_slice::<serde_json::Value>(&read(&catalog)).is_ok());
    let mut inodes = Vec::new();
    for text in ["longer", "longest"] {
        append(&file, prompt(text));
        world.checkpoint(&file).await;
        assert_eq!(read(&catalog), read(&history));
        inodes.push(fs::metadata(&catalog).unwrap().ino());
    }
    assert_eq!(inodes[0], inodes[1]);
    assert_eq!(world.cat("a", None).await, read(&file));
    world.assert_sound().await;
}

#[tokio::test]
async fn damage_to_either_copy_is_found_and_repaired_and_loses_no_revision() {
    let (world, file) = with_revisions(103).await;
    let [catalog, history] = world.records("a").await;
    let whole = read(&catalog);
    let lines: Vec<_> = whole.split_inclusive(|byte| *byte == b'\n').collect();
    let flipped = |at: usize| [&whole[..at], &[whole[at] ^ 1], &whole[at + 1..]].concat();
    let of_catalog = [
        lines[..102].concat(),
        lines[..50].concat(),
        lines[..1].concat(),
        whole[..whole.len() - 9].to_vec(),
        [&lines[..50], &lines[51..]].concat().concat(),
        flipped(30),
        flipped(whole.len() / 2),
        flipped(whole.len() - 1),
    ];
    let damaged = of_catalog.into_iter().map(|bytes| (&catalog, bytes));
    for (case, (path, bytes)) in damaged.chain([(&history, flipped(300))]).enumerate() {
        write(path, bytes);
        assert_eq!(world.cat("a", None).await, read(&file), "{case}");
        assert_eq!(world.damaged().await.len(), 1, "{case}");
        world.hoarder().repair().await.unwrap();
        assert!(read(&catalog) == whole && read(&history) == whole, "{case}");
    }
}

#[tokio::test]
async fn a_catalog_that_is_cut_short_and_has_lost_its_log_is_damaged() {
    let (world, _) = with_revisions(103).await;
    let [catalog, history] = world.records("a").await;
    let whole = read(&catalog);
    write(&catalog, &whole[..whole.len() - 9]);
    fs::remove_file(history).unwrap();
    assert_eq!(world.damaged().await.len(), 1);
}

#[tokio::test]
async fn what_a_crash_or_an_editor_leaves_is_no_damage() {
    let (world, file) = with_revisions(101).await;
    let [catalog, history] = world.records("a").await;
    let edits: [fn(String) -> String; 2] = [
        |text| text + "{\"schemaVers\0\0",
        |text| format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")),
    ];
    for (turn, edit) in edits.into_iter().enumerate() {
        write(&catalog, edit(fs::read_to_string(&catalog).unwrap()));
        world.assert_sound().await;
        append(&file, prompt(&format!("after {turn}")));
        assert!(world.checkpoint(&file).await.warnings.is_empty());
        assert_eq!(world.catalog("a").await.revisions().len(), 102 + turn);
        assert_eq!(read(&catalog), read(&history));
    }
}
