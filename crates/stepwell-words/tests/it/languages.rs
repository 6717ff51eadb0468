use stepwell_words::{Consent, Language, Phrase, claims, detect_language, read_consent};

use crate::check;

#[test]
fn a_language_is_detected_only_when_sure() {
    let table = [
        ("My kettle is leaking and I would like my money back", Some(Language::English)),
        ("Ich habe meine Bestellung noch nicht bekommen", Some(Language::German)),
        ("Bonjour, je n'ai pas reçu ma commande", Some(Language::French)),
        ("Hola, mi pedido no ha llegado y quiero un reembolso", Some(Language::Spanish)),
        ("Vorrei un rimborso per il mio ordine", Some(Language::Italian)),
        ("Olá, a minha encomenda não chegou", Some(Language::Portuguese)),
        ("Ik heb mijn bestelling nog niet ontvangen", Some(Language::Dutch)),
        ("Dzień dobry, chcę zwrot za moje zamówienie", Some(Language::Polish)),
        ("Jag har inte fått min beställning", Some(Language::Swedish)),
        ("Jeg har ikke fået min ordre", Some(Language::Danish)),
        ("1001", None),
        ("ok", None),
        ("no", None),
        ("Maria de la Cruz", None),
        ("jan.de.vries@example.com", None),
        ("Tilaukseni ei ole saapunut", None),
    ];
    check(table, |text| detect_language(text));
}

#[test]
fn a_language_is_stored_as_its_code() {
    assert_eq!(
        serde_json::to_value([Language::default(), Language::Swedish]).ok(),
        Some(serde_json::json!(["en", "sv"]))
    );
    assert_eq!(Language::Dutch.name(), "Dutch");
}

#[test]
fn every_phrase_is_translated_with_its_placeholder() {
    let placeholder = |text: &'static str| text.split(['{', '}']).skip(1).step_by(2).collect::<Vec<_>>();
    for phrase in Phrase::ALL {
        assert_eq!(Phrase::from_key(phrase.key()), Some(phrase));
        let english = phrase.text(Language::English);
        assert!(!english.is_empty(), "{phrase:?}");
        for language in &Language::ALL[1..] {
            let text = phrase.text(*language);
            assert!(text != english || phrase == Phrase::No, "{phrase:?} in {language:?}");
            assert_eq!(placeholder(text), placeholder(english), "{phrase:?} in {language:?}");
        }
    }
    assert!(Phrase::UnderReview.text(Language::English).contains("being reviewed"));
}

#[test]
fn buttons_read_as_plain_answers_whatever_the_language_of_the_question() {
    for language in Language::ALL {
        for question in [Phrase::GoAhead.text(language), Phrase::GoAhead.text(Language::English), ""] {
            assert_eq!(read_consent(Phrase::Yes.text(language), question), Consent::PlainYes, "{language:?}");
            assert_eq!(read_consent(Phrase::No.text(language), question), Consent::PlainNo, "{language:?}");
        }
    }
}

#[test]
fn the_engines_own_phrases_claim_what_they_mean() {
    check(Language::ALL.map(|language| (language, (true, true, true))), |&language| {
        let of = |phrase: Phrase| claims(phrase.text(language));
        (
            of(Phrase::Handoff).handoff,
            !of(Phrase::Finished).actions.is_empty(),
            of(Phrase::TellMeMore) == Default::default(),
        )
    });
}
