//! All SQL, the queue, and encryption at rest.
//!
//! Rows come back as JSON and are read by serde, so the model needs to know nothing of sqlx.

mod actions;
mod audit;
mod changes;
mod hosts;
mod ledger;
mod locks;
mod log;
mod plans;
mod runs;
mod search;
mod secrets;
mod signals;
mod tokenize;
mod users;
mod vault;

pub use audit::Chain;
pub use changes::{ChangeFilter, Drifted};
pub use hosts::{CredentialRow, HostRow};
pub use ledger::NewEntry;
pub use log::{LogFilter, NewChunk};
pub use plans::{CheckRound, NewPlan};
pub use runs::{Claim, NewRun};
pub use search::{Document, Found};
pub use secrets::SecretRow;
pub use signals::{Job, Signal};
pub use users::TokenRow;
pub use vault::Vault;

use crate::model::{AuditEvent, HashKey};
use anyhow::{Context, Result, ensure};
use graphile_worker::WorkerUtils;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{PgConnection, PgPool, Postgres, Transaction, pool::PoolConnection, types::Json};
use std::{sync::Arc, time::Duration};
use tokio::sync::broadcast;
use tower_sessions_sqlx_store::PostgresStore;

#[derive(Clone)]
pub struct Store {
    pool: PgPool,
    vault: Arc<Vault>,
    queue: WorkerUtils,
    signals: broadcast::Sender<Signal>,
}

/// A connection or a transaction. Every query is a method of it.
pub struct Db {
    store: Store,
    link: Link,
    /// Chained when the transaction commits.
    events: Vec<AuditEvent>,
}

enum Link {
    Plain(PoolConnection<Postgres>),
    Transaction(Transaction<'static, Postgres>),
}

impl Store {
    /// Connects, and brings the schema up to date.
    pub async fn open(options: PgConnectOptions, vault: Vault) -> Result<Self> {
        // A stalled process must not hold rows that its replacement needs.
        let options =
            options.options([("idle_in_transaction_session_timeout", "5s"), ("jit", "off"), ("timezone", "UTC")]);
        let pool = PgPoolOptions::new().max_connections(16).acquire_timeout(Duration::from_secs(10));
        let pool = pool.connect_with(options).await.context("cannot connect to PostgreSQL")?;
        let queue = WorkerUtils::new(pool.clone(), signals::QUEUE_SCHEMA);
        let store = Self { pool, vault: Arc::new(vault), queue, signals: broadcast::Sender::new(1024) };
        store.migrate().await?;
        Ok(store)
    }

    async fn migrate(&self) -> Result<()> {
        // Several processes may start at once. Closing the connection frees the lock.
        let mut turn = self.pool.acquire().await?.detach();
        sqlx::query("select pg_advisory_lock(hashtext('changebook migration'))").execute(&mut turn).await?;
        let encoding: String = sqlx::query_scalar("show server_encoding").fetch_one(&mut turn).await?;
        ensure!(encoding == "UTF8", "the database's encoding is {encoding}; create it with ENCODING 'UTF8'");
        sqlx::migrate!().run(&self.pool).await?;
        self.queue.migrate().await?;
        self.sessions().migrate().await?;
        let stored: String = sqlx::query_scalar("insert into site (key_id) values ($1) on conflict (only_row) do update set only_row = true returning key_id")
            .bind(self.vault.id())
            .fetch_one(&self.pool)
            .await?;
        ensure!(
            stored == self.vault.id(),
            "this database is encrypted with another key; copy changebook.key from the data folder of the portal that made it"
        );
        Ok(())
    }

    pub async fn read(&self) -> Result<Db> {
        Ok(Db { store: self.clone(), link: Link::Plain(self.pool.acquire().await?), events: Vec::new() })
    }

    pub async fn begin(&self) -> Result<Db> {
        Ok(Db { store: self.clone(), link: Link::Transaction(self.pool.begin().await?), events: Vec::new() })
    }

    pub fn sessions(&self) -> PostgresStore {
        PostgresStore::new(self.pool.clone())
    }

    pub fn hash_key(&self) -> &HashKey {
        &self.vault.hash_key
    }

    /// Tells this site's folders on a host from another site's.
    pub fn site_id(&self) -> String {
        self.vault.id()
    }

    pub async fn is_ready(&self) -> bool {
        sqlx::query("select 1").execute(&self.pool).await.is_ok()
    }
}

impl Db {
    pub async fn commit(mut self) -> Result<()> {
        self.chain_events().await?;
        if let Link::Transaction(transaction) = self.link {
            transaction.commit().await?;
        }
        Ok(())
    }

    fn sql(&mut self) -> &mut PgConnection {
        match &mut self.link {
            Link::Plain(connection) => connection,
            Link::Transaction(transaction) => transaction,
        }
    }

    fn vault(&self) -> Arc<Vault> {
        self.store.vault.clone()
    }
}

/// A query whose rows are each one JSON value.
fn json<T>(sql: &'static str) -> sqlx::query::QueryScalar<'static, Postgres, Json<T>, sqlx::postgres::PgArguments>
where
    T: serde::de::DeserializeOwned + 'static,
{
    sqlx::query_scalar(sql)
}

fn all<T>(rows: Vec<Json<T>>) -> Vec<T> {
    rows.into_iter().map(|row| row.0).collect()
}

fn texts<T: ToString>(values: impl IntoIterator<Item = T>) -> Vec<String> {
    values.into_iter().map(|value| value.to_string()).collect()
}

fn sql_state(error: &anyhow::Error) -> Option<String> {
    Some(error.downcast_ref::<sqlx::Error>()?.as_database_error()?.code()?.into())
}

/// Whether text was refused for holding a NUL.
pub fn is_nul(error: &anyhow::Error) -> bool {
    matches!(sql_state(error).as_deref(), Some("22021" | "22P05"))
}

/// Whether the database was away or busy, so that the same work may succeed later.
pub fn is_outage(error: &anyhow::Error) -> bool {
    match sql_state(error) {
        Some(state) => ["08", "25", "40", "53", "57", "58"].iter().any(|class| state.starts_with(class)),
        None => matches!(
            error.downcast_ref(),
            Some(sqlx::Error::Io(_) | sqlx::Error::PoolTimedOut | sqlx::Error::Protocol(_) | sqlx::Error::Tls(_))
        ),
    }
}
