//! The shop's own rules, and its record of what it has done.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::orders::{Order, Status, starting_orders};

const REFUND_DAYS: u8 = 5;
const REPLACEMENT_DAYS: u8 = 2;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Refund,
    Replacement,
    Cancellation,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Request {
    order_id: String,
    /// A refund without one is for the whole order.
    amount: Option<f64>,
}

/// One line of the ledger, which is also the answer to the request that made it.
#[derive(Debug, Clone, Serialize)]
pub struct Entry {
    pub action: Action,
    reference: String,
    order_id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    amount: Option<f64>,
    /// Until the money or the item arrives.
    #[serde(skip_serializing_if = "Option::is_none")]
    days: Option<u8>,
    #[serde(skip)]
    key: Option<String>,
    #[serde(skip)]
    request: Request,
}

#[derive(Debug)]
pub enum Refusal {
    NoSuchOrder,
    NotAllowed(&'static str),
}

#[derive(Debug)]
pub struct Shop {
    pub orders: Vec<Order>,
    pub ledger: Vec<Entry>,
}

impl Shop {
    pub fn open(today: Date) -> Self {
        Self { orders: starting_orders(today), ledger: Vec::new() }
    }

    /// A repeated `key` gets its first answer, and changes nothing.
    pub fn carry_out(&mut self, action: Action, request: Request, key: Option<String>) -> Result<Entry, Refusal> {
        if let Some(first) = self.ledger.iter().find(|entry| key.is_some() && entry.key == key) {
            let is_same = first.action == action && first.request == request;
            return is_same.then(|| first.clone()).ok_or(Refusal::NotAllowed("That key was used for another request."));
        }
        let order = self.orders.iter_mut().find(|order| order.id == request.order_id).ok_or(Refusal::NoSuchOrder)?;
        let amount = (action == Action::Refund).then(|| request.amount.unwrap_or(order.total));
        if let Some(reason) = objection(action, order, amount) {
            return Err(Refusal::NotAllowed(reason));
        }
        let (prefix, status, days) = match action {
            Action::Refund => ("RF", Status::Refunded, Some(REFUND_DAYS)),
            Action::Replacement => ("RP", Status::Replaced, Some(REPLACEMENT_DAYS)),
            Action::Cancellation => ("CX", Status::Cancelled, None),
        };
        (order.status, order.expected_delivery) = (status, None);
        let reference = format!("{prefix}-{}", 7001 + self.ledger.len());
        let entry = Entry { action, reference, order_id: request.order_id.clone(), amount, days, key, request };
        self.ledger.push(entry.clone());
        Ok(entry)
    }
}

fn objection(action: Action, order: &Order, amount: Option<f64>) -> Option<&'static str> {
    match (action, order.status) {
        (_, Status::Refunded) => Some("This order has been refunded already."),
        (_, Status::Replaced) => Some("This order has been replaced already."),
        (_, Status::Cancelled) => Some("This order has been cancelled."),
        (Action::Cancellation, Status::Processing) => None,
        (Action::Cancellation, _) => Some("This order has shipped."),
        (_, Status::Processing | Status::Shipped) => Some("This order has not been delivered."),
        (Action::Replacement, _) if order.final_sale => Some("This item is out of stock."),
        _ if amount.is_some_and(|amount| amount <= 0.0 || amount > order.total) => {
            Some("The amount must be above zero, and no more than the order cost.")
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::{Action::*, *};

    #[test]
    fn the_ledger_holds_only_what_the_rules_allow() {
        let mut shop = Shop::open(Date::default());
        let cases = [
            (Refund, "1001", Some(86.41), "a", None),
            (Refund, "1001", Some(-1.0), "b", None),
            (Refund, "1001", Some(86.4), "c", Some("RF-7001")),
            (Refund, "1001", Some(86.4), "c", Some("RF-7001")),
            (Refund, "1001", Some(86.4), "d", None),
            (Refund, "1002", Some(34.0), "c", None),
            (Replacement, "1001", None, "e", None),
            (Replacement, "1004", None, "f", None),
            (Replacement, "1002", None, "g", Some("RP-7002")),
            (Refund, "1006", None, "h", None),
            (Cancellation, "1007", None, "i", None),
            (Cancellation, "1006", None, "j", Some("CX-7003")),
            (Cancellation, "9999", None, "k", None),
        ];
        for (action, order, amount, key, reference) in cases {
            let entry = shop.carry_out(action, Request { order_id: order.into(), amount }, Some(key.into()));
            assert_eq!(entry.ok().map(|entry| entry.reference).as_deref(), reference, "{action:?} {order} {key}");
        }
        assert_eq!(shop.ledger.len(), 3);
    }
}
