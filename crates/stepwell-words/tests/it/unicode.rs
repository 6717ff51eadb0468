use std::borrow::Cow;

use stepwell_words::*;

const PIECES: [&str; 36] = [
    "yes",
    "no",
    "si",
    "if",
    "refunded",
    "I've",
    "human",
    "order",
    "USD",
    "zł",
    "$",
    "€",
    "#",
    "%",
    "1",
    "000",
    "1,234.50",
    "79228162514264337593543950335",
    "0.0000000000000000000000000001",
    ".",
    ",",
    ",-",
    "-",
    "?",
    "[",
    " ",
    " ",
    "\n",
    "'",
    "\u{a0}",
    "\u{301}",
    "\u{200d}",
    "İ",
    "½",
    "ﷺ",
    "👍",
];

fn text(random: &mut fastrand::Rng) -> String {
    let piece = |_| match random.u8(..8) {
        0 => random.char(..).to_string(),
        1 => random.char(..'\u{3000}').to_string(),
        _ => PIECES[random.usize(..PIECES.len())].to_owned(),
    };
    (0..12).map(piece).collect()
}

#[test]
fn any_text_is_read_and_backs_itself() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..4_000 {
        let (a, b) = (text(&mut random), text(&mut random));
        let _ = (read_consent(&a, &b), claims(&a), names_action(&a, &b), detect_language(&a), numbers(&a));
        let _ = (asks_for_person(&a), gives_up(&a), occurs(&a, &b));
        let figures = Figures::of(&a);
        let _ = figures.unbacked([Cow::from(&b)].into_iter());

        assert_eq!(figures.unbacked([Cow::from(&a)].into_iter()), [""; 0], "{a:?}");
        assert_eq!(occurs(&a, &format!("{b} {a} {b}")), !identifier_key(&a).is_empty(), "{a:?} in {b:?}");
        assert_eq!(read_consent(&format!("yes, but {a}"), &b), Consent::Unclear, "{a:?}");
    }
}
