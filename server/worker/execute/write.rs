//! A row of writes on one host.

use super::perform::{Attempt, Outcome, op_id};
use super::{Executor, Interrupt};
use crate::model::*;
use crate::msg;
use crate::ssh::{Fault, Trace, Write, Written};

impl Executor<'_> {
    pub(super) async fn write(
        &self,
        attempt: &mut Attempt<'_>,
        entered: &mut bool,
    ) -> Result<Option<Outcome>, Interrupt> {
        let host = attempt.actions[0].action.target.clone();
        let row = row_of_writes(attempt.actions);
        let (groups, puts) = join_edits(attempt.actions, &row);
        let mut session = self.job.fleet.session(&host).await?;
        let write = |(group, put): (&&[(usize, usize)], _)| {
            let (action, op) = group[0];
            let id = op_id(&attempt.actions[action], op);
            let put: &Put = put;
            Write {
                id,
                put,
                content: self.memory().blobs.of(&put.after),
                backup: session.backup_place(&self.journal, &id.to_string(), put),
            }
        };
        let writes: Vec<Write> = groups.iter().zip(&puts).map(write).collect();

        if attempt.in_doubt {
            let trace = session.settle(&self.journal, writes[0].id).await?;
            drop(session);
            *entered &= trace != Trace::Gone;
            let happened = match trace {
                Trace::Done => true,
                Trace::Unclaimed => false,
                // It broke off between its claim and its mark, so the path itself has to tell.
                Trace::Claimed | Trace::Gone => {
                    match self.inspect(&host, &puts[0].user, std::slice::from_ref(&puts[0].path), false).await? {
                        now if now[0].before == puts[0].after => true,
                        now if now[0].before == puts[0].before => false,
                        _ => {
                            return Ok(Some(Outcome::Unknown(msg!(
                                "unknown-write",
                                path = puts[0].path,
                                backup = writes[0].backup.as_deref().unwrap_or("-")
                            ))));
                        }
                    }
                }
            };
            if happened {
                self.wrote(attempt, groups[0], &writes[0]);
                return Ok(None);
            }
            if !self.may_start(&attempt.actions[0]) {
                return Ok(Some(Outcome::NotStarted));
            }
            self.enter(&host, entered).await?;
            session = self.job.fleet.session(&host).await?;
        }

        if let Some(check) = &puts[0].validate {
            let verdict = session.validate(&self.journal, &writes[0], check).await?.and_then(|output| {
                self.log_output(&attempt.actions[0], &output, attempt.update);
                check.expect.judge(&check.shell, &output)
            });
            if let Err(cause) = verdict {
                return Ok(Some(Outcome::Failed(msg!("validation-failed").because(cause))));
            }
        }
        for (index, written) in session.write(&self.journal, &writes).await?.into_iter().enumerate() {
            let (progress, path) = (groups[index][0].0, &puts[index].path);
            let outcome = match written {
                Written::Done => {
                    self.wrote(attempt, groups[index], &writes[index]);
                    continue;
                }
                Written::NotEmpty if matches!(attempt.actions[progress].action.id.origin, Origin::Entry(_)) => {
                    let progress = &mut attempt.actions[progress];
                    (progress.ops_done, progress.reason) =
                        (progress.ops_done + 1, Some(msg!("reason-directory-kept", path = path)));
                    return Ok(None);
                }
                Written::NotEmpty => Outcome::Failed(msg!("directory-not-empty", path = path, names = "…")),
                Written::Stale => Outcome::Stale,
                Written::Failed(cause) => Outcome::Failed(cause),
                Written::Torn(cause) => Outcome::Unknown(cause),
            };
            attempt.stopped_at = progress;
            return Ok(Some(outcome));
        }
        Ok(None)
    }

    fn wrote(&self, attempt: &mut Attempt, group: &[(usize, usize)], write: &Write) {
        for (action, op) in group {
            let progress = &mut attempt.actions[*action];
            self.enter_op(progress, *op, write.backup.clone(), false, attempt.update);
            (progress.ops_done, progress.changed) = (op + 1, true);
        }
    }

    /// What some paths hold now. Their contents are remembered.
    pub(super) async fn inspect(
        &self,
        host: &HostName,
        user: &Option<String>,
        paths: &[RemotePath],
        follow: bool,
    ) -> Result<Vec<Put>, Fault> {
        let found = crate::worker::gather::gather(&self.job.fleet, self.job.patience(), |facts| {
            crate::playbook::inspect(facts, host, user, paths, follow)
        });
        let (puts, blobs) = found.await.map_err(Fault::Refused)?;
        self.memory().blobs.extend(&blobs);
        Ok(puts)
    }
}

/// Operations, each by its action's place and its own.
type Row = [(usize, usize)];

/// Edits of one file that follow each other are made as one write, with one backup.
fn join_edits<'r>(actions: &[Progress], row: &'r Row) -> (Vec<&'r Row>, Vec<Put>) {
    let put = |(action, op): &(usize, usize)| actions[*action].action.ops[*op].put();
    let follows = |a: &Put, b: &Put| {
        let is_same_way =
            (&a.path, &a.user, a.backup_beside) == (&b.path, &b.user, b.backup_beside) && a.validate.is_none();
        is_same_way && a.after == b.before && a.after.blob().and(b.after.blob()).is_some()
    };
    let groups: Vec<_> = row.chunk_by(|a, b| put(a).zip(put(b)).is_some_and(|(a, b)| follows(a, b))).collect();
    let whole = |group: &&Row| Some(Put { after: put(group.last()?)?.after.clone(), ..put(group.first()?)?.clone() });
    let puts = groups.iter().filter_map(whole).collect();
    (groups, puts)
}

/// The next writes, as indexes of action and operation. Only the first may have a `validate`.
fn row_of_writes(actions: &[Progress]) -> Vec<(usize, usize)> {
    let open = actions
        .iter()
        .enumerate()
        .flat_map(|(index, progress)| (progress.ops_done..progress.action.ops.len()).map(move |op| (index, op)));
    let plain = |(place, (action, op)): &(usize, (usize, usize))| {
        actions[*action].action.ops[*op].put().is_some_and(|put| *place == 0 || put.validate.is_none())
    };
    open.enumerate().take_while(plain).map(|(_, indexes)| indexes).collect()
}
