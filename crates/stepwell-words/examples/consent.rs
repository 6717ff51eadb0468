//! Measures `read_consent` on public data; `docs/consent.md` says where to get it.
//!
//! `cargo run -p stepwell-words --example consent -- DATA [--misses]`, where `--misses` also lists the misread replies
//! of the half that the rules are developed on.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::path::{Path, PathBuf};

use serde_json::Value;
use stepwell_words::{Consent, occurs, read_consent};

const GENERIC: &str = "I'll refund $50.00 for order 1001. Shall I go ahead?";
/// A yes of more words than this is a long one.
const SHORT: usize = 4;

type Outcome<T> = Result<T, Box<dyn Error>>;

struct Case {
    group: String,
    /// Odd lines are held out.
    line: usize,
    reply: String,
    draft: String,
    is_yes: bool,
}

fn main() -> Outcome<()> {
    let data = PathBuf::from(std::env::args().nth(1).ok_or("Name the folder that holds the data sets.")?);
    let mut cases = Vec::new();
    for file in ["confirm", "offer"] {
        cases.extend(sgd(&data.join(format!("sgd-confirmations/dev/{file}.jsonl")), file)?);
    }
    for file in ["airline-v1", "airline", "retail"] {
        cases.extend(tau2(&data.join(format!("tau2-conversations/dev/{file}.jsonl")))?);
    }
    report(&cases);
    if std::env::args().any(|arg| arg == "--misses") {
        for case in cases.iter().filter(|case| case.line % 2 == 0 && accepts(&case.reply, &case.draft) != case.is_yes) {
            println!("{}: {:?}", case.group, case.reply);
        }
    }
    Ok(())
}

fn report(cases: &[Case]) {
    println!("| Replies | Developed on | Held out | Held out, generic question |\n|---|---|---|---|");
    let mut groups: BTreeMap<&str, Vec<&Case>> = BTreeMap::new();
    for case in cases {
        groups.entry(&case.group).or_default().push(case);
    }
    for (group, cases) in groups {
        let share = |half: usize, question: Option<&str>| {
            let half = cases.iter().filter(|case| case.line % 2 == half);
            let accepted = half.clone().filter(|case| accepts(&case.reply, question.unwrap_or(&case.draft))).count();
            let all = half.count();
            format!("{:.1}% ({accepted}/{all})", 100.0 * accepted as f64 / all as f64)
        };
        println!("| {group} | {} | {} | {} |", share(0, None), share(1, None), share(1, Some(GENERIC)));
    }
}

fn accepts(reply: &str, draft: &str) -> bool {
    matches!(read_consent(reply, draft), Consent::PlainYes | Consent::ClearYes)
}

fn sgd(path: &Path, file: &str) -> Outcome<Vec<Case>> {
    let case = |(line, row): (usize, &Value)| {
        let label = text(&row["label"]);
        let is_yes = matches!(label, "yes" | "yes_and_asks");
        let group = if is_yes { format!("SGD {file}, yes") } else { format!("SGD, {label}") };
        let draft = format!("{}\n{}", text(&row["question"]), row["proposed"]);
        Case { group, line, reply: text(&row["reply"]).to_owned(), draft, is_yes }
    };
    Ok(rows(path)?.iter().enumerate().map(case).collect())
}

/// The last customer message before a correct write, if it is long and has the word "yes". The draft is the agent's
/// message before it, and the arguments of the calls that follow it.
fn tau2(path: &Path) -> Outcome<Vec<Case>> {
    let mut cases = Vec::new();
    for (line, conversation) in rows(path)?.iter().enumerate() {
        let messages = list(&conversation["messages"]);
        let last_reply = |write: &Value| {
            let before = messages.get(..usize::try_from(write["message_index"].as_u64()?).ok()?)?;
            before.iter().rposition(|message| message["role"] == "user")
        };
        let correct = list(&conversation["writes"]).iter().filter(|w| w["executed"] == true && w["in_gold"] == true);
        for at in correct.filter_map(last_reply).collect::<BTreeSet<_>>() {
            let reply = text(&messages[at]["content"]).to_owned();
            if reply.split_whitespace().count() > SHORT && occurs("yes", &reply) {
                let draft = draft_around(messages, at);
                let case = |group: &str| Case {
                    group: group.to_owned(),
                    line,
                    reply: reply.clone(),
                    draft: draft.clone(),
                    is_yes: true,
                };
                cases.push(case("tau2, long yes"));
                if !["but", "if", "wait"].iter().any(|word| occurs(word, &reply)) {
                    cases.push(case("tau2, long yes without but, if or wait"));
                }
            }
        }
    }
    Ok(cases)
}

fn draft_around(messages: &[Value], reply: usize) -> String {
    // Some agents wrap their words in JSON, which leaves line breaks escaped.
    let question = messages[..reply].last().map_or("", |message| text(&message["content"])).replace("\\n", "\n");
    let turn = messages[reply + 1..].iter().take_while(|message| message["role"] != "user");
    let calls = turn.flat_map(|message| list(&message["tool_calls"]));
    calls.fold(question, |draft, call| draft + "\n" + text(&call["function"]["arguments"]))
}

fn rows(path: &Path) -> Outcome<Vec<Value>> {
    let lines = std::fs::read_to_string(path).map_err(|error| format!("Cannot read {}: {error}", path.display()))?;
    Ok(lines.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
