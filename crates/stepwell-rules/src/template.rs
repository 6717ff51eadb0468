//! Values with `{{ RULE }}` in their strings.

use serde_json::Value;

use crate::budget::Budget;
use crate::rule::storable;
use crate::{Reads, Rule, RuleError, Scope, SyntaxError, display, syntax};

/// A JSON value in whose strings `{{ RULE }}` is filled in.
#[derive(Debug, Clone)]
pub struct Template {
    source: Value,
    shape: Shape,
    reads: Reads,
}

#[derive(Debug, Clone)]
enum Shape {
    Fixed(Value),
    Rule(Rule),
    Text(Vec<Shape>),
    List(Vec<Shape>),
    Map(Vec<(String, Shape)>),
}

impl Template {
    /// An error's span counts from the start of the string that holds the fault.
    pub fn parse(source: &Value) -> Result<Self, SyntaxError> {
        let mut reads = Reads::default();
        let shape = Shape::parse(source, &mut reads)?;
        Ok(Self { source: source.clone(), shape, reads })
    }

    /// A value in which nothing is filled in, whatever it holds.
    pub fn literal(value: Value) -> Self {
        Self { shape: Shape::Fixed(value.clone()), source: value, reads: Reads::default() }
    }

    pub fn source(&self) -> &Value {
        &self.source
    }

    pub fn reads(&self) -> &Reads {
        &self.reads
    }

    /// A string that is exactly one `{{ }}` keeps the rule's type.
    pub fn value(&self, scope: &dyn Scope) -> Result<Value, RuleError> {
        self.shape.fill(scope, &Budget::new()).and_then(storable)
    }

    pub fn text(&self, scope: &dyn Scope) -> Result<String, RuleError> {
        self.shape.text(scope, &Budget::new())
    }
}

impl Shape {
    fn parse(source: &Value, reads: &mut Reads) -> Result<Self, SyntaxError> {
        match source {
            Value::String(text) if text.contains("{{") => Self::parse_text(text, reads),
            Value::Array(items) => {
                items.iter().map(|item| Self::parse(item, reads)).collect::<Result<_, _>>().map(Self::List)
            }
            Value::Object(fields) => {
                let fields = fields.iter().map(|(key, value)| Ok((key.clone(), Self::parse(value, reads)?)));
                fields.collect::<Result<_, _>>().map(Self::Map)
            }
            _ => Ok(Self::Fixed(source.clone())),
        }
    }

    fn parse_text(text: &str, reads: &mut Reads) -> Result<Self, SyntaxError> {
        let mut parts = Vec::new();
        let mut done = 0;
        while let Some(open) = text[done..].find("{{").map(|at| done + at) {
            if open > done {
                parts.push(Self::Fixed(text[done..open].into()));
            }
            let (rule, end) = parse_rule(text, open)?;
            reads.include(rule.reads());
            parts.push(Self::Rule(rule));
            done = end;
        }
        // A YAML block ends in a line break that its author did not ask for.
        if parts.len() == 1 && matches!(&text[done..], "" | "\n") {
            return Ok(parts.swap_remove(0));
        }
        parts.push(Self::Fixed(text[done..].into()));
        Ok(Self::Text(parts))
    }

    fn fill(&self, scope: &dyn Scope, budget: &Budget) -> Result<Value, RuleError> {
        match self {
            Self::Fixed(value) => Ok(value.clone()),
            Self::Rule(rule) => rule.value_within(scope, budget),
            Self::Text(_) => self.text(scope, budget).map(Value::String),
            Self::List(items) => items.iter().map(|item| item.fill(scope, budget)).collect(),
            Self::Map(fields) => {
                fields.iter().map(|(key, value)| Ok((key.as_str(), value.fill(scope, budget)?))).collect()
            }
        }
    }

    fn text(&self, scope: &dyn Scope, budget: &Budget) -> Result<String, RuleError> {
        match self {
            Self::Fixed(value) => Ok(display(value)),
            Self::Text(parts) => parts.iter().map(|part| part.text(scope, budget)).collect(),
            _ => Ok(display(&self.fill(scope, budget)?)),
        }
    }
}

/// The rule whose `{{` stands at `open`, and where its `}}` ends.
fn parse_rule(text: &str, open: usize) -> Result<(Rule, usize), SyntaxError> {
    let start = open + "{{".len();
    let length = syntax::find_closing_braces(&text[start..])
        .ok_or_else(|| SyntaxError::new("This `{{` is never closed.", "Add `}}` after the rule.").at(open..start))?;
    let end = start + length + "}}".len();
    let rule = Rule::parse(&text[start..start + length]).map_err(|error| {
        let span = error.span.clone().map_or(open..end, |span| start + span.start..start + span.end);
        error.at(span)
    })?;
    Ok((rule, end))
}
