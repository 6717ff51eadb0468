use futures_util::future::join_all;
use stepwell_store::statistics::{Hour, InboxFilter, RunMark, Search, Spending, Task, Tokens, Words};
use stepwell_store::{Change, Commit, PageRequest, Store};

use crate::{commit, places::Place, second};

pub fn moved(step: &str, state: &'static str) -> Change {
    let mark = RunMark { hour: Hour(5), procedure: "refund".into(), release: "r".into(), step: step.into(), state };
    Change::RunMoved { run: 0, mark }
}

pub fn task(kind: &str, since: i64) -> Change {
    let task = Task { kind: kind.into(), team: Some("orders".into()), since: second(since), detail: "{}".into() };
    Change::TaskOpened { call: 0, task }
}

/// The first batch is the customer, and the others are what was said.
pub fn words(batches: &[String]) -> Words {
    Words { customer: batches[0].clone(), said: batches[1..].join(" ") }
}

pub async fn found(store: &Store, search: Search) -> String {
    store.index_words(words).await.unwrap();
    String::from_iter(
        store.search(search, PageRequest::default()).await.unwrap().items.into_iter().map(|f| f.summary.id),
    )
}

async fn counts_add_up_when_nodes_move_runs_both_ways(place: &Place) {
    let stores = [place.store().await, place.store().await];
    let tokens = Tokens { calls: 1, input: 10, cached: 2, output: 3 };
    let spent = Change::Spent(Spending { hour: Hour(5), by_checker: false, model: "m".into(), tokens });
    for turn in 1..=3 {
        let commits = (0..70).map(|id| {
            let index = vec![moved(["ask", "pay"][(id / 32 + turn) % 2], "open"), spent.clone()];
            stores[id % 2].append(Commit { index, ..commit(&id.to_string(), turn as u64, 1) })
        });
        assert_eq!(join_all(commits).await.into_iter().collect::<Result<(), _>>(), Ok(()));
    }
    let counts = stores[0].run_counts(Hour(5), Hour(7), Some("refund".into())).await.unwrap();
    assert_eq!(counts.by_hour, [(Hour(5), "silent".into(), 70)]);
    assert_eq!(
        Vec::from_iter(counts.by_step.iter().map(|count| (&*count.step, count.runs))),
        [("ask", 32), ("pay", 38)]
    );
    assert_eq!(stores[0].run_counts(Hour(0), Hour(6), None).await.unwrap().by_hour, [(Hour(5), "open".into(), 70)]);
    let [sum] = stores[1].spending(Hour(5)).await.unwrap().try_into().unwrap();
    assert_eq!(sum.tokens, Tokens { calls: 210, input: 2100, cached: 420, output: 630 });
}

async fn the_inbox_has_the_oldest_first(place: &Place) {
    let store = place.store().await;
    for (id, kind, since) in [("a", "handoff", 30), ("b", "approval", 20), ("c", "handoff", 10), ("d", "other", 0)] {
        store.append(Commit { index: vec![task(kind, 99), task(kind, since)], ..commit(id, 1, 1) }).await.unwrap();
    }
    let list = async |team: Option<&str>, cursor| {
        let filter = InboxFilter { kinds: vec!["handoff", "approval"], team: team.map(str::to_owned) };
        let page = store.inbox(filter, PageRequest { cursor, limit: 2 }).await.unwrap();
        (String::from_iter(page.items.into_iter().map(|item| item.conversation)), page.next)
    };
    let (first, next) = list(None, None).await;
    assert_eq!((first, list(Some("orders"), next).await), ("cb".into(), ("a".into(), None)));
    assert_eq!(list(Some("safety"), None).await.0, "");
    assert_eq!(Vec::from_iter(store.inbox_counts().await.unwrap().iter().map(|count| count.count)), [1, 2, 1]);
}

async fn conversations_are_found_by_their_words_and_runs(place: &Place) {
    let store = place.store().await;
    let endless = String::from_iter((0..100_000).map(|word| format!("w{word} again ")));
    for (id, customer, said, index) in [
        ("a", "c-17 zoë@example.com", "My LAMP's broken", vec![moved("pay", "open")]),
        ("b", "c-2", "ask zoe about the lamp 注文番号", vec![moved("ask", "completed")]),
        ("c", "c-3", &endless, vec![]),
    ] {
        store.append(Commit { events: customer.into(), ..commit(id, 1, 1) }).await.unwrap();
        store
            .append(Commit { events: said.into(), index, ..commit(id, 2, if id == "c" { 999 } else { 1 }) })
            .await
            .unwrap();
    }
    let text = |text: &str| Search { text: Some(text.into()), ..Search::default() };
    let customer = |text: &str| Search { customer: Some(text.into()), ..Search::default() };
    let state = |state: &str| Search { state: Some(state.into()), now: Hour(9), ..Search::default() };
    for (search, expected) in [
        (Search::default(), "cba"),
        (text("lamp"), "ba"),
        (text("Lamp bro"), "a"),
        (text("bro lamp"), ""),
        (text("zoe"), "ba"),
        (text("example.zoe"), ""),
        (text("文番"), "b"),
        (text("w20000"), "c"),
        (text("\"lamp' & | ! (:*"), "ba"),
        (text("!"), ""),
        (customer("zoe@example.com"), "a"),
        (customer("lamp"), ""),
        (Search { text: Some("lamp".into()), ..customer("c-2") }, "b"),
        (state("silent"), "a"),
        (
            Search {
                text: Some("lamp".into()),
                status: Some("active"),
                step: Some("ask".into()),
                ..state("completed")
            },
            "b",
        ),
        (Search { begun_from: Some(second(2)), ..Search::default() }, ""),
    ] {
        assert_eq!(found(&store, search.clone()).await, expected, "{search:?}");
    }
}

on_both!(
    counts_add_up_when_nodes_move_runs_both_ways,
    the_inbox_has_the_oldest_first,
    conversations_are_found_by_their_words_and_runs,
);
