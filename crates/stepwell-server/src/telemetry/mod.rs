//! Metrics, spans and log lines. None holds what anyone wrote, and no label takes its value from a request.

mod metrics;
mod requests;
mod spans;
mod turns;

pub(crate) use metrics::Metrics;
pub(crate) use requests::watch;
pub use spans::Spans;
