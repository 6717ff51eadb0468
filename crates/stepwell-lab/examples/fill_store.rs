//! Fills a store for measuring `stepwell replay`: a project's scenarios, stored over and over.
//!
//! `cargo run -p stepwell-lab --example fill_store -- DIR DB COUNT`

#![allow(clippy::unwrap_used, clippy::panic, dead_code)]

#[path = "../tests/it/recording.rs"]
mod recording;
#[path = "../tests/it/support.rs"]
mod support;

use futures_util::{StreamExt, stream};
use stepwell_store::Store;

#[tokio::main]
async fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [dir, db, count] = arguments.as_slice() else { panic!("Give DIR, DB and COUNT.") };
    let files = support::files(std::path::absolute(dir).unwrap().to_str().unwrap());
    let (release, store, mut traces) = (support::release(&files), Store::open(db).unwrap(), Vec::new());
    for scenario in support::own_scenarios(&files) {
        traces.push(recording::record(&release, &scenario, usize::MAX).await);
    }
    let (release, store) = (&release, &store);
    let conversations = stream::iter(traces.iter().cycle().take(count.parse().unwrap()).enumerate());
    let keep = |(number, trace): (usize, _)| async move {
        recording::keep(store, release, &format!("c-{number}"), Vec::as_slice(trace)).await;
    };
    conversations.for_each_concurrent(256, keep).await;
    let events = traces.iter().map(Vec::len).sum::<usize>() / traces.len();
    println!("{count} conversations from {} scenarios, of {events} events on average", traces.len());
}
