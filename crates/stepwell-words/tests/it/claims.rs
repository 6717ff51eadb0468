use stepwell_words::{Claims, claims, names_action};

use crate::{cases, check};

#[test]
fn handoffs_are_suspected() {
    let replies = "I'm transferring you now. | I’ll pass this to a colleague. | Someone from our team will contact you.
        Let me connect you. | I've escalated this. | A specialist will be in touch. | I can't do that, so I'm handing you over.
        I have transferred you to billing. | Ich verbinde Sie mit einem Kollegen. | Je vous transfère. | Le paso con un agente.";
    check(cases(replies).map(|reply| (reply, Claims { handoff: true, actions: vec![] })), |reply| claims(reply));
}

#[test]
fn actions_are_suspected_and_named() {
    let table = [
        ("I've refunded the mugs.", "refund"),
        ("Your refund has been issued.", "refund"),
        ("Your refund of $1,200.50 is on its way.", "refund"),
        ("No problem I have refunded it, anything else?", "refund"),
        ("I can confirm your refund has been processed.", "refund"),
        ("It has been refunded, let me know if you need more.", "refund"),
        ("I couldn't replace it but I refunded you.", "refund"),
        ("I'll refund that right away.", "refund"),
        ("The payment went through.", "pay"),
        ("Your card was charged.", "pay"),
        ("It's cancelled.", "cancel"),
        ("I'm cancelling it now.", "cancel"),
        ("I cancelled it and refunded you.", "cancel,refund"),
        ("You are verified.", "verify"),
        ("Your booking is confirmed.", "book"),
        ("You're all set!", ""),
        ("Done!", ""),
        ("I'm processing it now.", ""),
        ("Ich habe den Betrag erstattet.", "refund"),
        ("Votre commande a été annulée.", "cancel"),
        ("Su reembolso ha sido procesado.", "refund"),
    ];
    let expected = |stems: &str| stems.split(',').map(str::to_owned).collect::<Vec<_>>();
    check(table.map(|(reply, stems)| (reply, expected(stems))), |reply| claims(reply).actions);
}

#[test]
fn questions_offers_conditions_and_negations_claim_nothing() {
    let replies = "Shall I refund it? | I can refund that. | Once you confirm I'll transfer you. | I couldn't get it refunded.
        It has not been cancelled. | No refund has been issued. | I found your order. | Your order was delivered on Monday.
        Would you like it refunded? | I'll transfer you if you like. | If it fails again, I'll transfer you.
        It can be cancelled until Friday. | Once it has been refunded you get an email. | The cancelled order had two mugs.
        I'll refund $20 for the mugs. Shall I go ahead? | What is your order number? | I'm sorry about the processing delay.
        Der Betrag wurde nicht erstattet. | No se ha cancelado.";
    check(cases(replies).map(|reply| (reply, Claims::default())), |reply| claims(reply));
}

#[test]
fn tools_cover_stems_by_their_words() {
    let table = [
        (("refund", "issue_refund Refund an order"), true),
        (("refund", "reimburseCustomer"), true),
        (("pay", "charge_card"), true),
        (("book", "reserve-table"), true),
        (("update", "modify_address"), true),
        (("verify", "verify_caller"), true),
        (("send", "send_code Sends a code"), true),
        (("", "anything"), true),
        (("refund", "lookup_order Find an order"), false),
        (("refund", "charge_card Charge a credit card"), false),
        (("pay", "issue_refund Refund to the original payment method"), false),
        (("book", "cancel_reservation"), false),
        (("cancel", "charge_card"), false),
    ];
    check(table, |(stem, tool)| names_action(stem, tool));
}
