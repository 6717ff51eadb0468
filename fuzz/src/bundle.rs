//! Several files as one text, so that a change can fall in any of them.

use stepwell_lang::Sources;

/// Begins a file, and is followed by its path.
const MARK: char = '\u{c}';

pub fn pack(sources: &Sources) -> String {
    sources.iter().map(|(path, text)| format!("{MARK}{path}\n{text}")).collect()
}

pub fn unpack(bundle: &str) -> Sources {
    let files = bundle.split(MARK).filter_map(|file| file.split_once('\n'));
    files.map(|(path, text)| (path.to_owned(), text.to_owned())).collect()
}
