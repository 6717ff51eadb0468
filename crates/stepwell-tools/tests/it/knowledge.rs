use std::sync::Arc;

use stepwell_lang::{Article, Project};
use stepwell_tools::knowledge::{Document, Index, Library};

const ARTICLES: [(&str, &str, &str); 5] = [
    (
        "returns",
        "Returns",
        "# Returns\nYou can return an unused item within 30 days of delivery.\n\n## Refund times\n\
         The money reaches your card five working days after the parcel is back with us.",
    ),
    (
        "shipping",
        "Shipping",
        "Orders leave our warehouse in one day. Standard delivery costs $5 and is free above $60. Bad weather can \
         delay a parcel.\n## Other countries\nWe ship to Canada, Mexico and the European Union.",
    ),
    ("warranty", "Warranty", "Every lamp is covered for two years against faults. Bulbs are not covered."),
    ("care", "Cleaning a lamp", "Unplug it, then wipe the shade with a dry cloth. Brass needs no polish."),
    ("account", "Your account", "## Forgotten password\nChoose Reset on the sign-in page, and we email you a link."),
];

fn index(articles: &[(&str, &str, &str)]) -> Index {
    Index::build(&articles.iter().map(|&(id, title, markdown)| Document { id, title, markdown }).collect::<Vec<_>>())
}

#[test]
fn a_question_finds_the_passage_that_answers_it() {
    let index = index(&ARTICLES);
    for (question, article, words) in [
        ("What's your return policy?", "returns", "within 30 days"),
        ("how long does a REFUND take", "returns", "Refund times\nThe money"),
        ("Hi, I was wondering, do you ship to Canada?", "shipping", "Mexico"),
        ("how much does delivery cost?", "shipping", "$5"),
        ("are bulbs covered by the warranty", "warranty", "Bulbs"),
        ("How do I clean the brass lamp that I bought last month?", "care", "dry cloth"),
        ("My aunt gave me a kettle for my birthday, can I return it? Thanks", "returns", "30 days"),
        ("I can’t remember my password", "account", "Reset"),
    ] {
        let hits = index.search(question);
        assert!(
            hits.first().is_some_and(|hit| hit.article == article && hit.text.contains(words)),
            "{question}: {hits:?}"
        );
    }
}

#[test]
fn a_shared_word_is_not_enough() {
    let index = index(&ARTICLES);
    for question in [
        "What is the weather in Paris?",
        "I fly to Paris on Monday, how is the weather?",
        "Do you sell gift cards?",
        "Who is the president of Mexico?",
        "best return on a stock market investment",
        "how do I do it?",
        "",
    ] {
        assert!(index.search(question).is_empty(), "{question}: {:?}", index.search(question));
    }
    assert!(Index::build(&[]).search("returns").is_empty());
}

#[test]
fn articles_are_searched_in_their_own_language() {
    let index = index(&[
        ("versand", "Lieferungen", "Wir liefern in zwei Tagen, und der Versand ist ab 60 Euro kostenlos."),
        ("garantie", "Garantie", "Auf alle Lampen geben wir zwei Jahre Garantie, aber nicht auf die Birnen."),
    ]);
    assert_eq!(index.search("Wann kommt meine Lieferung?")[0].article, "versand");
    assert!(index.search("Wie ist das Wetter auf der Insel?").is_empty());
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let (id, title, markdown) = ARTICLES[0];
    let saved = format!("\u{feff}{}", markdown.replace('\n', "\r\n"));
    assert_eq!(index(&[(id, title, &saved)]).search("returns"), index(&ARTICLES[..1]).search("returns"));
}

#[test]
fn any_part_of_a_long_article_is_found_in_a_short_passage() {
    let mut random = fastrand::Rng::with_seed(7);
    let gaps = [" ", " ", " größer ", ". ", "\n", "\n\n", "\n```\n"];
    let markdown: String = (0..2000).map(|n| format!("part{n}{}", gaps[random.usize(..gaps.len())])).collect();
    let index = index(&[("manual", "Manual", &markdown), ("blob", "Blob", &"€".repeat(2000))]);
    for n in 0..2000 {
        let hits = index.search(&format!("part{n}"));
        assert!(hits.len() == 1 && hits[0].text.len() <= 1000, "part{n}: {hits:?}");
    }
    assert_eq!(index.search("manual").len(), 3);
}

#[test]
fn one_article_is_found_among_five_thousand() {
    let ids: Vec<String> = (0..5000).map(|n| format!("Setting up the LX{n} lamp")).collect();
    let articles: Vec<_> = ids.iter().map(|id| (id.as_str(), id.as_str(), ARTICLES[3].2)).collect();
    let index = index(&articles);
    let hits = index.search("how do I set up my lx4242 lamp");
    assert_eq!(hits.iter().map(|hit| &hit.article).collect::<Vec<_>>(), [&ids[4242]]);
}

#[tokio::test]
async fn each_release_has_its_own_index_built_once() {
    let project = |text: &str| {
        let article = Article { id: "returns".into(), title: "Returns".into(), text: text.into() };
        Arc::new(Project { articles: vec![article], ..Project::default() })
    };
    let (library, old, new) = (Library::default(), project("Within 30 days."), project("Within 14 days."));
    let first = library.index(&old).await.unwrap();
    assert_eq!(library.index(&new).await.unwrap().search("returns")[0].text, "Within 14 days.");
    assert!(Arc::ptr_eq(&first, &library.index(&old).await.unwrap()));
    drop(old);
    library.index(&new).await.unwrap();
    assert_eq!(Arc::strong_count(&first), 1);
}
