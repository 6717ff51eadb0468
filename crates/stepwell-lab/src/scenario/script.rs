//! The model of a scripted scenario.

use std::sync::Mutex;

use async_trait::async_trait;
use stepwell_engine::{Answer, Assumes, Findings, Inquiry, Offer, Proposal, Question, QuestionKind, Verdict};
use stepwell_model::{Model, ModelError};

use super::{Judgements, Turn};
use crate::clock::locked;

const CLAIM_KEY: &str = "unbacked claim";

pub(super) struct ScriptedModel {
    moves: Mutex<Vec<Proposal>>,
    judgements: Mutex<Judgements>,
}

impl ScriptedModel {
    pub fn new(judgements: Judgements) -> Self {
        Self { moves: Mutex::default(), judgements: Mutex::new(judgements) }
    }

    pub fn prepare(&self, turn: &Turn) {
        let proposals = turn.moves.iter().map(|mv| Proposal { mv: mv.clone(), assumes: Assumes::Nothing });
        *locked(&self.moves) = proposals.collect();
        locked(&self.judgements).extend(turn.judge.clone());
    }

    /// The longest key that is part of the question decides. With none, the answer is no.
    fn verdict(&self, question: &Question) -> Option<Verdict> {
        let judged =
            if question.kind == QuestionKind::UnbackedClaim { CLAIM_KEY } else { &question.text.to_lowercase() };
        let judgements = locked(&self.judgements);
        let best = judgements.iter().filter(|(key, _)| judged.contains(key.as_str())).max_by_key(|(key, _)| key.len());
        let holds = best.map_or(Some(false), |(_, holds)| *holds)?;
        Some(Verdict { question: question.text.clone(), holds, missing: None })
    }
}

#[async_trait]
impl Model for ScriptedModel {
    fn script(&self) -> Vec<Proposal> {
        std::mem::take(&mut locked(&self.moves))
    }

    /// The engine asks only once the script is used up.
    async fn answer(&self, _: &Offer) -> Result<Answer, ModelError> {
        Ok(Answer::default())
    }

    async fn check(&self, inquiry: &Inquiry) -> Result<Findings, ModelError> {
        let verdicts = inquiry.questions.iter().filter_map(|question| self.verdict(question)).collect();
        Ok(Findings { verdicts, ..Findings::default() })
    }
}
