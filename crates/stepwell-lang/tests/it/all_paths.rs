//! The proofs of small random projects, against a plain walk of every state that a run can be in.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use fastrand::Rng;
use stepwell_lang::*;

use crate::support::*;

const WRITES: [&str; 2] = ["send_mechanic", "credit_ride"];
const CONSENTS: [&str; 2] = ["the customer's yes", "staff approval"];
const PROCEDURES: usize = 3;

/// `run` goes only to later procedures, so that the walk ends. `switch` and `goto` go anywhere.
fn step(random: &mut Rng, procedure: usize, is_nested: bool) -> String {
    let inner = |random: &mut Rng| if is_nested { "say: Hi".to_owned() } else { step(random, procedure, true) };
    let rule = format!("{{rule: channel == 'c{}'}}", random.usize(..2));
    let failing = match random.usize(..13) {
        0 | 1 => return format!("decide: [{{if: {rule}, then: [{{{}}}]}}]", inner(random)),
        2 if is_nested => return format!("goto: s{}", random.usize(..4)),
        3 if is_nested => return "end: true".into(),
        4 if is_nested => return format!("switch: p{}", random.usize(..PROCEDURES)),
        2 => "call: find_ride".into(),
        3 => format!("checkpoint: {{gate: {rule}}}"),
        5..=7 if procedure + 1 < PROCEDURES => format!("run: p{}", random.usize(procedure + 1..PROCEDURES)),
        4..=9 => format!("checkpoint: {}", random.choice(["customer", "customer", "approval", "both"]).unwrap()),
        _ => format!("call: {}", random.choice(WRITES).unwrap()),
    };
    if random.usize(..4) == 0 { format!("{failing}, otherwise: [{{{}}}]", inner(random)) } else { failing }
}

type At = (ProcedureId, StepId);

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Run {
    stack: Vec<At>,
    known: BTreeSet<String>,
    /// The checkpoints that ask the customer and staff.
    armed: [Option<At>; 2],
    covered: BTreeMap<At, [Option<At>; 2]>,
}

struct Walk<'a> {
    project: &'a Project,
    open: Vec<Run>,
    /// For each writing step, what every call so far has had.
    always: BTreeMap<At, BTreeSet<String>>,
}

impl<'a> Walk<'a> {
    fn step(&self, at: &At) -> &'a Step {
        &self.project.procedures[&at.0].steps[&at.1]
    }

    fn start(&mut self, mut run: Run, id: &ProcedureId) {
        run.known.remove(&format!("a completed {id}"));
        run.stack.push((id.clone(), StepId::default()));
        self.go(run, &self.project.procedures[id].entry);
    }

    fn go(&mut self, mut run: Run, next: &Next) {
        let (id, _) = run.stack.pop().unwrap();
        match (next, run.stack.last().map(|caller| self.step(caller))) {
            (Next::Step(step) | Next::NextItem(step), _) => {
                run.stack.push((id, step.clone()));
                self.open.push(run);
            }
            (_, None) => {}
            (Next::Finish(Ending::Failed), Some(caller)) => self.fail(run, caller),
            (Next::Finish(ending), Some(caller)) => {
                run.known.extend((*ending == Ending::Completed).then(|| format!("a completed {id}")));
                self.go(run, &caller.next);
            }
        }
    }

    fn fail(&mut self, run: Run, step: &Step) {
        self.go(run, step.otherwise.as_ref().unwrap_or(&Next::Finish(Ending::Failed)));
    }

    fn take(&mut self, mut run: Run) {
        let at = run.stack.last().unwrap().clone();
        let step = self.step(&at);
        let knowing = |run: &Run, fact: String| Run { known: &run.known | &[fact].into(), ..run.clone() };
        let answers =
            |rule: &Predicate| ["holds", "is false"].map(|verdict| format!("the check that `{rule}` {verdict}"));
        match &step.kind {
            StepKind::Work(work) => {
                if self.project.writes_at(step) {
                    self.write(&mut run, &at);
                }
                self.go(knowing(&run, format!("a successful {}", work.tools[0].tool)), &step.next);
                self.fail(run, step);
            }
            StepKind::Checkpoint(asks) => {
                self.fail(run.clone(), step);
                for (party, _) in [asks.customer, asks.staff].iter().enumerate().filter(|(_, asks)| **asks) {
                    run.armed[party] = Some(at.clone());
                }
                self.go(run, &step.next);
            }
            StepKind::Gate(Gate { test: GateTest::Holds(rule), .. }) => {
                let [holds, fails] = answers(rule);
                self.go(knowing(&run, holds), &step.next);
                step.otherwise.iter().for_each(|otherwise| self.go(knowing(&run, fails.clone()), otherwise));
            }
            StepKind::Decide(arms) => {
                let [holds, fails] = answers(&arms[0].when);
                self.go(knowing(&run, holds), &arms[0].then);
                self.go(knowing(&run, fails), &step.next);
            }
            StepKind::Run(id) => self.start(run, id),
            StepKind::Switch(id) => self.start(Run { stack: Vec::new(), ..run }, id),
            _ => self.go(run, &step.next),
        }
    }

    fn write(&mut self, run: &mut Run, at: &At) {
        if run.armed.iter().any(Option::is_some) {
            run.covered.insert(at.clone(), std::mem::take(&mut run.armed));
        }
        let mut had = run.known.clone();
        for (checkpoint, consent) in run.covered.get(at).into_iter().flatten().zip(CONSENTS) {
            let Some(checkpoint) = checkpoint else { continue };
            had.insert(consent.into());
            if let Some(otherwise) = self.step(checkpoint).otherwise.as_ref().filter(|_| checkpoint.0 == at.0) {
                self.go(run.clone(), otherwise);
            }
        }
        self.always.entry(at.clone()).and_modify(|always| *always = &*always & &had).or_insert(had);
    }
}

fn walk(project: &Project) -> Option<BTreeMap<At, BTreeSet<String>>> {
    let (mut walk, mut seen) = (Walk { project, open: Vec::new(), always: BTreeMap::new() }, HashSet::new());
    for procedure in project.procedures.values().filter(|flow| flow.starts != Starts::Never && flow.id.starts_with('p'))
    {
        walk.start(Run::default(), &procedure.id);
    }
    while let Some(run) = walk.open.pop().filter(|_| seen.len() < 3000) {
        if seen.insert(run.clone()) {
            walk.take(run);
        }
    }
    (seen.len() < 3000).then_some(walk.always)
}

#[test]
fn a_proof_claims_what_every_path_has() {
    let (mut random, mut places, mut exact) = (Rng::with_seed(5), 0, 0);
    for _ in 0..300 {
        let mut sources = sources(&[]);
        for procedure in 0..PROCEDURES {
            let steps: String =
                (0..4).map(|id| format!("- {{id: s{id}, {}}}\n", step(&mut random, procedure, false))).collect();
            let starts = if procedure == 0 || random.usize(..4) == 0 { "intent" } else { "never" };
            sources.insert(format!("procedures/p{procedure}.yaml"), format!("starts: {starts}\n{}", main_of(&steps)));
        }
        let compiled = compile(&sources);
        assert!(!compiled.has_errors(), "{}", render(&compiled.diagnostics, &sources, false));
        let Some(always) = walk(&compiled.project) else { continue };
        let mut claims = BTreeMap::new();
        for proof in prove(&compiled.project, &sources).writes {
            for GuardedPlace { place, guards, .. } in proof.places {
                let stated = proof.guards.enforced.iter().chain(&guards.enforced).filter(|guard| guard.kind != "limit");
                let claimed: BTreeSet<String> = stated.map(|guard| guard.text.clone()).collect();
                claims.insert((ProcedureId::from(place.procedure), StepId::from(place.step.unwrap())), claimed);
            }
        }
        for (at, had) in &always {
            assert!(claims[at].is_subset(had), "{at:?} claims {:?} but has {had:?} in {sources:#?}", claims[at]);
            (places, exact) = (places + 1, exact + usize::from(claims[at] == *had));
        }
        assert!(diff(&compiled.project, &sources, &compiled.project, &sources).protections_lost.is_empty());
    }
    // Where a checkpoint's `otherwise` or a loop blurs what is armed, a proof says less than is true.
    assert!(places > 500 && exact * 100 >= places * 95, "{exact} of {places} are exact");
}
