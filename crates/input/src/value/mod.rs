//! Numbers, dates and yes-or-no in cells.
//!
//! Text such as `1,234` or `01/02/2024` has two readings. Both are returned, so that a caller can
//! go on where they agree and refuse where they do not.

mod cell;
mod date;
mod number;
mod period;
mod zone;

pub(crate) use cell::{Cell, Typed};
pub use date::DateOrder;
pub(crate) use date::{
    DAY, Moment, date_order, month_number, read_compact_date, read_date, year_first, zone_name,
};
pub use number::DecimalMark;
pub(crate) use number::{Number, read_number, without_currency};
pub(crate) use period::{Period, SERIAL_DATES, date_in_number, serial_of};
pub(crate) use zone::Zone;

/// The ways to read a cell: none, one or two.
pub(crate) type Readings<T> = std::iter::Flatten<std::array::IntoIter<Option<T>, 2>>;

/// The one of two conventions that some cell needs, if no cell needs the other.
pub(crate) fn proven<'a, T: Copy>(
    cells: impl Iterator<Item = &'a str> + Clone,
    [a, b]: [T; 2],
    can_read: impl Fn(&str, T) -> bool,
) -> Option<T> {
    let needs = |one, other| (cells.clone()).any(|c| can_read(c, one) && !can_read(c, other));
    match (needs(a, b), needs(b, a)) {
        (true, false) => Some(a),
        (false, true) => Some(b),
        _ => None,
    }
}

/// Reads a cell that says whether an item is in a basket, other than by a quantity.
#[inline]
pub(crate) fn read_flag(cell: &str) -> Option<bool> {
    let is_any = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(cell));
    match cell.as_bytes() {
        [] | [b'0' | b'f' | b'F' | b'n' | b'N' | b'?' | b'-'] => Some(false),
        [b'1' | b't' | b'T' | b'y' | b'Y' | b'x' | b'X'] => Some(true),
        _ if is_any(&["false", "no", "0.0", "0,0", "na", "nan", "null"]) => Some(false),
        _ if is_any(&["true", "yes", "1.0", "1,0"]) => Some(true),
        _ => None,
    }
}

/// Whether a cell in a column of numbers says that there is none.
pub fn is_missing(cell: &str) -> bool {
    let marks = ["?", "-", ".", "na", "n/a", "#n/a", "nan", "null", "<na>", "\\n"];
    marks.iter().any(|mark| mark.eq_ignore_ascii_case(cell))
}

/// Whether a cell holds what a spreadsheet writes for a formula that failed.
#[inline(always)]
pub(crate) fn is_error_mark(cell: &str) -> bool {
    const MARKS: [&str; 8] =
        ["#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!"];
    cell.starts_with('#') && MARKS.contains(&cell)
}

/// Whether digits spell a name, such as `007` or a long id, that a number would not give back.
#[inline]
pub fn is_code(cell: &str) -> bool {
    let is_unlike_number = matches!(cell.as_bytes(), [b'0', _, ..]) || cell.len() > 15;
    is_unlike_number && cell.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether a spreadsheet has rounded a long id to the likes of `5.36E+11`, making many ids one.
#[inline]
pub(crate) fn is_rounded_id(cell: &str) -> bool {
    matches!(
        cell.as_bytes(),
        [b'1'..=b'9', b'.' | b',', digits @ .., b'E', b'+', b'0'..=b'9', b'0'..=b'9']
            if digits.len() < 8 && digits.iter().all(u8::is_ascii_digit)
    )
}
