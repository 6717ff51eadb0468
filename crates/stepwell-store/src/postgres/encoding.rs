//! Statements and values as PostgreSQL wants them.

use std::{borrow::Cow, error::Error, fmt::Write};

use bytes::BytesMut;
use tokio_postgres::types::{FromSql, IsNull, ToSql, Type, to_sql_checked};

use crate::sql::Value;

type Coded<T> = Result<T, Box<dyn Error + Sync + Send>>;

/// PostgreSQL's text cannot hold NUL. This noncharacter, followed by `0`, stands for it; followed by `1`, for itself.
const ESCAPE: char = '\u{ffff}';

/// `?` and `?2` become `$1` and `$2`. No statement has a question mark for another purpose.
pub(super) fn numbered(sql: &str) -> String {
    let mut parts = sql.split('?');
    let mut numbered = parts.next().unwrap_or_default().to_owned();
    for (part, number) in parts.zip(1..) {
        let has_number = part.starts_with(|c: char| c.is_ascii_digit());
        _ = if has_number { write!(numbered, "${part}") } else { write!(numbered, "${number}{part}") };
    }
    numbered
}

pub(super) fn owned(value: Value) -> Value<'static> {
    match value {
        Value::Null => Value::Null,
        Value::Integer(number) => Value::Integer(number),
        Value::Text(text) => Value::Text(text.into_owned().into()),
        Value::Blob(bytes) => Value::Blob(bytes.into_owned().into()),
    }
}

fn escaped(text: &str) -> Cow<'_, str> {
    if !text.contains('\0') && !text.contains(ESCAPE) {
        return text.into();
    }
    text.replace(ESCAPE, "\u{ffff}1").replace('\0', "\u{ffff}0").into()
}

fn unescaped(text: &str) -> Cow<'_, str> {
    if text.contains(ESCAPE) {
        text.replace("\u{ffff}0", "\0").replace("\u{ffff}1", "\u{ffff}").into()
    } else {
        text.into()
    }
}

impl ToSql for Value<'_> {
    fn to_sql(&self, kind: &Type, out: &mut BytesMut) -> Coded<IsNull> {
        match self {
            Self::Null => Ok(IsNull::Yes),
            Self::Integer(number) => number.to_sql_checked(kind, out),
            Self::Text(text) => escaped(text).to_sql_checked(kind, out),
            Self::Blob(bytes) => bytes.as_ref().to_sql_checked(kind, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

impl<'r> FromSql<'r> for Value<'r> {
    fn from_sql(kind: &Type, raw: &'r [u8]) -> Coded<Self> {
        Ok(match *kind {
            Type::INT8 => Self::Integer(i64::from_sql(kind, raw)?),
            Type::BOOL => Self::Integer(bool::from_sql(kind, raw)?.into()),
            Type::BYTEA => Self::Blob(raw.into()),
            _ => Self::Text(unescaped(str::from_utf8(raw)?)),
        })
    }

    fn from_sql_null(_: &Type) -> Coded<Self> {
        Ok(Self::Null)
    }

    fn accepts(kind: &Type) -> bool {
        matches!(*kind, Type::INT8 | Type::BOOL | Type::BYTEA | Type::TEXT)
    }
}
