//! Workers that fail during a run.
