//! Stored conversations against a draft. The model is a fake that counts its calls.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use async_trait::async_trait;
use jiff::Timestamp;
use stepwell_engine::{
    Answer, Assumes, Conversation, Findings, Input, Inquiry, Library, Message, Move, Offer, Outcome, Proposal, Record,
    Status, Verdict,
};
use stepwell_lab::replay::{Doubt, Options, Replayed, Totals, replay};
use stepwell_lang::Sources;
use stepwell_model::{Model, ModelError};
use stepwell_store::Store;

use crate::{
    recording::{keep, record},
    support::{files, own_scenarios, projects, release, scenarios},
};

const BIKE: &str = "procedures/faulty-bike.yaml";
const PAYBACK: &str = "
now: 2027-03-10T10:00:00Z
tools: {find_booking: {returns: {id: B-1, price: 60, ended: 2027-03-01}}, pay_back: {returns: {reference: P-1}}}
turns:
  - customer: The bike on B-1 broke
    model: [start: faulty-bike, {call: find_booking, args: {booking_id: B-1}}, say: What went wrong?]
  - customer: The chain. Money please
    model: [set: {fault: chain, remedy: money}, {call: pay_back, args: {booking_id: B-1, amount: 50}}]
  - customer: 'Yes'
    model: [say: It is on its way., done]";

/// Says one thing and finds every sentence true, or is down.
#[derive(Default)]
struct Fake {
    calls: AtomicUsize,
    is_down: bool,
}

fn moves(moves: impl IntoIterator<Item = Move>) -> Answer {
    Answer {
        moves: moves.into_iter().map(|mv| Proposal { mv, assumes: Assumes::Success }).collect(),
        ..Answer::default()
    }
}

#[async_trait]
impl Model for Fake {
    async fn answer(&self, _: &Offer) -> Result<Answer, ModelError> {
        self.calls.fetch_add(1, Ordering::Relaxed);
        if self.is_down { Err(ModelError::new("It is down.")) } else { Ok(moves([Move::Say("Go on.".into())])) }
    }

    async fn check(&self, inquiry: &Inquiry) -> Result<Findings, ModelError> {
        self.calls.fetch_add(1, Ordering::Relaxed);
        let verdict = |text: &String| Verdict { question: text.clone(), holds: true, missing: None };
        Ok(Findings { verdicts: inquiry.questions.iter().map(|it| verdict(&it.text)).collect(), ..Findings::default() })
    }
}

struct Bench {
    files: Sources,
    store: Store,
    model: Arc<Fake>,
}

impl Bench {
    fn new(files: Sources) -> Self {
        Self { files, store: Store::in_memory().unwrap(), model: Arc::default() }
    }

    async fn rental(scenario: &str) -> Self {
        let bench = Self::new(files("tests/projects/rental"));
        let release = release(&bench.files);
        for (number, scenario) in scenarios("one.yaml", scenario).iter().enumerate() {
            keep(&bench.store, &release, &number.to_string(), &record(&release, scenario, usize::MAX).await).await;
        }
        bench
    }

    fn online(&self) -> Options {
        Options { model: Some(self.model.clone()), ..Options::default() }
    }

    /// An empty `old` puts `new` at the start of the file, which need not exist.
    async fn after(&self, (file, old, new): (&str, &str, &str), options: Options) -> (Vec<Replayed>, Totals) {
        let (mut draft, mut all) = (self.files.clone(), Vec::new());
        let text = draft.entry(file.to_owned()).or_default();
        assert!(text.contains(old), "{old}");
        *text = text.replacen(old, new, 1);
        let totals = replay(&self.store, &release(&draft), options, |one| all.push(one.clone())).await.unwrap();
        (all, totals)
    }

    async fn one(&self, edit: (&str, &str, &str)) -> Replayed {
        self.after(edit, self.online()).await.0.remove(0)
    }

    fn calls(&self) -> usize {
        self.model.calls.load(Ordering::Relaxed)
    }
}

/// Makes the engine run every conversation, and changes nothing.
const COMMENT: (&str, &str, &str) = ("stepwell.yaml", "", "# A comment.\n");

fn assert_repeated(one: &Replayed) {
    assert!(!one.differs && !one.untouched && one.parting.is_none() && one.approximate.is_empty(), "{one}\n{one:?}");
    assert_eq!(one.model_calls, 0, "{one}");
}

#[tokio::test]
async fn every_conversation_of_every_project_is_repeated_without_a_model() {
    for bench in projects().into_iter().map(Bench::new) {
        let release = release(&bench.files);
        for (scenario, per_answer) in own_scenarios(&bench.files).iter().zip([1, 2, usize::MAX].into_iter().cycle()) {
            let id = format!("{}: {}", scenario.file, scenario.name);
            keep(&bench.store, &release, &id, &record(&release, scenario, per_answer).await).await;
        }
        let (all, totals) = bench.after(COMMENT, Options { against: Some(release), ..bench.online() }).await;
        all.iter().for_each(assert_repeated);
        assert!(totals.same > 0 && bench.calls() == 0);
    }
}

#[tokio::test]
async fn a_change_that_it_cannot_meet_costs_no_run() {
    let bench = Bench::rental(PAYBACK).await;
    for edit in [
        ("procedures/sorry.yaml", "Give vouchers", "Hand out vouchers"),
        ("procedures/sorry.yaml", "had to wait", "waited"),
        ("procedures/new.yaml", "", "trigger: something new\nprocedure: {main: [say: New.]}"),
        ("tools.yaml", "max: 30}", "max: 20}"),
    ] {
        assert!(bench.one(edit).await.untouched, "{edit:?}");
    }
    assert_eq!(bench.calls(), 0);
}

#[tokio::test]
async fn a_change_that_no_offer_shows_costs_no_model_call() {
    let bench = Bench::rental(PAYBACK).await;
    for edit in [
        (BIKE, "> 14", "> 10"),
        (BIKE, "Claims close", "Claims end"),
        ("tools.yaml", "max: 200", "max: 100"),
        ("tools.yaml", "/hours", "/times"),
        ("procedures/nudge.yaml", "3d", "4d"),
    ] {
        assert_repeated(&bench.one(edit).await);
    }
    assert_eq!(bench.calls(), 0);
}

#[tokio::test]
async fn a_tighter_rule_parts_at_its_step() {
    let bench = Bench::rental(PAYBACK).await;
    let (all, totals) = bench.after((BIKE, "> 14", "> 7"), bench.online()).await;
    let text = all[0].to_string();
    assert!(text.starts_with("DIFFERS 0\n  parts at  faulty-bike, step main.2\n"), "{text}");
    assert!(text.contains("> 14` false") && text.contains("> 7` true"), "{text}");
    assert!(text.contains(r#"outcome completed; pay_back {"booking_id":"B-1","amount":50}"#), "{text}");
    assert!(text.ends_with("would end active; outcome ended; no writes"), "{text}");
    assert_eq!((totals.differ, totals.partings["faulty-bike, step main.2"]), (1, 1));
    assert_eq!(totals.model_calls as usize, bench.calls());
}

#[tokio::test]
async fn a_lower_limit_waits_for_staff_and_a_higher_one_does_not() {
    let lower = Bench::rental(PAYBACK).await.one(("tools.yaml", "max: 200", "max: 20")).await;
    assert_eq!((lower.differs, lower.draft.unwrap().status), (true, Status::AwaitingApproval));

    let rejected = PAYBACK.replace("60", "600").replace("50", "500") + "\n  - approval: reject";
    let higher = Bench::rental(&rejected).await.one(("tools.yaml", "max: 200", "max: 900")).await;
    assert_eq!(higher.stopped_at.as_deref(), Some(r#"pay_back {"booking_id":"B-1","amount":500}"#));
    assert!(higher.differs && higher.recorded.unwrap().writes.is_empty());
}

#[tokio::test]
async fn a_reworded_step_goes_to_the_model_or_is_marked_approximate() {
    let (bench, edit) = (Bench::rental(PAYBACK).await, (BIKE, "Say what happens next", "Say when it arrives"));
    let asked = bench.one(edit).await;
    assert!(asked.model_calls > 0 && asked.approximate.is_empty() && asked.offer_changed.is_some(), "{asked}");

    let offline = bench.after(edit, Options::default()).await.0.remove(0);
    assert_eq!((offline.differs, offline.model_calls, offline.approximate), (false, 0, vec![Doubt::NoModel]));

    let many = format!("- {}", PAYBACK.trim().replace('\n', "\n  ")) + "\n";
    let down =
        Bench { model: Arc::new(Fake { is_down: true, ..Fake::default() }), ..Bench::rental(&many.repeat(9)).await };
    let totals = down.after(edit, down.online()).await.1;
    assert_eq!((totals.same, totals.approximate[&Doubt::NoModel], down.calls()), (9, 9, 3));
    assert_eq!(totals.model_error.as_deref(), Some("It is down."));
}

#[tokio::test]
async fn routing_counts_for_the_procedure_that_was_chosen_or_on_request() {
    let bench = Bench::rental(PAYBACK).await;
    let own = bench.one((BIKE, "was faulty", "had a fault")).await;
    assert_eq!(own.offer_changed.as_deref(), Some("the routing of faulty-bike"));
    let other = ("procedures/big-payback.yaml", "a whole booking", "a faulty bike");
    assert!(bench.after(other, bench.online()).await.1.routing_kept);
    let rerouted = bench.after(other, Options { reroute: true, ..bench.online() }).await.0.remove(0);
    assert_eq!(rerouted.offer_changed.as_deref(), Some("the routing of big-payback"));
}

#[tokio::test]
async fn timers_fire_on_the_recorded_clock() {
    let bench = Bench::rental(
        "
tools: {find_booking: {returns: {id: B-1, price: 60}}, pay_back: {returns: {reference: P-1}}}
turns:
  - {customer: All of B-1 back, model: [start: big-payback, {call: find_booking, args: {booking_id: B-1}}]}
  - advance: 90m
  - customer: 'Yes'
  - approval: approve",
    )
    .await;
    assert_repeated(&bench.one(("procedures/big-payback.yaml", "2h", "3h")).await);
    let shorter = bench.one(("procedures/big-payback.yaml", "2h", "1h")).await;
    assert!(shorter.differs && shorter.parting.unwrap().draft.contains("did not answer in time"));
}

#[tokio::test]
async fn a_message_in_the_middle_of_a_turn_keeps_its_place() {
    let bench = Bench::new(files("tests/projects/rental"));
    let release = release(&bench.files);
    let (library, mut conversation) = (Library::new(release.project.clone()), Conversation::restore("c", []));
    let message = |text: &str| Input::Message(Message { text: text.into(), ..Message::default() });
    let answer = |given| Input::Outcome(Outcome::Answered(Ok(moves(given))));
    let inputs = [
        Input::Open { customer: Default::default(), channel: "web".into() },
        message("Hello"),
        message("My bike broke"),
        answer(vec![Move::Say("Hello to you.".into())]),
        answer(vec![Move::Start("faulty-bike".into()), Move::Say("Which booking?".into())]),
    ];
    let handle = |(input, second)| conversation.handle(&library, Timestamp::from_second(second).unwrap(), input);
    let records: Vec<Record> = inputs.into_iter().zip(0..).map(handle).flat_map(|it| it.unwrap().events).collect();
    keep(&bench.store, &release, "c", &records).await;
    assert_repeated(&bench.one(COMMENT).await);
    let saved = stepwell_lab::export::to_scenario(&records);
    assert!(crate::support::play(&release, "saved.yaml", &saved).await[0].passed, "{saved}");
}

#[tokio::test]
async fn a_conversation_without_a_procedure_borrows_a_release_or_says_so() {
    let chat = "turns: [{customer: Hello, model: [say: Hello to you.]}]";
    assert_eq!(Bench::rental(chat).await.one(COMMENT).await.approximate, [Doubt::UnknownRelease]);
    let both = format!("- {}\n- {chat}", PAYBACK.trim().replace('\n', "\n  "));
    let guided = Bench::rental(&both).await.one(("stepwell.yaml", "", "guidance: [Be brief.]\n")).await;
    assert_eq!((guided.id.as_str(), guided.offer_changed.as_deref()), ("1", Some("the guidance")));
}
