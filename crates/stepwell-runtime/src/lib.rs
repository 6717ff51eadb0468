//! Runs conversations one turn at a time: commit, then act.
