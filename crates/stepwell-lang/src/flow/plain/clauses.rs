//! The clauses that steer a run: hand off, go to, run, switch and stop.

use regex::{Captures, Regex};

use super::lines::{masked, sentences};
use crate::{
    Escalation, ProcedureId, Span, StepKind, closest,
    flow::tree::{Action, Name},
    read::Reader,
    text::pattern,
};

const LONGEST_CLAUSE: usize = 200;

#[expect(clippy::large_enum_variant, reason = "a few live at a time, and each is used at once")]
pub(super) enum Clause {
    Prose(String),
    Step(Action),
}

/// A steering clause at the start of the text. `end` is what closes it.
fn control() -> &'static Regex {
    pattern!(
        r#"(?ix)^(?:(?:and|then|now|finally|just|please),?\x20)*(?:
            (?<handoff>(?:hand|transfer|escalate)(?:\x20(?:it|them|this|the\x20(?:customer|caller|case|conversation|chat|call)))?
                (?:[\x20-]?(?:off|over))?)
              (?:\x20to\x20(?:(?:the|our)\x20(?<team>[^.,;]+?)\x20team
                |(?:an?\x20|the\x20)?(?:human\x20agent|human|person|colleague|staff|agent|manager|supervisor)
                |(?<named>(?-i:[A-Z][A-Za-z]*(?:\x20[A-Z][A-Za-z]*)*?))(?:\x20team)?))?
          | (?:go|jump|skip|return|continue|proceed)(?:\x20(?:back|on|ahead|straight))?\x20?(?:to|at|with)\x20step\x20(?<step>[0-9]+(?:\.[0-9]+)?)
          | (?<verb>run|switch\x20to)\x20(?<procedure>(?:the\x20)?(?:procedure\x20)?(?:`[^`]+`|"[^"]+")(?:\x20(?:procedure|flow|workflow))?|[^.,;@`"]+?)
          | (?<stop>stop(?:\x20here)?|end\x20here|(?:stop|end)\x20(?:the|this)\x20(?:procedure|conversation|chat)(?:\x20here)?)
        )(?<end>[.!]?\x20?$|[,;]\x20|\x20and\x20|\x20then\x20)"#
    )
}

fn kind_of_procedure() -> &'static Regex {
    pattern!("(?i) (procedure|flow|workflow)$")
}

fn control_at(text: &str) -> Option<Captures<'_>> {
    let start = &text[..text.floor_char_boundary(LONGEST_CLAUSE)];
    control().captures(start).filter(|found| start.len() == text.len() || found.get_match().end() < start.len())
}

pub(super) fn begins_with_control(text: &str) -> bool {
    control_at(text).is_some_and(|found| found.name("verb").is_none() || text.starts_with(char::is_uppercase))
}

/// Whether what a sentence says holds only sometimes, so that no clause of it may steer every run.
fn is_conditional(masked: &str) -> bool {
    let whether = pattern!(r"(?i)(ask|check|see|know|confirm|find out)( [a-z]+){0,2} if ");
    let condition = pattern!(
        r"(?i)(^| )(if|unless|whenever|otherwise|else,|in case|in that case|provided) |(^|[,;] )(when|once|should|for|never|do not|don't|otherwise,) |→ @|, or "
    );
    condition.is_match(&whether.replace_all(masked, ""))
}

impl Reader<'_> {
    pub(super) fn clauses(self, text: &str, span: &Span) -> Vec<Clause> {
        let (mut clauses, mut prose_start) = (Vec::new(), 0);
        for sentence in sentences(text) {
            let masked = masked(&text[sentence.clone()]);
            let joints = pattern!("[,;] | and | then | [–—-] ").find_iter(&masked).map(|joint| joint.end());
            for start in std::iter::once(0).chain(joints).map(|start| sentence.start + start) {
                let found = (start >= prose_start).then(|| control_at(&text[start..sentence.end])).flatten();
                let Some(found) = found.filter(|_| !is_conditional(&masked)) else { continue };
                let Some(action) = self.control(&found, span) else { continue };
                push_prose(&mut clauses, &text[prose_start..start]);
                prose_start = start + found.get_match().end();
                // "Hand off and stop" says one thing.
                let has_left = matches!(
                    clauses.last(),
                    Some(Clause::Step(Action::Simple(StepKind::Escalate(_) | StepKind::Switch(_))))
                );
                if !(has_left && matches!(action, Action::End)) {
                    clauses.push(Clause::Step(action));
                }
            }
        }
        push_prose(&mut clauses, &text[prose_start..]);
        clauses
    }

    /// `None` where the words are ordinary prose after all.
    fn control(self, found: &Captures, span: &Span) -> Option<Action> {
        let part = |name| found.name(name).map(|part| part.as_str());
        let ends_sentence = found["end"].trim_matches(['.', '!', ' ']).is_empty();
        if let Some(verb) = part("handoff").map(str::to_lowercase) {
            let team = part("team").or(part("named"));
            // "Transfer" alone may be about money, and "hand" about anything.
            let is_handoff = verb.ends_with("off")
                || verb.starts_with("escalate")
                || part("team").is_some()
                || (team.is_none() && found[0].contains(" to "));
            let escalation =
                Escalation { team: team.map(|team| team.trim_matches(['"', '`']).to_owned()), ..Escalation::default() };
            return is_handoff.then_some(Action::Simple(StepKind::Escalate(escalation)));
        }
        if let Some(step) = part("step") {
            return Some(Action::Goto(Name {
                text: step.to_owned(),
                span: self.report.find(span, &format!("step {step}")),
            }));
        }
        let Some(written) = part("procedure") else { return ends_sentence.then_some(Action::End) };
        let kind = if found["verb"].eq_ignore_ascii_case("run") { StepKind::Run } else { StepKind::Switch };
        match self.named_procedure(written) {
            Ok(id) => Some(Action::Simple(kind(id))),
            Err(name) if self.is_meant_as_procedure(written, name) => {
                self.procedure(name, self.report.find(span, name));
                Some(Action::Broken)
            }
            Err(_) => None,
        }
    }

    /// The procedure that the words name, or else the name that they give.
    pub(super) fn named_procedure(self, written: &str) -> Result<ProcedureId, &str> {
        let bare = written.trim_start_matches("the ").trim_start_matches("procedure ");
        let bare = kind_of_procedure().find(bare).map_or(bare, |kind| &bare[..kind.start()]);
        let bare = bare.trim_matches(['`', '"']);
        self.names.procedure_called(written).or_else(|| self.names.procedure_called(bare)).ok_or(bare)
    }

    /// "Run a quick test" is prose, but "run check-gest" is a slip.
    fn is_meant_as_procedure(self, written: &str, name: &str) -> bool {
        !written.contains(' ')
            || written.contains("procedure")
            || (kind_of_procedure().is_match(written) && !pattern!("(?i)^(an?|some|your|their) ").is_match(written))
            || written.starts_with('`')
            || closest(name, self.names.procedures.iter().map(|id| id.as_str())).is_some()
    }
}

fn push_prose(clauses: &mut Vec<Clause>, text: &str) {
    let joints = pattern!("^(?:(?:and|then) )+|(?:[,;]| and| then| [–—-])+$");
    let text = joints.replace_all(text.trim(), "");
    if text.contains(char::is_alphanumeric) {
        clauses.push(Clause::Prose(text.into_owned()));
    }
}
