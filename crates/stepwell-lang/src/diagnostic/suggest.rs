//! "Did you mean".

const LONGEST_NAME: usize = 80;

/// The known name that `name` is most likely a slip for. Case, and `-`, `_` or a space between words, do not count.
pub fn closest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let squash = |name: &str| name.to_lowercase().replace(['-', '_', ' '], "");
    let name = squash(name);
    let (allowed, ours) = ((name.chars().count() / 3).clamp(1, 3), letters(&name));
    // Each letter that only one of the two has takes an edit, and counting those is far cheaper than the distance.
    let may_be_near = |theirs: u64| (ours & !theirs).count_ones().max((theirs & !ours).count_ones()) <= allowed as u32;
    known
        .into_iter()
        .filter(|known| name.len().max(known.len()) <= LONGEST_NAME && may_be_near(letters(known)))
        .map(|known| (strsim::osa_distance(&name, &squash(known)), known))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, known)| known)
}

/// A bit for each of a to z and 0 to 9 that the name has.
fn letters(name: &str) -> u64 {
    name.chars().filter_map(|letter| letter.to_digit(36)).fold(0, |bits, place| bits | 1 << place)
}

pub fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    closest(name, known).map(|known| format!("Did you mean `{known}`?"))
}
