//! A flow as it is written: blocks within blocks, whose jumps are still names.

use indexmap::IndexMap;
use stepwell_rules::Rule;

use crate::{Ending, Next, Parameters, Predicate, Procedure, Span, Starts, StepKind, Work};

pub(super) const MAIN: &str = "main";

pub(crate) struct Draft {
    /// Everything but the steps.
    pub(super) head: Procedure,
    pub(super) sections: Vec<(String, Vec<Block>)>,
}

/// A name, and where it is written.
#[derive(Clone)]
pub(super) struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone)]
pub(super) struct Block {
    pub id: Option<Name>,
    pub span: Span,
    pub action: Action,
    pub attempts: Option<u32>,
    pub otherwise: Option<Vec<Block>>,
}

#[derive(Clone)]
pub(super) enum Action {
    /// A step that holds no others and names none.
    Simple(StepKind),
    /// Work whose author did not say whether it awaits a reply.
    Instruction(Work),
    Decide {
        arms: Vec<(Predicate, Vec<Block>)>,
        fallback: Vec<Block>,
    },
    ForEach {
        items: Rule,
        name: String,
        body: Vec<Block>,
    },
    Goto(Name),
    End,
    Prompt {
        text: String,
        entries: Vec<Entry>,
    },
    /// Reported already. It keeps its place and its id, so that nothing else is reported for its sake.
    Broken,
}

/// An item of a prompt step's `tools`.
#[derive(Clone)]
pub(super) enum Entry {
    Tool(Choice),
    Branch { id: Option<String>, arms: Vec<(Option<Predicate>, Vec<Entry>)> },
    Ref(Name),
}

#[derive(Clone)]
pub(super) struct Choice {
    pub id: Option<String>,
    pub name: Name,
    pub description: String,
    pub parameters: Parameters,
    pub use_cases: Vec<String>,
    pub then: Vec<Block>,
}

impl Draft {
    pub(super) fn new(id: &str, file: &str) -> Self {
        let head = Procedure {
            id: id.into(),
            file: file.to_owned(),
            name: id.to_owned(),
            description: String::new(),
            trigger: String::new(),
            examples: Vec::new(),
            audience: None,
            starts: Starts::Intent,
            once: false,
            entry: Next::Finish(Ending::Ended),
            steps: IndexMap::new(),
        };
        Self { head, sections: Vec::new() }
    }

    /// Each of the two stands in for the other, and the name for both.
    pub(super) fn describe(&mut self, description: Option<String>, trigger: Option<String>) {
        self.head.description = description.or_else(|| trigger.clone()).unwrap_or_else(|| self.head.name.clone());
        self.head.trigger = trigger.unwrap_or_else(|| self.head.description.clone());
    }
}

impl Block {
    pub fn new(span: Span, action: Action) -> Self {
        Self { id: None, span, action, attempts: None, otherwise: None }
    }

    /// Calls `visit` on this block and then on each within it, in the order of the source.
    pub fn walk(&mut self, visit: &mut impl FnMut(&mut Block)) {
        visit(self);
        self.bodies().into_iter().flatten().for_each(|block| block.walk(visit));
    }

    /// The lists of blocks directly within this one.
    pub fn bodies(&mut self) -> Vec<&mut Vec<Block>> {
        let mut bodies = match &mut self.action {
            Action::Decide { arms, fallback } => arms.iter_mut().map(|(_, then)| then).chain([fallback]).collect(),
            Action::ForEach { body, .. } => vec![body],
            Action::Prompt { entries, .. } => {
                entries.iter_mut().flat_map(Entry::choices).map(|choice| &mut choice.then).collect()
            }
            _ => Vec::new(),
        };
        bodies.extend(&mut self.otherwise);
        bodies
    }
}

impl Entry {
    /// Its tools, those of every arm included.
    pub fn choices(&mut self) -> Vec<&mut Choice> {
        match self {
            Self::Tool(choice) => vec![choice],
            Self::Branch { arms, .. } => {
                arms.iter_mut().flat_map(|(_, entries)| entries).flat_map(Self::choices).collect()
            }
            Self::Ref(_) => Vec::new(),
        }
    }
}
