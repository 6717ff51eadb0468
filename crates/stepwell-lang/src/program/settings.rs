//! What `stepwell.yaml` says.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use jiff::{SignedDuration, tz::TimeZone};
use regex::Regex;
use rust_decimal::Decimal;
use stepwell_rules::Rule;

use super::{Channels, Hours, Parameters, Predicate};

#[derive(Debug, Clone)]
pub struct Settings {
    pub name: Option<String>,
    pub currency: String,
    pub timezone: TimeZone,
    pub agent_model: Option<ModelSettings>,
    pub checker_model: Option<ModelSettings>,
    pub guidance: Vec<Guidance>,
    pub audiences: IndexMap<String, Rule>,
    pub clarify_below: f32,
    pub components: IndexMap<String, Component>,
    /// Replacements for the engine's own sentences, by key.
    pub phrases: BTreeMap<String, String>,
    /// By the model's name.
    pub prices: BTreeMap<String, Price>,
    pub channels: Channels,
    /// Without them, staff are always there.
    pub hours: Option<Hours>,
    /// How long a customer may stay silent.
    pub close_after: Option<SignedDuration>,
    pub privacy: Privacy,
    pub budget: Budget,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            name: None,
            currency: "USD".into(),
            timezone: TimeZone::UTC,
            agent_model: None,
            checker_model: None,
            guidance: Vec::new(),
            audiences: IndexMap::new(),
            clarify_below: 0.6,
            components: IndexMap::new(),
            phrases: BTreeMap::new(),
            prices: BTreeMap::new(),
            channels: Channels::default(),
            hours: None,
            close_after: None,
            privacy: Privacy::default(),
            budget: Budget::default(),
        }
    }
}

/// What a million tokens cost, in the project's currency.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Price {
    pub input: Decimal,
    pub cached: Decimal,
    pub output: Decimal,
}

impl Price {
    /// `input` includes the cached tokens.
    pub fn of(&self, input: u64, cached: u64, output: u64) -> Decimal {
        let parts = [(input.saturating_sub(cached), self.input), (cached, self.cached), (output, self.output)];
        let cost =
            |(tokens, price): (u64, Decimal)| price.saturating_mul(Decimal::from(tokens) / Decimal::from(1_000_000));
        parts.into_iter().map(cost).fold(Decimal::ZERO, Decimal::saturating_add)
    }
}

#[derive(Debug, Clone, Default)]
pub struct Privacy {
    /// What matches is replaced by its name in brackets.
    pub mask: Vec<(String, Regex)>,
    /// How long a conversation is kept after its last event.
    pub keep_for: Option<SignedDuration>,
}

impl Privacy {
    pub fn patterns(&self) -> BTreeMap<&str, &str> {
        self.mask.iter().map(|(name, pattern)| (name.as_str(), pattern.as_str())).collect()
    }
}

/// How much the models may be used.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Budget {
    pub conversation: Allowance,
    pub day: Allowance,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Allowance {
    pub tokens: u64,
    /// At the project's `prices`.
    pub cost: Option<Decimal>,
}

impl Default for Budget {
    fn default() -> Self {
        let tokens = |tokens| Allowance { tokens, cost: None };
        Self { conversation: tokens(10_000_000), day: tokens(1_000_000_000) }
    }
}

#[derive(Debug, Clone)]
pub struct Guidance {
    pub text: String,
    pub audience: Option<Predicate>,
}

#[derive(Debug, Clone)]
pub struct Component {
    pub description: String,
    pub parameters: Parameters,
}

/// `model`, `base_url` and `api_key` may hold `${NAME}`, read only when a call is made.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ModelSettings {
    /// Absent for a checker that only changes `prompts` or `timeout` of the agent's model.
    pub provider: Option<Provider>,
    pub model: Option<String>,
    pub base_url: Option<String>,
    pub api_key: Option<String>,
    pub timeout: Option<SignedDuration>,
    pub retries: Option<u32>,
    pub profile: Option<Profile>,
    pub fallback: Option<Box<ModelSettings>>,
    pub prompts: CheckerPrompts,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Provider {
    OpenAi,
    Ollama,
    Anthropic,
    Gemini,
    Embedded,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Profile {
    Capable,
    Small,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct CheckerPrompts {
    pub checklist: Option<String>,
    pub extraction: Option<String>,
}
