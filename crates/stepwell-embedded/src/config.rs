//! The shape of a Llama model, from its `config.json`.

use std::path::Path;

use serde::Deserialize;

use crate::Error;
use crate::attention::LANES;

#[derive(Debug, Deserialize)]
pub(crate) struct Config {
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_hidden_layers: usize,
    pub num_attention_heads: usize,
    num_key_value_heads: Option<usize>,
    pub vocab_size: usize,
    pub max_position_embeddings: usize,
    pub rms_norm_eps: f32,
    rope_theta: Option<f32>,
    #[serde(default)]
    rope_parameters: Rotary,
    #[serde(default)]
    pub tie_word_embeddings: bool,
}

#[derive(Debug, Default, Deserialize)]
struct Rotary {
    rope_theta: Option<f32>,
}

impl Config {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let bytes = std::fs::read(path).map_err(Error::disk(path))?;
        let json = serde_json::from_slice(&bytes).map_err(|cause| Error::damaged(path, cause))?;
        if let Some(reason) = unsupported_feature(&json) {
            return Err(Error::Unsupported(reason.into()));
        }
        let config: Self = serde_json::from_value(json).map_err(|cause| Error::damaged(path, cause))?;
        if !config.fits_the_kernels() {
            return Err(Error::Unsupported(format!("its layer sizes are not multiples of {LANES}")));
        }
        Ok(config)
    }

    pub fn head_size(&self) -> usize {
        self.hidden_size / self.num_attention_heads
    }

    pub fn key_heads(&self) -> usize {
        self.num_key_value_heads.unwrap_or(self.num_attention_heads)
    }

    pub fn rotary_base(&self) -> f32 {
        self.rope_theta.or(self.rope_parameters.rope_theta).unwrap_or(10_000.0)
    }

    fn fits_the_kernels(&self) -> bool {
        let divides = |part: usize, whole: usize| whole > 0 && whole.is_multiple_of(part);
        divides(self.num_attention_heads, self.hidden_size)
            && divides(self.key_heads(), self.num_attention_heads)
            && divides(LANES, self.head_size())
            && divides(LANES, self.intermediate_size)
    }
}

/// Features that would otherwise load without complaint and give wrong answers.
fn unsupported_feature(json: &serde_json::Value) -> Option<&'static str> {
    let rotary = &json["rope_parameters"]["rope_type"];
    if json["model_type"] != "llama" || json["hidden_act"] != "silu" {
        Some("it does not have the Llama architecture")
    } else if !json["rope_scaling"].is_null() || !(rotary.is_null() || rotary == "default") {
        Some("it uses rotary scaling")
    } else if json["attention_bias"] == true || json["mlp_bias"] == true {
        Some("its layers have biases")
    } else {
        None
    }
}
