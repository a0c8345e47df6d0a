//! One connection to PostgreSQL, with blocking calls.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use bytes::BytesMut;
use foldhash::HashMap;
use rusqlite::types::ValueRef;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{FromSql, IsNull, ToSql, Type, to_sql_checked};
use tokio_postgres::{Client, Row, Statement};

use super::{Kind, Server, Value};
use crate::runtime::{RUNTIME, wait};
use crate::{Error, Result};

/// Writes that may be under way while the caller goes on. Each would otherwise cost a round trip.
const MOST_UNANSWERED: usize = 256;
const ROWS_AT_ONCE: usize = 2000;
const HEARTBEAT: Duration = Duration::from_secs(2);
const MIGRATING: &str = "SELECT pg_advisory_xact_lock(1397641217, 0)";

type Answer = Pin<Box<dyn Future<Output = std::result::Result<u64, tokio_postgres::Error>> + Send>>;

pub struct Postgres {
    server: Arc<Server>,
    client: RefCell<Arc<Client>>,
    statements: RefCell<HashMap<String, Statement>>,
    unanswered: RefCell<VecDeque<Answer>>,
    in_transaction: Cell<bool>,
    /// Set once the session holds locks. A new connection would lack them, so none is made.
    is_pinned: Cell<bool>,
    beats: Arc<AtomicBool>,
    open_cursors: Cell<u32>,
}

impl Postgres {
    pub fn connect(server: &Arc<Server>) -> Result<Self> {
        Ok(Self {
            client: Arc::new(server.connect()?).into(),
            server: Arc::clone(server),
            statements: RefCell::default(),
            unanswered: RefCell::default(),
            in_transaction: Cell::new(false),
            is_pinned: Cell::new(false),
            beats: Arc::default(),
            open_cursors: Cell::new(0),
        })
    }

    /// Applies those of the schema's `migrations` that the database lacks.
    pub fn migrate(&self, schema: &str, migrations: &[&str]) -> Result<()> {
        let applied = || {
            let select = format!("SELECT version FROM versions WHERE name = '{schema}'");
            match wait(self.client()?.query_typed(&select, &[])) {
                Ok(rows) => Ok(rows.first().map_or(0, |row| row.get::<_, i64>(0) as usize)),
                Err(error) if error.code() == Some(&SqlState::UNDEFINED_TABLE) => Ok(0),
                Err(error) => Err(self.server.failure(&error)),
            }
        };
        let refuse = |why: &str| Err(self.server.error(why.to_owned(), false));
        match applied()?.cmp(&migrations.len()) {
            std::cmp::Ordering::Equal => return Ok(()),
            std::cmp::Ordering::Greater => return refuse("a newer Souluo has changed its tables: upgrade Souluo"),
            std::cmp::Ordering::Less => {}
        }
        let fits = "SELECT current_setting('server_encoding') = 'UTF8' AND current_setting('server_version_num')::int >= 140000";
        if !self.query(fits, &[])?.iter().all(|row| row.get(0)) {
            return refuse("it must be PostgreSQL 14 or later, and the database must have the encoding UTF8");
        }
        self.batch("BEGIN")?;
        self.batch(MIGRATING)?;
        self.batch("CREATE TABLE IF NOT EXISTS versions (name TEXT PRIMARY KEY, version BIGINT NOT NULL)")?;
        // Asked again under the lock: another process may have been first.
        for migration in migrations.iter().skip(applied()?) {
            // Text sorts by its bytes, as in SQLite.
            self.batch(&migration.replace(" BLOB", " BYTEA").replace(" TEXT", " TEXT COLLATE \"C\""))?;
        }
        self.batch(&format!(
            "INSERT INTO versions VALUES ('{schema}', {})
             ON CONFLICT (name) DO UPDATE SET version = GREATEST(versions.version, excluded.version)",
            migrations.len()
        ))?;
        self.batch("COMMIT")
    }

    /// Keeps to this session from now on. The server ends it, with its locks, once it has been silent for `patience`.
    pub fn pin(&self, patience: Duration) -> Result<()> {
        let settings = ["idle_session_timeout", "idle_in_transaction_session_timeout", "tcp_user_timeout"];
        self.batch(&settings.map(|name| format!("SET {name} = {};", patience.as_millis())).concat())?;
        // A writer waits for its turn and scans whole tables, whatever limits the role has.
        self.batch(
            "SELECT set_config(name, '0', false) FROM pg_settings
             WHERE name IN ('statement_timeout', 'lock_timeout', 'transaction_timeout')",
        )?;
        self.is_pinned.set(true);
        let (client, beats) = (Arc::downgrade(&self.client.borrow()), Arc::clone(&self.beats));
        RUNTIME.spawn(async move {
            loop {
                tokio::time::sleep(HEARTBEAT).await;
                let Some(client) = client.upgrade() else { return };
                if beats.load(Ordering::Relaxed) {
                    // Only sending counts: the answer may wait behind others that nobody has read yet.
                    let _ = tokio::time::timeout(Duration::from_millis(10), client.batch_execute("")).await;
                }
            }
        });
        Ok(())
    }

    /// Whether a pinned session is kept alive while its caller computes.
    pub fn set_heartbeat(&self, beats: bool) {
        self.beats.store(beats, Ordering::Relaxed);
    }

    /// Runs a statement that takes a lock. Returns false if that was not free within `patience`.
    pub fn try_for(&self, patience: Duration, sql: &str) -> Result<bool> {
        self.settle(0)?;
        // Statements that are sent together are one transaction.
        match wait(self.client()?.batch_execute(&format!("SET LOCAL lock_timeout = {}; {sql}", patience.as_millis()))) {
            Err(error) if error.code() == Some(&SqlState::LOCK_NOT_AVAILABLE) => Ok(false),
            outcome => outcome.map(|()| true).map_err(|error| self.server.failure(&error)),
        }
    }

    pub fn in_transaction(&self) -> bool {
        self.in_transaction.get()
    }

    pub fn batch(&self, statements: &str) -> Result<()> {
        if statements == "ROLLBACK" {
            self.unanswered.take();
            self.in_transaction.set(false);
        }
        self.settle(0)?;
        let client = self.client()?;
        // A commit of a transaction in which a statement has failed would roll back, and report no error.
        let sql = if statements == "COMMIT" { "SELECT 1; COMMIT" } else { statements };
        wait(client.batch_execute(sql)).map_err(|error| self.server.failure(&error))?;
        self.in_transaction.set(statements == "BEGIN" || (self.in_transaction() && statements != "COMMIT"));
        Ok(())
    }

    /// Sends a write within a transaction. If it fails, a later call does, and the commit at the latest.
    pub fn send(&self, sql: &str, parameters: &[Value]) -> Result<()> {
        let (client, statement, parameters) = (self.client()?, self.prepare(sql, parameters)?, encode(parameters));
        let mut answer: Answer = Box::pin(async move { client.execute_raw(&statement, parameters).await });
        // The first poll puts the request in line.
        match answer.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Pending => self.unanswered.borrow_mut().push_back(answer),
            Poll::Ready(Ok(_)) => {}
            Poll::Ready(Err(error)) => return self.settle(0).and(Err(self.server.failure(&error))),
        }
        self.settle(MOST_UNANSWERED)
    }

    pub fn execute(&self, sql: &str, parameters: &[Value]) -> Result<usize> {
        self.settle(0)?;
        let (client, statement) = (self.client()?, self.prepare(sql, parameters)?);
        let changed = wait(client.execute_raw(&statement, encode(parameters)));
        changed.map(|rows| rows as usize).map_err(|error| self.server.failure(&error))
    }

    pub fn query(&self, sql: &str, parameters: &[Value]) -> Result<Vec<Row>> {
        self.settle(0)?;
        let (client, statement, parameters) = (self.client()?, self.prepare(sql, parameters)?, encode(parameters));
        let parameters: Vec<_> = parameters.iter().map(|value| value as &(dyn ToSql + Sync)).collect();
        wait(client.query(&statement, &parameters)).map_err(|error| self.server.failure(&error))
    }

    /// Reads through a cursor, so that memory stays small and `visit` may run statements of its own.
    pub fn each<E: From<Error>>(
        &self,
        sql: &str,
        parameters: &[Value],
        mut visit: impl FnMut(&Row) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let depth = self.open_cursors.get();
        let client = self.client()?;
        let needs_transaction = || depth == 0 && !self.in_transaction();
        if needs_transaction() {
            wait(client.batch_execute("BEGIN")).map_err(|error| self.server.failure(&error))?;
        }
        self.open_cursors.set(depth + 1);
        let mut read = || {
            self.execute(&format!("DECLARE rows{depth} NO SCROLL CURSOR FOR {sql}"), parameters)?;
            loop {
                self.settle(0)?;
                let rows = wait(client.query_typed(&format!("FETCH {ROWS_AT_ONCE} FROM rows{depth}"), &[]));
                let rows = rows.map_err(|error| self.server.failure(&error))?;
                rows.iter().try_for_each(&mut visit)?;
                if rows.len() < ROWS_AT_ONCE {
                    return Ok(());
                }
            }
        };
        let outcome: std::result::Result<(), E> = read();
        let end = if needs_transaction() { "COMMIT".to_owned() } else { format!("CLOSE rows{depth}") };
        let ended =
            self.settle(0).and_then(|()| wait(client.batch_execute(&end)).map_err(|error| self.server.failure(&error)));
        self.open_cursors.set(depth);
        outcome.and(ended.map_err(E::from))
    }

    /// Reads answers until no more than `most` are outstanding.
    fn settle(&self, most: usize) -> Result<()> {
        let mut unanswered = self.unanswered.borrow_mut();
        while unanswered.len() > most
            && let Some(answer) = unanswered.pop_front()
        {
            wait(answer).map_err(|error| self.server.failure(&error))?;
        }
        Ok(())
    }

    /// A connection that has been lost is made again, unless something depended on it.
    fn client(&self) -> Result<Arc<Client>> {
        let is_free = !self.is_pinned.get() && !self.in_transaction() && self.open_cursors.get() == 0;
        if is_free && self.client.borrow().is_closed() {
            self.statements.take();
            self.client.replace(Arc::new(self.server.connect()?));
        }
        Ok(Arc::clone(&self.client.borrow()))
    }

    fn prepare(&self, sql: &str, parameters: &[Value]) -> Result<Statement> {
        if let Some(statement) = self.statements.borrow().get(sql) {
            return Ok(statement.clone());
        }
        self.settle(0)?;
        let type_of = |value: &Value| match value.1 {
            Kind::Integer => Type::INT8,
            Kind::Text => Type::TEXT,
            Kind::Bytes => Type::BYTEA,
            Kind::Inferred => Type::UNKNOWN,
        };
        let types: Vec<_> = parameters.iter().map(type_of).collect();
        let statement = wait(self.client()?.prepare_typed(sql, &types)).map_err(|error| self.server.failure(&error))?;
        self.statements.borrow_mut().insert(sql.to_owned(), statement.clone());
        Ok(statement)
    }
}

/// A parameter in PostgreSQL's binary format.
#[derive(Debug)]
struct Encoded(Option<Vec<u8>>);

fn encode(parameters: &[Value]) -> Vec<Encoded> {
    let bytes = |value: &Value| match value.0 {
        ValueRef::Null => None,
        ValueRef::Integer(number) => Some(number.to_be_bytes().to_vec()),
        ValueRef::Real(number) => Some(number.to_be_bytes().to_vec()),
        // Pages and queries can hold the one character that PostgreSQL's text cannot.
        ValueRef::Text(text) => Some(text.iter().map(|&byte| if byte == 0 { b' ' } else { byte }).collect()),
        ValueRef::Blob(bytes) => Some(bytes.to_vec()),
    };
    parameters.iter().map(|value| Encoded(bytes(value))).collect()
}

type Conversion<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

impl ToSql for Encoded {
    fn to_sql(&self, _: &Type, output: &mut BytesMut) -> Conversion<IsNull> {
        let Some(bytes) = &self.0 else { return Ok(IsNull::Yes) };
        output.extend_from_slice(bytes);
        Ok(IsNull::No)
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

/// A column, as SQLite would give it.
pub struct Decoded<'a>(pub ValueRef<'a>);

impl<'a> FromSql<'a> for Decoded<'a> {
    fn from_sql(kind: &Type, raw: &'a [u8]) -> Conversion<Self> {
        Ok(Self(match *kind {
            Type::INT8 => ValueRef::Integer(i64::from_sql(kind, raw)?),
            Type::INT4 => ValueRef::Integer(i32::from_sql(kind, raw)?.into()),
            Type::BOOL => ValueRef::Integer(bool::from_sql(kind, raw)?.into()),
            Type::TEXT => ValueRef::Text(raw),
            Type::BYTEA => ValueRef::Blob(raw),
            _ => return Err(format!("a column has the type {kind}").into()),
        }))
    }

    fn from_sql_null(_: &Type) -> Conversion<Self> {
        Ok(Self(ValueRef::Null))
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}
