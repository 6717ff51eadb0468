//! `stepwell.yaml`.

use indexmap::IndexMap;
use jiff::tz::TimeZone;
use stepwell_rules::Rule;
use stepwell_words::{Language, Phrase};

use super::{Reader, budget::budget, channels::channels, hours::hours, model, privacy::privacy};
use crate::{
    Component, Guidance, Price, Project, Settings,
    text::{listed, pattern},
    yaml::Node,
};

const KEYS: [&str; 16] = [
    "name",
    "currency",
    "timezone",
    "models",
    "guidance",
    "audiences",
    "routing",
    "components",
    "phrases",
    "prices",
    "channels",
    "webhooks",
    "hours",
    "close_after",
    "privacy",
    "budget",
];

impl Reader<'_> {
    pub fn settings(self, root: Node) -> Settings {
        let fields = root.fields(&KEYS);
        self.excuse_unknown(root, &KEYS);
        let entries = |key| fields.get(key).map(Node::entries).unwrap_or_default().into_iter();
        let models = fields.get("models").map(|models| models.fields(&["agent", "checker"]));
        let model_of = |key| models.as_ref()?.get(key).map(model);
        let defaults = Settings::default();
        let settings = Settings {
            name: fields.string("name"),
            currency: fields.get("currency").and_then(currency).unwrap_or(defaults.currency),
            timezone: fields.get("timezone").and_then(timezone).unwrap_or(defaults.timezone),
            agent_model: model_of("agent"),
            checker_model: model_of("checker"),
            guidance: Vec::new(),
            audiences: entries("audiences").filter_map(|entry| self.define_audience(entry)).collect(),
            clarify_below: fields.get("routing").and_then(clarify_below).unwrap_or(defaults.clarify_below),
            components: entries("components").map(|entry| self.define_component(entry)).collect::<IndexMap<_, _>>(),
            phrases: entries("phrases").filter_map(phrase).collect(),
            prices: entries("prices").filter_map(price).collect(),
            channels: channels(&fields),
            hours: fields.get("hours").map(hours),
            close_after: fields.get("close_after").and_then(Node::duration),
            privacy: fields.get("privacy").map(privacy).unwrap_or_default(),
            budget: defaults.budget,
        };
        // Guidance names the audiences of this same file.
        let project = Project { settings, ..Project::default() };
        let reader = Reader { project: &project, ..self };
        let items = fields.get("guidance").map(Node::one_or_many).unwrap_or_default();
        let guidance = items.into_iter().filter_map(|item| reader.guidance(item)).collect();
        let budget = fields.get("budget").map(|node| budget(node, &project.settings)).unwrap_or_default();
        Settings { guidance, budget, ..project.settings }
    }

    fn define_audience(self, entry: Node) -> Option<(String, Rule)> {
        let written = if entry.is_map() { entry.fields(&["rule"]).required("rule") } else { Some(entry) };
        let rule = written.and_then(|rule| self.rule(rule));
        if rule.is_none() {
            self.names.excuse_definitions(entry.key());
        }
        Some((entry.key().to_owned(), rule?))
    }

    fn define_component(self, entry: Node) -> (String, Component) {
        let fields = entry.fields(&["description", "parameters"]);
        let description = fields.string("description").unwrap_or_default();
        (entry.key().to_owned(), Component { description, parameters: self.parameters(fields.get("parameters")) })
    }

    fn guidance(self, item: Node) -> Option<Guidance> {
        if let Some(text) = item.sentence_with_colon() {
            return Some(Guidance { text, audience: None });
        }
        if !item.is_map() {
            return Some(Guidance { text: self.prose(item)?, audience: None });
        }
        let fields = item.fields(&["text", "audience"]);
        let audience = fields.get("audience").and_then(|audience| self.who(audience));
        Some(Guidance { text: self.prose(fields.required("text")?)?, audience })
    }

    /// An audience by its name, or a rule. `everyone` is no condition at all.
    pub fn who(self, node: Node) -> Option<crate::Predicate> {
        if node.is_map() {
            let entry = node.fields(&["rule", "audience"]).exactly_one(&["rule", "audience"])?;
            return self.keyed_predicate(entry);
        }
        self.audience_or_everyone(node.text()?, node.span())
    }

    pub fn audience_or_everyone(self, name: &str, span: crate::Span) -> Option<crate::Predicate> {
        let is_everyone = name.eq_ignore_ascii_case("everyone") && !self.project.settings.audiences.contains_key(name);
        if is_everyone { None } else { self.audience(name, span) }
    }
}

fn currency(node: Node) -> Option<String> {
    let code = node.as_text().filter(|code| code.len() == 3 && code.chars().all(|c| c.is_ascii_alphabetic()));
    code.map(str::to_uppercase).or_else(|| node.expected("a currency's three letters, such as `USD` or `EUR`"))
}

fn timezone(node: Node) -> Option<TimeZone> {
    let name = node.text()?;
    let unknown = |_| {
        let known: Vec<_> = jiff::tz::db().available().collect();
        node.error(format!("There is no time zone named `{name}`.")).suggest(
            name,
            known.iter().map(|zone| zone.as_str()),
            "Write a region and a city, such as `America/Chicago`.",
        );
    };
    TimeZone::get(name).map_err(unknown).ok()
}

fn clarify_below(routing: Node) -> Option<f32> {
    let node = routing.fields(&["clarify_below"]).get("clarify_below")?;
    let threshold = node.as_text().and_then(|text| text.parse().ok()).filter(|value| (0.0..=1.0).contains(value));
    threshold.or_else(|| node.expected("a number from 0 to 1"))
}

fn price(entry: Node) -> Option<(String, Price)> {
    let fields = entry.fields(&["input", "cached", "output"]);
    let (input, output) =
        (fields.required("input").and_then(Node::decimal), fields.required("output").and_then(Node::decimal));
    let cached = fields.get("cached").and_then(Node::decimal).or(input);
    Some((entry.key().to_owned(), Price { input: input?, cached: cached?, output: output? }))
}

fn phrase(entry: Node) -> Option<(String, String)> {
    let (key, text) = (entry.key(), entry.string()?);
    let Some(phrase) = Phrase::from_key(key) else {
        let keys = Phrase::ALL.map(Phrase::key);
        let all = format!("The phrases are {}.", listed(keys, "and"));
        entry.key_error(format!("There is no phrase named `{key}`.")).suggest(key, keys, all);
        return None;
    };
    // Without `{action}`, a customer would be asked to agree to something that is never named.
    let placeholder = pattern!(r"\{[a-z]+\}").find(phrase.text(Language::English));
    if let Some(missing) = placeholder.map(|found| found.as_str()).filter(|found| !text.contains(found)) {
        entry.error(format!("This phrase leaves out `{missing}`.")).fix(format!("Write `{missing}` where it belongs."));
    }
    Some((key.to_owned(), text))
}
