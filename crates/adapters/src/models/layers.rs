//! The layers that BERT is made of, on the kernels of the rten runtime.
//!
//! Each takes and gives a matrix with one row for each token.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::SimdOp;
use rten_tensor::{Matrix, NdTensorView};
use rten_vecmath::{MinMax, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};

use super::{
    Fault,
    weights::{Rows, Weights},
};

const SHAPES_FIT: &str = "the shapes were checked when the model was loaded";
/// Adding this to a small number leaves it, rounded, in the lowest bits. A cast would not be vectorized.
const ROUNDER: f32 = (1 << 23) as f32;

/// Multiplies by a matrix of bytes, and adds a bias.
pub struct Linear {
    weights: PackedBMatrix<i8>,
    scales: Vec<f32>,
    /// The sum of each output's weights.
    sums: Vec<f32>,
    bias: Vec<f32>,
}

impl Linear {
    pub fn load(from: &Weights, name: &str, inputs: usize, outputs: usize) -> Result<Self, Fault> {
        let Rows { values, scales } = from.matrix(&format!("{name}.weight"), outputs, inputs)?;
        let matrix = Matrix::from_data([outputs, inputs], values).transposed();
        let sum = |row: &[i8]| row.iter().copied().map(i32::from).sum::<i32>() as f32;
        Ok(Self {
            weights: GemmExecutor::<u8, i8, i32>::new().prepack_b(matrix),
            scales,
            sums: values.chunks(inputs).map(sum).collect(),
            bias: from.vector(&format!("{name}.bias"), outputs)?,
        })
    }

    pub fn apply(&self, input: &Bytes) -> Vec<f32> {
        let (tokens, outputs) = (input.rows.len(), self.bias.len());
        let matrix = Matrix::from_data([tokens, input.values.len() / tokens], &input.values[..]);
        let (left, right) = (GemmInputA::Unpacked(matrix), GemmInputB::Packed(&self.weights));
        let mut products = vec![0; tokens * outputs];
        GemmExecutor::<u8, i8, i32>::new()
            .gemm(&mut products, left, right, GemmOptions::default())
            .expect(SHAPES_FIT);
        let mut output = Vec::with_capacity(products.len());
        for (row, &(step, least)) in products.chunks(outputs).zip(&input.rows) {
            let columns = row.iter().zip(&self.sums).zip(self.scales.iter().zip(&self.bias));
            output.extend(columns.map(|((product, sum), (scale, bias))| {
                (*product as f32 * step + sum * least) * scale + bias
            }));
        }
        output
    }
}

/// The input of a [`Linear`], reduced to bytes.
pub struct Bytes {
    values: Vec<u8>,
    /// For each row, the step from one byte to the next, and the value that byte 0 stands for.
    rows: Vec<(f32, f32)>,
}

impl Bytes {
    pub fn of(matrix: &[f32], width: usize) -> Self {
        let mut bytes = Self { values: Vec::with_capacity(matrix.len()), rows: Vec::new() };
        for row in matrix.chunks(width) {
            let (least, most) = MinMax::new(row).dispatch();
            let step = ((most - least) / 255.0).max(f32::MIN_POSITIVE);
            let per_step = step.recip();
            let byte = |value: &f32| ((value - least) * per_step + ROUNDER).to_bits() as u8;
            bytes.values.extend(row.iter().map(byte));
            bytes.rows.push((step, least));
        }
        bytes
    }
}

/// Layer normalization.
pub struct Norm {
    scale: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl Norm {
    pub fn load(from: &Weights, name: &str, width: usize, epsilon: f32) -> Result<Self, Fault> {
        let part = |part| from.vector(&format!("{name}.LayerNorm.{part}"), width);
        Ok(Self { scale: part("weight")?, bias: part("bias")?, epsilon })
    }

    /// Adds `other` to `matrix`, and normalizes each row of the sum.
    pub fn add(&self, matrix: &mut [f32], other: &[f32]) {
        matrix.iter_mut().zip(other).for_each(|(value, other)| *value += other);
        for row in matrix.chunks_mut(self.bias.len()) {
            let mean = Sum::new(row).dispatch() / row.len() as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                bias: 0.0,
                element_bias: Some(&self.bias),
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}

/// Scaled dot-product attention, with `heads` heads side by side in rows of `width`.
pub fn attend([queries, keys, values]: [&[f32]; 3], width: usize, heads: usize) -> Vec<f32> {
    let (gemm, size) = (GemmExecutor::<f32>::new(), width / heads);
    let multiply = |output: &mut [f32], left: Matrix, right: Matrix, alpha| {
        let options = GemmOptions { alpha, ..GemmOptions::default() };
        gemm.gemm(output, GemmInputA::Unpacked(left), GemmInputB::Unpacked(right), options)
            .expect(SHAPES_FIT);
    };
    let (asking, tokens) = (queries.len() / width, keys.len() / width);
    let (mut scores, mut mixed) = (vec![0.0; asking * tokens], vec![0.0; asking * size]);
    let mut output = vec![0.0; queries.len()];
    for head in 0..heads {
        let [queries, keys, values] = [queries, keys, values].map(|matrix| {
            NdTensorView::from_data([matrix.len() / width, heads, size], matrix).slice((.., head))
        });
        multiply(&mut scores, queries, keys.transposed(), (size as f32).sqrt().recip());
        for row in scores.chunks_mut(tokens) {
            Softmax::new_mut(row).dispatch();
        }
        multiply(&mut mixed, Matrix::from_data([asking, tokens], &scores[..]), values, 1.0);
        for (row, part) in output.chunks_mut(width).zip(mixed.chunks(size)) {
            row[head * size..][..size].copy_from_slice(part);
        }
    }
    output
}
