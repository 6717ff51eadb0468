//! The quantised weights: made once from a safetensors file, then mapped.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use safetensors::{Dtype, SafeTensors, tensor::TensorInfo};

use crate::config::Config;
use crate::folder::Folder;
use crate::matrix::Matrix;
use crate::numbers::widen;
use crate::{Error, machine};

/// A tensor's place in the quantised file. One without `rows` is a vector, and stays `f32`.
#[derive(Clone)]
pub(crate) struct Tensor {
    name: String,
    rows: Option<usize>,
    columns: usize,
    bytes: Range<usize>,
}

pub(crate) struct Layer {
    pub attention_norm: Tensor,
    pub query: Tensor,
    pub key: Tensor,
    pub value: Tensor,
    pub attention_output: Tensor,
    pub feed_forward_norm: Tensor,
    pub gate: Tensor,
    pub up: Tensor,
    pub down: Tensor,
}

/// The file has no header: its tensors follow each other in an order that the config fixes.
#[derive(Default)]
struct Layout(Vec<Tensor>);

impl Layout {
    fn size(&self) -> usize {
        self.0.last().map_or(0, |tensor| tensor.bytes.end)
    }

    fn add(&mut self, name: &str, rows: Option<usize>, columns: usize) -> Tensor {
        let size = rows.map_or(columns * size_of::<f32>(), |rows| Matrix::size_in_bytes(rows, columns));
        let tensor = Tensor { name: format!("{name}.weight"), rows, columns, bytes: self.size()..self.size() + size };
        self.0.push(tensor.clone());
        tensor
    }

    fn add_layer(&mut self, index: usize, config: &Config) -> Layer {
        let (width, inner) = (config.hidden_size, config.intermediate_size);
        let keys = config.key_heads() * config.head_size();
        let mut add = |name, rows, columns| self.add(&format!("model.layers.{index}.{name}"), rows, columns);
        Layer {
            attention_norm: add("input_layernorm", None, width),
            query: add("self_attn.q_proj", Some(width), width),
            key: add("self_attn.k_proj", Some(keys), width),
            value: add("self_attn.v_proj", Some(keys), width),
            attention_output: add("self_attn.o_proj", Some(width), width),
            feed_forward_norm: add("post_attention_layernorm", None, width),
            gate: add("mlp.gate_proj", Some(inner), width),
            up: add("mlp.up_proj", Some(inner), width),
            down: add("mlp.down_proj", Some(width), inner),
        }
    }
}

pub(crate) struct Weights {
    file: memmap2::Mmap,
    pub embedding: Tensor,
    pub layers: Vec<Layer>,
    pub final_norm: Tensor,
    pub output: Tensor,
}

impl Weights {
    pub fn open(config: &Config, source: &Path, folder: &Folder) -> Result<Self, Error> {
        let (words, width) = (Some(config.vocab_size), config.hidden_size);
        let mut layout = Layout::default();
        let embedding = layout.add("model.embed_tokens", words, width);
        let layers = (0..config.num_hidden_layers).map(|index| layout.add_layer(index, config)).collect();
        let final_norm = layout.add("model.norm", None, width);
        let output = if config.tie_word_embeddings { embedding.clone() } else { layout.add("lm_head", words, width) };

        let path = folder.file("weights", "q8");
        folder.ensure(&path, layout.size(), |file| quantise(source, &layout, file, &path))?;
        let file = machine::map(&path).map_err(Error::disk(&path))?;
        Ok(Self { file, embedding, layers, final_norm, output })
    }

    pub fn matrix(&self, tensor: &Tensor) -> Matrix<'_> {
        Matrix::new(&self.file[tensor.bytes.clone()], tensor.rows.unwrap_or(1), tensor.columns)
    }

    pub fn vector(&self, tensor: &Tensor) -> &[f32] {
        bytemuck::cast_slice(&self.file[tensor.bytes.clone()])
    }
}

/// Converts one tensor at a time, so memory is bounded by the largest.
fn quantise(source: &Path, layout: &Layout, output: &mut File, output_path: &Path) -> Result<(), Error> {
    let mapped = machine::map(source).map_err(Error::disk(source))?;
    let (header, tensors) = SafeTensors::read_metadata(&mapped).map_err(|cause| Error::damaged(source, cause))?;
    let style = ProgressStyle::with_template("Preparing the model (once) {wide_bar} {percent}%, {eta} left");
    let progress = ProgressBar::new(layout.size() as u64).with_style(style.map_err(Error::stopped)?);
    for tensor in &layout.0 {
        let shape: Vec<usize> = tensor.rows.into_iter().chain([tensor.columns]).collect();
        let info = tensors.info(&tensor.name).filter(|info| info.shape == shape);
        let info = info.ok_or_else(|| Error::Unsupported(format!("it has no {} of size {shape:?}", tensor.name)))?;
        let values = read_values(source, size_of::<u64>() + header, info)?;
        let bytes = match tensor.rows {
            Some(_) => Matrix::quantise(&values, tensor.columns),
            None => bytemuck::cast_slice(&values).to_vec(),
        };
        output.write_all(&bytes).map_err(Error::disk(output_path))?;
        progress.inc(bytes.len() as u64);
    }
    progress.finish_and_clear();
    Ok(())
}

fn read_values(source: &Path, data_start: usize, info: &TensorInfo) -> Result<Vec<f32>, Error> {
    let (start, end) = info.data_offsets;
    let mut bytes = vec![0; end - start];
    let mut file = File::open(source).map_err(Error::disk(source))?;
    file.seek(SeekFrom::Start((data_start + start) as u64)).map_err(Error::disk(source))?;
    file.read_exact(&mut bytes).map_err(Error::disk(source))?;
    let halves = bytes.as_chunks().0.par_iter().map(|&pair| u16::from_le_bytes(pair));
    match info.dtype {
        Dtype::BF16 => Ok(halves.map(widen).collect()),
        Dtype::F16 => Ok(halves.map(|bits| half::f16::from_bits(bits).to_f32_const()).collect()),
        Dtype::F32 => Ok(bytes.as_chunks().0.iter().map(|&four| f32::from_le_bytes(four)).collect()),
        other => Err(Error::Unsupported(format!("its weights are stored as {other:?}"))),
    }
}
