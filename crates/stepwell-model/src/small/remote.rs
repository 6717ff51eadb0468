//! The same jobs on a remote model, which gives text and no probabilities.

use async_trait::async_trait;
use stepwell_engine::Usage;

use super::Try;
use crate::provider::{Client, Request, Role};
use crate::{Chat, Copied, NOTHING, SmallModel};

fn request(chat: &Chat) -> Request {
    let mut request = Request { system: chat.system.clone(), ..Request::default() };
    for (input, answer) in &chat.examples {
        request.push(Role::User, input);
        request.push(Role::Assistant, answer);
    }
    request.push(Role::User, &chat.input);
    request
}

/// Without the quotes, stars and full stop that models put around a short answer.
fn bare(answer: &str) -> &str {
    answer.trim_matches(|letter: char| letter.is_whitespace() || "\"'`*.".contains(letter))
}

async fn text(client: &Client, chat: &Chat) -> Try<(String, Usage)> {
    client.ask(|| request(chat), |answer| Ok(answer.trim().to_owned())).await
}

#[async_trait]
impl SmallModel for Client {
    async fn choose(&self, chat: &Chat, labels: &[&str]) -> Try<(Vec<f32>, Usage)> {
        let (answer, usage) = text(self, chat).await?;
        let answer = bare(&answer).to_lowercase();
        let begins = |label: &&&str| {
            answer.strip_prefix(&label.to_lowercase()).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
        };
        // An answer that is none of the labels gives none any weight, which every job takes as doubt.
        let chosen = labels.iter().filter(begins).max_by_key(|label| label.len());
        Ok((labels.iter().map(|label| f32::from(u8::from(Some(label) == chosen))).collect(), usage))
    }

    async fn write(&self, chat: &Chat, _max_tokens: usize) -> Try<(String, Usage)> {
        text(self, chat).await
    }

    async fn copy(&self, chat: &Chat, source: &str) -> Try<(Option<Copied>, Usage)> {
        let (answer, usage) = text(self, chat).await?;
        let span = bare(&answer);
        let is_copy = !span.is_empty() && !span.eq_ignore_ascii_case(NOTHING) && source.contains(span);
        Ok((is_copy.then(|| Copied { text: span.to_owned(), probability: 1.0 }), usage))
    }

    async fn warm(&self, _chat: &Chat) -> Try<()> {
        Ok(())
    }
}
