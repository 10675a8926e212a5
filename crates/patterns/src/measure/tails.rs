//! Tails of the Poisson and binomial distributions, as logarithms.

use libm::{exp, log, log1p};

use super::fisher::{factorial_rest, series};

/// The chance of at least `count` under a Poisson distribution.
pub fn ln_poisson_upper(count: u64, mean: f64) -> f64 {
    // Each tail is summed from its largest term, and the one away from the mean is the short one.
    match count {
        0 => 0.0,
        _ if count as f64 > mean => {
            ln_poisson(count, mean) + log(series((count + 1..).map(|next| mean / next as f64)))
        }
        _ => log1p(-exp(ln_poisson_lower(count - 1, mean))),
    }
}

/// The chance of at most `count` under a Poisson distribution.
pub fn ln_poisson_lower(count: u64, mean: f64) -> f64 {
    match (count as f64) < mean {
        true => ln_poisson(count, mean) + log(series((1..=count).rev().map(|it| it as f64 / mean))),
        false => log1p(-exp(ln_poisson_upper(count + 1, mean))),
    }
}

fn ln_poisson(count: u64, mean: f64) -> f64 {
    let count = count as f64;
    let ln_ratio = if count > 0.0 { count * log(mean / count) } else { 0.0 };
    ln_ratio + count - mean - factorial_rest(count)
}

/// The chance that `own` or more of `own + others` fall to a side that has this `share` of the odds.
pub fn ln_binomial_upper(own: u64, others: u64, share: f64) -> f64 {
    let all = (own + others) as f64;
    if own == 0 || share >= 1.0 {
        return 0.0;
    }
    if own as f64 <= all * share {
        return log1p(-exp(ln_binomial_upper(others + 1, own - 1, 1.0 - share)));
    }
    // Two Poisson counts are binomial, given their sum.
    let exactly = ln_poisson(own, all * share) + ln_poisson(others, all * (1.0 - share))
        - ln_poisson(own + others, all);
    let step = |more: u64| (others - more) as f64 / (own + more + 1) as f64 * share / (1.0 - share);
    exactly + log(series((0..others).map(step)))
}

#[test]
fn each_tail_is_the_sum_of_its_terms() {
    let is_close = |ln: f64, sum: f64| (ln.exp() - sum).abs() <= 1e-9 * sum;
    for mean in [1e-4, 0.7, 3.0, 41.5] {
        let term = |k: u64| (1..=k).fold(exp(-mean), |term, it| term * mean / it as f64);
        for count in 0..60 {
            assert!(is_close(ln_poisson_lower(count, mean), (0..=count).map(term).sum()));
            let upper: f64 = (count..300).map(term).sum();
            assert!(upper < 1e-290 || is_close(ln_poisson_upper(count, mean), upper));
        }
    }
    for share in [0.01_f64, 0.5, 0.9] {
        let term = |k: u64| {
            crate::binomial(50, k as usize) as f64
                * share.powi(k as i32)
                * (1.0 - share).powi(50 - k as i32)
        };
        assert!((0..=50).all(|own| is_close(
            ln_binomial_upper(own, 50 - own, share),
            (own..=50).map(term).sum()
        )));
    }
}
