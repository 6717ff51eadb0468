use std::borrow::Cow;

use stepwell_words::{Figures, numbers};

use crate::{cases, check};

fn unbacked(reply: &str, evidence: &[&str]) -> Vec<String> {
    Figures::of(reply).unbacked(evidence.iter().map(|&text| Cow::Borrowed(text)))
}

#[test]
fn amounts_and_references_are_found_as_written() {
    let figures =
        "$5 | $1,234.50 | 1.234,50 € | 1 234,50 € | €9 | 20 dollars | USD 20 | 20USD | 49 zł | CHF 1'200 | £0.99
        R-77 | #1001 | ABC123 | 9912837 | KQZT5P | gift_card_881 | 1Z999AA1 | 555-010-7788";
    let expected = |figure: &'static str| (figure, vec![figure.to_owned()]);
    check(cases(figures).map(expected), |figure| unbacked(&format!("Here: {figure}, as promised."), &[]));
    assert_eq!(unbacked("Your order number is 4172, reference 482. Order 88 $50.", &[]), ["4172", "482", "$50"]);
}

#[test]
fn other_numbers_are_not_figures() {
    let replies = "It takes 5-7 days. | Our 30-day window. | We are open 24/7. | On 2027-01-10 at 10:30. | On 10.01.2027.
        On 01/10/2027 at 9am. | Since 2019. | The 3rd of May. | That is 15% off. | You have 2 items. | The 64GB model.
        2027-01-10T12:00:00Z | By mid-2027. | Step #1 is easy. | An MP3 player. | Turn on 2FA. | You have 25000 points. | À 10h30.";
    check(cases(replies).map(|reply| (reply, true)), |reply| Figures::of(reply).is_empty());
}

#[test]
fn evidence_backs_what_it_states_or_adds_up_to() {
    let order = r#"{"id":"A-4172","placed":"2027-01-19","items":[{"price":19.99,"quantity":3},{"price":5.5,"quantity":1},
        {"price":12,"quantity":2}],"deposit_cents":4250,"total":1234.5}"#;
    let evidence = ["I paid 80 for it", order, "A restocking fee of 15% applies."];
    let backed = "$19.99 | 1.234,50 € | #a4172 | $80.00 | $25.49 | $14.49 | $37.49 | $59.97 | $89.47 | $42.50 | $12 | $68 | $185.18";
    check(cases(backed).map(|reply| (reply, vec![])), |reply| unbacked(reply, &evidence));
    let invented = "$19.98 | $999 | $19 | $15 | $4172 | $41.72 | $81 | R-77 | #417 | A-41720";
    check(cases(invented).map(|reply| (reply, vec![reply.to_owned()])), |reply| unbacked(reply, &evidence));
}

#[test]
fn a_reply_may_state_the_percentage_of_a_backed_amount() {
    let table = [
        ("20% of $80 is $16.", vec![]),
        ("With 12.5 percent off you pay $70.", vec![]),
        ("20% of $80 is $17.", vec!["$17"]),
        ("20% of $90 is $18.", vec!["$90", "$18"]),
        ("The fee is $16.", vec!["$16"]),
    ];
    for (reply, expected) in table {
        assert_eq!(unbacked(reply, &[r#"{"total":80}"#]), expected, "{reply}");
    }
}

#[test]
fn reading_stops_once_all_is_backed() {
    let mut evidence = ["nothing", "total: 50, reference R-77", "never read"].into_iter().map(Cow::Borrowed);
    assert!(Figures::of("$50 under R-77").unbacked(&mut evidence).is_empty());
    assert_eq!(evidence.next().as_deref(), Some("never read"));
}

#[test]
fn a_large_result_backs_only_what_it_states_and_sums_that_the_reply_shows() {
    let catalogue: String = (1..=20_000).map(|n| format!(r#"{{"price":{}.25}},"#, n * 2)).collect();
    assert_eq!(unbacked("It comes to $30.50.", &[&catalogue]), ["$30.50"]);
    assert!(unbacked("$10.25 and $20.25 come to $30.50.", &[&catalogue]).is_empty());
}

#[test]
fn numbers_are_read_in_both_notations() {
    let table = [
        ("1,234.50 or 1.234,50", "1234.50 1234.50"),
        ("1,234 and 1.234.567 and 12,5", "1234 1234567 12.5"),
        ("0,125 kg, 1,00,000", "0.125 100000"),
        ("[10,200] [19.99,5.01]", "10 200 19.99 5.01"),
        ("1,2,3. Then 4.", "1 2 3 4"),
        ("2 100 times", "2 100"),
        ("none, 99999999999999999999999999999999999999", ""),
    ];
    let read = |text: &&str| numbers(text).iter().map(ToString::to_string).collect::<Vec<_>>().join(" ");
    check(table.map(|(text, expected)| (text, expected.to_owned())), read);
}
