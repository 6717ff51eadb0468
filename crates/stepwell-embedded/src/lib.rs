//! The language model that runs inside the process.
