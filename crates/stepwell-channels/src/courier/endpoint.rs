//! The places that the live settings send to.

use serde_json::{Value, json};
use stepwell_engine::Record;
use stepwell_lang::{Chatwoot, Webhook};
use stepwell_net::secrets::expand;
use stepwell_runtime::Runtime;
use stepwell_store::{Store, outbox::Parcel};

use super::{
    Subject,
    post::{Failure, Poster},
};
use crate::{Result, chatwoot::errands, text::digest, webhooks};

#[derive(Clone)]
pub(super) struct Endpoint {
    /// Its name in the store, which survives a reordering of the settings and shows no address.
    pub key: String,
    /// Its name for people.
    pub name: String,
    kind: Kind,
}

#[derive(Clone)]
enum Kind {
    Webhook(Webhook),
    Chatwoot(Chatwoot),
}

impl Endpoint {
    pub fn all(runtime: &Runtime) -> Vec<Self> {
        let project = runtime.live().project;
        let channels = &project.settings.channels;
        let webhooks = channels.webhooks.iter().enumerate().map(|(index, webhook)| {
            let twins = channels.webhooks[..index].iter().filter(|earlier| earlier.url == webhook.url).count();
            let key = digest([&webhook.url, &twins.to_string()]);
            Self { key, name: format!("webhook {}", index + 1), kind: Kind::Webhook(webhook.clone()) }
        });
        let chatwoot = channels.chatwoot.clone().map(Kind::Chatwoot);
        webhooks.chain(chatwoot.map(|kind| Self { key: "chatwoot".into(), name: "chatwoot".into(), kind })).collect()
    }

    pub fn bodies(&self, subject: &Subject, record: &Record) -> Vec<Value> {
        match &self.kind {
            Kind::Webhook(webhook) => webhooks::body(webhook, subject, record).into_iter().collect(),
            Kind::Chatwoot(settings) => errands::of(settings, subject, record).iter().map(|it| json!(it)).collect(),
        }
    }

    pub async fn send(&self, runtime: &Runtime, poster: &Poster, parcel: &Parcel) -> std::result::Result<(), Failure> {
        match &self.kind {
            Kind::Webhook(webhook) => webhooks::send(webhook, poster, parcel, runtime.parts().clock.now()).await,
            Kind::Chatwoot(settings) => errands::run(settings, runtime, poster, parcel).await,
        }
    }

    pub async fn is_gone(&self, store: &Store) -> Result<bool> {
        Ok(store.is_gone(&self.key, &self.settings()).await?)
    }

    pub async fn mark_gone(&self, store: &Store) -> Result<()> {
        Ok(store.mark_gone(&self.key, &self.settings()).await?)
    }

    /// Changes when a setting does. Of the secret, only its variable's name goes into it.
    fn settings(&self) -> String {
        let Kind::Webhook(Webhook { url, secret, topics }) = &self.kind else { return String::new() };
        digest([&expand(url).unwrap_or_default(), secret, &format!("{topics:?}")])
    }
}
