//! The first administrator, signing in, users and their tokens.

use super::{Error, Portal, Result, TokenRow};
use crate::model::{self, *};
use crate::msg;
use crate::store::Db;
use argon2::Argon2;
use argon2::password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash};
use tokio::sync::Semaphore;

/// Each hash takes 19 MiB and a core for a moment.
static HASHING: Semaphore = Semaphore::const_new(4);

async fn hashing<T: Send + 'static>(work: impl FnOnce(Argon2) -> T + Send + 'static) -> anyhow::Result<T> {
    let _turn = HASHING.acquire().await?;
    Ok(tokio::task::spawn_blocking(|| work(Argon2::default())).await?)
}

async fn hash(password: &str) -> Result<String> {
    if password.chars().count() < limits::PASSWORD_MIN_CHARS {
        return Err(Error::in_field("password", msg!("password-too-short", limit = limits::PASSWORD_MIN_CHARS)));
    }
    let password = password.to_string();
    let hashed = hashing(move |argon| argon.hash_password(password.as_bytes()).map(|hash| hash.to_string())).await?;
    Ok(hashed.map_err(|error| anyhow::anyhow!("cannot hash a password: {error}"))?)
}

async fn add(db: &mut Db, by: Option<&str>, name: &str, hash: &str, roles: &[Role]) -> Result<User> {
    let name = model::name(name).map_err(|message| Error::in_field("name", message))?;
    if roles.is_empty() {
        return Err(Error::in_field("roles", msg!("roles-missing")));
    }
    let user = db
        .add_user(name, hash, roles)
        .await?
        .ok_or_else(|| Error::in_field("name", msg!("name-taken", name = name)))?;
    db.audit(by, None, msg!("event-user-added", name = name, roles = listed(roles)));
    Ok(user)
}

impl Portal {
    /// The secret part of the link that creates the first administrator, while there is none.
    pub async fn setup_token(&self) -> Result<Option<String>> {
        let needed = !self.store.read().await?.has_administrator().await?;
        Ok(needed.then(|| self.store.hash_key().hex(b"setup link")[..32].to_string()))
    }

    pub async fn check_setup_token(&self, token: &str) -> Result<()> {
        // Compared as keyed hashes, so that the time taken tells nothing.
        let hash = |token: &str| self.store.hash_key().hash(token.as_bytes());
        let valid = self.setup_token().await?.is_some_and(|expected| hash(&expected) == hash(token));
        if valid { Ok(()) } else { Err(Error::NotFound(msg!("setup-link-used"))) }
    }

    pub async fn set_up(&self, token: &str, name: &str, password: &str) -> Result<User> {
        self.check_setup_token(token).await?;
        let hash = hash(password).await?;
        let mut db = self.store.begin().await?;
        db.lock_users().await?;
        if db.has_administrator().await? {
            return Err(Error::NotFound(msg!("setup-link-used")));
        }
        let user = add(&mut db, None, name, &hash, &[Role::Admin]).await?;
        db.commit().await?;
        Ok(user)
    }

    pub async fn sign_in(&self, name: &str, password: &str) -> Result<User> {
        let found = self.store.read().await?.user_named(name).await?;
        let (password, stored) = (password.to_string(), found.as_ref().map(|(_, hash)| hash.clone()));
        let matches = hashing(move |argon| match stored.as_deref().map(PasswordHash::new) {
            Some(Ok(stored)) => argon.verify_password(password.as_bytes(), &stored).is_ok(),
            // An unknown name takes as long as a wrong password.
            _ => argon.hash_password(password.as_bytes()).is_ok_and(|_: PasswordHash| false),
        })
        .await?;
        let user = found.map(|(user, _)| user);
        let accepted = matches && user.as_ref().is_some_and(|user| !user.disabled);
        let mut db = self.store.begin().await?;
        // A name that is nobody's is not recorded: it is often a password in the wrong box.
        db.audit(
            user.as_ref().map(|user| user.name.as_str()),
            None,
            if accepted { msg!("event-signed-in") } else { msg!("event-sign-in-refused") },
        );
        db.commit().await?;
        user.filter(|_| accepted).ok_or_else(|| msg!("sign-in-refused").into())
    }

    pub async fn user_of_session(&self, id: UserId, generation: i32) -> Result<User> {
        let user = self.store.read().await?.user(id).await?;
        user.filter(|user| !user.disabled && user.generation == generation).ok_or(Error::SignedOut)
    }

    pub async fn user_of_token(&self, token: &str) -> Result<User> {
        self.store.read().await?.user_of_token(token).await?.filter(|user| !user.disabled).ok_or(Error::SignedOut)
    }

    /// `actor` is absent for `changebook admin`, whose user holds the database and its key.
    pub async fn add_user(&self, actor: Option<&User>, name: &str, password: &str, roles: &[Role]) -> Result<User> {
        actor.map(|actor| super::allow(actor, Permission::Administer)).transpose()?;
        let hash = hash(password).await?;
        let mut db = self.store.begin().await?;
        let user = add(&mut db, actor.map(|actor| actor.name.as_str()), name, &hash, roles).await?;
        db.commit().await?;
        Ok(user)
    }

    pub async fn users(&self, actor: &User) -> Result<Vec<User>> {
        Ok(self.permitted(actor, Permission::Administer).await?.users().await?)
    }

    pub async fn user_named(&self, name: &str) -> Result<User> {
        let found = self.store.read().await?.user_named(name).await?;
        found.map(|(user, _)| user).ok_or_else(|| Error::NotFound(msg!("no-such-user", name = name)))
    }

    /// Sets a user's roles and whether they may sign in, and their password if one is given.
    pub async fn update_user(
        &self,
        actor: &User,
        name: &str,
        roles: &[Role],
        disabled: bool,
        password: Option<&str>,
    ) -> Result<()> {
        super::allow(actor, Permission::Administer)?;
        let user = self.user_named(name).await?;
        if roles.is_empty() {
            return Err(Error::in_field("roles", msg!("roles-missing")));
        }
        let hash = match password {
            Some(password) => Some(hash(password).await?),
            None => None,
        };
        let mut db = self.store.begin().await?;
        db.lock_users().await?;
        db.update_user(user.id, roles, disabled).await?;
        if !db.has_administrator().await? {
            return Err(Error::Refused(vec![msg!("last-administrator")]));
        }
        let event = if disabled {
            msg!("event-user-disabled", name = user.name)
        } else {
            msg!("event-user-roles", name = user.name, roles = listed(roles))
        };
        db.audit(Some(&actor.name), None, event);
        if let Some(hash) = hash {
            db.set_password(user.id, &hash).await?;
            db.audit(Some(&actor.name), None, msg!("event-password-set", name = user.name));
        }
        Ok(db.commit().await?)
    }

    /// Ends the user's other sessions. Gives the user as the new session should know them.
    pub async fn change_password(&self, actor: &User, current: &str, new: &str) -> Result<User> {
        match self.sign_in(&actor.name, current).await {
            Err(Error::Invalid(_)) => return Err(Error::in_field("current", msg!("password-wrong"))),
            signed_in => signed_in?,
        };
        let hash = hash(new).await?;
        let mut db = self.store.begin().await?;
        let user = db.set_password(actor.id, &hash).await?;
        db.audit(Some(&actor.name), None, msg!("event-password-set", name = actor.name));
        db.commit().await?;
        Ok(user)
    }

    /// Gives the token. Only its hash is kept.
    pub async fn add_token(&self, actor: &User, name: &str) -> Result<String> {
        let name = name.trim();
        if name.is_empty() || name.chars().count() > limits::TITLE_CHARS {
            return Err(Error::in_field("name", msg!("token-name-missing")));
        }
        let token = format!("cbk_{}", hex::encode(rand::random::<[u8; 24]>()));
        let mut db = self.store.begin().await?;
        db.add_token(actor.id, name, &token).await?;
        db.audit(Some(&actor.name), None, msg!("event-token-added", name = name));
        db.commit().await?;
        Ok(token)
    }

    pub async fn tokens(&self, actor: &User) -> Result<Vec<TokenRow>> {
        Ok(self.store.read().await?.tokens(actor.id).await?)
    }

    pub async fn revoke_token(&self, actor: &User, id: TokenId) -> Result<()> {
        let mut db = self.store.begin().await?;
        let name = db.delete_token(actor.id, id).await?.ok_or_else(|| Error::NotFound(msg!("not-found")))?;
        db.audit(Some(&actor.name), None, msg!("event-token-revoked", name = name));
        Ok(db.commit().await?)
    }
}
