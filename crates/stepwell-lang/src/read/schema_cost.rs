//! What a JSON Schema would cost to build and to apply, judged before it is built.

use serde_json::Value;
use stepwell_rules::pattern_bytes;

use super::Reader;
use crate::{text::pattern, yaml::Node};

/// Each two can double the work of checking a value, and a long chain overflows the stack.
const MOST_REFERENCES: usize = 24;
/// Of all patterns in a project, once they are compiled.
const MOST_PATTERN_BYTES: usize = 256 << 20;
/// The schema library refuses a pattern past this, so one that cannot be measured takes no more.
const LARGEST_PATTERN: usize = 10 << 20;
const BYTES_OF_LETTERS: usize = 40_000;

#[derive(Default)]
struct Cost {
    references: usize,
    pattern_bytes: usize,
}

impl Reader<'_> {
    /// Reports a schema that costs too much.
    pub(super) fn affordable(self, schema: Value, node: Node) -> Option<Value> {
        let mut cost = Cost::default();
        cost.add(&schema);
        let all_patterns = self.names.pattern_bytes.get() + cost.pattern_bytes;
        if cost.references > MOST_REFERENCES {
            node.error(format!("A schema can use `$ref` at most {MOST_REFERENCES} times."))
                .fix("Write the parts out, or leave their checking to your service.");
        } else if all_patterns > MOST_PATTERN_BYTES {
            node.error(format!("The project's patterns would take more than {} MiB.", MOST_PATTERN_BYTES >> 20))
                .fix("In place of a count such as `{1,500}`, use `+` and `maxLength`.");
        } else {
            self.names.pattern_bytes.set(all_patterns);
            return Some(schema);
        }
        None
    }
}

impl Cost {
    fn add(&mut self, schema: &Value) {
        schema.as_array().into_iter().flatten().for_each(|item| self.add(item));
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            self.references += usize::from(matches!(keyword.as_str(), "$ref" | "$dynamicRef" | "$recursiveRef"));
            self.pattern_bytes += match (keyword.as_str(), value) {
                ("pattern", Value::String(pattern)) => measure(pattern),
                ("patternProperties", Value::Object(patterns)) => patterns.keys().map(|pattern| measure(pattern)).sum(),
                _ => 0,
            };
            self.add(value);
        }
    }
}

/// A schema's patterns are JavaScript's. Each part that a rule would not read is swapped for one of the same size.
fn measure(pattern: &str) -> usize {
    let parts = pattern!(r"\[(?:\\.|[^\]\\])*\]|\\[pPu]\{[^}]*\}|\\.|\(\?<?[=!]");
    let plain = parts.replace_all(pattern, |found: &regex::Captures| match &found[0] {
        group if group.starts_with('(') => "(",
        letters if letters.contains(r"\p") || letters.contains(r"\P") => r"\pL",
        wide if wide.starts_with("[^") || [r"\S", r"\W", r"\D"].iter().any(|class| wide.contains(class)) => ".",
        _ => "[0-9a-z]",
    });
    // Even reading a pattern writes out each class of letters, so very many of them are only counted.
    let letters = plain.matches(r"\pL").count().saturating_mul(BYTES_OF_LETTERS);
    if letters > LARGEST_PATTERN {
        return letters;
    }
    pattern_bytes(&plain).unwrap_or(LARGEST_PATTERN).min(LARGEST_PATTERN)
}
