//! What plans and checks found.

use super::{Db, all, json, texts};
use crate::model::*;
use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use sqlx::types::Json;
use std::collections::BTreeSet;

pub struct NewPlan<Report> {
    /// Present when the plan is complete.
    pub manifest: Option<Manifest>,
    pub targets: BTreeSet<HostName>,
    pub resources: BTreeSet<Resource>,
    pub report: Report,
    pub revealed: Option<Report>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CheckRound {
    pub run: RunId,
    pub at: Timestamp,
    pub results: Vec<CheckResult>,
}

impl Db {
    /// Gives the digest, if there is a manifest.
    pub async fn save_plan<Report: Serialize + Sync>(
        &mut self,
        run: RunId,
        plan: &NewPlan<Report>,
    ) -> Result<Option<String>> {
        let sealed =
            plan.revealed.as_ref().map(|report| self.vault().seal_json(&format!("plan {run}"), report)).transpose()?;
        let manifest = plan.manifest.as_ref().map(Manifest::canonical);
        let digest = manifest.as_deref().map(digest_of);
        sqlx::query(
            "with noted as (update runs set digest = $7 where id = $1)
             insert into plans (run_id, manifest, targets, resources, report, sealed) values ($1, $2, $3, $4, $5::json, $6)
             on conflict (run_id) do update set manifest = $2, targets = $3, resources = $4, report = $5::json, sealed = $6",
        )
        .bind(run.0)
        .bind(manifest)
        .bind(texts(&plan.targets))
        .bind(Json(&plan.resources))
        .bind(serde_json::to_string(&plan.report)?)
        .bind(sealed)
        .bind(&digest)
        .execute(self.sql())
        .await?;
        Ok(digest)
    }

    /// The manifest, with the digest of its stored text.
    pub async fn manifest(&mut self, run: RunId) -> Result<(Manifest, String)> {
        let text: Option<String> = sqlx::query_scalar("select manifest from plans where run_id = $1")
            .bind(run.0)
            .fetch_one(self.sql())
            .await?;
        let text = text.with_context(|| format!("plan {run} is not complete"))?;
        Ok((serde_json::from_str(&text)?, digest_of(&text)))
    }

    pub async fn plan_resources(&mut self, run: RunId) -> Result<BTreeSet<Resource>> {
        Ok(json("select resources from plans where run_id = $1").bind(run.0).fetch_one(self.sql()).await?.0)
    }

    pub async fn report<Report: DeserializeOwned + Send + Unpin + 'static>(
        &mut self,
        run: RunId,
    ) -> Result<Option<Report>> {
        Ok(json("select report from plans where run_id = $1")
            .bind(run.0)
            .fetch_optional(self.sql())
            .await?
            .map(|row| row.0))
    }

    pub async fn revealed_report<Report: DeserializeOwned>(&mut self, run: RunId) -> Result<Option<Report>> {
        let query = sqlx::query_scalar("select sealed from plans where run_id = $1 and sealed is not null");
        let sealed: Option<Vec<u8>> = query.bind(run.0).fetch_optional(self.sql()).await?;
        sealed.map(|sealed| self.vault().open_json(&format!("plan {run}"), &sealed)).transpose()
    }

    pub async fn add_checks(&mut self, run: RunId, results: &[CheckResult]) -> Result<()> {
        let query = sqlx::query("insert into checks (run_id, results) values ($1, $2::json)");
        query.bind(run.0).bind(serde_json::to_string(results)?).execute(self.sql()).await?;
        Ok(())
    }

    pub async fn checks(&mut self, run: RunId) -> Result<Vec<CheckRound>> {
        let query = json(
            "select json_build_object('run', run_id, 'at', at, 'results', results) from checks where run_id = $1 order by id",
        );
        Ok(all(query.bind(run.0).fetch_all(self.sql()).await?))
    }
}
