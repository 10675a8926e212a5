//! Numbers as a person reads them.

use cobasket_common::{Count, Unit, grouped};

/// A count in baskets, for a sentence rather than a column: it has decimals only if it needs them.
pub fn amount(count: Count, unit: Unit) -> String {
    let (whole, rest) = unit.split(count);
    with_decimals(unit.in_baskets(count), if rest == 0 { 0 } else { decimals(Count(whole), unit) })
}

/// The decimals that suit all counts among this many baskets, so that they line up.
pub fn decimals(baskets: Count, unit: Unit) -> usize {
    match baskets.0 {
        _ if unit.is_basket() => 0,
        ..100 => 2,
        _ => 1,
    }
}

/// A number of baskets, which is never rounded to nothing.
pub fn with_decimals(baskets: f64, decimals: usize) -> String {
    let scale = 10u64.pow(decimals as u32);
    match (baskets * scale as f64).round() as u64 {
        0 if baskets > 0.0 => rounded(baskets),
        whole if decimals == 0 => grouped(whole),
        parts => format!("{}.{:0decimals$}", grouped(parts / scale), parts % scale),
    }
}

/// A share as a percentage, with at least two significant digits. Only the whole shows as 100%.
pub fn percent(share: f64) -> String {
    let percent = share * 100.0;
    let decimals =
        if percent > 0.0 && percent < 1.0 { 1 - percent.log10().floor() as i32 } else { 1 };
    format!("{:.*}%", decimals as usize, if share < 1.0 { percent.min(99.9) } else { percent })
}

/// An amount of money, to two decimals. That of no basket is undefined.
pub fn money(amount: f64) -> String {
    match amount {
        _ if !amount.is_finite() => "none".to_owned(),
        ..=-0.005 => format!("-{}", with_decimals(-amount, 2)),
        ..0.005 => "0.00".to_owned(),
        _ => with_decimals(amount, 2),
    }
}

/// A measure with two decimals, or two significant digits if it is small.
pub fn rounded(value: f64) -> String {
    match value.abs() {
        size if size.is_nan() => "undefined".to_owned(),
        size if size == 0.0 || size >= 0.1 => format!("{value:.2}"),
        size if size >= 1e-4 => format!("{value:.*}", (1.0 - size.log10().floor()) as usize),
        _ => format!("{value:.1e}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_go_in_threes() {
        let shown = [0, 999, 1000, 123_456, 1_234_567].map(grouped);
        assert_eq!(shown, ["0", "999", "1,000", "123,456", "1,234,567"]);
    }

    #[test]
    fn sums_of_degrees_keep_their_decimals_and_are_never_rounded_to_nothing() {
        let shown = [0.0, 0.012, 45.1, 88.0, 1999.96].map(|baskets| with_decimals(baskets, 1));
        assert_eq!(shown, ["0.0", "0.012", "45.1", "88.0", "2,000.0"]);
    }

    #[test]
    fn a_share_is_never_rounded_to_nothing_or_to_everything() {
        let shown = [0.0, 0.000_012_3, 0.001_12, 0.25, 0.999_99, 1.0].map(percent);
        assert_eq!(shown, ["0.0%", "0.0012%", "0.11%", "25.0%", "99.9%", "100.0%"]);
    }
}
