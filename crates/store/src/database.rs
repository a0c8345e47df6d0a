//! A thin layer over SQLite and PostgreSQL. Statements above it are written once, with `$N` parameters and only
//! integers, text and bytes.

mod postgres;
mod server;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub use postgres::Postgres;
use rusqlite::Connection;
use rusqlite::types::{FromSql, ValueRef};
pub use server::Server;
use souluo_model::{PageId, SiteId, Timestamp};

use crate::{Error, Result};

const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

/// Where a database is.
#[derive(Debug, Clone)]
pub enum Place {
    File(PathBuf),
    Server(Arc<Server>),
}

/// A statement's parameter.
#[derive(Clone, Copy)]
pub struct Value<'a>(ValueRef<'a>, Kind);

/// PostgreSQL must be told the type of a NULL too.
#[derive(Clone, Copy)]
enum Kind {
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
    cells: Cells<'a>,
    column: usize,
    path: &'a Path,
}

enum Cells<'a> {
    Sqlite(&'a rusqlite::Row<'a>),
    Postgres(&'a tokio_postgres::Row),
}

impl<'a> Row<'a> {
    #[inline]
    fn cell(&mut self) -> Result<ValueRef<'a>> {
        self.column += 1;
        match self.cells {
            Cells::Sqlite(row) => row.get_ref(self.column - 1).map_err(failure(self.path)),
            Cells::Postgres(row) => match row.try_get(self.column - 1) {
                Ok(postgres::Decoded(value)) => Ok(value),
                Err(error) => Err(self.damaged(&crate::error::chain(&error))),
            },
        }
    }

    fn width(&self) -> usize {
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

fn failure(path: &Path) -> impl FnOnce(rusqlite::Error) -> Error {
    move |cause| Error::Database { path: path.to_owned(), cause }
}

pub struct Database {
    engine: Engine,
    /// Or the server's address, for messages.
    path: PathBuf,
}

enum Engine {
    Sqlite(Connection),
    Postgres(Postgres),
}

impl Database {
    /// Applies the `migrations` of this `schema` that the database lacks. Released migrations never change.
    pub fn open_at(place: &Place, schema: &str, migrations: &[&str]) -> Result<Self> {
        match place {
            Place::File(path) => Self::open(path, migrations),
            Place::Server(server) => {
                let postgres = Postgres::connect(server)?;
                postgres.migrate(schema, migrations)?;
                Ok(Self { engine: Engine::Postgres(postgres), path: server.place().into() })
            }
        }
    }

    pub fn open(path: &Path, migrations: &[&str]) -> Result<Self> {
        let connection = Connection::open(path).map_err(failure(path))?;
        connection.busy_timeout(BUSY_TIMEOUT).map_err(failure(path))?;
        connection.set_prepared_statement_cache_capacity(64);
        let database = Self { engine: Engine::Sqlite(connection), path: path.to_owned() };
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

    pub fn postgres(&self) -> Option<&Postgres> {
        if let Engine::Postgres(postgres) = &self.engine { Some(postgres) } else { None }
    }

    pub fn batch(&self, statements: &str) -> Result<()> {
        match &self.engine {
            Engine::Sqlite(connection) => connection.execute_batch(statements).map_err(failure(&self.path)),
            Engine::Postgres(postgres) => postgres.batch(statements),
        }
    }

    /// Sets an option of SQLite's. PostgreSQL needs none.
    pub fn pragma(&self, option: &str) -> Result<()> {
        if self.postgres().is_some() { Ok(()) } else { self.batch(&format!("PRAGMA {option}")) }
    }

    pub fn begin(&self) -> Result<()> {
        self.batch(if self.postgres().is_some() { "BEGIN" } else { "BEGIN IMMEDIATE" })
    }

    pub fn transaction(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        self.begin()?;
        let outcome = work().and_then(|()| self.batch("COMMIT"));
        if self.in_transaction() {
            self.batch("ROLLBACK")?;
        }
        outcome
    }

    /// Rewrites the file without its free space, and empties the log. Returns false if a reader held the log too long.
    pub fn vacuum(&self) -> Result<bool> {
        self.batch("VACUUM")?;
        if self.postgres().is_some() {
            return Ok(true);
        }
        let is_busy = self.one("PRAGMA wal_checkpoint(TRUNCATE)", &[], |row| row.next::<bool>())?;
        Ok(is_busy == Some(false))
    }

    /// Writes what is committed to a new file, without holding up a writer.
    pub fn copy_to(&self, path: &Path) -> Result<()> {
        let name = Value(ValueRef::Text(path.as_os_str().as_encoded_bytes()), Kind::Text);
        self.execute("VACUUM INTO $1", &[name]).map(drop)
    }

    /// Reads the whole file, and fails if its structure is damaged.
    pub fn verify(&self) -> Result<()> {
        if self.postgres().is_some() {
            return Ok(());
        }
        let verdicts = self.all("PRAGMA integrity_check(1)", &[], |row| row.next::<String>())?;
        let fault = verdicts.into_iter().find(|verdict| verdict != "ok");
        fault.map_or(Ok(()), |what| Err(Error::Damaged { path: self.path.clone(), what: what.replace('\n', " ") }))
    }

    pub fn in_transaction(&self) -> bool {
        match &self.engine {
            Engine::Sqlite(connection) => !connection.is_autocommit(),
            Engine::Postgres(postgres) => postgres.in_transaction(),
        }
    }

    /// Returns the number of rows changed.
    pub fn execute(&self, sql: &str, parameters: &[Value]) -> Result<usize> {
        match &self.engine {
            Engine::Sqlite(connection) => {
                self.prepare(connection, sql)?.execute(bind(parameters)).map_err(failure(&self.path))
            }
            Engine::Postgres(postgres) => postgres.execute(sql, parameters),
        }
    }

    /// A write within a transaction, whose failure may come out only at the commit.
    pub fn send(&self, sql: &str, parameters: &[Value]) -> Result<()> {
        self.postgres()
            .map_or_else(|| self.execute(sql, parameters).map(drop), |postgres| postgres.send(sql, parameters))
    }

    /// For queries with any number of rows.
    pub fn each<E: From<Error>>(
        &self,
        sql: &str,
        parameters: &[Value],
        mut visit: impl FnMut(&mut Row) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        match self.postgres() {
            Some(postgres) => postgres.each(sql, parameters, |row| visit(&mut self.row(Cells::Postgres(row)))),
            None => self.each_of_few(sql, parameters, visit),
        }
    }

    /// PostgreSQL sends all rows at once.
    pub fn each_of_few<E: From<Error>>(
        &self,
        sql: &str,
        parameters: &[Value],
        mut visit: impl FnMut(&mut Row) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        match &self.engine {
            Engine::Sqlite(connection) => {
                let mut statement = self.prepare(connection, sql)?;
                let mut rows = statement.query(bind(parameters)).map_err(failure(&self.path))?;
                while let Some(row) = rows.next().map_err(failure(&self.path))? {
                    visit(&mut self.row(Cells::Sqlite(row)))?;
                }
                Ok(())
            }
            Engine::Postgres(postgres) => {
                postgres.query(sql, parameters)?.iter().try_for_each(|row| visit(&mut self.row(Cells::Postgres(row))))
            }
        }
    }

    fn row<'a>(&'a self, cells: Cells<'a>) -> Row<'a> {
        Row { cells, column: 0, path: &self.path }
    }

    /// Adds the rows of each table that `migrations` create to `target`, within its open transaction.
    pub fn copy_tables(&self, target: &Self, migrations: &[&str]) -> Result<()> {
        let names = "SELECT name FROM sqlite_schema WHERE type = 'table'";
        for table in Self::open(Path::new(":memory:"), migrations)?.all(names, &[], |row| row.next::<String>())? {
            let mut insert = None;
            self.each(&format!("SELECT * FROM {table}"), &[], |row| {
                let values =
                    (0..row.width()).map(|_| Ok(Value(row.cell()?, Kind::Inferred))).collect::<Result<Vec<_>>>()?;
                let insert = insert.get_or_insert_with(|| {
                    let places: Vec<_> = (1..=values.len()).map(|number| format!("${number}")).collect();
                    format!("INSERT INTO {table} VALUES ({}) ON CONFLICT DO NOTHING", places.join(", "))
                });
                target.send(insert, &values)
            })?;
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
        self.each_of_few(sql, parameters, |row| read(row).map(|value| values.push(value)))?;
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
        self.each_of_few(sql, parameters, |row| read(row).map(|value| found = Some(value)))?;
        Ok(found)
    }

    fn prepare<'a>(&self, connection: &'a Connection, sql: &str) -> Result<rusqlite::CachedStatement<'a>> {
        let statement = connection.prepare_cached(sql).map_err(failure(&self.path))?;
        // SQLite numbers parameters by first appearance, whatever their names say.
        debug_assert!(
            (1..=statement.parameter_count()).all(|n| statement.parameter_name(n) == Some(&format!("${n}"))),
            "{sql}"
        );
        Ok(statement)
    }
}
