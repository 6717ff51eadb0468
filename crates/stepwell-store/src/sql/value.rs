//! How Rust's values are kept in columns, the same in both databases.

use std::borrow::Cow;

use jiff::Timestamp;
use rust_decimal::Decimal;
use sha2::{Digest, Sha256};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Value<'v> {
    Null,
    Integer(i64),
    Text(Cow<'v, str>),
    Blob(Cow<'v, [u8]>),
}

pub(crate) trait ToValue {
    fn to_value(&self) -> Value<'_>;
}

pub(crate) trait FromValue: Sized {
    fn from_value(value: Value<'_>) -> Option<Self>;
}

/// Stands in for a text that is only ever looked up, and that should not be kept.
pub(crate) fn digest(text: &str) -> [u8; 16] {
    let whole = Sha256::digest(text);
    std::array::from_fn(|index| whole[index])
}

macro_rules! integers {
    ($($kind:ty),*) => {$(
        impl ToValue for $kind {
            /// One that is too large comes after all that are stored.
            fn to_value(&self) -> Value<'_> {
                Value::Integer(i64::try_from(i128::from(*self)).unwrap_or(i64::MAX))
            }
        }

        impl FromValue for $kind {
            fn from_value(value: Value<'_>) -> Option<Self> {
                if let Value::Integer(number) = value { i128::from(number).try_into().ok() } else { None }
            }
        }
    )*};
}
integers!(i64, u32, u64);

impl ToValue for bool {
    fn to_value(&self) -> Value<'_> {
        Value::Integer((*self).into())
    }
}

impl FromValue for bool {
    fn from_value(value: Value<'_>) -> Option<Self> {
        i64::from_value(value).map(|number| number != 0)
    }
}

/// Nanoseconds since 1970. Times beyond the year 2262 are kept as that year.
impl ToValue for Timestamp {
    fn to_value(&self) -> Value<'_> {
        Value::Integer(self.as_nanosecond().clamp(i64::MIN.into(), i64::MAX.into()) as i64)
    }
}

impl FromValue for Timestamp {
    fn from_value(value: Value<'_>) -> Option<Self> {
        Self::from_nanosecond(i64::from_value(value)?.into()).ok()
    }
}

/// Text, because SQLite's own numbers are binary fractions.
impl ToValue for Decimal {
    fn to_value(&self) -> Value<'_> {
        Value::Text(self.to_string().into())
    }
}

impl FromValue for Decimal {
    fn from_value(value: Value<'_>) -> Option<Self> {
        String::from_value(value)?.parse().ok()
    }
}

impl ToValue for str {
    fn to_value(&self) -> Value<'_> {
        Value::Text(self.into())
    }
}

impl ToValue for String {
    fn to_value(&self) -> Value<'_> {
        self.as_str().to_value()
    }
}

impl FromValue for String {
    fn from_value(value: Value<'_>) -> Option<Self> {
        if let Value::Text(text) = value { Some(text.into_owned()) } else { None }
    }
}

impl ToValue for [u8] {
    fn to_value(&self) -> Value<'_> {
        Value::Blob(self.into())
    }
}

impl FromValue for Vec<u8> {
    fn from_value(value: Value<'_>) -> Option<Self> {
        if let Value::Blob(bytes) = value { Some(bytes.into_owned()) } else { None }
    }
}

impl<const N: usize> ToValue for [u8; N] {
    fn to_value(&self) -> Value<'_> {
        self.as_slice().to_value()
    }
}

impl<const N: usize> FromValue for [u8; N] {
    fn from_value(value: Value<'_>) -> Option<Self> {
        Vec::from_value(value)?.try_into().ok()
    }
}

impl<T: ToValue + ?Sized> ToValue for &T {
    fn to_value(&self) -> Value<'_> {
        T::to_value(self)
    }
}

impl<T: ToValue> ToValue for Option<T> {
    fn to_value(&self) -> Value<'_> {
        self.as_ref().map_or(Value::Null, T::to_value)
    }
}

impl<T: FromValue> FromValue for Option<T> {
    fn from_value(value: Value<'_>) -> Option<Self> {
        if value == Value::Null { Some(None) } else { T::from_value(value).map(Some) }
    }
}

/// A statement's parameters: a tuple or, for a statement that is put together, a list.
pub(crate) trait Params {
    fn values(&self) -> Vec<Value<'_>>;
}

impl Params for Vec<Value<'_>> {
    fn values(&self) -> Vec<Value<'_>> {
        self.clone()
    }
}

macro_rules! tuples {
    ($(($($kind:ident $index:tt),*))*) => {$(
        impl<$($kind: ToValue),*> Params for ($($kind,)*) {
            fn values(&self) -> Vec<Value<'_>> {
                vec![$(self.$index.to_value()),*]
            }
        }
    )*};
}
tuples! {
    () (A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4) (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6) (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}
