//! Looks past the sample for the cells of a first row.
//!
//! Among 100,000 products, those of the first basket may not be sold again for thousands of rows.

use std::io::Read;

use memchr::memmem;

use crate::chunk::Record;
use crate::files::InputFile;

const BYTES_SEARCHED: u64 = 8 << 20;

/// Whether half of the row's cells stand again as cells of other rows. Only a plain file can be
/// read twice and searched as it is; for any other, the doubt remains.
pub(super) fn further_on(file: &InputFile, row: &Record<'_>) -> bool {
    let mut bytes = Vec::new();
    if file.size.is_none()
        || file.open().and_then(|file| file.take(BYTES_SEARCHED).read_to_end(&mut bytes)).is_err()
    {
        return false;
    }
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii_start();
    let first_line = bytes.split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
    // A header that is repeated, as in files that were joined, shows nothing.
    let repeats = memmem::find_iter(bytes, first_line).count();
    let is_edge = |place: Option<usize>| {
        place.and_then(|place| bytes.get(place)).is_none_or(|byte| b",;|\t\"\r\n".contains(byte))
    };
    let recurs = |cell: &str| {
        let mut places = memmem::find_iter(bytes, cell)
            .filter(|&place| is_edge(place.checked_sub(1)) && is_edge(Some(place + cell.len())));
        places.nth(repeats).is_some()
    };
    let cells: Vec<&str> = row.filled().map(|(_, cell)| cell).take(64).collect();
    2 * cells.iter().filter(|cell| recurs(cell)).count() >= cells.len().max(1)
}
