//! From text to the word stems that say what it is about.

use std::collections::HashSet;

use rust_stemmers::{Algorithm, Stemmer};

const LANGUAGES: [(&str, Algorithm); 11] = [
    ("da", Algorithm::Danish),
    ("de", Algorithm::German),
    ("es", Algorithm::Spanish),
    ("fi", Algorithm::Finnish),
    ("fr", Algorithm::French),
    ("it", Algorithm::Italian),
    ("nl", Algorithm::Dutch),
    ("no", Algorithm::Norwegian),
    ("pt", Algorithm::Portuguese),
    ("sv", Algorithm::Swedish),
    // Last, so that it wins a tie.
    ("en", Algorithm::English),
];

/// Words that frame a question without being its subject, which lists made from prose leave in.
const SMALL_TALK: &str = "actually also anyone anything ask cannot could curious dear even ever get go going got hello \
    hey hi im know let like long many may maybe might much must need ok okay please possible question really someone \
    something sorry still take takes tell thank thanks us want wanted way whats wonder wondered wondering would yes yet";
/// This many words settle the language.
const SAMPLE: usize = 2000;

pub(super) struct Analyzer {
    stemmer: Stemmer,
    stop_words: HashSet<&'static str>,
}

impl Analyzer {
    /// For the language whose stop words are commonest in `texts`.
    pub(super) fn fitting<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let sample: Vec<String> = texts.flat_map(words).take(SAMPLE).map(str::to_lowercase).collect();
        let candidates = LANGUAGES.map(|(code, algorithm)| {
            (algorithm, stop_words::lookup(code).unwrap_or_default().iter().copied().collect::<HashSet<_>>())
        });
        let hits = |stop_words: &HashSet<&str>| sample.iter().filter(|word| stop_words.contains(word.as_str())).count();
        let best = candidates.into_iter().max_by_key(|(_, stop_words)| hits(stop_words));
        let (algorithm, mut stop_words) = best.unwrap_or((Algorithm::English, HashSet::new()));
        if algorithm == Algorithm::English {
            stop_words.extend(SMALL_TALK.split_whitespace());
        }
        Self { stemmer: Stemmer::create(algorithm), stop_words }
    }

    /// None for a word that says nothing about the subject.
    pub(super) fn stem(&self, word: &str) -> Option<String> {
        let word = word.to_lowercase();
        (!self.stop_words.contains(word.as_str())).then(|| self.stemmer.stem(&word).into_owned())
    }
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
}
