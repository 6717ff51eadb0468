//! Turns texts into vectors.

use std::path::PathBuf;

use stepwell_net::hub;
use tokenizers::{Tokenizer, TruncationParams};

use crate::bert::Bert;
use crate::error::{Cause, Error, Result};
use crate::math::unit;

pub(crate) const MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";
const MAX_TOKENS: usize = 256;
/// More than `MAX_TOKENS` of prose, and little enough that a huge message costs no more than a long one.
const MAX_CHARACTERS: usize = 2000;
const BATCH_TOKENS: usize = 512;

/// The sentence model. One is enough for a process: share it in an `Arc`.
pub struct Encoder {
    tokenizer: Tokenizer,
    bert: Bert,
}

/// Two views of a text, each of length 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Vectors {
    /// From the last layer, which mostly keeps the topic.
    pub meaning: Vec<f32>,
    /// From a middle layer, which still tells "how do I" from "did you".
    pub phrasing: Vec<f32>,
}

impl Encoder {
    /// Loads the model, downloading it (91 MB) the first time.
    pub async fn load() -> Result<Self> {
        let tokenizer = hub::fetch(MODEL, "tokenizer.json").await?;
        let weights = hub::fetch(MODEL, "model.safetensors").await?;
        let loading = tokio::task::spawn_blocking(|| {
            Ok(Self {
                tokenizer: open(tokenizer, parse_tokenizer)?,
                bert: open(weights, |bytes| Ok(Bert::new(bytes)?))?,
            })
        });
        loading.await.map_err(|cause| Error::Model(cause.into()))?
    }

    /// A vector of length 1 for the first 256 tokens of each text. A dot product of two is their similarity.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let tidied: Vec<String> = texts.iter().map(|text| tidy(text)).collect();
        Ok(self.vectors(&tidied)?.into_iter().map(|vectors| vectors.meaning).collect())
    }

    /// Takes texts that went through [`tidy`].
    pub(crate) fn vectors(&self, texts: &[String]) -> Result<Vec<Vectors>> {
        let encode = |text: &String| self.tokenizer.encode_fast(text.as_str(), true).map_err(Error::Model);
        let tokens = texts.iter().map(|text| Ok(encode(text)?.get_ids().to_vec())).collect::<Result<Vec<_>>>()?;
        let mut by_length: Vec<usize> = (0..texts.len()).collect();
        by_length.sort_by_key(|&text| tokens[text].len());

        let mut vectors = vec![Vectors::default(); texts.len()];
        for equally_long in by_length.chunk_by(|&a, &b| tokens[a].len() == tokens[b].len()) {
            for batch in equally_long.chunks(BATCH_TOKENS / tokens[equally_long[0]].len()) {
                let pooled = self.bert.pool(batch.iter().map(|&text| tokens[text].as_slice()).collect())?;
                for ((&text, last), middle) in batch.iter().zip(pooled.last).zip(pooled.middle) {
                    vectors[text] = Vectors { meaning: unit(last), phrasing: unit(middle) };
                }
            }
        }
        Ok(vectors)
    }
}

/// The part of a text that is read, the same whatever keyboard typed it.
pub(crate) fn tidy(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c == '\u{feff}').filter(|word| !word.is_empty());
    let plain = words.flat_map(|word| " ".chars().chain(word.chars())).skip(1).map(|c| match c {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        other => other,
    });
    plain.take(MAX_CHARACTERS).collect()
}

fn open<T>(path: PathBuf, parse: fn(&[u8]) -> std::result::Result<T, Cause>) -> Result<T> {
    let parsed = std::fs::read(&path).map_err(Cause::from).and_then(|bytes| parse(&bytes));
    parsed.map_err(|cause| Error::Unreadable { path, cause })
}

fn parse_tokenizer(json: &[u8]) -> std::result::Result<Tokenizer, Cause> {
    let mut tokenizer = Tokenizer::from_bytes(json)?;
    tokenizer.with_padding(None);
    tokenizer.with_truncation(Some(TruncationParams { max_length: MAX_TOKENS, ..TruncationParams::default() }))?;
    Ok(tokenizer)
}
