//! One attention head's keys and values for the tokens read so far, in bfloat16.

use std::io::{self, Read, Write};

use crate::numbers::{narrow, softmax, widen};

/// Numbers summed side by side.
pub(crate) const LANES: usize = 64;

type Row = [u16; LANES];

pub(crate) struct Head {
    size: usize,
    /// For each group of `LANES` tokens, a row for each dimension: scoring then needs no sums across lanes.
    keys: Vec<Row>,
    /// For each token, `size / LANES` rows.
    values: Vec<Row>,
}

impl Head {
    pub fn new(size: usize) -> Self {
        Self { size, keys: Vec::new(), values: Vec::new() }
    }

    pub fn size_in_bytes(&self) -> usize {
        (self.keys.capacity() + self.values.capacity()) * size_of::<Row>()
    }

    /// The rows of keys and of values that this many tokens take.
    fn rows(&self, tokens: usize) -> (usize, usize) {
        (tokens.div_ceil(LANES) * self.size, tokens * self.size / LANES)
    }

    /// Cuts back to the first tokens, or makes room for more.
    pub fn resize(&mut self, tokens: usize) {
        let (keys, values) = self.rows(tokens);
        for (rows, length) in [(&mut self.keys, keys), (&mut self.values, values)] {
            // Doubling, the default, would waste hundreds of megabytes over all heads.
            rows.reserve_exact(keys.saturating_sub(rows.len()));
            rows.resize(length, [0; LANES]);
        }
    }

    pub fn copy_of_first(&self, tokens: usize) -> Self {
        let (keys, values) = self.rows(tokens);
        Self { size: self.size, keys: self.keys[..keys].to_vec(), values: self.values[..values].to_vec() }
    }

    pub fn set(&mut self, position: usize, key: &[f32], value: &[f32]) {
        for (row, &number) in self.keys[position / LANES * self.size..].iter_mut().zip(key) {
            row[position % LANES] = narrow(number);
        }
        for (slot, &number) in self.values.as_flattened_mut()[position * self.size..].iter_mut().zip(value) {
            *slot = narrow(number);
        }
    }

    /// Replaces a query with its blend of the first `visible` tokens' values. `scores` is scratch space.
    #[inline(always)]
    pub fn attend(&self, query: &mut [f32], visible: usize, scores: &mut Vec<f32>) {
        let scale = (self.size as f32).sqrt().recip();
        query.iter_mut().for_each(|number| *number *= scale);
        scores.clear();
        for group in self.keys.chunks(self.size).take(visible.div_ceil(LANES)) {
            scores.extend_from_slice(&blend(query, group, 1));
        }
        scores.truncate(visible);
        softmax(scores);
        for (part, output) in query.chunks_mut(LANES).enumerate() {
            output.copy_from_slice(&blend(scores, &self.values[part..], self.size / LANES));
        }
    }

    /// Writes the first tokens' rows. Lanes past them are blanked, because they may derive from a customer's words.
    pub fn write_first(&self, tokens: usize, file: &mut impl Write) -> io::Result<()> {
        let mut copy = self.copy_of_first(tokens);
        for row in &mut copy.keys[tokens / LANES * self.size..] {
            row[tokens % LANES..].fill(0);
        }
        file.write_all(bytemuck::cast_slice(&copy.keys))?;
        file.write_all(bytemuck::cast_slice(&copy.values))
    }

    pub fn read(&mut self, tokens: usize, file: &mut impl Read) -> io::Result<()> {
        self.resize(tokens);
        file.read_exact(bytemuck::cast_slice_mut(&mut self.keys))?;
        file.read_exact(bytemuck::cast_slice_mut(&mut self.values))
    }
}

/// The weighted sum of every `stride`th row.
#[inline(always)]
fn blend(weights: &[f32], rows: &[Row], stride: usize) -> [f32; LANES] {
    let mut sums = [0.0; LANES];
    for (index, weight) in weights.iter().enumerate() {
        for (sum, &number) in sums.iter_mut().zip(&rows[index * stride]) {
            *sum += weight * widen(number);
        }
    }
    sums
}
