//! One model in one file: how it is made from the published files, and what it computes.

use hoarder_domain::search::Vector;

use super::{
    Fault,
    bert::Bert,
    layers::{Bytes, Linear},
    vocabulary::Vocabulary,
    weights::{Weights, quantize},
};

const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer_config.json";
const VOCABULARY: &str = "vocab.txt";
/// The files that a published model must have.
pub const FILES: [&str; 4] = [CONFIG, TOKENIZER, VOCABULARY, "model.safetensors"];
/// The most tokens that are read of a text to embed, of a pair to score, and of the query in a pair.
const TEXT_TOKENS: usize = 256;
const PAIR_TOKENS: usize = 192;
const QUERY_TOKENS: usize = 64;

/// What a model is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Embedder,
    Reranker,
}

pub struct Model {
    vocabulary: Vocabulary,
    bert: Bert,
    /// A re-ranker's last two layers, which turn the state of the first token into a score.
    head: Option<[Linear; 2]>,
}

impl Model {
    /// Makes the file that [`Self::load`] reads from the contents of the [`FILES`].
    pub fn pack([config, tokenizer, vocabulary, weights]: &[Vec<u8>; 4]) -> Result<Vec<u8>, Fault> {
        quantize(weights, &[(CONFIG, config), (TOKENIZER, tokenizer), (VOCABULARY, vocabulary)])
    }

    pub fn load(packed: &[u8], role: Role) -> Result<Self, Fault> {
        let weights = Weights::read(packed)?;
        let config: super::bert::Config = serde_json::from_str(weights.text(CONFIG)?)?;
        if config.max_position_embeddings < TEXT_TOKENS {
            return Err(format!("it reads fewer than {TEXT_TOKENS} tokens").into());
        }
        let (width, size) = (config.hidden_size, config.vocab_size);
        let vocabulary = || {
            let config = serde_json::from_str(weights.text(TOKENIZER)?)?;
            Vocabulary::load(&config, weights.text(VOCABULARY)?, size)
        };
        let (bert, vocabulary) = rayon::join(|| Bert::load(config, &weights), vocabulary);
        let (bert, vocabulary) = (bert?, vocabulary?);
        let layer = |name, outputs| Linear::load(&weights, name, width, outputs);
        let head = match (role, layer("classifier", 1)) {
            (Role::Embedder, Err(_)) => None,
            (Role::Reranker, Ok(classifier)) => Some([layer("pooler.dense", width)?, classifier]),
            (Role::Embedder, Ok(_)) => return Err("it is a re-ranker, and makes no vectors".into()),
            (Role::Reranker, Err(_)) => return Err("it is not a re-ranker".into()),
        };
        Ok(Self { vocabulary, bert, head })
    }

    /// The mean of the final states of the text's tokens, as sentence-transformers takes it.
    pub fn embed(&self, text: &str) -> Result<Vector, Fault> {
        let Vocabulary { start, end, .. } = self.vocabulary;
        let tokens =
            [&[start], &self.vocabulary.pieces(text, TEXT_TOKENS - 2)?[..], &[end]].concat();
        let mut sum = vec![0.0; self.bert.config.hidden_size];
        for state in self.bert.run(&tokens, tokens.len(), tokens.len()).chunks(sum.len()) {
            sum.iter_mut().zip(state).for_each(|(sum, value)| *sum += value);
        }
        Ok(Vector::of(&sum))
    }

    /// How well `text` answers `query`.
    pub fn score(&self, query: &str, text: &str) -> Result<f32, Fault> {
        let Vocabulary { start, end, .. } = self.vocabulary;
        let [pooler, classifier] = self.head.as_ref().ok_or("it is not a re-ranker")?;
        let first = [&[start], &self.vocabulary.pieces(query, QUERY_TOKENS)?[..], &[end]].concat();
        let second = self.vocabulary.pieces(text, PAIR_TOKENS - first.len() - 1)?;
        let state = self.bert.run(&[&first[..], &second, &[end]].concat(), first.len(), 1);
        let pooled = pooler.apply(&Bytes::of(&state, state.len())).into_iter().map(f32::tanh);
        Ok(classifier.apply(&Bytes::of(&pooled.collect::<Vec<_>>(), state.len()))[0])
    }
}

#[cfg(test)]
mod tests {
    use std::{env, path::PathBuf};

    use super::*;
    use crate::models::{hub::Published, read_folder};

    /// The expected values are what the published 32-bit weights give.
    #[test]
    fn the_real_models_give_their_published_results() {
        let Some(models) = env::var_os("HOARDER_MODELS").map(PathBuf::from) else {
            return eprintln!("Not run: HOARDER_MODELS names no folder.");
        };
        let [embedder, reranker] = [Role::Embedder, Role::Reranker].map(|role| {
            let files = read_folder(&models.join(Published::usual(role).name)).unwrap();
            Model::load(&Model::pack(&files).unwrap(), role).unwrap()
        });
        let first = embedder.embed("The login test fails now and then.").unwrap();
        for (text, expected) in [
            ("Authentication checks are flaky.", 0.427),
            ("Crème brûlée needs a blowtorch.", 0.061),
        ] {
            let similarity = first.similarity(&embedder.embed(text).unwrap());
            assert!((similarity - expected).abs() < 0.02, "{text} {similarity}");
        }
        for (text, expected) in [
            ("The build fails because the disk is full.", 9.25),
            ("We moved the build to Mondays.", -8.22),
        ] {
            let score = reranker.score("why does the build fail?", text).unwrap();
            assert!((score - expected).abs() < 0.3, "{text} {score}");
        }
    }
}
