//! Cuts all ranks into slices of about equal weight.

use std::ops::Range;

use super::ranks::Spread;

/// `count` ranges that hold every rank once, for parts with these `spreads`. They come in the order
/// of the parts that they begin in, so that neighbours need the same parts.
pub(super) fn cut<'a>(spreads: impl Iterator<Item = &'a Spread>, count: usize) -> Vec<Range<u64>> {
    let mut samples = Vec::new();
    for (part, Spread { samples: ranks, weight, .. }) in spreads.enumerate() {
        let share = *weight as f64 / ranks.len() as f64;
        samples.extend(ranks.iter().map(|&rank| (rank, part, share)));
    }
    samples.sort_unstable_by_key(|&(rank, part, _)| (rank, part));
    let total: f64 = samples.iter().map(|it| it.2).sum();
    let (mut starts, mut before) = (vec![(0, samples.first().map_or(0, |it| it.1))], 0.0);
    for (rank, part, weight) in samples {
        // A slice begins at the sample whose middle passes its share.
        let due = ((before + weight / 2.0) / total * count as f64) as usize + 1;
        starts.resize(due.clamp(starts.len(), count), (rank, part));
        before += weight;
    }
    starts.resize(count, (u64::MAX, usize::MAX));
    let ends = starts.iter().skip(1).map(|it| it.0).chain([u64::MAX]);
    let mut slices: Vec<_> = starts.iter().zip(ends).map(|(it, end)| (it.1, it.0..end)).collect();
    slices.sort_by_key(|&(part, _)| part);
    slices.into_iter().map(|(_, ranks)| ranks).collect()
}

#[test]
fn slices_hold_every_rank_once_and_follow_the_parts() {
    let spread = |ranks: Range<u64>| Spread::of(ranks.collect(), 1000, 1000);
    let slices = cut([spread(500..600), spread(100..200)].iter(), 4);
    assert_eq!(slices, [500..550, 550..u64::MAX, 0..150, 150..500]);
    assert_eq!(cut([].iter(), 2), [0..u64::MAX, u64::MAX..u64::MAX]);
}
