use std::fs;

use futures_util::future::join_all;
use rusqlite::Connection;
use stepwell_store::{Commit, Store, StoreError};
use tempfile::TempDir;

use crate::{commit, opened, places::on_disk};

#[tokio::test]
async fn everything_is_there_after_reopening() {
    let (_folder, path, store) = on_disk();
    store.append(commit("a", 1, 2)).await.unwrap();
    for sources in ["first", "second"] {
        store.save_release("r", sources.into()).await.unwrap();
    }
    store.add_key("admin".into(), "[]".into(), [7; 32], jiff::Timestamp::UNIX_EPOCH).await.unwrap();
    drop(store);
    let store = Store::open_existing(path).unwrap();
    assert_eq!(store.load("a", 0).await.unwrap()[0].events, "[1, 2]");
    assert_eq!(store.release("r").await, Ok(Some("first".into())));
    assert_eq!(store.release("s").await, Ok(None));
    assert_eq!(store.keys().await.unwrap()[0].hash, [7; 32]);
}

#[tokio::test]
async fn waiting_writes_share_a_transaction_and_fail_alone() {
    let (_folder, path, store) = on_disk();
    store.append(Commit { index: vec![opened("taken")], ..commit("first", 1, 1) }).await.unwrap();
    let log_size = || fs::metadata(path.with_extension("db-wal")).unwrap().len();
    let before = log_size();

    let mut commits = Vec::from_iter((0..25).map(|id| commit(&id.to_string(), 1, 1)));
    commits[10].index = vec![opened("taken")];
    commits[20].first_seq = 2;
    let lock = Connection::open(&path).unwrap();
    lock.execute_batch("BEGIN IMMEDIATE").unwrap();
    let (outcomes, ()) = tokio::join!(biased; join_all(commits.into_iter().map(|commit| store.append(commit))), async {
        // Reads go on while the writer waits, and so does opening the store again.
        assert!(store.conversation("first").await.unwrap().is_some());
        assert_eq!(Store::open(&path).unwrap().load("first", 0).await.unwrap().len(), 1);
        lock.execute_batch("COMMIT").unwrap();
    });

    for (id, outcome) in outcomes.iter().enumerate() {
        let stored = store.conversation(&id.to_string()).await.unwrap().is_some();
        let expected = id != 10 && id != 20;
        assert_eq!((outcome.is_ok(), stored), (expected, expected), "{id}");
    }
    assert!(log_size() - before < 23 * 4096, "each transaction adds at least a page to the log");
}

#[tokio::test]
async fn six_kilobytes_of_events_take_under_eight() {
    let (_folder, path, store) = on_disk();
    for (turn, size) in (1..).zip([1700, 900, 1400, 1300, 700]) {
        let commits = (0..300).map(|id| Commit { events: "x".repeat(size), ..commit(&format!("{id:032}"), turn, 1) });
        assert!(join_all(commits.map(|commit| store.append(commit))).await.iter().all(Result::is_ok));
    }
    drop(store);
    let (_other_folder, empty, unused) = on_disk();
    drop(unused);
    let each = (fs::metadata(path).unwrap().len() - fs::metadata(empty).unwrap().len()) / 300;
    assert!(each < 8000, "{each} bytes");
}

#[test]
fn other_files_are_refused_and_left_alone() {
    let folder = TempDir::new().unwrap();
    let [notes, other, absent] = ["notes.txt", "other.db", "absent.db"].map(|name| folder.path().join(name));
    fs::write(&notes, "Remember the milk.").unwrap();
    Connection::open(&other).unwrap().execute_batch("CREATE TABLE things (name)").unwrap();
    for path in [&notes, &other] {
        let before = fs::read(path).unwrap();
        assert_eq!(Store::open(path).unwrap_err(), StoreError::Foreign { path: path.clone() });
        assert_eq!(fs::read(path).unwrap(), before);
    }
    for path in [folder.path(), &notes.join("store.db")] {
        assert!(matches!(Store::open(path), Err(StoreError::Open { .. })), "{path:?}");
    }
    assert_eq!(Store::open_existing(&absent).unwrap_err(), StoreError::Missing { place: absent.display().to_string() });
}

#[cfg(unix)]
#[test]
fn the_files_are_private() {
    use std::os::unix::fs::PermissionsExt;
    let (_folder, path, _store) = on_disk();
    for extension in ["db", "db-wal", "db-shm"] {
        assert_eq!(fs::metadata(path.with_extension(extension)).unwrap().permissions().mode() & 0o777, 0o600);
    }
}
