//! People and what their roles allow.

use super::{Message, UserId, words};
use crate::msg;
use serde::{Deserialize, Serialize};

words! {
    pub enum Role { Viewer, Engineer, Reviewer, Auditor, Admin }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Permission {
    Comment,
    Draft,
    Plan,
    Review,
    Run,
    Audit,
    Administer,
}

impl Permission {
    /// The roles that have it. Every role may read changes and hosts.
    fn roles(self) -> &'static [Role] {
        use Role::*;
        match self {
            Self::Comment => &[Engineer, Reviewer, Auditor, Admin],
            Self::Draft | Self::Run => &[Engineer, Admin],
            Self::Plan => &[Engineer, Reviewer, Admin],
            Self::Review => &[Reviewer, Admin],
            Self::Audit => &[Auditor, Admin],
            Self::Administer => &[Admin],
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct User {
    pub id: UserId,
    pub name: String,
    pub roles: Vec<Role>,
    pub disabled: bool,
    /// Raised to end every session, as when the password changes.
    pub generation: i32,
}

impl User {
    pub fn can(&self, permission: Permission) -> bool {
        !self.disabled && permission.roles().iter().any(|role| self.roles.contains(role))
    }

    pub fn require(&self, permission: Permission) -> Result<(), Message> {
        if self.can(permission) {
            return Ok(());
        }
        Err(msg!("gate-role").because(Message::new(format!("role-{}", permission.roles()[0]))))
    }
}
