//! A loopback service that answers with exactly the bytes it is given.

use std::sync::{Arc, Mutex};

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

/// As an answer: keep the connection open and say nothing.
pub const HANG: &[u8] = b"hang";

/// As an answer: a body that never ends.
pub const ENDLESS: &[u8] = b"HTTP/1.1 200 X\r\nconnection: close\r\n\r\n[";

pub struct Service {
    pub url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Service {
    /// Answers call by call, and repeats the last answer.
    pub async fn start(answers: Vec<Vec<u8>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let service = Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = service.requests.clone();
        tokio::spawn(async move {
            for answer in answers.iter().chain(std::iter::repeat(answers.last().unwrap())) {
                let mut stream = BufReader::new(listener.accept().await.unwrap().0);
                let request = read_request(&mut stream).await;
                requests.lock().unwrap().push(request);
                if answer == HANG {
                    std::future::pending::<()>().await;
                }
                let _ = stream.write_all(answer).await;
                while answer == ENDLESS && stream.write_all(&[b' '; 1 << 16]).await.is_ok() {}
            }
        });
        service
    }

    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

async fn read_request(stream: &mut BufReader<TcpStream>) -> String {
    let mut head = String::new();
    while stream.read_line(&mut head).await.unwrap() > 2 {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
    let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
    stream.read_exact(&mut body).await.unwrap();
    head + std::str::from_utf8(&body).unwrap()
}

pub fn answer(status: u16, header: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let headers = ["connection: close", header].join("\r\n");
    [format!("HTTP/1.1 {status} X\r\n{}\r\n\r\n", headers.trim_end()).as_bytes(), body.as_ref()].concat()
}
