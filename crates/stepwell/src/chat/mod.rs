//! One conversation in the terminal, where one person plays the customer, staff and the outside world.

mod keyboard;
mod request;

use std::time::Duration;

use anyhow::{Result, bail};
use serde_json::json;
use stepwell_engine::{CallId, Event, Input, Record, Status};
use stepwell_runtime::{Runtime, RuntimeError};
use stepwell_server::story::{Kind, Sentence, Story};

use crate::{commands::trace, output};
use keyboard::Keyboard;
use request::{HELP, Request};

const LOOK_FOR_TIMERS_EVERY: Duration = Duration::from_millis(250);

/// Talks until the input ends.
pub async fn converse(runtime: Runtime, id: String, json: bool) -> Result<()> {
    let keyboard = Keyboard::start()?;
    let (story, approvals) = (Story::default(), Vec::new());
    let mut chat = Chat { runtime, id, json, keyboard, story, seen: 0, status: Status::Active, approvals };
    chat.begin().await?;
    chat.talk().await?;
    chat.runtime.settled().await;
    chat.catch_up().await
}

struct Chat {
    runtime: Runtime,
    id: String,
    json: bool,
    keyboard: Keyboard,
    story: Story,
    /// The last event that was shown.
    seen: u64,
    status: Status,
    /// The calls that wait for staff, the oldest first.
    approvals: Vec<CallId>,
}

impl Chat {
    /// A person who comes back sees what was said before. A pipe gets only what is new.
    async fn begin(&mut self) -> Result<()> {
        let hint = if self.keyboard.is_terminal() { " Type /help for more than talk, and /quit to leave." } else { "" };
        self.remark(&format!("Conversation {}.{hint}", self.id));
        for record in self.runtime.trace(&self.id, 0).await? {
            let sentence = self.take(&record).filter(|_| self.keyboard.is_terminal() && !self.json);
            let said = sentence.filter(|sentence| matches!(sentence.kind, Kind::Customer | Kind::Agent | Kind::Staff));
            said.iter().for_each(|sentence| self.show(sentence));
        }
        self.wake_if_due().await
    }

    async fn talk(&mut self) -> Result<()> {
        let (mut commits, mut timers) = (self.runtime.watch(&self.id), tokio::time::interval(LOOK_FOR_TIMERS_EVERY));
        timers.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        while !output::is_closed() {
            self.catch_up().await?;
            tokio::select! {
                line = self.keyboard.next_line() => match line.as_deref().map(request::parse) {
                    None | Some(Ok(Request::Quit)) => break,
                    Some(Ok(request)) => self.carry_out(request).await?,
                    Some(Err(mistake)) => output::aside(mistake),
                },
                _ = commits.changed() => {}
                _ = timers.tick() => self.wake_if_due().await?,
            }
        }
        self.keyboard.finish()
    }

    /// Only this conversation's timers: the others in the database may belong to a running server.
    async fn wake_if_due(&self) -> Result<()> {
        let parts = self.runtime.parts();
        if parts
            .store
            .conversation(&self.id)
            .await?
            .and_then(|stored| stored.wake_at)
            .is_some_and(|at| at <= parts.clock.now())
        {
            self.runtime.apply(&self.id, Input::Wake).await?;
        }
        Ok(())
    }

    async fn carry_out(&mut self, request: Request) -> Result<()> {
        match (request, self.approvals.first()) {
            (Request::Input(input), _) => self.apply(*input).await?,
            (Request::Decide { approved }, Some(&call)) => self.apply(Input::Decision { call, approved }).await?,
            (Request::Decide { .. }, None) => output::aside("No call is waiting for approval."),
            (Request::Trace, _) if !self.json => trace::tell(&self.id, &self.runtime.trace(&self.id, 0).await?),
            (Request::Help, _) => output::aside(HELP),
            (Request::Trace | Request::Nothing | Request::Quit, _) => {}
        }
        Ok(())
    }

    async fn apply(&mut self, input: Input) -> Result<()> {
        let from_customer = matches!(input, Input::Message(_));
        match self.runtime.apply(&self.id, input).await {
            Ok(receipt) if from_customer && receipt.replies.is_empty() => self.explain(receipt.status),
            Ok(_) => {}
            Err(RuntimeError::Rejected(reason)) => output::aside(reason),
            Err(error) => bail!(error),
        }
        Ok(())
    }

    async fn catch_up(&mut self) -> Result<()> {
        for record in self.runtime.trace(&self.id, self.seen).await? {
            let status = self.status;
            let sentence = self.take(&record);
            if self.json {
                let mut event = json!(record);
                event["conversation"] = json!(self.id);
                self.keyboard.print(event.to_string());
            } else if let Some(sentence) = sentence.filter(|told| !matches!(told.kind, Kind::Customer | Kind::Detail)) {
                self.show(&sentence);
            }
            if self.status != status {
                self.explain(self.status);
            }
        }
        Ok(())
    }

    fn take(&mut self, record: &Record) -> Option<Sentence> {
        self.seen = record.seq;
        match &record.event {
            Event::TurnEnded { status } => self.status = *status,
            Event::ApprovalRequested { call, .. } => self.approvals.push(*call),
            Event::ApprovalDecided { call, .. } | Event::DraftDropped { call, .. } => {
                self.approvals.retain(|pending| pending != call);
            }
            _ => {}
        }
        self.story.tell(record)
    }

    fn show(&mut self, Sentence { kind, text, .. }: &Sentence) {
        let label = match kind {
            Kind::Customer => keyboard::PROMPT,
            Kind::Agent => "agent> ",
            Kind::Staff => "staff> ",
            _ => "  · ",
        };
        self.keyboard.print(output::styled(*kind, &output::labelled(label, text)));
    }

    /// Says who must act next, where that is not the customer.
    fn explain(&mut self, status: Status) {
        self.remark(match status {
            Status::AwaitingApproval => "This waits for staff. Play them with /approve or /reject.",
            Status::Waiting => "This waits for an outside event. Send it with /event NAME [JSON].",
            Status::Escalated | Status::WithStaff => {
                "Staff have this conversation now. Play them with /staff TEXT, or return it with /handback."
            }
            Status::Active | Status::AwaitingConfirmation | Status::Closed => return,
        });
    }

    fn remark(&mut self, text: &str) {
        if self.json { output::aside(text) } else { self.keyboard.print(output::styled(Kind::Detail, text)) }
    }
}
