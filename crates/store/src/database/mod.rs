//! A thin layer over SQLite and PostgreSQL. Statements above it are written once, with `$N` parameters and only
//! integers, text and bytes.

mod postgres;
mod server;
mod values;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub use postgres::Postgres;
use rusqlite::Connection;
use rusqlite::types::ValueRef;
pub use server::Server;
pub(crate) use values::params;
use values::{Cells, Kind, bind};
pub use values::{Row, Value};

use crate::{Error, Result};

const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

/// Where a database is.
#[derive(Debug, Clone)]
pub enum Place {
    File(PathBuf),
    Server(Arc<Server>),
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
        Row::new(cells, &self.path)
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
