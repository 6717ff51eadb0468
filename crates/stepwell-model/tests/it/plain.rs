//! Messages that code reads in the model's place, and those that it must leave to the model.

use serde_json::{Value, json};

use crate::conversations::Talk;

const CLAIM: &str = r#"
starts: first_message
procedure:
  main:
    - say: What is your booking number?
    - Look it up with @find_booking.
    - say: Could you send the ticket?
    - wait: message
    - say: Do you have a railcard?
    - {do: Find out., collect: {has_railcard: {type: boolean}}}
    - say: Have you used the ticket?
    - {do: Find out., collect: {unused: {type: boolean}}}
    - say: A travel voucher, or money?
    - {do: Find out which., collect: {remedy: {type: string, enum: [travel_voucher, money, all]}}}
    - say: "{{ results.find_booking.id }} {{ has_railcard }} {{ unused }} {{ remedy }}"
"#;
const STEPS: usize = 5;

/// The conversation after its first `answered` questions.
async fn after(answered: usize) -> Talk {
    let mut talk = Talk::with(&[("procedures/claim.yaml", CLAIM)]).await;
    assert_eq!(talk.turn("Hello", &[]).await, ["What is your booking number?"]);
    let unused = [json!({"set": {"unused": false}})];
    let answers: [(_, &[Value]); STEPS] = [("B-1", &[]), ("ok", &[]), ("no", &[]), ("yes", &unused), ("money", &[])];
    for (text, forms) in &answers[..answered] {
        talk.turn(text, forms).await;
    }
    talk
}

#[tokio::test]
async fn a_bare_answer_needs_no_model() {
    for text in ["B-1001", "it's B-1001, thanks", "My booking number is B-1001.", "Sure, here is the number: B-1001"] {
        let mut talk = after(0).await;
        assert_eq!(talk.turn(text, &[]).await, ["Could you send the ticket?"]);
        talk.turn("", &[]).await;
        talk.turn("Yes, I do", &[]).await;
        talk.turn("no", &[json!({"set": {"unused": true}})]).await;
        assert_eq!(talk.turn("Money", &[]).await, ["B-1001 true true money"]);
    }
    for text in
        ["travel voucher", "A travel voucher, please", "ok I'd like the Travel Voucher", "travel voucher, merci"]
    {
        assert_eq!(after(4).await.turn(text, &[]).await, ["B-1 false false travel_voucher"]);
    }
}

#[tokio::test]
async fn a_word_more_goes_to_the_model() {
    let cases: [&[&str]; STEPS] = [
        &[
            "B-1001?",
            "not B-1001",
            "B-1001 or B-1002",
            "my phone is 5550123",
            "b-1001",
            "2030-03-01",
            "$1001",
            "jo@x.example",
            "A 1001",
            "IT 12345",
            "1001 K",
            "_1001",
        ],
        &["no", "I want a person", "ok, forget it", "ok but it was B-2", "thanks, bye", "B-2", "it works"],
        &[
            "yes, but it has expired",
            "why?",
            "yes and get me a human",
            "thanks",
            "It's fine",
            "all good",
            "stop",
            "wrong",
            "no I do",
        ],
        &["yes", "no"],
        &[
            "not money",
            "is it money",
            "money?",
            "money 😡",
            "money, and cancel B-2",
            "that's all",
            "do I get money",
            "the money is fine",
            "money looks good",
            "yes",
        ],
    ];
    for (answered, texts) in cases.iter().enumerate() {
        for text in *texts {
            let mut talk = after(answered).await;
            talk.turn(text, &[json!({"escalate": "They asked."})]).await;
        }
    }
}

#[tokio::test]
async fn a_code_goes_to_the_model_unless_it_is_what_was_asked_for() {
    let cases = [
        ("What is your booking number?", "What is your postcode?"),
        ("What is your booking number?", "Sorry about your booking number. What is your postcode?"),
        ("What is your booking number?", "What is the postcode of your booking?"),
        ("Look it up", "With its prefix, as in XB-20, look it up"),
        ("say: Could you send the ticket?", "Ask for the ticket."),
    ];
    for (old, new) in cases {
        let mut talk = Talk::with(&[("procedures/claim.yaml", &CLAIM.replace(old, new))]).await;
        talk.turn("Hello", &[]).await;
        talk.turn("1001", &[json!({"escalate": "They asked."})]).await;
    }
}

#[tokio::test]
async fn a_wish_is_not_read_as_a_fact() {
    let claim = CLAIM.replace("Do you have a railcard?", "Would you like to get a railcard?");
    let mut talk = Talk::with(&[("procedures/claim.yaml", &claim)]).await;
    for text in ["Hello", "B-1", "ok"] {
        talk.turn(text, &[]).await;
    }
    talk.turn("yes", &[json!({"escalate": "They asked."})]).await;
}

#[tokio::test]
async fn the_model_speaks_when_a_look_up_by_code_finds_nothing() {
    let mut talk = after(0).await;
    assert_eq!(talk.turn("B-404", &[json!({"say": "Not found. Is the booking number right?"})]).await.len(), 1);
    assert!(talk.mock.last().system().contains("found nothing"));
    assert_eq!(talk.turn("B-405", &[]).await, ["Could you send the ticket?"]);
}
