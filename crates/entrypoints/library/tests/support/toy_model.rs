//! Models in the published format that are small enough to reason about.
//!
//! The embedder knows only the words of `TOPICS`, and takes those of one topic to mean the same. The
//! re-ranker likes a text the more, the more of it is the word "solved".

use std::{fs, path::Path};

use serde_json::{Map, json};

const TOPICS: [&str; 5] = [
    "login signin authentication",
    "slow sluggish latency",
    "database postgres storage",
    "colour palette theme",
    "solved",
];
const WIDTH: usize = 32;
const POSITIONS: usize = 256;

pub fn embedder(folder: &Path) {
    write(folder, 0, Vec::new());
}

pub fn reranker(folder: &Path) {
    let (identity, zeros) = (one_hot(WIDTH, Some), one_hot(WIDTH, |_| None));
    let mut tensors = Vec::new();
    // With no queries and keys, attention gives the first token the mean of all.
    for (name, weights) in [
        ("encoder.layer.0.attention.self.query", &zeros),
        ("encoder.layer.0.attention.self.key", &zeros),
        ("encoder.layer.0.attention.self.value", &identity),
        ("encoder.layer.0.attention.output.dense", &identity),
        ("encoder.layer.0.intermediate.dense", &zeros),
        ("encoder.layer.0.output.dense", &zeros),
        ("pooler.dense", &identity),
        ("classifier", &one_hot(1, |_| Some(4)).iter().map(|weight| weight * 20.0).collect()),
    ] {
        let rows = weights.len() / WIDTH;
        tensors.push((format!("{name}.weight"), vec![rows, WIDTH], weights.clone()));
        tensors.push((format!("{name}.bias"), vec![rows], vec![0.0; rows]));
    }
    tensors.extend(
        ["attention.output", "output"].map(|it| norm(&format!("encoder.layer.0.{it}"))).concat(),
    );
    write(folder, 1, tensors);
}

type Tensor = (String, Vec<usize>, Vec<f32>);

fn one_hot(rows: usize, column: impl Fn(usize) -> Option<usize>) -> Vec<f32> {
    (0..rows * WIDTH).map(|at| f32::from(column(at / WIDTH) == Some(at % WIDTH))).collect()
}

fn norm(name: &str) -> [Tensor; 2] {
    [("weight", 1.0), ("bias", 0.0)]
        .map(|(part, value)| (format!("{name}.LayerNorm.{part}"), vec![WIDTH], vec![value; WIDTH]))
}

fn write(folder: &Path, layers: usize, mut tensors: Vec<Tensor>) {
    let mut words = vec![("[UNK]", None), ("[CLS]", None), ("[SEP]", None)];
    for (topic, synonyms) in TOPICS.iter().enumerate() {
        words.extend(synonyms.split(' ').map(|word| (word, Some(topic))));
    }
    for (name, values) in [
        ("word", one_hot(words.len(), |row| words[row].1)),
        ("position", one_hot(POSITIONS, |_| None)),
        ("token_type", one_hot(2, |_| None)),
    ] {
        let shape = vec![values.len() / WIDTH, WIDTH];
        tensors.push((format!("embeddings.{name}_embeddings.weight"), shape, values));
    }
    tensors.extend(norm("embeddings"));

    let (mut header, mut data) = (Map::new(), Vec::new());
    for (name, shape, values) in tensors {
        let offsets = [data.len(), data.len() + 4 * values.len()];
        header.insert(name, json!({ "dtype": "F32", "shape": shape, "data_offsets": offsets }));
        data.extend(values.into_iter().flat_map(f32::to_le_bytes));
    }
    let header = serde_json::to_vec(&header).unwrap();
    let config = json!({
        "model_type": "bert", "hidden_act": "gelu", "hidden_size": WIDTH, "intermediate_size": WIDTH,
        "num_attention_heads": 2, "num_hidden_layers": layers, "max_position_embeddings": POSITIONS,
        "vocab_size": words.len(), "layer_norm_eps": 1e-12,
    });
    let vocabulary: String = words.iter().map(|(word, _)| format!("{word}\n")).collect();
    fs::create_dir_all(folder).unwrap();
    for (name, bytes) in [
        ("model.safetensors", [&(header.len() as u64).to_le_bytes()[..], &header, &data].concat()),
        ("config.json", config.to_string().into()),
        ("tokenizer_config.json", r#"{"do_lower_case": true}"#.into()),
        ("vocab.txt", vocabulary.into()),
    ] {
        fs::write(folder.join(name), bytes).unwrap();
    }
}
