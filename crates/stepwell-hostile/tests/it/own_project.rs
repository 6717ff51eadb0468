use std::{fs, path::Path};

use stepwell_engine::{Check, Library};
use stepwell_hostile::{Guarantee, Options, attack, attack_generated};
use stepwell_lang::{Report, Sources, yaml};

const OPTIONS: Options = Options { seed: 1, conversations: 100 };

const TOOLS: &str = r#"
find_ticket:
  description: Find a ticket.
  parameters: {ticket_id: {type: string}}
  http: {method: GET, url: "https://rail.example/tickets"}
repay:
  description: Repay a fare.
  parameters: {ticket_id: {type: string}, amount: {type: number}}
  http: {method: POST, url: "https://rail.example/repayments"}
  gates: {fare: {rule: args.amount <= results.find_ticket.fare.price}}
  confirm: true
"#;

const FLOW: &str = r#"
trigger: a train was late
procedure:
  main:
    - Find the ticket with @find_ticket.
    - checkpoint: {gate: {rule: results.find_ticket.state == "used" && customer.points > 5}}
    - checkpoint: {gate: {rule: days_since(results.find_ticket.travelled) < 30}}
    - Make it good with @repay.
"#;

fn rail() -> Sources {
    [("tools.yaml", TOOLS), ("procedures/delay.yaml", FLOW)].map(|(path, text)| (path.into(), text.into())).into()
}

fn read(folder: &str) -> Sources {
    let files = ["", "procedures/", "agents/", "knowledge/", "tests/"].into_iter().flat_map(|within| {
        let entries = fs::read_dir(Path::new(folder).join(within)).into_iter().flatten().flatten();
        entries.filter_map(move |entry| {
            Some((format!("{within}{}", entry.file_name().display()), fs::read_to_string(entry.path()).ok()?))
        })
    });
    files.collect()
}

#[test]
fn results_are_made_up_from_what_the_rules_read() {
    let report = attack(&rail(), OPTIONS);
    assert!(report.passed() && report.writes["repay"] > 0, "{report}");
}

#[test]
fn written_projects_hold_and_reach_their_writes() {
    let (examples, lab) = ("../../examples", "../stepwell-lab/tests/projects");
    for (within, folder) in [(examples, "billing"), (examples, "shop"), (lab, "rental"), (lab, "desk")] {
        let report = attack(&read(&format!("{within}/{folder}")), OPTIONS);
        assert!(report.passed() && report.writes.values().all(|count| *count > 0), "{folder}: {report}");
    }
}

#[test]
fn a_project_with_errors_is_not_attacked() {
    let mut sources = rail();
    sources.remove("tools.yaml");
    let report = attack(&sources, OPTIONS);
    assert!(!report.passed() && report.to_string().contains("find_ticket"), "{report}");
}

#[test]
fn a_failure_is_printed_as_a_short_scenario() {
    let library = Library { disabled_check: Some(Check::Origin), ..Library::default() };
    let report = attack_generated(Options { seed: 1, conversations: 25 }, library);
    let failure = report.failures.iter().find(|it| it.breach.guarantee == Guarantee::Identifiers).unwrap();
    let source = Report::new("tests/failure.yaml", &failure.scenario);
    let scenario = yaml::parse(&source).unwrap().root().to_json();
    let turns = scenario[0]["turns"].as_array().unwrap();
    assert!(turns.len() <= 3 && turns.iter().any(|turn| turn["model"].is_array()), "{}", failure.scenario);
}
