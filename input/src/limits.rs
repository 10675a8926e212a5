//! Bounds on the input, set far above real use so that a wrong file fails quickly.

use crate::GROUP_MARK;
use crate::error::{InputError, Result, excerpt};

/// The longest record: a row, a basket in braces or a JSON value.
pub(crate) const RECORD_BYTES: usize = 16 << 20;

const LABEL_BYTES: usize = 4096;

#[inline(always)]
pub(crate) fn check_label(label: &str) -> Result<()> {
    if label.len() > LABEL_BYTES {
        return Err(too_long(label));
    }
    Ok(())
}

/// Text is checked for zero bytes as a whole, but an escape or a column's name can bring one in.
pub(crate) fn refuse_group_mark(label: &str) -> Result<()> {
    if label.contains(GROUP_MARK) {
        return Err(InputError::new(format!("the label {} holds a zero byte", excerpt(label))));
    }
    Ok(())
}

#[cold]
fn too_long(label: &str) -> InputError {
    let cause =
        |label: &str| format!("the label {label} is longer than the limit of {LABEL_BYTES} bytes");
    InputError::quoting(label, cause).hint("--delimiter, if this is many labels")
}
