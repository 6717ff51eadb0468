//! Whole conversations through the real engine, with a model that fills in its forms rightly.

use jiff::Timestamp;
use serde_json::{Value, json};
use stepwell_engine::{Conversation, Effect, Event, Input, Library, Message, Outcome, ToolOutcome, Values};
use stepwell_lang::Provider::OpenAi;
use stepwell_model::{Model, Models};

use crate::mock::{Mock, compiled, fills, models, says};

const TOOLS: &str = r#"
find_booking:
  description: Find a booking by its number or the traveller's email.
  parameters:
    booking_number: {type: string, optional: true}
    email: {type: string, format: email, optional: true}
  http: {method: GET, url: "${RAIL_URL}/bookings"}
send_voucher:
  description: Send a travel voucher for a booking.
  parameters: {booking_id: {type: string}}
  http: {method: POST, url: "${RAIL_URL}/vouchers"}
pay_back:
  description: Pay a booking's fare back to the card that paid it.
  parameters: {booking_id: {type: string}, amount: {type: number}}
  http: {method: POST, url: "${RAIL_URL}/payments"}
"#;

const DELAY: &str = "Procedure: Compensation for a late train
Trigger: the traveller says that their train was late or cancelled

1. Look the trip up with @find_booking, by booking number or email. Where several trips match, ask which is meant.
2. Ask how late the train was. If they do not know, carry on and note \"delay unknown\" on the case.
3. If the trip was more than 90 days ago:
     explain that claims close after 90 days and hand off to the Claims team.
4. If the ticket is a season ticket:
     say that only a voucher is possible.
5. Offer a voucher or their money back, and let them decide.
6. CHECKPOINT: confirm what they chose, and the amount.
7. Voucher -> @send_voucher
   Money -> @pay_back (limit: $300; above that, require approval)
8. Tell them when it will reach them.
";

pub struct Talk {
    pub mock: Mock,
    models: Models,
    library: Library,
    conversation: Conversation,
    called: Vec<String>,
}

impl Talk {
    /// With `others` more procedures installed.
    async fn new(others: usize) -> Self {
        let other = |n| {
            let text = format!(
                "Procedure: Request {n}\nTrigger: the traveller wants to change detail {n} of a booking\n\n\
                1. Ask for the booking number and use @find_booking.\n2. Tell them what can be changed.\n"
            );
            (format!("procedures/change-detail-{n}.md"), text)
        };
        let others: Vec<_> = (0..others).map(other).collect();
        let mut files = vec![("procedures/late-train.md", DELAY)];
        files.extend(others.iter().map(|(path, text)| (path.as_str(), text.as_str())));
        Self::with(&files).await
    }

    pub async fn with(procedures: &[(&str, &str)]) -> Self {
        let (mock, files) = (Mock::start([]).await, [procedures, &[("tools.yaml", TOOLS)]].concat());
        let library = Library::new(compiled(&files, mock.settings(OpenAi)));
        let mut conversation = Conversation::restore("c", []);
        let open = Input::Open { customer: Values::new(), channel: "web".into() };
        conversation.handle(&library, Timestamp::UNIX_EPOCH, open).unwrap();
        Self { mock, models: models(), library, conversation, called: Vec::new() }
    }

    /// The replies of one turn, in which the model must be asked exactly once for each form.
    pub async fn turn(&mut self, text: &str, forms: &[Value]) -> Vec<String> {
        let asked = self.mock.received().len();
        forms.iter().for_each(|form| self.mock.then(fills(form)));
        let mut next = Some(Input::Message(Message { text: text.into(), ..Message::default() }));
        let mut replies = Vec::new();
        while let Some(input) = next.take() {
            let output = self.conversation.handle(&self.library, Timestamp::UNIX_EPOCH, input).unwrap();
            for record in output.events {
                match record.event {
                    Event::Replied { reply, .. } => replies.push(reply.text),
                    Event::MoveRefused { mv, reason } => panic!("{mv} was refused: {reason}"),
                    _ => {}
                }
            }
            for effect in output.effects {
                next = Some(Input::Outcome(self.outcome(effect).await));
            }
        }
        assert_eq!(self.mock.received().len() - asked, forms.len(), "{text}");
        replies
    }

    async fn outcome(&mut self, effect: Effect) -> Outcome {
        let permit = match effect {
            Effect::Ask(offer) => {
                return Outcome::Answered(Ok(self
                    .models
                    .answer(&offer)
                    .await
                    .unwrap_or_else(|error| panic!("{error} {:?}", offer.messages))));
            }
            Effect::Call(permit) => permit,
            other => panic!("unexpected: {other:?}"),
        };
        self.called.push(permit.tool().name.to_string());
        Outcome::Called(match permit.args().get("booking_number") {
            Some(number) if number == "B-404" => ToolOutcome::NotFound,
            Some(number) => ToolOutcome::Returned(json!({
                "id": number, "route": "Leeds to York", "fare": 86.4, "travelled_on": "1969-12-27", "season_ticket": false,
            })),
            None => ToolOutcome::Returned(json!({"reference": "P-31", "days": 5})),
        })
    }
}

fn look_up(number: &str) -> Value {
    json!({"call": "find_booking", "args": {"booking_number": number}, "step": "2", "say": "How late was the train?"})
}

#[tokio::test]
async fn one_call_serves_each_turn() {
    for others in [0, 11, 99] {
        let mut talk = Talk::new(others).await;
        let start = json!({"start": "late-train", "confidence": 0.9, "say": "Sorry about that. Which booking was it?"});
        assert_eq!(talk.turn("My train was very late", &[start]).await, ["Sorry about that. Which booking was it?"]);
        assert_eq!(talk.turn("It is B-1001", &[look_up("B-1001")]).await, ["How late was the train?"]);
        let offer = "Would you like a voucher or your money back?";
        let onward =
            json!({"note": "delay unknown", "done": ["2"], "c1": false, "c2": false, "step": "5", "say": offer});
        assert_eq!(talk.turn("I do not remember", &[onward]).await, [offer]);
        let pay =
            json!({"done": ["5"], "call": "pay_back", "args": {"booking_id": "B-1001", "amount": 86.4}, "say": ""});
        assert!(talk.turn("My money, please", &[pay]).await[0].contains("86.4"));
        assert_eq!(talk.turn("Yes", &[json!({"done": ["8"], "say": "It takes 5 days."})]).await, ["It takes 5 days."]);
        assert_eq!(talk.called, ["find_booking", "pay_back"]);
        assert_eq!(talk.conversation.standing(&talk.library).procedure, None);
        // From the second turn on, what a provider can cache is the same to the letter.
        let requests = talk.mock.received();
        let stable = |at: usize| requests[at].system().split("Running: ").next().unwrap();
        assert!(others > 11 || (stable(1) == stable(2) && stable(2) == stable(3)));
        assert!(requests.iter().all(|request| request.prompt().len() < 5_000), "{others}");
    }
}

#[tokio::test]
async fn the_first_call_can_start_look_up_and_reply() {
    let mut talk = Talk::new(0).await;
    let mut form = look_up("B-1001");
    form["start"] = json!("late-train");
    assert_eq!(talk.turn("Booking B-1001 was late", &[form]).await, ["How late was the train?"]);
}

#[tokio::test]
async fn a_draft_is_dropped_when_the_look_up_misses() {
    let mut talk = Talk::new(0).await;
    talk.turn("My train was late", &[json!({"start": "late-train", "say": "Which booking?"})]).await;
    let forms = [look_up("B-404"), json!({"say": "I cannot find that one."})];
    assert_eq!(talk.turn("B-404", &forms).await, ["I cannot find that one."]);
    assert!(talk.mock.last().system().contains("found nothing"));
}

#[tokio::test]
async fn unusable_answers_are_metered() {
    let mut talk = Talk::new(0).await;
    (0..2).for_each(|_| talk.mock.then(says(OpenAi, "no form")));
    let message = Input::Message(Message { text: "My train was late".into(), ..Message::default() });
    let asked = talk.conversation.handle(&talk.library, Timestamp::UNIX_EPOCH, message).unwrap();
    let [Effect::Ask(offer)] = asked.effects.as_slice() else { panic!("{asked:?}") };
    let outcome = Input::Outcome(Outcome::Answered(talk.models.answer(offer).await.map_err(Into::into)));
    let events = talk.conversation.handle(&talk.library, Timestamp::UNIX_EPOCH, outcome).unwrap().events;
    let metered = events.iter().filter_map(|record| record.event.usage());
    assert_eq!(Vec::from_iter(metered.map(|(usage, _)| (usage.calls, usage.input_tokens))), [(2, 200)]);
}
