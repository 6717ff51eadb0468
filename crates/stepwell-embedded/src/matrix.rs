//! Eight-bit matrices: each run of 32 values shares one scale, in weights and inputs alike.

use rayon::prelude::*;

use crate::machine::Kernel;
use crate::numbers::{narrow, round_to_byte, widen};

/// Values that share a scale.
pub(crate) const BLOCK: usize = 32;
/// Rows that are multiplied together.
pub(crate) const TILE: usize = 16;

/// One block of each of a tile's rows, interleaved in fours: the order that the processor consumes them in.
pub(crate) type WeightBlock = [[[i8; 4]; TILE]; BLOCK / 4];
/// The bfloat16 scale of each row in a [`WeightBlock`].
type Scales = [u16; TILE];

#[derive(Clone, Copy)]
pub(crate) struct Tile<'a> {
    pub blocks: &'a [WeightBlock],
    pub scales: &'a [Scales],
}

#[derive(Clone, Copy)]
pub(crate) struct InputBlock {
    /// Four signed bytes each.
    pub quads: [i32; BLOCK / 4],
    pub scale: f32,
    /// Cancels the raising of every weight by 128.
    pub offset: i32,
}

/// Tokens' activations, ready to be multiplied.
pub(crate) struct Input {
    kernel: Kernel,
    blocks: Vec<InputBlock>,
}

impl Input {
    pub fn new(kernel: Kernel, values: &[f32]) -> Self {
        let blocks = values.as_chunks().0.par_iter().with_min_len(256).map(|values| {
            let scale = smallest_scale(values);
            let bytes = to_bytes(values, scale);
            let offset = -128 * bytes.iter().map(|&byte| i32::from(byte)).sum::<i32>();
            InputBlock { quads: bytemuck::cast(bytes), scale, offset }
        });
        Self { kernel, blocks: blocks.collect() }
    }
}

fn smallest_scale(values: &[f32; BLOCK]) -> f32 {
    // Without their signs, floats are ordered as their bits are, and integers vectorise.
    let largest = values.iter().fold(0, |largest, value| largest.max(value.abs().to_bits()));
    f32::from_bits(largest).max(1e-12) / 127.0
}

fn to_bytes(values: &[f32; BLOCK], scale: f32) -> [i8; BLOCK] {
    let inverse = scale.recip();
    values.map(|value| round_to_byte((value * inverse).clamp(-127.0, 127.0)))
}

/// A view of quantised weights: every tile's blocks, then every tile's scales.
#[derive(Clone, Copy)]
pub(crate) struct Matrix<'a> {
    all: Tile<'a>,
    rows: usize,
    blocks_per_row: usize,
}

impl<'a> Matrix<'a> {
    pub fn size_in_bytes(rows: usize, columns: usize) -> usize {
        rows.div_ceil(TILE) * (columns / BLOCK) * (size_of::<WeightBlock>() + size_of::<Scales>())
    }

    /// The bytes that [`Matrix::new`] reads, from row after row of values.
    pub fn quantise(values: &[f32], columns: usize) -> Vec<u8> {
        let (blocks, scales): (Vec<_>, Vec<_>) =
            values.par_chunks(TILE * columns).map(|tile| quantise_tile(tile, columns)).unzip();
        let blocks = blocks.iter().map(|tile| bytemuck::cast_slice::<_, u8>(tile));
        blocks.chain(scales.iter().map(|tile| bytemuck::cast_slice(tile))).collect::<Vec<_>>().concat()
    }

    pub fn new(bytes: &'a [u8], rows: usize, columns: usize) -> Self {
        let (blocks, scales) = bytes.split_at(rows.next_multiple_of(TILE) * columns);
        let all = Tile { blocks: bytemuck::cast_slice(blocks), scales: bytemuck::cast_slice(scales) };
        Self { all, rows, blocks_per_row: columns / BLOCK }
    }

    fn tile(&self, index: usize) -> Tile<'a> {
        let range = index * self.blocks_per_row..(index + 1) * self.blocks_per_row;
        Tile { blocks: &self.all.blocks[range.clone()], scales: &self.all.scales[range] }
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = f32> + use<'a> {
        let (tile, row) = (self.tile(row / TILE), row % TILE);
        tile.blocks.iter().zip(tile.scales).flat_map(move |(block, scales)| {
            block.iter().flat_map(move |quad| quad[row]).map(move |weight| f32::from(weight) * widen(scales[row]))
        })
    }

    /// One value a row, for token after token.
    pub fn multiply(&self, input: &Input) -> Vec<f32> {
        let tokens = input.blocks.len() / self.blocks_per_row;
        let mut by_tile = vec![[0.0; TILE]; self.rows.div_ceil(TILE) * tokens];
        by_tile.par_chunks_mut(tokens).enumerate().with_max_len(16).for_each(|(index, outputs)| {
            input.kernel.multiply(self.tile(index), &input.blocks, outputs);
        });
        let mut by_token = vec![0.0; self.rows * tokens];
        by_token.par_chunks_mut(self.rows).enumerate().with_min_len(8).for_each(|(token, outputs)| {
            for (index, outputs) in outputs.chunks_mut(TILE).enumerate() {
                outputs.copy_from_slice(&by_tile[index * tokens + token][..outputs.len()]);
            }
        });
        by_token
    }

    /// One row's value for the first token.
    pub fn multiply_row(&self, row: usize, input: &Input) -> f32 {
        let mut outputs = [[0.0; TILE]];
        input.kernel.multiply(self.tile(row / TILE), &input.blocks, &mut outputs);
        outputs[0][row % TILE]
    }
}

fn quantise_tile(values: &[f32], columns: usize) -> (Vec<WeightBlock>, Vec<Scales>) {
    let mut blocks = vec![WeightBlock::default(); columns / BLOCK];
    let mut scales = vec![Scales::default(); columns / BLOCK];
    for (row, values) in values.chunks(columns).enumerate() {
        for ((block, scales), values) in blocks.iter_mut().zip(&mut scales).zip(values.as_chunks().0) {
            scales[row] = narrow(smallest_scale(values));
            for (quad, bytes) in block.iter_mut().zip(to_bytes(values, widen(scales[row])).as_chunks().0) {
                quad[row] = *bytes;
            }
        }
    }
    (blocks, scales)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kernel_gives_the_same_bits_and_is_close_to_exact() {
        let mut random = fastrand::Rng::with_seed(7);
        for case in 0..60 {
            let (rows, columns, tokens) = (random.usize(1..50), BLOCK * random.usize(1..6), random.usize(1..20));
            // Values at full scale are the ones that could overflow a kernel.
            let mut value = || if case % 2 == 0 { random.f32() * 2.0 - 1.0 } else { random.i8(-1..=1).into() };
            let weights: Vec<f32> = (0..rows * columns).map(|_| value()).collect();
            let values: Vec<f32> = (0..tokens * columns).map(|_| value()).collect();
            let bytes = Matrix::quantise(&weights, columns);
            assert_eq!(bytes.len(), Matrix::size_in_bytes(rows, columns));
            let matrix = Matrix::new(&bytes, rows, columns);
            assert!((0..rows).flat_map(|row| matrix.row(row)).zip(&weights).all(|(a, b)| (a - b).abs() < 0.005));

            let product = matrix.multiply(&Input::new(Kernel::detect(), &values));
            for (index, got) in product.iter().enumerate() {
                let (row, token) = (&weights[index % rows * columns..], &values[index / rows * columns..]);
                let exact: f32 = row.iter().zip(token).take(columns).map(|(a, b)| a * b).sum();
                assert!((got - exact).abs() < 0.15, "{got} is not {exact}");
            }
            for kernel in Kernel::available() {
                let input = Input::new(kernel, &values);
                assert_eq!(matrix.multiply(&input), product, "{kernel:?}");
                assert_eq!(matrix.multiply_row(rows - 1, &input), product[rows - 1]);
            }
        }
    }
}
