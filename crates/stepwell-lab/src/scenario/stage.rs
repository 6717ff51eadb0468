//! The real runtime, set up with a virtual clock and stubs for one conversation.

use std::{error::Error, sync::Arc};

use jiff::Timestamp;
use stepwell_engine::{Input, Inquiry, Question, QuestionKind, Record, Standing};
use stepwell_runtime::{Clock, Parts, Release, Runtime, SystemClock};
use stepwell_store::{ApprovalFilter, PageRequest, Store};

use super::{
    Action, Expectation, Moment, Scenario, Setup, Turn, expect::Observed, script::ScriptedModel, stubs::StubbedTools,
};
use crate::{clock::VirtualClock, trace::lines};

const CONVERSATION: &str = "scenario";

pub(crate) type Fallible<T> = Result<T, Box<dyn Error + Send + Sync>>;

pub(crate) struct Stage {
    runtime: Runtime,
    clock: Arc<VirtualClock>,
    tools: Arc<StubbedTools>,
    /// Absent in a live scenario.
    script: Option<Arc<ScriptedModel>>,
}

impl Stage {
    pub async fn build(release: &Release, scenario: &Scenario, setup: &Setup) -> Fallible<Self> {
        let now = match scenario.now {
            Some(Moment::Exact(now)) => now,
            Some(Moment::Local(now)) => release.project.settings.timezone.to_timestamp(now)?,
            None => SystemClock.now(),
        };
        let clock = Arc::new(VirtualClock::at(now));
        let tools = Arc::new(StubbedTools::new(scenario.tools.clone()));
        let script = (!setup.live && !scenario.live).then(|| Arc::new(ScriptedModel::new(scenario.judge.clone())));
        let model = script.clone().map_or(setup.model.clone(), |script| script);
        let parts = Parts { store: Store::in_memory()?, model, tools: tools.clone(), clock: clock.clone() };
        // Nothing reads the sources back, and saving them would cost each scenario the size of the whole project.
        let runtime = Runtime::new(parts, Release { sources: Arc::default(), ..release.clone() }).await?;
        runtime.open(Some(CONVERSATION.into()), scenario.customer.clone(), scenario.channel.clone()).await?;
        Ok(Self { runtime, clock, tools, script })
    }

    /// Plays one turn, adds its events to the trace, and says what did not go as expected.
    pub async fn play(&mut self, turn: &Turn, trace: &mut Vec<Record>) -> Fallible<Vec<String>> {
        self.script.iter().for_each(|script| script.prepare(turn));
        self.tools.replace(&turn.tools);
        self.act(&turn.action).await?;
        self.runtime.settled().await;
        let before = trace.len();
        trace.extend(self.runtime.trace(CONVERSATION, before as u64).await?);
        let (calls, standing) = (self.tools.take_calls(), self.standing().await?);
        if let Some(call) = calls.iter().find(|call| call.unstubbed) {
            return Ok(vec![format!("{} was called and has no stub under `tools`", call.tool)]);
        }
        let observed = Observed { records: &trace[before..], calls: &calls, standing: &standing };
        let mut complaints: Vec<String> = turn.expect.iter().filter_map(|expected| observed.check(expected)).collect();
        complaints.extend(self.judge(turn, trace).await?);
        Ok(complaints)
    }

    pub async fn standing(&self) -> Fallible<Standing> {
        Ok(self.runtime.standing(CONVERSATION).await?)
    }

    async fn act(&self, action: &Action) -> Fallible<()> {
        let input = match action.clone() {
            Action::Customer(message) => Input::Message(message),
            Action::Staff(text) => Input::Staff { text },
            Action::HandBack => Input::HandBack,
            Action::Event { name, data } => Input::Signal { name, data },
            Action::Close => Input::Close,
            Action::Approval { approved, call: Some(call) } => Input::Decision { call, approved },
            Action::Approval { approved, call: None } => return self.decide(approved).await,
            Action::Advance(by) => {
                let target = self.clock.now().saturating_add(by).unwrap_or(Timestamp::MAX);
                return Ok(self.clock.advance(&self.runtime, target).await?);
            }
        };
        self.runtime.apply(CONVERSATION, input).await?;
        Ok(())
    }

    /// A decision that comes too late changes nothing. One with no approval ever asked for is a mistake.
    async fn decide(&self, approved: bool) -> Fallible<()> {
        let page = PageRequest { cursor: None, limit: PageRequest::MAX_LIMIT };
        let approvals = self.runtime.parts().store.approvals(ApprovalFilter::All, page).await?.items;
        if approvals.is_empty() {
            return Err("there is no approval to decide".into());
        }
        if let Some(oldest) = approvals.iter().rfind(|approval| approval.outcome.is_none()) {
            self.runtime.decide(&oldest.id, approved).await?;
        }
        Ok(())
    }

    /// A scripted reply is the scenario's own, so its sentences are judged only when it runs live.
    async fn judge(&self, turn: &Turn, trace: &[Record]) -> Fallible<Vec<String>> {
        let question = |expected: &Expectation| match expected {
            Expectation::Judge(text) => Some(Question { kind: QuestionKind::Condition, text: text.clone() }),
            _ => None,
        };
        let questions: Vec<Question> = turn.expect.iter().filter_map(question).collect();
        if questions.is_empty() || self.script.is_some() {
            return Ok(Vec::new());
        }
        let (project, now) = (self.runtime.live().project, self.clock.now());
        let inquiry = Inquiry { project, now, questions, messages: lines(trace), ..Inquiry::default() };
        let verdicts = self.runtime.parts().model.check(&inquiry).await?.verdicts;
        let holds = |asked: &Question| verdicts.iter().any(|verdict| verdict.question == asked.text && verdict.holds);
        let unmet = inquiry.questions.iter().filter(|asked| !holds(asked));
        Ok(unmet.map(|asked| format!("the checker did not find that {}", asked.text)).collect())
    }
}
