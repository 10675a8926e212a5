//! Ranges, degrees and levels.
