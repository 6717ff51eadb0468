//! Prefixes that the model has read, kept in memory and on disk so that each is read once.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::time::SystemTime;

use crate::Error;
use crate::attention::Head;
use crate::folder::{Folder, fingerprint};
use crate::llama::{Llama, Memory};

/// About 10,000 tokens of the default model.
const MEMORY_LIMIT: usize = 2 << 30;
const DISK_LIMIT: u64 = 4 << 30;
/// With fewer new tokens than this, reading them again is about as quick as saving them.
const WORTH_SAVING: usize = 32;

/// A prefix, followed by whatever was last asked after it.
pub(crate) struct Prefix {
    length: usize,
    pub memory: Memory,
}

impl Prefix {
    fn size_in_bytes(&self) -> usize {
        self.memory.heads.iter().map(Head::size_in_bytes).sum()
    }
}

pub(crate) struct Prefixes {
    folder: Folder,
    /// Least recently used first.
    recent: Vec<Prefix>,
}

impl Prefixes {
    pub fn new(folder: Folder) -> Self {
        folder.tidy(DISK_LIMIT);
        Self { folder, recent: Vec::new() }
    }

    /// Lends out a memory that starts with these tokens, and says how many of them had to be read.
    pub fn take(&mut self, llama: &Llama, tokens: &[u32]) -> (Prefix, usize) {
        let length = tokens.len();
        if let Some(index) = self.recent.iter().position(|prefix| prefix.memory.tokens[..prefix.length] == *tokens) {
            return (self.recent.remove(index), 0);
        }
        if let Ok(memory) = self.load(llama, tokens) {
            return (Prefix { length, memory }, 0);
        }
        let nearest =
            self.recent.iter().map(|prefix| &prefix.memory).max_by_key(|memory| memory.shared_after(0, tokens));
        let mut memory =
            nearest.map_or_else(|| llama.empty_memory(), |near| near.copy_of_first(near.shared_after(0, tokens)));
        let unread = &tokens[memory.tokens.len()..];
        llama.read(&mut memory, unread, 0);
        if unread.len() >= WORTH_SAVING
            && let Err(error) = self.save(&memory)
        {
            tracing::warn!("The next start will be slower. {error}");
        }
        (Prefix { length, memory }, unread.len())
    }

    pub fn put_back(&mut self, prefix: Prefix) {
        self.recent.push(prefix);
        while self.recent.len() > 1 && self.recent.iter().map(Prefix::size_in_bytes).sum::<usize>() > MEMORY_LIMIT {
            self.recent.remove(0);
        }
    }

    fn path(&self, tokens: &[u32]) -> PathBuf {
        self.folder.file(&fingerprint(bytemuck::cast_slice::<_, u8>(tokens)), "kv")
    }

    fn load(&self, llama: &Llama, tokens: &[u32]) -> io::Result<Memory> {
        let mut file = File::open(self.path(tokens))?;
        let mut memory = Memory { tokens: tokens.to_vec(), ..llama.empty_memory() };
        memory.heads.iter_mut().try_for_each(|head| head.read(tokens.len(), &mut file))?;
        if file.read(&mut [0])? > 0 {
            return Err(io::ErrorKind::InvalidData.into());
        }
        // Marks it as used, for tidying. A read-only cache still serves.
        file.set_modified(SystemTime::now()).ok();
        Ok(memory)
    }

    fn save(&self, memory: &Memory) -> Result<(), Error> {
        let path = self.path(&memory.tokens);
        self.folder.write(&path, |file: &mut File| {
            let mut heads = memory.heads.iter();
            heads.try_for_each(|head| head.write_first(memory.tokens.len(), file)).map_err(Error::disk(&path))
        })?;
        self.folder.tidy(DISK_LIMIT);
        Ok(())
    }
}
