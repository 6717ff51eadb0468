//! The sources routes.
