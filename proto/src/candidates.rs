//! Packs candidates as differences, and unpacks them.

use cobasket_common::{Candidate, Count, Tally};

use crate::{Candidates, CandidatesPart, Malformed, TalliesPart};

impl Candidates {
    pub(crate) fn pack(candidates: impl ExactSizeIterator<Item = Candidate>) -> Candidates {
        let mut packed = Candidates::default();
        packed.column_steps.reserve(candidates.len());
        let mut previous = Candidate::default();
        for candidate in candidates {
            match packed.row_lengths.last_mut() {
                Some(length) if candidate.row == previous.row => *length += 1,
                _ => {
                    packed.row_steps.push(candidate.row.wrapping_sub(previous.row));
                    packed.row_lengths.push(1);
                    previous.column = candidate.row;
                }
            }
            packed.column_steps.push(candidate.column.wrapping_sub(previous.column) as i32);
            previous = candidate;
        }
        packed
    }

    fn unpack(&self, mut take: impl FnMut(usize, Candidate)) -> Result<(), Malformed> {
        let announced: u64 = self.row_lengths.iter().copied().map(u64::from).sum();
        if self.row_steps.len() != self.row_lengths.len()
            || announced != self.column_steps.len() as u64
        {
            return Err(Malformed);
        }
        let mut steps = self.column_steps.iter().enumerate();
        let mut row = 0u32;
        for (&row_step, &length) in self.row_steps.iter().zip(&self.row_lengths) {
            row = row.wrapping_add(row_step);
            let mut column = row;
            for (place, &step) in steps.by_ref().take(length as usize) {
                column = column.wrapping_add_signed(step);
                take(place, Candidate { row, column });
            }
        }
        Ok(())
    }
}

impl CandidatesPart {
    /// Appends this part's candidates to those of the parts before it.
    pub fn append_to(&self, candidates: &mut Vec<Candidate>) -> Result<(), Malformed> {
        let packed = self.candidates.as_ref().ok_or(Malformed)?;
        packed.unpack(|_, candidate| candidates.push(candidate))
    }
}

impl TalliesPart {
    /// Appends this part's tallies to those of the parts before it.
    pub fn append_to(&self, tallies: &mut Vec<Tally>) -> Result<(), Malformed> {
        let packed = self.candidates.as_ref().ok_or(Malformed)?;
        if packed.column_steps.len() != self.counts.len() {
            return Err(Malformed);
        }
        packed.unpack(|place, candidate| {
            tallies.push(Tally { candidate, count: Count(self.counts[place]) });
        })
    }
}
