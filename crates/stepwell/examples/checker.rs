//! Measures how often the embedded checker calls an unfinished step done:
//! `cargo run --release --example checker benchmarks/live/checker.jsonl`.

#[path = "../src/local.rs"]
mod local;
#[path = "../src/routing.rs"]
#[allow(dead_code, reason = "the checker never routes")]
mod routing;

use std::sync::Arc;

use anyhow::Context;
use serde::Deserialize;
use stepwell_engine::{Inquiry, Line, Question, QuestionKind, Speaker};
use stepwell_lang::{ModelSettings, Project, Provider};
use stepwell_model::{Model, Models};

#[derive(Deserialize)]
struct Case {
    criterion: String,
    done: bool,
    lines: Vec<Said>,
}

#[derive(Deserialize)]
struct Said {
    by: String,
    text: String,
}

fn inquiry(case: &Case) -> Inquiry {
    let mut project = Project::default();
    project.settings.agent_model = Some(ModelSettings { provider: Some(Provider::Embedded), ..Default::default() });
    let line = |(said, seq): (&Said, u64)| {
        let speaker = if said.by == "agent" { Speaker::Agent } else { Speaker::Customer };
        Line { seq, speaker, text: said.text.as_str().into(), attachments: 0 }
    };
    Inquiry {
        project: Arc::new(project),
        questions: vec![Question { kind: QuestionKind::Completion, text: case.criterion.clone() }],
        messages: case.lines.iter().zip(1..).map(line).collect(),
        ..Inquiry::default()
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let path = std::env::args().nth(1).context("Name a file of cases, such as benchmarks/live/checker.jsonl.")?;
    let models = Models::new(Arc::new(local::ThisMachine::default()));
    // By label, and then by verdict.
    let mut counts = [[0; 2]; 2];
    for line in std::fs::read_to_string(&path).with_context(|| format!("{path} cannot be read."))?.lines() {
        let case: Case = serde_json::from_str(line)?;
        let is_done = models.check(&inquiry(&case)).await?.verdicts.iter().any(|verdict| verdict.holds);
        counts[usize::from(case.done)][usize::from(is_done)] += 1;
        if is_done != case.done {
            println!("wrong: {line}");
        }
    }
    let [[left_open, falsely_done], [missed, found]] = counts;
    println!("Called done though unfinished: {falsely_done} of {}", left_open + falsely_done);
    println!("Left open though finished: {missed} of {}", missed + found);
    Ok(())
}
