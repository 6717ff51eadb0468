//! Runs HTTP tools, jailed Python and knowledge search.
