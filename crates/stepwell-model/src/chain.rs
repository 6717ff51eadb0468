//! A model and its fallbacks.

use std::sync::Arc;
use std::time::Duration;

use stepwell_engine::Usage;
use stepwell_lang::{ModelSettings, Profile};
use stepwell_net::secrets;

use crate::capable::{Capable, Shortlister};
use crate::provider::Client;
use crate::small::{Backend, Small};
use crate::{Local, Model, ModelError, settings};

pub(crate) struct Chain {
    pub links: Vec<Link>,
}

pub(crate) struct Link {
    pub strategy: Box<dyn Model>,
    pub place: Place,
}

pub(crate) enum Place {
    /// It has no timeout unless the settings give one, because its first answer includes a download.
    Embedded {
        name: Option<String>,
        timeout: Option<Duration>,
    },
    Remote(Arc<Client>),
}

/// The model of these settings, then its fallback, and so on.
pub(crate) fn in_order(settings: &ModelSettings) -> impl Iterator<Item = &ModelSettings> {
    std::iter::successors(Some(settings), |settings| settings.fallback.as_deref())
}

pub(crate) fn timeout_of(settings: &ModelSettings) -> Option<Duration> {
    settings.timeout.map(|timeout| timeout.unsigned_abs())
}

pub(crate) async fn within<T>(
    timeout: Option<Duration>,
    work: impl Future<Output = Result<T, ModelError>>,
) -> Result<T, ModelError> {
    let Some(timeout) = timeout else { return work.await };
    tokio::time::timeout(timeout, work).await.unwrap_or_else(|_| Err(ModelError::late(timeout)))
}

impl Chain {
    pub fn new(
        settings: &ModelSettings,
        default_timeout: Duration,
        local: &Arc<dyn Local>,
    ) -> Result<Self, ModelError> {
        let links = in_order(settings).map(|settings| Link::new(settings, default_timeout, local.clone()));
        Ok(Self { links: links.collect::<Result<_, _>>()? })
    }

    /// The first answer that any of the models gives. Its usage, which `usage_of` finds, includes the failed tries.
    pub async fn first<'a, T, F>(
        &'a self,
        ask: impl Fn(&'a Link) -> F,
        usage_of: fn(&mut T) -> &mut Usage,
    ) -> Result<T, ModelError>
    where
        F: Future<Output = Result<T, ModelError>>,
    {
        let mut spent = Usage::default();
        let mut failures = Vec::new();
        for link in &self.links {
            if let Some(failure) = failures.last() {
                tracing::warn!("{failure} The fallback model is asked instead.");
            }
            let timeout = if let Place::Embedded { timeout, .. } = link.place { timeout } else { None };
            match within(timeout, ask(link)).await {
                Ok(mut answer) => {
                    spent += usage_of(&mut answer);
                    *usage_of(&mut answer) = spent;
                    return Ok(answer);
                }
                Err(error) => {
                    spent += &error.usage;
                    failures.push(error.to_string());
                }
            }
        }
        Err(ModelError::new(failures.join(" The fallback failed too. ")).with_usage(spent))
    }
}

impl Link {
    fn new(settings: &ModelSettings, default_timeout: Duration, local: Arc<dyn Local>) -> Result<Self, ModelError> {
        let timeout = timeout_of(settings);
        let Some(remote) = settings::remote(settings) else {
            let name = settings.model.as_deref().map(secrets::expand).transpose()?;
            let strategy = Box::new(Small::new(Backend::Embedded(name.clone()), local));
            return Ok(Self { strategy, place: Place::Embedded { name, timeout } });
        };
        let client = Arc::new(Client::new(remote.wire, settings.clone(), timeout.unwrap_or(default_timeout)));
        let strategy: Box<dyn Model> = match settings.profile {
            Some(Profile::Small) => Box::new(Small::new(Backend::Remote(client.clone()), local)),
            _ => Box::new(Capable {
                client: client.clone(),
                shortlister: Shortlister::new(local),
                prompts: settings.prompts.clone(),
            }),
        };
        Ok(Self { strategy, place: Place::Remote(client) })
    }
}
