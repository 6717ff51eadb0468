//! What must hold for any text that a parser is given. `fuzz/run` searches for text that breaks it, and the tests try
//! a seeded sample.

#![expect(clippy::unwrap_used, clippy::panic, reason = "a panic is how a target reports a fault")]

mod bundle;
mod editing;
mod foreign;
mod projects;
mod rules;
mod seeds;
mod words;

pub use seeds::dictionary;

pub struct Target {
    pub name: &'static str,
    /// Panics at a fault. True if the text was accepted, and so reached what lies behind the parser.
    pub run: fn(&str) -> bool,
    pub seeds: fn() -> Vec<String>,
}

pub const TARGETS: [Target; 11] = [
    Target { name: "flows", run: projects::compile_all, seeds: seeds::flows },
    Target { name: "plain", run: projects::compile_all, seeds: seeds::plain },
    Target { name: "prompts", run: projects::compile_all, seeds: seeds::prompts },
    Target { name: "definitions", run: projects::compile_all, seeds: seeds::definitions },
    Target { name: "rules", run: rules::evaluate, seeds: seeds::rules },
    Target { name: "blocks", run: editing::round_trip, seeds: seeds::files },
    Target { name: "drafts", run: editing::draft_and_annotate, seeds: seeds::prose },
    Target { name: "words", run: words::read, seeds: seeds::talk },
    Target { name: "openapi", run: foreign::import, seeds: seeds::openapi },
    Target { name: "transcripts", run: foreign::audit, seeds: seeds::transcripts },
    Target { name: "scenarios", run: projects::read_scenarios, seeds: seeds::scenarios },
];
