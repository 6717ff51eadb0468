//! Conversations saved as scenarios, JSONL and CSV.

use futures_util::TryStreamExt;
use serde_json::{Value, json};
use stepwell_engine::{Event, Record};
use stepwell_lab::{
    Ending, Selection,
    export::{Format, export, to_scenario},
};
use stepwell_runtime::Release;
use stepwell_store::Store;

use crate::{
    recording::{keep, record},
    support::{files, own_scenarios, play, projects, release, scenarios},
};

fn talk(trace: &[Record]) -> Vec<&Event> {
    let is_talk =
        |event: &&Event| matches!(event, Event::Replied { .. } | Event::StepOpened { .. } | Event::CustomerSaid(_));
    trace.iter().map(|record| &record.event).filter(is_talk).collect()
}

/// The saved scenario passes, and is the same conversation.
async fn repeats(release: &Release, trace: &[Record]) -> Vec<Record> {
    let saved = to_scenario(trace);
    let report = play(release, "saved.yaml", &saved).await.remove(0);
    assert!(report.passed, "{report}\n{saved}");
    assert_eq!(Ending::of(&report.trace), Ending::of(trace), "{saved}");
    assert_eq!(talk(&report.trace).len(), talk(trace).len(), "{saved}");
    report.trace
}

#[tokio::test]
async fn every_conversation_of_every_project_can_be_saved() {
    for files in projects() {
        let release = release(&files);
        for (scenario, per_answer) in own_scenarios(&files).iter().zip([usize::MAX, 1, 2].into_iter().cycle()) {
            repeats(&release, &record(&release, scenario, per_answer).await).await;
        }
    }
}

#[tokio::test]
async fn any_text_and_any_result_comes_back_as_it_was() {
    let release = release(&files("tests/projects/rental"));
    let text = "tools: {opening_hours: {returns: 1}}\nturns: [{customer: x, model: [call: opening_hours]}]";
    let long = "k ".repeat(700);
    for odd in [
        "null",
        "007",
        "1e3",
        "a: b #c",
        "{{ x }}",
        "“q”",
        "\r\n\t\"\\",
        "\u{0}\u{7f}\u{85}\u{2028}\u{feff}😀",
        "",
        "<<",
        &long,
    ] {
        let mut scenario = scenarios("odd.yaml", text).remove(0);
        let result = json!({odd: [odd, 0.1, -1e21, u64::MAX, null, {}, [[]]], "inner": {odd: odd}});
        scenario.tools.insert("opening_hours".into(), vec![stepwell_engine::ToolOutcome::Returned(result.clone())]);
        let message = stepwell_engine::Message { text: odd.to_owned(), ..Default::default() };
        scenario.turns[0].action = stepwell_lab::scenario::Action::Customer(message);
        let trace = record(&release, &scenario, 1).await;
        let again = repeats(&release, &trace).await;
        assert_eq!(talk(&again), talk(&trace));
        let is_result =
            |record: &Record| matches!(&record.event, Event::CallFinished { result: it, .. } if **it == result);
        assert!(again.iter().any(is_result), "{odd:?}");
    }
}

#[tokio::test]
async fn dropped_moves_opinions_extracted_values_and_failures_are_saved() {
    let planned = "
now: 2027-03-10T10:00:00Z
tools: {find_booking: [not_found: true, returns: {id: B-1, price: 60, ended: 2027-03-08}]}
turns:
  - customer: B-9 broke
    answers:
      - moves: [start: faulty-bike, {call: find_booking, args: {booking_id: B-9}}, say: Never sent.]
      - moves: [say: Which booking?]
  - advance: 2h
  - customer: B-1, and I fell
    answers:
      - moves: [{call: find_booking, args: {booking_id: B-1}}, {say: What went wrong?, at: faulty-bike/ask}]
    verdicts: {the customer was injured: true}
    expect: {team: safety, reply_lacks: [went wrong]}
  - close: true
    expect: {status: closed}
  - customer: Hello
    answers: [fails: It is down.]
    expect: {status: escalated}";
    let extracted = "turns: [{customer: A room please, answers: [moves: [say: Gladly.]], extracts: {wish: room}, expect: {vars: {wish: room}}}]";
    for (project, text) in [("rental", planned), ("desk", extracted)] {
        let release = release(&files(&format!("tests/projects/{project}")));
        let report = play(&release, "one.yaml", text).await.remove(0);
        assert!(report.passed, "{report}");
        assert_eq!(repeats(&release, &report.trace).await.len(), report.trace.len());
    }
}

#[tokio::test]
async fn a_saved_scenario_fails_when_the_procedure_changes() {
    let mut files = files("../../examples/shop");
    let refund = own_scenarios(&files).into_iter().find(|it| it.name.starts_with("a recent order")).unwrap();
    let saved = to_scenario(&record(&release(&files), &refund, usize::MAX).await);
    files.insert("tools.yaml".into(), files["tools.yaml"].replace("max: 400", "max: 40"));
    assert!(!play(&release(&files), "saved.yaml", &saved).await[0].passed);
}

#[tokio::test]
async fn files_hold_the_selection_and_no_formula() {
    let (release, store) = (release(&files("tests/projects/rental")), Store::in_memory().unwrap());
    for (id, channel, day) in [("old", "web", 1), ("-1+1", " =HYPERLINK(\"x\")", 2), ("@new", "web", 3)] {
        let text = format!("{{now: 2027-03-0{day}T10:00:00Z, channel: '{channel}', turns: [customer: 'Hi, \"you\"']}}");
        keep(&store, &release, id, &record(&release, &scenarios("one.yaml", &text)[0], 1).await).await;
    }
    let pieces = |selection, format| export(store.clone(), selection, format).try_collect::<Vec<String>>();
    let since = Selection { since: "2027-03-02T00:00:00Z".parse().ok(), ..Selection::default() };
    let rows = pieces(since, Format::Csv).await.unwrap();
    assert_eq!(rows.len(), 3);
    assert!(rows[0].starts_with(r#""id","began""#) && rows[1].starts_with(r#""'@new","#), "{rows:?}");
    assert!(rows[2].starts_with(r#""'-1+1","#) && rows[2].contains(r#","' =HYPERLINK(""x"")","#), "{rows:?}");
    assert!(rows[2].contains(r#""Customer: Hi, ""you"""#), "{rows:?}");

    let lines = pieces(Selection { limit: Some(1), ..Selection::default() }, Format::Jsonl).await.unwrap();
    let line: Value = serde_json::from_str(&lines.concat()).unwrap();
    assert_eq!((&line["id"], &line["events"][0]["type"]), (&json!("@new"), &json!("opened")));
    let all = pieces(Selection::default(), Format::Scenario).await.unwrap().concat();
    assert_eq!(scenarios("all.yaml", &all).len(), 3);
    let missing = pieces(Selection { ids: vec!["nobody".into()], ..Selection::default() }, Format::Jsonl).await;
    assert_eq!(missing.unwrap_err().to_string(), "There is no conversation nobody.");
}
