//! "Did you mean".

const LONGEST_NAME: usize = 80;

/// The known name that `name` is most likely a slip for. Case, and `-`, `_` or a space between words, do not count.
pub fn closest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let squash = |name: &str| name.to_lowercase().replace(['-', '_', ' '], "");
    let name = squash(name);
    let allowed = (name.chars().count() / 3).clamp(1, 3);
    known
        .into_iter()
        .filter(|known| name.len().max(known.len()) <= LONGEST_NAME)
        .map(|known| (strsim::osa_distance(&name, &squash(known)), known))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, known)| known)
}

pub fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    closest(name, known).map(|known| format!("Did you mean `{known}`?"))
}
