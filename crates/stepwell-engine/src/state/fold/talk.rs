//! Messages, custody, and what the models said.

use jiff::Timestamp;
use stepwell_lang::{AgentId, MAIN_AGENT};
use stepwell_words::detect_language;

use crate::{Event, Message, Record, state::*};

impl State {
    pub(super) fn fold_talk(&mut self, record: &Record) {
        match &record.event {
            Event::CustomerSaid(message) => self.hear(message),
            Event::Replied { reply, by } => self.speak(reply, *by),
            Event::StaffSaid { text } => {
                self.add_line(Speaker::Staff, text, 0);
                self.custody = Custody::Staff;
                self.tasks_mut().for_each(Task::withdraw_consent);
            }
            Event::HandedBack => self.custody = Custody::Agent,
            Event::Escalated(handoff) => {
                (self.deferred_handoff, self.queued) = (None, Vec::new());
                if self.custody != Custody::Staff {
                    self.custody = Custody::Escalated(handoff.clone());
                }
            }
            Event::EscalationDeferred(handoff) => self.deferred_handoff = Some(handoff.clone()),
            Event::Closed => {
                (self.custody, self.deferred_handoff, self.queued) = (Custody::Closed, None, Vec::new());
                // A message may reopen it before the running turn has ended its runs.
                self.tasks_mut().for_each(Task::withdraw_consent);
            }
            Event::Signalled { name, data } => {
                self.signals.push(Signal { seq: self.seq, name: name.clone(), data: data.clone(), used: false });
                self.learn_fact();
            }
            Event::SignalUsed { signal } => {
                self.signals.iter_mut().filter(|known| known.seq == *signal).for_each(|known| known.used = true);
                self.marks.news = self.seq;
            }
            Event::TurnEnded { status } => self.end_turn(*status, record.at),
            _ => {}
        }
    }

    fn add_line(&mut self, speaker: Speaker, text: &str, attachments: usize) {
        self.lines.push(Line { seq: self.seq, speaker, text: text.into(), attachments });
        self.marks.evidence = self.seq;
    }

    fn hear(&mut self, message: &Message) {
        let (line, seq) = (self.lines.len(), self.seq);
        self.add_line(Speaker::Customer, &message.text, message.attachments.len());
        self.attachments.extend_from_slice(&message.attachments);
        self.learn_fact();
        (self.marks.heard, self.marks.news) = (seq, seq);
        self.language = detect_language(&message.text).unwrap_or(self.language);
        self.idled.clear();
        if self.custody == Custody::Closed {
            self.custody = Custody::Agent;
        }
        let turn = self.turn_mut();
        if let Some(id) = &message.id {
            turn.message_ids.push((id.clone(), !message.joins));
        }
        turn.messages.push(line);
        turn.early += usize::from(message.early);
        turn.spent = Spent::default();
        self.receipts.extend(message.id.clone().map(|id| (id, None)));
    }

    fn speak(&mut self, reply: &Reply, by: Voice) {
        let seq = self.seq;
        match &reply.component {
            Some(shown) => {
                self.add_line(Speaker::Agent, &format!("[{} {}]", shown.name, Value::from(shown.args.clone())), 0);
                self.shown.insert(shown.name.clone());
            }
            None => self.add_line(Speaker::Agent, &reply.text, 0),
        }
        self.choices.clone_from(&reply.choices);
        self.clarifying.clear();
        if by != Voice::Engine {
            self.marks.answered = seq;
        }
        if by == Voice::Model {
            self.task_mut().progress.spoke.get_or_insert(seq);
        }
        self.turn_mut().replies.push((by, reply.clone()));
    }

    fn end_turn(&mut self, status: Status, at: Timestamp) {
        let Some(turn) = self.turn.take() else { return };
        // After waiting for staff or an event, the customer's silence begins anew.
        let waited_for_us = !matches!(self.last_turn.status, Status::Active | Status::AwaitingConfirmation);
        if !turn.messages.is_empty() || (waited_for_us && self.quiet_since.is_some()) {
            self.quiet_since = Some(at);
        }
        self.last_turn = Receipt { replies: turn.replies.into_iter().map(|(_, reply)| reply).collect(), status };
        for (id, gets_replies) in turn.message_ids {
            self.receipts.insert(id, Some(self.last_turn(gets_replies)));
        }
        self.opinions.clear();
        self.agent_in_front = false;
    }

    pub(super) fn fold_model(&mut self, event: &Event) {
        let keyed = |basis: u64, verdict: &Verdict| (verdict.question.clone(), (basis, verdict.clone()));
        let seq = self.seq;
        match event {
            Event::ModelAnswered { verdicts, .. } => {
                self.opinions.extend(verdicts.iter().map(|verdict| keyed(seq, verdict)));
                self.feedback.clear();
                self.marks.modelled = seq;
                self.turn_mut().spent.model_calls += 1;
            }
            Event::MoveRefused { mv, reason } => {
                self.feedback.push(format!("Refused: {mv}. {reason}"));
                self.marks.news = seq;
                self.turn_mut().spent.refusals += 1;
            }
            Event::CallRefused { tool, reason, .. } => self.feedback.push(format!("{tool} did not run. {reason}")),
            Event::Judged { basis, verdicts, .. } => {
                self.verdicts.extend(verdicts.iter().map(|verdict| keyed(*basis, verdict)));
                self.turn_mut().spent.checks += 1;
            }
            Event::Corrected { text } => self.feedback.push(text.clone()),
            Event::HandedOver { agent } => self.hand_over(agent),
            Event::ChecklistMarked { checklist, step, mark } => {
                self.checklist.insert((checklist.clone(), step.clone()), *mark);
            }
            _ => {}
        }
    }

    fn hand_over(&mut self, agent: &AgentId) {
        match self.subagents.iter().position(|earlier| earlier == agent) {
            Some(index) => self.subagents.truncate(index + 1),
            None if agent.as_str() == MAIN_AGENT => self.subagents.clear(),
            None => self.subagents.push(agent.clone()),
        }
        self.marks.news = self.seq;
    }
}
