//! A bicycle-hire project to put files into, and ways to look at what they compile to.

use stepwell_lang::{rules::display, *};

pub const SETTINGS: &str = "\
audiences: {member: customer.plan == 'member'}
components:
  dock-map: {description: Docks nearby, parameters: {radius: number}}
";

pub const TOOLS: &str = "\
find_ride:
  parameters: {ride_id: string}
  http: {method: GET, url: '${HIRE_URL}/rides/{ride_id}'}
credit_ride:
  parameters: {ride_id: string, amount: number}
  http: {method: POST, url: '${HIRE_URL}/credits'}
  limit: {amount: 5000}
send_mechanic:
  parameters:
    urgency_level: {type: string, enum: [routine, same_day]}
    bikes: {type: integer, optional: true}
    bring_lock: {type: boolean, optional: true}
  http: {method: POST, url: '${HIRE_URL}/jobs'}
";

pub const YAML: &str = "procedures/p.yaml";
pub const PLAIN: &str = "procedures/p.md";
pub const AGENT: &str = "agents/main.prompt";

pub fn sources(files: &[(&str, &str)]) -> Sources {
    let rider = "name: Check the rider\nprocedure: [{do: Ask who they are., collect: [rider]}]";
    let base = [("stepwell.yaml", SETTINGS), ("tools.yaml", TOOLS), ("procedures/check-rider.yaml", rider)];
    base.iter().chain(files).map(|(path, text)| ((*path).to_owned(), (*text).to_owned())).collect()
}

pub fn project(files: &[(&str, &str)]) -> Project {
    let sources = sources(files);
    let compiled = compile(&sources);
    assert!(!compiled.has_errors(), "{}", render(&compiled.diagnostics, &sources, false));
    compiled.project
}

/// A YAML flow whose `main` is these steps.
pub fn main_of(steps: &str) -> String {
    steps.lines().fold("procedure:\n  main:\n".to_owned(), |flow, line| flow + "    " + line + "\n")
}

/// Asserts the problems of one severity: what each underlines, and a part of its message or fix.
#[track_caller]
pub fn assert_problems(severity: Severity, files: &[(&str, &str)], expected: &[(&str, &str)]) {
    let sources = sources(files);
    let diagnostics = compile(&sources).diagnostics;
    let shown = render(&diagnostics, &sources, false);
    let found: Vec<_> = diagnostics.iter().filter(|found| found.severity <= severity).collect();
    assert_eq!(found.len(), expected.len(), "{files:?}\n{shown}");
    for (found, (underlined, words)) in found.into_iter().zip(expected) {
        assert_eq!(found.severity, severity, "{shown}");
        assert_eq!(&sources[&found.file][found.span.clone()], *underlined, "{shown}");
        let said = format!("{} {}", found.message, found.fix.as_ref().expect("every problem has a fix"));
        assert!(said.contains(words), "wanted {words:?} in\n{shown}");
    }
}

#[track_caller]
pub fn assert_error(path: &str, text: &str, underlined: &str, words: &str) {
    assert_problems(Severity::Error, &[(path, text)], &[(underlined, words)]);
}

/// The flow `p` in this file, a line for each step.
pub fn graph(path: &str, text: &str) -> Vec<String> {
    graph_of(&project(&[(path, text)]).procedures["p"])
}

pub fn graph_of(procedure: &Procedure) -> Vec<String> {
    let line = |step: &Step| {
        let exits: Vec<String> = step.exits().into_iter().map(place).collect();
        format!("{} {} > {}", step.id, kind(&step.kind), exits.join(" ")).trim_end_matches(" > ").to_owned()
    };
    procedure.steps.values().map(line).collect()
}

fn place(next: &Next) -> String {
    match next {
        Next::Step(id) => id.to_string(),
        Next::NextItem(id) => format!("next({id})"),
        Next::Finish(ending) => format!("{ending:?}"),
    }
}

fn predicate(predicate: &Predicate) -> String {
    let kind = match predicate {
        Predicate::Rule(_) => "rule",
        Predicate::Audience { .. } => "audience",
        Predicate::Code(_) => "code",
        Predicate::Language(_) => "language",
    };
    format!("{kind}({predicate})")
}

fn marks(marks: &[(bool, &str)]) -> String {
    marks.iter().filter(|(is_set, _)| *is_set).map(|(_, mark)| format!(" +{mark}")).collect()
}

fn kind(kind: &StepKind) -> String {
    match kind {
        StepKind::Work(work) => self::work(work),
        StepKind::Say { text, choices } => {
            format!("say({}){}", display(text.source()), " +choice".repeat(choices.len()))
        }
        StepKind::Show { component, with } => format!("show({component}){}", fixed(with)),
        StepKind::Note(text) => format!("note({})", display(text.source())),
        StepKind::Set(values) => values.iter().fold("set".to_owned(), |line, (name, value)| match value {
            Assigned::Value(value) => format!("{line} {name}={}", value.source()),
            Assigned::Code(code) => format!("{line} {name}=code({})", code.source()),
        }),
        StepKind::Checkpoint(Checkpoint { customer, staff, text, timeout }) => {
            let set =
                [(*customer, "customer"), (*staff, "staff"), (text.is_some(), "text"), (timeout.is_some(), "timeout")];
            format!("checkpoint{}", marks(&set))
        }
        StepKind::Gate(gate) => {
            let test = match &gate.test {
                GateTest::Holds(holds) => predicate(holds),
                GateTest::Completed(id) => format!("completed({id})"),
            };
            format!("gate {test}{}", marks(&[(gate.message.is_some(), "message"), (gate.escalates, "escalates")]))
        }
        StepKind::WaitForMessage { timeout } => format!("wait{}", marks(&[(timeout.is_some(), "timeout")])),
        StepKind::WaitForEvent(awaited) => {
            format!("wait({}){}", awaited.event, marks(&[(awaited.timeout.is_some(), "timeout")]))
        }
        StepKind::Decide(arms) => {
            arms.iter().fold("if".to_owned(), |line, arm| format!("{line} {}", predicate(&arm.when)))
        }
        StepKind::ForEach { items, name, .. } => format!("for {name} in {}", items.source()),
        StepKind::Run(id) => format!("run({id})"),
        StepKind::Switch(id) => format!("switch({id})"),
        StepKind::Jump => "jump".into(),
        StepKind::Escalate(Escalation { team, meanwhile, after_other_requests, .. }) => {
            let set = [(meanwhile.is_some(), "meanwhile"), (*after_other_requests, "later")];
            format!("escalate({}){}", team.as_deref().unwrap_or_default(), marks(&set))
        }
        StepKind::Prompt(prompt) => {
            prompt.all_tools().iter().fold("prompt".to_owned(), |line, tool| format!("{line} {}", tool.name))
        }
    }
}

fn fixed(with: &Fixed) -> String {
    with.iter().map(|(name, value)| format!(" {name}={}", value.source())).collect()
}

fn work(work: &Work) -> String {
    let mut line = if work.automatic { "call".to_owned() } else { format!("do({})", work.text.replace('\n', " / ")) };
    for used in &work.tools {
        let label = used.label.as_ref().map(|label| format!("{label}:")).unwrap_or_default();
        line += &format!(" [{label}{}{}", used.tool, fixed(&used.with));
        for limit in &used.limits {
            let counted = limit.parameter.as_deref().unwrap_or("calls");
            line += &format!(" {counted}<={}{}", limit.max.normalize(), marks(&[(limit.approval_above, "approval")]));
        }
        line += "]";
    }
    line.extend(work.collect.iter().map(|(name, parameter)| format!(" {name}:{}", parameter.schema())));
    line + &marks(&[(work.awaits_reply, "awaits"), (work.many, "many"), (work.lasting, "lasting")])
}
