//! Users and their API tokens.

use super::{Db, all, json, texts};
use crate::model::{Role, TokenId, User, UserId};
use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use sqlx::types::Json;

#[derive(Debug, Serialize, Deserialize)]
pub struct TokenRow {
    pub id: TokenId,
    pub name: String,
    pub created_at: Timestamp,
}

impl Db {
    /// Makes changes to users take turns, so that two cannot each remove the other administrator.
    pub async fn lock_users(&mut self) -> Result<()> {
        sqlx::query("select pg_advisory_xact_lock(hashtext('changebook users'))").execute(self.sql()).await?;
        Ok(())
    }

    /// Nothing, if the name is taken.
    pub async fn add_user(&mut self, name: &str, password_hash: &str, roles: &[Role]) -> Result<Option<User>> {
        let query = json(
            "insert into users (name, password_hash, roles) values ($1, $2, $3) on conflict do nothing returning to_jsonb(users)",
        );
        Ok(query.bind(name).bind(password_hash).bind(texts(roles)).fetch_optional(self.sql()).await?.map(|row| row.0))
    }

    pub async fn users(&mut self) -> Result<Vec<User>> {
        Ok(all(json("select to_jsonb(users) from users order by lower(name)").fetch_all(self.sql()).await?))
    }

    pub async fn user(&mut self, id: UserId) -> Result<Option<User>> {
        Ok(json("select to_jsonb(users) from users where id = $1")
            .bind(id.0)
            .fetch_optional(self.sql())
            .await?
            .map(|row| row.0))
    }

    /// The user, with their password's hash.
    pub async fn user_named(&mut self, name: &str) -> Result<Option<(User, String)>> {
        let query = sqlx::query_as("select to_jsonb(users), password_hash from users where lower(name) = lower($1)");
        Ok(query.bind(name.trim()).fetch_optional(self.sql()).await?.map(|(Json(user), hash)| (user, hash)))
    }

    pub async fn has_administrator(&mut self) -> Result<bool> {
        Ok(sqlx::query_scalar("select exists (select from users where 'admin' = any (roles) and not disabled)")
            .fetch_one(self.sql())
            .await?)
    }

    pub async fn update_user(&mut self, id: UserId, roles: &[Role], disabled: bool) -> Result<()> {
        sqlx::query("update users set roles = $2, disabled = $3, generation = generation + $3::int where id = $1")
            .bind(id.0)
            .bind(texts(roles))
            .bind(disabled)
            .execute(self.sql())
            .await?;
        Ok(())
    }

    pub async fn set_password(&mut self, id: UserId, hash: &str) -> Result<User> {
        let query = json(
            "update users set password_hash = $2, generation = generation + 1 where id = $1 returning to_jsonb(users)",
        );
        Ok(query.bind(id.0).bind(hash).fetch_one(self.sql()).await?.0)
    }

    pub async fn add_token(&mut self, user: UserId, name: &str, token: &str) -> Result<()> {
        let query = sqlx::query("insert into tokens (user_id, name, hash) values ($1, $2, $3)");
        query.bind(user.0).bind(name).bind(Sha256::digest(token).to_vec()).execute(self.sql()).await?;
        Ok(())
    }

    pub async fn tokens(&mut self, user: UserId) -> Result<Vec<TokenRow>> {
        Ok(all(json("select to_jsonb(tokens) from tokens where user_id = $1 order by id")
            .bind(user.0)
            .fetch_all(self.sql())
            .await?))
    }

    /// Gives the token's name.
    pub async fn delete_token(&mut self, user: UserId, id: TokenId) -> Result<Option<String>> {
        let query = sqlx::query_scalar("delete from tokens where user_id = $1 and id = $2 returning name");
        Ok(query.bind(user.0).bind(id.0).fetch_optional(self.sql()).await?)
    }

    pub async fn user_of_token(&mut self, token: &str) -> Result<Option<User>> {
        let query = json("select to_jsonb(users) from tokens join users on users.id = user_id where hash = $1");
        Ok(query.bind(Sha256::digest(token).to_vec()).fetch_optional(self.sql()).await?.map(|row| row.0))
    }
}
