//! How each event changes the state. Nothing here looks at the project, so a trace folds without its sources.

mod calls;
mod runs;
mod talk;

use super::{State, TurnState};
use crate::{Event, Record};

impl State {
    pub(crate) fn fold(&mut self, record: &Record) {
        self.seq = record.seq;
        if let Event::Opened { customer, channel } = &record.event {
            (self.customer, self.channel, self.opened_at) = (customer.clone(), channel.clone(), record.at);
            return;
        }
        self.turn_mut();
        self.fold_talk(record);
        self.fold_model(&record.event);
        self.fold_run(record);
        self.fold_call(record);
    }

    fn turn_mut(&mut self) -> &mut TurnState {
        let began = self.seq;
        self.turn.get_or_insert_with(|| TurnState { began, ..TurnState::default() })
    }

    fn learn_fact(&mut self) {
        (self.marks.facts, self.marks.evidence) = (self.seq, self.seq);
    }
}
