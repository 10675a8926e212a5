//! Health, metrics, logs and signals.
