#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod annotate;
mod draft;
mod rules;
mod save;

use async_trait::async_trait;
use serde_json::Value;
use stepwell_lang::Sources;
use stepwell_writer::Adviser;

const TOOLS: &str = "
find_booking:
  description: Find a booking.
  parameters: {reference: string}
  http: {method: GET, url: 'https://hotel.example/bookings'}
issue_refund:
  description: Pay money back.
  parameters: {amount: number}
  http: {method: POST, url: 'https://hotel.example/refunds'}
";

const SCENARIO: &str = "
customer: {stays: 3}
tools:
  find_booking: [{returns: []}, {returns: {total: 120, fee: '9.50', tax_cents: 900, paid_at: 2027-03-01, nights: 2}}]
";

fn project(files: &[(&str, &str)]) -> Sources {
    let usual = [("tools.yaml", TOOLS), ("tests/one.yaml", SCENARIO)];
    usual.iter().chain(files).map(|(path, text)| (path.to_string(), text.to_string())).collect()
}

/// A model that always gives this answer.
struct Says(Value);

#[async_trait]
impl Adviser for Says {
    async fn advise(&self, _task: &str, _text: &str, _schema: Value) -> Result<String, String> {
        Ok(self.0.to_string())
    }
}
