use futures_util::future::join_all;
use stepwell_store::outbox::{Attempt, Backlog, Parcel};

use crate::{commit, places::Place, second};

fn parcel(conversation: &str, seq: u64) -> Parcel {
    Parcel { endpoint: "crm".into(), conversation: conversation.into(), seq, body: "{}".into() }
}

async fn deliveries_go_in_order_and_to_one_node(place: &Place) {
    let stores = [place.store().await, place.store().await];
    let store = &stores[0];
    store.start_outbox(0).await.unwrap();
    for (id, seq) in [("a", 1), ("b", 1), ("a", 2)] {
        store.append(commit(id, seq, 1)).await.unwrap();
    }
    let unsent = store.unsent(1).await.unwrap();
    let seen = Vec::from_iter(unsent.iter().map(|one| (one.batch, &*one.conversation, &*one.opening, &*one.events)));
    assert_eq!(seen, [(2, "b", "[1]", "[1]"), (3, "a", "[1]", "[2]")]);
    let parcels = || vec![parcel("a", 1), parcel("b", 1), parcel("a", 2), parcel("erased", 1)];
    join_all(stores.iter().map(|store| store.fill_outbox((0, 3), parcels(), second(0)))).await;

    let claim = async |now| {
        let claims =
            join_all(stores.iter().map(|store| store.claim_deliveries("crm", (second(now), second(now + 60)), 9)));
        let mut claimed = Vec::from_iter(claims.await.into_iter().flat_map(Result::unwrap));
        claimed.sort_by_key(|delivery| delivery.number);
        claimed
    };
    let [a, b] = claim(0).await.try_into().unwrap();
    assert_eq!((&a.parcel, &b.parcel), (&parcel("a", 1), &parcel("b", 1)));
    assert_eq!(claim(60).await.len(), 2, "a node that died gives them up");
    store.settle_delivery(a, Attempt::Delivered, second(61)).await.unwrap();
    store.settle_delivery(b, Attempt::GivenUp { error: "no".into() }, second(61)).await.unwrap();
    let [next] = claim(61).await.try_into().unwrap();
    assert_eq!(next.parcel, parcel("a", 2));
    assert_eq!(store.backlog("crm").await, Ok(Backlog { waiting: 1, given_up: 1, last_error: Some("no".into()) }));

    for settings in ["old", "new"] {
        store.mark_gone("crm", settings).await.unwrap();
    }
    assert_eq!((store.is_gone("crm", "old").await, store.is_gone("crm", "new").await), (Ok(false), Ok(true)));
    store.retry_deliveries(second(70)).await.unwrap();
    assert_eq!((claim(70).await.len(), store.is_gone("crm", "new").await), (2, Ok(false)));
    store.forget_deliveries(second(71)).await.unwrap();
    assert_eq!(store.backlog("crm").await.unwrap().waiting, 0);
    store.stop_outbox().await.unwrap();
    assert_eq!(store.outbox_until().await, Ok(None));
}

on_both!(deliveries_go_in_order_and_to_one_node,);
