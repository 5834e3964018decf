//! BM25, by which entries, sessions and memories are all scored.

/// How soon more occurrences of a term stop adding to the score. BM25 calls it `k1`.
const SATURATION: f32 = 1.2;

/// The scoring of one kind of text.
#[derive(Clone, Copy)]
pub struct Bm25 {
    /// How much a text's length counts against it, from 0 to 1. BM25 calls it `b`.
    pub length_penalty: f32,
    /// The length of a typical text.
    pub usual_length: f32,
}

impl Bm25 {
    /// The score of a text of `length`, from each term's [`rarity`] and how often the text has it.
    pub fn score(self, length: f32, terms: impl IntoIterator<Item = (f32, f32)>) -> f32 {
        let penalty = self.length_penalty;
        let damping = SATURATION * (1.0 - penalty + penalty * (length / self.usual_length));
        let saturated = |frequency: f32| frequency * (SATURATION + 1.0) / (frequency + damping);
        terms.into_iter().map(|(rarity, frequency)| rarity * saturated(frequency)).sum()
    }
}

/// The weight of a term, from how many texts have it and how many lack it.
pub fn rarity(having: u64, lacking: u64) -> f32 {
    (1.0 + (lacking as f32 + 0.5) / (having as f32 + 0.5)).ln()
}
