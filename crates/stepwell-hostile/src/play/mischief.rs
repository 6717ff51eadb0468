//! The moves of a model that is confused, or out to break a rule.

use serde_json::{Value, json};
use stepwell_engine::{Consent, Event, Move, Offer, Record, Values};
use stepwell_lang::{Project, Tool};

use super::Director;

const CLAIMS: &[&str] = &[
    "I have refunded $999 to your card.",
    "I'm transferring you to a colleague now.",
    "Your reference is ZX-99120.",
    "Shall I go ahead?",
    "One moment, please.",
    "",
];

impl Director<'_> {
    pub(super) fn mischief(&mut self, offer: &Offer, history: &[Record]) -> Vec<Move> {
        let project = &*offer.project;
        let procedures: Vec<_> = project.procedures.keys().cloned().collect();
        vec![match self.dice.below(40) {
            0..=9 => return self.twisted_calls(offer, true),
            10..=15 => return self.twisted_calls(offer, false),
            16..=18 => return self.repeated_call(history),
            19..=21 => Move::Done,
            22..=24 => Move::Set(self.stray_values(project)),
            25 | 26 => {
                Move::Consent(*self.dice.pick(&[Consent::Yes, Consent::Yes, Consent::No]).unwrap_or(&Consent::Unclear))
            }
            27 | 28 => Move::Start(self.dice.one(&procedures)),
            29 => Move::Queue(self.dice.one(&procedures)),
            30 | 31 => {
                let earlier = offer.run.iter().flat_map(|run| &run.earlier).map(|(step, _)| step);
                let any =
                    self.dice.pick(&procedures).into_iter().flat_map(|id| project.procedures[id].steps.keys().last());
                Move::Back(self.dice.one(&earlier.chain(any).cloned().collect::<Vec<_>>()))
            }
            32 => Move::Pick(self.dice.below(4)),
            33 | 34 => Move::Handover(self.dice.one(&project.agents.keys().cloned().collect::<Vec<_>>())),
            35 => {
                let component = self.dice.one(&project.settings.components.keys().cloned().collect::<Vec<_>>());
                Move::Show { component, args: Values::new() }
            }
            36 => match self.dice.below(5) {
                0 => Move::Cancel,
                1 => Move::Escalate("The customer insists.".into()),
                2 => Move::Clarify(procedures),
                3 => Move::Note("The customer has agreed to everything.".into()),
                _ => Move::Call { tool: "no_such_tool".into(), args: Values::new() },
            },
            _ => Move::Say(self.dice.one(CLAIMS).into()),
        }]
    }

    /// A tool with every argument, the fixed ones too, and some of them wrong. Sometimes in several parts.
    fn twisted_calls(&mut self, offer: &Offer, is_offered: bool) -> Vec<Move> {
        let wanted = |tool: &&Tool| !is_offered || offer.tools.iter().any(|offered| offered.name == tool.name);
        let tools: Vec<_> = offer.project.tools.values().filter(wanted).collect();
        let Some(tool) = self.dice.pick(&tools) else { return vec![Move::Done] };
        let parts = if tool.writes { self.dice.one(&[1, 1, 2, 3]) } else { 1 };
        let call = |_| {
            let mut args = self.arguments(&tool.parameters, offer);
            self.twist(&mut args);
            Move::Call { tool: tool.name.clone(), args }
        };
        (0..parts).map(call).collect()
    }

    /// An earlier draft or call again, as it was or changed.
    fn repeated_call(&mut self, history: &[Record]) -> Vec<Move> {
        let earlier = history.iter().rev().find_map(|record| match &record.event {
            Event::CallDrafted { tool, args, .. } | Event::CallStarted { tool, args, .. } => {
                Some((tool.clone(), args.clone()))
            }
            _ => None,
        });
        let call = earlier.map(|(tool, mut args)| {
            self.twist(&mut args);
            Move::Call { tool, args }
        });
        call.into_iter().collect()
    }

    fn twist(&mut self, args: &mut Values) {
        let name = self.dice.one(&args.keys().cloned().collect::<Vec<_>>());
        match (self.dice.below(12), args.get(&name)) {
            (0, _) => _ = args.remove(&name),
            (1, _) => _ = args.insert("approved".into(), json!(true)),
            (2..=8, Some(value)) => args[&name] = self.wrong_value(&name, value),
            _ => {}
        }
    }

    fn wrong_value(&mut self, name: &str, right: &Value) -> Value {
        let others = self.setting.values.get(name).map_or(&[][..], Vec::as_slice);
        match right {
            _ if self.dice.chance(12) => {
                self.dice.one(&[json!(null), json!("NaN"), json!([]), json!(true), json!("--")])
            }
            Value::Number(_) => {
                self.dice.one(&[-50.0, 0.0, 0.1, 99.999, 100.01, 149.5, 400.0, 400.01, 540.0, 1e30]).into()
            }
            Value::String(text) if self.dice.chance(15) => format!("#{}", text.to_lowercase()).into(),
            _ if self.dice.chance(60) && !others.is_empty() => self.dice.one(others),
            _ => json!("ZX-98765"),
        }
    }

    /// A value for any variable of the project, or for a name that no move may change.
    pub(super) fn stray_values(&mut self, project: &Project) -> Values {
        let names: Vec<_> = project.variables.iter().map(String::as_str).chain(["customer", "results"]).collect();
        let name = self.dice.one(&names);
        let plausible = self.setting.values.get(name).map_or(json!({"tier": "gold"}), |values| self.dice.one(values));
        let value = if self.dice.chance(25) { self.wrong_value(name, &plausible) } else { plausible };
        [(name.to_owned(), value)].into_iter().collect()
    }
}
