//! The audit trail. Each row carries a keyed hash of itself and of the row before.

use super::{Db, Vault, all, json};
use crate::model::{AuditEvent, ChangeId, Message};
use anyhow::Result;
use futures::TryStreamExt;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

/// What checking the trail found.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Chain {
    pub events: i64,
    /// The hash of the last good event.
    pub head: String,
    /// The first event that was edited, or that follows a deleted one.
    pub broken_at: Option<i64>,
}

fn link(vault: &Vault, previous: &[u8], id: i64, event: &AuditEvent) -> Vec<u8> {
    let text = serde_json::json!([id, event.at, event.actor, event.change, event.what]).to_string();
    vault.audit_key.hash(&[previous, text.as_bytes()].concat()).to_vec()
}

impl Db {
    /// The event is written when the transaction commits, and only then.
    pub fn audit(&mut self, actor: Option<&str>, change: Option<ChangeId>, what: Message) {
        self.events.push(AuditEvent { at: Timestamp::UNIX_EPOCH, actor: actor.map(String::from), change, what });
    }

    /// The chain's lock is taken last and held only until the commit, so it cannot deadlock.
    pub(super) async fn chain_events(&mut self) -> Result<()> {
        if self.events.is_empty() {
            return Ok(());
        }
        sqlx::query("select pg_advisory_xact_lock(hashtext('changebook audit'))").execute(self.sql()).await?;
        let (Json(at), id, hash): (Json<Timestamp>, Option<i64>, Option<Vec<u8>>) = sqlx::query_as(
            "select to_jsonb(clock_timestamp()), id, hash
             from (values (1)) one left join (select id, hash from audit order by id desc limit 1) last on true",
        )
        .fetch_one(self.sql())
        .await?;
        let mut hash = hash.unwrap_or_default();
        for (event, id) in std::mem::take(&mut self.events).into_iter().zip(id.unwrap_or(0) + 1..) {
            let event = AuditEvent { at, ..event };
            hash = link(&self.vault(), &hash, id, &event);
            sqlx::query(
                "insert into audit (id, at, actor, change_id, what, hash) values ($1, $2::timestamptz, $3, $4, $5, $6)",
            )
            .bind(id)
            .bind(at.to_string())
            .bind(event.actor)
            .bind(event.change.map(|change| change.0))
            .bind(Json(event.what))
            .bind(&hash)
            .execute(self.sql())
            .await?;
        }
        Ok(())
    }

    pub async fn events(&mut self, change: ChangeId) -> Result<Vec<AuditEvent>> {
        Ok(all(json("select object from audit_objects where change_id = $1 order by id")
            .bind(change.0)
            .fetch_all(self.sql())
            .await?))
    }

    pub async fn verify_chain(&mut self) -> Result<Chain> {
        let vault = self.vault();
        let rows = sqlx::query_as::<_, (i64, Vec<u8>, Json<serde_json::Value>)>(
            "select id, hash, object from audit_objects order by id",
        );
        let mut rows = rows.fetch(self.sql());
        let (mut chain, mut previous) = (Chain::default(), Vec::new());
        while let Some((id, hash, Json(event))) = rows.try_next().await? {
            if !serde_json::from_value(event).is_ok_and(|event| link(&vault, &previous, id, &event) == hash) {
                chain.broken_at = Some(id);
                break;
            }
            (chain.events, previous) = (chain.events + 1, hash);
        }
        Ok(Chain { head: hex::encode(previous), ..chain })
    }
}
