//! The languages that have word lists, and which one a text is in.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::data;
use crate::words::{Word, words};

/// A language that the engine reads and speaks without a model. Stored as its ISO 639-1 code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Language {
    #[default]
    #[serde(rename = "en")]
    English,
    #[serde(rename = "de")]
    German,
    #[serde(rename = "es")]
    Spanish,
    #[serde(rename = "fr")]
    French,
    #[serde(rename = "it")]
    Italian,
    #[serde(rename = "pt")]
    Portuguese,
    #[serde(rename = "nl")]
    Dutch,
    #[serde(rename = "pl")]
    Polish,
    #[serde(rename = "sv")]
    Swedish,
    #[serde(rename = "da")]
    Danish,
}

impl Language {
    /// In the order that settles a tie: a lone "si" is Spanish rather than French, and "tak" Polish rather than Danish.
    pub const ALL: [Self; 10] = [
        Self::English,
        Self::German,
        Self::Spanish,
        Self::French,
        Self::Italian,
        Self::Portuguese,
        Self::Dutch,
        Self::Polish,
        Self::Swedish,
        Self::Danish,
    ];

    /// The language's name in English.
    pub fn name(self) -> &'static str {
        match self {
            Self::English => "English",
            Self::German => "German",
            Self::French => "French",
            Self::Spanish => "Spanish",
            Self::Italian => "Italian",
            Self::Portuguese => "Portuguese",
            Self::Dutch => "Dutch",
            Self::Polish => "Polish",
            Self::Swedish => "Swedish",
            Self::Danish => "Danish",
        }
    }
}

/// This many words settle the language; the rest of a long text is not looked up.
const SAMPLE: usize = 200;

const EVERYDAY_SECTIONS: [&str; 13] = [
    "yes",
    "yes_or_if",
    "approve",
    "no",
    "courtesy",
    "filler",
    "negation",
    "hedge",
    "ask",
    "request",
    "preposition",
    "common",
    "say",
];

/// Each everyday word, with one bit for each language that has it.
static VOCABULARY: LazyLock<HashMap<String, u16>> = LazyLock::new(|| {
    let mut vocabulary = HashMap::new();
    for language in Language::ALL {
        let lines = EVERYDAY_SECTIONS.iter().flat_map(|name| data::section(language, name));
        for word in lines.filter(|(_, line)| !line.contains('{')).flat_map(|(_, line)| words(line)) {
            if word.text.starts_with(char::is_alphabetic) {
                *vocabulary.entry(word.text.into_owned()).or_default() |= 1 << language as u16;
            }
        }
    }
    vocabulary
});

/// The language of `text`, only when its everyday words leave no doubt.
pub fn detect_language(text: &str) -> Option<Language> {
    let mut words = words(text);
    words.retain(|word| word.text.chars().all(char::is_alphabetic));
    words.truncate(SAMPLE);
    let scores = scores(&words);
    let language = best(|language| scores[language as usize]);
    let score = scores[language as usize];
    let others = Language::ALL.into_iter().filter(|&other| other != language);
    let lead = score - others.map(|other| scores[other as usize]).max().unwrap_or(0);
    // A narrow lead is enough only when nearly every word is accounted for.
    let sure = (lead >= 2 && score * 3 >= words.len()) || (lead == 1 && score >= 3 && score * 4 >= words.len() * 3);
    sure.then_some(language)
}

/// The likeliest language of `text`. Where words such as "tak" leave a tie, `context` decides.
pub(crate) fn likeliest(text: &[Word<'_>], context: &[Word<'_>]) -> Language {
    let (text, context) = (scores(text), scores(context));
    let expected = best(|language| context[language as usize]);
    best(|language| (text[language as usize], language == expected))
}

pub(crate) fn is_everyday(word: &Word<'_>) -> bool {
    VOCABULARY.contains_key(&*word.text)
}

fn scores(words: &[Word<'_>]) -> [usize; Language::ALL.len()] {
    let mut scores = [0; Language::ALL.len()];
    for bits in words.iter().take(SAMPLE).filter_map(|word| VOCABULARY.get(&*word.text)) {
        for (index, score) in scores.iter_mut().enumerate() {
            *score += usize::from(bits >> index & 1);
        }
    }
    scores
}

/// Of equals, the first in [`Language::ALL`].
fn best<K: Ord>(score: impl Fn(Language) -> K) -> Language {
    Language::ALL.into_iter().rev().max_by_key(|&language| score(language)).unwrap_or_default()
}
