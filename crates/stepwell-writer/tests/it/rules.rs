use serde_json::json;
use stepwell_writer::{Adviser, offer_rules};

use crate::{Says, project};

const LOOK_UP: &str = "1. Use @find_booking (remember: guests, a number).";

async fn offered(first: &str, condition: &str, adviser: Option<&dyn Adviser>) -> String {
    let sources = project(&[("procedures/a.md", &format!("{first}\n2. If {condition}: stop.\n3. Say goodbye."))]);
    let offers = offer_rules(&sources, None, adviser).await.unwrap();
    offers.changes.iter().map(|change| change.after.replace("results.find_booking", "b").replace('`', "")).collect()
}

#[tokio::test]
async fn only_a_whole_and_clear_comparison_becomes_a_rule() {
    for (condition, rule) in [
        ("the total is over $1,400.50", "b.total > 1400.50"),
        ("the booking is worth $90 or more", "b.total >= 90"),
        ("the fee is no more than 5 dollars", "number(b.fee) <= 5"),
        ("it was paid more than 2 weeks ago", "days_since(b.paid_at) > 14"),
        ("they paid within the last 48 hours", "now - timestamp(b.paid_at) <= duration(\"48h\")"),
        ("there are at least 6 guests", "guests >= 6"),
        ("the customer has fewer than 2 stays", "customer.stays < 2"),
        ("the total is not over $400", ""),
        ("the total is over €400", ""),
        ("the total is over $1.400", ""),
        ("the total is over $400 and they are upset", ""),
        ("the disputed total is over $400", ""),
        ("the tax is over $5", ""),
        ("it was paid more than 5 business days ago", ""),
        ("it was cancelled more than 5 days ago", ""),
    ] {
        assert_eq!(offered(LOOK_UP, condition, None).await, rule, "{condition}");
    }
}

#[tokio::test]
async fn a_result_that_some_path_lacks_is_not_read() {
    assert_eq!(offered("1. If they have one: use @find_booking.", "the total is over $400", None).await, "");
}

#[tokio::test]
async fn a_model_picks_among_the_fields_that_work() {
    let condition = "it was settled more than 5 days ago";
    assert_eq!(offered(LOOK_UP, condition, Some(&Says(json!({"field": 1})))).await, "days_since(b.paid_at) > 5");
    assert_eq!(offered(LOOK_UP, condition, Some(&Says(json!({"field": 7})))).await, "");
}

#[tokio::test]
async fn yaml_is_edited_in_place_and_only_where_accepted() {
    let text = "procedure:\r\n  - call: find_booking\r\n  - decide:\r\n    - if: total is over $9 # why\r\n      then: [end]\r\n    - {if: 'nights exceed 3', then: [end]}\r\n";
    let sources = project(&[("procedures/a.yaml", text)]);
    let offers = offer_rules(&sources, Some("a"), None).await.unwrap();
    assert_eq!(offers.changes.len(), 2);
    let expected = text.replace("'nights exceed 3'", "{rule: \"results.find_booking.nights > 3\"}");
    assert_eq!(offers.apply(&sources, &[2]).unwrap()["procedures/a.yaml"], expected);
    offers.apply(&project(&[("procedures/a.yaml", &format!("# new\n{text}"))]), &[2]).unwrap_err();
}
