//! A small language model that runs inside the process, on the processor.
//!
//! It does three narrow jobs: [`Embedded::choose`], [`Embedded::write`] and [`Embedded::copy`]. They block, and run
//! one at a time. The crate knows nothing of procedures or offers.

mod answer;
mod attention;
mod choose;
mod config;
mod copy;
mod error;
mod folder;
mod llama;
mod machine;
mod matrix;
mod numbers;
mod prefixes;
mod prompt;
mod vocabulary;
mod weights;
mod write;

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use stepwell_net::hub;

pub use crate::choose::Choice;
pub use crate::copy::Copied;
pub use crate::error::Error;
pub use crate::prompt::Chat;
pub use crate::write::{Writing, Written};
use crate::{answer::Answer, config::Config, folder::Folder, llama::Llama, llama::Memory, machine::Kernel};
use crate::{prefixes::Prefixes, prompt::Template, vocabulary::Vocabulary, weights::Weights};

pub const DEFAULT_MODEL: &str = "HuggingFaceTB/SmolLM2-1.7B-Instruct";

/// The tokens of one call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// The whole prompt, cached tokens included.
    pub prompt_tokens: usize,
    pub cached_tokens: usize,
    pub output_tokens: usize,
}

pub struct Embedded {
    llama: Llama,
    template: Template,
    prefixes: Mutex<Prefixes>,
    threads: rayon::ThreadPool,
}

impl Embedded {
    /// Loads a Hugging Face repository or a local folder, downloading and quantising it the first time.
    pub async fn load(model: &str) -> Result<Self, Error> {
        Self::load_into(model, &hub::cache_dir()).await
    }

    /// Like [`Embedded::load`], but keeps the quantised weights and the prefixes under `cache`.
    pub async fn load_into(model: &str, cache: &Path) -> Result<Self, Error> {
        // The small files come first, so that a model that cannot run is refused before its weights are downloaded.
        let config = Config::read(&hub::fetch(model, "config.json").await?)?;
        let (tokenizer, size) = (hub::fetch(model, "tokenizer.json").await?, config.vocab_size);
        let vocabulary = blocking(move || Vocabulary::read(&tokenizer, size)).await?;
        let (source, cache) = (hub::fetch(model, "model.safetensors").await?, cache.to_owned());
        blocking(move || {
            let threads = rayon::ThreadPoolBuilder::new().build().map_err(Error::stopped)?;
            let folder = Folder::open(&cache, &source, &config)?;
            let weights = threads.install(|| Weights::open(&config, &source, &folder))?;
            Ok(Self {
                template: Template::new(vocabulary, config.max_position_embeddings),
                llama: Llama { config, weights, kernel: Kernel::detect() },
                prefixes: Mutex::new(Prefixes::new(folder)),
                threads,
            })
        })
        .await
    }

    /// Reads the chat's prefix now, so that the first call with it is quick.
    pub fn warm(&self, chat: &Chat) -> Result<Usage, Error> {
        self.with_prefix(chat, |_, usage| usage)
    }

    /// How likely each label is as the answer. Labels with different first tokens cost the least.
    pub fn choose(&self, chat: &Chat, labels: &[&str]) -> Result<Choice, Error> {
        let labels = choose::spell(&self.template, labels)?;
        self.ask(chat, "", |answer, usage| Choice {
            probabilities: choose::weigh(answer, &labels),
            usage: Usage { output_tokens: 1, ..usage },
        })
    }

    /// The likeliest answer, in free text.
    pub fn write(&self, chat: &Chat, mut writing: Writing) -> Result<Written, Error> {
        writing.max_tokens = writing.max_tokens.min(self.template.answer_limit());
        let words = &self.template.vocabulary;
        self.ask(chat, writing.opening(), |answer, usage| write::write(answer, words, &writing, usage))?
    }

    /// An answer that is either a span of `source` or the word `none`. The chat's input should contain the source.
    pub fn copy(&self, chat: &Chat, source: &str, none: &str) -> Result<Copied, Error> {
        self.ask(chat, "", |answer, usage| copy::copy(answer, &self.template, source, none, usage))
    }

    fn ask<R: Send>(
        &self,
        chat: &Chat,
        opening: &str,
        job: impl FnOnce(Answer, Usage) -> R + Send,
    ) -> Result<R, Error> {
        let question = self.template.question(&chat.input, opening)?;
        self.with_prefix(chat, |memory, mut usage| {
            let prefix = usage.prompt_tokens;
            // The last token is always read, because its state is not kept.
            let known = memory.shared_after(prefix, &question[..question.len() - 1]);
            memory.truncate(prefix + known);
            let state = self.llama.read(memory, &question[known..], 1);
            usage.prompt_tokens += question.len();
            usage.cached_tokens += known;
            job(Answer { llama: &self.llama, memory, state }, usage)
        })
    }

    fn with_prefix<R: Send>(&self, chat: &Chat, job: impl FnOnce(&mut Memory, Usage) -> R + Send) -> Result<R, Error> {
        let tokens = self.template.prefix(chat)?;
        // A prefix in use is outside the list, so a panic cannot leave a half-changed one in it.
        let prefixes = &mut *self.prefixes.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(self.threads.install(|| {
            let (mut prefix, read) = prefixes.take(&self.llama, &tokens);
            let usage = Usage { prompt_tokens: tokens.len(), cached_tokens: tokens.len() - read, output_tokens: 0 };
            let result = job(&mut prefix.memory, usage);
            prefixes.put_back(prefix);
            result
        }))
    }
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T, Error> + Send + 'static) -> Result<T, Error> {
    tokio::task::spawn_blocking(work).await.map_err(Error::stopped)?
}
