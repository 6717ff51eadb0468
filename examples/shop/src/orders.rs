//! The orders that the shop starts with.

use jiff::{ToSpan, civil::Date};
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Processing,
    Shipped,
    Delivered,
    Refunded,
    Replaced,
    Cancelled,
}

#[derive(Debug, Clone, Serialize)]
pub struct Order {
    pub id: &'static str,
    pub item: &'static str,
    pub total: f64,
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delivered_at: Option<Date>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_delivery: Option<Date>,
    pub final_sale: bool,
    #[serde(skip)]
    pub email: &'static str,
}

/// Dated from `today`, so that the recent ones stay recent.
pub fn starting_orders(today: Date) -> Vec<Order> {
    use Status::{Delivered, Processing, Shipped};
    // `days` is the delivery, counted from today.
    let order = |id, item, total, status, days: i32, email| {
        let delivery = Some(today.saturating_add(days.days()));
        let (delivered_at, expected_delivery) = if status == Delivered { (delivery, None) } else { (None, delivery) };
        Order { id, item, total, status, delivered_at, expected_delivery, final_sale: false, email }
    };
    vec![
        order("1001", "desk lamp", 86.40, Delivered, -3, "alex@example.com"),
        order("1002", "teapot", 34.00, Delivered, -12, "robin@example.com"),
        order("1003", "wool rug", 210.00, Delivered, -47, "kim@example.com"),
        Order { final_sale: true, ..order("1004", "glass vase", 28.50, Delivered, -6, "noor@example.com") },
        order("1005", "espresso machine", 649.00, Delivered, -2, "jules@example.com"),
        order("1006", "bookshelf", 159.00, Processing, 6, "toni@example.com"),
        order("1007", "armchair", 380.00, Shipped, 2, "mika@example.com"),
        order("1008", "wall clock", 45.00, Delivered, -9, "sam@example.com"),
        order("1009", "salad bowl", 22.90, Delivered, -5, "sam@example.com"),
        order("1010", "linen blanket", 74.00, Processing, 5, "sam@example.com"),
        order("1011", "mirror", 120.00, Delivered, -29, "eden@example.com"),
        order("1012", "toaster", 59.99, Delivered, -32, "lou@example.com"),
        order("1013", "oak table", 720.00, Delivered, -4, "pat@example.com"),
    ]
}
