//! Plays scripted turns on the real runtime with a project's real tools, where a scenario would have stubs.
//!
//! The first line of standard input holds the project's sources, by path. Each further line is a turn,
//! `{"conversation", "customer", "moves"}`, and is answered with a line that holds the turn's events.

use std::{
    error::Error,
    io,
    sync::{Arc, Mutex},
};

use async_trait::async_trait;
use serde::Deserialize;
use stepwell_engine::{Answer, Assumes, Findings, Inquiry, Message, Move, Offer, Proposal};
use stepwell_lang::{Sources, render};
use stepwell_model::{Model, ModelError};
use stepwell_runtime::{Parts, Release, Runtime};
use stepwell_store::Store;

#[derive(Deserialize)]
struct Turn {
    conversation: String,
    customer: String,
    moves: Vec<Move>,
}

#[derive(Default)]
struct Script(Mutex<Vec<Move>>);

impl Script {
    fn replace(&self, moves: Vec<Move>) -> Vec<Move> {
        self.0.lock().map(|mut old| std::mem::replace(&mut *old, moves)).unwrap_or_default()
    }
}

#[async_trait]
impl Model for Script {
    fn script(&self) -> Vec<Proposal> {
        self.replace(Vec::new()).into_iter().map(|mv| Proposal { mv, assumes: Assumes::Nothing }).collect()
    }

    async fn answer(&self, _: &Offer) -> Result<Answer, ModelError> {
        Ok(Answer::default())
    }

    async fn check(&self, _: &Inquiry) -> Result<Findings, ModelError> {
        Ok(Findings::default())
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let mut lines = io::stdin().lines();
    let sources: Sources = serde_json::from_str(&lines.next().ok_or("The project's sources are missing.")??)?;
    let release = Release::compile(&sources).map_err(|problems| render(&problems, &sources, false))?;
    let script = Arc::new(Script::default());
    let runtime = Runtime::new(Parts::real(Store::in_memory()?, script.clone()), release).await?;
    let (mut current, mut seen) = (String::new(), 0);
    for line in lines {
        let turn: Turn = serde_json::from_str(&line?)?;
        if turn.conversation != current {
            (current, seen) = (runtime.open(Some(turn.conversation), Default::default(), "web".into()).await?, 0);
        }
        script.replace(turn.moves);
        runtime.send(&current, Message { text: turn.customer, ..Message::default() }).await?;
        let events = runtime.trace(&current, seen).await?;
        seen += events.len() as u64;
        println!("{}", serde_json::to_string(&events)?);
    }
    Ok(())
}
