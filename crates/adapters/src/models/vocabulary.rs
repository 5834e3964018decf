//! Cuts text into the word pieces that a BERT model knows.

use std::collections::HashMap;

use rten_text::{
    models::{Model, WordPiece},
    normalizers::{self, BertOptions, Normalizer},
    pre_tokenizers::{self, PreTokenizer},
};
use serde::Deserialize;

use super::Fault;

/// More than any piece has, so text beyond this many bytes for each wanted piece is not looked at.
const BYTES_PER_PIECE: usize = 24;

/// What is needed of a model's `tokenizer_config.json`.
#[derive(Deserialize)]
pub struct Config {
    do_lower_case: bool,
}

pub struct Vocabulary {
    normalizer: normalizers::Bert,
    pieces: WordPiece,
    /// The token that starts an input, and the one that ends each of its texts.
    pub start: u32,
    pub end: u32,
}

impl Vocabulary {
    /// `list` has one piece on each line, and the model knows `size` of them.
    pub fn load(config: &Config, list: &str, size: usize) -> Result<Self, Fault> {
        let ids: HashMap<_, _> = list.lines().take(size).map(str::to_owned).zip(0..).collect();
        let id =
            |piece| ids.get(piece).copied().ok_or_else(|| format!("it lacks the token {piece}"));
        let [start, end, _] = [id("[CLS]")?, id("[SEP]")?, id("[UNK]")?];
        let options =
            BertOptions { lowercase: config.do_lower_case, strip_accents: config.do_lower_case };
        let pieces = WordPiece::from_vocab(ids, Default::default());
        Ok(Self { normalizer: normalizers::Bert::new(options), pieces, start, end })
    }

    /// The first `limit` pieces of `text`.
    pub fn pieces(&self, text: &str, limit: usize) -> Result<Vec<u32>, Fault> {
        let text = &text[..text.floor_char_boundary(limit * BYTES_PER_PIECE)];
        let (text, _) = self.normalizer.normalize(text)?;
        let mut pieces = Vec::new();
        for word in pre_tokenizers::Bert::new().pre_tokenize(&text)? {
            self.pieces.encode_with_offsets(word, &mut |_, piece| pieces.push(piece))?;
        }
        pieces.truncate(limit);
        Ok(pieces)
    }
}
