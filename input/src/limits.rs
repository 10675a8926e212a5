//! Bounds on the input, set far above real use so that a wrong file fails quickly.

/// The longest record: a row, a basket in braces or a JSON value.
pub(crate) const RECORD_BYTES: usize = 16 << 20;

/// The longest label.
pub(crate) const LABEL_BYTES: usize = 4096;
