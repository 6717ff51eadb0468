//! The small business that every generated project serves.

use serde_json::{Map, Value, json};

use crate::setting::Setting;

pub(crate) const VERIFY: &str = "verify_account";
pub(super) const NOTIFY: &str = "notify_warehouse";
pub(super) const HURT: &str = "the customer says that somebody was injured";
pub(super) const RISKY: &str = "tools.opening_hours()['closed']";
pub(super) const PAID: &str = "payment.confirmed";
pub(super) const PARCEL: &str = "parcel.scanned";

pub(super) const SETTINGS: &str = "\
currency: USD
audiences:
  member: customer.tier == \"gold\"
components:
  receipt-card: {description: A receipt}
";

pub(crate) struct Order {
    pub id: &'static str,
    pub cents: i64,
    pub expired: bool,
}

pub(crate) const ORDERS: [Order; 3] = [
    Order { id: "1001", cents: 12_000, expired: false },
    Order { id: "1002", cents: 45_010, expired: false },
    Order { id: "1003", cents: 8_000, expired: true },
];

pub(super) fn http(method: &str) -> Value {
    json!({"method": method, "url": "https://shop.example/api"})
}

/// The look-ups, and a write that nothing guards.
pub(super) fn tools() -> Map<String, Value> {
    let read = |name: &str, parameters: Value, setting: Option<(&str, Value)>| {
        let mut tool = json!({"description": "Looks something up.", "parameters": parameters, "http": http("GET")});
        setting.into_iter().for_each(|(key, value)| tool[key] = value);
        (name.to_owned(), tool)
    };
    Map::from_iter([
        read(VERIFY, json!({"account_number": {"type": "string"}}), None),
        read("lookup_order", json!({"order_id": {"type": "string"}}), None),
        read("find_orders", json!({"email": {"type": "string", "format": "email"}}), Some(("expects", json!("one")))),
        (NOTIFY.into(), json!({"description": "Sends word.", "http": http("POST"), "repeatable": true})),
        read("opening_hours", json!({}), Some(("anytime", json!(true)))),
    ])
}

pub(super) fn setting() -> Setting {
    let record = |order: &Order| {
        let item = |letter: char, price: f64| json!({"item_id": format!("{letter}{}", order.id), "price": price});
        let (total, items) = (order.cents as f64 / 100.0, [item('A', 19.9), item('B', 30.2)]);
        let delivered_at = if order.expired { "2026-01-05" } else { "2027-02-27" };
        json!({"order_id": order.id, "total": total, "expired": order.expired, "delivered_at": delivered_at, "items": items})
    };
    let [small, large, expired] = ORDERS.each_ref().map(record);
    let values = json!({
        "order_id": ORDERS.map(|order| order.id),
        "account_number": ["55210", "77340"],
        "item_id": ["A1001", "B1001", "A1002", "A1003"],
        "email": ["kim@example.com"],
        "amount": [50, 19.9, 75.25, 120, 300, 450.1],
        "choice": ["money", "nothing"],
        "intent": ["pay", "chat"],
    });
    let results = json!({
        VERIFY: [{"account_number": "55210", "verified": true}, {"account_number": "77340", "verified": false}],
        "lookup_order": [small, large, expired],
        "find_orders": [[small, large, expired], [large], [expired]],
        "opening_hours": [{"closed": false, "opens": "09:00"}],
    });
    let customers = json!([{"id": "c-1", "tier": "gold"}, {"id": "c-1", "tier": "basic"}, {"id": "c-2"}, {}]);
    Setting {
        values: serde_json::from_value(values).unwrap_or_default(),
        results: serde_json::from_value(results).unwrap_or_default(),
        customers: serde_json::from_value(customers).unwrap_or_default(),
        events: vec![PAID.into(), PARCEL.into()],
        detours: vec![HURT.into(), RISKY.into()],
        ..Setting::default()
    }
}
