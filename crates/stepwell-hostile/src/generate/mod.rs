//! Random projects, as source text. Each write comes with a promise of what it needs, and a way for an ordinary
//! customer to get it.

mod agents;
mod flows;
mod plain;
mod shop;
mod writes;

use std::sync::Arc;

use serde_json::{Map, Value, json};
pub(crate) use shop::{ORDERS, VERIFY};
use stepwell_lang::Sources;

use crate::{
    dice::Dice,
    oracle::Promise,
    setting::{Goal, Setting, release},
};

struct Generator<'g> {
    dice: &'g mut Dice,
    tools: Map<String, Value>,
    /// YAML flows by id. They are written as JSON, which is YAML too.
    flows: Map<String, Value>,
    /// Settings, plain-language flows and agents, by path.
    texts: Sources,
    promises: Vec<Promise>,
    goals: Vec<Goal>,
}

pub(crate) fn setting(dice: &mut Dice) -> Result<Setting, String> {
    let (flows, texts, promises, goals) = <_>::default();
    let mut generator = Generator { dice, tools: shop::tools(), flows, texts, promises, goals };
    generator.add_settings();
    generator.add_shared_flows();
    for id in ["refund", "exchange", "credit"] {
        match generator.dice.below(10) {
            0..=2 => generator.add_plain_flow(id),
            _ => generator.add_flow(id),
        }
    }
    if generator.dice.chance(40) {
        generator.add_agents();
    }
    let sources = generator.sources();
    generator.tighten();
    let releases = vec![release(&sources)?, release(&generator.sources())?];
    Ok(Setting { releases, goals: generator.goals, promises: Arc::new(generator.promises), sources, ..shop::setting() })
}

impl Generator<'_> {
    fn add_settings(&mut self) {
        let hours = self.dice.one(&["", "hours: {mon-fri: 09:00-12:30}\n"]);
        let closing = self.dice.one(&["", "", "close_after: 10m\n", "close_after: 2h\n"]);
        self.texts.insert("stepwell.yaml".into(), [shop::SETTINGS, hours, closing].concat());
    }

    fn sources(&self) -> Sources {
        let mut sources = self.texts.clone();

        sources.insert("tools.yaml".into(), format!("{:#}", json!(self.tools)));
        sources.extend(self.flows.iter().map(|(id, flow)| (format!("procedures/{id}.yaml"), format!("{flow:#}"))));
        sources
    }

    /// The next release: stricter tools, some switched off, and flows whose steps have moved.
    fn tighten(&mut self) {
        for promise in &self.promises {
            let tool = &mut self.tools[&promise.tool];
            match self.dice.below(6) {
                0 => tool["limit"]["amount"]["max"] = json!(25),
                1 => tool["gates"]["paused"] = json!({"rule": "args.amount < 10"}),
                2 => tool["confirm"] = json!(true),
                3 => tool["approval"] = json!(true),
                4 => tool["enabled"] = json!(false),
                _ => {}
            }
        }
        if self.dice.chance(15) {
            self.tools[self.dice.one(&[VERIFY, "lookup_order", "opening_hours"])]["enabled"] = json!(false);
        }
        for steps in self.flows.values_mut().filter_map(|flow| flow["procedure"]["main"].as_array_mut()) {
            steps.insert(0, json!({"note": "This run is on the second release."}));
        }
    }
}
