use stepwell_store::statistics::{Hour, Search};
use stepwell_store::{Address, Claim, Commit, Deed, Erasure, PageRequest, Reservation, Store};
use stepwell_store::{attachments::Attachment, outbox::Parcel};

use crate::statistics::{found, moved, task};
use crate::{commit, opened, places::Place, second};

fn refund(conversation: &str, customer: &str) -> Reservation {
    let claim = Claim { key: customer.into(), amount: 60.into(), max: 100.into(), since: None, may_exceed: false };
    Reservation { conversation: conversation.into(), call: 1, at: second(0), keep: true, claims: vec![claim] }
}

/// Leaves the customer's name in every table that can hold it.
pub async fn converse(store: &Store, id: &str, name: &str) {
    let index = vec![opened(&format!("{id}~1")), moved("pay", "open"), task(name, 0)];
    store.append(Commit { customer: Some(name.into()), events: name.into(), ..commit(id, 1, 1) }).await.unwrap();
    store.append(Commit { index, events: format!("I am {name}. ").repeat(500), ..commit(id, 2, 1) }).await.unwrap();
    store.reserve(refund(id, name)).await.unwrap();
    store.set_channel_note(id, "last", name.into()).await.unwrap();
    let file = Attachment { id: "1".into(), name: name.into(), media_type: "text/plain".into(), size: 0 };
    store.attach(id, file, name.repeat(5000), second(0), 9).await.unwrap();
    for subject in [id.to_owned(), format!("{id}~1: refund to {name}")] {
        store
            .record_deed(Deed { at: second(0), who: "staff".into(), action: "approved".into(), subject })
            .await
            .unwrap();
    }
    store.start_outbox(0).await.unwrap();
    let parcel = Parcel { endpoint: "crm".into(), conversation: id.into(), seq: 1, body: name.into() };
    let batches = (store.outbox_until().await.unwrap().unwrap(), store.last_batch().await.unwrap());
    store.fill_outbox(batches, vec![parcel], second(0)).await.unwrap();
    assert!(found(store, Search { text: Some(name.into()), ..Search::default() }).await.contains(id));
}

async fn nothing_of_an_erased_customer_is_left(place: &Place) {
    let store = place.store().await;
    for (id, name) in [("talk-1", "quillfeather"), ("talk-10", "marlowe"), ("talk-2", "quillfeather")] {
        converse(&store, id, name).await;
    }
    let last = store.last_batch().await.unwrap();
    assert_eq!(store.erase(Erasure::Customer("quillfeather".into())).await.unwrap(), ["talk-1", "talk-2"]);
    assert_eq!(store.erase(Erasure::Conversation("talk-2".into())).await, Ok(vec![]));

    // A SQLite store is read as it lies there, with its free pages and its log.
    let copy = place.folder.path().join("copy.db");
    let files = match place.address.clone() {
        Address::File(path) => vec![path.with_extension("db-wal"), path],
        server => {
            let to = copy.clone();
            tokio::task::spawn_blocking(move || stepwell_store::copy::backup(&server, &to)).await.unwrap().unwrap();
            vec![copy]
        }
    };
    // Another process reads them, since closing a file here would drop the store's locks on it.
    let bytes = std::process::Command::new("cat").args(files).output().unwrap().stdout;
    let has = |text: &str| bytes.windows(text.len()).any(|some| some == text.as_bytes());
    assert_eq!(
        [has("uillfeather"), has("talk-2"), has("marlowe"), has("talk-10~1: refund")],
        [false, false, true, true]
    );

    assert_eq!(found(&store, Search::default()).await, "talk-10");
    assert_eq!(store.deeds(PageRequest::default()).await.unwrap().items.len(), 6);
    assert_eq!(store.run_counts(Hour(0), Hour(5), None).await.unwrap().by_hour[0].2, 3);
    assert_eq!(store.reserve(refund("talk-1", "quillfeather")).await, Ok(vec![0]), "the limit still holds");
    store.append(commit("talk-1", 1, 1)).await.unwrap();
    assert_eq!(store.unsent(last).await.unwrap().len(), 1, "followers see the next commit");
    let late = Commit { created_at: Some(second(-5)), ..commit("talk-1", 2, 1) };
    assert_eq!(store.append(late).await, Err(stepwell_store::StoreError::Erased), "the old turn stays out");
    assert_eq!(store.load("talk-1", 0).await.unwrap().len(), 1);
}

async fn only_quiet_conversations_expire(place: &Place) {
    let store = place.store().await;
    for id in 0..250 {
        store.append(commit(&format!("old-{id}"), 1, 1)).await.unwrap();
    }
    store.append(Commit { at: second(100), ..commit("old-7", 2, 1) }).await.unwrap();
    store.append(Commit { wake_at: Some(second(999)), ..commit("waiting", 1, 1) }).await.unwrap();
    store.append(Commit { at: second(100), ..commit("new", 1, 1) }).await.unwrap();
    assert_eq!(store.expire(second(100)).await, Ok(249));
    let left = store.conversations(None, PageRequest::default()).await.unwrap().items;
    assert_eq!(Vec::from_iter(left.iter().map(|left| &left.id)), ["new", "waiting", "old-7"]);
}

on_both!(nothing_of_an_erased_customer_is_left, only_quiet_conversations_expire,);
