//! What goes into a statement and comes out of it, alike for both databases.

use std::path::Path;

use rusqlite::types::{FromSql, ValueRef};
use souluo_model::{PageId, SiteId, Timestamp};

use super::{failure, postgres};
use crate::{Error, Result};

/// A statement's parameter.
#[derive(Clone, Copy)]
pub struct Value<'a>(pub(super) ValueRef<'a>, pub(super) Kind);

/// PostgreSQL must be told the type of a NULL too.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Integer,
    Text,
    Bytes,
    /// That of the column that it goes into.
    Inferred,
}

macro_rules! values {
    ($($type:ty, $kind:ident, $name:ident => $value:expr;)*) => {
        $(impl<'a> From<$type> for Value<'a> {
            fn from($name: $type) -> Self {
                Self($value, Kind::$kind)
            }
        }

        impl<'a> From<Option<$type>> for Value<'a> {
            fn from(value: Option<$type>) -> Self {
                value.map_or(Self(ValueRef::Null, Kind::$kind), Into::into)
            }
        })*
    };
}

values! {
    i64, Integer, number => ValueRef::Integer(number);
    i32, Integer, number => ValueRef::Integer(number.into());
    u32, Integer, number => ValueRef::Integer(number.into());
    u8, Integer, number => ValueRef::Integer(number.into());
    bool, Integer, flag => ValueRef::Integer(flag.into());
    u64, Integer, number => ValueRef::Integer(number.cast_signed());
    PageId, Integer, id => ValueRef::Integer(id.0.cast_signed());
    SiteId, Integer, id => ValueRef::Integer(id.0.cast_signed());
    Timestamp, Integer, time => ValueRef::Integer(time.0);
    &'a str, Text, text => ValueRef::Text(text.as_bytes());
    &'a [u8], Bytes, bytes => ValueRef::Blob(bytes);
}

pub(super) fn bind<'a>(parameters: &'a [Value]) -> impl rusqlite::Params + 'a {
    rusqlite::params_from_iter(parameters.iter().map(|value| value.0))
}

/// The parameters of a statement, in order.
macro_rules! params {
    ($($value:expr),* $(,)?) => { &[$($crate::database::Value::from($value)),*] };
}
pub(crate) use params;

/// A result row, whose columns are read from left to right.
pub struct Row<'a> {
    cells: Cells<'a>,
    column: usize,
    path: &'a Path,
}

pub(super) enum Cells<'a> {
    Sqlite(&'a rusqlite::Row<'a>),
    Postgres(&'a tokio_postgres::Row),
}

impl<'a> Row<'a> {
    pub(super) fn new(cells: Cells<'a>, path: &'a Path) -> Self {
        Self { cells, column: 0, path }
    }

    #[inline]
    pub(super) fn cell(&mut self) -> Result<ValueRef<'a>> {
        self.column += 1;
        match self.cells {
            Cells::Sqlite(row) => row.get_ref(self.column - 1).map_err(failure(self.path)),
            Cells::Postgres(row) => match row.try_get(self.column - 1) {
                Ok(postgres::Decoded(value)) => Ok(value),
                Err(error) => Err(self.damaged(&crate::error::chain(&error))),
            },
        }
    }

    pub(super) fn width(&self) -> usize {
        match self.cells {
            Cells::Sqlite(row) => row.as_ref().column_count(),
            Cells::Postgres(row) => row.len(),
        }
    }

    pub fn next<T: FromSql>(&mut self) -> Result<T> {
        T::column_result(self.cell()?).map_err(|error| self.damaged(&format!("column {}: {error}", self.column)))
    }

    pub fn bytes(&mut self) -> Result<&'a [u8]> {
        self.cell()?.as_bytes().map_err(|error| self.damaged(&format!("column {}: {error}", self.column)))
    }

    pub fn unsigned(&mut self) -> Result<u64> {
        self.next().map(i64::cast_unsigned)
    }

    pub fn optional_unsigned(&mut self) -> Result<Option<u64>> {
        Ok(self.next::<Option<i64>>()?.map(i64::cast_unsigned))
    }

    pub fn optional_time(&mut self) -> Result<Option<Timestamp>> {
        Ok(self.next::<Option<i64>>()?.map(Timestamp))
    }

    pub fn coded<T>(&mut self, decode: fn(u8) -> Option<T>) -> Result<T> {
        self.optional_coded(decode)?.ok_or_else(|| self.damaged("a row lacks a code"))
    }

    pub fn optional_coded<T>(&mut self, decode: fn(u8) -> Option<T>) -> Result<Option<T>> {
        let code: Option<u8> = self.next()?;
        code.map(|code| decode(code).ok_or_else(|| self.damaged("a row holds an unknown code"))).transpose()
    }

    pub fn damaged(&self, what: &str) -> Error {
        Error::Damaged { path: self.path.to_owned(), what: what.to_owned() }
    }
}
