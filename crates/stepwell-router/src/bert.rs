//! The forward pass of all-MiniLM-L6-v2, a six-layer BERT.

use candle_core::{DType, Device, Module, Result, Tensor};
use candle_nn::{Embedding, LayerNorm, Linear, VarBuilder, embedding, layer_norm, linear, ops::softmax_last_dim};

pub(crate) const WIDTH: usize = 384;
const HEADS: usize = 12;
const HEAD_WIDTH: usize = WIDTH / HEADS;
const INNER_WIDTH: usize = 1536;
const VOCABULARY: usize = 30_522;
const POSITIONS: usize = 512;
const LOWER_LAYERS: usize = 4;
const LAYERS: usize = 6;

pub(crate) struct Bert {
    tokens: Embedding,
    positions: Tensor,
    norm: LayerNorm,
    lower: Vec<Layer>,
    upper: Vec<Layer>,
}

/// For each text, the mean of its tokens' states at two depths.
pub(crate) struct Pooled {
    pub middle: Vec<Vec<f32>>,
    pub last: Vec<Vec<f32>>,
}

impl Bert {
    pub fn new(safetensors: &[u8]) -> Result<Self> {
        let weights = VarBuilder::from_slice_safetensors(safetensors, DType::F32, &Device::Cpu)?;
        let input = weights.pp("embeddings");
        // Every text is a lone sentence, so the first segment's vector is added once, here.
        let segment = input.get((2, WIDTH), "token_type_embeddings.weight")?.get(0)?;
        let layer = |index| Layer::new(&weights.pp("encoder.layer").pp(index));
        Ok(Self {
            tokens: embedding(VOCABULARY, WIDTH, input.pp("word_embeddings"))?,
            positions: input.get((POSITIONS, WIDTH), "position_embeddings.weight")?.broadcast_add(&segment)?,
            norm: norm(&input)?,
            lower: (0..LOWER_LAYERS).map(layer).collect::<Result<_>>()?,
            upper: (LOWER_LAYERS..LAYERS).map(layer).collect::<Result<_>>()?,
        })
    }

    /// The texts all have the same number of tokens, so nothing is padded or masked.
    pub fn pool(&self, texts: Vec<&[u32]>) -> Result<Pooled> {
        let ids = Tensor::from_vec(texts.concat(), (texts.len(), ()), &Device::Cpu)?;
        let positions = self.positions.narrow(0, 0, ids.dim(1)?)?;
        let input = self.tokens.forward(&ids)?.broadcast_add(&positions)?.apply(&self.norm)?;
        let through = |layers: &[Layer], states: Tensor| layers.iter().try_fold(states, |s, layer| s.apply(layer));
        let middle = through(&self.lower, input)?;
        let last = through(&self.upper, middle.clone())?;
        Ok(Pooled { middle: middle.mean(1)?.to_vec2()?, last: last.mean(1)?.to_vec2()? })
    }
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    merge: Linear,
    attention_norm: LayerNorm,
    widen: Linear,
    narrow: Linear,
    output_norm: LayerNorm,
}

impl Layer {
    fn new(weights: &VarBuilder) -> Result<Self> {
        let square = |name| linear(WIDTH, WIDTH, weights.pp("attention").pp(name));
        Ok(Self {
            query: square("self.query")?,
            key: square("self.key")?,
            value: square("self.value")?,
            merge: square("output.dense")?,
            attention_norm: norm(&weights.pp("attention.output"))?,
            widen: linear(WIDTH, INNER_WIDTH, weights.pp("intermediate.dense"))?,
            narrow: linear(INNER_WIDTH, WIDTH, weights.pp("output.dense"))?,
            output_norm: norm(&weights.pp("output"))?,
        })
    }

    fn attend(&self, states: &Tensor) -> Result<Tensor> {
        let (texts, tokens, _) = states.dims3()?;
        let by_head = |projection: &Linear| {
            states.apply(projection)?.reshape((texts, tokens, HEADS, HEAD_WIDTH))?.transpose(1, 2)?.contiguous()
        };
        let affinity = (by_head(&self.query)?.matmul(&by_head(&self.key)?.t()?)? / (HEAD_WIDTH as f64).sqrt())?;
        let mixed = softmax_last_dim(&affinity)?.matmul(&by_head(&self.value)?)?;
        mixed.transpose(1, 2)?.reshape((texts, tokens, WIDTH))?.apply(&self.merge)
    }
}

impl Module for Layer {
    fn forward(&self, states: &Tensor) -> Result<Tensor> {
        let attended = (self.attend(states)? + states)?.apply(&self.attention_norm)?;
        let fed = attended.apply(&self.widen)?.gelu_erf()?.apply(&self.narrow)?;
        (fed + attended)?.apply(&self.output_norm)
    }
}

fn norm(weights: &VarBuilder) -> Result<LayerNorm> {
    layer_norm(WIDTH, 1e-12, weights.pp("LayerNorm"))
}
