//! Review: submitting, approving and rejecting, notes, and the ends of a change's life.

use super::{Error, Held, Portal, Result, allow};
use crate::model::*;
use crate::msg;
use crate::store::{Document, Signal};
use crate::view::PlanReport;

impl Portal {
    pub async fn submit(&self, actor: &User, id: ChangeId) -> Result<()> {
        let mut held = self.gate(Some(actor), id, Request::Submit).await?;
        held.step(Event::Asked(Request::Submit)).await?;
        held.audit(msg!("event-submit", digest = held.situation.change.digest.as_deref().unwrap_or_default()));
        held.approve_if_enough().await?;
        held.commit().await
    }

    /// `digest` is that of the plan which the reviewer was shown.
    pub async fn approve(&self, actor: &User, id: ChangeId, digest: &str, comment: &str) -> Result<()> {
        let mut held = self.gate(Some(actor), id, Request::Approve).await?;
        let digest = digest.trim().to_ascii_lowercase();
        if held.situation.change.digest.as_ref() != Some(&digest) {
            return Err(held.refuse(Request::Approve, vec![msg!("gate-old-digest")]).await);
        }
        if !comment.trim().is_empty() {
            held.note(actor, NoteKind::Comment, comment).await?;
        }
        held.db.add_approval(id, &actor.name, &digest).await?;
        held.audit(msg!("event-approve", digest = digest));
        held.situation = self.situation(&mut held.db, id).await?.ok_or_else(|| Error::no_change(id))?;
        held.approve_if_enough().await?;
        held.commit().await
    }

    pub async fn reject(&self, actor: &User, id: ChangeId, reason: &str) -> Result<()> {
        let mut held = self.gate(Some(actor), id, Request::Reject).await?;
        if reason.trim().is_empty() {
            return Err(Error::in_field("text", msg!("reason-missing")));
        }
        held.note(actor, NoteKind::Comment, reason).await?;
        held.db.void_approvals(id).await?;
        held.step(Event::Asked(Request::Reject)).await?;
        held.audit(msg!("event-reject"));
        held.commit().await
    }

    /// Withdraws or closes a change. `actor` is absent when a finished one closes itself.
    pub async fn end(&self, actor: Option<&User>, id: ChangeId, request: Request) -> Result<()> {
        let mut held = self.gate(actor, id, request).await?;
        held.step(Event::Asked(request)).await?;
        held.audit(Message::new(format!("event-{request}")));
        held.commit().await
    }

    pub async fn add_note(&self, actor: &User, id: ChangeId, kind: NoteKind, text: &str) -> Result<()> {
        allow(actor, Permission::Comment)?;
        let mut held = self.hold(Some(actor), id).await?;
        held.note(actor, kind, text).await?;
        held.db.announce(Signal::Changed(id)).await?;
        held.commit().await
    }

    /// The current plan with its hidden files shown.
    pub async fn reveal(&self, actor: &User, id: ChangeId) -> Result<PlanReport> {
        allow(actor, Permission::Review)?;
        let mut held = self.hold(Some(actor), id).await?;
        // Otherwise one person with both roles could read any file by planning an edit of it.
        if held.situation.editors.contains(&actor.name) {
            return Err(Error::Refused(vec![msg!("gate-reveal-own")]));
        }
        let report = match held.situation.change.plan {
            Some(plan) => held.db.revealed_report(plan).await?,
            None => None,
        };
        let report = report.ok_or_else(|| Error::NotFound(msg!("nothing-hidden")))?;
        held.audit(msg!("event-revealed"));
        held.commit().await?;
        Ok(report)
    }
}

impl Held {
    pub(super) async fn approve_if_enough(&mut self) -> anyhow::Result<()> {
        if self.situation.approvals_missing() == 0 {
            return self.step(Event::EnoughApprovals).await;
        }
        self.db.announce(Signal::Changed(self.id())).await
    }

    /// A person's words, checked and masked.
    pub(super) async fn words(&mut self, field: &str, text: &str) -> Result<String> {
        if text.len() > limits::PROSE_BYTES {
            return Err(Error::in_field(field, msg!("text-too-long", limit = limits::PROSE_BYTES >> 10)));
        }
        Ok(self.db.secrets().await?.1.text(text.trim().replace("\r\n", "\n").as_bytes()))
    }

    async fn note(&mut self, actor: &User, kind: NoteKind, text: &str) -> Result<()> {
        let text = self.words("text", text).await?;
        if text.is_empty() {
            return Err(Error::in_field("text", msg!("note-empty")));
        }
        let number = self.db.add_note(self.id(), kind, &actor.name, &text).await?;
        self.db.index(self.id(), Document::Note, &number.to_string(), &text).await?;
        self.audit(msg!("event-note", hash = BlobId::of(text.as_bytes())));
        Ok(())
    }
}
