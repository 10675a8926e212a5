//! The numbers of days, and the years, quarters, months and weeks that they fall in.

use std::ops::RangeInclusive;

use cobasket_common::Day;
use jiff::ToSpan;
use jiff::civil::Date;

use crate::plan::DateUnit;
use crate::value::Moment;

/// The days of the years 1 to 9999.
pub const DAYS: RangeInclusive<Day> = 1..=3_652_059;

const FIRST: Date = Date::constant(1, 1, 1);

/// Some days that `--where` and `--by` know by one name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedPeriod {
    /// Such as `2024-Q1`.
    pub name: String,
    /// Such as `quarter`.
    pub unit: &'static str,
    /// The first and the last of the given days that fall in it.
    pub days: (Day, Day),
}

pub(crate) fn day_number(date: Date) -> Option<Day> {
    Day::try_from(date.duration_since(FIRST).as_hours() / 24 + 1).ok().filter(|&day| day > 0)
}

fn date_of(day: Day) -> Date {
    FIRST.saturating_add((i64::from(day) - 1).days())
}

/// A day as `2024-03-31`.
pub fn day_name(day: Day) -> String {
    date_of(day).to_string()
}

/// Some days in words, as `1 March 2024 to 31 March 2024`.
pub fn days_in_words((first, last): (Day, Day)) -> String {
    let [from, to] = [first, last].map(|day| date_of(day).strftime("%-d %B %Y"));
    if first == last { from.to_string() } else { format!("{from} to {to}") }
}

/// The years, then the quarters, months and weeks, that hold some `days`, which are in order.
pub fn periods_of(days: &[Day]) -> Vec<NamedPeriod> {
    let mut periods: Vec<NamedPeriod> = Vec::new();
    for (unit, kind) in DateUnit::PERIODS {
        for &day in days {
            let name = kind.name(Moment::of_day(date_of(day))).expect("a day has its periods");
            match periods.last_mut() {
                Some(last) if last.name == name => last.days.1 = day,
                _ => periods.push(NamedPeriod { name, unit, days: (day, day) }),
            }
        }
    }
    periods
}

#[test]
fn days_are_numbered_and_gathered_into_periods() {
    let ends = [FIRST, Date::MAX].map(day_number);
    assert_eq!(ends, [Some(*DAYS.start()), Some(*DAYS.end())]);
    let eve = day_number(Date::constant(2020, 12, 31)).unwrap();
    assert_eq!(days_in_words((eve, eve + 1)), "31 December 2020 to 1 January 2021");
    let periods = periods_of(&[eve, eve + 1, eve + 4]);
    let names = Vec::from_iter(periods.iter().map(|it| &*it.name)).join(" ");
    assert_eq!(names, "2020 2021 2020-Q4 2021-Q1 2020-12 2021-01 2020-W53 2021-W01");
    assert_eq!(periods[6].days, (eve, eve + 1));
}
