//! BERT, which both the embedding model and the re-ranking model are.

use rayon::prelude::*;
use rten_simd::SimdUnaryOp;
use rten_vecmath::Gelu;
use serde::Deserialize;

use super::{
    Fault,
    layers::{Bytes, Linear, Norm, attend},
    weights::{Rows, Weights},
};

/// What is needed of a model's `config.json`.
#[derive(Deserialize)]
pub struct Config {
    model_type: String,
    hidden_act: String,
    pub hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: u8,
    pub max_position_embeddings: usize,
    pub vocab_size: usize,
    layer_norm_eps: f32,
}

pub struct Bert {
    pub config: Config,
    words: Rows,
    positions: Rows,
    /// Tells the first text of a pair from the second.
    sides: Rows,
    norm: Norm,
    blocks: Vec<Block>,
}

struct Block {
    query: Linear,
    key: Linear,
    value: Linear,
    attended: Linear,
    attended_norm: Norm,
    widen: Linear,
    narrow: Linear,
    norm: Norm,
}

impl Bert {
    pub fn load(config: Config, weights: &Weights) -> Result<Self, Fault> {
        let Config { hidden_size: width, intermediate_size: wide, layer_norm_eps, .. } = config;
        let has_heads =
            width.checked_rem(config.num_attention_heads) == Some(0) && width * wide > 0;
        if config.model_type != "bert" || config.hidden_act != "gelu" || !has_heads {
            return Err("it is not a BERT model".into());
        }
        let table = |name, rows| {
            weights
                .matrix(&format!("embeddings.{name}_embeddings.weight"), rows, width)
                .map(Rows::owned)
        };
        let block = |number| {
            let name = |part| format!("encoder.layer.{number}.{part}");
            let linear =
                |part, inputs, outputs| Linear::load(weights, &name(part), inputs, outputs);
            let norm = |part| Norm::load(weights, &name(part), width, layer_norm_eps);
            Ok(Block {
                query: linear("attention.self.query", width, width)?,
                key: linear("attention.self.key", width, width)?,
                value: linear("attention.self.value", width, width)?,
                attended: linear("attention.output.dense", width, width)?,
                attended_norm: norm("attention.output")?,
                widen: linear("intermediate.dense", width, wide)?,
                narrow: linear("output.dense", wide, width)?,
                norm: norm("output")?,
            })
        };
        Ok(Self {
            words: table("word", config.vocab_size)?,
            positions: table("position", config.max_position_embeddings)?,
            sides: table("token_type", 2)?,
            norm: Norm::load(weights, "embeddings", width, layer_norm_eps)?,
            blocks: (0..config.num_hidden_layers)
                .into_par_iter()
                .map(block)
                .collect::<Result<_, Fault>>()?,
            config,
        })
    }

    /// The final states of the first `wanted` tokens. Those from `second` on are a pair's second text.
    pub fn run(&self, tokens: &[u32], second: usize, wanted: usize) -> Vec<f32> {
        let Config { hidden_size: width, intermediate_size: wide, .. } = self.config;
        let look_up = |table: &Rows, row_of: &dyn Fn(usize) -> usize| {
            let mut matrix = Vec::with_capacity(tokens.len() * width);
            for row in (0..tokens.len()).map(row_of) {
                let values = table.values[row * width..][..width].iter();
                matrix.extend(values.map(|value| f32::from(*value) * table.scales[row]));
            }
            matrix
        };
        let mut states = look_up(&self.words, &|at| tokens[at] as usize);
        let sides = look_up(&self.sides, &|at| usize::from(at >= second));
        states.iter_mut().zip(sides).for_each(|(state, side)| *state += side);
        self.norm.add(&mut states, &look_up(&self.positions, &|at| at));

        for (number, block) in self.blocks.iter().enumerate() {
            let input = Bytes::of(&states, width);
            let (keys, values) = (block.key.apply(&input), block.value.apply(&input));
            let mut queries = block.query.apply(&input);
            if number + 1 == self.blocks.len() {
                states.truncate(wanted * width);
                queries.truncate(wanted * width);
            }
            let mixed = attend([&queries, &keys, &values], width, self.config.num_attention_heads);
            block.attended_norm.add(&mut states, &block.attended.apply(&Bytes::of(&mixed, width)));
            let mut widened = block.widen.apply(&Bytes::of(&states, width));
            Gelu {}.map_mut(&mut widened);
            block.norm.add(&mut states, &block.narrow.apply(&Bytes::of(&widened, wide)));
        }
        states
    }
}
