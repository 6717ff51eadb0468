//! What a conversation needs from staff.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use stepwell_engine::{CallId, Event, Finding, Handoff, Record, Values};

/// No call has this number, so it stands for the conversation as a whole.
const CONVERSATION: CallId = CallId(0);

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskKind {
    Approval,
    /// A write may or may not have happened.
    Unknown,
    #[default]
    Handoff,
    /// Staff hold the conversation, and the customer wrote last.
    Unanswered,
    WithStaff,
}

impl TaskKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Approval => "approval",
            Self::Unknown => "unknown",
            Self::Handoff => "handoff",
            Self::Unanswered => "unanswered",
            Self::WithStaff => "with_staff",
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub kind: TaskKind,
    pub since: Timestamp,
    pub reason: String,
    pub team: Option<String>,
    pub summary: Option<String>,
    pub call: Option<CallId>,
    pub tool: Option<String>,
    pub args: Option<Values>,
    /// When an approval expires.
    pub until: Option<Timestamp>,
}

#[derive(Debug, Default)]
pub struct Tasks {
    open: BTreeMap<CallId, Task>,
    /// The writes with no outcome yet.
    writing: BTreeMap<CallId, (String, Values)>,
    /// Those opened, changed or closed since this was last taken.
    changed: Vec<CallId>,
}

impl Tasks {
    /// Those about a call come first.
    pub fn open(&self) -> impl Iterator<Item = &Task> {
        self.open.range(CallId(1)..).map(|(_, task)| task).chain(self.open.get(&CONVERSATION))
    }

    pub(crate) fn take_changes(&mut self) -> impl Iterator<Item = (CallId, Option<&Task>)> {
        self.changed.drain(..).map(|call| (call, self.open.get(&call)))
    }

    pub(super) fn follow(&mut self, &Record { at, ref event, .. }: &Record) {
        let held = self.open.get(&CONVERSATION).map(|task| task.kind);
        match event {
            Event::ApprovalRequested { call, tool, args, why, until, .. } => {
                let about = about(*call, (tool.to_string(), args.clone()), why.clone(), at);
                self.set(*call, Task { kind: TaskKind::Approval, until: Some(*until), ..about });
            }
            Event::ApprovalDecided { call, .. }
            | Event::DraftDropped { call, .. }
            | Event::OutcomeSettled { call, .. } => self.close(*call),
            Event::CallStarted { call, tool, args, writes: true, .. } => {
                self.close(*call);
                self.writing.insert(*call, (tool.to_string(), args.clone()));
            }
            Event::CallFinished { finding: Finding::Accepted, .. } => {}
            Event::CallFinished { call, finding: Finding::Unknown, result, .. } => {
                self.doubt(*call, result.as_str().map_or_else(|| result.to_string(), str::to_owned), at);
            }
            Event::CallSettled { call, confirmed: false } => {
                self.doubt(*call, "It was accepted, and was not confirmed in time.".to_owned(), at);
            }
            Event::CallFinished { call, .. } | Event::CallSettled { call, .. } => _ = self.writing.remove(call),
            Event::Escalated(Handoff { team, reason, summary, .. }) => {
                let (team, reason, summary) = (team.clone(), reason.clone(), Some(summary.clone()));
                let kind = held.unwrap_or(TaskKind::Handoff);
                self.set(CONVERSATION, Task { kind, since: at, team, reason, summary, ..Task::default() });
            }
            Event::StaffSaid { .. } if held != Some(TaskKind::WithStaff) => self.hold(TaskKind::WithStaff, at),
            Event::CustomerSaid(_) if held == Some(TaskKind::WithStaff) => self.hold(TaskKind::Unanswered, at),
            Event::HandedBack | Event::Closed => self.close(CONVERSATION),
            _ => {}
        }
    }

    fn doubt(&mut self, call: CallId, reason: String, at: Timestamp) {
        if let Some(write) = self.writing.remove(&call) {
            self.set(call, about(call, write, reason, at));
        }
    }

    fn hold(&mut self, kind: TaskKind, since: Timestamp) {
        let taken_over = || Task { reason: "Staff took the conversation over.".to_owned(), ..Task::default() };
        let before = self.open.remove(&CONVERSATION).unwrap_or_else(taken_over);
        self.set(CONVERSATION, Task { kind, since, ..before });
    }

    fn set(&mut self, call: CallId, task: Task) {
        self.open.insert(call, task);
        self.changed.push(call);
    }

    fn close(&mut self, call: CallId) {
        self.changed.extend(self.open.remove(&call).map(|_| call));
    }
}

fn about(call: CallId, (tool, args): (String, Values), reason: String, since: Timestamp) -> Task {
    let (call, tool, args) = (Some(call), Some(tool), Some(args));
    Task { kind: TaskKind::Unknown, since, reason, call, tool, args, ..Task::default() }
}
