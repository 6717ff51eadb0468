//! Model files from Hugging Face, downloaded once and then read from a cache.

mod download;

use std::fs::{File, TryLockError};
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use reqwest::Url;

/// Why a model's file is not available.
#[derive(Debug, thiserror::Error)]
pub enum HubError {
    #[error("`{0}` is neither a folder nor a model's name. Write it as OWNER/NAME, or give the folder's path.")]
    BadRepo(String),
    #[error("`{0}` is not the name of a file inside a model. Give a relative path, such as config.json.")]
    BadFile(String),
    #[error("HF_ENDPOINT is not a web address. Set it to one like https://huggingface.co, or unset it.")]
    BadEndpoint,
    #[error("The model's folder has no {}. Put the file there, or name a model as OWNER/NAME.", .0.display())]
    NotInFolder(PathBuf),
    #[error(
        "The model hub does not offer {name} (status {status}). Check the spelling. If the model needs a sign-in, \
         download it yourself and give its folder instead."
    )]
    Refused { name: String, status: u16 },
    #[error(
        "Could not download {name}: {cause}. Check the connection and try again, which continues where this \
         stopped, or set HF_ENDPOINT to a mirror."
    )]
    Network { name: String, cause: String },
    #[error("Could not write {}: {cause}. Free some space, or set STEPWELL_CACHE to another folder.", path.display())]
    Disk { path: PathBuf, cause: std::io::Error },
}

/// Where downloads are kept: `$STEPWELL_CACHE`, else `stepwell` in the user's cache folder.
pub fn cache_dir() -> PathBuf {
    match std::env::var_os("STEPWELL_CACHE").filter(|folder| !folder.is_empty()) {
        Some(folder) => folder.into(),
        None => dirs::cache_dir().unwrap_or_else(|| ".cache".into()).join("stepwell"),
    }
}

/// The path of `file` in the model `repo` (`OWNER/NAME`, or a folder), downloading it if need be.
pub async fn fetch(repo: &str, file: &str) -> Result<PathBuf, HubError> {
    Hub::from_env().fetch(repo, file).await
}

/// A model hub and the folder that caches it.
#[derive(Debug, Clone)]
pub struct Hub {
    pub endpoint: String,
    pub cache: PathBuf,
    /// How long a download may go without receiving a byte before it is tried again.
    pub stall_timeout: Duration,
    /// The pause after a first fruitless try. It doubles with each further one.
    pub retry_pause: Duration,
}

impl Hub {
    /// Hugging Face, or `$HF_ENDPOINT`, cached in [`cache_dir`].
    pub fn from_env() -> Self {
        let mirror = std::env::var("HF_ENDPOINT").ok().filter(|endpoint| !endpoint.is_empty());
        Self {
            endpoint: mirror.unwrap_or_else(|| "https://huggingface.co".to_owned()),
            cache: cache_dir(),
            stall_timeout: Duration::from_secs(60),
            retry_pause: Duration::from_millis(500),
        }
    }

    /// See [`fetch`].
    pub async fn fetch(&self, repo: &str, file: &str) -> Result<PathBuf, HubError> {
        if !stays_inside(file) {
            return Err(HubError::BadFile(file.to_owned()));
        }
        if Path::new(repo).is_dir() {
            let path = Path::new(repo).join(file);
            return if path.is_file() { Ok(path) } else { Err(HubError::NotInFolder(path)) };
        }
        let (owner, name) = split_repo(repo).ok_or_else(|| HubError::BadRepo(repo.to_owned()))?;
        let path = self.cache.join(format!("{owner}--{name}")).join(file);
        if path.is_file() {
            return Ok(path);
        }
        let url = self.url(repo, file).ok_or(HubError::BadEndpoint)?;
        let _lock = lock(&path).await.map_err(|cause| HubError::Disk { path: path.clone(), cause })?;
        if !path.is_file() {
            download::run(self, url, &format!("{repo}/{file}"), &path).await?;
        }
        Ok(path)
    }

    fn url(&self, repo: &str, file: &str) -> Option<Url> {
        let mut url = Url::parse(&self.endpoint).ok()?;
        let segments = repo.split('/').chain(["resolve", "main"]).chain(file.split('/'));
        url.path_segments_mut().ok()?.pop_if_empty().extend(segments);
        Some(url)
    }
}

fn stays_inside(file: &str) -> bool {
    !file.is_empty() && Path::new(file).components().all(|part| matches!(part, Component::Normal(_)))
}

fn split_repo(repo: &str) -> Option<(&str, &str)> {
    let is_name = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
    };
    repo.split_once('/').filter(|(owner, name)| is_name(owner) && is_name(name))
}

/// Waits until nobody else is downloading `path`. The system frees the lock of a process that dies.
async fn lock(path: &Path) -> std::io::Result<File> {
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder)?;
    }
    let file = File::create(path.with_added_extension("lock"))?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => tokio::time::sleep(Duration::from_millis(100)).await,
            Err(TryLockError::Error(cause)) => return Err(cause),
        }
    }
}
