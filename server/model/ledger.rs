//! The ledger: a row for each thing that a run changed.

use super::*;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// Everything needed to undo one operation. It is stored encrypted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    /// The action, holding the one operation that happened.
    pub action: Action,
    /// Where the host keeps the old file.
    pub backup: Option<String>,
    /// A command that ran and failed. What it left is unknown, so its undo is not run.
    pub failed: bool,
}

/// The part of an entry that anyone may see.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EntrySummary {
    pub host: HostName,
    pub step: String,
    pub path: Option<RemotePath>,
    /// SHA-256, or a keyed hash for a hidden file.
    pub hash_before: Option<String>,
    pub hash_after: Option<String>,
    pub backup: Option<String>,
    /// Shell that undoes it when the portal is down.
    pub restore: Option<String>,
    pub irreversible: bool,
    pub failed: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LedgerRow {
    pub id: EntryId,
    pub run: RunId,
    pub at: Timestamp,
    /// It records a rollback's own work.
    pub is_undo: bool,
    pub undone: bool,
    #[serde(flatten)]
    pub summary: EntrySummary,
}

impl Entry {
    pub fn put(&self) -> Option<&Put> {
        self.action.puts().next()
    }

    pub fn summary(&self, key: &HashKey, masker: &Masker, blobs: &Blobs) -> EntrySummary {
        let hash = |node: &Node| {
            let blob = node.blob()?;
            let private = self.put()?.hidden || masker.finds(&blobs.of(node));
            Some(if private { format!("keyed:{}", key.hex(&blob.0)) } else { blob.to_string() })
        };
        EntrySummary {
            host: self.action.target.clone(),
            step: masker.text(self.action.name.as_bytes()),
            path: self.put().map(|put| put.path.clone()),
            hash_before: self.put().and_then(|put| hash(&put.before)),
            hash_after: self.put().and_then(|put| hash(&put.after)),
            backup: self.backup.clone(),
            restore: self.restore_line(masker).map(|line| masker.text(line.as_bytes())),
            irreversible: self.action.ops.iter().any(Op::is_irreversible),
            failed: self.failed,
        }
    }

    fn restore_line(&self, masker: &Masker) -> Option<String> {
        match self.action.ops.first()? {
            Op::Put(put) => self.restore_path(put),
            Op::Run(command) if !self.failed => {
                let Undo::By(text) = &command.undo else { return None };
                let Shell { env, user, source, .. } = &command.shell;
                if env.is_empty() && user.is_none() && source.is_none() {
                    return Some(text.clone());
                }
                // Masked first: once quoted, a secret may no longer read as itself.
                let env: String = env
                    .iter()
                    .map(|(name, value)| format!("{name}={} ", quote(&masker.text(value.as_bytes()))))
                    .collect();
                let source = source.as_ref().map(|path| format!("[ ! -r {0} ] || . {0}; ", quote(path)));
                Some(format!("{env}{}sh -c {}", acting_as(user), quote(&(source.unwrap_or_default() + text))))
            }
            _ => None,
        }
    }

    fn restore_path(&self, put: &Put) -> Option<String> {
        let (path, act) = (quote(&put.path), acting_as(&put.user));
        let set = |old: &Attributes| {
            let owner = quote(&format!("{}:{}", old.owner, old.group));
            format!("{act}chown {owner} {path} && {act}chmod 0{} {path}", old.mode)
        };
        Some(match (&put.before, &put.after) {
            (Node::Absent, Node::Directory(_)) => format!("{act}rmdir {path}"),
            (Node::Absent, _) => format!("{act}rm -f {path}"),
            (Node::Link(target), _) => format!("{act}ln -sfT -- {} {path}", quote(target)),
            (Node::Directory(old), _) => format!("{act}mkdir -p {path} && {}", set(old)),
            (Node::File(_, old), after) => {
                let backup = quote(self.backup.as_ref()?);
                match (&put.user, after) {
                    (Some(_), _) => format!("{act}tee {path} <{backup} >/dev/null && {}", set(old)),
                    (None, Node::Link(_)) => format!("cp -a --remove-destination {backup} {path}"),
                    (None, _) => format!("cp -a {backup} {path}"),
                }
            }
        })
    }
}

fn acting_as(user: &Option<String>) -> String {
    user.as_ref().map(|user| format!("runuser -u {} -- ", quote(user))).unwrap_or_default()
}
