//! Handoffs, and the end of a branch that turns the customer down.

use stepwell_lang::{Project, Sources, StepKind, compile};

use super::{Draft, sentence::Edit};
use crate::{
    Kind,
    text::{capitalised, is_prohibition, pattern},
};

/// The words for a handoff, and the clause that the language has for them.
fn handoff(text: &str) -> Option<(&str, String)> {
    let found = pattern!(
        r"(?ix)(?:^|,\x20|\b(?:and|then|must|should|please)\x20)
        (?<phrase>(?:hand|transfer|escalate|pass|forward|refer|route)\b
          (?:\x20(?:it|them|this|the\x20(?:customer|caller|guest|case|conversation|chat|call|ticket|request|issue)))?(?:[\x20-]?(?:off|over|on)\b)?
          (?:\x20(?:immediately|straight\x20away))?
          \x20to\x20(?:the\x20|our\x20|an?\x20|your\x20)?(?:(?<team>[\w&-]+(?:\x20[\w&-]+){0,2}?)\x20(?:team|department|desk|queue)\b
            | (?:human\x20agent|human|person|manager|supervisor|specialist|team\x20lead|staff)\b
            | (?<named>(?-i:[A-Z][a-z]+(?:\x20[A-Z0-9]\w*)*))))"
    )
    .captures(text)?;
    let team = found.name("team").or(found.name("named"));
    let clause = team.map_or("hand off".to_owned(), |team| format!("hand off to the {} team", team.as_str()));
    let is_forbidden = pattern!(r"(?i)^(never|do not|don['’]t)\b").is_match(text);
    (!is_forbidden).then_some((found.name("phrase")?.as_str(), clause))
}

fn ends_here(text: &str) -> bool {
    pattern!(r"(?i)\b(end|close) (the )?(conversation|call|chat)(\]|\W*$)").is_match(text)
        && !is_prohibition(text.rsplit(" and ").next().unwrap_or(text))
}

fn jumps(text: &str) -> bool {
    pattern!(r"(?i)\b(go|skip|jump|continue|proceed|return)\b.{0,12} (step|section)\b|\bstop( here)?\W*$")
        .is_match(text)
}

/// Whether the run goes elsewhere after this sentence.
pub(super) fn leaves(text: &str) -> bool {
    handoff(text).is_some() || ends_here(text) || jumps(text)
}

/// Asks the language itself whether it reads a handoff in these words.
fn is_read_as_handoff(text: &str) -> bool {
    let project = compile(&Sources::from([("procedures/probe.md".to_owned(), format!("1. {text}"))])).project;
    project.procedures.values().flat_map(|it| it.steps.values()).any(|step| matches!(step.kind, StepKind::Escalate(_)))
}

impl Draft {
    pub(super) fn propose_exits(&mut self, project: &Project) {
        for index in self.steps() {
            self.propose_skip(index);
            self.propose_handoff(index);
            self.propose_stop(index, project);
        }
    }

    fn propose_handoff(&mut self, index: usize) {
        let body = self.sentences[index].body().to_owned();
        let is_conditional = pattern!(r"(?i)\b(if|unless|when|whenever|otherwise)\b|^for\b").is_match(&body);
        // Outside a branch it would end every run, so only the last step can mean that.
        let is_placed = self.around(index).any(|it| it.branch().is_some()) || self.steps().last() == Some(&index);
        if is_read_as_handoff(&body) {
            self.sentences[index].is_enforced_as_written = true;
        } else if let Some((phrase, clause)) = handoff(&body).filter(|_| is_placed && !is_conditional) {
            let edit = if !self.sentences[index].shown().contains('@')
                && is_read_as_handoff(&body.replacen(phrase, &clause, 1))
            {
                let to = if phrase.starts_with(char::is_uppercase) { capitalised(&clause) } else { clause };
                Edit::Reword { from: phrase.to_owned(), to }
            } else {
                Edit::LineAfter(capitalised(&clause) + ".")
            };
            let id =
                self.propose(index, Kind::Handoff, "Have the engine hand the conversation to staff.", edit, Vec::new());
            self.sentences[index].enforced_by.push(id);
        } else if handoff(&body).is_some() {
            let note =
                format!("Put this handoff under an `If …:` to have it enforced: \"{}\"", self.sentences[index].text);
            self.notes.push(note);
        }
    }

    /// A branch runs on into the next step, so one that says no would go on to do what it refused.
    fn propose_stop(&mut self, index: usize, project: &Project) {
        let head = &self.sentences[index];
        let end = index + 1 + self.sentences[index + 1..].iter().take_while(|it| it.depth > head.depth).count();
        let (body, later) = (&self.sentences[index..end], &self.sentences[end..]);
        if head.branch().is_none() || body[1..].iter().any(|it| it.branch().is_some()) {
            return;
        }
        let refusal = pattern!(
            r"(?i)\b(cannot|can['’]t|unable|not (eligible|possible|able|allowed)|ineligible|decline|deny|refuse|reject|too late|no refund|do not|don['’]t)\b"
        );
        let refuses = body.iter().any(|it| refusal.is_match(it.body()))
            && !body.iter().any(|it| it.writes(project))
            && later.iter().any(|it| it.writes(project));
        let has_left = body.iter().any(|it| handoff(it.body()).is_some() || jumps(it.body()));
        if !has_left && (refuses || body.iter().any(|it| ends_here(it.body()))) {
            let why = "End the procedure here. Without this, the run goes on to the steps below.";
            let id = self.propose(end - 1, Kind::Stop, why, Edit::LineAfter("Stop.".into()), Vec::new());
            self.sentences[end - 1].enforced_by.push(id);
        }
    }
}
