//! The model of a scripted scenario.

use std::sync::Mutex;

use async_trait::async_trait;
use stepwell_engine::{Answer, Assumes, Findings, Inquiry, Offer, Proposal, Question, QuestionKind, Verdict};
use stepwell_model::{Model, ModelError};

use super::{Judgements, Recorded, Turn, stubs::next_or_last};
use crate::clock::locked;

const CLAIM_KEY: &str = "unbacked claim";

pub(super) struct ScriptedModel {
    moves: Mutex<Vec<Proposal>>,
    judgements: Mutex<Judgements>,
    recorded: Mutex<Recorded>,
}

impl ScriptedModel {
    pub fn new(judgements: Judgements) -> Self {
        Self { moves: Mutex::default(), judgements: Mutex::new(judgements), recorded: Mutex::default() }
    }

    pub fn prepare(&self, turn: &Turn) {
        let proposals = turn.moves.iter().map(|mv| Proposal { mv: mv.clone(), assumes: Assumes::Nothing });
        *locked(&self.moves) = proposals.collect();
        locked(&self.judgements).extend(turn.judge.clone());
        *locked(&self.recorded) = turn.recorded.clone();
    }

    fn verdict(&self, question: &Question) -> Option<Verdict> {
        let holds = match &mut locked(&self.recorded).verdicts {
            Some(verdicts) => next_or_last(verdicts.get_mut(&question.text)?),
            None => self.judgement(question),
        };
        Some(Verdict { question: question.text.clone(), holds: holds?, missing: None })
    }

    /// The longest key that is part of the question decides. With none, the answer is no.
    fn judgement(&self, question: &Question) -> Option<bool> {
        let judged =
            if question.kind == QuestionKind::UnbackedClaim { CLAIM_KEY } else { &question.text.to_lowercase() };
        let judgements = locked(&self.judgements);
        let best = judgements.iter().filter(|(key, _)| judged.contains(key.as_str())).max_by_key(|(key, _)| key.len());
        best.map_or(Some(false), |(_, holds)| *holds)
    }
}

#[async_trait]
impl Model for ScriptedModel {
    fn script(&self) -> Vec<Proposal> {
        std::mem::take(&mut locked(&self.moves))
    }

    /// The engine asks only once the script is used up.
    async fn answer(&self, _: &Offer) -> Result<Answer, ModelError> {
        let answers = &mut locked(&self.recorded).answers;
        if answers.is_empty() { Ok(Answer::default()) } else { answers.remove(0).map_err(ModelError::new) }
    }

    async fn check(&self, inquiry: &Inquiry) -> Result<Findings, ModelError> {
        let verdicts = inquiry.questions.iter().filter_map(|question| self.verdict(question)).collect();
        Ok(Findings { verdicts, values: locked(&self.recorded).extracts.clone(), ..Findings::default() })
    }
}
