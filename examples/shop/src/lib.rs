//! A small shop with an HTTP API, and the Stepwell project that supports its customers.

mod api;
mod orders;
mod shop;

use serde_json::{Map, Value};
use stepwell_lang::Sources;

pub use api::router;

/// What to try.
pub const WELCOME: &str = "\
You are a customer of Fernhill Home. Say that something arrived broken, ask where an order is, or cancel one.
  1001  a desk lamp, delivered this week: it can be refunded or replaced
  1003  a rug, delivered too long ago
  1004  a vase from the final sale
  1005  an espresso machine, whose refund needs staff approval
  1006  a bookshelf that has not shipped, so it can be cancelled
  sam@example.com has several orders.";

macro_rules! files {
    ($($path:literal),* $(,)?) => {
        Sources::from([$(($path.to_owned(), include_str!(concat!("../", $path)).to_owned())),*])
    };
}

/// The project's files.
pub fn sources() -> Sources {
    files![
        "stepwell.yaml",
        "tools.yaml",
        "procedures/cancel-order.md",
        "procedures/damaged-item.yaml",
        "procedures/order-status.yaml",
        "knowledge/about.md",
        "knowledge/returns.md",
        "knowledge/shipping.md",
    ]
}

/// The files under `tests/`.
pub fn scenarios() -> Sources {
    files!["tests/cancel-order.yaml", "tests/damaged-item.yaml", "tests/order-status.yaml"]
}

/// What the shop's website would say about its visitor. They are not signed in, so it does not know their orders.
pub fn customer() -> Map<String, Value> {
    Map::from_iter([("id".to_owned(), "visitor".into())])
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_project_has_no_errors_or_warnings() {
        let sources = super::sources();
        let diagnostics = stepwell_lang::compile(&sources).diagnostics;
        assert_eq!(stepwell_lang::render(&diagnostics, &sources, false), "");
    }
}
