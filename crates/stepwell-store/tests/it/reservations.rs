use stepwell_store::{Change, Claim, Commit, Reservation};

use crate::{commit, places::Place, second};

fn claim(amount: &str, max: &str) -> Claim {
    let (amount, max) = (amount.parse().unwrap(), max.parse().unwrap());
    Claim { key: "refunds".into(), amount, max, since: None, may_exceed: false }
}

fn reservation(conversation: &str, claims: Vec<Claim>) -> Reservation {
    Reservation { conversation: conversation.into(), call: 1, at: second(100), keep: true, claims }
}

async fn fifty_racing_reservations_stop_at_the_limit(place: &Place) {
    let store = place.store().await;
    let stores = [store, place.store().await];
    let mut racers = tokio::task::JoinSet::new();
    for racer in 0..50 {
        let store = stores[racer % 2].clone();
        racers.spawn(async move { store.reserve(reservation(&racer.to_string(), vec![claim("0.1", "0.3")])).await });
    }
    let granted = racers.join_all().await.into_iter().filter(|exceeded| exceeded.as_ref().unwrap().is_empty());
    assert_eq!(granted.count(), 3);
}

async fn only_what_is_kept_counts(place: &Place) {
    let store = place.store().await;
    let approved = |amount| Claim { may_exceed: true, ..claim(amount, "100") };
    let since = |at| Claim { since: Some(second(at)), ..claim("100", "100") };
    let cases: [(&str, Reservation, &[usize]); 9] = [
        ("asking keeps nothing", Reservation { keep: false, ..reservation("z", vec![claim("100", "100")]) }, &[]),
        ("a first call", reservation("a", vec![claim("90", "100")]), &[]),
        ("the same call again", reservation("a", vec![claim("60", "100"), claim("60", "500")]), &[]),
        ("refused", reservation("b", vec![claim("41", "500"), claim("41", "100")]), &[1]),
        ("exactly the rest", reservation("c", vec![claim("40", "100")]), &[]),
        ("approved above the limit", reservation("d", vec![approved("50")]), &[0]),
        ("which counts", reservation("e", vec![claim("1", "151"), claim("1", "150")]), &[1]),
        ("windows", reservation("f", vec![since(100), since(101)]), &[0]),
        ("overflow", reservation("g", vec![claim("79228162514264337593543950335", "1")]), &[0]),
    ];
    for (name, reservation, exceeded) in cases {
        assert_eq!(store.reserve(reservation).await.unwrap(), exceeded, "{name}");
    }
    store.append(Commit { index: vec![Change::ReservationReleased { call: 1 }], ..commit("a", 1, 1) }).await.unwrap();
    assert_eq!(store.reserve(reservation("h", vec![claim("10", "100"), claim("10", "99")])).await.unwrap(), [1]);
}

async fn a_node_that_lost_its_turn_reserves_nothing(place: &Place) {
    let store = place.store().await;
    store.append(commit("a", 1, 2)).await.unwrap();
    assert_eq!(store.reserve_at(2, reservation("a", vec![claim("90", "100")])).await, Ok(vec![]));
    let late = store.reserve_at(1, reservation("a", vec![claim("1", "100")])).await;
    assert_eq!(late, Err(stepwell_store::StoreError::Conflict));
    assert_eq!(store.reserve(reservation("b", vec![claim("11", "100")])).await, Ok(vec![0]));
}

on_both!(
    fifty_racing_reservations_stop_at_the_limit,
    only_what_is_kept_counts,
    a_node_that_lost_its_turn_reserves_nothing,
);
