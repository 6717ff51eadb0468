//! Rules in CEL, and values with `{{ }}` in them.
//!
//! The `cel` crate only parses. Its tree is lowered once and evaluated here, over borrowed JSON and with one kind of
//! number, an exact decimal.

mod budget;
mod currency;
mod error;
mod eval;
mod functions;
mod json;
mod lower;
mod number;
mod operators;
mod pattern;
mod rule;
mod scope;
mod syntax;
mod template;
mod time;
mod tree;
mod val;

pub use currency::money;
pub use error::{RuleError, SyntaxError};
pub use json::{DEEPEST_VALUE, display, is_deeper_than, is_too_deep, one_or_many, same};
pub use number::{decimal, json_number};
pub use pattern::pattern_bytes;
pub use rule::{Reads, Rule};
pub use scope::{Datum, Scope};
pub use template::Template;
pub use time::duration;
