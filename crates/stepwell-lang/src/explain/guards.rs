//! What stands between the model and one tool.

use jiff::SignedDuration;
use stepwell_rules::{Template, display};

use super::{Duties, Explainer};
use crate::{Approval, Gate, GateTest, Limit, ToolUse, text::listed};

impl Explainer<'_> {
    pub(super) fn tool(&self, duties: &mut Duties, used: &ToolUse) {
        let Some(tool) = self.project.tools.get(&used.tool) else { return };
        let name = &tool.name;
        let fixed = |parameter: &str| tool.with.get(parameter).or_else(|| used.with.get(parameter));
        let free: Vec<&str> =
            tool.parameters.keys().map(String::as_str).filter(|parameter| fixed(parameter).is_none()).collect();
        for (parameter, value) in tool.parameters.keys().filter_map(|parameter| Some((parameter, fixed(parameter)?))) {
            duties.code(format!("{name}: `{parameter}` is fixed to {}", self.value(value)));
        }
        if !free.is_empty() {
            duties.model(format!("{name}: choosing {}.", listed(&free, "and")));
        }
        let identifiers: Vec<_> = free.iter().filter(|parameter| tool.parameters[**parameter].identifier).collect();
        if !identifiers.is_empty() {
            duties
                .code(format!("{name}: {} must come from the customer or from a result.", listed(identifiers, "and")));
        }
        tool.gates
            .iter()
            .for_each(|gate| self.gate(duties, &format!("{name}: the gate `{}` requires", gate.name), gate, &free));
        tool.limits
            .iter()
            .chain(&used.limits)
            .for_each(|limit| duties.code(format!("{name}: {}", limit_in_words(limit))));
        if tool.confirm.is_some() {
            duties.code(format!("{name}: every call waits for the customer's confirmation."));
        }
        match &tool.approval {
            Some(Approval::Always) => duties.code(format!("{name}: every call waits for staff approval.")),
            Some(Approval::When(when)) => {
                self.decided(duties, &format!("{name}: a call waits for staff approval when"), when, &free)
            }
            None => {}
        }
        if let Some(awaited) = &tool.completes_on {
            duties.code(format!("{name}: a call is only accepted until the event `{}` confirms it.", awaited.event));
        }
    }

    pub(super) fn gate(&self, duties: &mut Duties, opening: &str, gate: &Gate, model_args: &[&str]) {
        match &gate.test {
            GateTest::Holds(predicate) => self.decided(duties, opening, predicate, model_args),
            GateTest::Completed(id) => duties.code(format!("{opening} that `{id}` has completed.")),
        }
    }

    /// The end of a sentence.
    pub(super) fn value(&self, value: &Template) -> String {
        let written = display(value.source());
        format!("`{written}`.{}", self.supplied.caveat(value.reads(), &written, super::supplied::ANY_ARGS))
    }
}

fn limit_in_words(limit: &Limit) -> String {
    let counted = match &limit.parameter {
        Some(parameter) => format!("`{parameter}` has a limit of {} in total", limit.max),
        None => format!("there is a limit of {} on calls", limit.max),
    };
    let per =
        limit.per.as_ref().map_or("in this conversation".into(), |per| format!("for each `{}`", display(per.source())));
    let within = limit.within.map(|within| format!(" within {}", length(within))).unwrap_or_default();
    let above = if limit.approval_above { "needs staff approval" } else { "is refused" };
    format!("{counted} {per}{within}; a call above it {above}.")
}

pub(crate) fn length(duration: SignedDuration) -> String {
    const DAY: i64 = 24 * 60 * 60;
    match duration.as_secs() {
        seconds if seconds >= DAY && seconds % DAY == 0 => format!("{}d", seconds / DAY),
        _ => format!("{duration:#}"),
    }
}
