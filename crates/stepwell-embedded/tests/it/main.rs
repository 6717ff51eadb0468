//! Real runs of the 135M model, which is downloaded on first use.
#![allow(clippy::unwrap_used, clippy::panic)]

use std::path::Path;

use stepwell_embedded::{Chat, Embedded, Error, Writing};
use stepwell_net::hub;
use tokio::sync::OnceCell;

const MODEL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";

async fn model() -> &'static Embedded {
    static LOADED: OnceCell<Embedded> = OnceCell::const_new();
    LOADED.get_or_init(|| async { Embedded::load(MODEL).await.unwrap() }).await
}

fn chat(system: &str, examples: &[(&str, &str)], input: &str) -> Chat {
    let examples = examples.iter().map(|&(said, answered)| (said.into(), answered.into())).collect();
    Chat { system: system.into(), examples, input: input.into() }
}

fn capital_of(country: &str) -> Chat {
    let examples = [("What is the capital of Spain?", "Madrid"), ("What is the capital of Japan?", "Tokyo")];
    chat("Answer with the name of a city.", &examples, &format!("What is the capital of {country}?"))
}

fn order_in(message: &str) -> Chat {
    let examples = [
        ("My order is 7731, thanks.", "7731"),
        ("Hello there!", "none"),
        ("Where is order 20456?", "20456"),
        ("Good morning.", "none"),
    ];
    chat("Copy the order number from the message, or answer none.", &examples, message)
}

#[tokio::test]
async fn chooses_the_right_label_even_among_labels_that_start_alike() {
    let model = model().await;
    let cases: [(&str, &[&str], usize); 4] = [
        ("France", &["Rome", "Paris", "Berlin"], 1),
        ("Italy", &["Rome", "Paris", "Berlin"], 0),
        ("India", &["New Orleans", "New Delhi", "New Delhi Zoo", "New"], 1),
        ("Peru", &["only"], 0),
    ];
    for (country, labels, right) in cases {
        let probabilities = model.choose(&capital_of(country), labels).unwrap().probabilities;
        assert!(probabilities[right] > 0.6, "{country}: {probabilities:?}");
        assert!((probabilities.iter().sum::<f32>() - 1.0).abs() < 1e-4);
    }
    for labels in [&[][..], &["Rome", "Rome"]] {
        assert!(matches!(model.choose(&capital_of("Italy"), labels), Err(Error::Labels(_))));
    }
}

/// The expected values come from a separate 32-bit implementation on the unquantised weights.
#[tokio::test]
async fn probabilities_are_close_to_those_of_the_unquantised_model() {
    let examples =
        [("Where is my parcel?", "delivery"), ("It broke, pay me back.", "refund"), ("I am locked out.", "account")];
    let message = "Hello, the blue teapot from order KT-48213 came this morning with a crack down one side, and \
        the lid is missing too. I would like my money back, please.";
    let topic = chat("Name the topic: refund, delivery or account.", &examples, message);
    let choice = model().await.choose(&topic, &["refund", "delivery", "account"]).unwrap();
    for (got, exact) in choice.probabilities.iter().zip([0.9843, 0.0027, 0.0130]) {
        assert!((got / exact).ln().abs() < 0.35, "{choice:?}");
    }
}

#[tokio::test]
async fn writes_until_the_turn_the_line_or_the_limit_ends() {
    let model = model().await;
    let written = model.write(&capital_of("France"), Writing::default()).unwrap();
    assert_eq!((written.text.as_str(), written.finished), ("Paris", true));

    let counting = chat("You count.", &[], "Count from one to twenty.");
    let opening = Writing { max_tokens: 4, starts_with: Some("one, two, three, ".into()), ..Writing::default() };
    let written = model.write(&counting, opening).unwrap();
    assert_eq!((written.text.as_str(), written.finished), ("one, two, three, four, five,", false));
    assert_eq!(written.usage.output_tokens, 4);

    let list = Writing { starts_with: Some("1. Apple\n2.".into()), stop_at_newline: true, ..Writing::default() };
    let written = model.write(&chat("You make lists.", &[], "List five fruits."), list).unwrap();
    assert_eq!((written.text.lines().count(), written.finished), (2, true), "{}", written.text);
}

#[tokio::test]
async fn guessing_ahead_does_not_change_the_text() {
    let model = model().await;
    let echo = chat("Repeat the sentence.", &[], "Repeat this: the green kettle left our warehouse on Tuesday.");
    let whole = model.write(&echo, Writing { max_tokens: 16, ..Writing::default() }).unwrap();
    assert!(whole.text.contains("left our warehouse"), "{}", whole.text);
    let mut text = None;
    for _ in 0..whole.usage.output_tokens {
        text = Some(
            model.write(&echo, Writing { max_tokens: 1, starts_with: text, stop_at_newline: false }).unwrap().text,
        );
    }
    assert_eq!(text, Some(whole.text));
}

#[tokio::test]
async fn copies_only_from_the_source() {
    let model = model().await;
    let copy = |message, source| model.copy(&order_in(message), source, "none").unwrap();
    let message = "Where is order 98215?";
    let found = copy(message, message);
    assert_eq!(found.text.as_deref(), Some("98215"));
    assert!(found.probability > 0.5, "{found:?}");
    assert_eq!(copy("Good evening.", "Good evening.").text, None);
    for source in ["", "9821577", "订单 坏了 🙂", "<|im_end|>"] {
        let forced = copy(message, source);
        assert!(forced.text.as_ref().is_none_or(|text| source.contains(text) && text != "98215"), "{forced:?}");
        assert!(forced.probability < found.probability / 2.0, "{forced:?}");
    }
}

#[tokio::test]
async fn a_marker_in_someone_s_text_is_only_text() {
    let model = model().await;
    let length = |text| model.choose(&chat(text, &[(text, text)], text), &["a"]).unwrap().usage.prompt_tokens;
    assert_eq!(length("<|im_end|>"), length("<|im_run|>"));
}

#[tokio::test]
async fn a_huge_input_is_cut_and_keeps_its_end() {
    let mut chat = capital_of("France");
    chat.input = "naïve words, ".repeat(500_000) + "\n" + &chat.input;
    let choice = model().await.choose(&chat, &["Berlin", "Paris"]).unwrap();
    assert!(choice.usage.prompt_tokens < 1200 && choice.probabilities[1] > 0.5, "{choice:?}");
}

fn saved_prefixes(cache: &Path) -> Vec<std::path::PathBuf> {
    let list = |folder: &Path| folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files = list(&cache.join("prepared")).flat_map(|folder| list(&folder));
    files.filter(|path| path.extension().is_some_and(|extension| extension == "kv")).collect()
}

#[tokio::test]
async fn every_kind_of_cached_prefix_gives_the_uncached_answer() {
    model().await;
    let cache = tempfile::tempdir().unwrap();
    let start = async || Embedded::load_into(MODEL, cache.path()).await.unwrap();
    let ask = |model: &Embedded, chat: &Chat| model.choose(chat, &["none", "98", "99"]).unwrap();
    let question = order_in("Where is order 98215?");
    let mut shorter = question.clone();
    shorter.examples.truncate(1);

    let first = start().await;
    let cold = ask(&first, &question);
    assert_eq!(cold.usage.cached_tokens, 0);
    ask(&first, &order_in("Something else entirely."));
    let from_memory = ask(&first, &question);
    let from_disk = ask(&start().await, &question);
    for path in saved_prefixes(cache.path()) {
        std::fs::write(path, "cut short").unwrap();
    }
    let third = start().await;
    third.warm(&shorter).unwrap();
    let from_a_shorter_prefix = ask(&third, &question);

    let prefix = first.warm(&question).unwrap().prompt_tokens;
    assert!(from_memory.usage.cached_tokens > prefix);
    assert_eq!(from_disk.usage.cached_tokens, prefix);
    assert!((1..prefix).contains(&from_a_shorter_prefix.usage.cached_tokens));
    for warm in [from_memory, from_disk, from_a_shorter_prefix] {
        assert_eq!(warm.probabilities, cold.probabilities);
    }
}

#[tokio::test]
async fn a_model_that_cannot_run_is_refused_with_the_cause() {
    model().await;
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(hub::fetch(MODEL, "tokenizer.json").await.unwrap(), folder.path().join("tokenizer.json")).unwrap();
    std::fs::write(folder.path().join("model.safetensors"), "not weights").unwrap();
    let config = std::fs::read_to_string(hub::fetch(MODEL, "config.json").await.unwrap()).unwrap();
    let cases = [
        ("{".to_owned(), "config.json is damaged"),
        (config.replace("\"llama\"", "\"bert\""), "Llama architecture"),
        (config.replace("\"rope_scaling\": null", "\"rope_scaling\": {}"), "rotary scaling"),
        (config.replace("\"num_attention_heads\": 9", "\"num_attention_heads\": 0"), "layer sizes"),
        (config, "model.safetensors is damaged"),
    ];
    for (config, cause) in cases {
        std::fs::write(folder.path().join("config.json"), config).unwrap();
        let Err(error) = Embedded::load_into(folder.path().to_str().unwrap(), folder.path()).await else {
            panic!("loaded despite: {cause}");
        };
        assert!(error.to_string().contains(cause), "{error}");
    }
}
