//! Scenarios and simulations that drive the real engine.
