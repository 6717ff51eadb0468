//! A seeded sample of what `fuzz/run` tries.

use std::panic::catch_unwind;

use fastrand::Rng;
use stepwell_fuzz::{TARGETS, dictionary};

const TRIES: u64 = 150;

fn mangle(seed: &str, words: &[String], random: &mut Rng) -> String {
    let mut text = seed.to_owned();
    for _ in 0..random.usize(1..4) {
        let mut part = || {
            let start = text.floor_char_boundary(random.usize(..=text.len()));
            start..text.floor_char_boundary(start + random.usize(..12) * random.usize(..2))
        };
        let (replaced, copied) = (part(), text[part()].to_owned());
        text.replace_range(replaced, if random.bool() { &copied } else { &words[random.usize(..words.len())] });
    }
    text
}

#[test]
fn no_mangled_example_breaks_a_parser() {
    let words = dictionary();
    for target in TARGETS {
        let (seeds, mut accepted) = ((target.seeds)(), 0);
        for number in 0..TRIES {
            let random = &mut Rng::with_seed(number);
            let text = mangle(random.choice(&seeds).unwrap(), &words, random);
            accepted += u64::from(catch_unwind(|| (target.run)(&text)).unwrap_or_else(|_| panic!("{text:?}")));
        }
        assert!(accepted >= 3, "{}: only {accepted} texts got past the parser", target.name);
    }
}
