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
use stepwell_lab::{
    Selection,
    replay::{Doubt, Options, Replayed, Totals, replay},
};
use stepwell_lang::Sources;
use stepwell_model::{Model, ModelError};
use stepwell_runtime::read_trace;
use stepwell_store::{
    Store,
    versions::{NewPublication, Revision},
};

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
    assert!(text.starts_with("DIFFERS 0\n  parts at  step main.2 (procedures/faulty-bike.yaml:5)\n"), "{text}");
    assert!(text.contains("> 14` false") && text.contains("> 7` true"), "{text}");
    assert!(text.contains(r#"outcome completed; pay_back {"booking_id":"B-1","amount":50}"#), "{text}");
    assert!(text.ends_with("would end active; outcome ended; no writes"), "{text}");
    assert_eq!((totals.differ, totals.partings["step main.2 (procedures/faulty-bike.yaml:5)"]), (1, 1));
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

/// Whatever is counted as untouched comes out the same, with no model call, when it is run after all.
#[tokio::test]
async fn the_shortcut_never_hides_a_difference() {
    let mut bench = Bench::new(files("tests/projects/rental"));
    let release = release(&bench.files);
    for (number, scenario) in own_scenarios(&bench.files).iter().enumerate() {
        keep(&bench.store, &release, &number.to_string(), &record(&release, scenario, usize::MAX).await).await;
    }
    let settings = bench.files["stepwell.yaml"].clone();
    for edit in [
        ("procedures/verify.yaml", "Get the code.", "Get the digits."),
        ("procedures/verify.yaml", "once: true", "once: false"),
        ("procedures/nudge.yaml", "3d", "1m"),
        ("procedures/sorry.yaml", "audience: member\n", ""),
        ("tools.yaml", "Whether a name is blocked.", "Whether a name is blocked.\n  approval: true"),
        ("tools.yaml", "The shop's opening hours.", "When the shop is open."),
        ("tools.yaml", "max: 200", "max: 2"),
    ] {
        bench.files.insert("stepwell.yaml".into(), settings.clone());
        let (quick, _) = bench.after(edit, Options::default()).await;
        let ids: Vec<String> = quick.iter().filter(|one| one.untouched).map(|one| one.id.clone()).collect();
        assert!(ids.len() < quick.len(), "{edit:?}");
        if !ids.is_empty() {
            bench.files.insert("stepwell.yaml".into(), format!("{}{settings}", COMMENT.2));
            let selection = Selection { ids, ..Selection::default() };
            let options = Options { selection, against: Some(release.clone()), ..bench.online() };
            bench.after(edit, options).await.0.iter().for_each(assert_repeated);
        }
    }
}

#[tokio::test]
async fn a_shared_limit_that_was_met_is_met_again() {
    let voucher = "{call: voucher, args: {amount: 5}}";
    let bench = Bench::rental(&format!(
        "{{customer: {{id: c-1, plan: member}}, tools: {{voucher: {{returns: {{}}}}}},
          turns: [{{customer: I waited, model: [start: sorry, {voucher}, {voucher}, {voucher}, {voucher}]}}]}}"
    ))
    .await;
    let same = bench.one(COMMENT).await;
    assert_repeated(&same);
    assert_eq!(same.draft.unwrap().writes.len(), 3);
    let raised = bench.one(("tools.yaml", "max: 3,", "max: 4,")).await;
    assert!(raised.differs && raised.approximate == [Doubt::SharedLimit], "{raised}");

    // As if other conversations had used two of five.
    let mut shared = Bench::new(bench.files.clone());
    shared.files.insert("tools.yaml".into(), bench.files["tools.yaml"].replace("max: 3,", "max: 5,"));
    let (old, new) = (release(&bench.files), release(&shared.files));
    let trace = serde_json::to_string(&read_trace(&bench.store, "0", 0).await.unwrap()).unwrap();
    let trace = trace.replace("limit of 3 ", "limit of 5 ").replace(&*old.project.release, &new.project.release);
    keep(&shared.store, &new, "0", &serde_json::from_str::<Vec<Record>>(&trace).unwrap()).await;
    assert_repeated(&shared.one(COMMENT).await);
}

#[tokio::test]
async fn a_step_without_an_id_keeps_its_moves_when_another_is_put_before_it() {
    let flow = "trigger: anything\nprocedure:\n  main:\n    - Greet them.\n";
    let bench = Bench::new(Sources::from([("procedures/greet.yaml".into(), flow.into())]));
    let release = release(&bench.files);
    let text = "turns: [{customer: Hi, answers: [moves: [start: greet, {done: true, at: greet/main.1}, say: Hello.]]}]";
    keep(&bench.store, &release, "c", &record(&release, &scenarios("one.yaml", text)[0], 1).await).await;
    let one = bench.one(("procedures/greet.yaml", "    - Greet", "    - note: Began.\n    - Greet")).await;
    assert!(!one.differs && one.model_calls == 0 && one.draft.unwrap().outcome.is_some());
}

#[tokio::test]
async fn each_turn_had_the_release_that_was_published_last() {
    let prompt = |text: &str| Sources::from([("agents/main.prompt".to_owned(), text.to_owned())]);
    let (bench, first, second) =
        (Bench::new(prompt("Be formal.")), release(&prompt("Be brief.")), release(&prompt("Be formal.")));
    for (number, (release, at)) in (1..).zip([(&first, "2027-03-01T00:00:00Z"), (&second, "2027-03-05T00:00:00Z")]) {
        let (release, changes) = (release.project.release.to_string(), Default::default());
        let publication = Some(NewPublication { number, release, note: None, changes });
        let revision = Revision { at: at.parse().unwrap(), publication, ..Revision::default() };
        bench.store.revise(revision).await.unwrap().unwrap();
    }
    let turn = "{customer: Hello, model: [say: Good day.]}";
    for (id, release, day) in [("before", &first, 2), ("across", &first, 4), ("after", &second, 6)] {
        let text = format!("{{now: 2027-03-0{day}T12:00:00Z, turns: [{turn}, advance: 1d, {turn}]}}");
        keep(&bench.store, release, id, &record(release, &scenarios("one.yaml", &text)[0], 1).await).await;
    }
    let (all, _) = bench.after(("agents/main.prompt", "", ""), bench.online()).await;
    let is_asked: Vec<_> =
        all.iter().map(|one| (one.id.as_str(), one.untouched, one.offer_changed.is_some())).collect();
    assert_eq!(is_asked, [("after", true, false), ("across", false, true), ("before", false, true)]);
    let offline = bench.after(("agents/main.prompt", "formal", "brief"), Options::default()).await.0;
    assert!(offline[1].approximate == [Doubt::NoModel] && offline[2].untouched, "{offline:?}");
}

#[tokio::test]
async fn a_handoff_to_another_team_parts_at_the_step_that_makes_it() {
    let bench = Bench::rental(&format!("judge: {{injured: true}}{PAYBACK}")).await;
    let one = bench.one((BIKE, "team: safety", "team: legal")).await;
    assert_eq!(one.parting.unwrap().source.as_deref(), Some("procedures/faulty-bike.yaml:9"));
    assert_eq!((one.differs, one.draft.unwrap().team.as_deref(), one.model_calls), (true, Some("legal"), 0));
}
