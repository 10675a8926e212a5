//! Thresholds as the user typed them: exact decimals, compared in integers.

use std::fmt;
use std::str::FromStr;

use cobasket_common::Count;

/// More would overflow the numerator.
const MAX_DECIMALS: u32 = 19;

/// An exact decimal from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fraction {
    numerator: u64,
    denominator: u64,
}

impl Fraction {
    /// A whole number of percent, at most 100.
    pub const fn percent(percent: u64) -> Fraction {
        assert!(percent <= 100);
        Fraction { numerator: percent, denominator: 100 }
    }

    /// The least count that is at least this share of `whole`.
    pub fn of(self, whole: Count) -> Count {
        let product = u128::from(whole.0) * u128::from(self.numerator);
        Count(product.div_ceil(self.denominator.into()) as u64)
    }

    /// Whether `part` is at least this share of `whole`.
    #[inline]
    pub fn is_reached(self, part: Count, whole: Count) -> bool {
        u128::from(part.0) * u128::from(self.denominator)
            >= u128::from(whole.0) * u128::from(self.numerator)
    }

    /// `part` of `whole`, rounded down to three digits, so that as a threshold it is reached.
    pub fn just_under(part: Count, whole: Count) -> Fraction {
        let scaled = |denominator: u64| {
            (u128::from(part.0) * u128::from(denominator) / u128::from(whole.0.max(1))) as u64
        };
        let mut denominators = (3..=MAX_DECIMALS).map(|decimals| 10u64.pow(decimals));
        let denominator =
            denominators.find(|&denominator| scaled(denominator) >= 100).unwrap_or(100);
        Fraction { numerator: scaled(denominator), denominator }
    }
}

impl fmt::Display for Fraction {
    /// As a percentage, which parses back to the same value.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (percent, denominator) =
            (u128::from(self.numerator) * 100, u128::from(self.denominator));
        let width = denominator.ilog10() as usize;
        let decimals = format!("{:0width$}", percent % denominator);
        match decimals.trim_end_matches('0') {
            "" => write!(f, "{}%", percent / denominator),
            decimals => write!(f, "{}.{decimals}%", percent / denominator),
        }
    }
}

/// Why some text is not a [`Fraction`].
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotAFraction {
    /// It is not a decimal number.
    #[error("write a share, such as 0.01 or 1%")]
    NotANumber,
    /// It is over 1, or over 100%.
    #[error("a share is at most 1, or 100%")]
    OverOne,
    /// It has too many decimals.
    #[error("a share has at most {MAX_DECIMALS} decimals")]
    TooFine,
}

impl FromStr for Fraction {
    type Err = NotAFraction;

    /// Reads `0.01`, `.01`, `1e-2` or `1%`.
    fn from_str(text: &str) -> Result<Fraction, NotAFraction> {
        let (text, shift) = match text.trim().strip_suffix('%') {
            Some(percent) => (percent.trim_end(), 2),
            None => (text.trim(), 0),
        };
        let (number, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let exponent: i16 = exponent.parse().map_err(|_| NotAFraction::NotANumber)?;
        let (whole, decimals) = number.split_once('.').unwrap_or((number, ""));
        let digits = format!("{whole}{decimals}");
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(NotAFraction::NotANumber);
        }

        let trimmed = digits.trim_end_matches('0');
        let places = decimals.len() as i64 + shift
            - i64::from(exponent)
            - (digits.len() - trimmed.len()) as i64;
        let significant = trimmed.trim_start_matches('0');
        match (significant, places) {
            ("", _) => Ok(Fraction { numerator: 0, denominator: 1 }),
            ("1", 0) => Ok(Fraction { numerator: 1, denominator: 1 }),
            _ if significant.len() as i64 > places => Err(NotAFraction::OverOne),
            _ if places > i64::from(MAX_DECIMALS) => Err(NotAFraction::TooFine),
            _ => Ok(Fraction {
                numerator: significant.parse().expect("at most 19 digits"),
                denominator: 10u64.pow(places as u32),
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Fraction {
        text.parse().unwrap()
    }

    #[test]
    fn every_spelling_of_a_share_is_one_value() {
        for text in
            ["0.025", ".025", "2.5%", " 2.50 % ", "2.5e-2", "25E-3", "0.02500000000000000000000"]
        {
            assert_eq!(parse(text).to_string(), "2.5%", "{text}");
        }
        assert_eq!(parse("100%"), parse("1.0"));
        assert_eq!(parse("0").to_string(), "0%");
    }

    #[test]
    fn what_is_no_share_is_refused() {
        for text in ["", ".", "%", "-0.1", "0,5", "1/2", "nan", "1e", "0.1.2"] {
            assert_eq!(text.parse::<Fraction>(), Err(NotAFraction::NotANumber), "{text}");
        }
        for text in ["25", "10", "1.01", "101%", "1e1"] {
            assert_eq!(text.parse::<Fraction>(), Err(NotAFraction::OverOne), "{text}");
        }
        assert_eq!("1e-20".parse::<Fraction>(), Err(NotAFraction::TooFine));
    }

    #[test]
    fn thresholds_are_inclusive_where_floating_point_is_not() {
        assert_eq!(parse("0.28").of(Count(50)), Count(14));
        assert_eq!(parse("0.281").of(Count(50)), Count(15));
        assert!(parse("0.75").is_reached(Count(3), Count(4)));
        assert!(!parse("0.7500000000000000001").is_reached(Count(3), Count(4)));
    }

    #[test]
    fn a_suggested_threshold_is_reached() {
        assert_eq!(Fraction::just_under(Count(2), Count(3)).to_string(), "66.6%");
        assert_eq!(Fraction::just_under(Count(1), Count(9835)).to_string(), "0.0101%");
        assert_eq!(Fraction::just_under(Count(5), Count(5)).to_string(), "100%");
    }
}
