//! What must hold for any file, from an agent's reader through to summaries and memories.

use std::collections::HashSet;

use hoarder_application::sources::{Item, LineReader, Recognition, Source};
use hoarder_domain::{
    archive::FileName,
    compaction::{Branch, Cut, DEFAULT_BUDGET, MIN_BUDGET, cut, estimate_tokens, summarise},
    conversation::{
        Body, Effect, Entry, Exclusion, ModelView, Novelty, Seen, Standing, Tracker, Tree, Usage,
        Walk,
    },
    memory::{Memory, learn},
    search::{Document, RequiredWords, Searchable},
};

use crate::secret;

/// Checks `source` on the bytes of one file.
pub fn check(source: &dyn Source, input: &[u8]) {
    if secret::shows(&String::from_utf8_lossy(input)) {
        return;
    }
    let file = secret::plant(input, r"\n");
    let cwd = header(source, &file);
    let (tree, entries, leaf) = tree(&entries(source, &file));
    index(&entries);
    spelling(source, &file, &entries);

    let view = ModelView::new(entries.iter().filter_map(|it| Some((&*it.id, Exclusion::of(it)?))));
    let see = |entry| view.see(entry, |id| tree.find(id).map(|at| &entries[at]));
    for entry in entries.iter().filter(|it| matches!(it.body, Body::Command { private: true, .. }))
    {
        assert!(see(entry).is_none(), "a private command is seen");
    }
    let branch = tree.branch(leaf.as_deref()).into_iter().rev().map(|at| &entries[at]);
    let (branch, seen): (Vec<_>, Vec<_>) = branch.filter_map(|it| Some((it, see(it)?))).unzip();
    let mut told: Vec<_> = seen.iter().filter_map(|it| it.text(|| None)).collect();
    told.extend(summaries(&branch, &seen, cwd.as_deref()));
    told.extend(memories(&seen, cwd.as_deref()));
    // An id is cited as it is, so that its entry can be asked for.
    if !entries.iter().any(|entry| secret::shows(&entry.id)) {
        told.iter().for_each(|text| assert!(!secret::shows(text), "a secret is in {text:?}"));
    }
}

/// Gives the working folder. The header yields safe names, and stays as the file grows.
fn header(source: &dyn Source, file: &[u8]) -> Option<String> {
    let recognise = |mut file: &[u8]| source.format().recognise(&mut file).unwrap();
    let Recognition::Session(header) = recognise(file) else { return None };
    assert_eq!(recognise(&[file, file].join(&b'\n')), Recognition::Session(header.clone()));
    for name in [
        source.layout().default_file_name(&header),
        source.layout().project_folder(header.cwd.as_deref()),
    ] {
        let name = name.as_str().to_owned();
        assert!(name.split('/').all(|part| part.len() <= 255), "{name:?} is no file's name");
        FileName::try_from(name).unwrap();
    }
    header.cwd
}

/// A reader that is resumed at every line reads the same as one that is not.
fn entries(source: &dyn Source, file: &[u8]) -> Vec<Entry> {
    let (mut reader, mut all) = (source.format().reader(None), Vec::new());
    for (line, number) in file.split(|byte| *byte == b'\n').zip(1..) {
        let mut resumed = source.format().reader(Some(&reader.state()));
        let (entries, has_problem) = read(&mut *reader, line);
        assert_eq!(read(&mut *resumed, line), (entries.clone(), has_problem));

        // The index keeps no output, so a snippet comes from the line alone.
        let has_output = |it: &&Entry| !Searchable::of(it, &Effect::default()).output.is_empty();
        for entry in entries.iter().filter(|it| !has_problem && has_output(it)) {
            let (alone, _) = read(&mut *source.format().reader(None), line);
            let is_same = |it: &Entry| match it.body {
                Body::Prompt { .. } | Body::Note { .. } if it.kind == "message" => {
                    it.at == entry.at
                }
                // Claude Code has the command itself on an earlier line.
                Body::Command { .. } => {
                    it.id == entry.id || it.fingerprint() == entry.fingerprint()
                }
                _ => it.fingerprint() == entry.fingerprint(),
            };
            assert!(alone.iter().any(is_same), "{entry:?}");
        }
        for sidecar in
            source.format().sidecars_in(std::path::Path::new("/projects/p/s.jsonl"), line, number)
        {
            assert!(sidecar.line == number && (1..=4096).contains(&sidecar.path.len()));
            if sidecar.within.is_some() || source.layout().is_spill_name(sidecar.name()) {
                FileName::try_from(sidecar.name().to_owned()).unwrap();
            }
        }
        all.extend(entries);
    }
    all
}

/// The entries on a line, and whether anything is wrong with it.
fn read(reader: &mut dyn LineReader, line: &[u8]) -> (Vec<Entry>, bool) {
    let (mut entries, mut has_problem) = (Vec::new(), false);
    reader.line(line, &mut |item| match item {
        Item::Entry(entry, raw) => {
            assert!(!entry.id.is_empty() && raw.starts_with('{') && raw.trim_end().ends_with('}'));
            entries.push(entry);
        }
        Item::Problem(_) => has_problem = true,
        Item::Opening(_) => {}
    });
    (entries, has_problem)
}

/// Gives the tree, its entries by position and its leaf. Reading the file again adds nothing.
fn tree(entries: &[Entry]) -> (Tree, Vec<Entry>, Option<String>) {
    let (mut tree, mut walk, mut kept) = (Tree::default(), Walk::default(), Vec::new());
    for entry in entries {
        let placed = tree.add(&mut walk, entry).unwrap();
        if placed.novelty == Novelty::New {
            assert_eq!(placed.position, kept.len());
            kept.push(entry.clone());
        }
    }
    tree.settle(walk.leaf.as_deref(), &[&walk]);
    let branch = tree.branch(walk.leaf.as_deref());
    let active = tree.nodes().iter().filter(|it| it.standing == Standing::Active);
    assert_eq!(active.count(), branch.len());
    assert_eq!(branch.is_empty(), entries.is_empty());

    let mut stored = Tree::new(tree.nodes().to_vec(), tree.settings().to_vec());
    assert_eq!(stored.branch(walk.leaf.as_deref()), branch);
    let mut again = Walk::default();
    for entry in entries {
        assert_eq!(stored.add(&mut again, entry).unwrap().novelty, Novelty::Repeated);
    }
    (tree, kept, walk.leaf)
}

fn index(entries: &[Entry]) {
    let (mut tracker, mut usage) = (Tracker::default(), Usage::default());
    for entry in entries {
        let Searchable { conversation, output } = Searchable::of(entry, &tracker.follow(entry));
        for document in [conversation, output].iter().filter_map(|text| Document::of(text)) {
            assert_eq!(document.words.split_terminator(' ').count(), document.length as usize);
        }
        usage += entry.usage.unwrap_or_default();
    }
    assert!(usage.cost.is_none_or(f64::is_finite) && usage.tokens() < Some(1 << 63), "{usage:?}");
    let stored = serde_json::to_string(&tracker).unwrap();
    assert_eq!(serde_json::from_str::<Tracker>(&stored).unwrap(), tracker);
}

/// `grep` may pass over a file that lacks a word.
fn spelling(source: &dyn Source, file: &[u8], entries: &[Entry]) {
    let Some(spelling) = source.format().spelling() else { return };
    if file.split(|byte| *byte == b'\n').any(spelling.may_hide_word) {
        return;
    }
    let known = format!("{} {}", String::from_utf8_lossy(file), spelling.added);
    for Searchable { conversation, output } in entries.iter().map(Searchable::with_echoes) {
        for word in format!("{conversation} {output}").split(|c| !RequiredWords::can_have(c)) {
            assert!(known.contains(word.trim_start_matches('-')), "{word:?} is not in the file");
        }
    }
}

/// Budgets hold, and no cut parts a result from its call.
fn summaries(branch: &[&Entry], entries: &[Seen<'_>], cwd: Option<&str>) -> Vec<String> {
    let summary = |(kept, budget)| {
        let dropped = cut(branch, 0, &kept)?;
        let mut stays = HashSet::new();
        for entry in &branch[dropped..] {
            stays.extend(entry.calls().map(|call| &call.id));
            if let Body::ToolResult { call_id, .. } = &entry.body {
                let mut gone = branch[..dropped].iter().flat_map(|it| it.calls());
                assert!(stays.contains(call_id) || gone.all(|call| call.id != *call_id));
            }
        }
        let summary = summarise(Branch { entries, dropped, cwd }, "", budget);
        assert!(estimate_tokens(&summary) <= budget, "{summary}");
        Some(summary)
    };
    let cuts = [(Cut::KeepTurns(0), DEFAULT_BUDGET), (Cut::KeepTokens(10), MIN_BUDGET)];
    cuts.into_iter().filter_map(summary).collect()
}

/// Each memory comes once, says something, and cites an entry that a model may see.
fn memories(branch: &[Seen<'_>], cwd: Option<&str>) -> Vec<String> {
    let (memories, mut hashes) = (learn(branch, cwd), HashSet::new());
    for memory @ Memory { text, entry, .. } in &memories {
        assert!(hashes.insert(memory.hash()) && !text.trim().is_empty(), "{memory:?}");
        assert!(branch.iter().any(|it| it.id() == entry), "{memory:?}");
    }
    memories.into_iter().map(|memory| memory.text).collect()
}
