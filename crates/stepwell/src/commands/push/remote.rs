//! A server's sources, over its API.

use std::time::Duration;

use anyhow::{Result, anyhow};
use reqwest::{Client, Method, StatusCode, Url, redirect::Policy};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use stepwell_net::describe;

use crate::{commands::serve::given_key, exit::usage};

const PATIENCE: Duration = Duration::from_secs(60);

pub struct Remote {
    pub url: Url,
    key: String,
    client: Client,
}

#[derive(Clone, Deserialize)]
pub struct Source {
    pub path: String,
    pub version: u32,
    pub at: String,
    pub deleted: bool,
    pub draft: bool,
    pub imported: Option<u32>,
    /// Not in a list.
    pub text: Option<String>,
    #[serde(default)]
    pub hides_keys: bool,
}

/// An error that the server answered with.
#[derive(Debug, Deserialize)]
pub struct Problem {
    status: u16,
    detail: String,
    #[serde(default)]
    pub diagnostics: Vec<Value>,
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.detail.replace(char::is_control, " "))
    }
}

impl std::error::Error for Problem {}

impl Remote {
    pub fn new(server: &str, key: Option<String>) -> Result<Self> {
        let url = Url::parse(server.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.filter(|url| url.username().is_empty() && url.password().is_none());
        let mut url = url.ok_or_else(|| usage("--server takes an address such as http://127.0.0.1:8080."))?;
        url.set_query(None);
        url.set_fragment(None);
        // People copy the address from the console.
        let root = url.path().split("/console").next().unwrap_or_default().trim_end_matches('/').to_owned();
        url.set_path(&root);
        let key = key.map_or_else(given_key, |key| Ok(Some(key.trim().to_owned())))?;
        let key = key.ok_or_else(|| usage("The server needs an API key. Set STEPWELL_API_KEY, or give --key."))?;
        let client = stepwell_net::client_for(&url).redirect(Policy::none()).timeout(PATIENCE).build()?;
        Ok(Self { url, key, client })
    }

    pub async fn sources(&self) -> Result<Vec<Source>> {
        #[derive(Deserialize)]
        struct Page {
            items: Vec<Source>,
            next: Option<String>,
        }
        let (mut all, mut cursor) = (Vec::new(), Some(String::new()));
        while let Some(after) = cursor {
            let page: Page = self.ask(Method::GET, &["sources"], json!({"limit": 500, "cursor": after})).await?;
            all.extend(page.items);
            cursor = page.next;
        }
        Ok(all)
    }

    /// The latest version by default. Nothing if the server has never had this path.
    pub async fn read(&self, path: &str, version: Option<u32>) -> Result<Option<Source>> {
        let query = version.map_or_else(|| json!({}), |version| json!({"version": version}));
        match self.ask(Method::GET, &["sources", path], query).await {
            Err(error) if error.downcast_ref::<Problem>().is_some_and(|it| it.status == StatusCode::NOT_FOUND) => {
                Ok(None)
            }
            answer => answer.map(Some),
        }
    }

    /// Without text, it deletes.
    pub async fn save(&self, path: &str, text: Option<&str>, base: Option<u32>) -> Result<Source> {
        let method = if text.is_some() { Method::PUT } else { Method::DELETE };
        let saved = self.ask(method, &["sources", path], json!({"text": text, "base": base, "note": "Pushed"})).await;
        saved.map_err(|error| anyhow!("{path} was not pushed. {error}"))
    }

    /// Gives the number of the release.
    pub async fn publish(&self, versions: Value) -> Result<u32> {
        #[derive(Deserialize)]
        struct Release {
            number: u32,
        }
        let body = json!({"versions": versions, "note": "Pushed"});
        Ok(self.ask::<Release>(Method::POST, &["releases"], body).await?.number)
    }

    async fn ask<T: DeserializeOwned>(&self, method: Method, segments: &[&str], values: Value) -> Result<T> {
        let mut url = self.url.clone();
        _ = url.path_segments_mut().map(|mut path| _ = path.pop_if_empty().push("v1").extend(segments));
        let request = self.client.request(method.clone(), url).bearer_auth(&self.key);
        let request = if method == Method::GET { request.query(&values) } else { request.json(&values) };
        let unreachable = |error| anyhow!("{} cannot be reached: {}. Check --server.", self.url, describe(error));
        let response = request.send().await.map_err(unreachable)?;
        let status = response.status();
        let foreign = |_| anyhow!("{} does not answer as Stepwell does (status {status}). Check --server.", self.url);
        if status.is_success() {
            return response.json().await.map_err(foreign);
        }
        Err(response.json::<Problem>().await.map_err(foreign)?.into())
    }
}
