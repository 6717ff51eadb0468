//! Another agent's calls, put to the same gate.
