//! One file's download, which continues after a broken connection or a restart.

use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};
use reqwest::header::{CONTENT_RANGE, ETAG, IF_RANGE, RANGE};
use reqwest::redirect::Policy;
use reqwest::{Client, Response, StatusCode, Url};
use tokio::fs;
use tokio::io::AsyncWriteExt;

use super::{Hub, HubError};
use crate::{client_for, describe};

const FRUITLESS_TRIES: u32 = 4;
const SMALLEST_WITH_BAR: u64 = 5_000_000;

struct Download<'a> {
    client: Client,
    url: Url,
    name: &'a str,
    part: PathBuf,
    /// Holds the ETag of the bytes in `part`, so that two versions of a file are never joined.
    version: PathBuf,
}

pub(super) async fn run(hub: &Hub, url: Url, name: &str, path: &Path) -> Result<(), HubError> {
    // A hub keeps its large files on other hosts.
    let client = client_for(&url).redirect(Policy::default());
    let client = client.connect_timeout(hub.stall_timeout).read_timeout(hub.stall_timeout).build();
    let client = client.map_err(|error| HubError::Network { name: name.to_owned(), cause: describe(error) })?;
    let (part, version) = (path.with_added_extension("part"), path.with_added_extension("etag"));
    let download = Download { client, url, name, part, version };
    let mut furthest = download.received().await;
    let mut fruitless = 0;
    while let Err(error) = download.attempt().await {
        let received = download.received().await;
        fruitless = if received > furthest { 0 } else { fruitless + 1 };
        furthest = furthest.max(received);
        if fruitless == FRUITLESS_TRIES || !matches!(error, HubError::Network { .. }) {
            return Err(error);
        }
        tokio::time::sleep(hub.retry_pause * (1 << fruitless) / 2).await;
    }
    fs::rename(&download.part, path).await.map_err(|cause| download.disk(cause))?;
    // A leftover is harmless: it is read only beside a partial file.
    let _ = fs::remove_file(&download.version).await;
    Ok(())
}

impl Download<'_> {
    async fn received(&self) -> u64 {
        fs::metadata(&self.part).await.map_or(0, |part| part.len())
    }

    async fn attempt(&self) -> Result<(), HubError> {
        let received = self.received().await;
        let response = self.request(received).await?;
        match response.status() {
            StatusCode::OK => self.save(response, 0).await,
            StatusCode::PARTIAL_CONTENT if continues_from(&response, received) => self.save(response, received).await,
            StatusCode::PARTIAL_CONTENT | StatusCode::RANGE_NOT_SATISFIABLE => {
                fs::write(&self.part, b"").await.map_err(|cause| self.disk(cause))?;
                Err(self.network("the hub could not continue the earlier download".to_owned()))
            }
            status if status.is_server_error() || matches!(status.as_u16(), 408 | 429) => {
                Err(self.network(format!("the hub answered {status}")))
            }
            status => Err(HubError::Refused { name: self.name.to_owned(), status: status.as_u16() }),
        }
    }

    async fn request(&self, received: u64) -> Result<Response, HubError> {
        let mut request = self.client.get(self.url.clone());
        if received > 0 {
            request = request.header(RANGE, format!("bytes={received}-"));
            if let Some(version) = fs::read(&self.version).await.ok().filter(|version| !version.is_empty()) {
                request = request.header(IF_RANGE, version);
            }
        }
        request.send().await.map_err(|error| self.network(describe(error)))
    }

    async fn save(&self, mut response: Response, start: u64) -> Result<(), HubError> {
        let disk = |cause| self.disk(cause);
        let mut file = fs::File::options().create(true).append(true).open(&self.part).await.map_err(disk)?;
        if start == 0 {
            file.set_len(0).await.map_err(disk)?;
            let version = response.headers().get(ETAG).map_or(&[][..], |tag| tag.as_bytes());
            fs::write(&self.version, version).await.map_err(disk)?;
        }
        let bar = progress_bar(self.name, start, start + response.content_length().unwrap_or(0));
        let ending = loop {
            match response.chunk().await {
                Ok(Some(chunk)) => {
                    file.write_all(&chunk).await.map_err(disk)?;
                    bar.inc(chunk.len() as u64);
                }
                Ok(None) => break Ok(()),
                Err(error) => break Err(self.network(describe(error))),
            }
        };
        bar.finish_and_clear();
        file.flush().await.map_err(disk)?;
        file.sync_all().await.map_err(disk)?;
        ending
    }

    fn network(&self, cause: String) -> HubError {
        HubError::Network { name: self.name.to_owned(), cause }
    }

    fn disk(&self, cause: std::io::Error) -> HubError {
        HubError::Disk { path: self.part.clone(), cause }
    }
}

fn continues_from(response: &Response, received: u64) -> bool {
    let range = response.headers().get(CONTENT_RANGE);
    range.is_some_and(|range| range.as_bytes().starts_with(format!("bytes {received}-").as_bytes()))
}

fn progress_bar(name: &str, start: u64, total: u64) -> ProgressBar {
    if total < SMALLEST_WITH_BAR {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("Downloading {msg}\n{wide_bar} {bytes}/{total_bytes}, {eta} left");
    let bar = ProgressBar::new(total).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    if bar.is_hidden() {
        // A log has no bar, and minutes of silence would look like a hang.
        eprintln!("Downloading {name} ({}), which is needed only once.", indicatif::HumanBytes(total));
    }
    bar.with_message(name.to_owned()).with_position(start)
}
