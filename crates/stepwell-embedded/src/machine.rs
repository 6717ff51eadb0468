//! All of the crate's `unsafe`: vector instructions chosen at run time, and the memory map.
//!
//! Every kernel does the same arithmetic in the same order, so they agree to the bit.
#![allow(unsafe_code)]

use crate::matrix::{BLOCK, InputBlock, TILE, Tile, WeightBlock};
use crate::numbers::widen;

/// The instructions in use. Only [`Kernel::available`] makes one, which is what makes calling them sound.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kernel(Instructions);

#[derive(Clone, Copy, Debug)]
enum Instructions {
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    Portable,
}

impl Kernel {
    /// The kernels that this processor can run, fastest first.
    pub fn available() -> Vec<Self> {
        let candidates = [
            #[cfg(target_arch = "x86_64")]
            (Instructions::Avx512, is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vnni")),
            #[cfg(target_arch = "x86_64")]
            (Instructions::Avx2, is_x86_feature_detected!("avx2")),
            (Instructions::Portable, true),
        ];
        candidates.into_iter().filter_map(|(instructions, present)| present.then_some(Self(instructions))).collect()
    }

    /// The fastest kernel, unless `STEPWELL_KERNEL` names another that this processor can run.
    pub fn detect() -> Self {
        let wanted = std::env::var("STEPWELL_KERNEL").unwrap_or_default();
        let named = |kernel: &Self| format!("{:?}", kernel.0).eq_ignore_ascii_case(&wanted);
        Self::available().into_iter().min_by_key(|kernel| !named(kernel)).unwrap_or(Self(Instructions::Portable))
    }

    /// Runs plain Rust with this kernel's vector width. Only code inlined into `work` gains.
    #[inline(always)]
    pub fn vectorised<R>(self, work: impl FnOnce() -> R) -> R {
        match self.0 {
            // SAFETY: `available` detected these instructions.
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512 => unsafe { x86::with_avx512(work) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => unsafe { x86::with_avx2(work) },
            Instructions::Portable => work(),
        }
    }

    /// Multiplies a tile's rows by each token's input, several tokens at a time so that they share each load.
    pub fn multiply(self, tile: Tile, mut inputs: &[InputBlock], mut outputs: &mut [[f32; TILE]]) {
        // Wider than this, the sums no longer fit in registers.
        let widest = match self.0 {
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512 => 8,
            _ => 4,
        };
        while !outputs.is_empty() {
            let done = match outputs.len().min(widest) {
                8 => self.multiply_tokens::<8>(tile, inputs, outputs),
                4.. => self.multiply_tokens::<4>(tile, inputs, outputs),
                2.. => self.multiply_tokens::<2>(tile, inputs, outputs),
                _ => self.multiply_tokens::<1>(tile, inputs, outputs),
            };
            inputs = &inputs[done * tile.blocks.len()..];
            outputs = &mut outputs[done..];
        }
    }

    fn multiply_tokens<const N: usize>(self, tile: Tile, inputs: &[InputBlock], outputs: &mut [[f32; TILE]]) -> usize {
        let blocks = tile.blocks.len();
        let inputs: [&[InputBlock]; N] = std::array::from_fn(|token| &inputs[token * blocks..][..blocks]);
        outputs[..N].copy_from_slice(&match self.0 {
            // SAFETY: `available` detected these instructions.
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512 => unsafe { x86::multiply_avx512(tile, inputs) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => unsafe { x86::multiply_avx2(tile, inputs) },
            Instructions::Portable => multiply_portable(tile, inputs),
        });
        N
    }
}

/// Works in floats, which compilers vectorise on any processor. A block's sum is small enough to stay exact.
fn multiply_portable<const N: usize>(tile: Tile, inputs: [&[InputBlock]; N]) -> [[f32; TILE]; N] {
    let mut sums = [[0.0; TILE]; N];
    let mut columns = [[0.0; TILE]; BLOCK];
    for (index, (block, scales)) in tile.blocks.iter().zip(tile.scales).enumerate() {
        untangle(block, &mut columns);
        for (sums, input) in sums.iter_mut().zip(inputs) {
            let input = &input[index];
            for ((sum, dot), &scale) in sums.iter_mut().zip(dots(&columns, input)).zip(scales) {
                *sum += dot * (widen(scale) * input.scale);
            }
        }
    }
    sums
}

// Inlined, this and `dots` are unrolled past the point where the compiler sees the vectors.
#[inline(never)]
fn untangle(block: &WeightBlock, columns: &mut [[f32; TILE]; BLOCK]) {
    for (rows, columns) in block.iter().zip(columns.as_chunks_mut::<4>().0) {
        let rows: [i32; TILE] = bytemuck::cast(*rows);
        for (column, shift) in columns.iter_mut().zip([24, 16, 8, 0]) {
            for (weight, quad) in column.iter_mut().zip(&rows) {
                *weight = (i32::from_le(*quad) << shift >> 24) as f32;
            }
        }
    }
}

#[inline(never)]
fn dots(columns: &[[f32; TILE]; BLOCK], input: &InputBlock) -> [f32; TILE] {
    let values = bytemuck::cast::<_, [i8; BLOCK]>(input.quads).map(f32::from);
    let mut dots = [0.0; TILE];
    for (column, value) in columns.iter().zip(&values) {
        for (dot, weight) in dots.iter_mut().zip(column) {
            *dot += weight * value;
        }
    }
    dots
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    use super::{BLOCK, InputBlock, TILE, Tile, WeightBlock};

    #[target_feature(enable = "avx512f")]
    pub fn with_avx512<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    #[target_feature(enable = "avx2")]
    pub fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    /// Writing is bound by memory, and the processor's own prefetcher stops at the end of each page.
    #[inline]
    #[target_feature(enable = "sse")]
    fn prefetch(block: &WeightBlock, quad: usize) {
        _mm_prefetch::<_MM_HINT_T0>(block[quad].as_ptr().cast::<i8>().wrapping_add(4096));
    }

    /// `dpbusd` wants one side unsigned, so weights are raised by 128 and each sum starts at the input's `offset`.
    #[target_feature(enable = "avx512f,avx512vnni")]
    pub fn multiply_avx512<const N: usize>(tile: Tile, inputs: [&[InputBlock]; N]) -> [[f32; TILE]; N] {
        let mut sums = [_mm512_setzero_ps(); N];
        for (index, (block, scales)) in tile.blocks.iter().zip(tile.scales).enumerate() {
            let mut dots = [_mm512_setzero_si512(); N];
            for token in 0..N {
                dots[token] = _mm512_set1_epi32(inputs[token][index].offset);
            }
            for quad in 0..BLOCK / 4 {
                prefetch(block, quad);
                // SAFETY: a quad of each of the sixteen rows is 64 bytes.
                let weights = unsafe { _mm512_loadu_si512(block[quad].as_ptr().cast()) };
                let weights = _mm512_xor_si512(weights, _mm512_set1_epi8(i8::MIN));
                for token in 0..N {
                    let values = _mm512_set1_epi32(inputs[token][index].quads[quad]);
                    dots[token] = _mm512_dpbusd_epi32(dots[token], weights, values);
                }
            }
            let scales = _mm512_castsi512_ps(_mm512_slli_epi32::<16>(_mm512_cvtepu16_epi32(cast(*scales))));
            for token in 0..N {
                let scales = _mm512_mul_ps(scales, _mm512_set1_ps(inputs[token][index].scale));
                sums[token] = _mm512_add_ps(sums[token], _mm512_mul_ps(_mm512_cvtepi32_ps(dots[token]), scales));
            }
        }
        // SAFETY: both types are sixteen floats.
        sums.map(|sums| unsafe { std::mem::transmute::<__m512, [f32; TILE]>(sums) })
    }

    /// Raised weights would overflow `maddubs`, so each weight's sign moves to the input instead.
    #[target_feature(enable = "avx2")]
    pub fn multiply_avx2<const N: usize>(tile: Tile, inputs: [&[InputBlock]; N]) -> [[f32; TILE]; N] {
        let mut sums = [[_mm256_setzero_ps(); 2]; N];
        for (index, (block, scales)) in tile.blocks.iter().zip(tile.scales).enumerate() {
            let mut dots = [[_mm256_setzero_si256(); 2]; N];
            for quad in 0..BLOCK / 4 {
                prefetch(block, quad);
                let weights: [__m256i; 2] = cast(block[quad]);
                for token in 0..N {
                    let values = _mm256_set1_epi32(inputs[token][index].quads[quad]);
                    for half in 0..2 {
                        let signed = _mm256_sign_epi8(values, weights[half]);
                        let pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(weights[half]), signed);
                        let quads = _mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
                        dots[token][half] = _mm256_add_epi32(dots[token][half], quads);
                    }
                }
            }
            let scales: [__m128i; 2] = cast(*scales);
            for half in 0..2 {
                let scales = _mm256_castsi256_ps(_mm256_slli_epi32::<16>(_mm256_cvtepu16_epi32(scales[half])));
                for token in 0..N {
                    let scales = _mm256_mul_ps(scales, _mm256_set1_ps(inputs[token][index].scale));
                    let scaled = _mm256_mul_ps(_mm256_cvtepi32_ps(dots[token][half]), scales);
                    sums[token][half] = _mm256_add_ps(sums[token][half], scaled);
                }
            }
        }
        sums.map(cast)
    }
}

/// Maps a file, so that it loads at once and processes share one copy.
pub(crate) fn map(path: &std::path::Path) -> std::io::Result<memmap2::Mmap> {
    // SAFETY: Stepwell never changes a model file in place; it renames a new one over it.
    unsafe { memmap2::Mmap::map(&std::fs::File::open(path)?) }
}
