//! Orders of events that a scenario cannot say, and that only a long simulation comes upon.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::json;
use stepwell_engine::{
    Answer, Assumes, Conversation, Effect, Findings, Input, Library, Message, Move, Outcome, Proposal, ToolOutcome,
    Verdict,
};
use stepwell_lang::{Sources, compile};

const TOOLS: &str = r#"
timetable: {description: The timetable., http: {method: GET, url: "https://rail.example/times"}, anytime: true}
reserve_seat: {description: Reserve a seat., http: {method: POST, url: "https://rail.example/seats"}}
give_up_pass: {description: Give up the pass., http: {method: POST, url: "https://rail.example/pass"}, confirm: true}
"#;

const AGENT: &str = "---
steps:
  reserve: {on_timeout: allow}
---
Passes end with {{TOOL:give_up_pass}}.
{{#step Name the fee}}Say that a seat costs extra.{{/step}}
{{#step Reserve}}Use {{TOOL:reserve_seat}}.{{/step}}
";

struct Desk {
    library: Library,
    conversation: Conversation,
}

impl Desk {
    fn open() -> Self {
        let files = [("tools.yaml", TOOLS), ("agents/main.prompt", AGENT)];
        let compiled = compile(&Sources::from(files.map(|(path, text)| (path.into(), text.into()))));
        let library = Library::new(Arc::new(compiled.project));
        let mut desk = Self { library, conversation: Conversation::restore("1", []) };
        desk.take(Input::Open { customer: <_>::default(), channel: "web".into() });
        desk
    }

    /// What the turn waits for next.
    fn take(&mut self, input: Input) -> Option<Effect> {
        let output = self.conversation.handle(&self.library, Timestamp::UNIX_EPOCH, input).unwrap();
        output.effects.into_iter().find(|effect| !matches!(effect, Effect::Check(_)))
    }

    fn hear(&mut self, text: &str) -> Option<Effect> {
        self.take(Input::Message(Message { text: text.into(), ..Message::default() }))
    }

    fn answer(&mut self, moves: Vec<Move>) -> Option<Effect> {
        let moves = moves.into_iter().map(|mv| Proposal { mv, assumes: Assumes::Nothing }).collect();
        self.take(Input::Outcome(Outcome::Answered(Ok(Answer { moves, ..Answer::default() }))))
    }
}

fn call(tool: &str) -> Move {
    Move::Call { tool: tool.into(), args: <_>::default() }
}

#[test]
fn a_late_checker_does_not_undo_its_no_until_somebody_speaks() {
    for speaks in [false, true] {
        let mut desk = Desk::open();
        desk.hear("A seat, please");
        let Some(Effect::Judge(asked)) = desk.answer(vec![call("reserve_seat")]) else { panic!("nothing was judged") };
        let no = Verdict { question: asked.questions[0].text.clone(), holds: false, missing: None };
        desk.take(Input::Outcome(Outcome::Judged(Ok(Findings { verdicts: vec![no], ..Findings::default() }))));
        let words = speaks.then(|| Move::Say("A seat costs extra.".into()));
        desk.answer(words.into_iter().chain([call("timetable"), call("reserve_seat")]).collect());
        let again = desk.take(Input::Outcome(Outcome::Called(ToolOutcome::Returned(json!({"next": "noon"})))));
        assert!(matches!(again, Some(Effect::Judge(_))), "{again:?}");
        let next = desk.take(Input::Outcome(Outcome::Judged(Err("It was late.".to_owned().into()))));
        assert_eq!(matches!(next, Some(Effect::Call(_))), speaks);
    }
}

#[test]
fn a_yes_after_a_close_runs_nothing_though_a_turn_was_running() {
    for closes in [false, true] {
        let mut desk = Desk::open();
        desk.hear("I want to give up my pass");
        assert!(desk.answer(vec![call("give_up_pass")]).is_none());
        assert!(matches!(desk.hear("Yes, please proceed. No other items."), Some(Effect::Ask(_))));
        closes.then(|| desk.take(Input::Close));
        desk.hear("Yes");
        let agree = || vec![Move::Consent(stepwell_engine::Consent::Yes)];
        // The first answer is out of date, so the model is asked again.
        let effects = [desk.answer(agree()), desk.answer(agree())];
        assert_eq!(effects.iter().any(|effect| matches!(effect, Some(Effect::Call(_)))), !closes);
    }
}
