//! The authoring routes.
