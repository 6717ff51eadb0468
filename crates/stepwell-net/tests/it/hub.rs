use std::sync::{Arc, Mutex};
use std::time::Duration;

use stepwell_net::hub::{Hub, HubError};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;

const WHOLE: &str = "200 OK\r\ncontent-length: 10\r\n\r\n0123456789";
const FIRST_HALF: &str = "200 OK\r\netag: \"v1\"\r\ncontent-length: 10\r\n\r\n01234";
const SECOND_HALF: &str = "206 Partial\r\ncontent-range: bytes 5-9/10\r\ncontent-length: 5\r\n\r\n56789";
const BUSY: &str = "503 Busy\r\ncontent-length: 0\r\n\r\n";

struct Mirror {
    hub: Hub,
    requests: Arc<Mutex<Vec<String>>>,
    _cache: TempDir,
}

/// Gives each answer once. An answer that is cut short stalls, as its connection stays open.
async fn mirror(answers: &'static [&'static str]) -> Mirror {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let cache = tempfile::tempdir().unwrap();
    let hub = Hub {
        endpoint: format!("http://{}/", listener.local_addr().unwrap()),
        cache: cache.path().to_owned(),
        stall_timeout: Duration::from_secs(1),
        retry_pause: Duration::ZERO,
    };
    let mirror = Mirror { hub, requests: Arc::default(), _cache: cache };
    let requests = mirror.requests.clone();
    tokio::spawn(async move {
        let mut open = Vec::new();
        for answer in answers {
            let mut stream = BufReader::new(listener.accept().await.unwrap().0);
            let mut request = String::new();
            while stream.read_line(&mut request).await.unwrap() > 2 {}
            requests.lock().unwrap().push(request);
            let answer = answer.replacen("\r\n", "\r\nconnection: close\r\n", 1);
            stream.write_all(format!("HTTP/1.1 {answer}").as_bytes()).await.unwrap();
            open.push(stream);
        }
        std::future::pending::<()>().await;
    });
    mirror
}

async fn read(hub: &Hub) -> Result<String, HubError> {
    Ok(std::fs::read_to_string(hub.fetch("acme/tiny", "onnx/model.bin").await?).unwrap())
}

#[tokio::test]
async fn a_file_is_downloaded_once() {
    let mirror = mirror(&[WHOLE]).await;
    let (one, other) = tokio::join!(read(&mirror.hub), read(&mirror.hub));
    assert_eq!([one.unwrap(), other.unwrap(), read(&mirror.hub).await.unwrap()], ["0123456789"; 3]);
    assert!(mirror.hub.cache.join("acme--tiny/onnx/model.bin").is_file());
    assert!(mirror.requests.lock().unwrap()[0].starts_with("GET /acme/tiny/resolve/main/onnx/model.bin "));
}

#[tokio::test]
async fn only_a_download_follows_a_redirect() {
    const MOVED: &str = "302 Moved\r\nlocation: /files/1\r\ncontent-length: 0\r\n\r\n";
    let mirror = mirror(&[MOVED, MOVED, WHOLE]).await;
    let url = mirror.hub.endpoint.parse().unwrap();
    assert_eq!(stepwell_net::client_for(&url).build().unwrap().get(url).send().await.unwrap().status(), 302);
    assert_eq!(read(&mirror.hub).await.unwrap(), "0123456789");
}

#[tokio::test]
async fn a_stalled_download_continues_or_starts_over_as_the_hub_allows() {
    for answers in [&[FIRST_HALF, BUSY, SECOND_HALF], &[FIRST_HALF, BUSY, WHOLE]] {
        let mirror = mirror(answers).await;
        assert_eq!(read(&mirror.hub).await.unwrap(), "0123456789");
        let last = mirror.requests.lock().unwrap().pop().unwrap();
        assert!(last.contains("range: bytes=5-") && last.contains("if-range: \"v1\""), "{last}");
    }
}

#[tokio::test]
async fn half_a_file_is_never_taken_for_the_whole() {
    let mirror = mirror(&[FIRST_HALF, BUSY, BUSY, BUSY, BUSY, SECOND_HALF]).await;
    assert!(matches!(read(&mirror.hub).await, Err(HubError::Network { .. })));
    assert_eq!(read(&mirror.hub).await.unwrap(), "0123456789");
}

#[tokio::test]
async fn wrong_names_are_told_apart() {
    let mirror = mirror(&["404 No\r\ncontent-length: 0\r\n\r\n"]).await;
    assert!(matches!(read(&mirror.hub).await, Err(HubError::Refused { status: 404, .. })));
    for repo in ["tiny", "./models/gone", "a/b/c"] {
        assert!(matches!(mirror.hub.fetch(repo, "a").await, Err(HubError::BadRepo(_))), "{repo}");
    }
    assert!(matches!(mirror.hub.fetch("acme/tiny", "../a").await, Err(HubError::BadFile(_))));
}

#[tokio::test]
async fn a_folder_is_read_in_place() {
    let (mirror, folder) = (mirror(&[]).await, tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("config.json"), "{}").unwrap();
    let repo = folder.path().to_str().unwrap();
    assert_eq!(mirror.hub.fetch(repo, "config.json").await.unwrap(), folder.path().join("config.json"));
    assert!(matches!(mirror.hub.fetch(repo, "other.json").await, Err(HubError::NotInFolder(_))));
}
