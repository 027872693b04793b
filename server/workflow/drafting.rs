//! Writing a change: new, edited, amended, or drafted from another.

use super::{Error, Held, Portal, Result, allow};
use crate::model::*;
use crate::msg;
use crate::playbook::{Playbook, library};
use crate::store::{Db, Document};
use crate::view::Language;
use jiff::{SignedDuration, Timestamp};
use std::sync::Arc;

/// How long an emergency's window is when its author gives none.
const EMERGENCY: SignedDuration = SignedDuration::from_hours(4);

async fn store_revision(db: &mut Db, id: ChangeId, author: &str, draft: &Draft) -> anyhow::Result<()> {
    db.add_revision(id, author, draft).await?;
    db.index(id, Document::Record, "", &format!("{id} {}", draft.as_text())).await
}

impl Portal {
    pub async fn create(&self, actor: &User, draft: Draft) -> Result<ChangeId> {
        allow(actor, Permission::Draft)?;
        let draft = self.prepare(draft, None).await?;
        self.add(actor, &draft, None, None).await
    }

    async fn add(
        &self,
        actor: &User,
        draft: &Draft,
        reverts: Option<ChangeId>,
        repairs: Option<ChangeId>,
    ) -> Result<ChangeId> {
        let mut db = self.store.begin().await?;
        let id = db.add_change(&actor.name, reverts, repairs).await?;
        store_revision(&mut db, id, &actor.name, draft).await?;
        db.audit(Some(&actor.name), Some(id), msg!("event-created"));
        for (original, key) in [(reverts, "event-revert-drafted"), (repairs, "event-repair-drafted")] {
            original.inspect(|original| db.audit(Some(&actor.name), Some(*original), msg!(key, id = id)));
        }
        db.commit().await?;
        Ok(id)
    }

    /// `base` is the revision that the edit was made on. An edit over someone else's is refused.
    pub async fn edit(&self, actor: &User, id: ChangeId, base: i32, draft: Draft) -> Result<()> {
        allow(actor, Permission::Draft)?;
        let old = self.detail_situation(id).await?.draft;
        let draft = self.prepare(draft, Some(&old)).await?;
        let mut held = self.gate(Some(actor), id, Request::Edit).await?;
        let revision = held.situation.change.revision;
        if revision != base {
            return Err(Error::Refused(vec![msg!("edit-conflict", revision = revision)]));
        }
        if draft == held.situation.draft && held.situation.change.state != State::Expired {
            return Ok(());
        }
        held.revise(Request::Edit, actor, &draft).await?;
        held.commit().await
    }

    /// Reopens a paused or failed change. Its ledger and its locks stay.
    pub async fn amend(&self, actor: &User, id: ChangeId) -> Result<()> {
        let mut held = self.gate(Some(actor), id, Request::Amend).await?;
        let draft = held.situation.draft.clone();
        held.revise(Request::Amend, actor, &draft).await?;
        held.commit().await
    }

    /// Drafts the change that rolls back a closed one, or that repairs a finished one's drift.
    pub async fn draft_from(
        &self,
        actor: &User,
        id: ChangeId,
        request: Request,
        language: Language,
    ) -> Result<ChangeId> {
        let Situation { draft, change, .. } = self.gate(Some(actor), id, request).await?.situation;
        let say = |part: &str| language.say(&msg!(format!("{request}-{part}"), id = id, title = draft.title));
        let mut record =
            Record { background: say("background"), risks: draft.record.risks.clone(), ..Record::default() };
        if request == Request::Revert {
            (record.steps, record.rollback) = (draft.record.rollback.clone(), say("rollback"));
        } else {
            record = Record { background: record.background, ..draft.record.clone() };
        }
        let title = say("title").chars().take(limits::TITLE_CHARS).collect();
        let class = if draft.class == Class::E { Class::C } else { draft.class };
        let draft = Draft { title, class, window: None, record, ..draft.clone() };
        self.add(
            actor,
            &draft,
            (request == Request::Revert).then_some(id),
            (request == Request::Repair).then_some(change.repairs.unwrap_or(id)),
        )
        .await
    }

    /// Checks everything that needs no host, and fills in the record from the playbook.
    async fn prepare(&self, mut draft: Draft, old: Option<&Draft>) -> Result<Draft> {
        let mut db = self.store.read().await?;
        let (inventory, (secrets, masker)) = (Arc::new(db.inventory().await?), db.secrets().await?);
        drop(db);
        draft.title = draft.title.trim().into();
        draft.playbook = library::source(draft.playbook.trim()).unwrap_or(draft.playbook);
        draft.language = Language::preferred(&draft.language).to_string();
        if draft.class == Class::E {
            let now = Timestamp::from_second(Timestamp::now().as_second()).map_err(anyhow::Error::from)?;
            let window = draft.window.get_or_insert(Window { start: now, end: now + EMERGENCY, zone: None });
            window.start = window.start.min(now);
        }

        let mut problems = draft.problems();
        let unknown = draft.left_out.iter().filter(|host| !inventory.hosts.contains_key(*host));
        problems.extend(unknown.map(|host| Problem::in_field("left_out", msg!("unknown-host", name = host))));
        let record_of = |draft: &Draft| {
            let playbook = Playbook::parse(&draft.playbook).map_err(|problems| {
                problems.into_iter().map(|problem| problem.within("playbook")).collect::<Vec<_>>()
            })?;
            let unknown = playbook.unknown_stages(&draft.stages);
            match playbook.bind(&draft.params, &inventory, &secrets) {
                Ok(bound) if unknown.is_empty() => {
                    playbook.record(&bound, &inventory, &draft.language).map_err(|problem| vec![problem])
                }
                bound => Err([bound.err().unwrap_or_default(), unknown].concat()),
            }
        };
        match tokio::task::block_in_place(|| record_of(&draft)) {
            Ok(record) => draft.record.prefill(&old.and_then(|old| record_of(old).ok()).unwrap_or_default(), record),
            Err(more) => problems.extend(more),
        }
        // A parameter that names a secret is no leak, even if the name and the value are alike.
        let typed = Draft {
            params: draft.params.clone().into_iter().filter(|(_, value)| !secrets.contains_key(value.trim())).collect(),
            ..draft.clone()
        };
        if !library::is_published(&draft.playbook) && masker.finds(draft.playbook.as_bytes())
            || masker.finds(Draft { playbook: String::new(), ..typed }.as_text().as_bytes())
        {
            problems.push(msg!("draft-holds-secret").into());
        }
        let masked = |problem: Problem| Problem { message: masker.message(problem.message), ..problem };
        if problems.is_empty() { Ok(draft) } else { Err(Error::Invalid(problems.into_iter().map(masked).collect())) }
    }
}

impl Held {
    async fn revise(&mut self, request: Request, actor: &User, draft: &Draft) -> anyhow::Result<()> {
        self.step(Event::Asked(request)).await?;
        store_revision(&mut self.db, self.situation.change.id, &actor.name, draft).await?;
        self.audit(msg!(format!("event-{request}"), revision = self.situation.change.revision + 1));
        if !self.situation.approvals.is_empty() {
            self.audit(msg!("event-approvals-voided"));
        }
        Ok(())
    }
}
