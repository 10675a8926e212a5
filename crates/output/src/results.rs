//! The rows to write, in order, whether they are sorted or come as they are found.

use cobasket_common::{grouped, message};
use cobasket_patterns::{Answer, Chunk, OwnedRow, Row, Rows, Sorted};

use crate::{Error, Format, Style};

const LEAST_IN_A_CHUNK: usize = 1 << 10;
const MOST_IN_A_CHUNK: usize = 1 << 16;

pub struct Results<'r, 'a> {
    rows: &'r Rows<'a>,
    sorted: Option<Sorted<'a>>,
    limit: usize,
}

impl<'r, 'a> Results<'r, 'a> {
    /// Sorts the rows if need be. Fails if there are more than the query or the format allows.
    pub fn new(answer: &Answer, rows: &'r Rows<'a>, style: &Style) -> Result<Self, Error> {
        let limit = style.limit.unwrap_or(usize::MAX);
        let is_ranked = style.sort.is_some()
            || style.limit.is_some()
            || answer.query.top.is_some()
            || answer.query.is_test();
        let is_in_order = answer.listed.as_ref().is_some_and(|listed| listed.is_in_order);
        let is_sorted = is_ranked && !is_in_order || style.format == Format::Table;
        if let Some((most, holder)) = style.format.capacity().filter(|&(most, _)| limit > most) {
            let results = rows.count()?;
            if results > most as u64 {
                let [results, most] = [results, most as u64].map(grouped);
                return Err(Error::too_large(message!(
                    "the answer has {} rows, and {} holds at most {}\n  try: `--limit 1000`, or `--format csv` or parquet",
                    results,
                    holder,
                    most
                )));
            }
        } else if !is_sorted {
            rows.check_size()?;
        }
        let sorted = is_sorted.then(|| rows.sorted(style.sort, limit)).transpose()?;
        Ok(Results { rows, sorted, limit })
    }

    /// Hands over the results a chunk at a time. `write` returns how many rows
    /// the chunk had, and this returns how many there are before the limit.
    pub fn for_each_chunk(
        self,
        mut write: impl FnMut(&Chunk<'r, 'a>) -> Result<u64, Error>,
    ) -> Result<u64, Error> {
        let Some(mut sorted) = self.sorted else { return write(&Chunk::Found(self.rows)) };
        let bytes = rayon::current_num_threads() * cobasket_memory::slice();
        let rows = (bytes / OwnedRow::BYTES).clamp(LEAST_IN_A_CHUNK, MOST_IN_A_CHUNK);
        for _ in 0..sorted.total.min(self.limit as u64).div_ceil(rows as u64) {
            write(&Chunk::Sorted(sorted.by_ref().take(rows).collect::<Result<_, _>>()?))?;
        }
        Ok(sorted.total)
    }

    /// Converts rows on all threads, and hands them to `write` in order, a few parts at a time.
    pub fn for_each_batch<B: Default + Send>(
        self,
        add: impl Fn(&mut B, &Row<'_>) + Sync,
        mut write: impl FnMut(B) -> Result<(), Error>,
    ) -> Result<u64, Error> {
        self.for_each_chunk(|chunk| chunk.for_each_batch(&add, &mut write))
    }
}
