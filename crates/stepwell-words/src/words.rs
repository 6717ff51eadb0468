//! The tokenizer: text to folded words, each with the punctuation that follows it.

use std::borrow::Cow;

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// The strongest punctuation between a word and the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gap {
    None,
    /// Ends a clause: a comma, colon, dash or bracket.
    Pause,
    /// Ends a sentence, a line or the text.
    Stop,
    Question,
}

/// A run of letters and digits, or one emoji.
#[derive(Debug)]
pub(crate) struct Word<'a> {
    /// In lower case, without accents or apostrophes.
    pub text: Cow<'a, str>,
    pub written: &'a str,
    pub gap: Gap,
}

pub(crate) fn words(text: &str) -> Vec<Word<'_>> {
    let mut words = Vec::new();
    let mut rest = text.trim_start_matches(|c| !starts_word(c));
    while !rest.is_empty() {
        let (written, after) = rest.split_at(word_length(rest));
        rest = after.trim_start_matches(|c| !starts_word(c));
        let gap = gap(&after[..after.len() - rest.len()]);
        words.push(Word { text: fold(written), written, gap: if rest.is_empty() { gap.max(Gap::Stop) } else { gap } });
    }
    words
}

/// Hands `keep` the letters and digits that `c` stands for, in lower case and without accents.
pub(crate) fn fold_char(c: char, mut keep: impl FnMut(char)) {
    if c.is_ascii_alphanumeric() {
        return keep(c.to_ascii_lowercase());
    }
    if !is_letter_or_digit(c) {
        return;
    }
    decompose_compatible(c, |part| {
        for lower in part.to_lowercase().filter(|&lower| is_letter_or_digit(lower)) {
            match lower {
                'ß' => "ss".chars().for_each(&mut keep),
                'æ' => "ae".chars().for_each(&mut keep),
                'œ' => "oe".chars().for_each(&mut keep),
                'ø' => keep('o'),
                'ł' => keep('l'),
                other => keep(other),
            }
        }
    });
}

/// Accents typed as characters of their own, soft hyphens and zero-width characters: none of them ends a word.
pub(crate) fn is_invisible(c: char) -> bool {
    !c.is_ascii() && (is_combining_mark(c) || matches!(c, '\u{ad}' | '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}'))
}

fn fold(written: &str) -> Cow<'_, str> {
    if written.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit()) || written.starts_with(is_emoji) {
        return Cow::Borrowed(written);
    }
    let mut folded = String::with_capacity(written.len());
    for c in written.chars() {
        match c {
            '.' | ',' => folded.push(c),
            _ => fold_char(c, |part| folded.push(part)),
        }
    }
    Cow::Owned(folded)
}

fn is_letter_or_digit(c: char) -> bool {
    c.is_alphanumeric() && !is_invisible(c) && !is_apostrophe(c)
}

fn is_apostrophe(c: char) -> bool {
    matches!(c, '\'' | '’' | '‘' | '`' | '´' | 'ʼ')
}

fn is_emoji(c: char) -> bool {
    let skin_tone = matches!(c, '\u{1f3fb}'..='\u{1f3ff}');
    matches!(c, '\u{2300}'..='\u{23ff}' | '\u{2600}'..='\u{27bf}' | '\u{1f000}'..='\u{1faff}') && !skin_tone
}

fn starts_word(c: char) -> bool {
    is_letter_or_digit(c) || is_emoji(c)
}

/// "that's" and "1,234.50" are one word each.
fn word_length(text: &str) -> usize {
    let mut chars = text.char_indices().peekable();
    let Some((_, mut last)) = chars.next() else { return 0 };
    if is_emoji(last) {
        return last.len_utf8();
    }
    while let Some((at, c)) = chars.next() {
        let next = chars.peek().map_or(' ', |&(_, next)| next);
        let joins = match c {
            '.' | ',' => last.is_ascii_digit() && next.is_ascii_digit(),
            _ if is_apostrophe(c) => last.is_alphabetic() && next.is_alphabetic(),
            _ => is_letter_or_digit(c) || is_invisible(c),
        };
        if !joins {
            return at;
        }
        last = c;
    }
    text.len()
}

fn gap(between: &str) -> Gap {
    let strength = |c| match c {
        '?' | '？' | '؟' | '⁉' | '⁇' | '‽' => Gap::Question,
        '.' | '!' | ';' | '\n' | '…' | '。' | '！' | '¿' => Gap::Stop,
        ',' | ':' | '(' | ')' | '—' | '–' | '，' => Gap::Pause,
        '-' if between.len() > 1 => Gap::Pause,
        _ => Gap::None,
    };
    between.chars().map(strength).max().unwrap_or(Gap::None)
}
