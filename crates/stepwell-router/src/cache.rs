//! Keeps the vectors of each intent's texts in a file named after those texts, so that a restart encodes nothing
//! and an edit encodes one intent.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::bert::WIDTH;
use crate::encoder::{MODEL, Vectors};
use crate::error::Result;
use crate::math::dot;

/// Change this whenever the same text would get other vectors.
const FORMAT: &str = "1";

/// The vectors of each group of texts. `encode` is called once, with all that is not yet in `folder`.
pub(crate) fn vectors(
    folder: &Path,
    groups: &[Vec<String>],
    encode: impl FnOnce(&[String]) -> Result<Vec<Vectors>>,
) -> Result<Vec<Vec<Vectors>>> {
    let kept: Vec<_> = groups.iter().map(|texts| read(&file(folder, texts), texts.len())).collect();
    let missing = groups.iter().zip(&kept).filter(|(_, kept)| kept.is_none()).flat_map(|(texts, _)| texts.clone());
    let mut fresh = encode(&missing.collect::<Vec<_>>())?.into_iter();

    let mut saved = Ok(());
    let all = groups.iter().zip(kept).map(|(texts, kept)| {
        kept.unwrap_or_else(|| {
            let vectors: Vec<Vectors> = fresh.by_ref().take(texts.len()).collect();
            if saved.is_ok() {
                saved = write(folder, texts, &vectors);
            }
            vectors
        })
    });
    let all = all.collect();
    if let Err(cause) = saved {
        let folder = folder.display();
        tracing::warn!("Routing works, but will be slow to start until {folder} can be written to ({cause}).");
    }
    Ok(all)
}

fn file(folder: &Path, texts: &[String]) -> PathBuf {
    // Tidied texts hold no line breaks, so joining them loses nothing.
    folder.join(format!("{:x}", Sha256::digest(format!("{MODEL}\n{FORMAT}\n{}", texts.join("\n")))))
}

/// `None` for a file that is missing or damaged.
fn read(file: &Path, texts: usize) -> Option<Vec<Vectors>> {
    let bytes = std::fs::read(file).ok()?;
    let numbers: Vec<f32> = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
    let is_unit = |vector| (dot(vector, vector) - 1.0).abs() < 1e-3;
    let sound = numbers.len() == texts * 2 * WIDTH && numbers.chunks(WIDTH).all(is_unit);
    let split = |pair: &[f32]| Vectors { meaning: pair[..WIDTH].to_vec(), phrasing: pair[WIDTH..].to_vec() };
    sound.then(|| numbers.chunks(2 * WIDTH).map(split).collect())
}

fn write(folder: &Path, texts: &[String], vectors: &[Vectors]) -> io::Result<()> {
    let numbers = vectors.iter().flat_map(|vectors| vectors.meaning.iter().chain(&vectors.phrasing));
    std::fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(&numbers.flat_map(|number| number.to_le_bytes()).collect::<Vec<u8>>())?;
    draft.persist(file(folder, texts))?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn vectors_of(text: impl AsRef<str>) -> Vectors {
        let text = text.as_ref();
        let axis = |index| (0..WIDTH).map(|i| f32::from(i == index)).collect();
        Vectors { meaning: axis(text.len()), phrasing: axis(text.len() + 1) }
    }

    /// Checks the vectors, and returns the texts that had to be encoded.
    fn encoded(folder: &Path, groups: &[&[&str]]) -> Vec<String> {
        let groups: Vec<Vec<String>> = groups.iter().map(|texts| texts.iter().map(|&t| t.into()).collect()).collect();
        let mut asked = Vec::new();
        let got = vectors(folder, &groups, |texts| {
            asked = texts.to_vec();
            Ok(texts.iter().map(vectors_of).collect())
        });
        let wanted: Vec<Vec<Vectors>> = groups.iter().map(|texts| texts.iter().map(vectors_of).collect()).collect();
        assert_eq!(got.unwrap(), wanted);
        asked
    }

    #[test]
    fn only_what_changed_is_encoded_again() {
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(encoded(folder.path(), &[&["a", "bb"], &["ccc"]]), ["a", "bb", "ccc"]);
        assert!(encoded(folder.path(), &[&["a", "bb"], &["ccc"]]).is_empty());
        assert_eq!(encoded(folder.path(), &[&["dddd"], &["a", "bb"]]), ["dddd"]);
    }

    #[test]
    fn a_damaged_file_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        for damage in [vec![], vec![7; 100], vec![0; 8 * WIDTH], vec![0xff; 8 * WIDTH]] {
            std::fs::write(file(folder.path(), &["a".into()]), damage).unwrap();
            assert_eq!(encoded(folder.path(), &[&["a"]]), ["a"]);
            assert!(encoded(folder.path(), &[&["a"]]).is_empty());
        }
    }

    #[test]
    fn a_folder_that_cannot_be_made_is_no_error() {
        let in_the_way = tempfile::NamedTempFile::new().unwrap();
        assert_eq!(encoded(in_the_way.path(), &[&["a"], &["bb"]]), ["a", "bb"]);
    }
}
