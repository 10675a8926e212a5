//! Gives baskets their derived labels as they are read. The stored baskets never change.

use std::sync::{Arc, Mutex};

use cobasket_common::{Derivation, LabelIndex, TNorm, Term, WHOLE_DEGREE};
use cobasket_input::StoredBatch;
use cobasket_memory::Shortage;

use crate::engine::Graded;
use crate::error::WorkError::{self, BadRequest};
use crate::lock;

/// A [`Derivation`], arranged for looking up.
pub struct Deriver {
    pub labels: usize,
    pub t_norm: Option<TNorm>,
    /// What each old label turns into.
    sources: Vec<Source>,
    /// The new labels of each old one, end to end.
    targets: Vec<LabelIndex>,
    scales: Vec<Scale>,
    /// Scratch space is kept between calls, since making it takes longer than a small group does.
    spare: Mutex<Vec<Scratch>>,
}

/// Room for one basket, the serial number of the last basket that held each label, and the latest
/// serial number.
type Scratch = (Vec<Graded>, Vec<u32>, u32);

#[derive(Clone, Copy)]
enum Source {
    /// A stretch of `targets`.
    Word(u32, u32),
    /// A place in `scales`.
    Number(u32),
}

/// The terms of one numeric column.
struct Scale {
    /// Where any term starts, in order.
    starts: Vec<f64>,
    /// The terms that a value may have: below the first start, and then from each start on.
    candidates: Vec<Vec<Term>>,
}

impl Scale {
    fn new(terms: &[Term]) -> Scale {
        let mut starts: Vec<f64> = terms.iter().map(|term| term.shape.0[0]).collect();
        starts.sort_unstable_by(f64::total_cmp);
        starts.dedup();
        let covering = |&start: &f64| {
            let covers = |term: &&Term| (term.shape.0[0]..=term.shape.0[3]).contains(&start);
            terms.iter().filter(covers).copied().collect()
        };
        let candidates = [Vec::new()].into_iter().chain(starts.iter().map(covering)).collect();
        Scale { starts, candidates }
    }

    #[inline]
    fn candidates(&self, value: f64) -> &[Term] {
        &self.candidates[self.starts.partition_point(|&start| start <= value)]
    }
}

impl Deriver {
    /// Checks and indexes a derivation. `is_numeric` has an entry for each old label.
    pub fn new(derivation: &Derivation, is_numeric: &[bool]) -> Result<Deriver, WorkError> {
        let fits = |old: LabelIndex, new: LabelIndex, numeric: bool| {
            is_numeric.get(old as usize) == Some(&numeric) && new < derivation.labels
        };
        if !derivation.pairs.iter().all(|&(old, new)| fits(old, new, false))
            || !derivation.terms.iter().all(|term| fits(term.column, term.label, true))
        {
            return Err(BadRequest);
        }
        let (mut pairs, mut terms) = (derivation.pairs.clone(), derivation.terms.clone());
        pairs.sort_unstable();
        terms.sort_by_key(|term| term.column);

        let (mut sources, mut scales) = (Vec::new(), Vec::new());
        let (mut pairs_done, mut terms_left) = (0, &terms[..]);
        for (old, &is_numeric) in (0..).zip(is_numeric) {
            sources.push(if is_numeric {
                let own;
                (own, terms_left) =
                    terms_left.split_at(terms_left.partition_point(|term| term.column == old));
                scales.push(Scale::new(own));
                Source::Number(scales.len() as u32 - 1)
            } else {
                let start = pairs_done;
                pairs_done += pairs[start..].iter().take_while(|pair| pair.0 == old).count();
                Source::Word(start as u32, pairs_done as u32)
            });
        }
        let targets = pairs.into_iter().map(|(_, new)| new).collect();
        let (labels, t_norm) = (derivation.labels as usize, derivation.t_norm);
        Ok(Deriver { labels, t_norm, sources, targets, scales, spare: Mutex::default() })
    }

    /// The new labels that an old one gives. A numeric column gives none without its value.
    #[inline]
    pub fn targets(&self, old: LabelIndex) -> &[LabelIndex] {
        match self.sources[old as usize] {
            Source::Word(start, end) => &self.targets[start as usize..end as usize],
            Source::Number(_) => &[],
        }
    }

    /// Shows `each` the new labels of one basket after another, none twice.
    #[inline]
    pub fn for_each_basket(
        &self,
        batches: impl IntoIterator<Item = Arc<StoredBatch>>,
        mut each: impl FnMut(&[Graded]),
    ) -> Result<(), Shortage> {
        let spare = lock(&self.spare).pop();
        // One place more than a basket can fill, so that a label is written before it is judged.
        let new = || (vec![Graded::default(); self.labels + 1], vec![0; self.labels], 0);
        let (mut basket, mut last_basket, mut serial) = spare.unwrap_or_else(new);
        for batch in batches {
            let batch = batch.read()?;
            let mut numbers = batch.numbers.iter().copied();
            for codes in batch.baskets() {
                if serial == u32::MAX {
                    (last_basket, serial) = (vec![0; self.labels], 0);
                }
                serial += 1;
                let mut size = 0;
                let mut add = |label: LabelIndex, degree: u32| {
                    let last = std::mem::replace(&mut last_basket[label as usize], serial);
                    basket[size] = Graded { member: label, degree };
                    size += usize::from(last != serial);
                };
                for &code in codes {
                    match self.sources[batch.label_of[code as usize] as usize] {
                        Source::Word(start, end) => self.targets[start as usize..end as usize]
                            .iter()
                            .for_each(|&label| add(label, WHOLE_DEGREE)),
                        Source::Number(scale) => {
                            let value = numbers.next().unwrap_or(f64::NAN);
                            for term in self.scales[scale as usize].candidates(value) {
                                add(term.label, term.shape.degree(value));
                            }
                        }
                    }
                }
                // Labels of degree 0 are dropped in a second pass, so that the first never waits
                // for a division.
                let mut held = 0;
                for place in 0..size {
                    let label = basket[place];
                    basket[held] = label;
                    held += usize::from(label.degree > 0);
                }
                each(&basket[..held]);
            }
        }
        lock(&self.spare).push((basket, last_basket, serial));
        Ok(())
    }
}
