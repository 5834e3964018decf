//! A model's weights in the safetensors format, with each matrix reduced to bytes.
//!
//! That makes a model a quarter of the size and twice as fast, and hardly changes its results.

use safetensors::{Dtype, SafeTensors, tensor::TensorView};

use super::Fault;

/// The largest weight of a layer. Without VNNI, x86 adds two products in 16 bits, which a full byte
/// would overflow.
const LAYER_LIMIT: f32 = 63.0;
const TABLE_LIMIT: f32 = 127.0;

/// Converts a published model, whose weights are 32-bit floats, to what [`Weights`] reads. The
/// `texts` are stored with them, by name.
pub fn quantize(published: &[u8], texts: &[(&str, &[u8])]) -> Result<Vec<u8>, Fault> {
    let published = SafeTensors::deserialize(published)?;
    let text = |(name, bytes): &(&str, &[u8])| {
        (name.to_string(), Dtype::U8, vec![bytes.len()], bytes.to_vec())
    };
    let mut tensors: Vec<_> = texts.iter().map(text).collect();
    for (name, tensor) in published.iter().filter(|(_, tensor)| tensor.dtype() == Dtype::F32) {
        let (name, shape) = (name.trim_start_matches("bert."), tensor.shape().to_vec());
        let [rows, columns @ (1..)] = shape[..] else {
            tensors.push((name.to_owned(), Dtype::F32, shape, tensor.data().to_vec()));
            continue;
        };
        let limit = if name.starts_with("embeddings.") { TABLE_LIMIT } else { LAYER_LIMIT };
        let (mut bytes, mut scales) = (Vec::new(), Vec::new());
        for row in floats(tensor.data()).chunks(columns) {
            let scale = row.iter().fold(f32::MIN_POSITIVE, |most, x| most.max(x.abs())) / limit;
            bytes.extend(row.iter().map(|weight| (weight / scale).round() as i8 as u8));
            scales.extend(scale.to_le_bytes());
        }
        tensors.push((name.to_owned(), Dtype::I8, shape, bytes));
        tensors.push((format!("{name}.scale"), Dtype::F32, vec![rows], scales));
    }
    let views = tensors.iter().map(|(name, dtype, shape, bytes)| {
        Ok((name, TensorView::new(*dtype, shape.clone(), bytes)?))
    });
    Ok(safetensors::serialize(views.collect::<Result<Vec<_>, Fault>>()?, None)?)
}

fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
}

/// A matrix of bytes. A value is its byte times the scale of its row.
pub struct Rows<Values = Vec<i8>> {
    pub values: Values,
    pub scales: Vec<f32>,
}

impl Rows<&[i8]> {
    pub fn owned(self) -> Rows {
        Rows { values: self.values.to_vec(), scales: self.scales }
    }
}

/// What [`quantize`] wrote.
pub struct Weights<'a>(SafeTensors<'a>);

impl<'a> Weights<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self, Fault> {
        Ok(Self(SafeTensors::deserialize(bytes)?))
    }

    pub fn text(&self, name: &str) -> Result<&'a str, Fault> {
        Ok(str::from_utf8(self.0.tensor(name)?.data())?.trim_start_matches('\u{feff}'))
    }

    pub fn vector(&self, name: &str, length: usize) -> Result<Vec<f32>, Fault> {
        self.bytes(name, Dtype::F32, &[length]).map(floats)
    }

    pub fn matrix(&self, name: &str, rows: usize, columns: usize) -> Result<Rows<&[i8]>, Fault> {
        let values = bytemuck::cast_slice(self.bytes(name, Dtype::I8, &[rows, columns])?);
        Ok(Rows { values, scales: self.vector(&format!("{name}.scale"), rows)? })
    }

    fn bytes(&self, name: &str, dtype: Dtype, shape: &[usize]) -> Result<&'a [u8], Fault> {
        match self.0.tensor(name) {
            Ok(tensor) if tensor.dtype() == dtype && tensor.shape() == shape => Ok(tensor.data()),
            _ => {
                Err(format!("its weights lack {name}, as 32-bit floats of shape {shape:?}").into())
            }
        }
    }
}
