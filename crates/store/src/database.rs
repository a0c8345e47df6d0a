//! A thin layer over SQLite. Statements above it use `$N` parameters and only types that PostgreSQL has too.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::Connection;
use rusqlite::types::{FromSql, ValueRef};
use souluo_model::{PageId, SiteId, Timestamp};

use crate::{Error, Result};

const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

/// A statement's parameter.
#[derive(Clone, Copy)]
pub struct Value<'a>(ValueRef<'a>);

macro_rules! values {
    ($($type:ty, $name:ident => $value:expr;)*) => {
        $(impl<'a> From<$type> for Value<'a> {
            fn from($name: $type) -> Self {
                Self($value)
            }
        })*
    };
}

values! {
    i64, number => ValueRef::Integer(number);
    i32, number => ValueRef::Integer(number.into());
    u32, number => ValueRef::Integer(number.into());
    u8, number => ValueRef::Integer(number.into());
    bool, flag => ValueRef::Integer(flag.into());
    u64, number => ValueRef::Integer(number.cast_signed());
    f32, number => ValueRef::Real(number.into());
    PageId, id => ValueRef::Integer(id.0.cast_signed());
    SiteId, id => ValueRef::Integer(id.0.cast_signed());
    Timestamp, time => ValueRef::Integer(time.0);
    &'a str, text => ValueRef::Text(text.as_bytes());
    &'a [u8], bytes => ValueRef::Blob(bytes);
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self(ValueRef::Null), Into::into)
    }
}

fn bind<'a>(parameters: &'a [Value]) -> impl rusqlite::Params + 'a {
    rusqlite::params_from_iter(parameters.iter().map(|value| value.0))
}

/// The parameters of a statement, in order.
macro_rules! params {
    ($($value:expr),* $(,)?) => { &[$($crate::database::Value::from($value)),*] };
}
pub(crate) use params;

/// A result row, whose columns are read from left to right.
pub struct Row<'a> {
    row: &'a rusqlite::Row<'a>,
    column: usize,
    path: &'a Path,
}

impl<'a> Row<'a> {
    pub fn next<T: FromSql>(&mut self) -> Result<T> {
        self.column += 1;
        self.row.get(self.column - 1).map_err(failure(self.path))
    }

    pub fn bytes(&mut self) -> Result<&'a [u8]> {
        self.column += 1;
        self.row.get_ref(self.column - 1).and_then(|value| Ok(value.as_bytes()?)).map_err(failure(self.path))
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

fn failure(path: &Path) -> impl FnOnce(rusqlite::Error) -> Error {
    move |cause| Error::Database { path: path.to_owned(), cause }
}

pub struct Database {
    connection: Connection,
    path: PathBuf,
}

impl Database {
    /// Opens the file and applies the `migrations` that it lacks. Released migrations never change.
    pub fn open(path: &Path, migrations: &[&str]) -> Result<Self> {
        let connection = Connection::open(path).map_err(failure(path))?;
        connection.busy_timeout(BUSY_TIMEOUT).map_err(failure(path))?;
        connection.set_prepared_statement_cache_capacity(64);
        let database = Self { connection, path: path.to_owned() };
        database.batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -65536;
             PRAGMA journal_size_limit = 67108864; PRAGMA wal_autocheckpoint = 8000",
        )?;
        let applied =
            || database.one("PRAGMA user_version", &[], |row| row.next::<u32>()).map(Option::unwrap_or_default);
        if (applied()? as usize) < migrations.len() {
            database.transaction(|| {
                // Asked again under the lock: another process may have been first.
                migrations.iter().skip(applied()? as usize).try_for_each(|migration| database.batch(migration))?;
                database.batch(&format!("PRAGMA user_version = {}", migrations.len()))
            })?;
        }
        Ok(database)
    }

    pub fn batch(&self, statements: &str) -> Result<()> {
        self.connection.execute_batch(statements).map_err(failure(&self.path))
    }

    pub fn transaction(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        self.batch("BEGIN IMMEDIATE")?;
        let outcome = work().and_then(|()| self.batch("COMMIT"));
        if self.in_transaction() {
            self.batch("ROLLBACK")?;
        }
        outcome
    }

    /// Rewrites the file without its free space, and empties the log. Returns false if a reader held the log too long.
    pub fn vacuum(&self) -> Result<bool> {
        self.batch("VACUUM")?;
        let is_busy = self.one("PRAGMA wal_checkpoint(TRUNCATE)", &[], |row| row.next::<bool>())?;
        Ok(is_busy == Some(false))
    }

    /// Writes what is committed to a new file, without holding up a writer.
    pub fn copy_to(&self, path: &Path) -> Result<()> {
        let name = Value(ValueRef::Text(path.as_os_str().as_encoded_bytes()));
        self.execute("VACUUM INTO $1", &[name]).map(drop)
    }

    /// Reads the whole file, and fails if its structure is damaged.
    pub fn verify(&self) -> Result<()> {
        let verdicts = self.all("PRAGMA integrity_check(1)", &[], |row| row.next::<String>())?;
        let fault = verdicts.into_iter().find(|verdict| verdict != "ok");
        fault.map_or(Ok(()), |what| Err(Error::Damaged { path: self.path.clone(), what: what.replace('\n', " ") }))
    }

    pub fn in_transaction(&self) -> bool {
        !self.connection.is_autocommit()
    }

    /// Returns the number of rows changed.
    pub fn execute(&self, sql: &str, parameters: &[Value]) -> Result<usize> {
        self.prepare(sql)?.execute(bind(parameters)).map_err(failure(&self.path))
    }

    pub fn each<E: From<Error>>(
        &self,
        sql: &str,
        parameters: &[Value],
        mut visit: impl FnMut(&mut Row) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let mut statement = self.prepare(sql)?;
        let mut rows = statement.query(bind(parameters)).map_err(failure(&self.path))?;
        while let Some(row) = rows.next().map_err(failure(&self.path))? {
            visit(&mut Row { row, column: 0, path: &self.path })?;
        }
        Ok(())
    }

    pub fn all<T>(
        &self,
        sql: &str,
        parameters: &[Value],
        mut read: impl FnMut(&mut Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut values = Vec::new();
        self.each(sql, parameters, |row| read(row).map(|value| values.push(value)))?;
        Ok(values)
    }

    /// For statements that give one row at most.
    pub fn one<T>(
        &self,
        sql: &str,
        parameters: &[Value],
        mut read: impl FnMut(&mut Row) -> Result<T>,
    ) -> Result<Option<T>> {
        let mut found = None;
        self.each(sql, parameters, |row| read(row).map(|value| found = Some(value)))?;
        Ok(found)
    }

    fn prepare(&self, sql: &str) -> Result<rusqlite::CachedStatement<'_>> {
        let statement = self.connection.prepare_cached(sql).map_err(failure(&self.path))?;
        // SQLite numbers parameters by first appearance, whatever their names say.
        debug_assert!(
            (1..=statement.parameter_count()).all(|n| statement.parameter_name(n) == Some(&format!("${n}"))),
            "{sql}"
        );
        Ok(statement)
    }
}
