//! From CEL's tree to ours, checking all that can be checked before the rule runs.

use cel::IdedExpr;
use cel::common::ast::{CallExpr, EntryExpr, Expr, IdedEntryExpr, LiteralValue, operators as cel_operator};
use jiff::tz::TimeZone;

use crate::functions::FUNCTIONS;
use crate::pattern::Pattern;
use crate::syntax::{self, MACROS};
use crate::tree::{Loop, LoopKind, Node, Operator};
use crate::{Reads, SyntaxError, number, time};

const MAX_DEPTH: usize = 64;

const OPERATORS: [(&str, Operator); 12] = [
    (cel_operator::ADD, Operator::Add),
    (cel_operator::SUBSTRACT, Operator::Subtract),
    (cel_operator::MULTIPLY, Operator::Multiply),
    (cel_operator::DIVIDE, Operator::Divide),
    (cel_operator::MODULO, Operator::Remainder),
    (cel_operator::EQUALS, Operator::Equal),
    (cel_operator::NOT_EQUALS, Operator::NotEqual),
    (cel_operator::LESS, Operator::Less),
    (cel_operator::LESS_EQUALS, Operator::LessOrEqual),
    (cel_operator::GREATER, Operator::Greater),
    (cel_operator::GREATER_EQUALS, Operator::GreaterOrEqual),
    (cel_operator::IN, Operator::In),
];

/// What other languages call our functions.
const FOREIGN_NAMES: [(&str, &str); 14] = [
    ("len", "size"),
    ("length", "size"),
    ("count", "size"),
    ("includes", "contains"),
    ("lower", "lowerAscii"),
    ("toLowerCase", "lowerAscii"),
    ("upper", "upperAscii"),
    ("toUpperCase", "upperAscii"),
    ("strip", "trim"),
    ("str", "string"),
    ("float", "number"),
    ("date", "timestamp"),
    ("any", "exists"),
    ("every", "all"),
];

type Lowered<T = Node> = Result<T, SyntaxError>;

pub(crate) fn lower(source: &str) -> Lowered<(Node, Reads)> {
    let parsed = syntax::parse(source)?;
    let mut lowering = Lowering { source, reads: Reads::default(), items: Vec::new(), depth: 0 };
    let root = lowering.node(&parsed)?;
    Ok((root, lowering.reads))
}

struct Lowering<'a> {
    source: &'a str,
    reads: Reads,
    /// The names that enclosing loops give their items.
    items: Vec<&'a str>,
    depth: usize,
}

impl<'a> Lowering<'a> {
    fn node(&mut self, parsed: &'a IdedExpr) -> Lowered {
        if self.depth == MAX_DEPTH {
            return Err(SyntaxError::too_complex());
        }
        self.depth += 1;
        let node = match &parsed.expr {
            Expr::Literal(value) => literal(value),
            Expr::Ident(name) => Ok(self.name(name, None)),
            Expr::Select(select) => self.member(&select.operand, Node::Text(select.field.clone())),
            Expr::List(list) => {
                list.elements.iter().map(|item| self.node(item)).collect::<Lowered<_>>().map(Node::List)
            }
            Expr::Map(map) => map.entries.iter().map(|entry| self.entry(entry)).collect::<Lowered<_>>().map(Node::Map),
            Expr::Call(call) => self.operation(call),
            _ => Err(unsupported()),
        };
        self.depth -= 1;
        node
    }

    fn nodes<const N: usize>(&mut self, parsed: &'a [IdedExpr]) -> Lowered<Box<[Node; N]>> {
        let nodes = parsed.iter().map(|each| self.node(each)).collect::<Lowered<Vec<_>>>()?;
        nodes.try_into().map_err(|_| unsupported())
    }

    fn entry(&mut self, entry: &'a IdedEntryExpr) -> Lowered<(Node, Node)> {
        let EntryExpr::MapEntry(entry) = &entry.expr else { return Err(unsupported()) };
        Ok((self.node(&entry.key)?, self.node(&entry.value)?))
    }

    /// `field` is what the rule takes from the name, if that is known before it runs.
    fn name(&mut self, name: &str, field: Option<&str>) -> Node {
        if let Some(level) = self.items.iter().rposition(|item| *item == name) {
            return Node::Item(level, name.to_owned());
        }
        match (name, field) {
            ("now", _) => return Node::Now,
            ("results" | "calls", Some(tool)) => self.reads.tools.extend([tool.to_owned()]),
            ("results" | "calls", None) => self.reads.any_tool = true,
            _ => {}
        }
        self.reads.names.insert(name.to_owned());
        Node::Name(name.to_owned())
    }

    fn member(&mut self, parent: &'a IdedExpr, key: Node) -> Lowered {
        let parent = match (&parent.expr, &key) {
            (Expr::Ident(name), Node::Text(field)) => self.name(name, Some(field)),
            _ => self.node(parent)?,
        };
        Ok(Node::Member(parent.into(), key.into()))
    }

    fn operation(&mut self, call: &'a CallExpr) -> Lowered {
        match (call.func_name.as_str(), call.args.as_slice()) {
            (cel_operator::INDEX, [parent, key]) => self.node(key).and_then(|key| self.member(parent, key)),
            (cel_operator::LOGICAL_NOT, [operand]) => self.node(operand).map(Box::new).map(Node::Not),
            (cel_operator::NEGATE, [operand]) => self.node(operand).map(Box::new).map(Node::Negate),
            (cel_operator::LOGICAL_AND, operands) => self.nodes(operands).map(Node::And),
            (cel_operator::LOGICAL_OR, operands) => self.nodes(operands).map(Node::Or),
            (cel_operator::CONDITIONAL, operands) => self.nodes(operands).map(Node::Conditional),
            (name, operands) => match OPERATORS.iter().find(|(known, _)| *known == name) {
                Some((_, operator)) => binary(*operator, self.nodes(operands)?),
                None => self.call(call),
            },
        }
    }

    fn call(&mut self, call: &'a CallExpr) -> Lowered {
        let written = call.func_name.as_str();
        let name = MACROS.into_iter().find(|name| name.to_ascii_uppercase() == written).unwrap_or(written);
        let args: Vec<&IdedExpr> = call.target.as_deref().into_iter().chain(&call.args).collect();
        let node = match name {
            "has" => self.has(&args),
            "all" => self.each(name, LoopKind::All, &args),
            "exists" => self.each(name, LoopKind::Exists, &args),
            "exists_one" | "existsOne" => self.each(name, LoopKind::ExistsOne, &args),
            "map" | "filter" => self.each(name, LoopKind::Collect, &args),
            _ => self.function(name, &args),
        };
        node.map_err(|error| match error.span {
            Some(_) => error,
            None => error.at(syntax::find_call(self.source, name)),
        })
    }

    fn has(&mut self, args: &[&'a IdedExpr]) -> Lowered {
        if let [path] = args
            && let path @ (Node::Name(_) | Node::Item(..) | Node::Member(..)) = self.node(path)?
        {
            return Ok(Node::Has(path.into()));
        }
        Err(misused("has", "has(customer.email)"))
    }

    fn each(&mut self, name: &str, kind: LoopKind, args: &[&'a IdedExpr]) -> Lowered {
        let misused = || misused(name, &format!("list.{name}(item, …)"));
        let (over, item, test, transform) = match (name, args) {
            ("map", [over, item, transform]) => (over, item, None, Some(transform)),
            ("map", [over, item, test, transform]) => (over, item, Some(test), Some(transform)),
            (_, [over, item, test]) => (over, item, Some(test), None),
            _ => return Err(misused()),
        };
        let Expr::Ident(item) = &item.expr else { return Err(misused()) };
        let over = self.node(over)?;
        self.items.push(item);
        let test = test.map_or(Ok(Node::Bool(true)), |test| self.node(test))?;
        let transform = transform.map(|transform| self.node(transform)).transpose()?;
        self.items.pop();
        Ok(Node::Loop(Box::new(Loop { kind, over, test, transform })))
    }

    fn function(&mut self, name: &str, args: &[&'a IdedExpr]) -> Lowered {
        let function = FUNCTIONS.iter().find(|function| function.name() == name).ok_or_else(|| unknown(name))?;
        if !function.arity.contains(&args.len()) {
            return Err(misused(name, function.usage));
        }
        let mut args = args.iter().map(|arg| self.node(arg)).collect::<Lowered<Vec<_>>>()?;
        let unreadable =
            |text| Err(SyntaxError::new(format!("`{name}` cannot read \"{text}\"."), example(function.usage)));
        match (name, args.as_slice()) {
            ("matches", [_, Node::Text(pattern)]) => {
                let pattern = Pattern::read(pattern)
                    .map_err(|error| SyntaxError::new(error.message, "Check its brackets and backslashes."))?;
                Ok(Node::Matches(args.swap_remove(0).into(), pattern.into()))
            }
            ("duration", [Node::Text(text)]) if time::signed_duration(text).is_none() => unreadable(text),
            ("timestamp", [Node::Text(text)]) if time::timestamp(text, &TimeZone::UTC).is_none() => unreadable(text),
            _ => Ok(Node::Call(function, args)),
        }
    }
}

fn literal(value: &LiteralValue) -> Lowered {
    Ok(match value {
        LiteralValue::Null => Node::Null,
        LiteralValue::Boolean(truth) => Node::Bool(*truth.inner()),
        LiteralValue::Int(whole) => Node::Number((*whole.inner()).into()),
        LiteralValue::UInt(whole) => Node::Number((*whole.inner()).into()),
        LiteralValue::Double(float) => Node::Number(
            number::from_float(*float.inner())
                .ok_or_else(|| SyntaxError::new("A number in this rule is too large.", "Use at most 28 digits."))?,
        ),
        LiteralValue::String(text) => Node::Text(text.inner().to_owned()),
        LiteralValue::Bytes(_) => return Err(unsupported()),
    })
}

fn binary(operator: Operator, operands: Box<[Node; 2]>) -> Lowered {
    if operator.orders() && matches!(operands[0], Node::Binary(inner, _) if inner.orders()) {
        return Err(SyntaxError::new("Comparisons cannot be chained.", "Write `low < value && value < high`."));
    }
    Ok(Node::Binary(operator, operands))
}

fn unsupported() -> SyntaxError {
    SyntaxError::new("Rules have no bytes or typed messages.", "Use text, or a record such as {\"id\": 1}.")
}

fn example(usage: &str) -> String {
    format!("Write it like `{usage}`.")
}

fn misused(name: &str, usage: &str) -> SyntaxError {
    SyntaxError::new(format!("`{name}` cannot take these arguments."), example(usage))
}

fn unknown(name: &str) -> SyntaxError {
    let known = || FUNCTIONS.iter().map(|function| function.name()).chain(MACROS);
    let distance = |known: &str| strsim::osa_distance(&known.to_lowercase(), &name.to_lowercase());
    let foreign = FOREIGN_NAMES.iter().find(|(foreign, _)| *foreign == name).map(|(_, ours)| *ours);
    let nearest =
        known().min_by_key(|known| distance(known)).filter(|known| distance(known) <= known.len().div_ceil(4));
    let fix = match foreign.or(nearest) {
        _ if name == "now" => "Write `now` without brackets.".to_owned(),
        Some(meant) => format!("Did you mean `{meant}`?"),
        None => format!("The functions are: {}.", known().collect::<Vec<_>>().join(", ")),
    };
    SyntaxError::new(format!("There is no function `{name}`."), fix)
}
