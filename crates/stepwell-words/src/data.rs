//! Reads the word lists in `data/`.

use crate::Language;

/// The lines of one `[section]` as (value, text). The value is what stands before ` = `, or empty.
pub(crate) fn section(language: Language, name: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    file(language)
        .lines()
        .skip_while(move |line| line.strip_prefix('[').and_then(|line| line.strip_suffix(']')) != Some(name))
        .skip(1)
        .take_while(|line| !line.starts_with('['))
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(|line| line.split_once(" = ").unwrap_or(("", line)))
}

fn file(language: Language) -> &'static str {
    match language {
        Language::English => include_str!("../data/en.txt"),
        Language::German => include_str!("../data/de.txt"),
        Language::French => include_str!("../data/fr.txt"),
        Language::Spanish => include_str!("../data/es.txt"),
        Language::Italian => include_str!("../data/it.txt"),
        Language::Portuguese => include_str!("../data/pt.txt"),
        Language::Dutch => include_str!("../data/nl.txt"),
        Language::Polish => include_str!("../data/pl.txt"),
        Language::Swedish => include_str!("../data/sv.txt"),
        Language::Danish => include_str!("../data/da.txt"),
    }
}
