//! A rule, ready to run.

use rust_decimal::Decimal;

use crate::functions::Function;
use crate::pattern::Pattern;

#[derive(Debug)]
pub(crate) enum Node {
    Null,
    Bool(bool),
    Number(Decimal),
    Text(String),
    Now,
    /// A name that the scope answers.
    Name(String),
    /// The item of an enclosing loop, counted from the outermost.
    Item(usize, String),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
    /// Both `a.b` and `a[b]`.
    Member(Box<Node>, Box<Node>),
    Has(Box<Node>),
    Not(Box<Node>),
    Negate(Box<Node>),
    And(Box<[Node; 2]>),
    Or(Box<[Node; 2]>),
    Conditional(Box<[Node; 3]>),
    Binary(Operator, Box<[Node; 2]>),
    /// A method's target is its first argument.
    Call(&'static Function, Vec<Node>),
    /// `matches` with a pattern that is written out, compiled once.
    Matches(Box<Node>, Box<Pattern>),
    Loop(Box<Loop>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
}

#[derive(Debug)]
pub(crate) struct Loop {
    pub kind: LoopKind,
    pub over: Node,
    pub test: Node,
    /// What `map` makes of each item.
    pub transform: Option<Node>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum LoopKind {
    All,
    Exists,
    ExistsOne,
    /// `filter` and `map`.
    Collect,
}

impl Operator {
    pub fn orders(self) -> bool {
        matches!(self, Self::Less | Self::LessOrEqual | Self::Greater | Self::GreaterOrEqual)
    }
}

impl Node {
    /// How the author would name this, if it is a path such as `results.lookup_order.items[0]`.
    pub fn path(&self) -> Option<String> {
        match self {
            Self::Name(name) | Self::Item(_, name) => Some(name.clone()),
            Self::Member(parent, key) => Some(match &**key {
                Self::Text(key) => format!("{}.{key}", parent.path()?),
                Self::Number(index) => format!("{}[{index}]", parent.path()?),
                key => format!("{}[{}]", parent.path()?, key.path().as_deref().unwrap_or("…")),
            }),
            _ => None,
        }
    }
}
