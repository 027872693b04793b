//! Hosts, and the credentials that sign in to them.

use super::{Db, all, json, texts};
use crate::model::{Contact, Credential, Host, HostName, Inventory, Message};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use std::collections::BTreeMap;

#[derive(Debug, Serialize, Deserialize)]
pub struct HostRow {
    #[serde(flatten)]
    pub host: Host,
    pub contact: Option<Contact>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct CredentialRow {
    pub name: String,
    pub summary: Message,
    pub hosts: usize,
}

impl Db {
    /// Makes edits of the inventory take turns.
    pub async fn lock_inventory(&mut self) -> Result<Inventory> {
        sqlx::query("select pg_advisory_xact_lock(hashtext('changebook hosts'))").execute(self.sql()).await?;
        self.inventory().await
    }

    pub async fn inventory(&mut self) -> Result<Inventory> {
        Ok(Inventory::new(all(json("select definition from hosts").fetch_all(self.sql()).await?)))
    }

    pub async fn host_rows(&mut self) -> Result<Vec<HostRow>> {
        Ok(all(json("select definition || jsonb_build_object('contact', contact) from hosts order by name")
            .fetch_all(self.sql())
            .await?))
    }

    /// A host that differs from what is stored loses the result of its last test.
    pub async fn save_hosts(&mut self, hosts: &[Host]) -> Result<()> {
        sqlx::query(
            "insert into hosts (name, definition, credential, jump)
             select host->>'name', host, host->>'credential', host->>'jump' from jsonb_array_elements($1) host
             on conflict (name) do update
             set definition = excluded.definition, credential = excluded.credential, jump = excluded.jump, contact = null
             where hosts.definition <> excluded.definition",
        )
        .bind(Json(hosts))
        .execute(self.sql())
        .await?;
        Ok(())
    }

    pub async fn delete_host(&mut self, name: &HostName) -> Result<()> {
        sqlx::query("delete from hosts where name = $1").bind(&**name).execute(self.sql()).await?;
        Ok(())
    }

    pub async fn set_contact(&mut self, names: &[HostName], contact: Option<&Contact>) -> Result<()> {
        sqlx::query("update hosts set contact = $2 where name = any ($1)")
            .bind(texts(names))
            .bind(contact.map(Json))
            .execute(self.sql())
            .await?;
        Ok(())
    }

    pub async fn save_credential(&mut self, name: &str, credential: &Credential, summary: &Message) -> Result<()> {
        sqlx::query(
            "insert into credentials (name, summary, sealed) values ($1, $2, $3)
             on conflict (name) do update set summary = excluded.summary, sealed = excluded.sealed",
        )
        .bind(name)
        .bind(Json(summary))
        .bind(self.vault().seal_json(&format!("credential {name}"), credential)?)
        .execute(self.sql())
        .await?;
        Ok(())
    }

    pub async fn delete_credential(&mut self, name: &str) -> Result<()> {
        sqlx::query("delete from credentials where name = $1").bind(name).execute(self.sql()).await?;
        Ok(())
    }

    pub async fn credential_rows(&mut self) -> Result<Vec<CredentialRow>> {
        let query = json(
            "select jsonb_build_object('name', name, 'summary', summary, 'hosts', (select count(*) from hosts where credential = credentials.name))
             from credentials order by name",
        );
        Ok(all(query.fetch_all(self.sql()).await?))
    }

    pub async fn credentials(&mut self) -> Result<BTreeMap<String, Credential>> {
        let rows: Vec<(String, Vec<u8>)> =
            sqlx::query_as("select name, sealed from credentials").fetch_all(self.sql()).await?;
        let vault = self.vault();
        rows.into_iter()
            .map(|(name, sealed)| Ok((name.clone(), vault.open_json(&format!("credential {name}"), &sealed)?)))
            .collect()
    }
}
