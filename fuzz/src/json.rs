//! Mutates JSON as JSON. Nearly any change to its bytes only yields a syntax error.

use libfuzzer_sys::fuzzer_mutate;
use serde_json::{Value, json};

/// A custom mutator for lines of JSON. One time in three it leaves the bytes to libFuzzer.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut dice = Dice(seed.into());
    let mutated = (dice.below(3) > 0).then(|| mutate_lines(&data[..size], &mut dice)).flatten();
    match mutated.filter(|it| it.len() <= max_size) {
        Some(bytes) => {
            data[..bytes.len()].copy_from_slice(&bytes);
            bytes.len()
        }
        None => fuzzer_mutate(data, size, max_size),
    }
}

fn mutate_lines(data: &[u8], dice: &mut Dice) -> Option<Vec<u8>> {
    let mut lines: Vec<_> = data.split(|byte| *byte == b'\n').map(<[u8]>::to_vec).collect();
    let (at, other) = (dice.below(lines.len()), dice.below(lines.len()));
    match dice.below(12) {
        0 => lines.swap(at, other),
        1 => lines.insert(at, lines[other].clone()),
        2 => drop(lines.remove(at)),
        _ => {
            let mut value: Value = serde_json::from_slice(&lines[at]).ok()?;
            let mut donor = serde_json::from_slice(&lines[other]).unwrap_or_default();
            let donor = somewhere(&mut donor, dice).take();
            mutate_value(somewhere(&mut value, dice), donor, dice);
            lines[at] = value.to_string().into_bytes();
        }
    }
    Some(lines.join(&b'\n'))
}

/// A value inside `value`, most often a leaf.
fn somewhere<'a>(value: &'a mut Value, dice: &mut Dice) -> &'a mut Value {
    let children = value.as_array().map(Vec::len).or(value.as_object().map(|it| it.len()));
    let Some(children) = children.filter(|count| *count > 0 && dice.below(8) > 0) else {
        return value;
    };
    let at = dice.below(children);
    match value {
        Value::Array(items) => somewhere(&mut items[at], dice),
        Value::Object(fields) => somewhere(fields.values_mut().nth(at).unwrap(), dice),
        leaf => leaf,
    }
}

fn mutate_value(value: &mut Value, donor: Value, dice: &mut Dice) {
    let odd =
        json!([null, true, false, 0, 1, -1, 0.5, 1e308, u32::MAX, i64::MAX, u64::MAX, "", [], {}]);
    match (dice.below(6), value) {
        (0, value) => *value = donor,
        (2.., Value::String(text)) => {
            let (size, mut bytes) = (text.len(), std::mem::take(text).into_bytes());
            bytes.resize(size + 64, 0);
            let size = fuzzer_mutate(&mut bytes, size, size + 64);
            *text = String::from_utf8_lossy(&bytes[..size]).into_owned();
        }
        (2.., Value::Array(items)) if !items.is_empty() => {
            items.push(items[dice.below(items.len())].clone());
        }
        (2.., Value::Object(fields)) if !fields.is_empty() => {
            let key = fields.keys().nth(dice.below(fields.len())).unwrap().clone();
            fields.shift_remove(&key);
        }
        (_, value) => *value = odd[dice.below(odd.as_array().unwrap().len())].clone(),
    }
}

struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % bound
    }
}
