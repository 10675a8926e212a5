//! Numbers as spreadsheets write them: `-3`, `2.5`, `2,5`, `1,234.50`, `1 234`, `$4`, `(7)`.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::Readings;

/// What comes before the fraction of a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum DecimalMark {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

/// Whole numbers are kept whole, so that long ids compare exactly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Whole(i64),
    Fraction(f64),
}

impl Number {
    /// Makes a whole float whole: pandas keeps integers as floats if one is missing, and
    /// spreadsheets always do.
    #[inline]
    pub fn of_float(value: f64) -> Number {
        const MOST_EXACT: f64 = (1u64 << 53) as f64;
        match value as i64 {
            whole if whole as f64 == value && value.abs() < MOST_EXACT => Number::Whole(whole),
            _ => Number::Fraction(value),
        }
    }

    #[inline]
    pub fn compare(self, other: Self) -> Ordering {
        match (self, other) {
            (Self::Whole(a), Self::Whole(b)) => a.cmp(&b),
            (a, b) => (a.to_f64().partial_cmp(&b.to_f64())).unwrap_or(Ordering::Equal),
        }
    }

    pub fn to_f64(self) -> f64 {
        match self {
            Self::Whole(value) => value as f64,
            Self::Fraction(value) => value,
        }
    }
}

/// Reads a number with the given decimal mark, or with each if it is not known.
#[inline]
pub(crate) fn read_number(cell: &str, mark: Option<DecimalMark>) -> Readings<Number> {
    let readings = match (cell.parse(), mark) {
        (Ok(whole), _) => [Some(Number::Whole(whole)), None],
        (_, Some(mark)) => [read_with(cell, mark), None],
        (_, None) => [DecimalMark::Point, DecimalMark::Comma].map(|mark| read_with(cell, mark)),
    };
    readings.into_iter().flatten()
}

fn read_with(cell: &str, mark: DecimalMark) -> Option<Number> {
    let (mark, grouping) = match mark {
        DecimalMark::Point => ('.', ','),
        DecimalMark::Comma => (',', '.'),
    };
    let is_decoration = |c: char| c.is_whitespace() || "$€£¥".contains(c);
    let text = cell.trim_matches(is_decoration);
    // In much of Europe, `12,-` is 12 with no cents.
    let text = text.strip_suffix(['-', '–']).and_then(|it| it.strip_suffix(mark)).unwrap_or(text);
    let negated = (text.strip_prefix(['-', '−']))
        .or_else(|| text.strip_suffix('-').filter(|it| !it.ends_with(grouping)))
        .or_else(|| text.strip_prefix('(')?.strip_suffix(')'));
    let text = negated.unwrap_or_else(|| text.strip_prefix('+').unwrap_or(text));
    let text = text.trim_matches(is_decoration);
    if !text.starts_with(|c: char| c.is_ascii_digit() || c == mark) {
        return None;
    }
    let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
    let is_grouping = |c: char| c == grouping || c == '\'' || c.is_whitespace();
    let magnitude: f64 = if mark == '.' && !whole.contains(is_grouping) {
        text.parse().ok()?
    } else {
        let mut groups = whole.split(is_grouping);
        let first = groups.next()?;
        let may_lead = (1..=3).contains(&first.len()) && !first.starts_with('0');
        if !groups.all(|group| may_lead && group.len() == 3) {
            return None;
        }
        let whole = whole.replace(is_grouping, "");
        format!("{whole}.{fraction}").parse().ok()?
    };
    let value = if negated.is_some() { -magnitude } else { magnitude };
    value.is_finite().then_some(Number::Fraction(value))
}

/// Signs of currencies that are written in letters. A point may follow.
const CURRENCY_WORDS: &str = "kr zł kč ft lei лв руб грн rp rm rs fr sfr tl r 元 円 원";

/// The ISO 4217 codes of the larger markets. Any three capitals would take in `5 PCS`.
const CURRENCY_CODES: &str = "AED ARS AUD BDT BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR \
    ILS INR ISK JPY KES KRW MAD MXN MYR NGN NOK NZD PEN PHP PKR PLN RMB RON RSD RUB SAR SEK SGD THB TRY \
    TWD UAH USD VND ZAR";

/// An amount of money without its currency. Only a column of money can be read so: in another,
/// `12 EUR` or `R 5` is a word.
pub(crate) fn without_currency(cell: &str) -> String {
    let is_sign = |c: char| matches!(c, '$' | '£'..='¥' | '฿' | '₠'..='⃀' | '￥');
    let is_letter = |c: char| c.is_alphabetic() || is_sign(c);
    let start = cell.find(is_letter).unwrap_or(cell.len());
    let (before, rest) = cell.split_at(start);
    let (word, after) = rest.split_at(rest.find(|c| !is_letter(c)).unwrap_or(rest.len()));
    let lower = word.to_lowercase();
    let is_word = CURRENCY_WORDS.split(' ').any(|it| it == lower);
    let is_country = |it: &str| it.len() <= 3 && it.chars().all(|c| c.is_ascii_uppercase());
    let is_currency = is_word
        || word.strip_suffix(is_sign).is_some_and(is_country)
        || CURRENCY_CODES.split(' ').any(|it| it == word);
    let is_digit = |c: char| c.is_ascii_digit();
    match is_currency && !(before.contains(is_digit) && after.contains(is_digit)) {
        true => [before, after.strip_prefix('.').filter(|_| is_word).unwrap_or(after)].concat(),
        false => cell.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_every_reading() {
        let cases: [(&str, &[f64]); 15] = [
            ("-3", &[-3.0]),
            ("2.5", &[2.5]),
            ("2,5", &[2.5]),
            ("0,125", &[0.125]),
            ("1,234", &[1234.0, 1.234]),
            ("1.234,5", &[1234.5]),
            ("$1,234.50", &[1234.5]),
            ("(7.5)", &[-7.5]),
            ("1.50-", &[-1.5]),
            ("12,-", &[12.0]),
            ("-12.–", &[-12.0]),
            ("1.5e3", &[1500.0]),
            ("1,2,3", &[]),
            ("nan", &[]),
            ("", &[]),
        ];
        for (cell, expected) in cases {
            let readings: Vec<f64> = read_number(cell, None).map(Number::to_f64).collect();
            assert_eq!(readings, expected, "{cell}");
        }
    }
}
