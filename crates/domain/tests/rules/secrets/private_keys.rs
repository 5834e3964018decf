//! Private keys, whole or cut.

use super::{filler, kinds, layouts, masked};

fn edge(which: &str) -> String {
    format!("-----{which} RSA PRIVATE {}-----", "KEY")
}

#[test]
fn a_private_key_is_masked_however_it_is_laid_out() {
    let (begin, line, end) = (edge("BEGIN"), filler(64), edge("END"));
    let between =
        ["\n", " ", "\\n", "\n+", "\n  12\t", "\n> ", "\n# ", "\\n\" +\n  \"", "\nid_rsa:"];
    let whole = between.map(|gap| [&*begin, &line, &line, "Q7==", &end].join(gap));
    let cut = [format!("{begin}\n{line}\n{}", filler(20)), format!("{line}\n{line}\nQ7==\n{end}")];
    for key in whole.iter().chain(&cut) {
        let texts = layouts(&format!("({key})"));
        assert_eq!(texts.map(|text| masked(&text)), layouts("([secret])"), "{key}");
        assert_eq!(kinds(key), ["private-key"]);
    }
}

#[test]
fn only_the_private_lines_of_a_putty_key_are_masked() {
    let file = |lines: &str| format!("Private-Lines: 2\n{lines}\nPrivate-MAC: 3fa9");
    assert_eq!(masked(&file(&format!("{}\n{}", filler(64), filler(12)))), file("[secret]"));
}

#[test]
fn a_key_that_was_cut_off_does_not_hide_the_token_after_it() {
    let text = format!("{}\n{}\n\nghp_{} (new)", edge("BEGIN"), filler(64), filler(36));
    assert_eq!(masked(&text), "[secret] (new)");
}

#[test]
fn code_that_only_names_the_edges_stays() {
    let text = format!("pem.starts_with({:?}) && pem.ends_with({:?})", edge("BEGIN"), edge("END"));
    assert_eq!(masked(&text), text);
}
