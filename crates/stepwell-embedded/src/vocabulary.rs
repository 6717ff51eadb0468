//! Text to tokens and back.

use std::path::Path;

use tokenizers::{DecoderWrapper, Tokenizer};

use crate::Error;

/// Few tokens are longer, so text past this many bytes a token is cut without being tokenised.
pub(crate) const BYTES_PER_TOKEN: usize = 16;

pub(crate) struct Vocabulary {
    tokenizer: Tokenizer,
    special: Vec<u32>,
    pub start_of_turn: u32,
    pub end_of_turn: u32,
}

impl Vocabulary {
    pub fn read(path: &Path, size: usize) -> Result<Self, Error> {
        let mut tokenizer = Tokenizer::from_file(path).map_err(|cause| Error::damaged(path, cause))?;
        // Despite its name, this makes `<|im_end|>` in someone's text ordinary characters.
        tokenizer.set_encode_special_tokens(true);
        tokenizer.with_padding(None).with_truncation(None).map_err(Error::stopped)?;
        if !matches!(tokenizer.get_decoder(), Some(DecoderWrapper::ByteLevel(_))) {
            return Err(Error::Unsupported("its tokenizer is not byte-level".into()));
        }
        if tokenizer.get_vocab_size(true) > size {
            return Err(Error::Unsupported("its tokenizer has more tokens than its weights".into()));
        }
        let added = tokenizer.get_added_tokens_decoder();
        let special: Vec<u32> = added.iter().filter(|(_, token)| token.special).map(|(&id, _)| id).collect();
        let marker = |name| {
            let id = tokenizer.token_to_id(name).filter(|id| special.contains(id));
            id.ok_or_else(|| Error::Unsupported(format!("it does not mark chat turns with {name}")))
        };
        Ok(Self { start_of_turn: marker("<|im_start|>")?, end_of_turn: marker("<|im_end|>")?, special, tokenizer })
    }

    pub fn encode(&self, text: &str) -> Result<Vec<u32>, Error> {
        Ok(self.tokenizer.encode_fast(text, false).map_err(Error::stopped)?.get_ids().to_vec())
    }

    /// At most `limit` tokens. The middle goes, since a request tends to stand at one end of a long text.
    pub fn encode_within(&self, text: &str, limit: usize) -> Result<Vec<u32>, Error> {
        let reach = limit * BYTES_PER_TOKEN / 2;
        let mut tokens = if text.len() > 2 * reach {
            let (head, tail) = (text.floor_char_boundary(reach), text.ceil_char_boundary(text.len() - reach));
            self.encode(&format!("{} {}", &text[..head], &text[tail..]))?
        } else {
            self.encode(text)?
        };
        if tokens.len() > limit {
            tokens.drain(limit / 2..tokens.len() - limit.div_ceil(2));
        }
        Ok(tokens)
    }

    pub fn decode(&self, tokens: &[u32]) -> Result<String, Error> {
        self.tokenizer.decode(tokens, true).map_err(Error::stopped)
    }

    pub fn is_special(&self, token: u32) -> bool {
        self.special.contains(&token)
    }

    /// Each ordinary token that these bytes begin with, and its length in bytes.
    pub fn tokens_starting(&self, bytes: &[u8]) -> impl Iterator<Item = (u32, usize)> {
        let mut spelling = String::new();
        bytes.iter().take(2 * BYTES_PER_TOKEN).zip(1..).filter_map(move |(&byte, length)| {
            spelling.push(spell(byte));
            self.tokenizer.token_to_id(&spelling).filter(|&token| !self.is_special(token)).map(|token| (token, length))
        })
    }
}

/// Byte-level vocabularies spell the unprintable bytes, in order, with the characters from U+0100.
fn spell(byte: u8) -> char {
    let rank = match byte {
        0..=32 => byte,
        127..=160 => byte - 127 + 33,
        173 => 67,
        _ => return char::from(byte),
    };
    char::from_u32(0x100 + u32::from(rank)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    #[test]
    fn bytes_are_spelled_in_the_tokenizer_s_alphabet() {
        let alphabet = tokenizers::pre_tokenizers::byte_level::ByteLevel::alphabet();
        let spelled: std::collections::HashSet<char> = (0..=255).map(super::spell).collect();
        assert_eq!(spelled, alphabet.into_iter().collect());
        assert_eq!([b' ', b'\n', b'a'].map(super::spell), ['Ġ', 'Ċ', 'a']);
    }
}
