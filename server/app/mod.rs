//! Settings, wiring, and the private PostgreSQL.

mod postgres;
mod serve;
mod settings;

pub use serve::{serve, work};
pub use settings::Settings;

use crate::store::{Store, Vault};
use crate::workflow::Portal;
use anyhow::{Context, Result};
use postgres::Postgres;
use std::fs;
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;
use std::sync::Arc;

/// An open data folder and database.
pub struct App {
    pub portal: Portal,
    store: Store,
    postgres: Option<Arc<Postgres>>,
}

impl App {
    /// Runs `work` with the site open, and stops the private PostgreSQL if nobody else needs it.
    pub async fn with<T>(settings: &Settings, work: impl AsyncFnOnce(&App) -> Result<T>) -> Result<T> {
        let folder = settings.data_dir();
        let zone = settings.zone()?;
        fs::DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&folder)
            .with_context(|| format!("cannot create the data folder {}", folder.display()))?;
        let vault = Vault::new(key(&folder.join("changebook.key"))?);
        let (options, postgres) = match &settings.database_url {
            Some(url) => {
                (url.parse().context("the database URL should look like postgres://USER:PASSWORD@HOST/DATABASE")?, None)
            }
            None => {
                let postgres = Postgres::join(&folder.join("postgres")).await?;
                (postgres.options(), Some(Arc::new(postgres)))
            }
        };
        let result = match Store::open(options, vault).await {
            Ok(store) => {
                work(&App { portal: Portal::new(store.clone(), zone), store, postgres: postgres.clone() }).await
            }
            Err(error) => Err(error),
        };
        if let Some(postgres) = postgres {
            postgres.leave().await;
        }
        result
    }
}

/// Reads the site's key, or makes one.
fn key(path: &Path) -> Result<[u8; 32]> {
    let read = || {
        let mut file = fs::OpenOptions::new()
            .read(true)
            .append(true)
            .create(true)
            .mode(0o600)
            .open(path)
            .or_else(|_| fs::File::open(path))?;
        file.lock()?;
        if file.metadata()?.len() == 0 {
            writeln!(file, "{}", hex::encode(rand::random::<[u8; 32]>()))?;
            file.sync_all()?;
        }
        let mut key = [0; 32];
        hex::decode_to_slice(fs::read_to_string(path)?.trim(), &mut key)?;
        anyhow::Ok(key)
    };
    read().with_context(|| format!("cannot read the key {}", path.display()))
}
