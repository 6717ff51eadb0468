//! The fields of an answer. Each is in the schema and also in the prompt, because self-hosted servers enforce a
//! schema without showing it to the model.
//!
//! The form is flat: a field costs about half the tokens of a variant in a list of moves.

use serde_json::{Map, Value};
use stepwell_engine::{Offer, ToolOffer, Waiting};
use stepwell_lang::StepId;

use super::menu::{Menu, distinct};
use super::{line, one_line, parameters};
use crate::schema::{self, list_of, nullable, of_type, one_of};
use crate::text::cut;

/// Enough of an earlier step to recognise it.
const EARLIER_STEP_BYTES: usize = 50;

pub(super) struct Form {
    fields: Map<String, Value>,
    pub legend: String,
}

impl Form {
    pub fn new(heading: &str) -> Self {
        Self { fields: Map::new(), legend: [heading, "\n"].concat() }
    }

    /// Only what the offer allows, in the order in which a model should decide it.
    pub fn for_turn(menu: &Menu, tools: &[&ToolOffer], conditions: &[(String, &str)]) -> Self {
        let mut form = Self::new("Fields, null or empty if unused:");
        form.routing(menu);
        form.answers(menu);
        form.calls(menu, tools);
        form.progress(menu, conditions);
        form.components(menu.offer);
        form.ways_out(menu.offer);
        form.message(menu, !tools.is_empty());
        form
    }

    pub fn add(&mut self, name: &str, shape: Value, meaning: &[&str]) {
        self.fields.insert(name.to_owned(), shape);
        self.legend.extend([name, ": "]);
        line(&mut self.legend, meaning);
    }

    pub fn into_schema(self) -> Value {
        schema::object(self.fields)
    }

    fn routing(&mut self, menu: &Menu) {
        if menu.listed.is_empty() {
            return;
        }
        if menu.offer.run.is_some() {
            // Interruptions are rare, and not worth a second list of names in every turn.
            self.add("start", optional_text(), &["another procedure, if needed first"]);
        } else {
            let ids = nullable(one_of(menu.listed.iter().map(|(procedure, _)| procedure.id.as_str())));
            self.add("reason", of_type("string"), &["a few words on what they want"]);
            self.add("start", ids, &["the procedure that fits; then work on its steps too"]);
        }
        if menu.listed.len() > 1 {
            self.add("confidence", of_type("number"), &["in start, 0 to 1"]);
            self.add("clarify", list_of(of_type("string")), &["[other procedures they may mean]"]);
        }
        if menu.listed.len() > 1 || menu.offer.run.is_some() {
            self.add("queue", optional_text(), &["a procedure newly requested, for later"]);
        }
    }

    /// What the customer's words settle.
    fn answers(&mut self, menu: &Menu) {
        let offer = menu.offer;
        if let Some(Waiting::Confirmation { clear_yes, .. }) = offer.waiting {
            let options = if clear_yes { &["unclear", "no", "yes"][..] } else { &["unclear", "no"] };
            let meaning = ", their answer to the engine's question. If they change a detail, use set or call";
            self.add("consent", one_of(options.iter().copied()), &[&options.join("|"), meaning]);
        }
        if !offer.records.is_empty() {
            let meaning = "the number of the record that they mean; if that is unclear, ask";
            self.add("pick", nullable(of_type("integer")), &[meaning]);
        }
        let earlier = talking_steps_behind(offer);
        if !earlier.is_empty() {
            let steps = earlier.iter().map(|(id, text)| format!("{id} ({})", cut(text, EARLIER_STEP_BYTES)));
            let steps = steps.collect::<Vec<_>>().join(", ");
            self.add("back", optional_text(), &["a step to redo if they change their mind: ", &one_line(&steps)]);
        }
        let variables = menu.variables();
        if !variables.is_empty() {
            let words = parameters::variables_in_words(&variables);
            self.add("set", parameters::variables_schema(&variables), &[&words, ", those just given or corrected"]);
        }
    }

    fn calls(&mut self, menu: &Menu, tools: &[&ToolOffer]) {
        if tools.is_empty() {
            return;
        }
        let names = one_of(distinct(tools.iter().map(|tool| tool.name.as_str()), PartialEq::eq));
        let args = parameters::arguments_schema(tools.iter().map(|tool| &tool.parameters));
        if menu.steps().any(|step| step.many) {
            let fields =
                [("call".to_owned(), names)].into_iter().chain(args.map(|args| ("args".to_owned(), nullable(args))));
            let meaning = "[{call: a tool to run now, args: {its arguments}}]";
            return self.add("calls", list_of(schema::object(fields.collect())), &[meaning]);
        }
        let must_call = menu.offer.open_step().is_some_and(|step| step.prompt) && menu.listed.is_empty();
        self.add("call", if must_call { names } else { nullable(names) }, &["a tool to run now"]);
        if let Some(args) = args {
            self.add("args", nullable(args), &["{its arguments}"]);
        }
    }

    fn progress(&mut self, menu: &Menu, conditions: &[(String, &str)]) {
        if menu.offer.run.is_some() || menu.offer.agent.is_some() {
            self.add("note", optional_text(), &["for the case file, if told to note"]);
        }
        let steps = menu.steps_that_need_done();
        if !steps.is_empty() {
            let meaning = " are finished]; one that asks, only once answered";
            let shape = list_of(one_of(steps.iter().map(AsRef::as_ref)));
            self.add("done", shape, &["[which of steps ", &steps.join(", "), meaning]);
        }
        for (name, condition) in conditions {
            self.add(name, nullable(of_type("boolean")), &["true|false, or null if unknown: ", &one_line(condition)]);
        }
    }

    fn components(&mut self, offer: &Offer) {
        let known = &offer.project.settings.components;
        let components: Vec<_> = offer.components.iter().filter_map(|name| known.get_key_value(name)).collect();
        if components.is_empty() {
            return;
        }
        let words = components.iter().map(|(name, component)| {
            format!("{name}{} {}", parameters::signature(&component.parameters), one_line(&component.description))
        });
        let names = nullable(one_of(components.iter().map(|(name, _)| name.as_str())));
        self.add("show", names, &["a component to display: ", &words.collect::<Vec<_>>().join("; ")]);
        if let Some(args) = parameters::arguments_schema(components.iter().map(|(_, shown)| &shown.parameters)) {
            self.add("show_args", nullable(args), &["{its arguments}"]);
        }
    }

    fn ways_out(&mut self, offer: &Offer) {
        if let Some(agent) = offer.agent.as_ref().filter(|agent| !agent.handovers.is_empty()) {
            let words: Vec<_> =
                agent.handovers.iter().map(|(id, about)| format!("{id} ({})", one_line(about))).collect();
            let ids = nullable(one_of(agent.handovers.iter().map(|(id, _)| id.as_str())));
            self.add("handover", ids, &["the agent to continue with: ", &words.join(", ")]);
        }
        if offer.may_cancel {
            self.add("cancel", of_type("boolean"), &["true if they drop this request"]);
        }
        if offer.may_escalate {
            self.add("escalate", optional_text(), &["why, if they want a person or you cannot help"]);
        }
    }

    fn message(&mut self, menu: &Menu, may_call: bool) {
        if !menu.offer.may_say {
            return;
        }
        if menu.outlines().any(|outline| outline.steps.len() > 1) {
            self.add("step", optional_text(), &["the step your message is for, if your moves succeed"]);
        }
        let after_call = if may_call { "; empty if it needs your call's result" } else { "" };
        let after_reply = if menu.offer.has_replied { "; empty if all is said" } else { "" };
        self.add("say", of_type("string"), &["your message", after_call, after_reply]);
    }
}

/// The earlier steps that only `back` can reopen. Any other is corrected by its own tool or variable.
fn talking_steps_behind(offer: &Offer) -> Vec<&(StepId, String)> {
    let Some(run) = offer.run.as_ref().filter(|_| offer.unread) else { return Vec::new() };
    let procedure = offer.project.procedures.get(&run.procedure);
    let only_talks = |id: &StepId| {
        let work = procedure.and_then(|procedure| procedure.steps.get(id)?.work());
        work.is_none_or(|work| work.tools.is_empty() && work.collect.is_empty())
    };
    run.earlier.iter().filter(|(id, _)| only_talks(id)).collect()
}

fn optional_text() -> Value {
    nullable(of_type("string"))
}
