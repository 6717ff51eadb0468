use stepwell_words::{Claims, claims, names_action};

use crate::{cases, check};

#[test]
fn handoffs_are_suspected() {
    let replies = "I'm transferring you now. | I’ll pass this to a colleague. | A colleague will take over.
        Let me connect you. | I've escalated this. | Someone will be with you shortly. | I can't do that, so I'm handing you over.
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
fn later_contact_is_an_unnamed_action_and_no_handoff() {
    let replies = "A technician will call you on Monday. | Someone from our team will contact you about the refund.
        A specialist will be in touch. | We'll get back to you once it is in. | Ein Techniker meldet sich am Montag.
        Un technicien vous rappellera lundi.";
    let expected = Claims { handoff: false, actions: vec![String::new()] };
    check(cases(replies).map(|reply| (reply, expected.clone())), |reply| claims(reply));
}

#[test]
fn a_report_is_suspected_in_any_form() {
    let replies = "Your payment succeeded. | Payment received, thank you. | Refund complete! | Your account is now closed.
        The transfer was successful. | Your table is booked. | Your replacement is ready. | Your seat is confirmed.
        Payment accepted. | Account closed. | Booking made! | Cancellation complete. | Success! | All done. | Order placed.
        Address saved. | Your plan is now Premium. | You're now on the annual plan. | Your card is now active.
        The subscription is now paused. | Your new PIN is live. | The payment has cleared. | The charge was reversed.
        The refund came through. | The change took effect. | Your upgrade is in place. | The money is back on your card.
        The funds are back in your account. | We have received your payment. | We received your payment today.
        I've paused your deliveries. | I have merged the two accounts. | Your data has been exported. | I just lifted the limit.
        Your number has been ported. | The hold has been released. | I went ahead and archived it. | Consider it done.
        You're good to go. | Your subscription has ended. | You won't be charged again. | You are no longer subscribed.
        The refund is in progress. | Your refund is on the way. | Password reset. | Auto-renewal is off. | The fee is gone.
        That worked! | Verification passed. | Identity confirmed. | Access granted. | Your appointment is set for Friday.
        Your reservation is secured. | The exchange is finished. | Payment taken. | Your balance is settled.
        The payment was a success. | Return accepted, thanks. | I put that through for you. | I took care of it.
        The voucher was redeemed. | Your policy is reinstated. | Good news: refund approved. | Ticket raised.
        Your card is frozen. | It's now in your wallet. | The cancellation is effective today. | Your details are saved.
        Direct debit stopped. | Your order is on hold. | We've topped up your balance. | The discount is now on your bill.
        Transfer complete, anything else? | Your refund posted this morning. | The booking went through.
        Your complaint has been recorded. | Both lines are now disconnected. | I successfully linked your card.
        Your account was closed yesterday. | Payment authorised.";
    check(cases(replies).map(|reply| (reply, true)), |reply| !claims(reply).actions.is_empty());
}

#[test]
fn everyday_support_talk_claims_nothing() {
    let replies = "Our team will be in touch if anything changes. | We'll call you if the part is late. | Happy to help.
        Thanks for waiting. | I'm sorry to hear that. | Could you share your email? | I've checked your order.
        I have looked at your account. | I've located the parcel. | I've noted that. | I have two orders here.
        Your parcel has been delivered. | It has been shipped. | The flight has been delayed. | That model has been discontinued.
        The total is now $20. | The blue one is now available. | Your parcel is now in transit. | It is now too late to cancel.
        The shop is closed on Sundays. | We're closed. | I'm ready to help. | Tell me when you're ready. | Take your time.
        Please complete the form. | Refunds take five days to complete. | To complete the refund I need your email.
        Refunds are processed within five days. | Returns are accepted for 30 days. | Is the payment complete?
        Your payment was not received. | The refund is not complete yet. | No payment has been taken. | The payment failed.
        Was the transfer successful? | Once the payment is received we ship. | If the refund is complete you get an email.
        Your account can be closed at any time. | Would you like it closed? | I can pause your plan. | The fee is $5.
        You can return it within 30 days. | Which card should I use? | I need your date of birth. | That item is out of stock.
        Your order has three items. | Delivery takes two days. | The warranty covers parts. | I understand your frustration.
        I can't change that here. | Thanks, I received your photo. | Here is the complete list. | You have an active plan.
        Your plan renews in May. | A refund goes to your original card. | The code has expired. | I couldn't find that booking.
        Let me check that. | One moment, please. | Do you want to cancel? | There is no fee for cancelling. | The courier tried twice.
        You ordered it on Monday. | The mugs are made of clay. | Prices include tax. | We accept Visa and PayPal.
        Please reset your router. | You may need a new cable. | It should be ready by Friday. | I haven't changed anything.
        Nothing has been charged. | Is there anything else? | Have a lovely day. | Your balance is $12. | That's a good question.
        An exchange needs the receipt. | I see two bookings. | We are open until six. | The price has not changed.
        I've attached the guide. | Sorry for the trouble.";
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
