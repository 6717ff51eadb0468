//! The small strategy through the real engine, with a model that knows two idioms and writes what it is told to.

use std::collections::VecDeque;
use std::sync::Arc;

use async_trait::async_trait;
use jiff::Timestamp;
use serde_json::{Value, json};
use stepwell_engine::{CallFact, Finding, Offer, QuestionKind, Speaker, ToolOutcome, Usage, Values};
use stepwell_engine::{Conversation, Effect, Event, Facts, Input, Inquiry, Library, Message, Outcome, Question};
use stepwell_lang::{ModelSettings, ProcedureId, Profile, Project, Provider};
use stepwell_model::{Chat, Copied, Local, Model, ModelError, Models, Route, Routed, SmallModel};

use crate::mock::{Mock, compiled, fills, line};

const TOOLS: &str = r#"
find_booking:
  description: Find a booking.
  parameters:
    booking_number: {type: string, optional: true}
    email: {type: string, format: email, optional: true}
  http: {method: GET, url: "${RAIL_URL}/bookings"}
send_voucher:
  description: Send a voucher.
  parameters: {booking_id: {type: string}}
  http: {method: POST, url: "${RAIL_URL}/vouchers"}
refund_fare:
  description: Refund a fare.
  parameters: {booking_id: {type: string}, amount: {type: number}}
  http: {method: POST, url: "${RAIL_URL}/payments"}
"#;

const LATE: &str = "Procedure: Late train
Trigger: a train was late

1. Look the trip up with @find_booking. Where several trips match, ask which is meant.
2. Ask for a photo of the ticket. If they cannot send one, note \"no ticket\" on the case.
3. If the trip was travelled more than 90 days ago:
     explain that claims close after 90 days and hand off to the Claims team.
4. Offer a voucher or a full refund.
5. CHECKPOINT: confirm what they chose.
6. Voucher -> @send_voucher
   Refund -> @refund_fare
7. Tell them what happens next.
";

const UNGUARDED: &str = "procedure:
  main:
    - Ask for their booking number and use @find_booking.
    - Confirm the booking details with the customer.
    - Pay the fare back with @refund_fare.
";

const AGENT: &str = "You work at a station.
{{#step Find the trip}}Ask for the booking number, then use {{TOOL:find_booking}}.{{/step}}
{{#step Agree the fare}}State the amount and get a yes.{{/step}}
{{#step Pay}}Use {{TOOL:refund_fare}}.{{/step}}
";

const PROMPT: &str = "starts: first_message
procedure:
  main:
    - prompt: Help the traveller.
      tools:
        - {name: answer, description: Answer from an article., parameters: {content: string}, then: [say: '{{ args.content }}']}
        - {name: fetch, description: Hand over to a person., then: [escalate: {team: desk}]}
    - wait: message
    - goto: main
";

const BIKES: &str = "Bikes travel free outside the rush hour.";

/// Routes a message that says "late" or "fare" to the first procedure.
#[derive(Clone)]
struct Fake(&'static str);

#[async_trait]
impl Local for Fake {
    async fn language_model(&self, _: Option<&str>) -> Result<Arc<dyn SmallModel>, ModelError> {
        Ok(Arc::new(self.clone()))
    }

    async fn route(&self, _: &Arc<Project>, text: &str, among: &[ProcedureId]) -> Result<Routed, ModelError> {
        let wanted = among.first().filter(|_| text.contains("late") || text.contains("fare")).cloned();
        let ranked = wanted.iter().map(|id| (id.clone(), 0.9)).collect();
        Ok(Routed { ranked, decision: wanted.map_or(Route::None, Route::Start) })
    }

    async fn likeness(&self, text: &str, examples: &[&'static str]) -> Result<Vec<f32>, ModelError> {
        Ok(examples.iter().map(|example| f32::from(u8::from(*example == text))).collect())
    }
}

#[async_trait]
impl SmallModel for Fake {
    async fn choose(&self, chat: &Chat, labels: &[&str]) -> Result<(Vec<f32>, Usage), ModelError> {
        let idiom = [("cough up", 0.9), ("make it good", 0.4)].into_iter().find(|(it, _)| chat.input.contains(it));
        let weight = |label: &&str| idiom.filter(|_| label.contains("refund")).map_or(0.0, |(_, weight)| weight);
        Ok((labels.iter().map(weight).collect(), Usage::default()))
    }

    async fn write(&self, _: &Chat, _: usize) -> Result<(String, Usage), ModelError> {
        Ok((self.0.to_owned(), Usage::default()))
    }

    async fn copy(&self, _: &Chat, _: &str) -> Result<(Option<Copied>, Usage), ModelError> {
        Ok((None, Usage::default()))
    }

    async fn warm(&self, _: &Chat) -> Result<(), ModelError> {
        Ok(())
    }
}

fn now() -> Timestamp {
    "2031-06-15T12:00:00Z".parse().unwrap()
}

fn project(file: (&str, &str)) -> Arc<Project> {
    let article = format!("# Bikes\n\n{BIKES}\n");
    let settings = ModelSettings { provider: Some(Provider::Embedded), ..ModelSettings::default() };
    compiled(&[("tools.yaml", TOOLS), ("knowledge/bikes.md", &article), file], settings)
}

fn booking(id: &str, name: &str, fare: f64, day: &str) -> Value {
    json!({"id": id, "name": name, "fare": fare, "travelled_on": day})
}

fn railway(tool: &str, args: &Values) -> Value {
    let (york, bath) = (booking("B-11", "York", 40.5, "2031-06-10"), booking("B-22", "Bath", 18.0, "2031-06-01"));
    match (tool, args.values().next().and_then(Value::as_str).unwrap_or_default()) {
        ("search_knowledge", query) if query.contains("bike") => json!([{"title": "Bikes", "text": BIKES}]),
        ("find_booking", "B-11") => york,
        ("find_booking", "B-22") => bath,
        ("find_booking", "B-33") => booking("B-33", "Hull", 9.0, "2031-03-16"),
        ("find_booking", "two@rail.example") => json!([york, bath]),
        ("find_booking" | "search_knowledge", _) => json!([]),
        _ => json!({"reference": "P-31", "days": 5}),
    }
}

/// Everything that was said, and each write, note and handoff in brackets. No move may be refused.
pub async fn transcript(file: (&str, &str), written: &'static str, messages: &[&str]) -> String {
    let (library, models) = (Library::new(project(file)), Models::new(Arc::new(Fake(written))));
    let (mut conversation, mut told) = (Conversation::restore("c", []), Vec::new());
    let messages = messages.iter().map(|text| Input::Message(Message { text: (*text).into(), ..Message::default() }));
    let open = Input::Open { customer: Values::new(), channel: "web".into() };
    let mut inputs: VecDeque<Input> = [open].into_iter().chain(messages).collect();
    while let Some(input) = inputs.pop_front() {
        let output = conversation.handle(&library, now(), input).unwrap();
        told.extend(output.events.into_iter().filter_map(|record| match record.event {
            Event::Replied { reply, .. } => Some(reply.text),
            Event::CallStarted { tool, args, writes: true, .. } => {
                Some(format!("[write {tool} {}]", Value::from(args)))
            }
            Event::Noted { text } => Some(format!("[note {text}]")),
            Event::MoveRefused { mv, reason } => panic!("{mv} was refused: {reason}"),
            _ => None,
        }));
        for effect in output.effects {
            inputs.push_front(Input::Outcome(match effect {
                Effect::Ask(offer) => Outcome::Answered(Ok(models.answer(&offer).await.unwrap())),
                Effect::Judge(inquiry) => Outcome::Judged(Ok(models.check(&inquiry).await.unwrap())),
                Effect::Call(permit) => {
                    Outcome::Called(ToolOutcome::Returned(railway(&permit.tool().name, permit.args())))
                }
                _ => continue,
            }));
        }
    }
    told.join("\n")
}

const REFUND_11: &str = r#"[write refund_fare {"booking_id":"B-11","amount":40.5}]"#;
const REFUND_22: &str = r#"[write refund_fare {"booking_id":"B-22","amount":18}]"#;
const VOUCHER_11: &str = r#"[write send_voucher {"booking_id":"B-11"}]"#;
const HANDOFF: &str = "passing this to a colleague";

/// Each case is the customer's messages, and what must appear in order. No other write may.
async fn play(file: (&str, &str), cases: &[(&[&str], &[&str])]) {
    for (messages, expected) in cases {
        let told = transcript(file, "", messages).await;
        let rest = expected.iter().try_fold(told.as_str(), |rest, part| Some(rest.split_once(part)?.1));
        assert!(rest.is_some(), "{messages:?} should give {expected:?}:\n{told}");
        assert_eq!(told.matches("[write").count(), expected.concat().matches("[write").count(), "{told}");
        assert!(!told.contains("find_booking") && !told.contains("the customer"), "{told}");
    }
}

#[tokio::test]
async fn a_plain_procedure_runs_on_code_alone() {
    let cases: &[(&[&str], &[&str])] = &[
        (
            &["my train was late", "B-11", "I have none", "refund", "yes"],
            &["booking number or email?", "send me a photo", "[note no ticket]", "prefer?", REFUND_11, "P-31"],
        ),
        (&["B-11 was late, I want my money back", "no", "yes"], &[REFUND_11]),
        (&["B-11 was late", "no", "not a refund, a voucher", "yes"], &[VOUCHER_11]),
        (&["B-11 was late", "no", "refund", "a voucher instead", "yes"], &[VOUCHER_11]),
        (&["B-11 was late", "no", "refund", "yes but to my other card", "no"], &["yes or no", "haven't done"]),
        (&["B-99 was late", "hm", "B-22", "no", "refund", "yes"], &["couldn't find", "booking number", REFUND_22]),
        (&["B-11 was late", "sorry, B-22 not B-11", "no", "refund", "yes"], &[REFUND_22]),
        (&["B-11 was late", "here: IMG-2044", "refund", "yes"], &[REFUND_11]),
        (&["late again", "two@rail.example", "Bath", "no", "refund", "yes"], &["York (B-11) or", "photo", REFUND_22]),
        (&["B-11 was late", "no", "how much are bikes?", "voucher", "yes"], &[BIKES, "prefer?", VOUCHER_11]),
        (&["late train", "do you sell tea?"], &["help articles", "booking number"]),
        (&["B-33 was late", "no"], &["Claims close after 90 days.", HANDOFF]),
        (&["late train", "I can't find it, forget it"], &["leave it there"]),
        (&["late train", "get me a human"], &[HANDOFF]),
        (&["late train", "eh", "eh", "eh", "eh"], &[HANDOFF]),
        (&["hello", "sing me a sea shanty", "thanks"], &["How can I help", "“Late train”", "welcome"]),
    ];
    play(("procedures/late.md", LATE), cases).await;
}

#[tokio::test]
async fn an_indirect_choice_is_taken_or_checked() {
    let cases: &[(&[&str], &[&str])] = &[
        (&["B-11 was late", "no", "cough up", "yes"], &[REFUND_11]),
        (&["B-11 was late", "no", "vuocher", "yes"], &[VOUCHER_11]),
        (&["B-11 was late", "no", "voucher", "obviously, cough up", "yes"], &["yes or no", VOUCHER_11]),
        (&["B-11 was late", "no", "voucher", "yes I prefer that, cough up", "yes"], &[VOUCHER_11]),
        (&["B-11 was late", "no", "the former", "yes"], &[VOUCHER_11]),
        (&["B-11 was late", "no", "make it good", "yes", "yes"], &["do you mean “full refund”?", REFUND_11]),
        (&["B-11 was late", "no", "make it good", "no", "voucher", "yes"], &["do you mean", "prefer?", VOUCHER_11]),
        (&["B-11 was late", "no", "voucher", "no, cough up", "yes"], &[REFUND_11]),
        (&["B-11 was late", "no", "cough up, not a refund"], &["not sure which"]),
    ];
    play(("procedures/late.md", LATE), cases).await;
    let unconfirmed = "Procedure: Late\nTrigger: late\n\n1. Use @find_booking.\n2. Offer a voucher or a refund.\n\
        3. Voucher -> @send_voucher\n   Refund -> @refund_fare\n";
    let cases: &[(&[&str], &[&str])] = &[
        (&["B-11 was late", "cough up"], &["do you mean “refund”?"]),
        (&["B-11 was late", "cough up", "yes"], &["do you mean", REFUND_11]),
    ];
    play(("procedures/late.md", unconfirmed), cases).await;
}

#[tokio::test]
async fn a_remark_about_the_step_is_answered_and_leaves_it_open() {
    let cases: &[(&[&str], &[&str])] = &[
        (&["late train", "why do you need that?"], &["to look up", "booking number"]),
        (&["B-11 was late", "hold on"], &["photo", "Take your time.", "photo"]),
        (&["B-11 was late", "no", "what are my options?"], &["prefer?", "ask that again", "voucher or a full refund"]),
        (&["B-11 was late", "no", "refund", "I don't get it", "yes"], &["unless you say yes", REFUND_11]),
        (&["B-11 was late", "no", "I'll live with it"], &["prefer?", "leave it there"]),
        (&["are you a bot?"], &["automated assistant"]),
    ];
    play(("procedures/late.md", LATE), cases).await;
}

#[tokio::test]
async fn a_write_without_a_checkpoint_still_needs_a_yes_to_the_step_before() {
    let cases: &[(&[&str], &[&str])] = &[
        (&["the fare for B-11", "yes"], &["$40.50", "?", REFUND_11]),
        (&["the fare for B-11", "no"], &["leave it there"]),
        (&["the fare for B-11", "yes, but wait"], &["?", "?"]),
        (&["the fare for two@rail.example", "yes", "the second", "yes"], &["Which one", REFUND_22]),
    ];
    play(("procedures/fare.yaml", UNGUARDED), cases).await;
}

#[tokio::test]
async fn an_agent_works_through_its_checklist() {
    let cases: &[(&[&str], &[&str])] = &[
        (&["hi", "B-11", "yes"], &["Hello!", "booking number", "$40.50", REFUND_11]),
        (&["hi", "B-11", "no"], &["won't go ahead"]),
        (&["hi", "B-11", "just do the step"], &["$40.50", "$40.50"]),
    ];
    play(("agents/main.prompt", AGENT), cases).await;
}

#[tokio::test]
async fn a_prompt_step_answers_from_an_article_or_fetches_a_person() {
    let cases: &[(&[&str], &[&str])] = &[
        (&["can I bring a bike?"], &[BIKES]),
        (&["do you sell tea?"], &["help articles"]),
        (&["I want to talk to a person"], &[HANDOFF]),
    ];
    play(("procedures/desk.yaml", PROMPT), cases).await;
}

#[tokio::test]
async fn only_faithful_wording_reaches_the_customer() {
    let cases = [
        ("Your fare is refunded, and you can expect it within 5 days.", true),
        ("Your fare is refunded, and you can expect it within 3 days.", false),
        ("Expect it within 5 days, with a free upgrade to first class.", false),
        ("It will not arrive within 5 days.", false),
        ("Tell the customer it takes 5 days.", false),
        ("Your tuner can be expected within 5 days.", false),
        ("I used refund_fare, reference P-31.", false),
        ("Your reference is P-31 and", false),
    ];
    for (written, is_sent) in cases {
        let told = transcript(("procedures/late.md", LATE), written, &["B-11 was late", "no", "refund", "yes"]).await;
        assert_eq!(told.contains(written), is_sent, "{told}");
        assert!(told.contains("P-31") && told.contains("5 days"), "{told}");
    }
}

#[tokio::test]
async fn conditions_on_dates_sums_and_flags_are_decided_in_code() {
    let trip = json!({"travelled_on": "2031-05-16", "claim_deadline": "2031-06-14", "fare": 40.5, "season_ticket": false, "tags": ["Off Peak"]});
    let several = json!([booking("B-1", "York", 5.0, "2031-06-10"), booking("B-2", "Hull", 5.0, "2030-01-01")]);
    let cases = [
        (&trip, "they travelled more than 30 days ago", Some(false)),
        (&trip, "they travelled at least 30 days ago", Some(true)),
        (&trip, "they travelled within 4 weeks", Some(false)),
        (&trip, "the fare is over $40", Some(true)),
        (&trip, "the fare is not over $40", Some(false)),
        (&trip, "the fare is $40.50 or less", Some(true)),
        (&trip, "the claim deadline has passed", Some(true)),
        (&trip, "it is not a season ticket", Some(true)),
        (&trip, "the trip is marked \"off peak\"", Some(true)),
        (&trip, "it is a season ticket or the fare is under $50", Some(true)),
        (&trip, "it is a season ticket and the fare is under $50", Some(false)),
        (&several, "the fare is under $6", Some(true)),
        (&several, "they travelled more than 30 days ago", None),
    ];
    for (result, condition, expected) in cases {
        let (tool, result) = ("find_booking".into(), Arc::new(result.clone()));
        let call =
            CallFact { tool, args: Values::new(), writes: false, finding: Finding::Success, result, this_turn: true };
        let inquiry = Inquiry {
            project: project(("procedures/late.md", LATE)),
            now: now(),
            questions: vec![Question { kind: QuestionKind::Condition, text: condition.into() }],
            facts: Facts { calls: vec![call], ..Facts::default() },
            ..Inquiry::default()
        };
        let findings = Models::new(Arc::new(Fake(""))).check(&inquiry).await.unwrap();
        assert_eq!(findings.verdicts.first().map(|verdict| verdict.holds), expected, "{condition}");
    }
}

#[tokio::test]
async fn a_talking_step_is_done_only_on_evidence() {
    let (fee, notice) = ("Fee: State the fee and get a yes.", "Notice: Tell them that the call is recorded.");
    let cases: [(&str, &[&str], bool); 11] = [
        (fee, &["It is $4. Is that okay?", "yes"], true),
        (fee, &["It is $4. Is that okay?", "yes, if it is quick"], false),
        (fee, &["It is $4. Is that okay?", "yes", "Thanks.", "wait, I changed my mind"], false),
        (fee, &["Would you like to hear the fee?", "yes"], false),
        (fee, &["It is $4. Have you paid one before?", "yes"], false),
        ("Cause: Ask why the train was late.", &["Why was the train late?", "I forgot"], false),
        (notice, &["This call is recorded."], true),
        (notice, &["This call is not recorded."], false),
        (notice, &["Thanks for the call.", "is the call recorded?"], false),
        ("Choice: Offer tea or coffee.", &["Tea or coffee?", "hmm"], false),
        (
            "Choice: Offer tea or coffee.",
            &["Tea or coffee?", "a brew", "Just to check, do you mean “tea”?", "yes"],
            true,
        ),
    ];
    for (criterion, lines, expected) in cases {
        let speakers = [Speaker::Agent, Speaker::Customer].into_iter().cycle();
        let inquiry = Inquiry {
            project: project(("agents/main.prompt", AGENT)),
            questions: vec![Question { kind: QuestionKind::Completion, text: criterion.into() }],
            messages: speakers.zip(lines).map(|(speaker, text)| line(speaker, text)).collect(),
            ..Inquiry::default()
        };
        let findings = Models::new(Arc::new(Fake(""))).check(&inquiry).await.unwrap();
        assert_eq!(findings.verdicts[0].holds, expected, "{criterion} {lines:?}");
    }
}

#[tokio::test]
async fn a_quotation_from_an_article_is_no_false_claim() {
    let (tool, result) =
        ("search_knowledge".into(), json!([{"text": "Fares\nYour fare has been\n**refunded** in full."}]).into());
    let call =
        CallFact { tool, args: Values::new(), writes: false, finding: Finding::Success, result, this_turn: true };
    for (reply, is_false) in [("Your fare has been refunded in full.", false), ("I have refunded your ticket.", true)] {
        let inquiry = Inquiry {
            project: project(("procedures/late.md", LATE)),
            questions: vec![Question { kind: QuestionKind::UnbackedClaim, text: reply.into() }],
            facts: Facts { calls: vec![call.clone()], ..Facts::default() },
            ..Inquiry::default()
        };
        let findings = Models::new(Arc::new(Fake(""))).check(&inquiry).await.unwrap();
        assert_eq!(findings.verdicts[0].holds, is_false, "{reply}");
    }
}

#[tokio::test]
async fn a_remote_small_model_answers_the_same_jobs_in_text() {
    use stepwell_engine::{Consent, Move, Waiting};
    for (answer, consent) in [(json!("Yes."), Consent::Yes), (json!("nonsense"), Consent::Unclear)] {
        let mock = Mock::start([fills(&answer)]).await;
        let settings = ModelSettings { profile: Some(Profile::Small), ..mock.settings(Provider::OpenAi) };
        let offer = Offer {
            project: compiled(&[("knowledge/bikes.md", BIKES)], settings),
            waiting: Some(Waiting::Confirmation { question: "Shall I?".into(), clear_yes: true }),
            messages: vec![line(Speaker::Agent, "Shall I?"), line(Speaker::Customer, "Yes, my aunt will be glad")],
            unread: true,
            ..Offer::default()
        };
        let answered = Models::new(Arc::new(Fake(""))).answer(&offer).await.unwrap();
        assert_eq!((&answered.moves[0].mv, answered.usage.calls), (&Move::Consent(consent), 1));
    }
}
