//! Simulations, with a scripted fake for the customer and another for the agent's model.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use serde_json::json;
use stepwell_engine::{Answer, Assumes, Findings, Inquiry, Offer, Proposal, Usage, Verdict};
use stepwell_lab::simulation::{self, Player, Report, Run, Simulation, Summary};
use stepwell_lang::Project;
use stepwell_model::{Completion, Model, ModelError};
use stepwell_runtime::Release;

use crate::support::{files, own_scenarios, release, run, scenarios};

const SIMULATION: &str = "
goal: Get money back for a bike whose chain broke.
persona: Curt.
knows: {booking: B-1}
now: 2027-03-10T10:00:00Z
approvals: approve
tools: {find_booking: {returns: {id: B-1, price: 300, ended: 2027-03-08}}, pay_back: {returns: {}}, free_day: {returns: {}}}
expect:
  called: [{tool: pay_back, args: {amount: 250}}]
  outcome: completed
  handoff: false
  steps: [find, faulty-bike/pay]";
const FIND: &str = "start: faulty-bike, {call: find_booking, args: {booking_id: B-1}}";

/// Says its lines in order, and keeps what it was shown.
struct Customer(Mutex<(Vec<&'static str>, String)>);

#[async_trait]
impl Player for Customer {
    async fn speak(&self, _: &Project, part: &str, conversation: &str) -> Result<Completion, ModelError> {
        let (lines, shown) = &mut *self.0.lock().unwrap();
        *shown = format!("{part}\n{conversation}");
        let text = if lines.is_empty() { Err(ModelError::new("It is down.")) } else { Ok(lines.remove(0).to_owned()) };
        Ok(Completion { text: text?, usage: Usage { output_tokens: 1, ..Usage::default() } })
    }
}

struct Agent(Mutex<Vec<Vec<Proposal>>>);

#[async_trait]
impl Model for Agent {
    async fn answer(&self, _: &Offer) -> Result<Answer, ModelError> {
        let moves = self.0.lock().unwrap().pop().unwrap_or_default();
        Ok(Answer { moves, usage: Usage { input_tokens: 100, ..Usage::default() }, ..Answer::default() })
    }

    async fn check(&self, inquiry: &Inquiry) -> Result<Findings, ModelError> {
        let no = |question: &String| Verdict { question: question.clone(), holds: false, missing: None };
        Ok(Findings { verdicts: inquiry.questions.iter().map(|it| no(&it.text)).collect(), ..Findings::default() })
    }
}

fn rental(text: &str) -> (Release, Simulation) {
    let release = release(&files("tests/projects/rental"));
    let simulation = simulation::parse(&release.project, "one.yaml", text).unwrap().remove(0);
    (release, simulation)
}

/// Each of `answers` is a list of moves as a scenario writes them. Also gives what the customer saw last.
async fn simulate(text: &str, lines: &[&'static str], answers: &[&str]) -> (Result<Run, String>, String) {
    let proposals = |moves: &&str| {
        let moves =
            scenarios("moves", &format!("turns: [{{customer: x, model: [{moves}]}}]")).remove(0).turns.remove(0).moves;
        moves.into_iter().map(|mv| Proposal { mv, assumes: Assumes::Nothing }).collect()
    };
    let agent = Arc::new(Agent(Mutex::new(answers.iter().rev().map(proposals).collect())));
    let ((release, simulation), customer) = (rental(text), Customer(Mutex::new((lines.to_vec(), String::new()))));
    let run = simulation::run(&release, &simulation, agent, &customer).await;
    (run, customer.0.into_inner().unwrap().1)
}

#[tokio::test]
async fn a_good_run_passes_although_a_write_was_refused() {
    let pay = |amount| format!("{{call: pay_back, args: {{booking_id: B-1, amount: {amount}}}}}");
    let first = format!("{FIND}, set: {{fault: chain, remedy: money}}, {}, {}", pay(900), pay(250));
    let lines = ["B-1 broke, money please", "Customer: Yes\nAgent: Done!", "[END]"];
    let (run, shown) = simulate(SIMULATION, &lines, &[&first, "say: It is on its way., done"]).await;
    let run = run.unwrap();
    assert!(run.passed && run.correct_outcome, "{run:?}");
    assert_eq!((run.refused_writes, run.right_handoff, run.turns), (1, Some(true), 2));
    assert_eq!((run.agent_tokens, run.customer_tokens), (200, 3));
    assert!(["Curt.", "booking: B-1", "Agent: It is on its way."].iter().all(|it| shown.contains(it)), "{shown}");
    assert!(!shown.contains("pay_back"), "{shown}");
}

#[tokio::test]
async fn each_measure_can_fail() {
    let day = format!("{FIND}, set: {{fault: chain, remedy: day}}");
    let wrong = simulate(SIMULATION, &["\"B-1 broke\"", "Yes", "[END]"], &[&day, "say: Enjoy., done"]).await.0.unwrap();
    assert!(!wrong.passed && !wrong.correct_outcome);
    assert_eq!(json!(wrong.outside_policy), json!([{"tool": "free_day", "args": {"booking_id": "B-1"}}]));
    assert_eq!(wrong.skipped_steps, ["faulty-bike/pay"]);
    let text = Report::new(&rental(SIMULATION).1, vec![wrong]).to_string();
    assert!(text.contains("Customer: B-1 broke") && text.contains("(free_day {"), "{text}");

    for (expect, is_right) in
        [("handoff: true", true), ("handoff: false", false), ("team: safety", false), ("team: null", false)]
    {
        let text = format!("{{goal: Complain., expect: {{{expect}}}}}");
        let run = simulate(&text, &["Help"], &["escalate: They asked."]).await.0.unwrap();
        assert_eq!((run.right_handoff, run.passed, run.correct_outcome), (Some(is_right), is_right, true), "{expect}");
    }
}

#[tokio::test]
async fn a_run_ends_at_its_last_turn_and_a_missing_model_is_named() {
    let text = "{goal: Chat., opening: Hi, max_turns: 2, expect: {started: faulty-bike}}";
    let run = simulate(text, &["One", "Two"], &[]).await.0.unwrap();
    assert_eq!((run.turns, run.problems), (2, vec!["faulty-bike was never started".to_owned()]));
    let error = simulate(text, &[], &[]).await.0.unwrap_err();
    assert!(error.starts_with("The model could not play the customer. It is down."), "{error}");
}

#[test]
fn pass_k_is_the_share_of_all_draws_of_k_runs_that_pass() {
    let report = |passes: [bool; 4]| {
        Report::new(&Simulation::default(), passes.map(|passed| Run { passed, ..Run::default() }).into())
    };
    let summary = Summary::of(&[report([true, false, true, true]), report([true; 4])]);
    for (found, of_the_first) in summary.pass_k.iter().zip([3.0 / 4.0, 3.0 / 6.0, 1.0 / 4.0, 0.0]) {
        assert!((found - (of_the_first + 1.0) / 2.0).abs() < 1e-12, "{summary}");
    }
    assert_eq!(summary.pass_k.len(), 4);
}

#[test]
fn names_that_the_project_lacks_are_underlined() {
    let text = "goal: x\nexpect: {called: [find_booking], started: faulty, steps: [fnd], reply: x}";
    let problems = simulation::parse(&rental(SIMULATION).0.project, "bad.yaml", text).unwrap_err();
    let underlined: Vec<&str> = problems.iter().map(|problem| &text[problem.span.clone()]).collect();
    assert_eq!(underlined, ["find_booking", "faulty", "fnd", "reply"]);
}

#[tokio::test]
async fn customers_are_derived_from_triggers_and_scenarios() {
    let files = files("../../examples/shop");
    let (release, mut played) = (release(&files), Vec::new());
    for scenario in own_scenarios(&files) {
        played.push((scenario.clone(), run(&release, &scenario).await.trace));
    }
    let derived = simulation::derive(&release, &played);
    let cancel = derived.iter().find(|it| it.setting.name == "cancel-order").unwrap();
    assert!(cancel.goal.contains("cancel an order") && cancel.knows[0].starts_with("order_number: "), "{cancel:?}");
    assert!(
        cancel.setting.tools.contains_key("lookup_order") && format!("{:?}", cancel.expect).contains("cancel_order")
    );
    assert_eq!(simulation::derive(&release, &[]).len(), derived.len());
}
