use stepwell_store::{ApprovalFilter, Change, Commit, PageRequest, StoreError};

use crate::{commit, opened, places::Place, second};

async fn events_come_back_in_order_from_any_point(place: &Place) {
    let store = place.store().await;
    for (id, first_seq, count) in [("a", 1, 2), ("b", 1, 1), ("a", 3, 0), ("a", 3, 3), ("a", 6, 1)] {
        store.append(commit(id, first_seq, count)).await.unwrap();
    }
    for (after, expected) in
        [(0, "1:[1, 2] 3:[3, 4, 5] 6:[6]"), (2, "3:[3, 4, 5] 6:[6]"), (4, "3:[3, 4, 5] 6:[6]"), (6, ""), (u64::MAX, "")]
    {
        let batches = store.load("a", after).await.unwrap();
        let shown = Vec::from_iter(batches.iter().map(|batch| format!("{}:{}", batch.first_seq, batch.events)));
        assert_eq!(shown.join(" "), expected);
    }
    let summary = store.conversation("a").await.unwrap().unwrap();
    assert_eq!((summary.created_at, summary.updated_at, summary.last_seq), (second(1), second(6), 6));
    assert_eq!(store.conversation("c").await, Ok(None));
    assert_eq!(store.load("c", 0).await, Ok(vec![]));
}

async fn only_the_next_commit_is_taken(place: &Place) {
    let store = place.store().await;
    store.append(commit("a", 1, 2)).await.unwrap();
    for (id, first_seq) in [("a", 0), ("a", 1), ("a", 2), ("a", 4), ("new", 0), ("new", 2)] {
        assert_eq!(store.append(commit(id, first_seq, 1)).await, Err(StoreError::Conflict), "{id} {first_seq}");
    }
    assert_eq!(store.append(commit("a", 3, 1)).await, Ok(()));
}

async fn pages_hold_still_while_conversations_arrive(place: &Place) {
    let store = place.store().await;
    for id in ["a", "b", "c", "d", "e"] {
        store.append(commit(id, 1, 1)).await.unwrap();
    }
    store.append(Commit { status: "closed", ..commit("c", 2, 1) }).await.unwrap();
    let list = async |status, cursor| {
        let page = store.conversations(status, PageRequest { cursor, limit: 2 }).await?;
        Ok((String::from_iter(page.items.into_iter().map(|summary| summary.id)), page.next))
    };
    let (first, next) = list(Some("active"), None).await.unwrap();
    assert_eq!(first, "ed");
    store.append(commit("f", 1, 1)).await.unwrap();
    assert_eq!(list(Some("active"), next.clone()).await, Ok(("ba".into(), None)));
    assert_eq!(list(None, next).await.unwrap().0, "cb");
    for cursor in ["", "c", "c-1", "a1", "c1 OR 1"] {
        assert_eq!(list(None, Some(cursor.into())).await, Err(StoreError::BadCursor), "{cursor}");
    }
}

async fn an_approval_is_closed_once_by_its_own_conversation(place: &Place) {
    let store = place.store().await;
    let closed = |id: &str, outcome: &str| Change::ApprovalClosed { id: id.into(), outcome: outcome.into() };
    store.append(Commit { index: vec![opened("x"), opened("y")], ..commit("a", 1, 1) }).await.unwrap();
    store
        .append(Commit { index: vec![closed("x", "approved"), closed("x", "expired")], ..commit("a", 2, 1) })
        .await
        .unwrap();
    store.append(Commit { index: vec![closed("y", "approved")], ..commit("b", 1, 1) }).await.unwrap();
    for (filter, expected) in [
        (ApprovalFilter::default(), "y"),
        (ApprovalFilter::Outcome("approved".into()), "x"),
        (ApprovalFilter::All, "yx"),
    ] {
        let page = store.approvals(filter, PageRequest::default()).await.unwrap();
        assert_eq!(String::from_iter(page.items.into_iter().map(|approval| approval.id)), expected);
    }
    let approval = store.approval("x").await.unwrap().unwrap();
    assert_eq!((&*approval.conversation, &*approval.tool, approval.requested_at), ("a", "refund", second(1)));
}

async fn of_racing_commits_one_is_taken(place: &Place) {
    let stores = [place.store().await, place.store().await];
    for first_seq in 1..=3 {
        let outcomes =
            futures_util::future::join_all((0..10).map(|racer| stores[racer % 2].append(commit("a", first_seq, 1))))
                .await;
        assert_eq!(outcomes.iter().filter(|outcome| outcome.is_ok()).count(), 1);
        assert_eq!(outcomes.iter().filter(|outcome| **outcome == Err(StoreError::Conflict)).count(), 9);
    }
}

async fn a_write_that_fails_halfway_leaves_nothing(place: &Place) {
    let store = place.store().await;
    let outcome = store.append(Commit { index: vec![opened("x"), opened("x")], ..commit("a", 1, 1) }).await;
    assert!(matches!(outcome, Err(StoreError::Database(_))));
    assert_eq!(store.approval("x").await, Ok(None));
    assert_eq!(store.append(commit("a", 1, 1)).await, Ok(()));
}

async fn any_text_comes_back_as_it_was(place: &Place) {
    let store = place.store().await;
    for text in ["", "a\0b", "\u{ffff}0", "\u{ffff}\0\u{ffff}1", "'; -- ? $1 \\ 日本 🙂"] {
        store.set_channel_note("a", text, text.into()).await.unwrap();
        assert_eq!(store.channel_note("a", text).await.unwrap().as_deref(), Some(text));
        assert_eq!(store.conversation(text).await, Ok(None));
    }
}

async fn what_a_newer_stepwell_wrote_is_refused(place: &Place) {
    let store = place.store().await;
    store.append(commit("a", 1, 1)).await.unwrap();
    place.run("UPDATE batches SET format = 999").await;
    assert!(matches!(store.load("a", 0).await, Err(StoreError::Newer { found: 999, .. })));

    assert_eq!(store.ping().await, Ok(()));
    let is_postgres = place.client().await.is_some();
    place.run(if is_postgres { "UPDATE stepwell_format SET version = 999" } else { "PRAGMA user_version = 999" }).await;
    assert!(matches!(store.ping().await, Err(StoreError::Newer { found: 999, .. })));
    let refusal = stepwell_store::Store::connect(&place.address).await.unwrap_err();
    assert!(refusal.to_string().contains("written by a newer Stepwell (format 999"), "{refusal}");
}

async fn nodes_that_start_together_make_one_store(place: &Place) {
    let missing = stepwell_store::Store::connect_existing(&place.address).await;
    assert!(matches!(missing, Err(StoreError::Missing { .. })));
    let mut nodes = tokio::task::JoinSet::new();
    for node in 0..4 {
        let address = place.address.clone();
        nodes.spawn(async move {
            stepwell_store::Store::connect(&address).await?.append(commit(&node.to_string(), 1, 1)).await
        });
    }
    assert_eq!(nodes.join_all().await, [const { Ok(()) }; 4]);
    assert_eq!(place.store().await.last_batch().await, Ok(4));
}

on_both!(
    events_come_back_in_order_from_any_point,
    only_the_next_commit_is_taken,
    pages_hold_still_while_conversations_arrive,
    an_approval_is_closed_once_by_its_own_conversation,
    of_racing_commits_one_is_taken,
    a_write_that_fails_halfway_leaves_nothing,
    any_text_comes_back_as_it_was,
    what_a_newer_stepwell_wrote_is_refused,
    nodes_that_start_together_make_one_store,
);
