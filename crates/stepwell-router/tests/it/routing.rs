use stepwell_router::{Decision, Intent, Router};

use crate::ENCODER;

const DAMAGED: (&str, &[&str]) = ("damaged-item", &["Something the customer bought arrived damaged or broken."]);
const TRACK: (&str, &[&str]) = ("track-order", &["The customer asks where a delivery is."]);
const PASSWORD: (&str, &[&str]) = ("reset-password", &["The customer cannot sign in to their account."]);
const ORDER: (&str, &[&str]) = ("cancel-order", &["The customer wants to cancel an order."]);
const SUBSCRIPTION: (&str, &[&str]) = ("cancel-subscription", &["The customer wants to cancel a subscription."]);

fn intent(id: &str, texts: &[impl ToString]) -> Intent {
    Intent { id: id.into(), texts: texts.iter().map(ToString::to_string).collect() }
}

fn train(intents: &[Intent]) -> Router {
    Router::train(ENCODER.clone(), intents).unwrap()
}

fn router(intents: &[(&str, &[&str])]) -> Router {
    train(&intents.iter().map(|(id, texts)| intent(id, texts)).collect::<Vec<_>>())
}

fn decide(router: &Router, text: &str) -> Decision {
    router.rank(text, |_| true).unwrap().decide(0.6)
}

fn start(id: &str) -> Decision {
    Decision::Start(id.into())
}

#[test]
fn a_trigger_alone_starts_its_procedure() {
    let router = router(&[DAMAGED, TRACK, PASSWORD]);
    for (text, id) in [
        ("my lamp came cracked", DAMAGED.0),
        ("Hello! The vase you sent me is smashed, thanks", DAMAGED.0),
        ("has my package been shipped yet?", TRACK.0),
        ("I forgot my login", PASSWORD.0),
    ] {
        assert_eq!(decide(&router, text), start(id), "{text}");
    }
}

#[test]
fn small_talk_is_out_of_scope() {
    for router in [router(&[DAMAGED]), router(&[ORDER, TRACK]), router(&[DAMAGED, TRACK, PASSWORD])] {
        for text in ["hello", "thanks", "what's the weather", "good afternoon", "bye now", "", " \n", "?!", "👍"] {
            assert_eq!(decide(&router, text), Decision::None, "{text}");
        }
    }
}

#[test]
fn another_subject_gets_a_question_at_most() {
    for router in [router(&[DAMAGED]), router(&[ORDER, TRACK]), router(&[DAMAGED, TRACK, PASSWORD])] {
        for text in ["how do I boil an egg", "who won the game last night", "what's the capital of Peru"] {
            assert!(!matches!(decide(&router, text), Decision::Start(_)), "{text}");
        }
    }
}

#[test]
fn a_procedure_for_greetings_gets_them() {
    let router = router(&[DAMAGED, ("greet", &["The customer says hello.", "hi there", "good day"])]);
    assert_eq!(decide(&router, "Hello"), start("greet"));
}

#[test]
fn a_message_that_fits_two_procedures_gets_a_question_about_both() {
    let router = router(&[DAMAGED, ORDER, SUBSCRIPTION]);
    let decision = decide(&router, "I want to cancel");
    let both = [[ORDER.0, SUBSCRIPTION.0], [SUBSCRIPTION.0, ORDER.0]];
    assert!(both.iter().any(|ids| decision == Decision::Clarify(ids.map(String::from).into())), "{decision:?}");
    assert_eq!(decide(&router, "I want to cancel my order"), start(ORDER.0));
}

#[test]
fn only_allowed_procedures_compete() {
    let router = router(&[DAMAGED, ORDER, SUBSCRIPTION]);
    let ranking = router.rank("I want to cancel", |id| id != ORDER.0).unwrap();
    assert_eq!(ranking.ids().collect::<Vec<_>>(), [SUBSCRIPTION.0, DAMAGED.0]);
    assert_eq!(ranking.decide(0.6), start(SUBSCRIPTION.0));
    assert_eq!(router.rank("I want to cancel", |_| false).unwrap().decide(0.0), Decision::None);
    assert_eq!(decide(&train(&[]), "I want to cancel"), Decision::None);
}

#[test]
fn an_id_stands_in_for_missing_texts() {
    let router = router(&[("damaged-item", &[]), ("reset_password", &[" "]), ("x", &["track-order"])]);
    assert_eq!(decide(&router, "the item arrived broken"), start("damaged-item"));
    assert_eq!(decide(&router, "I forgot my password"), start("reset_password"));
    assert_eq!(decide(&router, "can I track my parcel"), start("x"));
}

#[test]
fn many_examples_do_not_drown_out_a_lone_trigger() {
    let examples = ["cancel my", "please stop the", "I no longer want my", "call off the", "can I cancel this"]
        .map(|verb| ["order", "purchase", "delivery", "shoe order", "last order"].map(|noun| format!("{verb} {noun}")));
    let router = train(&[intent(ORDER.0, examples.as_flattened()), intent(SUBSCRIPTION.0, SUBSCRIPTION.1)]);
    assert_eq!(decide(&router, "please cancel my subscription"), start(SUBSCRIPTION.0));
    assert_eq!(decide(&router, "please cancel the sofa I ordered"), start(ORDER.0));
}

#[test]
fn a_large_router_ranks_every_intent_and_stays_sure() {
    let things = ["invoice", "password", "address", "warranty", "voucher", "booking", "newsletter", "gift card"];
    let intents = things.map(|thing| ["change", "cancel", "explain"].map(|verb| format!("{verb} {thing}")));
    let router = train(&intents.as_flattened().iter().map(|id| intent(id, &[id])).collect::<Vec<_>>());
    let ranking = router.rank("I need to change my address", |_| true).unwrap();
    assert_eq!(ranking.decide(0.6), start("change address"));
    assert_eq!(ranking.candidates.len(), 24);
    assert!(ranking.candidates.is_sorted_by(|a, b| a.confidence >= b.confidence));
    assert!(ranking.candidates.iter().map(|candidate| candidate.confidence).sum::<f32>() <= ranking.in_scope + 1e-6);
}

#[test]
fn order_repeats_and_typography_change_nothing() {
    let plain = router(&[("a", &["it's broken", "the box is \"wet\""]), TRACK]).rank("it won't start", |_| true);
    let fancy = router(&[TRACK, ("a", &["The box is “wet”\r\n", "it’s\tbroken", "\u{feff}it's broken"])]);
    let (plain, fancy) = (plain.unwrap(), fancy.rank("\u{feff}It won’t  start\r\n", |_| true).unwrap());
    assert!(plain.ids().eq(fancy.ids()));
    assert!((plain.candidates[0].confidence - fancy.candidates[0].confidence).abs() < 1e-4);
}

#[test]
fn twin_procedures_get_a_question() {
    let router = router(&[("b", DAMAGED.1), ("a", DAMAGED.1)]);
    assert!(matches!(decide(&router, "it arrived broken"), Decision::Clarify(ids) if ids.len() == 2));
}

#[test]
fn a_batch_is_ranked_in_order() {
    let rankings = router(&[DAMAGED, PASSWORD]).rank_all(&["I cannot log in at all", "hi", "it came broken"], |_| true);
    let decisions: Vec<Decision> = rankings.unwrap().iter().map(|ranking| ranking.decide(0.6)).collect();
    assert_eq!(decisions, [start(PASSWORD.0), Decision::None, start(DAMAGED.0)]);
}

#[test]
fn a_repeated_id_is_refused() {
    let error = Router::train(ENCODER.clone(), &[intent("a", &["one"]), intent("a", &["two"])]).err().unwrap();
    assert_eq!(error.to_string(), "Two procedures have the id `a`. Rename one of them.");
}
