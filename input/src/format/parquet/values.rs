//! Writes Parquet's typed values as a CSV file would hold them.

use std::fmt::{Display, Write};

use chrono::{DateTime, NaiveDateTime};
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::data_type::{ByteArray, FixedLenByteArray, Int96};
use parquet::schema::types::ColumnDescriptor;

use crate::value::format_moment;

pub(super) enum Values {
    Flags(Vec<bool>),
    Int32(Vec<i32>),
    Int64(Vec<i64>),
    Int96(Vec<Int96>),
    Float(Vec<f32>),
    Double(Vec<f64>),
    Bytes(Vec<ByteArray>),
    Fixed(Vec<FixedLenByteArray>),
}

/// What a column's integers or bytes stand for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    Themselves,
    Unsigned,
    Decimal {
        scale: usize,
    },
    /// A time since 1970, in units of this many nanoseconds.
    Moment {
        unit: i64,
    },
    /// A time of day, in units of this many nanoseconds.
    Time {
        unit: i64,
    },
    Uuid,
}

impl Meaning {
    pub fn of(schema: &ColumnDescriptor) -> Self {
        match (schema.logical_type_ref(), schema.converted_type()) {
            (Some(LogicalType::Uuid), _) => Self::Uuid,
            (Some(LogicalType::Timestamp(kind)), _) => {
                Self::Moment { unit: nanoseconds(&kind.unit) }
            }
            (Some(LogicalType::Time(kind)), _) => Self::Time { unit: nanoseconds(&kind.unit) },
            (_, ConvertedType::TIMESTAMP_MILLIS) => Self::Moment { unit: 1_000_000 },
            (_, ConvertedType::TIMESTAMP_MICROS) => Self::Moment { unit: 1_000 },
            (_, ConvertedType::DATE) => Self::Moment { unit: 86_400 * NANOSECONDS },
            (_, ConvertedType::DECIMAL) => {
                Self::Decimal { scale: schema.type_scale().clamp(0, 76) as usize }
            }
            (_, ConvertedType::UINT_32 | ConvertedType::UINT_64) => Self::Unsigned,
            _ => Self::Themselves,
        }
    }
}

const NANOSECONDS: i64 = 1_000_000_000;

fn nanoseconds(unit: &TimeUnit) -> i64 {
    match unit {
        TimeUnit::MILLIS => 1_000_000,
        TimeUnit::MICROS => 1_000,
        TimeUnit::NANOS => 1,
    }
}

impl Values {
    /// The text of a value, if it has any. It may be built in `scratch`.
    pub fn text<'a>(
        &'a self,
        index: usize,
        meaning: Meaning,
        scratch: &'a mut String,
    ) -> Option<&'a str> {
        scratch.clear();
        let is_unsigned = meaning == Meaning::Unsigned;
        match self {
            Self::Flags(values) => Some(if *values.get(index)? { "true" } else { "false" }),
            Self::Int32(values) if is_unsigned => display(*values.get(index)? as u32, scratch),
            Self::Int64(values) if is_unsigned => display(*values.get(index)? as u64, scratch),
            Self::Int32(values) => integer((*values.get(index)?).into(), meaning, scratch),
            Self::Int64(values) => integer(*values.get(index)?, meaning, scratch),
            Self::Int96(values) => {
                let meaning = Meaning::Moment { unit: 1_000 };
                integer(values.get(index)?.to_micros(), meaning, scratch)
            }
            // pandas stands NaN for a missing value.
            Self::Float(values) if values.get(index)?.is_nan() => Some(""),
            Self::Double(values) if values.get(index)?.is_nan() => Some(""),
            Self::Float(values) => display(values[index], scratch),
            Self::Double(values) => display(values[index], scratch),
            Self::Bytes(values) => bytes(values.get(index)?.data(), meaning, scratch),
            Self::Fixed(values) => bytes(values.get(index)?.data(), meaning, scratch),
        }
    }
}

fn display(value: impl Display, scratch: &mut String) -> Option<&str> {
    write!(scratch, "{value}").ok()?;
    Some(scratch)
}

fn integer(value: i64, meaning: Meaning, scratch: &mut String) -> Option<&str> {
    match meaning {
        Meaning::Decimal { scale } => decimal(value.into(), scale, scratch),
        Meaning::Moment { unit } => display(format_moment(moment(value, unit)?), scratch),
        Meaning::Time { unit } => display(moment(value, unit)?.time(), scratch),
        _ => {
            scratch.push_str(itoa::Buffer::new().format(value));
            Some(scratch)
        }
    }
}

fn moment(value: i64, unit: i64) -> Option<NaiveDateTime> {
    let (total, second) = (i128::from(value) * i128::from(unit), NANOSECONDS.into());
    let seconds = total.div_euclid(second).try_into().ok()?;
    Some(DateTime::from_timestamp(seconds, total.rem_euclid(second) as u32)?.naive_utc())
}

fn decimal(value: i128, scale: usize, scratch: &mut String) -> Option<&str> {
    let sign = if value < 0 { "-" } else { "" };
    let digits = scale + 1;
    write!(scratch, "{sign}{:0digits$}", value.unsigned_abs()).ok()?;
    if scale > 0 {
        scratch.insert(scratch.len() - scale, '.');
    }
    Some(scratch)
}

fn bytes<'a>(bytes: &'a [u8], meaning: Meaning, scratch: &'a mut String) -> Option<&'a str> {
    match meaning {
        Meaning::Decimal { scale } => {
            let (&first, rest) = bytes.split_first()?;
            let value = rest.iter().try_fold(i128::from(first as i8), |value, &byte| {
                Some(value.checked_mul(256)? + i128::from(byte))
            });
            decimal(value?, scale, scratch)
        }
        Meaning::Uuid => {
            for (index, byte) in bytes.iter().enumerate() {
                let dash = if matches!(index, 4 | 6 | 8 | 10) { "-" } else { "" };
                write!(scratch, "{dash}{byte:02x}").ok()?;
            }
            Some(scratch)
        }
        _ => str::from_utf8(bytes).ok(),
    }
}
