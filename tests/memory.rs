//! Runs under a memory limit.
