//! The terms that `--fuzzy` gives a column.

use cobasket_common::Trapezoid;

use super::distribution::Distribution;

const FAR: f64 = f64::INFINITY;

/// Terms that sum to one. They peak in the middle of each third of the baskets, which no outlier moves.
pub fn low_medium_high(values: &mut Distribution) -> Vec<(String, Trapezoid)> {
    let terms: &[_] = match peaks(values)[..] {
        [low, medium, high] => &[
            ("low", [-FAR, -FAR, low, medium]),
            ("medium", [low, medium, medium, high]),
            ("high", [medium, high, FAR, FAR]),
        ],
        [low, high] => &[("low", [-FAR, -FAR, low, high]), ("high", [low, high, FAR, FAR])],
        _ => &[("medium", [-FAR, -FAR, FAR, FAR])],
    };
    terms.iter().map(|&(name, corners)| (name.to_owned(), Trapezoid(corners))).collect()
}

/// Three distinct values, if the column has as many.
fn peaks(values: &mut Distribution) -> Vec<f64> {
    if values.has_at_most(2) {
        return values.buckets().iter().map(|only| only.least).collect();
    }
    let all = values.whole().count.0;
    let mut medium = values.at(all.div_ceil(2));
    if medium.below == 0 || medium.through == all {
        // Most baskets have an extreme, such as 0, so the middle is that of the values between the extremes.
        let between = values.at(1).through..values.at(all).below;
        medium = values.at((between.start + between.end).div_ceil(2));
    }
    let low = values.at(medium.below.div_ceil(3));
    let high = values.at(all + 1 - (all - medium.through).div_ceil(3));
    vec![low.value, medium.value, high.value]
}
