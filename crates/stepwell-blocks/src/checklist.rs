//! The steps and sections of a prompt, with their settings from the front matter.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::Value;

use crate::{Block, Fields, Refusal, Result, prompt};

/// What a `{{#step}}` or `{{#procedure}}` tag opens.
#[derive(Debug, Clone, Serialize)]
pub struct Marker {
    pub name: String,
    pub id: String,
    /// The tools that its pills name.
    pub tools: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Outline {
    /// The agent's own settings.
    pub agent: Fields,
    pub steps: Vec<Marker>,
    pub procedures: Vec<Marker>,
    /// By id. Steps of one id in several sections share theirs.
    pub step_settings: Fields,
    pub procedure_settings: Fields,
    /// The ids of steps that have settings and no block.
    pub hidden: Vec<String>,
}

/// A prompt that is being changed.
pub struct Checklists<'t> {
    text: &'t str,
    root: Block,
}

impl<'t> Checklists<'t> {
    pub fn read(text: &'t str) -> Result<Self> {
        Ok(Self { text, root: prompt::read(text)? })
    }

    pub fn write(mut self) -> Result<String> {
        let before = prompt::read(self.text)?.fields;
        let is_emptied = |key: &String, value: &Value| {
            value.as_object().is_some_and(Fields::is_empty) && before.get(key) != Some(value)
        };
        self.root.fields.retain(|key, value| !is_emptied(key, value));
        prompt::write(self.text, &self.root)
    }

    pub fn outline(&self) -> Outline {
        let agent = self.root.fields.iter().filter(|(key, _)| ["description", "variables"].contains(&key.as_str()));
        let steps = self.markers("step");
        let written: HashSet<&str> = steps.iter().map(|step| step.id.as_str()).collect();
        let hidden = self.entries("steps").map(|(key, _)| key).filter(|key| !written.contains(slug(key).as_str()));
        Outline {
            agent: agent.map(|(key, value)| (key.clone(), value.clone())).collect(),
            hidden: hidden.cloned().collect(),
            procedures: self.markers("procedure"),
            step_settings: self.settings("steps"),
            procedure_settings: self.settings("procedures"),
            steps,
        }
    }

    fn entries(&self, group: &str) -> impl Iterator<Item = (&String, &Value)> {
        self.root.fields.get(group).and_then(Value::as_object).into_iter().flatten()
    }

    fn settings(&self, group: &str) -> Fields {
        self.entries(group).map(|(key, value)| (slug(key), value.clone())).collect()
    }

    fn markers(&self, tag: &str) -> Vec<Marker> {
        let pieces = self.root.list("pieces");
        let marker = |(at, piece): (usize, &Block)| {
            let (name, inside) = (piece.text("name"), pieces[at + 1..].iter().take_while(|it| !it.kind.ends_with(tag)));
            let tools = inside.filter(|it| it.kind == "TOOL").map(|it| it.text("name").to_owned());
            Marker { name: name.to_owned(), id: slug(name), tools: tools.collect() }
        };
        pieces.iter().enumerate().filter(|(_, piece)| piece.kind.strip_prefix('#') == Some(tag)).map(marker).collect()
    }

    /// Gives the step with this index its title and settings. Steps that come `after` it follow a new title.
    pub fn set_step(&mut self, index: usize, title: &str, settings: Fields) -> Result<()> {
        let title = checked(title)?;
        let steps = self.markers("step");
        let old = steps.get(index).ok_or_else(|| Refusal("This step is no longer in the prompt.".into()))?;
        let namesakes = |id: &str| steps.iter().filter(|step| step.id == id).count();
        if slug(title) != old.id && namesakes(&slug(title)) > 0 {
            return Err(Refusal(format!("Another step is called \"{title}\" already. Choose another title.")));
        }
        if let Some(tag) = self.pieces().filter(|piece| piece.kind == "#step").nth(index) {
            tag.fields.insert("name".into(), title.into());
        }
        // Settings that another step of the same title shares stay where they are.
        let from = if namesakes(&old.id) > 1 { slug(title) } else { old.id.clone() };
        self.set_entry("steps", &from, &slug(title), settings);
        self.follow("after", &from, &slug(title));
        Ok(())
    }

    /// Gives a section its settings and its name, which the references in this prompt follow.
    pub fn set_procedure(&mut self, from: &str, to: &str, settings: Option<Fields>) -> Result<()> {
        let to = checked(to)?;
        let sections = self.markers("procedure");
        if to != from && sections.iter().any(|section| section.name == to) {
            return Err(Refusal(format!("This prompt has a procedure named {to} already. Choose another name.")));
        }
        self.rename_tags(&["#procedure", "PROCEDURE"], from, to);
        if sections.iter().any(|section| section.name == from) {
            let kept = || self.settings("procedures").get(&slug(from))?.as_object().cloned();
            self.set_entry("procedures", from, to, settings.or_else(kept).unwrap_or_default());
            self.follow("procedure", from, to);
        }
        Ok(())
    }

    pub fn set_agent(&mut self, mut settings: Fields) {
        for key in ["description", "variables"] {
            match settings.remove(key) {
                Some(value) => self.root.fields.insert(key.into(), value),
                None => self.root.fields.shift_remove(key),
            };
        }
    }

    pub fn clear_hidden_steps(&mut self) {
        let hidden: HashSet<String> = self.outline().hidden.iter().map(|key| slug(key)).collect();
        let is_hidden = |id: &Value| id.as_str().is_some_and(|id| hidden.contains(&slug(id)));
        let Some(steps) = self.root.fields.get_mut("steps").and_then(Value::as_object_mut) else { return };
        steps.retain(|key, _| !hidden.contains(&slug(key)));
        for settings in steps.values_mut().filter_map(Value::as_object_mut) {
            settings.retain(|key, after| match after {
                _ if key != "after" => true,
                Value::Array(ids) if ids.iter().any(is_hidden) => {
                    ids.retain(|id| !is_hidden(id));
                    !ids.is_empty()
                }
                id => !is_hidden(id),
            });
        }
    }

    pub(crate) fn rename_tags(&mut self, kinds: &[&str], from: &str, to: &str) {
        for piece in self.pieces().filter(|piece| kinds.contains(&piece.kind.as_str()) && piece.text("name") == from) {
            piece.fields.insert("name".into(), to.into());
        }
    }

    fn pieces(&mut self) -> impl Iterator<Item = &mut Block> {
        self.root.lists.values_mut().flatten()
    }

    fn set_entry(&mut self, group: &str, from: &str, to: &str, settings: Fields) {
        let mut entries = self.root.fields.get(group).and_then(Value::as_object).cloned().unwrap_or_default();
        let old =
            entries.keys().enumerate().find(|(_, key)| slug(key) == slug(from)).map(|(at, key)| (at, key.clone()));
        if old.is_none() && settings.is_empty() {
            return;
        }
        let (at, key) = old.unwrap_or((entries.len(), to.to_owned()));
        entries.shift_remove(&key);
        if !settings.is_empty() {
            let key = if slug(from) == slug(to) { key } else { to.to_owned() };
            entries.shift_remove(&key);
            entries.shift_insert(at.min(entries.len()), key, settings.into());
        }
        self.root.fields.insert(group.into(), entries.into());
    }

    /// Changes a name under this key of each step's settings.
    fn follow(&mut self, key: &str, from: &str, to: &str) {
        let steps = self.root.fields.get_mut("steps").and_then(Value::as_object_mut).into_iter().flatten();
        for value in steps.filter_map(|(_, settings)| settings.get_mut(key)).filter(|_| from != to) {
            let names = match value {
                Value::Array(names) => names.as_mut_slice(),
                name => std::slice::from_mut(name),
            };
            names
                .iter_mut()
                .filter(|name| name.as_str().map(slug) == Some(slug(from)))
                .for_each(|name| *name = to.into());
        }
    }
}

fn checked(name: &str) -> Result<&str> {
    if name.contains(['{', '}', '\n', '\r']) || !name.contains(char::is_alphanumeric) {
        return Err(Refusal("A name needs a letter or a digit, and cannot hold { or }.".into()));
    }
    Ok(name.trim())
}

/// A step's id, from its title.
fn slug(title: &str) -> String {
    stepwell_lang::text::slug(title, "-")
}
