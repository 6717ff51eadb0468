//! The Llama network. A token's result never depends on which tokens shared its batch.

use rayon::prelude::*;

use crate::attention::Head;
use crate::config::Config;
use crate::machine::Kernel;
use crate::matrix::Input;
use crate::numbers::exp;
use crate::weights::{Layer, Tensor, Weights};

/// Tokens read in one pass over the weights. More would push their activations out of the processor's cache.
const BATCH: usize = 96;

/// The tokens that the model has read, and what each layer's heads keep of them.
pub(crate) struct Memory {
    pub tokens: Vec<u32>,
    pub heads: Vec<Head>,
}

impl Memory {
    pub fn truncate(&mut self, length: usize) {
        self.tokens.truncate(length);
        self.heads.iter_mut().for_each(|head| head.resize(self.tokens.len()));
    }

    pub fn copy_of_first(&self, length: usize) -> Self {
        let heads = self.heads.par_iter().map(|head| head.copy_of_first(length)).collect();
        Self { tokens: self.tokens[..length].to_vec(), heads }
    }

    /// How many of these tokens, from the first, have been read already at position `start`.
    pub fn shared_after(&self, start: usize, tokens: &[u32]) -> usize {
        self.tokens[start..].iter().zip(tokens).take_while(|(a, b)| a == b).count()
    }
}

pub(crate) struct Llama {
    pub config: Config,
    pub weights: Weights,
    pub kernel: Kernel,
}

impl Llama {
    pub fn empty_memory(&self) -> Memory {
        let heads = self.config.num_hidden_layers * self.config.key_heads();
        Memory { tokens: Vec::new(), heads: (0..heads).map(|_| Head::new(self.config.head_size())).collect() }
    }

    /// Reads tokens into the memory, and returns the final states of the last `wanted` of them.
    pub fn read(&self, memory: &mut Memory, tokens: &[u32], wanted: usize) -> Input {
        let batch = tokens.len().div_ceil(tokens.len().div_ceil(BATCH).max(1)).max(1).next_multiple_of(8);
        let states: Vec<f32> = tokens.chunks(batch).flat_map(|batch| self.read_batch(memory, batch)).collect();
        self.normalise(&states[(tokens.len() - wanted) * self.config.hidden_size..], &self.weights.final_norm)
    }

    /// For each state, the score of every token as the next one.
    pub fn scores(&self, states: &Input) -> Vec<f32> {
        self.weights.matrix(&self.weights.output).multiply(states)
    }

    /// The score of one token as the next after the first state.
    pub fn score(&self, state: &Input, token: u32) -> f32 {
        self.weights.matrix(&self.weights.output).multiply_row(token as usize, state)
    }

    fn read_batch(&self, memory: &mut Memory, tokens: &[u32]) -> Vec<f32> {
        let embedding = self.weights.matrix(&self.weights.embedding);
        let mut states: Vec<f32> = tokens.iter().flat_map(|&token| embedding.row(token as usize)).collect();
        let rotation = Rotation::new(&self.config, memory.tokens.len(), tokens.len());
        for (layer, heads) in self.weights.layers.iter().zip(memory.heads.chunks_mut(self.config.key_heads())) {
            let attended = self.attend(layer, heads, &states, &rotation);
            add(&mut states, &attended);
            let recalled = self.feed_forward(layer, &states);
            add(&mut states, &recalled);
        }
        memory.tokens.extend(tokens);
        states
    }

    fn normalise(&self, states: &[f32], gains: &Tensor) -> Input {
        let gains = self.weights.vector(gains);
        let mut normal = Vec::with_capacity(states.len());
        for state in states.chunks(gains.len()) {
            let mean_square = state.iter().map(|x| x * x).sum::<f32>() / state.len() as f32;
            let scale = (mean_square + self.config.rms_norm_eps).sqrt().recip();
            normal.extend(state.iter().zip(gains).map(|(x, gain)| x * scale * gain));
        }
        Input::new(self.kernel, &normal)
    }

    fn attend(&self, layer: &Layer, heads: &mut [Head], states: &[f32], rotation: &Rotation) -> Vec<f32> {
        let input = self.normalise(states, &layer.attention_norm);
        let [mut queries, mut keys, values] =
            [&layer.query, &layer.key, &layer.value].map(|tensor| self.weights.matrix(tensor).multiply(&input));
        rotation.apply(&mut queries);
        rotation.apply(&mut keys);

        // Several query heads may share one head of keys.
        let (size, count) = (self.config.head_size(), heads.len());
        let mut queries_by_head: Vec<Vec<&mut [f32]>> = heads.iter().map(|_| Vec::new()).collect();
        for (index, group) in queries.chunks_mut(self.config.hidden_size / count).enumerate() {
            queries_by_head[index % count].push(group);
        }
        heads.par_iter_mut().zip(queries_by_head).enumerate().for_each(|(index, (head, groups))| {
            head.resize(rotation.first + groups.len());
            let mut scores = Vec::new();
            for (token, group) in groups.into_iter().enumerate() {
                let (position, at) = (rotation.first + token, (token * count + index) * size);
                head.set(position, &keys[at..at + size], &values[at..at + size]);
                for query in group.chunks_mut(size) {
                    self.kernel.vectorised(
                        #[inline(always)]
                        || head.attend(query, position + 1, &mut scores),
                    );
                }
            }
        });
        self.weights.matrix(&layer.attention_output).multiply(&Input::new(self.kernel, &queries))
    }

    fn feed_forward(&self, layer: &Layer, states: &[f32]) -> Vec<f32> {
        let input = self.normalise(states, &layer.feed_forward_norm);
        let [gates, mut inner] = [&layer.gate, &layer.up].map(|tensor| self.weights.matrix(tensor).multiply(&input));
        let width = self.config.intermediate_size;
        inner.par_chunks_mut(width).zip(gates.par_chunks(width)).for_each(|(inner, gates)| {
            inner.iter_mut().zip(gates).for_each(|(x, &gate)| *x *= gate / (1.0 + exp(-gate)));
        });
        self.weights.matrix(&layer.down).multiply(&Input::new(self.kernel, &inner))
    }
}

fn add(states: &mut [f32], changes: &[f32]) {
    states.iter_mut().zip(changes).for_each(|(state, change)| *state += change);
}

/// The rotary encoding of a batch's positions. Dimension `i` of a head turns with `i + size / 2`.
struct Rotation {
    first: usize,
    sines_and_cosines: Vec<Vec<(f32, f32)>>,
}

impl Rotation {
    fn new(config: &Config, first: usize, count: usize) -> Self {
        let pairs = config.head_size() / 2;
        let speed = |pair: usize| config.rotary_base().powf(-(pair as f32) / pairs as f32);
        let turns = |position| (0..pairs).map(|pair| (position as f32 * speed(pair)).sin_cos()).collect();
        Self { first, sines_and_cosines: (first..first + count).map(turns).collect() }
    }

    fn apply(&self, tokens: &mut [f32]) {
        let width = tokens.len() / self.sines_and_cosines.len();
        for (token, turns) in tokens.chunks_mut(width).zip(&self.sines_and_cosines) {
            for head in token.chunks_mut(turns.len() * 2) {
                let (low, high) = head.split_at_mut(turns.len());
                for ((low, high), (sine, cosine)) in low.iter_mut().zip(high).zip(turns) {
                    (*low, *high) = (*low * cosine - *high * sine, *high * cosine + *low * sine);
                }
            }
        }
    }
}
