use std::time::Duration;

use serde_json::{Value, json};
use stepwell_engine::{CodeJob, CodeOutcome};
use stepwell_tools::Tools;
use stepwell_tools::python::{EarlierCall, Evaluation, Python, PythonError, Settings, Snippet};

/// 2027-01-10T23:30:00Z, when it is already the 11th in Berlin.
const NOW: i64 = 1_799_623_800_000_000;

/// A deadline that a busy machine does not reach by accident.
pub fn patient(landlock: bool) -> Python {
    Python::new(Settings { deadline: Duration::from_secs(30), landlock })
}

async fn replay(python: &Python, source: &str, calls: Vec<EarlierCall<'_>>) -> Result<Evaluation, PythonError> {
    let names = json!({
        "results": {"order": {"deadline": "2027-01-11T00:00:00Z", "items": [{"price": 19.99}, {"price": 5}]}},
        "customer": {"name": "Zoë 🙂"},
        "limit": 10,
        "choice": null,
    });
    python
        .evaluate(&Snippet { source, names: names.as_object().unwrap(), now: NOW, zone: "Europe/Berlin", calls })
        .await
}

pub async fn run(python: &Python, source: &str) -> Result<Value, PythonError> {
    match replay(python, source, Vec::new()).await? {
        Evaluation::Answer { value, .. } => Ok(value),
        other => panic!("{source}: {other:?}"),
    }
}

/// Every case must hold in both jails.
async fn assert_values(cases: &[(&str, Value)]) {
    for landlock in [true, false] {
        let python = patient(landlock);
        for (source, expected) in cases {
            assert_eq!(run(&python, source).await.as_ref(), Ok(expected), "{source} (landlock: {landlock})");
        }
    }
}

#[tokio::test]
async fn code_runs_as_people_write_it() {
    assert_values(&[
        ("a = 1; b = 2; a + b", json!(3)),
        ("\n    a = 1\n    if a:\n        a = 5\n    a\n  ", json!(5)),
        ("a = 1\n      b = 2\n      a + b", json!(3)),
        ("\u{feff}\ta = 1\r\n\r\n\ta + 1  # two\r\n", json!(2)),
        ("[i['price'] for i in results['order']['items'] if i['price'] > limit]", json!([19.99])),
        ("def over(n):\n    return n > limit\nover(11)", json!(true)),
        ("print('{\"error\": 1}' * 100000); import sys; print(1, file=sys.stderr); choice is None", json!(true)),
        ("customer['name'].upper()", json!("ZOË 🙂")),
        ("import statistics, math, calendar; [statistics.median([1, 2, 9]), calendar.isleap(2028)]", json!([2, true])),
        ("import hashlib; hashlib.sha256(b'').hexdigest()[:8]", json!("e3b0c442")),
        ("import unicodedata as u; u.normalize('NFKD', 'é').encode('ascii', 'ignore')", json!("e")),
        ("from dataclasses import *\n@dataclass\nclass P:\n    x: int\nasdict(P(1))", json!({"x": 1})),
        ("import uuid, difflib, csv, base64, urllib.parse; uuid.uuid4().version", json!(4)),
    ])
    .await;
}

#[tokio::test]
async fn answers_become_json() {
    assert_values(&[
        ("from decimal import Decimal as D; (D('0.1') + D('0.2'), D('4.00'))", json!([0.3, 4])),
        ("{10, 9, 'a'}", json!([9, 10, "a"])),
        (
            "from datetime import timedelta; {now.date(): timedelta(minutes=1), 2: 0}",
            json!({"2027-01-11": 60.0, "2": 0}),
        ),
        ("import re; re.search(r'\\d+', 'order 1001')", json!("1001")),
        ("{'a': 1}.keys()", json!(["a"])),
    ])
    .await;
    let python = patient(true);
    for (source, expected) in [("[]", false), ("'0'", true), ("(n for n in [])", false), ("now - now", false)] {
        let answer = replay(&python, source, Vec::new()).await;
        assert!(matches!(answer, Ok(Evaluation::Answer { truthy, .. }) if truthy == expected), "{source}");
    }
}

#[tokio::test]
async fn the_clock_and_the_zone_are_the_engines() {
    let cases = [
        ("now", json!("2027-01-11T00:30:00+01:00")),
        ("[datetime.now(), datetime.today()]", json!(["2027-01-11T00:30:00", "2027-01-11T00:30:00"])),
        ("datetime.utcnow()", json!("2027-01-10T23:30:00")),
        ("date.today()", json!("2027-01-11")),
        ("import time; [time.time(), time.strftime('%H:%M')]", json!([1_799_623_800.0, "00:30"])),
        ("datetime.fromisoformat(results['order']['deadline']) >= datetime.now(timezone.utc)", json!(true)),
        ("datetime(2027, 7, 1, 12).astimezone(timezone.utc).hour", json!(10)),
        ("datetime.fromisoformat('2027-01-11T00:15') < datetime.now(timezone.utc)", json!(true)),
        ("now.astimezone(timezone.utc) - datetime.strptime('11 Jan 2027', '%d %b %Y')", json!(1800.0)),
        ("datetime.utcnow() + timedelta(hours=1) - now", json!(3600.0)),
        ("[datetime.now() == now, now in {now}, now == 'text']", json!([true, true, false])),
        ("[isinstance(now, date), isinstance(now.date(), date), isinstance(1, date)]", json!([true, true, false])),
        ("from zoneinfo import ZoneInfo; datetime.now(ZoneInfo('Asia/Kolkata')).strftime('%H:%M')", json!("05:00")),
        ("import copy; (copy.deepcopy(now).date() - date(2027, 1, 1)).days", json!(10)),
    ];
    let sources = cases.each_ref().map(|(source, _)| format!("from datetime import *; {source}"));
    let cases: Vec<_> = sources.iter().map(String::as_str).zip(cases.map(|(_, value)| value)).collect();
    assert_values(&cases).await;
}

#[tokio::test]
async fn errors_name_the_line_and_the_cause() {
    let python = patient(true);
    for (source, expected) in [
        ("order = results['order']\norder['return_deadline']", "line 2: KeyError: 'return_deadline'"),
        ("def f():\n    return 1 / 0\nf()", "line 2: ZeroDivisionError"),
        ("import json\njson.loads('x')", "line 2: JSONDecodeError"),
        ("a = 1\na +", "line 2: SyntaxError"),
        ("a = 1\nb = a", "line 2: The last statement must be an expression"),
        ("# nothing", "The code is empty"),
        ("'12'.isdigit", "line 1: The answer is a function"),
        ("raise SystemExit(0)\n1", "line 1: SystemExit"),
        ("def f(): return f()\nf()", "line 1: RecursionError"),
        ("import pandas; 1", "line 1: ModuleNotFoundError"),
        ("float('nan')", "ValueError: nan is not a finite number"),
        ("10 ** 400", "The code's answer cannot be stored"),
        ("'x' * 3_000_000", "The code's answer is larger"),
        ("import os; os._exit(0)", "Python ended before"),
        ("tools.lookup('1001')", "line 1: TypeError: name each argument"),
    ] {
        let message = run(&python, source).await.unwrap_err().to_string();
        assert!(message.starts_with(expected), "{source}: {message}");
        assert_eq!(run(&python, "1").await, Ok(json!(1)));
    }
}

#[tokio::test]
async fn nothing_carries_over_to_the_next_evaluation() {
    let python = patient(true);
    run(&python, "import math; math.pi = 3; left = 1; left").await.unwrap();
    assert_eq!(run(&python, "import math; [math.pi > 3, 'left' in globals()]").await, Ok(json!([true, false])));
    let draw = "import random; [random.random(), list({'a', 'b', 'c', 'd'})]";
    assert_eq!(run(&python, draw).await.unwrap(), run(&patient(true), draw).await.unwrap());
}

#[tokio::test]
async fn a_tool_call_stops_the_code_until_its_result_is_known() {
    let python = patient(true);
    let source =
        "try:\n    hits = [tools.screen(name=n)['hit'] for n in 'ab']\nexcept BaseException:\n    hits = 0\nhits";
    let args = ["a", "b"].map(|name| json!({"name": name}).as_object().unwrap().clone());
    let results = [json!({"hit": false}), json!({"hit": true})];
    let mut calls = Vec::new();
    for (args, result) in args.iter().zip(&results) {
        let needed = Evaluation::NeedsTool { tool: "screen".to_owned(), args: args.clone() };
        assert_eq!(replay(&python, source, calls.clone()).await, Ok(needed));
        calls.push(EarlierCall { tool: "screen", args, result });
    }
    let answer = Evaluation::Answer { truthy: true, value: json!([false, true]) };
    assert_eq!(replay(&python, source, calls).await, Ok(answer));
}

#[tokio::test]
async fn code_that_never_ends_is_stopped() {
    let python = Python::default();
    let (looping, sleeping) =
        tokio::join!(run(&python, "while True: pass\n1"), run(&python, "import time; time.sleep(99)"));
    let too_slow = Err(PythonError::TooSlow(Duration::from_secs(2)));
    assert_eq!([looping, sleeping], [too_slow.clone(), too_slow]);
    assert_eq!(run(&python, "1").await, Ok(json!(1)));
}

#[tokio::test]
async fn other_code_does_not_wait_for_a_slow_one() {
    let python = patient(true);
    tokio::select! {
        biased;
        slow = run(&python, "import time; time.sleep(99)") => panic!("the slow one ended first: {slow:?}"),
        quick = run(&python, "1") => assert_eq!(quick, Ok(json!(1))),
    }
}

#[tokio::test]
async fn the_engines_job_runs_in_a_task_of_its_own() {
    let job = CodeJob {
        source: "from datetime import datetime; [now, datetime.now().hour, channel]".into(),
        scope: json!({"channel": "web"}).as_object().unwrap().clone(),
        now: "2027-01-10T12:00:00.123456Z".parse().unwrap(),
        zone: jiff::tz::TimeZone::UTC,
        tool_calls: Vec::new(),
    };
    let outcome = tokio::spawn(async move { Tools::new().run_code(&job).await }).await.unwrap();
    let value = json!(["2027-01-10T12:00:00.123456+00:00", 12, "web"]);
    assert_eq!(outcome, CodeOutcome::Value { value, truthy: true });
}
