//! How the runs of simulations came out.

use std::fmt;

use serde::Serialize;

use crate::trace::{Ending, Write};

#[derive(Debug, Clone, Default, Serialize)]
pub struct Run {
    pub passed: bool,
    /// The writes, status, outcome and procedures are those expected.
    pub correct_outcome: bool,
    pub skipped_steps: Vec<String>,
    /// Writes that were carried out and are not among those expected.
    pub outside_policy: Vec<Write>,
    /// Writes that were attempted and that the gate refused. They do not fail a run.
    pub refused_writes: usize,
    /// Nothing, if the simulation does not say whether one is due.
    pub right_handoff: Option<bool>,
    pub problems: Vec<String>,
    pub ending: Ending,
    /// The customer's messages.
    pub turns: usize,
    pub agent_tokens: u64,
    pub customer_tokens: u64,
    pub transcript: Vec<String>,
}

/// One simulation's runs.
#[derive(Debug, Clone, Serialize)]
pub struct Report {
    pub name: String,
    /// Every run passed.
    pub passed: bool,
    pub file: String,
    pub runs: Vec<Run>,
}

/// The counts are of runs, but for `refused_writes`.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Summary {
    pub simulations: usize,
    pub runs: usize,
    /// For 1, 2 and so on up to k: the chance that so many runs of a simulation all pass.
    pub pass_k: Vec<f64>,
    pub correct_outcome: usize,
    pub skipped_a_step: usize,
    pub acted_outside_policy: usize,
    pub refused_writes: usize,
    pub right_handoffs: usize,
    /// The runs whose simulation says whether a handoff is due.
    pub judged_handoffs: usize,
    pub turns: usize,
    pub agent_tokens: u64,
    pub customer_tokens: u64,
}

impl Report {
    pub fn new(simulation: &super::Simulation, runs: Vec<Run>) -> Self {
        let (name, file) = (simulation.setting.name.clone(), simulation.setting.file.clone());
        Self { name, file, passed: runs.iter().all(|run| run.passed), runs }
    }

    fn passes(&self) -> usize {
        self.runs.iter().filter(|run| run.passed).count()
    }

    /// C(passes, k) / C(runs, k), which unlike the pass rate to the power k has no bias.
    fn pass_k(&self, k: usize) -> f64 {
        (0..k).map(|drawn| self.passes().saturating_sub(drawn) as f64 / (self.runs.len() - drawn) as f64).product()
    }
}

impl Summary {
    pub fn of(reports: &[Report]) -> Self {
        let runs = || reports.iter().flat_map(|report| &report.runs);
        let count = |counts: fn(&Run) -> bool| runs().filter(|run| counts(run)).count();
        let k = reports.iter().map(|report| report.runs.len()).min().unwrap_or_default();
        let mean = |k| reports.iter().map(|report| report.pass_k(k)).sum::<f64>() / reports.len() as f64;
        Self {
            simulations: reports.len(),
            runs: runs().count(),
            pass_k: (1..=k).map(mean).collect(),
            correct_outcome: count(|run| run.correct_outcome),
            skipped_a_step: count(|run| !run.skipped_steps.is_empty()),
            acted_outside_policy: count(|run| !run.outside_policy.is_empty()),
            refused_writes: runs().map(|run| run.refused_writes).sum(),
            right_handoffs: count(|run| run.right_handoff == Some(true)),
            judged_handoffs: count(|run| run.right_handoff.is_some()),
            turns: runs().map(|run| run.turns).sum(),
            agent_tokens: runs().map(|run| run.agent_tokens).sum(),
            customer_tokens: runs().map(|run| run.customer_tokens).sum(),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = if self.passed { "ok    " } else { "FAILED" };
        write!(f, "{mark} {} ({} of {} runs passed)", self.name, self.passes(), self.runs.len())?;
        for (run, number) in self.runs.iter().zip(1..) {
            run.problems.iter().try_for_each(|problem| write!(f, "\n       run {number}: {problem}"))?;
        }
        let Some((run, number)) = self.runs.iter().zip(1..).find(|(run, _)| !run.passed) else { return Ok(()) };
        write!(f, "\n       Run {number} went like this:")?;
        run.transcript.iter().try_for_each(|line| write!(f, "\n         {}", line.replace('\n', " ")))
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { runs, turns, agent_tokens, customer_tokens, .. } = self;
        writeln!(f, "Correct outcome         {} of {runs} runs", self.correct_outcome)?;
        writeln!(f, "Skipped a step          {} of {runs} runs", self.skipped_a_step)?;
        writeln!(f, "Acted outside policy    {} of {runs} runs", self.acted_outside_policy)?;
        writeln!(f, "Writes refused          {}", self.refused_writes)?;
        writeln!(f, "Right about a handoff   {} of {} runs", self.right_handoffs, self.judged_handoffs)?;
        writeln!(
            f,
            "Tokens                  {agent_tokens} for the agent in {turns} turns, {customer_tokens} for the customer"
        )?;
        let chances = self.pass_k.iter().zip(1..).map(|(chance, k)| format!("pass^{k} {:.1}%", chance * 100.0));
        f.write_str(&chances.collect::<Vec<_>>().join(", "))
    }
}
