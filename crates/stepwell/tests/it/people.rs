//! The people routes.
