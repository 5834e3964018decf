//! Every command finds composed text by a decomposed query, and the other way round.

use serde_json::Value;

use crate::{grep::prompt, world::World};

/// Each composed, and then decomposed.
const WORDS: [[&str; 2]; 3] = [
    ["한글", "\u{1112}\u{1161}\u{11ab}\u{1100}\u{1173}\u{11af}"],
    ["データ", "テ\u{3099}ータ"],
    ["йод", "и\u{306}од"],
];

fn values(report: &Value, field: &str) -> Vec<String> {
    let rows = report.as_array().unwrap().iter();
    rows.map(|row| row[field].as_str().unwrap().to_owned()).collect()
}

#[test]
fn search_grep_and_recall_find_the_other_spelling() {
    for (stored, typed) in [(0, 1), (1, 0)] {
        let world = World::new();
        let texts = WORDS.map(|word| format!("Always write {} in the headings.", word[stored]));
        let unequal = ["a ≠ b", "a =\u{338} b"][stored];
        let entries = texts.iter().map(|text| prompt(text)).chain([prompt(unequal)]);
        world.import_entries("one", &entries.collect::<Vec<_>>(), "");
        world.json(&["memory", "learn", "--all"]);

        for (word, text) in WORDS.iter().zip(&texts) {
            let found = |command: &[&str]| world.json(&[command, &[word[typed]]].concat());
            for command in [&["search"][..], &["search", "--fts"], &["grep"], &["grep", "--regex"]]
            {
                assert_eq!(values(&found(command), "snippet"), [text.as_str()], "{command:?}");
            }
            let recalled = found(&["memory", "recall", "--all-projects"]);
            assert!(recalled.to_string().contains(text), "{recalled}");
        }
        let marks = world.json(&["search", ["≠", "=\u{338}"][typed]]);
        assert_eq!(values(&marks, "snippet"), [unequal]);
    }
}
