//! libFuzzer's entry. `fuzz/run` builds and starts it, in a folder of the target's own.

#![no_main]

use std::{env, fs, io, sync::LazyLock};

use stepwell_fuzz::{TARGETS, Target, dictionary};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("STEPWELL_FUZZ").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).unwrap_or_else(|| {
        eprintln!("Name one of these targets: {}", TARGETS.map(|target| target.name).join(" "));
        std::process::exit(2)
    })
});

fn write_seeds() -> io::Result<()> {
    fs::create_dir_all("corpus")?;
    for (number, seed) in (TARGET.seeds)().iter().enumerate() {
        fs::write(format!("corpus/seed-{number}"), seed)?;
    }
    let escaped = |word: &String| word.bytes().map(|byte| format!("\\x{byte:02x}")).collect::<String>();
    fs::write("dictionary", dictionary().iter().map(|word| format!("\"{}\"\n", escaped(word))).collect::<String>())
}

libfuzzer_sys::fuzz_target!(
    init: if let Err(error) = write_seeds() {
        eprintln!("The seeds could not be written: {error}");
    },
    |bytes: &[u8]| {
        (TARGET.run)(&String::from_utf8_lossy(bytes));
    }
);
