//! Parses and checks a project's sources, and evaluates rules.
