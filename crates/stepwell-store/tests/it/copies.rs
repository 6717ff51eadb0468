use std::{collections::BTreeMap, path::Path};

use rusqlite::{Connection, types::Value};
use stepwell_store::copy::{Copied, backup, relocate, restore};
use stepwell_store::statistics::{Hour, Search, Spending, Tokens};
use stepwell_store::versions::{NewPublication, NewVersion, Revision};
use stepwell_store::{Change, Commit, Hold, NodeId, SessionHolder, Store, StoreError};
use tokio::task::block_in_place;

use crate::{commit, erasure::converse, places::Place, second, statistics::found};

/// Puts a row in every table.
async fn fill(store: &Store) {
    converse(store, "a", "marlowe").await;
    let spent =
        Change::Spent(Spending { hour: Hour(1), by_checker: true, model: "m".into(), tokens: Tokens::default() });
    store.append(Commit { index: vec![spent], ..commit("b", 1, 1) }).await.unwrap();
    let user = store.add_user("Zoe".into(), "admin".into(), "hash".into(), second(0)).await.unwrap().unwrap();
    store.open_session([1; 32], SessionHolder::User(user), second(0), second(9)).await.unwrap();
    store.add_key("crm".into(), "[]".into(), [7; 32], second(0)).await.unwrap();
    store.save_release("r", "{}".into()).await.unwrap();
    let version = NewVersion { path: "a".into(), version: 1, text: Some("\0é".into()), ..NewVersion::default() };
    let publication =
        NewPublication { number: 1, changes: [("a".into(), Some(1))].into(), ..NewPublication::default() };
    let revision = Revision { versions: vec![version], publication: Some(publication), ..Revision::default() };
    store.revise(revision).await.unwrap().unwrap();
    store.mark_gone("crm", "settings").await.unwrap();
    store.widget_key("key".into()).await.unwrap();
    store.set_staff_only(true).await.unwrap();
}

/// Every row of every table, whether or not a copy knows of it. Only what a copy leaves out on purpose is left out.
fn contents(file: &Path) -> BTreeMap<String, Vec<Vec<Value>>> {
    let db = Connection::open(file).unwrap();
    let rows = |sql: &str| -> Vec<Vec<Value>> {
        let mut statement = db.prepare(sql).unwrap();
        let width = statement.column_count();
        statement.query_map([], |row| (0..width).map(|at| row.get(at)).collect()).unwrap().map(Result::unwrap).collect()
    };
    let tables = rows(
        "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('nodes', 'memos')
         AND name NOT LIKE 'words%' AND name NOT LIKE 'sqlite%'",
    );
    let table = |name: Vec<Value>| {
        let [Value::Text(name)] = &name[..] else { unreachable!() };
        (name.clone(), rows(&format!("SELECT * FROM {name}")))
    };
    tables.into_iter().map(table).collect()
}

async fn a_moved_store_is_whole_and_goes_on(place: &Place) {
    let (folder, path, store) = crate::places::on_disk();
    let from = stepwell_store::Address::File(path.clone());
    fill(&store).await;
    assert!(matches!(block_in_place(|| relocate(&from, &place.address)), Err(StoreError::InUse { .. })));
    drop(store);
    assert_eq!(block_in_place(|| relocate(&from, &place.address)), Ok(Copied { conversations: 2 }));
    assert!(matches!(block_in_place(|| relocate(&from, &place.address)), Err(StoreError::Occupied { .. })));

    let back = folder.path().join("back.db");
    block_in_place(|| backup(&place.address, &back)).unwrap();
    let before = contents(&path);
    assert_eq!(Vec::from_iter(before.iter().filter(|(_, rows)| rows.is_empty())), []);
    assert_eq!(contents(&back), before);

    let store = place.store().await;
    converse(&store, "c", "marlowe").await;
    assert_eq!(found(&store, Search { text: Some("marlowe".into()), ..Search::default() }).await, "ca");
    assert_eq!(store.add_key("more".into(), "[]".into(), [8; 32], second(0)).await.map(|number| number > 1), Ok(true));
}

async fn a_backup_under_load_is_of_one_moment_and_restores_while_serving(place: &Place) {
    let (store, file) = (place.store().await, place.folder.path().join("backups/monday.db"));
    store.append(Commit { hold: Some(Hold { node: NodeId(1), beats: true }), ..commit("held", 1, 1) }).await.unwrap();
    store.append(commit("busy", 1, 1)).await.unwrap();
    let (writer, (stop, mut stopped)) = (store.clone(), tokio::sync::oneshot::channel());
    let load = tokio::spawn(async move {
        for seq in (2..).take_while(|_| stopped.try_recv().is_err()) {
            writer.append(commit("busy", seq, 1)).await.unwrap();
        }
    });
    block_in_place(|| backup(&place.address, &file)).unwrap();
    stop.send(()).unwrap();
    load.await.unwrap();
    assert!(matches!(block_in_place(|| backup(&place.address, &file)), Err(StoreError::Occupied { .. })));

    store.append(commit("later", 1, 1)).await.unwrap();
    assert!(matches!(block_in_place(|| restore(&file, &place.address, false)), Err(StoreError::Occupied { .. })));
    assert!(store.conversation("later").await.unwrap().is_some());
    store.set_staff_only(true).await.unwrap();
    assert_eq!(block_in_place(|| restore(&file, &place.address, true)), Ok(Copied { conversations: 2 }));
    assert_eq!((store.conversation("later").await, store.staff_only().await), (Ok(None), Ok(true)));
    let last_seq = store.conversation("busy").await.unwrap().unwrap().last_seq;
    assert_eq!(store.load("busy", 0).await.unwrap().len() as u64, last_seq);
    assert_eq!(store.claim_due(NodeId(2), second(9), 9).await.unwrap(), ["held"]);
    store.append(commit("busy", last_seq + 1, 1)).await.unwrap();
}

on_both!(a_moved_store_is_whole_and_goes_on, a_backup_under_load_is_of_one_moment_and_restores_while_serving,);
