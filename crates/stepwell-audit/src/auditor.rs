//! Shows a transcript to the engine, and fetches what its checks ask for.

use std::{collections::BTreeSet, sync::Arc};

use jiff::Timestamp;
use stepwell_engine::{
    Claim, Effect, Inquiry, Outcome, Permit, ToolOutcome,
    audit::{Assessment, Examination, Guards, Objection, Progress, Witness},
};
use stepwell_lang::{Project, Runner, Tool};
use stepwell_model::Model;
use stepwell_store::{Reservation, Store, StoreError};
use stepwell_tools::{
    Tools,
    http::{Http, HttpCall},
};

use crate::{
    Transcript, Write,
    transcript::{Entry, RecordedCall},
};

pub struct Options {
    /// The time of a conversation that gives none.
    pub now: Timestamp,
    /// Decides language conditions. Without it they are unknown.
    pub checker: Option<Arc<dyn Model>>,
    /// Code may make real reads where the transcript has no answer.
    pub look_up: bool,
}

/// Audits the conversations of one file, which share the limits that have a `per`.
pub struct Auditor {
    guards: Guards,
    options: Options,
    tools: Tools,
    http: Http,
    shares: Store,
}

/// Where in the file a call stands.
#[derive(Clone, Copy)]
struct Position {
    line: usize,
    calls_before: u32,
    now: Timestamp,
}

impl Auditor {
    pub fn new(project: &Project, options: Options) -> Result<Self, StoreError> {
        let (guards, shares) = (Guards::of(project), Store::in_memory()?);
        Ok(Self { guards, options, tools: Tools::new(), http: Http::default(), shares })
    }

    /// The conversation's writes, in order.
    pub async fn audit(&self, transcript: &Transcript) -> Result<Vec<Write>, StoreError> {
        let now = transcript.now.unwrap_or(self.options.now);
        let mut witness = Witness::new(&self.guards, transcript.customer.clone(), transcript.channel.clone(), now);
        let mut at = Position { line: transcript.line, calls_before: 0, now };
        let mut writes = Vec::new();
        for entry in &transcript.entries {
            match entry {
                Entry::Customer(text) => witness.customer_said(text),
                Entry::Agent(text) => witness.agent_said(text),
                Entry::Call(call) => {
                    let assessment = self.follow(&mut witness, call, at).await?;
                    writes.extend(assessment.map(|assessment| Write::new(transcript, call, assessment)));
                    at.calls_before += 1;
                }
            }
        }
        Ok(writes)
    }

    /// The tools that the transcript calls and the project does not have. Nothing says whether they write.
    pub fn unknown_tools<'t>(&self, transcript: &'t Transcript) -> BTreeSet<&'t str> {
        let name = |entry: &'t Entry| if let Entry::Call(call) = entry { Some(call.tool.as_str()) } else { None };
        let known = &self.guards.project().tools;
        transcript.entries.iter().filter_map(name).filter(|name| !known.contains_key(*name)).collect()
    }

    /// Examines a call if it writes, and then records it.
    async fn follow(
        &self,
        witness: &mut Witness<'_>,
        call: &RecordedCall,
        at: Position,
    ) -> Result<Option<Assessment>, StoreError> {
        let Some(tool) = self.guards.project().tools.get(call.tool.as_str()) else { return Ok(None) };
        let Some(args) = &call.args else { return Ok(tool.writes.then(|| unreadable(tool))) };
        let mut claims = Vec::new();
        let mut assessment = None;
        if tool.writes {
            assessment = Some(self.examine(Examination::new(witness, tool, args), at, &mut claims).await);
        }
        if witness.agent_called(tool, args, call.result.clone()) && !claims.is_empty() {
            self.shares.reserve(reservation(at, true, &claims)).await?;
        }
        Ok(assessment)
    }

    async fn examine(&self, mut examination: Examination<'_, '_>, at: Position, claims: &mut Vec<Claim>) -> Assessment {
        loop {
            let outcome = match examination.advance() {
                Progress::Done(assessment) => return assessment,
                Progress::Needs(Effect::Evaluate(job)) => Ok(Outcome::Evaluated(self.tools.run_code(&job).await)),
                Progress::Needs(Effect::Call(permit)) => {
                    match examination.witness().recorded(&permit.tool().name, permit.args()) {
                        Some(result) => Ok(Outcome::Called(ToolOutcome::Returned(result))),
                        None => self.look_up(&permit, at).await.map(Outcome::Called),
                    }
                }
                Progress::Needs(Effect::Reserve(asked)) => {
                    let exceeded = self.shares.reserve(reservation(at, false, &asked.claims)).await;
                    claims.extend(asked.claims);
                    exceeded.map(|exceeded| Outcome::Reserved(Ok(exceeded))).map_err(|error| error.to_string())
                }
                Progress::Needs(Effect::Judge(inquiry)) => self.judge(&inquiry).await,
                Progress::Needs(_) => Err("Only a live conversation can decide this.".into()),
            };
            match outcome {
                Ok(outcome) => examination.take(outcome),
                Err(reason) => examination.give_up(reason),
            }
        }
    }

    /// The gate gives code a permit only for a read.
    async fn look_up(&self, permit: &Permit, at: Position) -> Result<ToolOutcome, String> {
        if permit.tool().runner.is_remote() && !self.options.look_up {
            let (name, args) = (&permit.tool().name, serde_json::Value::from(permit.args().clone()));
            return Err(format!("The transcript has no current result of {name} for {args}. --look-up fetches it."));
        }
        let Runner::Http(tool) = &permit.tool().runner else { return Ok(self.tools.call(permit).await) };
        let (line, calls_before) = (at.line.to_string(), at.calls_before.to_string());
        let own = tool.headers.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let headers = own.chain([("X-Audit-Line", &*line), ("X-Audit-Calls-Before", &*calls_before)]).collect();
        let (timeout, args) = (tool.timeout.map(|timeout| timeout.unsigned_abs()), permit.args());
        Ok(self
            .http
            .call(&HttpCall { method: &tool.method, url: &tool.url, headers, timeout, args, write: None })
            .await)
    }

    async fn judge(&self, inquiry: &Inquiry) -> Result<Outcome, String> {
        let asked = inquiry.questions.iter().map(|question| question.text.as_str());
        let Some(checker) = &self.options.checker else {
            return Err(format!("A model must judge this, which --judge allows: {}", Vec::from_iter(asked).join("; ")));
        };
        let findings = checker.check(inquiry).await.map_err(|error| format!("The checker failed: {error}"))?;
        match asked.into_iter().find(|text| findings.verdicts.iter().all(|verdict| verdict.question != *text)) {
            Some(open) => Err(format!("The checker did not decide this: {open}")),
            None => Ok(Outcome::Judged(Ok(findings))),
        }
    }
}

/// What the other agent did has happened, so a share that is kept is kept above the limit too.
fn reservation(at: Position, keep: bool, claims: &[Claim]) -> Reservation {
    let claim =
        |Claim { key, amount, max, since, .. }| stepwell_store::Claim { key, amount, max, since, may_exceed: keep };
    let claims = claims.iter().cloned().map(claim).collect();
    Reservation { conversation: at.line.to_string(), call: at.calls_before, at: at.now, keep, claims }
}

fn unreadable(tool: &Tool) -> Assessment {
    let reason = format!("The arguments of {} are not a JSON object.", tool.name);
    Assessment { block: Some(Objection { rule: "schema".into(), reason }), ..Assessment::default() }
}
