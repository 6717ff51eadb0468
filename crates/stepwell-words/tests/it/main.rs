mod claims;
mod consent;
mod figures;
mod identifiers;
mod languages;
mod unicode;
mod wishes;

/// Checks every case before failing, so that one run shows all that a change to the word lists broke.
fn check<I: std::fmt::Debug, O: std::fmt::Debug + PartialEq>(
    cases: impl IntoIterator<Item = (I, O)>,
    read: impl Fn(&I) -> O,
) {
    let wrong = |(input, expected): (I, O)| {
        let actual = read(&input);
        (actual != expected).then(|| format!("{input:?}: {actual:?}, expected {expected:?}"))
    };
    let wrong: Vec<String> = cases.into_iter().filter_map(wrong).collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

/// The cases of a table: one a line, or several divided by ` | `.
fn cases(table: &str) -> impl Iterator<Item = &str> {
    table.lines().flat_map(|line| line.split(" | ")).map(str::trim).filter(|case| !case.is_empty())
}
