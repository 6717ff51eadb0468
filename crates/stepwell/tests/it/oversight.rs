//! The oversight routes.
