use futures_util::future::join_all;
use stepwell_store::{Commit, Hold, NodeId};

use crate::{commit, places::Place, second};

const NODES: [NodeId; 2] = [NodeId(-1), NodeId(2)];

async fn timers_are_handed_out_earliest_first_and_once(place: &Place) {
    let store = place.store().await;
    assert_eq!(store.next_wake().await, Ok(None));
    for (id, wake_at) in [("late", Some(30)), ("never", None), ("soon", Some(20)), ("first", Some(10))] {
        store.append(Commit { wake_at: wake_at.map(second), ..commit(id, 1, 1) }).await.unwrap();
    }
    assert_eq!(store.claim_due(NODES[0], second(99), 1).await.unwrap(), ["first"]);
    assert_eq!(store.claim_due(NODES[1], second(20), 9).await.unwrap(), ["soon"]);
    assert_eq!(store.next_wake().await, Ok(Some(second(30))));
    let head = store.look("soon").await.unwrap().head.unwrap();
    assert_eq!((head.holder, head.holder_lives), (Some(NODES[1]), true));
    store.append(commit("soon", 2, 0)).await.unwrap();
    assert_eq!(store.look("soon").await.unwrap().head.unwrap().holder, None);
    assert_eq!(store.look("absent").await.unwrap().head, None);
}

async fn racing_nodes_share_the_timers(place: &Place) {
    let stores = [place.store().await, place.store().await];
    for id in 0..40 {
        stores[0].append(Commit { wake_at: Some(second(id)), ..commit(&id.to_string(), 1, 1) }).await.unwrap();
    }
    let claims = join_all((0..10).map(|racer| stores[racer % 2].claim_due(NODES[racer % 2], second(99), 4))).await;
    let mut claimed = Vec::from_iter(claims.into_iter().flat_map(Result::unwrap).map(|id| id.parse::<i64>().unwrap()));
    claimed.sort_unstable();
    assert_eq!(claimed, Vec::from_iter(0..40));
}

async fn a_turn_is_taken_over_only_from_a_dead_node(place: &Place) {
    let store = place.store().await;
    store.append(Commit { hold: Some(Hold { node: NODES[0], beats: true }), ..commit("a", 1, 1) }).await.unwrap();
    place.run("UPDATE nodes SET until = until + 3600000").await;
    assert_eq!(store.claim_orphans(NODES[1], 9).await.unwrap(), [""; 0]);
    place.run("UPDATE nodes SET until = 0").await;
    assert!(!store.look("a").await.unwrap().head.unwrap().holder_lives);
    store.beat(NODES[0]).await.unwrap();
    assert!(store.look("a").await.unwrap().head.unwrap().holder_lives);

    place.run("UPDATE nodes SET until = 0").await;
    store.forget_dead_nodes().await.unwrap();
    assert_eq!(store.claim_orphans(NODES[1], 9).await.unwrap(), ["a"]);
    assert_eq!(store.look("a").await.unwrap().head.unwrap().holder, Some(NODES[1]));
    assert_eq!(store.held_by(NODES[1]).await.unwrap(), ["a"]);
    assert_eq!(store.last_seqs(&["a".into(), "absent".into()]).await, Ok(vec![("a".into(), 1)]));
}

async fn a_switch_counts_for_every_node(place: &Place) {
    let (store, other) = (place.store().await, place.store().await);
    for on in [true, true, false] {
        store.set_staff_only(on).await.unwrap();
        assert_eq!(other.look("a").await.unwrap().orders.staff_only, on);
    }
}

async fn one_node_gets_a_memo_until_it_lapses(place: &Place) {
    let stores = [place.store().await, place.store().await];
    let take =
        |racer: usize, now| stores[racer % 2].swap_memo("m", None, Some(("mine", second(now + 10))), second(now));
    let taken = join_all((0..10).map(|racer| take(racer, 0))).await;
    assert_eq!(taken.iter().filter(|taken| **taken == Ok(true)).count(), 1);
    assert_eq!(stores[0].memo("m", second(9)).await, Ok(Some("mine".into())));
    assert_eq!(take(0, 10).await, Ok(true));
    assert_eq!(stores[1].swap_memo("m", Some("yours"), None, second(11)).await, Ok(false));
    assert_eq!(stores[1].swap_memo("m", Some("mine"), None, second(11)).await, Ok(true));
    assert_eq!(stores[0].memo("m", second(11)).await, Ok(None));
}

#[tokio::test]
async fn followers_wait_for_a_commit_with_an_earlier_number() {
    let Some(place) = Place::postgres().await else { return };
    let (store, slow) = (place.store().await, place.client().await.unwrap());
    slow.batch_execute("BEGIN; INSERT INTO batches VALUES (DEFAULT, 77, 1, 1, 1, '[]')").await.unwrap();
    store.append(commit("a", 1, 1)).await.unwrap();
    let mut last = std::pin::pin!(store.last_batch());
    assert!(tokio::time::timeout(std::time::Duration::from_millis(200), &mut last).await.is_err());
    slow.batch_execute("COMMIT").await.unwrap();
    assert_eq!(last.await, Ok(2));
}

on_both!(
    timers_are_handed_out_earliest_first_and_once,
    racing_nodes_share_the_timers,
    a_turn_is_taken_over_only_from_a_dead_node,
    a_switch_counts_for_every_node,
    one_node_gets_a_memo_until_it_lapses,
);
