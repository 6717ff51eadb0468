//! Reading a request's body, within bounds on its size, its time, and the memory of all bodies together.

use axum::{
    body::{Body, Bytes, HttpBody},
    http::StatusCode,
};
use futures_util::StreamExt;
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::{
    problem::{Problem, Result},
    server::App,
};

/// A client that is still sending when the connection closes never sees the answer, so this much is read and dropped.
const READ_AT_MOST: usize = 16 << 20;
/// An ordinary message is never refused for want of room.
const ALWAYS_FITS: usize = 16 << 10;
const ALL_TOGETHER: usize = 256 << 20;

/// The bytes that bodies on their way in may still take.
pub(crate) struct Room(Semaphore);

impl Default for Room {
    fn default() -> Self {
        Self(Semaphore::new(ALL_TOGETHER))
    }
}

impl Room {
    fn take(&self, bytes: usize) -> Result<SemaphorePermit<'_>> {
        let full = |_| Problem::overloaded("bodies", "Too many large requests are arriving.");
        self.0.try_acquire_many(bytes as u32).map_err(full)
    }
}

/// `advice` is for a caller whose body has more than `most` bytes.
pub(crate) async fn read(app: &App, body: Body, most: usize, advice: &str) -> Result<Bytes> {
    let too_large =
        || Problem::new(StatusCode::PAYLOAD_TOO_LARGE, format!("The body is larger than {} MiB. {advice}", most >> 20));
    if body.size_hint().lower() > READ_AT_MOST as u64 {
        return Err(too_large());
    }
    let receive = async {
        let (mut chunks, mut arrived, mut kept) = (body.into_data_stream(), 0, Ok((Vec::new(), app.room.take(0)?)));
        while arrived <= READ_AT_MOST
            && let Some(chunk) = chunks.next().await
        {
            let chunk =
                chunk.map_err(|_| Problem::new(StatusCode::BAD_REQUEST, "The body broke off. Send it again."))?;
            arrived += chunk.len();
            kept = if arrived > most { Err(too_large()) } else { kept }.and_then(|(mut bytes, mut room)| {
                room.merge(app.room.take(if arrived > ALWAYS_FITS { chunk.len() } else { 0 })?);
                bytes.extend_from_slice(&chunk);
                Ok((bytes, room))
            });
        }
        kept.map(|(bytes, _)| bytes.into())
    };
    let slow = |_| Problem::new(StatusCode::REQUEST_TIMEOUT, "The body took too long to arrive. Send it again.");
    tokio::time::timeout(app.options.client_timeout, receive).await.map_err(slow)?
}
