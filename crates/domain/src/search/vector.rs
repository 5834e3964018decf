//! What a text means, as a model's numbers.

/// The bytes of a stored vector's scale.
const SCALE_BYTES: usize = size_of::<f32>();

/// A vector of length 1, with each number reduced to a byte.
#[derive(Clone, Debug, PartialEq)]
pub struct Vector {
    /// Two bytes wide here, as processors multiply those fastest.
    values: Vec<i16>,
    scale: f32,
}

impl Vector {
    /// The vector that points the same way as `numbers`.
    pub fn of(numbers: &[f32]) -> Self {
        let step = numbers.iter().fold(f32::MIN_POSITIVE, |most, x| most.max(x.abs())) / 127.0;
        let values: Vec<_> = numbers.iter().map(|number| (number / step).round() as i16).collect();
        let squares: f32 = values.iter().map(|value| f32::from(*value).powi(2)).sum();
        Self { values, scale: squares.max(1.0).sqrt().recip() }
    }

    /// Its stored form: its scale, and then a byte for each number.
    pub fn to_bytes(&self) -> Vec<u8> {
        let values = self.values.iter().map(|value| *value as u8);
        self.scale.to_le_bytes().into_iter().chain(values).collect()
    }

    /// Its cosine similarity to each of some stored vectors, which follow each other in `stored`.
    pub fn similarities(&self, stored: &[u8]) -> impl Iterator<Item = f32> {
        let each = stored.chunks_exact(SCALE_BYTES + self.values.len());
        each.filter_map(<[u8]>::split_first_chunk).map(|(scale, values)| {
            let product = |(own, other): (&i16, &u8)| i32::from(*own) * i32::from(*other as i8);
            let sum: i32 = self.values.iter().zip(values).map(product).sum();
            let similarity = sum as f32 * self.scale * f32::from_le_bytes(*scale);
            // Only damaged bytes give more.
            if similarity.abs() < 1.01 { similarity } else { 0.0 }
        })
    }

    /// Its cosine similarity to another.
    pub fn similarity(&self, other: &Self) -> f32 {
        self.similarities(&other.to_bytes()).next().unwrap_or_default()
    }
}
