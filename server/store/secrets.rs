//! Secrets, with every version kept.

use super::{Db, all, json};
use crate::model::{Masker, Secret};
use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Masking a shorter password would give it away wherever the same word stands in a log.
const MASKED_PASSWORD_BYTES: usize = 8;

#[derive(Debug, Serialize, Deserialize)]
pub struct SecretRow {
    pub name: String,
    pub version: i32,
    pub author: String,
    pub created_at: Timestamp,
}

fn row(name: &str, version: i32) -> String {
    format!("secret {name} {version}")
}

impl Db {
    /// Gives the new version's number.
    pub async fn set_secret(&mut self, name: &str, value: &str, author: &str) -> Result<i32> {
        sqlx::query("select pg_advisory_xact_lock(hashtext('changebook secrets'))").execute(self.sql()).await?;
        let next = sqlx::query_scalar("select coalesce(max(version), 0) + 1 from secrets where name = $1");
        let version = next.bind(name).fetch_one(self.sql()).await?;
        sqlx::query("insert into secrets (name, version, sealed, author) values ($1, $2, $3, $4)")
            .bind(name)
            .bind(version)
            .bind(self.vault().seal(&row(name, version), value.as_bytes())?)
            .bind(author)
            .execute(self.sql())
            .await?;
        Ok(version)
    }

    pub async fn secret_rows(&mut self) -> Result<Vec<SecretRow>> {
        let query =
            json("select distinct on (name) to_jsonb(secrets) - 'sealed' from secrets order by name, version desc");
        Ok(all(query.fetch_all(self.sql()).await?))
    }

    /// The newest version of each secret, and a masker for every version and every credential.
    pub async fn secrets(&mut self) -> Result<(BTreeMap<String, Secret>, Masker)> {
        let rows: Vec<(String, i32, Vec<u8>)> =
            sqlx::query_as("select name, version, sealed from secrets order by version").fetch_all(self.sql()).await?;
        let (mut newest, mut values) = (BTreeMap::new(), Vec::new());
        for (name, version, sealed) in rows {
            let value = String::from_utf8(self.vault().open(&row(&name, version), &sealed)?)?;
            values.push(value.clone());
            newest.insert(name, Secret { version, value });
        }
        for credential in self.credentials().await?.values() {
            values.extend(credential.secrets().filter(|secret| secret.len() >= MASKED_PASSWORD_BYTES).cloned());
        }
        Ok((newest, Masker::default().and(values)))
    }
}
