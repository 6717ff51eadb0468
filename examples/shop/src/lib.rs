//! A small shop with an HTTP API, for the demo and the tests.
