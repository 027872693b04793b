//! What an approval names, and the test that a fresh plan stays inside it.

use super::*;
use crate::msg;
use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::Sha256;
use std::collections::{BTreeMap, BTreeSet, HashMap};

pub const MANIFEST_FORMAT: u32 = 1;

/// Its stored JSON text is canonical: the digest is the SHA-256 of that text.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    pub change: ChangeId,
    pub draft: Draft,
    /// Every host looked at, and every jump host on the way.
    pub hosts: Vec<Host>,
    pub targets: BTreeSet<HostName>,
    pub secrets: BTreeMap<String, i32>,
    pub actions: Vec<Signed>,
}

/// An action, reduced to what is approved of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Signed {
    pub id: ActionId,
    pub target: HostName,
    pub deferred: bool,
    pub fingerprints: Vec<String>,
}

impl Signed {
    /// Whether `fresh` does nothing beyond this action.
    pub fn covers(&self, fresh: &Signed) -> bool {
        let mut approved = self.fingerprints.iter();
        self.target == fresh.target
            && (self.deferred || fresh.fingerprints.iter().all(|print| approved.any(|other| other == print)))
    }
}

/// Keys every fingerprint, so that a stored one is no way to guess hidden text.
#[derive(Clone)]
pub struct HashKey(pub [u8; 32]);

impl HashKey {
    pub fn hash(&self, bytes: &[u8]) -> [u8; 32] {
        let mac = Hmac::<Sha256>::new_from_slice(&self.0).expect("HMAC takes a key of any length");
        mac.chain_update(bytes).finalize().into_bytes().into()
    }

    pub fn hex(&self, bytes: &[u8]) -> String {
        hex::encode(self.hash(bytes))
    }

    pub fn sign(&self, action: &Action, blobs: &Blobs) -> Signed {
        Signed {
            id: action.id.clone(),
            target: action.target.clone(),
            deferred: action.is_deferred(),
            fingerprints: action.ops.iter().map(|op| self.hex(essence(op, blobs).to_string().as_bytes())).collect(),
        }
    }
}

/// What makes an operation the same operation. For an edit that is the lines removed and added,
/// so an unrelated edit elsewhere in the file voids nothing.
fn essence(op: &Op, blobs: &Blobs) -> serde_json::Value {
    match op {
        Op::Put(put) => {
            let (before, after) = (blobs.of(&put.before), blobs.of(&put.after));
            let is_binary = lines::is_binary_edit(&before, &after);
            let (removed, added) =
                if is_binary { (vec![&*before], vec![&*after]) } else { lines::changed(&before, &after) };
            let hash = |lines: Vec<&[u8]>| BlobId::of(&lines.join(&b'\n'));
            let counts = (removed.len(), added.len());
            let outlines = (put.before.outline(), put.after.outline());
            json!(["put", put.path, outlines, counts, hash(removed), hash(added), put.user, put.validate])
        }
        Op::Run(command) => {
            let guard = command.guard.as_ref().map(|guard| (&guard.creates, &guard.unless));
            let Command { shell, validate, answers, expect, touches, capture, undo, reboots, .. } = &**command;
            json!(["run", shell, guard, validate, answers, expect, touches, capture, undo, reboots])
        }
        Op::Check(check) => json!(["check", check]),
        Op::Manual { text, undo } => json!(["manual", text, undo]),
        Op::Deferred { written, .. } => json!(["deferred", written]),
    }
}

/// A plan that was checked against what a person approved. Only [`covers`] makes one.
pub struct ApprovedPlan(Plan, Vec<Signed>);

impl ApprovedPlan {
    /// The plan, and what was approved for each of its actions.
    pub fn into_parts(self) -> (Plan, Vec<Signed>) {
        (self.0, self.1)
    }

    /// A rollback on failure has no preview: the change's own approval covers it.
    pub fn automatic_rollback(plan: Plan, key: &HashKey) -> Self {
        let signed = plan.actions.iter().map(|action| key.sign(action, &plan.blobs)).collect();
        Self(plan, signed)
    }
}

/// Accepts a fresh plan whose actions are an ordered subsequence of the approved ones.
pub fn covers(approved: &[Signed], fresh: Plan, key: &HashKey) -> Result<ApprovedPlan, Vec<Message>> {
    let index: HashMap<&ActionId, (usize, &Signed)> =
        approved.iter().enumerate().map(|(position, signed)| (&signed.id, (position, signed))).collect();
    let (mut moved, mut covering) = (Vec::new(), Vec::new());
    let mut last = 0;
    for action in &fresh.actions {
        // A step whose items were unknown was approved as a whole.
        let whole = ActionId { item: None, ..action.id.clone() };
        match index.get(&action.id).or_else(|| index.get(&whole).filter(|(_, signed)| signed.deferred)) {
            Some((position, signed)) if *position >= last && signed.covers(&key.sign(action, &fresh.blobs)) => {
                last = *position;
                covering.push((*signed).clone());
            }
            Some(_) => moved.push(msg!("moved-differs", host = action.target, step = action.name)),
            None => moved.push(msg!("moved-new", host = action.target, step = action.name)),
        }
    }
    if moved.is_empty() { Ok(ApprovedPlan(fresh, covering)) } else { Err(moved) }
}

pub fn digest_of(canonical: &str) -> String {
    BlobId::of(canonical.as_bytes()).to_string()
}

impl Manifest {
    pub fn canonical(&self) -> String {
        json!(self).to_string()
    }

    /// What has changed in the portal itself since the approval. It is asked before any shell runs.
    pub fn moved(&self, inventory: &Inventory, secrets: &BTreeMap<String, i32>) -> Vec<Message> {
        // Joining another group matters only if the plan then differs, which `covers` finds.
        let same = |old: &Host, new: &Host| *old == Host { groups: old.groups.clone(), ..new.clone() };
        let hosts = self.hosts.iter().filter(|old| !inventory.hosts.get(&old.name).is_some_and(|new| same(old, new)));
        let rotated = self.secrets.iter().filter(|(name, version)| secrets.get(*name) != Some(version));
        hosts
            .map(|host| msg!("moved-host", host = host.name))
            .chain(rotated.map(|(name, _)| msg!("moved-secret", name = name)))
            .collect()
    }
}
