use stepwell_words::{Consent, read_consent};

use crate::{cases, check};

const DRAFT: &str = r#"I'll send $35.00 back for order 4172, the two mugs, on March 5. Is that okay?
{"order_id": "4172", "amount": 35, "tool": "refund", "reason": "no longer wanted"}"#;

fn all_read_as(expected: Consent, replies: &str) {
    check(cases(replies).map(|reply| (reply, expected)), |reply| read_consent(reply, DRAFT));
}

#[test]
fn a_yes_with_only_courtesy_is_plain() {
    all_read_as(
        Consent::PlainYes,
        "yes | YES!!! | Yes please | ok go ahead | y | 👍 | 👍🏽 thanks | ＹＥＳ | \u{feff}yep | Sure, no problem
        That’s right, thank you | Sounds good to me | please do | I confirm | Yes, that would be great | do it
        Oui, merci | D'accord | Oui s'il vous plaît | Ja, bitte | Ja gerne, danke | Einverstanden | sí | si | si por favor
        Vale, gracias | Sì, grazie | Va bene | Sim, por favor | Ja, graag | Ja hoor | doe maar | Tak, proszę | Ja tack
        Ja tak | Yes, merci | si\u{301} claro",
    );
}

#[test]
fn a_no_with_only_courtesy_is_plain() {
    all_read_as(
        Consent::PlainNo,
        "no | No thanks | nope. | 👎 | not now, thank you | Please don't | No, don't do it | No, I'm good | absolutely not
        Non merci | Nein, danke | lieber nicht | No, gracias | No grazie | Não, obrigado | Nee, bedankt | Nie, dziękuję
        Nej tack | Nej tak",
    );
}

#[test]
fn a_longer_yes_that_adds_nothing_is_clear() {
    all_read_as(
        Consent::ClearYes,
        "Yes, go ahead. No other changes. | Yes, refund the $35 please | yes, 35.00 for order #4172 | Yes, the 2 mugs
        Yes, on March 5th | Yes. How fast will it arrive? | Great, when will I see the money? | Yes, both mugs are no longer wanted
        Yes, and can you tell me if you ship abroad? | Yes please. Thanks for being so patient with me.
        Please go ahead with the reimbursement | Everything you said is right | Yes, that's a relief | Yes. Can I bring my dog to the shop?
        Ja, bitte erstatten Sie die Bestellung | Oui, faites le remboursement | Sí, quiero el reembolso
        Ja. Wann kommt das Geld?",
    );
}

#[test]
fn a_yes_may_restate_the_default_give_a_reason_or_chat() {
    all_read_as(
        Consent::ClearYes,
        "Yes, please refund it to my original payment method. | Yes, to the same card | Yes, use the card on file
        Yes, to my usual address | Yes, it was broken and I don't need it | Yes, they didn't fit | Yes, it never arrived
        Yes, please proceed with the exchange. I hope this process won't take too long. | Yes, I ordered them by mistake
        Oh, um, yes, please. Go ahead with the refund. | Yes, I'm so excited. I've always wanted this.
        Yes, because the handles are cracked | Exactly, you got the right order",
    );
    all_read_as(Consent::PlainYes, "Exactly you got it right | Oh, um, yes, please. Go ahead…");
}

#[test]
fn a_negation_about_going_ahead_is_unclear() {
    all_read_as(
        Consent::Unclear,
        "Yes, don't refund it yet | Yes, I don't want the refund | Yes, I don't need a refund | Yes, I haven't decided
        Yes, I can't | Yes, that isn't right | Yes, I didn't ask for this | Yes, I don't agree | Yes, I'm not sure
        Yes, I no longer have that card | Ok, I don't need it | Yes, I don't live there | Yes, it shouldn't be refunded
        Yes, not the mugs | Yes, I don't need the mugs refunded | Yes, I do not consent | Yes, I don't need that",
    );
}

#[test]
fn no_yes_is_unclear() {
    all_read_as(
        Consent::Unclear,
        "yes? | ok? | no? | thanks | please | hello | 🙏 | ... | 4172 | I'm good | no problem | is that right | yeah right
        Go ahead with what? | yes or no | yes no | ok 🤔 | My SIM card is broken | Fine print says otherwise | Good morning
        Who said yes | I need the correct address | I want to be sure | I hope this is right | Confirm the total for me | That's all | No, I wanted a replacement | no está bien",
    );
    assert_eq!(read_consent("", DRAFT), Consent::Unclear);
}

#[test]
fn a_yes_with_a_reservation_is_unclear() {
    all_read_as(
        Consent::Unclear,
        "yes but to my other card | Yes, if it's free | yes... wait | Yes, and if it's late, stop | ok, not yet | Yes, don't
        Sure, once my wife agrees | Yes, actually a replacement | ok, cancel that | Okay, I'll keep them | yes later
        See if it's free, then go ahead | Yes. Tell me the fee before you do it | Ja, aber morgen | Oui, si c'est gratuit
        si es gratis | si possible | Sì, ma non oggi | Sim, mas depois | Ja, maar niet nu | Tak, ale jutro | Yes, aber nur heute
        да, yes но нет",
    );
}

#[test]
fn a_yes_with_other_details_is_unclear() {
    all_read_as(
        Consent::Unclear,
        "Yes, $53 | yes 350 | Yes, 35 euros | Yes, refund $4172 | Yes, order 4127 | Yes, three mugs | yes 35k | Yes, ٥٠
        Yes, on March 6 | Yes, on April 5 | Yes, tomorrow | Yes, half | Yes, to PayPal | Yes, store credit please
        Yes, refund order 4172 for the mugs as a voucher | Yes. Can you send it to my sister? | Yes, use my Visa | yes, on my Amex?
        Go ahead and send a replacement to my office | Yes. Could I pay with points? | Ja, auf mein Sparkonto | Oui, trois
        Yes. That was released in 2014, right? | Yes, to my other card | Yes, not to the original card | Yes, only the lids
        Yes, it was broken, send it to my sister | Yes, it was broken so I want a replacement | Yes, the same amount in cash
        Yes, it was broken so send it to my sister | Yes, they didn't fit and please use my Amex",
    );
}

#[test]
fn the_question_settles_a_word_of_two_languages() {
    assert_eq!(read_consent("tak", "Czy mam kontynuować?"), Consent::PlainYes);
    assert_eq!(read_consent("tak", "Skal jeg fortsætte?"), Consent::Unclear);
    assert_eq!(read_consent("ja", "Czy mam kontynuować?"), Consent::Unclear);
}

#[test]
fn a_letter_is_not_an_answer() {
    assert_eq!(read_consent(&"yes ".repeat(2_000), DRAFT), Consent::Unclear);
}
