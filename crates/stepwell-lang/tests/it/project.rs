use serde_json::json;
use stepwell_lang::*;

use crate::support::*;

#[test]
fn which_files_are_sources() {
    let sources = [
        "stepwell.yaml",
        "tools.yml",
        "procedures/a.md",
        "procedures/b/c.YAML",
        "procedures/x.txt",
        "agents/main.prompt",
        "knowledge/a/b.md",
    ];
    let others = [
        "tests/a.yaml",
        "README.md",
        "procedures/README.md",
        "procedures/.a.md",
        "procedures/a.md~",
        "procedures/#a.md#",
        "knowledge/a.png",
        "x/tools.yaml",
    ];
    assert_eq!(sources.map(is_source), [true; 7]);
    assert_eq!(others.map(is_source), [false; 8]);
    assert_error("procedures/x.txt", "1. Ask.", "", "not read");
    assert_error("procedures/check-rider.md", "1. Ask (remember: rider).", "", "same name");
    assert!(compile(&Sources::new()).has_errors());
}

#[test]
fn the_release_follows_the_sources_alone() {
    let release = |files| project(files).release;
    assert_eq!(release(&[]), release(&[("tests/a.yaml", "x")]));
    assert_ne!(release(&[]), release(&[("knowledge/a.md", "x")]));
}

#[test]
fn articles_bring_their_search() {
    assert!(!project(&[]).tools.contains_key(SEARCH_KNOWLEDGE));
    assert!(project(&[(PLAIN, "1. Use @search_knowledge.")]).tools[SEARCH_KNOWLEDGE].anytime);
    let project = project(&[
        ("knowledge/a.md", "---\r\ntitle: Unused\r\n---\r\n```\r\n# code\r\n```\r\n## Locks ##\r\nText"),
        ("knowledge/b.md", "---\ntitle: Helmets\n---\nText"),
        ("knowledge/more/fees.md", "Text"),
    ]);
    let titles: Vec<_> = project.articles.iter().map(|article| (article.id.as_str(), article.title.as_str())).collect();
    assert_eq!(titles, [("a", "Locks"), ("b", "Helmets"), ("more/fees", "fees")]);
    assert_eq!(project.articles[1].text, "Text");
    assert!(matches!(project.tools[SEARCH_KNOWLEDGE].runner, Runner::Knowledge));
}

#[test]
fn settings_are_read() {
    let text = "
timezone: Asia/Tokyo
models:
  agent: {provider: ollama, model: m, timeout: 3s, profile: small, fallback: {provider: embedded}}
  checker: {prompts: {checklist: Be strict.}}
audiences: {member: customer.paid}
guidance: ['Mention ${PRICE}.', {text: Thank them., audience: member}]
routing: {clarify_below: 0.4}
phrases: {handoff: One moment.}
";
    let settings = project(&[("stepwell.yaml", text)]).settings;
    let (agent, checker) = (settings.agent_model.unwrap(), settings.checker_model.unwrap());
    assert_eq!((agent.provider, agent.profile), (Some(Provider::Ollama), Some(Profile::Small)));
    assert_eq!(agent.fallback.unwrap().provider, Some(Provider::Embedded));
    assert_eq!((checker.provider, checker.prompts.checklist.as_deref()), (None, Some("Be strict.")));
    assert_eq!(
        (settings.guidance[0].text.as_str(), settings.guidance[1].audience.is_some()),
        ("Mention ${PRICE}.", true)
    );
    assert_eq!((settings.timezone.iana_name(), settings.clarify_below), (Some("Asia/Tokyo"), 0.4));
    assert_eq!(settings.phrases["handoff"], "One moment.");
}

#[test]
fn broken_settings() {
    let cases = [
        ("timezone: Asia/Tokio", "Asia/Tokio", "Did you mean `Asia/Tokyo`?"),
        ("currency: $", "$", "three letters"),
        ("models: {agent: {provider: opnai}}", "opnai", "Did you mean `openai`?"),
        ("models: {agent: {model: m}}", "agent", "`provider` is missing"),
        ("models: {agent: {provider: openai, api_key: '${KEY'}}", "'${KEY'", "closing brace"),
        ("routing: {clarify_below: 60}", "60", "from 0 to 1"),
        ("phrases: {hand_of: Bye.}", "hand_of", "Did you mean `handoff`?"),
        ("phrases: {about_to: Fine.}", "Fine.", "leaves out `{action}`"),
        ("guidance: [{text: Hi., audience: gold}]", "gold", "no audience"),
    ];
    for (text, underlined, words) in cases {
        assert_error("stepwell.yaml", text, underlined, words);
    }
}

#[test]
fn a_tool_is_read() {
    let text = "
extend:
  parameters:
    pass: {type: string, identifier: true, display: 'pass {{ args.pass }}'}
    days: {type: integer, optional: true}
  http: {method: put, url: 'https://hire.example/passes/{pass}', headers: {Authorization: 'Bearer ${KEY}'}}
  limit:
    days: [7, {max: 30.5, above: approval, per: '{{ customer.id }}', within: 30d}]
    calls: 2
  gates:
    known: {completed: check-rider, on_fail: escalate}
    polite: the rider asked politely
  confirm: true
  approval: {rule: args.days > 3}
  succeeds_when: result.state == 'ok'
  completes_on: {event: pass.extended, timeout: 1h}
";
    let project = project(&[("tools.yaml", text)]);
    let tool = &project.tools["extend"];
    assert!(tool.writes && matches!(&tool.runner, Runner::Http(http) if http.method == "PUT"));
    assert!(tool.parameters["pass"].identifier && tool.parameters["days"].optional);
    assert_eq!(tool.parameters["pass"].schema(), &json!({"type": "string"}));
    let limits: Vec<_> = tool
        .limits
        .iter()
        .map(|limit| (limit.parameter.as_deref(), limit.max.to_string(), limit.approval_above))
        .collect();
    assert_eq!(
        limits,
        [(Some("days"), "7".into(), false), (Some("days"), "30.5".into(), true), (None, "2".into(), false)]
    );
    assert!(tool.gates[0].escalates && matches!(tool.gates[1].test, GateTest::Holds(Predicate::Language(_))));
    assert!(matches!((&tool.confirm, &tool.approval), (Some(Confirm::Plain), Some(Approval::When(_)))));
    assert!(tool.succeeds_when.is_some() && tool.completes_on.is_some());
}

#[test]
fn broken_tools() {
    let cases = [
        ("description: Nothing.", "t", "`http`, `mcp` or `python` is missing"),
        ("mcp: {command: x}", "mcp", "`stepwell import mcp`"),
        ("parameters: {}, mcp: {command: node x.js}", "node x.js", "the program alone"),
        ("parameters: {}, mcp: {command: x, headers: {A: b}}", "headers", "means nothing beside"),
        ("parameters: {}, mcp: {command: x, env: {A-B: c}}", "A-B", "environment variable"),
        ("parameters: {}, mcp: {url: 'http://a/{id}'}", "{id}", "Nothing but"),
        ("python: 1, anytime: true", "anytime", "this one writes"),
        ("htpp: {url: 'https://a'}", "htpp", "Did you mean `http`?"),
        ("http: {url: 'https://a/{id}'}, paramters: [id]", "paramters", "Did you mean `parameters`?"),
        ("http: {url: a.example/x}", "a.example/x", "does not begin"),
        ("http: {url: 'https://a/{idd}'}, parameters: [id]", "{idd}", "Did you mean `id`?"),
        ("http: {url: 'https://{id}.a/x'}, parameters: [id]", "{id}", "part of the host"),
        ("http: {url: '${URL}{id}'}, parameters: [id]", "{id}", "part of the host"),
        ("http: {method: POST, url: 'https://a'}, anytime: true", "anytime", "only for a tool that reads"),
        ("http: {url: 'https://a'}, limit: {calls: -1}", "-1", "zero or more"),
        ("http: {url: 'https://a'}, limit: {calls: {max: 1, within: soon}}", "soon", "length of time"),
        ("http: {url: 'https://a'}, gates: {g: {message: No.}}", "g", "is missing"),
        ("http: {url: 'https://a'}, parameters: {a: {required: true}}", "required", "`optional: true`"),
        ("http: {url: 'https://a'}, parameters: {a: {minimum: low}}", "{minimum: low}", "valid JSON Schema"),
    ];
    for (fields, underlined, words) in cases {
        assert_error("tools.yaml", &format!("t: {{{fields}}}"), underlined, words);
    }
}

#[test]
fn a_problem_is_shown_with_its_place() {
    let sources = sources(&[(PLAIN, "Trigger: é\r\n1. Sé @find_rid.\r\n")]);
    let diagnostics = compile(&sources).diagnostics;
    let expected = "\
error: There is no tool named `find_rid`.
 --> procedures/p.md:2:7
  |
2 | 1. Sé @find_rid.
  |       ^^^^^^^^^
  |
fix: Did you mean `find_ride`?

";
    assert_eq!(render(&diagnostics, &sources, false), expected);
    let as_json = json!({
        "severity": "error", "file": PLAIN, "line": 2, "column": 7,
        "message": "There is no tool named `find_rid`.", "fix": "Did you mean `find_ride`?",
    });
    assert_eq!(diagnostics[0].to_json(&sources), as_json);
}
