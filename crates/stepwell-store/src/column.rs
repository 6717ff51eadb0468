//! How times, amounts and sequence numbers are kept in columns.

use jiff::Timestamp;
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};
use rust_decimal::Decimal;

/// Nanoseconds since 1970. Times beyond the year 2262 are kept as that year.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Time(pub Timestamp);

impl ToSql for Time {
    fn to_sql(&self, slot: Assign<'_>) -> rusqlite::Result<()> {
        (self.0.as_nanosecond().clamp(i64::MIN.into(), i64::MAX.into()) as i64).to_sql(slot)
    }
}

impl FromSql for Time {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Timestamp::from_nanosecond(value.as_i64()?.into()).map(Self).map_err(FromSqlError::other)
    }
}

/// Text, because SQLite's own numbers are binary fractions.
pub(crate) struct Amount(pub Decimal);

impl ToSql for Amount {
    fn to_sql(&self, slot: Assign<'_>) -> rusqlite::Result<()> {
        self.0.to_string().to_sql(slot)
    }
}

impl FromSql for Amount {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_str()?.parse().map(Self).map_err(FromSqlError::other)
    }
}

/// An event's number. One too large for SQLite comes after every stored event.
pub(crate) struct Seq(pub u64);

impl ToSql for Seq {
    fn to_sql(&self, slot: Assign<'_>) -> rusqlite::Result<()> {
        i64::try_from(self.0).unwrap_or(i64::MAX).to_sql(slot)
    }
}

impl FromSql for Seq {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_i64()?.try_into().map(Self).map_err(FromSqlError::other)
    }
}
