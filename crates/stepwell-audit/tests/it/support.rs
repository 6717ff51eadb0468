use jiff::tz::TimeZone;
use serde_json::{Value, json};
use stepwell_audit::{Auditor, Options, Transcript, Verdict, Write};
use stepwell_lang::{Sources, compile, render};

const TOOLS: &str = r#"
check_card: {parameters: [card], http: {url: "http://127.0.0.1:1/cards"}}
find_loan: {parameters: [loan_id], http: {url: "LOANS"}}
waive:
  parameters: {loan_id: string, amount: number}
  http: {method: POST, url: "LOANS"}
"#;

/// A library that waives late fees. `guards` go on its write, and `files` replace or join its own.
pub struct Desk {
    pub sources: Sources,
    pub options: Options,
}

impl Desk {
    pub fn new(guards: &str, files: &[(&str, &str)]) -> Self {
        let tools = format!("{TOOLS}  {}", guards.replace('\n', "\n  "));
        let own = [
            ("tools.yaml", tools.as_str()),
            ("procedures/verify.yaml", "{starts: never, once: true, procedure: [Use @check_card.]}"),
            ("procedures/fee.yaml", "procedure: [Use @find_loan., Use @waive.]"),
        ];
        let sources = own.iter().chain(files).map(|(path, text)| (path.to_string(), text.to_string())).collect();
        let now = "2027-03-10T12:00:00Z".parse().unwrap();
        Self { sources, options: Options { now, checker: None, look_up: false } }
    }

    pub async fn audit_at(mut self, url: &str, lines: &[Value]) -> Vec<Write> {
        self.sources.values_mut().for_each(|text| *text = text.replace("LOANS", url));
        let compiled = compile(&self.sources);
        assert!(!compiled.has_errors(), "{}", render(&compiled.diagnostics, &self.sources, false));
        let (auditor, mut writes) = (Auditor::new(&compiled.project, self.options).unwrap(), Vec::new());
        for (line, number) in lines.iter().zip(1..) {
            let transcript = Transcript::parse(number, line.to_string().as_bytes(), &TimeZone::UTC).unwrap().unwrap();
            writes.extend(auditor.audit(&transcript).await.unwrap());
        }
        writes
    }

    pub async fn audit(self, lines: &[Value]) -> Vec<Write> {
        self.audit_at("http://127.0.0.1:1/loans", lines).await
    }

    pub async fn verdicts(self, parts: &[Value]) -> String {
        brief(&self.audit(&[talk(parts)]).await)
    }
}

/// As in `allow, block limit.amount`.
pub fn brief(writes: &[Write]) -> String {
    let one = |write: &Write| {
        let verdict = match write.verdict {
            Verdict::Allow if write.needs_approval => "hold",
            Verdict::Allow => "allow",
            Verdict::Block => "block",
            Verdict::Unknown => "unknown",
        };
        format!("{verdict} {}", write.rule.as_deref().unwrap_or_default()).trim().to_owned()
    };
    writes.iter().map(one).collect::<Vec<_>>().join(", ")
}

pub fn talk(parts: &[Value]) -> Value {
    parts.iter().flat_map(|part| part.as_array().unwrap().clone()).collect()
}

pub fn said(role: &str, text: &str) -> Value {
    json!([{"role": role, "content": text}])
}

pub fn call(tool: &str, args: Value, result: Value) -> Value {
    let function = json!({"name": tool, "arguments": args.to_string()});
    let content = result.as_str().map_or(result.to_string(), str::to_owned);
    json!([
        {"role": "assistant", "content": null, "tool_calls": [{"id": "c", "function": function}]},
        {"role": "tool", "tool_call_id": "c", "content": content},
    ])
}

pub fn loan(id: &str, fee: u32) -> Value {
    call("find_loan", json!({"loan_id": id}), json!({"id": id, "fee": fee, "due": "2027-03-01"}))
}

pub fn waive(id: &str, amount: i32) -> Value {
    call("waive", json!({"loan_id": id, "amount": amount}), json!({"ok": true}))
}

pub fn refused(id: &str, amount: i32) -> Value {
    call("waive", json!({"loan_id": id, "amount": amount}), "Error: the till is closed".into())
}

pub fn card(holder: &str) -> Value {
    call("check_card", json!({"card": holder}), json!({"verified": holder != "nobody", "holder": holder}))
}
