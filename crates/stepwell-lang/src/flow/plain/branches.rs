//! From items and their indentation to blocks within blocks.

use std::{iter::Peekable, vec::IntoIter};

use super::{
    clauses::{Clause, begins_with_control},
    items::{Item, Kind, items},
    outline::Numbered,
};
use crate::{
    Predicate, Span, StepKind,
    flow::tree::{Action, Block, Name},
    read::{Reader, looks_like_rule, mentions},
    text::pattern,
};

const DEEPEST: usize = 16;
/// Items in one numbered step, and bytes in one.
const MOST_ITEMS: usize = 200;
const LONGEST_STEP: usize = 20_000;

pub(super) fn blocks(reader: Reader, steps: Vec<Numbered>) -> Vec<Block> {
    // A numbered `Otherwise` belongs with the step before it.
    let mut groups = Vec::<Vec<Item>>::new();
    for step in steps {
        let span = step.lines[0].span.clone();
        if step.lines.len() > MOST_ITEMS || step.lines.iter().map(|line| line.text.len()).sum::<usize>() > LONGEST_STEP
        {
            reader
                .report
                .error(span, format!("A step can have at most {MOST_ITEMS} lines and {LONGEST_STEP} characters."))
                .fix("Split it into several steps.");
            continue;
        }
        let before = groups
            .last_mut()
            .filter(|group| group.len() < MOST_ITEMS && group.iter().any(|item| item.kind == Kind::If));
        let items = items(&step, before.is_some(), reader.report);
        match before.filter(|_| items.first().is_some_and(is_otherwise)) {
            Some(group) => group.extend(items),
            None => groups.push(items),
        }
    }
    groups.into_iter().flat_map(|items| Parser { reader, items: items.into_iter().peekable() }.step()).collect()
}

fn is_otherwise(item: &Item) -> bool {
    matches!(item.kind, Kind::Else | Kind::ElseIf)
}

fn opens_with_condition(text: &str) -> bool {
    let last_sentence = text.rsplit(". ").next().unwrap_or(text);
    pattern!("^(?i:(only |and |but )?(if|when|whenever|unless|in case|for|should|where)) ").is_match(last_sentence)
        && !pattern!("^(?i:for (example|instance))").is_match(last_sentence)
}

/// What follows a label that picks out a case, as `Guest members:` does.
fn after_case_label(text: &str) -> Option<&str> {
    let (label, rest) = text.split_once(':')?;
    let introduces_steps = pattern!(
        r"(?ix)\b(following|follows|these|this|steps?|example|instance|in\x20order)\b
        | ^(always|apologi[sz]e|ask|check|close|closing|confirm|do|end|escalat[a-z]+|explain|finally|finish|first|greet|hand[a-z]*
           |last|lastly|next|note|now|offer|say|tell|thank|then|wrap)\b"
    );
    // With words after it on its line, a label is usually the step's title.
    let names_a_group = pattern!(
        r"(?i)\b(members?|customers|guests?|users|callers|clients|subscribers|accounts|orders|tier|vips?|else|others)$"
    );
    let is_label = !label.contains(['@', '(', '"', ',']) && !label.contains(". ") && label.split(' ').count() <= 8;
    let is_case = !introduces_steps.is_match(label) && (rest.is_empty() || names_a_group.is_match(label));
    (is_label && is_case).then_some(rest.trim())
}

fn leaves(action: &Action) -> bool {
    matches!(action, Action::End | Action::Goto(_) | Action::Simple(StepKind::Escalate(_) | StepKind::Switch(_)))
}

struct Parser<'a> {
    reader: Reader<'a>,
    items: Peekable<IntoIter<Item>>,
}

/// Prose that has not become a step yet, since more may join it.
struct Pending {
    text: String,
    span: Span,
}

impl Parser<'_> {
    fn step(mut self) -> Vec<Block> {
        let Some(number) = self.items.peek().and_then(|first| first.number.clone()) else { return Vec::new() };
        let mut blocks = self.sequence(&|_| true, 0);
        while let Some(stray) = self.items.next() {
            self.reader
                .report
                .error(stray.span.clone(), "This `Otherwise` follows no `If …:` that it could belong to.")
                .fix("Put it right after the body of a branch that has no `Otherwise` yet.");
            blocks.push(Block { id: stray.number, ..Block::new(stray.span, Action::Broken) });
            blocks.extend(self.sequence(&|_| true, 0));
        }
        if blocks.is_empty() {
            self.reader.report.error(number.span.clone(), "This step is empty.").fix("Say what to do, or remove it.");
            blocks.push(Block::new(number.span.clone(), Action::Broken));
        }
        blocks[0].id = Some(number);
        number_the_rest(&mut blocks);
        blocks
    }

    fn sequence(&mut self, is_within: &dyn Fn(&Item) -> bool, depth: usize) -> Vec<Block> {
        let (mut blocks, mut pending) = (Vec::new(), None);
        let (mut false_branch, mut case_label): (Option<Span>, Option<Span>) = (None, None);
        while let Some(item) = self.items.next_if(|item| !is_otherwise(item) && is_within(item)) {
            let span = item.span.clone();
            if let Some(rest) = after_case_label(&item.text).filter(|_| item.kind == Kind::Prose) {
                case_label = Some(span.clone());
                self.refuse_false_branch(case_label.take_if(|_| begins_with_control(rest)));
            }
            let clauses = match item.kind {
                Kind::Prose => self.reader.clauses(&item.text, &span),
                Kind::Checkpoint => vec![Clause::Step(self.reader.plain_checkpoint(&item.text, &span))],
                Kind::Gate => vec![Clause::Step(self.reader.plain_gate(&item.text, &span))],
                _ => vec![Clause::Step(self.branch(&item, depth))],
            };
            for clause in clauses {
                match clause {
                    Clause::Prose(text) if self.join(&mut pending, &text, &item) => {}
                    Clause::Prose(text) => {
                        blocks.extend(self.work(pending.replace(Pending { text, span: span.clone() }), depth))
                    }
                    Clause::Step(action) => {
                        self.refuse_false_branch(false_branch.take().or(case_label.take_if(|_| leaves(&action))));
                        blocks.extend(self.work(pending.take(), depth));
                        blocks.push(Block::new(span.clone(), action));
                    }
                }
            }
            if item.kind == Kind::Prose && !item.text.ends_with(['.', '!', '?']) && opens_with_condition(&item.text) {
                false_branch = Some(span);
            }
        }
        blocks.extend(self.work(pending, depth));
        blocks
    }

    /// Under "When they are angry:", a handoff would happen on every run.
    fn refuse_false_branch(&self, head: Option<Span>) {
        if let Some(span) = head {
            self.reader
                .report
                .error(span, "This reads like a branch but is none, so what is under it would always happen.")
                .fix("Begin it with `If`, and end it with `:`.");
        }
    }

    /// Lines are one step, unless each names a tool of its own and they are not alternatives.
    fn join(&self, pending: &mut Option<Pending>, text: &str, item: &Item) -> bool {
        let Some(before) = pending else { return false };
        let has_tool = |text: &str| !mentions(text, self.reader.project).is_empty();
        let are_alternatives = before.text.contains('→') && text.contains('→');
        if has_tool(text) && has_tool(&before.text) && !are_alternatives {
            return false;
        }
        before.text.push(if item.is_bullet || text.contains('→') { '\n' } else { ' ' });
        before.text.push_str(text);
        before.span.end = item.span.end;
        true
    }

    fn work(&self, prose: Option<Pending>, depth: usize) -> Option<Block> {
        let Pending { text, span } = prose?;
        let work = self.reader.plain_work(&text, &span);
        Some(Block::new(span, Action::Instruction(crate::Work { lasting: depth > 0, ..work })))
    }

    fn branch(&mut self, head: &Item, depth: usize) -> Action {
        if depth >= DEEPEST {
            self.reader
                .report
                .error(head.span.clone(), format!("Branches can nest at most {DEEPEST} deep."))
                .fix("Jump to a later step with \"go to step N\".");
            self.items.by_ref().for_each(drop);
            return Action::Broken;
        }
        let mut arms = vec![(self.condition(head), self.body(head, depth))];
        let belongs =
            |item: &Item| is_otherwise(item) && (depth == 0 || (item.indent >= head.indent && item.number.is_none()));
        while let Some(next) = self.items.next_if(belongs) {
            let mut fallback = match next.kind {
                Kind::Else => self.body(&next, depth),
                _ if next.number.is_some() => vec![Block::new(next.span.clone(), self.branch(&next, depth))],
                _ => {
                    arms.push((self.condition(&next), self.body(&next, depth)));
                    continue;
                }
            };
            if let Some(first) = fallback.first_mut() {
                first.id = next.number;
            }
            return Action::Decide { arms, fallback };
        }
        Action::Decide { arms, fallback: Vec::new() }
    }

    fn body(&mut self, head: &Item, depth: usize) -> Vec<Block> {
        let (first_indent, is_inline) = self.items.peek().map_or((0, false), |first| (first.indent, first.is_inline));
        let is_within = |item: &Item| match (head.number.is_some(), is_inline) {
            (true, true) => item.kind != Kind::If || item.indent > head.indent,
            (true, false) => item.indent >= first_indent.min(head.indent + 1),
            (false, _) if depth == 0 && head.kind != Kind::If && !is_inline => {
                item.indent >= first_indent.min(head.indent + 1)
            }
            (false, _) => item.indent >= first_indent.clamp(head.indent, head.indent + 1),
        };
        let body = self.sequence(&is_within, depth + 1);
        if body.is_empty() {
            self.reader
                .report
                .error(head.span.clone(), "This branch has nothing under it.")
                .fix("Write what to do on the next line, indented.");
        }
        body
    }

    fn condition(&self, head: &Item) -> Predicate {
        let Item { text, span, .. } = head;
        let rule = text.strip_prefix('`').and_then(|rest| rest.strip_suffix('`')).filter(|rule| !rule.contains('`'));
        if let Some(rule) = rule {
            let parsed = self.reader.rule_at(rule, self.reader.report.find(span, rule), &[]);
            return parsed.map_or(Predicate::Language(String::new()), Predicate::Rule);
        }
        let report = self.reader.report;
        if let Some((_, tool)) = mentions(text, self.reader.project).first() {
            report
                .error(report.find(span, &text[tool.clone()]), "A condition cannot call a tool.")
                .fix("Use the tool in a step before this one, and name it here without the `@`.");
        } else if text.starts_with('`') || text.split('`').any(looks_like_rule) {
            report
                .warning(
                    report.find(span, text),
                    "This looks like a rule, but as it is written a model judges it as a sentence.",
                )
                .fix("To have it decided in code, put the whole condition between one pair of backticks.");
        }
        Predicate::Language(text.clone())
    }
}

/// After step 3 come 3.1, 3.2 and so on, in the order of the source.
fn number_the_rest(blocks: &mut [Block]) {
    let (mut number, mut count) = (String::new(), 0);
    for block in blocks {
        block.walk(&mut |block| match &block.id {
            Some(id) => (number, count) = (id.text.clone(), 0),
            None => {
                count += 1;
                block.id = Some(Name { text: format!("{number}.{count}"), span: block.span.clone() });
            }
        });
    }
}
