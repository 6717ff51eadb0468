//! Running a rule.

use rust_decimal::prelude::ToPrimitive;

use crate::Scope;
use crate::budget::Budget;
use crate::error::{Outcome, RuleError, excerpt};
use crate::functions::Args;
use crate::operators::Operators;
use crate::pattern::Pattern;
use crate::tree::{Loop, LoopKind, Node, Operator};
use crate::val::{List, Map, Text, Val};

const KEYS_SHOWN: usize = 12;

pub(crate) struct Evaluation<'a> {
    scope: &'a dyn Scope,
    budget: &'a Budget,
    /// Names already asked of the scope, which may have to assemble its answer.
    names: Vec<(&'a str, Val<'a>)>,
    /// The current item of each enclosing loop.
    items: Vec<Val<'a>>,
    /// The patterns whose compiling is paid for.
    patterns: Vec<&'a Pattern>,
}

impl<'a> Evaluation<'a> {
    pub fn new(scope: &'a dyn Scope, budget: &'a Budget) -> Self {
        Self { scope, budget, names: Vec::new(), items: Vec::new(), patterns: Vec::new() }
    }

    pub fn value(&mut self, node: &'a Node) -> Outcome<Val<'a>> {
        self.budget.spend(1)?;
        match node {
            Node::Null => Ok(Val::Null),
            Node::Bool(truth) => Ok(Val::Bool(*truth)),
            Node::Number(number) => Ok(Val::Number(*number)),
            Node::Text(text) => Ok(Val::Text(Text::Borrowed(text))),
            Node::Now => Ok(Val::Time(self.scope.now())),
            Node::Name(name) => {
                self.name(name).ok_or_else(|| RuleError::new(format!("Nothing is called `{name}` here.")))
            }
            Node::Item(level, _) => Ok(self.items[*level].clone()),
            Node::List(items) => self.values(items).map(Val::list),
            Node::Map(entries) => self.record(entries),
            Node::Member(parent, key) => self.member(parent, key),
            Node::Has(path) => self.find(path).map(|found| Val::Bool(!matches!(found, Val::Null))),
            Node::Not(operand) => self.truth(operand).map(|truth| Val::Bool(!truth)),
            Node::Negate(operand) => self.negate(operand),
            Node::And(operands) => settle(false, operands.iter().map(|operand| self.truth(operand))).map(Val::Bool),
            Node::Or(operands) => settle(true, operands.iter().map(|operand| self.truth(operand))).map(Val::Bool),
            Node::Conditional(parts) => {
                self.truth(&parts[0]).and_then(|yes| self.value(&parts[if yes { 1 } else { 2 }]))
            }
            Node::Binary(operator, operands) => self.binary(*operator, operands),
            Node::Call(function, nodes) => self.values(nodes).and_then(|values| {
                Args { function, nodes, values: &values, scope: self.scope, budget: self.budget }.call()
            }),
            Node::Matches(subject, pattern) => self.matches(subject, pattern),
            Node::Loop(each) => self.each(each),
        }
    }

    pub fn truth(&mut self, node: &'a Node) -> Outcome<bool> {
        match self.value(node)? {
            Val::Bool(truth) => Ok(truth),
            other => Err(wrong_kind(node, &other, "true or false")),
        }
    }

    fn values(&mut self, nodes: &'a [Node]) -> Outcome<Vec<Val<'a>>> {
        nodes.iter().map(|node| self.value(node)).collect()
    }

    fn name(&mut self, name: &'a str) -> Option<Val<'a>> {
        if let Some((_, known)) = self.names.iter().find(|(known, _)| *known == name) {
            return Some(known.clone());
        }
        let value = Val::from(self.scope.get(name)?);
        self.names.push((name, value.clone()));
        Some(value)
    }

    fn record(&mut self, entries: &'a [(Node, Node)]) -> Outcome<Val<'a>> {
        let mut fields: Vec<(Text, Val)> = Vec::with_capacity(entries.len());
        for (key, value) in entries {
            let key = self.value(key)?.as_key()?;
            self.budget.spend_bytes(key.len() * fields.len())?;
            if fields.iter().any(|(earlier, _)| **earlier == *key) {
                return Err(RuleError::new(format!("The key `{}` is there twice.", excerpt(&key))));
            }
            fields.push((key, self.value(value)?));
        }
        Ok(Val::Map(Map::Built(fields.into())))
    }

    fn member(&mut self, parent: &'a Node, key: &'a Node) -> Outcome<Val<'a>> {
        let (value, key) = (self.value(parent)?, self.value(key)?);
        self.look_up(&value, &key)?.ok_or_else(|| missing(parent, &value, &key))
    }

    /// Follows a path. Whatever is missing on the way makes it null.
    fn find(&mut self, path: &'a Node) -> Outcome<Val<'a>> {
        let found = match path {
            Node::Name(name) => self.name(name),
            Node::Member(parent, key) => match (self.find(parent)?, self.find(key)?) {
                (_, Val::Null) => None,
                (parent, key) => self.look_up(&parent, &key)?,
            },
            _ => Some(self.value(path)?),
        };
        Ok(found.unwrap_or(Val::Null))
    }

    fn look_up(&self, parent: &Val<'a>, key: &Val<'a>) -> Outcome<Option<Val<'a>>> {
        self.budget.spend_bytes(key.text_length())?;
        Ok(match (parent, key) {
            (Val::Map(fields), _) => fields.get(&key.as_key()?),
            (Val::List(items), Val::Number(index)) if index.is_integer() => {
                index.to_usize().and_then(|at| items.get(at))
            }
            _ => None,
        })
    }

    fn negate(&mut self, operand: &'a Node) -> Outcome<Val<'a>> {
        match self.value(operand)? {
            Val::Number(number) => Ok(Val::Number(-number)),
            Val::Duration(duration) => duration.checked_neg().map(Val::Duration).ok_or_else(RuleError::out_of_range),
            other => Err(wrong_kind(operand, &other, "a number")),
        }
    }

    fn binary(&mut self, operator: Operator, operands: &'a [Node; 2]) -> Outcome<Val<'a>> {
        let (left, right) = (self.value(&operands[0])?, self.value(&operands[1])?);
        let operators = Operators { zone: self.scope.zone(), budget: self.budget };
        operators.apply(operator, &left, &right).map_err(|error| {
            let paths: Vec<String> = operands.iter().filter_map(Node::path).collect();
            if paths.is_empty() { error } else { RuleError::new(format!("{}: {error}", paths.join(" and "))) }
        })
    }

    fn matches(&mut self, subject: &'a Node, pattern: &'a Pattern) -> Outcome<Val<'a>> {
        if !self.patterns.iter().any(|paid| std::ptr::eq(*paid, pattern)) {
            pattern.pay_to_compile(self.budget)?;
            self.patterns.push(pattern);
        }
        match self.value(subject)? {
            Val::Text(text) => pattern.is_in(&text, self.budget).map(Val::Bool),
            other => Err(wrong_kind(subject, &other, "text")),
        }
    }

    fn each(&mut self, each: &'a Loop) -> Outcome<Val<'a>> {
        let items = match self.value(&each.over)? {
            Val::List(items) => items,
            Val::Map(fields) => List::Built(fields.iter().map(|(key, _)| Val::Text(key)).collect()),
            other => return Err(wrong_kind(&each.over, &other, "a list")),
        };
        self.budget.spend(items.len())?;
        if let LoopKind::All | LoopKind::Exists = each.kind {
            let verdicts = items.iter().map(|item| self.with_item(item, |this| this.truth(&each.test)));
            return settle(each.kind == LoopKind::Exists, verdicts).map(Val::Bool);
        }
        let mut kept = Vec::new();
        for item in items.iter() {
            kept.extend(self.with_item(item.clone(), |this| match (this.truth(&each.test)?, &each.transform) {
                (false, _) => Ok(None),
                (true, None) => Ok(Some(item)),
                (true, Some(transform)) => this.value(transform).map(Some),
            })?);
        }
        Ok(if each.kind == LoopKind::ExistsOne { Val::Bool(kept.len() == 1) } else { Val::list(kept) })
    }

    fn with_item<T>(&mut self, item: Val<'a>, work: impl FnOnce(&mut Self) -> T) -> T {
        self.items.push(item);
        let result = work(self);
        self.items.pop();
        result
    }
}

/// CEL's logic: one `decisive` verdict settles it, whatever went wrong with the others and in whichever order.
pub(crate) fn settle(decisive: bool, verdicts: impl Iterator<Item = Outcome<bool>>) -> Outcome<bool> {
    let mut failure: Option<RuleError> = None;
    for verdict in verdicts {
        match verdict {
            Ok(truth) if truth == decisive => return Ok(decisive),
            // Callers may forgive a missing key, so it must not hide a fault of another kind.
            Err(error) if failure.as_ref().is_none_or(|first| first.missing_key && !error.missing_key) => {
                failure = Some(error);
            }
            _ => {}
        }
    }
    failure.map_or(Ok(!decisive), Err)
}

fn subject(node: &Node) -> String {
    node.path().unwrap_or_else(|| "The value".to_owned())
}

pub(crate) fn wrong_kind(node: &Node, value: &Val, needed: &str) -> RuleError {
    RuleError::new(format!("{} is {}, but the rule needs {needed}.", subject(node), value.describe()))
}

fn missing(parent: &Node, value: &Val, key: &Val) -> RuleError {
    let subject = subject(parent);
    let name = key.as_key().map_or_else(|_| key.describe(), |key| excerpt(&key));
    match (value, key) {
        (Val::Map(fields), _) if fields.len() == 0 => {
            RuleError::missing(format!("{subject} has no `{name}`. It is empty."))
        }
        (Val::Map(fields), _) => {
            let keys: Vec<String> = fields.iter().take(KEYS_SHOWN).map(|(key, _)| excerpt(&key)).collect();
            let more = if fields.len() > KEYS_SHOWN { " and more" } else { "" };
            RuleError::missing(format!("{subject} has no `{name}`. It has: {}{more}.", keys.join(", ")))
        }
        (Val::List(items), Val::Number(_)) => {
            RuleError::missing(format!("{subject} has no item {name}. It has {}, counted from 0.", items.len()))
        }
        (Val::List(_), _) => {
            RuleError::new(format!("{subject} is a list, so it has no `{name}`. Take an item with [0], or use size()."))
        }
        _ => RuleError {
            message: format!("{subject} is {}, so it has no `{name}`.", value.describe()),
            missing_key: matches!(value, Val::Null),
        },
    }
}
