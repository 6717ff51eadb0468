use stepwell_store::{ApprovalFilter, Change, Commit, PageRequest, Store, StoreError};

use crate::{commit, opened, second};

#[tokio::test]
async fn events_come_back_in_order_from_any_point() {
    let store = Store::in_memory().unwrap();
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

#[tokio::test]
async fn only_the_next_commit_is_taken() {
    let store = Store::in_memory().unwrap();
    store.append(commit("a", 1, 2)).await.unwrap();
    for (id, first_seq) in [("a", 0), ("a", 1), ("a", 2), ("a", 4), ("new", 0), ("new", 2)] {
        assert_eq!(store.append(commit(id, first_seq, 1)).await, Err(StoreError::Conflict), "{id} {first_seq}");
    }
    assert_eq!(store.append(commit("a", 3, 1)).await, Ok(()));
}

#[tokio::test]
async fn pages_hold_still_while_conversations_arrive() {
    let store = Store::in_memory().unwrap();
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

#[tokio::test]
async fn timers_are_due_earliest_first_until_cleared() {
    let store = Store::in_memory().unwrap();
    assert_eq!(store.next_wake().await, Ok(None));
    for (id, wake_at) in [("late", Some(30)), ("never", None), ("soon", Some(20)), ("first", Some(10))] {
        store.append(Commit { wake_at: wake_at.map(second), ..commit(id, 1, 1) }).await.unwrap();
    }
    assert_eq!(store.due(second(20), 9).await.unwrap(), ["first", "soon"]);
    assert_eq!(store.due(second(99), 1).await.unwrap(), ["first"]);
    store.append(commit("first", 2, 1)).await.unwrap();
    assert_eq!(store.next_wake().await, Ok(Some(second(20))));
}

#[tokio::test]
async fn an_approval_is_closed_once_by_its_own_conversation() {
    let store = Store::in_memory().unwrap();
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
