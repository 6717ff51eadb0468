//! Instructions as support leads write them, with a model that has nothing to say.

use crate::small::transcript;

/// What only a model can word is left unsaid here, and never garbled.
const CASES: &[(&str, &str)] = &[
    (
        "Ask if they are a member and whether they have a railcard.",
        "Could you tell me if you are a member and whether you have a railcard?",
    ),
    ("Find out where the trip began.", "Could you tell me where the trip began?"),
    ("Check if the customer is satisfied.", "Are you satisfied?"),
    ("Ask whether they have to travel today.", "Could you tell me whether you have to travel today?"),
    ("Ask whether or not they have tried the app.", "Have you tried the app?"),
    ("Ask them to send you the receipt.", "Could you send me the receipt?"),
    ("Request proof of purchase.", "Could you give me the following: proof of purchase?"),
    ("Gather name, postcode and seat.", "Could you give me the following: name, postcode and seat?"),
    ("Get the seat number from the customer.", "Could you give me the seat number?"),
    ("Start by asking what the customer wants to change.", "What do you want to change?"),
    ("Ask for their railcard (only if it is a weekday).", "Could you give me your railcard?"),
    ("Have the customer restart the app and check the ticket.", "Could you restart the app and check the ticket?"),
    ("Ask \"Where are you headed?\"", "Where are you headed?"),
    ("Ask for his or her name.", "Could you give me your name?"),
    ("Ask him where he lives.", "Could you tell me more?"),
    ("Verify the caller by asking for their date of birth.", "Could you give me your date of birth?"),
    ("Make sure they understand that the fee is final.", "The fee is final."),
    ("Confirm with the customer that they still want to travel.", "Could you confirm that you still want to travel?"),
    ("Apologise sincerely.", "I'm sorry about that."),
    ("Offer your apologies for the wait.", "I'm sorry for the wait."),
    ("Thank the customer warmly for their patience.", "Thank you for your patience."),
    ("Tell them not to board yet.", "Please don't board yet."),
    ("Make sure to tell the customer you cannot see their password.", "I cannot see your password."),
    ("Let them know that you are happy to wait.", "I am happy to wait."),
    ("Remind them that seats are free and that dogs need a lead.", "Seats are free and dogs need a lead."),
    ("Suggest that they travel after ten.", "I suggest that you travel after ten."),
    ("Encourage the customer to keep their ticket.", "Please keep your ticket."),
    ("Explain the options they have.", ""),
    ("Tell them the date it will arrive.", ""),
    ("Explain that tickets are dear because they include a seat.", "Tickets are dear because they include a seat."),
    ("Take ownership of the problem.", ""),
];

#[tokio::test]
async fn rules_word_an_instruction_well_or_not_at_all() {
    let mut wrong = Vec::new();
    for (instruction, expected) in CASES {
        let source = format!("procedure:\n  main:\n    - say: Right.\n    - do: {instruction:?}\n    - say: Bye.\n");
        let told = transcript(("procedures/talk.yaml", &source), "", &["late"]).await;
        let worded = told.trim_start_matches("Right.").trim_end_matches("Bye.").trim();
        if worded != *expected {
            wrong.push(format!("{instruction} gave {worded}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
