//! Versions of sources, and releases of them.
