//! The messages about numeric columns and derived labels.

use cobasket_common::{self as common, Bucket, Count, Derivation, Edge, Trapezoid};

use crate::parts::{ENTRIES_IN_A_PART, ranges};
use crate::{BucketsPart, DerivationPart, EdgesPart, Malformed, TNorm, Term};

/// A term takes at most 50 bytes.
const TERMS_IN_A_PART: usize = 1 << 14;

/// The messages that ask for a histogram.
pub fn edges_parts(edges: &[Edge]) -> impl Iterator<Item = EdgesPart> {
    ranges(edges.len(), ENTRIES_IN_A_PART).map(|(range, last)| {
        let (columns, values) = edges[range].iter().map(|edge| (edge.column, edge.from)).unzip();
        EdgesPart { columns, values, last }
    })
}

impl EdgesPart {
    /// Adds this part to those before it.
    pub fn append_to(&self, edges: &mut Vec<Edge>) -> Result<(), Malformed> {
        if self.columns.len() != self.values.len() {
            return Err(Malformed);
        }
        let pairs = self.columns.iter().zip(&self.values);
        edges.extend(pairs.map(|(&column, &from)| Edge { column, from }));
        Ok(())
    }
}

/// The messages that carry a histogram.
pub fn buckets_parts(buckets: &[Bucket]) -> impl Iterator<Item = BucketsPart> {
    ranges(buckets.len(), ENTRIES_IN_A_PART).map(|(range, last)| {
        let fields =
            buckets[range].iter().map(|bucket| (bucket.count.0, bucket.least, bucket.most));
        let (counts, least, most) = fields.collect();
        BucketsPart { counts, least, most, last }
    })
}

impl BucketsPart {
    /// Adds this part to those before it.
    pub fn append_to(&self, buckets: &mut Vec<Bucket>) -> Result<(), Malformed> {
        if self.least.len() != self.counts.len() || self.most.len() != self.counts.len() {
            return Err(Malformed);
        }
        let fields = self.counts.iter().zip(&self.least).zip(&self.most);
        buckets.extend(fields.map(|((&count, &least), &most)| Bucket {
            count: Count(count),
            least,
            most,
        }));
        Ok(())
    }
}

/// The messages that carry a derivation.
pub fn derivation_parts(derivation: &Derivation) -> impl Iterator<Item = DerivationPart> {
    let pairs = derivation.pairs.chunks(ENTRIES_IN_A_PART).map(|pairs| {
        let (old, new) = pairs.iter().copied().unzip();
        DerivationPart { old, new, ..DerivationPart::default() }
    });
    let t_norm = match derivation.t_norm {
        None => TNorm::None,
        Some(common::TNorm::Min) => TNorm::Min,
        Some(common::TNorm::Product) => TNorm::Product,
    };
    let term = |term: &common::Term| Term {
        column: term.column,
        label: term.label,
        corners: term.shape.0.into(),
    };
    pairs.chain(ranges(derivation.terms.len(), TERMS_IN_A_PART).map(move |(range, last)| {
        DerivationPart {
            labels: derivation.labels,
            terms: derivation.terms[range].iter().map(term).collect(),
            t_norm: t_norm.into(),
            last,
            ..DerivationPart::default()
        }
    }))
}

impl DerivationPart {
    /// Adds this part to those before it.
    pub fn append_to(&self, derivation: &mut Derivation) -> Result<(), Malformed> {
        if self.old.len() != self.new.len() {
            return Err(Malformed);
        }
        derivation.labels = self.labels;
        derivation.t_norm = match TNorm::try_from(self.t_norm).map_err(|_| Malformed)? {
            TNorm::None => None,
            TNorm::Min => Some(common::TNorm::Min),
            TNorm::Product => Some(common::TNorm::Product),
        };
        derivation.pairs.extend(self.old.iter().copied().zip(self.new.iter().copied()));
        for &Term { column, label, ref corners } in &self.terms {
            let shape = Trapezoid(corners[..].try_into().map_err(|_| Malformed)?);
            derivation.terms.push(common::Term { column, label, shape });
        }
        Ok(())
    }
}
