#![allow(clippy::unwrap_used)]

mod encoder;
mod routing;
mod tuning;

use std::sync::{Arc, LazyLock};

use stepwell_router::Encoder;

/// The real model, loaded once for all the tests.
static ENCODER: LazyLock<Arc<Encoder>> =
    LazyLock::new(|| Arc::new(tokio::runtime::Runtime::new().unwrap().block_on(Encoder::load()).unwrap()));
