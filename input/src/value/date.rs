//! Dates, with or without a time: `2024-02-01 13:05`, `1/2/24 1:05 PM`, `1 Feb 2024`.

use std::cmp::Ordering;

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime};
use serde::{Deserialize, Serialize};

use super::{Readings, proven};
use crate::options::DateOrder;

/// A date and time as written: a time zone is not applied.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Moment {
    day: i32,
    second: Option<u32>,
}

impl Moment {
    pub fn day(self) -> NaiveDate {
        NaiveDate::from_num_days_from_ce_opt(self.day).unwrap_or_default()
    }

    /// Compares with a bound. A bound with no time stands for its whole day.
    pub fn compare(self, bound: Self) -> Ordering {
        let by_time = |second| self.second.unwrap_or(0).cmp(&second);
        (self.day.cmp(&bound.day)).then(bound.second.map_or(Ordering::Equal, by_time))
    }
}

/// Writes a typed date as text, leaving out a time of midnight.
pub(crate) fn format_moment(moment: NaiveDateTime) -> String {
    if moment.time() == NaiveTime::MIN { moment.date().to_string() } else { moment.to_string() }
}

/// Reads a date with day and month in the given order, or in each if it is not known.
pub(crate) fn read_date(cell: &str, order: Option<DateOrder>) -> Readings<Moment> {
    readings(cell, order).unwrap_or_default().into_iter().flatten()
}

/// The order of day and month, if the cells show it.
pub(crate) fn date_order<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> Option<DateOrder> {
    proven(cells, [DateOrder::Dmy, DateOrder::Mdy], |cell, order| {
        read_date(cell, Some(order)).next().is_some()
    })
}

fn readings(cell: &str, order: Option<DateOrder>) -> Option<[Option<Moment>; 2]> {
    let (date, second) = match cell.find(':') {
        Some(colon) => {
            let (date, _) = cell[..colon].rsplit_once([' ', 'T'])?;
            (date, Some(read_time(&cell[date.len() + 1..])?))
        }
        None => (cell, None),
    };
    let mut parts = (date.split(['-', '/', '.', ' ', ','])).filter(|part| !part.is_empty());
    let [a, b, c] = [parts.next()?, parts.next()?, parts.next()?];
    let has_name = month_number(a).or(month_number(b)).is_some();
    // `1 2 24` and `1,2,24` are lists.
    if parts.next().is_some() || !(has_name || date.contains(['-', '/', '.'])) {
        return None;
    }
    let moment = |year: &str, month: &str, day: &str| {
        let year = match (year.len(), year.parse::<i32>().ok()?) {
            (2, short @ ..70) => 2000 + short,
            (2, short) => 1900 + short,
            (4, year) => year,
            _ => return None,
        };
        let month = month.parse().ok().or_else(|| month_number(month))?;
        let day = NaiveDate::from_ymd_opt(year, month, day.parse().ok()?)?.num_days_from_ce();
        Some(Moment { day, second })
    };
    Some(match order.filter(|_| !has_name) {
        _ if a.len() == 4 && month_number(a).is_none() => [moment(a, b, c), None],
        Some(DateOrder::Dmy) => [moment(c, b, a), None],
        Some(DateOrder::Mdy) => [moment(c, a, b), None],
        None => [moment(c, b, a), moment(c, a, b)],
    })
}

fn month_number(name: &str) -> Option<u32> {
    let month = name.parse::<chrono::Month>().ok();
    month.map(|month| month.number_from_month())
}

/// The second of the day.
fn read_time(time: &str) -> Option<u32> {
    let end = time.find(|c: char| !c.is_ascii_digit() && c != ':');
    let (clock, rest) = time.split_at(end.unwrap_or(time.len()));
    let mut parts = clock.split(':').map(|part| part.parse::<u32>().ok());
    let (hour, minute) = (parts.next()??, parts.next()??);
    let second = parts.next().unwrap_or(Some(0))?;
    let half = rest.trim_start_matches(|c: char| !c.is_alphabetic()).get(..2);
    let hour = match half {
        Some(half) if half.eq_ignore_ascii_case("am") => hour % 12,
        Some(half) if half.eq_ignore_ascii_case("pm") => hour % 12 + 12,
        _ => hour,
    };
    (hour < 24 && minute < 60 && second <= 60).then(|| (hour * 60 + minute) * 60 + second)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all(cell: &str) -> Vec<Moment> {
        read_date(cell, None).collect()
    }

    #[test]
    fn reads_the_usual_spellings() {
        let expected = all("2024-06-25 13:05:00");
        assert_eq!(expected[0].second, Some(13 * 3600 + 5 * 60));
        for cell in [
            "2024-06-25T13:05:00.250+02:00",
            "2024/6/25 13:05",
            "25.06.2024 13:05",
            "6/25/24 1:05 PM",
            "25-Jun-24 13:05",
            "June 25, 2024 1:05pm",
        ] {
            assert_eq!(all(cell), expected, "{cell}");
        }
    }

    #[test]
    fn gives_both_readings_or_none() {
        assert_eq!(all("01/02/2024"), [all("2024-02-01")[0], all("2024-01-02")[0]]);
        for cell in ["2024-02-30", "1 2 24", "1.2.3", "tea", "12:30", ""] {
            assert_eq!(all(cell), [], "{cell}");
        }
    }
}
