//! Runs the real coordinator and workers through seeded faults.
