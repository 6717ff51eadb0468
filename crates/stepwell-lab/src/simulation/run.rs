//! Playing a simulation once.

use std::sync::Arc;

use stepwell_engine::{Message, Record, Status, Usage};
use stepwell_model::Model;
use stepwell_runtime::Release;

use super::{Player, Run, Simulation, customer::next_message, score::score};
use crate::scenario::{
    Action, Setup, Turn,
    stage::{Fallible, Stage},
};

/// Decisions and events between two of the customer's messages. A procedure can ask staff in a loop.
const MOST_IN_BETWEEN: usize = 50;

/// Fails only if no run could be had, as when the customer's model does not answer. The error is a sentence.
pub async fn run(
    release: &Release,
    simulation: &Simulation,
    agent: Arc<dyn Model>,
    player: &dyn Player,
) -> Result<Run, String> {
    let stage = Stage::build(release, &simulation.setting, &Setup { model: agent, live: true }).await;
    let stage = stage.map_err(|error| error.to_string())?;
    let (trace, problems, customer_usage) = Default::default();
    let mut play = Play { stage, simulation, events: &simulation.events, trace, problems, customer_usage };
    play.converse(release, player).await.map_err(|error| error.to_string())?;
    let standing = play.stage.standing().await.map_err(|error| error.to_string())?;
    let run = score(&release.project, &simulation.expect, &play.trace, &standing, play.problems);
    Ok(Run { customer_tokens: play.customer_usage.input_tokens + play.customer_usage.output_tokens, ..run })
}

struct Play<'p> {
    stage: Stage,
    simulation: &'p Simulation,
    /// Those not sent yet.
    events: &'p [Action],
    trace: Vec<Record>,
    problems: Vec<String>,
    customer_usage: Usage,
}

impl Play<'_> {
    async fn converse(&mut self, release: &Release, player: &dyn Player) -> Fallible<()> {
        for _ in 0..self.simulation.max_turns {
            let said = next_message(player, &release.project, self.simulation, &self.trace)
                .await
                .map_err(|error| format!("The model could not play the customer. {error}"))?;
            self.customer_usage += &said.usage;
            if said.text.is_empty() {
                break;
            }
            self.act(Action::Customer(Message { text: said.text, ..Message::default() })).await?;
            let is_their_move = matches!(self.play_the_others().await?, Status::Active | Status::AwaitingConfirmation);
            if said.leaves || !is_their_move || !self.problems.is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// Staff and outside systems act for as long as the conversation waits for them.
    async fn play_the_others(&mut self) -> Fallible<Status> {
        for _ in 0..MOST_IN_BETWEEN {
            let action = match (self.stage.standing().await?.status, self.simulation.approvals, self.events) {
                (Status::AwaitingApproval, Some(approved), _) => Action::Approval { approved, call: None },
                (Status::Waiting, _, [event, later @ ..]) => {
                    self.events = later;
                    event.clone()
                }
                (status, ..) => return Ok(status),
            };
            self.act(action).await?;
        }
        Ok(Status::Waiting)
    }

    async fn act(&mut self, action: Action) -> Fallible<()> {
        let (moves, recorded, tools, judge, expect) = Default::default();
        let turn = Turn { line: 0, action, moves, recorded, tools, judge, expect };
        self.problems.extend(self.stage.play(&turn, &mut self.trace).await?);
        Ok(())
    }
}
