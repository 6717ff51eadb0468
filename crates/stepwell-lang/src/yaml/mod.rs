//! YAML as a tree that knows its places, and a reader that records what is wrong and carries on.
//!
//! ```
//! use stepwell_lang::{Report, yaml::{self, Node}};
//!
//! let report = Report::new("pet.yaml", "name: Rex\nlgs: 4\n");
//! if let Some(tree) = yaml::parse(&report) {
//!     let fields = tree.root().fields(&["name", "legs"]);
//!     assert_eq!(fields.required("name").and_then(Node::text), Some("Rex"));
//!     assert_eq!(fields.get("legs").and_then(Node::count), None);
//! }
//! assert_eq!(report.finish()[0].fix.as_deref(), Some("Did you mean `legs`?"));
//! ```

mod fields;
mod node;
mod parse;
mod quote;
mod scalar;
mod slips;

pub use fields::Fields;
pub use node::Node;
pub(crate) use parse::parse_part;
pub use parse::{LARGEST_FILE, parse, parse_large};
pub use quote::quoted;

use crate::{Report, Span};

/// A parsed file.
#[derive(Debug)]
pub struct Tree<'a> {
    report: &'a Report<'a>,
    root: Raw,
}

impl Tree<'_> {
    /// Null for a file that holds nothing.
    pub fn root(&self) -> Node<'_> {
        Node::root(self.report, &self.root)
    }
}

#[derive(Debug, Clone)]
struct Raw {
    span: Span,
    shape: Shape,
}

#[derive(Debug, Clone)]
enum Shape {
    /// Only a plain (unquoted) scalar can be a number, a boolean or null.
    Scalar {
        text: String,
        plain: bool,
    },
    List(Vec<Raw>),
    Map(Vec<Pair>),
    /// Its problem is reported already, so reading it gives nothing and says nothing.
    Broken,
}

#[derive(Debug, Clone)]
struct Pair {
    key: String,
    key_span: Span,
    value: Raw,
}
