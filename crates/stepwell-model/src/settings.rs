//! Which model serves, from the project's settings and the environment.

use stepwell_lang::{AgentId, CheckerPrompts, ModelSettings, Project, Provider};

use crate::provider::{ANTHROPIC, GEMINI, OLLAMA, OPENAI, Wire};

const MODEL_VARIABLE: &str = "STEPWELL_MODEL";

/// Looks up an environment variable.
type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

/// A provider that is reached over HTTP, and its defaults.
pub(crate) struct Remote {
    provider: Provider,
    pub name: &'static str,
    pub wire: &'static Wire,
    model: Option<&'static str>,
    key_variable: Option<&'static str>,
    url_variable: Option<&'static str>,
}

/// In the order in which their keys are looked for.
static REMOTES: [Remote; 4] = [
    Remote {
        provider: Provider::Anthropic,
        name: "Anthropic",
        wire: &ANTHROPIC,
        model: Some("claude-haiku-5-5"),
        key_variable: Some("ANTHROPIC_API_KEY"),
        url_variable: None,
    },
    Remote {
        provider: Provider::OpenAi,
        name: "OpenAI",
        wire: &OPENAI,
        model: Some("gpt-5.4-mini"),
        key_variable: Some("OPENAI_API_KEY"),
        url_variable: Some("OPENAI_BASE_URL"),
    },
    Remote {
        provider: Provider::Gemini,
        name: "Gemini",
        wire: &GEMINI,
        model: Some("gemini-3.8-flash"),
        key_variable: Some("GEMINI_API_KEY"),
        url_variable: None,
    },
    Remote {
        provider: Provider::Ollama,
        name: "Ollama",
        wire: &OLLAMA,
        model: None,
        key_variable: None,
        url_variable: None,
    },
];

/// Nothing for the embedded model.
pub(crate) fn remote(settings: &ModelSettings) -> Option<&'static Remote> {
    REMOTES.iter().find(|remote| Some(remote.provider) == settings.provider)
}

/// The agent's model, with every default filled in. Keys stay as `${NAME}`.
pub(crate) fn agent(project: &Project) -> ModelSettings {
    with_defaults(written_agent(project, &variable), &variable)
}

/// The checker's model: the agent's, changed by the project's `checker` and then by this agent's own.
pub(crate) fn checker(project: &Project, agent: Option<&AgentId>) -> ModelSettings {
    let own = agent.and_then(|id| project.agents.get(id)?.checker.as_ref());
    let changes = project.settings.checker_model.iter().chain(own);
    with_defaults(changes.fold(written_agent(project, &variable), changed), &variable)
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn written_agent(project: &Project, environment: Environment) -> ModelSettings {
    let mut settings = project.settings.agent_model.clone().unwrap_or_default();
    let is_set = |name: Option<&str>| name.and_then(environment).is_some();
    let found = || REMOTES.iter().find(|remote| is_set(remote.key_variable) || is_set(remote.url_variable));
    settings.provider.get_or_insert_with(|| found().map_or(Provider::Embedded, |remote| remote.provider));
    settings.model = settings.model.or_else(|| environment(MODEL_VARIABLE));
    settings
}

fn changed(base: ModelSettings, change: &ModelSettings) -> ModelSettings {
    let change = change.clone();
    let prompts = CheckerPrompts {
        checklist: change.prompts.checklist.clone().or(base.prompts.checklist),
        extraction: change.prompts.extraction.clone().or(base.prompts.extraction),
    };
    if change.provider.is_some() {
        return ModelSettings { prompts, ..change };
    }
    ModelSettings {
        provider: base.provider,
        model: change.model.or(base.model),
        // A key never follows to another address.
        api_key: change.api_key.or(base.api_key.filter(|_| change.base_url.is_none())),
        base_url: change.base_url.or(base.base_url),
        timeout: change.timeout.or(base.timeout),
        retries: change.retries.or(base.retries),
        profile: change.profile.or(base.profile),
        fallback: change.fallback.or(base.fallback),
        prompts,
    }
}

fn with_defaults(mut settings: ModelSettings, environment: Environment) -> ModelSettings {
    if let Some(fallback) = settings.fallback.take() {
        let fallback = ModelSettings { prompts: settings.prompts.clone(), ..*fallback };
        settings.fallback = Some(Box::new(with_defaults(fallback, environment)));
    }
    let Some(remote) = remote(&settings) else { return settings };
    settings.model = settings.model.or(remote.model.map(String::from));
    // The provider's usual key goes only to the provider, or to the address that the environment pairs with it.
    if settings.base_url.is_none() {
        let reference = |name: &str| format!("${{{name}}}");
        settings.base_url = remote.url_variable.filter(|name| environment(name).is_some()).map(reference);
        let key = remote.key_variable.filter(|name| settings.base_url.is_none() || environment(name).is_some());
        settings.api_key = settings.api_key.or(key.map(reference));
    }
    settings
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolved(written: Option<ModelSettings>, variables: &[(&str, &str)]) -> ModelSettings {
        let environment = |name: &str| variables.iter().find(|(key, _)| *key == name).map(|(_, it)| it.to_string());
        let mut project = Project::default();
        project.settings.agent_model = written;
        with_defaults(written_agent(&project, &environment), &environment)
    }

    #[test]
    fn without_settings_the_environment_decides() {
        let (url, key) = (("OPENAI_BASE_URL", "u"), ("OPENAI_API_KEY", "k"));
        let cases: [(&[_], _, _, _); 6] = [
            (&[], Provider::Embedded, None, None),
            (&[("GEMINI_API_KEY", "k")], Provider::Gemini, None, Some("${GEMINI_API_KEY}")),
            (&[key, ("ANTHROPIC_API_KEY", "k")], Provider::Anthropic, None, Some("${ANTHROPIC_API_KEY}")),
            (&[key], Provider::OpenAi, None, Some("${OPENAI_API_KEY}")),
            (&[key, url], Provider::OpenAi, Some("${OPENAI_BASE_URL}"), Some("${OPENAI_API_KEY}")),
            (&[url], Provider::OpenAi, Some("${OPENAI_BASE_URL}"), None),
        ];
        for (variables, provider, url, key) in cases {
            let found = resolved(None, variables);
            assert_eq!(
                (found.provider, found.base_url.as_deref(), found.api_key.as_deref()),
                (Some(provider), url, key)
            );
        }
    }

    #[test]
    fn the_model_variable_replaces_only_a_default() {
        let named = ModelSettings { model: Some("written".into()), ..ModelSettings::default() };
        assert_eq!(resolved(None, &[(MODEL_VARIABLE, "tiny")]).model.as_deref(), Some("tiny"));
        assert_eq!(resolved(Some(named), &[(MODEL_VARIABLE, "tiny")]).model.as_deref(), Some("written"));
    }

    #[test]
    fn a_key_stays_with_its_address() {
        let elsewhere = ModelSettings { base_url: Some("http://other".into()), ..ModelSettings::default() };
        let own_server = ModelSettings { provider: Some(Provider::OpenAi), ..elsewhere.clone() };
        assert_eq!(resolved(Some(own_server), &[("OPENAI_API_KEY", "k")]).api_key, None);
        let keyed = ModelSettings { api_key: Some("k".into()), ..ModelSettings::default() };
        assert_eq!(changed(keyed, &elsewhere).api_key, None);
    }
}
