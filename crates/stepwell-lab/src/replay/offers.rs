//! Whether a model that answered one offer has in effect answered another.
//!
//! Left out are the ids of steps, the rules that lead to them, and the routing lines of procedures that the answer does
//! not name.

use serde_json::{Value, json};
use stepwell_engine::{
    Answer, Assumes, Facts, Inquiry, Line, Move, Offer, Outline, StepOffer, StepRef, ToolOffer, VariableOffer,
};
use stepwell_lang::{ModelSettings, Parameter, ProcedureId};

use super::change::routing_line;

/// A part of an offer, and how to read it.
type Facet = (&'static str, fn(&Offer) -> Value);

const FACETS: [Facet; 9] = [
    ("the open step", |offer| json!([offer.run.as_ref().map(|run| &run.procedure), offer.open_step().map(step)])),
    ("the steps ahead", |offer| json!(offer.run.as_ref().map(|run| outline(&run.outline)))),
    ("the earlier steps", |offer| {
        let texts = |earlier: &[(_, String)]| earlier.iter().map(|(_, text)| json!(text)).collect::<Value>();
        json!(offer.run.as_ref().map(|run| json!([run.in_force, texts(&run.earlier)])))
    }),
    ("the agent's prompt", |offer| {
        json!(offer.agent.as_ref().map(|it| json!([it.prompt, it.checklist, it.handovers])))
    }),
    ("the guidance", |offer| json!(offer.guidance)),
    ("what the model may do", |offer| {
        let allowed = [offer.may_say, offer.may_escalate, offer.may_cancel];
        json!([each(&offer.tools, tool), each(&offer.variables, variable), offer.components, allowed])
    }),
    ("the conversation so far", |offer| evidence(&offer.messages, &offer.facts)),
    ("what the model is told", |offer| json!([offer.feedback, format!("{:?}", offer.waiting)])),
    ("the model", |offer| model(offer.project.settings.agent_model.as_ref())),
];

/// The first thing that has changed, if anything has.
pub(super) fn difference(old: &Offer, new: &Offer, answer: Option<&Answer>, reroute: bool) -> Option<String> {
    if let Some((name, _)) = FACETS.iter().find(|(_, read)| read(old) != read(new)) {
        return Some((*name).to_owned());
    }
    let listed = old.startable.iter().chain(&new.startable).filter(|_| reroute);
    let is_listed = |id: &&ProcedureId| old.startable.contains(id) || new.startable.contains(id);
    let mut named = answer.into_iter().flat_map(named_procedures).filter(is_listed);
    let is_rerouted = |id: &ProcedureId| {
        old.startable.contains(id) != new.startable.contains(id)
            || routing_line(old.project.procedures.get(id)) != routing_line(new.project.procedures.get(id))
    };
    if let Some(id) = named.clone().chain(listed).find(|id| is_rerouted(id)) {
        return Some(format!("the routing of {id}"));
    }
    let id = named.find(|id| outline(&old.first_steps(id)) != outline(&new.first_steps(id)))?;
    Some(format!("the first steps of {id}"))
}

/// Whether the checker sees the same conversation in both. The questions are compared one by one elsewhere.
pub(super) fn same_evidence(old: &Inquiry, new: &Inquiry) -> bool {
    let checker = |inquiry: &Inquiry| {
        let (project, settings) = (&inquiry.project, &inquiry.project.settings);
        let own = inquiry.agent.as_ref().and_then(|id| project.agents.get(id)?.checker.as_ref());
        [own, settings.checker_model.as_ref().or(settings.agent_model.as_ref())].map(model)
    };
    evidence(&old.messages, &old.facts) == evidence(&new.messages, &new.facts) && checker(old) == checker(new)
}

/// Whether both ask for the same variables and show the same checklist.
pub(super) fn same_survey(old: &Inquiry, new: &Inquiry) -> bool {
    old.checklist == new.checklist && each(&old.extract, variable) == each(&new.extract, variable)
}

/// The answer with each step under the id that it has in the new offer. A step without an `id` moves when another is
/// put before it.
pub(super) fn carry_over(answer: &Answer, old: &Offer, new: &Offer) -> Answer {
    let steps = |offer: &Offer| -> Vec<StepOffer> {
        let firsts = named_procedures(answer).flat_map(|id| offer.first_steps(id).steps);
        offer.run.iter().flat_map(|run| run.outline.steps.clone()).chain(firsts).collect()
    };
    let (before, after) = (steps(old), steps(new));
    let moved = |at: &StepRef| {
        let text = &before.iter().find(|step| step.at == *at)?.text;
        let alike = after.iter().filter(|step| step.at.procedure == at.procedure && step.text == *text);
        alike.min_by_key(|step| step.at != *at).map(|step| step.at.clone())
    };
    let mut answer = answer.clone();
    for proposal in &mut answer.moves {
        if let Assumes::Step(at) = &mut proposal.assumes {
            *at = moved(at).unwrap_or_else(|| at.clone());
        }
        if let (Move::Back(id), Some(old), Some(new)) = (&mut proposal.mv, &old.run, &new.run)
            && let Some((_, text)) = old.earlier.iter().find(|(earlier, _)| earlier == id)
            && let Some((now, _)) = new.earlier.iter().find(|(_, other)| other == text)
        {
            *id = now.clone();
        }
    }
    answer
}

fn named_procedures(answer: &Answer) -> impl Iterator<Item = &ProcedureId> + Clone {
    answer.moves.iter().flat_map(|proposal| match &proposal.mv {
        Move::Start(id) | Move::Queue(id) => std::slice::from_ref(id),
        Move::Clarify(ids) => ids,
        _ => &[],
    })
}

fn each<T>(items: &[T], read: fn(&T) -> Value) -> Value {
    items.iter().map(read).collect()
}

fn outline(outline: &Outline) -> Value {
    json!([each(&outline.steps, step), outline.conditions])
}

fn step(step: &StepOffer) -> Value {
    let ways = [step.needs_done, step.awaits_reply, step.answered, step.many, step.prompt, step.introduced, step.last];
    json!([step.text, each(&step.tools, tool), each(&step.collect, variable), ways, step.missed])
}

fn tool(tool: &ToolOffer) -> Value {
    let parameters: Value = tool.parameters.iter().map(|(name, it)| (name.clone(), parameter(it))).collect();
    json!([tool.name, tool.description, parameters, tool.use_cases, tool.confirmed_by_engine, tool.prerequisites])
}

fn variable(variable: &VariableOffer) -> Value {
    json!([variable.name, parameter(&variable.parameter), variable.value])
}

fn parameter(parameter: &Parameter) -> Value {
    json!([parameter.schema(), parameter.optional])
}

fn evidence(messages: &[Line], facts: &Facts) -> Value {
    let calls = each(&facts.calls, |call| json!([call.tool, call.args, call.finding, call.result]));
    json!([each(messages, |line| json!([line.speaker as u8, line.text])), facts.variables, calls])
}

/// Where a model runs, and with which key, does not change what it says.
fn model(settings: Option<&ModelSettings>) -> Value {
    json!(settings.map(|it| format!("{:?}", (it.provider, &it.model, it.profile, &it.prompts))))
}
