//! The `messages` of a request, reduced to who said what.

use serde::Deserialize;
use serde_json::{Value, json};
use stepwell_rules::one_or_many;

use crate::text::digest;

/// So many digits may be a card's number, which must not be recoverable from a digest.
const CARD_DIGITS: usize = 13;
const DIGITS_KEPT: usize = 4;
/// In words. It is minutes of speech.
const LONGEST_START: usize = 500;

/// One of OpenAI's messages.
#[derive(Debug, Deserialize)]
pub struct ChatMessage {
    role: String,
    /// Text, a list of parts, or nothing.
    #[serde(default)]
    content: Value,
}

/// All that one side said before the other spoke.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Utterance {
    pub text: String,
    pub attachments: Vec<Value>,
}

/// Only the user's and the assistant's words. Prompts, tools and their results are left out.
#[derive(Debug, Default)]
pub struct History {
    /// Each earlier utterance of the user, with what the assistant had said before it.
    pub(super) earlier: Vec<(Utterance, Utterance)>,
    /// What the assistant has said since.
    pub(super) heard: Utterance,
    /// What the user says to that. It is empty if the assistant spoke last.
    pub latest: Utterance,
}

impl History {
    pub fn of(messages: &[ChatMessage]) -> Self {
        let mut history = Self::default();
        for message in messages {
            let said = Utterance::of(&message.content);
            match message.role.as_str() {
                _ if said.is_empty() => {}
                "user" => history.latest.add(said),
                "assistant" if history.latest.is_empty() => history.heard.add(said),
                "assistant" => {
                    let before = std::mem::replace(&mut history.heard, said);
                    history.earlier.push((before, std::mem::take(&mut history.latest)));
                }
                _ => {}
            }
        }
        history
    }

    /// Digests are stored, and a private number is short enough to be found from its digest by trying.
    pub(super) fn mask(&mut self, mask: impl Fn(&str) -> String) {
        let earlier = self.earlier.iter_mut().flat_map(|(heard, said)| [heard, said]);
        earlier.chain([&mut self.heard, &mut self.latest]).for_each(|it| it.text = mask(&it.text));
    }

    /// Stands for everything before the latest utterance. Empty if there is nothing.
    pub(super) fn context(&self) -> String {
        if self.earlier.is_empty() && self.heard.is_empty() {
            return String::new();
        }
        let earlier = self.earlier.iter().flat_map(|(heard, said)| [heard, said]);
        digest(earlier.chain([&self.heard]).map(Utterance::digest))
    }

    /// How many of the utterances just before the latest have this digest.
    pub(super) fn repeats_of(&self, digest: &str) -> usize {
        self.earlier.iter().rev().take_while(|(_, said)| said.digest() == digest).count()
    }

    /// Whether the assistant's last turn holds these words.
    pub(super) fn has_heard(&self, text: &str) -> bool {
        let spaced = |text: &str| words(text).fold(" ".to_owned(), |all, (_, word)| all + &word + " ");
        !self.heard.is_empty() && spaced(&self.heard.text).contains(&spaced(text))
    }
}

impl Utterance {
    fn of(content: &Value) -> Self {
        let mut said = Self::default();
        for part in one_or_many(content) {
            let text = part.as_str().or(part["text"].as_str()).unwrap_or_default().trim().to_owned();
            let image = part["image_url"]["url"].as_str().or(part["image_url"].as_str());
            let attachments = image.map(|url| json!({"type": "image", "url": url})).into_iter().collect();
            said.add(Self { text, attachments });
        }
        said
    }

    fn add(&mut self, more: Self) {
        if !self.text.is_empty() && !more.text.is_empty() {
            self.text.push(' ');
        }
        self.text.push_str(&more.text);
        self.attachments.extend(more.attachments);
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && self.attachments.is_empty()
    }

    /// Its words and its attachments.
    pub(super) fn size(&self) -> (usize, usize) {
        (words(&self.text).count(), self.attachments.len())
    }

    /// The first so many words and attachments, and the rest.
    pub(super) fn split(&self, (word, attachment): (usize, usize)) -> (Self, Self) {
        let texts = self.text.split_at(words(&self.text).nth(word).map_or(self.text.len(), |(start, _)| start));
        let attached = self.attachments.split_at(attachment.min(self.attachments.len()));
        let part = |text: &str, attachments: &[Value]| Self { text: text.into(), attachments: attachments.into() };
        (part(texts.0, attached.0), part(texts.1, attached.1))
    }

    pub(super) fn is_start_of(&self, longer: &Self) -> bool {
        longer.size() > self.size() && longer.split(self.size()).0.digest() == self.digest()
    }

    /// The digest of its first word, of its first two, and so on. Digits count only by their place: from one start to the
    /// next, a card's number could otherwise be guessed a word at a time.
    pub(super) fn digests_of_starts(&self) -> Vec<String> {
        let chain = |earlier: &mut String, (_, word): (usize, String)| {
            *earlier = digest([std::mem::take(earlier), word.replace(|c: char| c.is_ascii_digit(), "0")]);
            Some(earlier.clone())
        };
        words(&self.text).take(LONGEST_START).scan(String::new(), chain).collect()
    }

    /// The same whatever the case and punctuation, which transcribers revise.
    pub(super) fn digest(&self) -> String {
        let digits = self.text.chars().filter(char::is_ascii_digit).count();
        let mut to_hide = if digits >= CARD_DIGITS { digits - DIGITS_KEPT } else { 0 };
        let mut hide = |c: char| match c.is_ascii_digit() && to_hide > 0 {
            true => {
                to_hide -= 1;
                '0'
            }
            false => c,
        };
        let words = words(&self.text).map(|(_, word)| word.chars().map(&mut hide).collect());
        digest(words.chain(self.attachments.iter().map(Value::to_string)))
    }
}

/// Each word in lower case, with where it starts. An emoji is a word.
fn words(text: &str) -> impl Iterator<Item = (usize, String)> {
    let is_gap = |c: char| c.is_whitespace() || c.is_ascii_punctuation() || "…‘’“”–—¿¡。，？！".contains(c);
    let mut end = 0;
    text.split_inclusive(is_gap).filter_map(move |piece| {
        end += piece.len();
        let word = piece.trim_end_matches(is_gap);
        (!word.is_empty()).then(|| (end - piece.len(), word.to_lowercase()))
    })
}
