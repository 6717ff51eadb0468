//! Measures the embedded model: `cargo run --release -p stepwell-embedded --example speed [MODEL]`.

use std::time::Instant;

use stepwell_embedded::{Chat, DEFAULT_MODEL, Embedded, Error, Usage, Writing};

const MESSAGE: &str = "Hello, the blue teapot from order KT-48213 came this morning with a crack down one side, and \
    the lid is missing too. I would like my money back, please.";

fn chat(system: &str, examples: &[(&str, &str)], input: &str) -> Chat {
    let examples = examples.iter().map(|&(said, answered)| (said.into(), answered.into())).collect();
    Chat { system: system.into(), examples, input: input.into() }
}

fn report(job: &str, started: Instant, usage: Usage, result: impl std::fmt::Debug) {
    let (seconds, read, written) =
        (started.elapsed().as_secs_f32(), usage.prompt_tokens - usage.cached_tokens, usage.output_tokens);
    println!("{job:<8}{seconds:>6.2} s {read:>4} read {written:>3} written  {result:?}");
}

/// Reading alone, then writing alone: the second call finds its whole prompt cached.
fn rates(model: &Embedded) -> Result<(), Error> {
    let story = chat("You are a storyteller.", &[], &format!("{}\nTell a story about the sea.", MESSAGE.repeat(6)));
    model.warm(&story)?;
    let started = Instant::now();
    let usage = model.choose(&story, &["yes", "no"])?.usage;
    let read = (usage.prompt_tokens - usage.cached_tokens) as f32;
    println!("reads {:.0} tokens/s", read / started.elapsed().as_secs_f32());
    let started = Instant::now();
    let written = model.write(&story, Writing { max_tokens: 32, ..Writing::default() })?;
    println!(
        "writes {:.1} tokens/s: {:?}",
        written.usage.output_tokens as f32 / started.elapsed().as_secs_f32(),
        written.text
    );
    Ok(())
}

/// The three calls of a typical turn, with their prefixes warm.
fn turn(model: &Embedded) -> Result<(), Error> {
    let topics =
        [("Where is my parcel?", "delivery"), ("It broke, pay me back.", "refund"), ("I am locked out.", "account")];
    let topic = chat("Name the topic: refund, delivery or account.", &topics, MESSAGE);
    let asked = |message| format!("Message: {message}\nWhat is the order number?");
    let orders = ["It is order 7731, thanks.", "My lamp is late.", "B-20 never came"].map(asked);
    let orders = [(&*orders[0], "7731"), (&*orders[1], "none"), (&*orders[2], "B-20")];
    let order = chat("Copy the order number from the message, or answer none.", &orders, &asked(MESSAGE));
    let reply = chat(
        "You are a shop's support agent. Tell the customer the facts, kindly and briefly.",
        &[(
            "Facts: order 7731 left today; it arrives on Monday.",
            "Good news: order 7731 left today, and it arrives on Monday.",
        )],
        "Facts: we refunded $42.50 for the blue teapot in order KT-48213; the money reaches your card within five working days.",
    );
    for chat in [&topic, &order, &reply] {
        model.warm(chat)?;
    }
    let whole = Instant::now();
    let choice = model.choose(&topic, &["refund", "delivery", "account"])?;
    report("choose", whole, choice.usage, choice.probabilities);
    let started = Instant::now();
    let copied = model.copy(&order, MESSAGE, "none")?;
    report("copy", started, copied.usage, (copied.text, copied.probability));
    let started = Instant::now();
    let written = model.write(&reply, Writing::default())?;
    report("write", started, written.usage, written.text);
    println!("a turn takes {:.2} s", whole.elapsed().as_secs_f32());
    Ok(())
}

#[tokio::main]
async fn main() -> Result<(), Error> {
    let started = Instant::now();
    let model = Embedded::load(std::env::args().nth(1).as_deref().unwrap_or(DEFAULT_MODEL)).await?;
    println!("loads in {:.1} s", started.elapsed().as_secs_f32());
    rates(&model)?;
    turn(&model)
}
