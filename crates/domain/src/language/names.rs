//! Finds the names of files and of things in code.

/// The names in `text`: `parseConfig`, `MAX_SIZE`, `main.rs`. Of a path, only the last part counts.
pub fn names(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '.' | '-'));
    words.filter(|word| word.len() >= 4).flat_map(|word| {
        let word = word.trim_matches(['.', '-']);
        let is_file = is_file(word);
        let parts = word.split(move |c| !is_file && matches!(c, '.' | '-'));
        parts.filter(move |part| part.len() <= 48 && (is_file || is_identifier(part)))
    })
}

fn is_file(word: &str) -> bool {
    const ENDINGS: [&str; 36] = [
        "c", "cc", "cpp", "cs", "css", "ex", "go", "h", "hpp", "html", "java", "js", "json",
        "jsonl", "jsx", "kt", "lock", "lua", "md", "mjs", "php", "py", "rb", "rs", "scss", "sh",
        "sql", "swift", "toml", "ts", "tsx", "txt", "vue", "yaml", "yml", "zig",
    ];
    word.rsplit_once('.').is_some_and(|(name, ending)| name.len() > 1 && ENDINGS.contains(&ending))
}

fn is_identifier(word: &str) -> bool {
    let bytes = word.as_bytes();
    let joins = |pair: &[u8]| {
        (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
            || (pair[0].is_ascii_alphabetic() && pair[1] == b'_')
    };
    bytes.len() >= 5
        && bytes.iter().filter(|byte| byte.is_ascii_digit()).count() <= 3
        && bytes.windows(2).any(joins)
}
