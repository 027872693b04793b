## Why a run ended as it did

host-unreachable = { $host } cannot be reached. { $cause }
outcome-precheck-failed = The precheck “{ $name }” failed on { $hosts }. { $cause }
outcome-goal-failed = The goal “{ $name }” is not met on { $hosts }. { $cause }
outcome-step-failed = “{ $step }” failed. { $cause }
outcome-unknown = The outcome of “{ $step }” is unknown. { $cause }
outcome-manual = This waits to be done and signed off: { $cause }
outcome-confirm = Batch { $number } of { $of } in the stage “{ $stage }” waits to be confirmed: { $hosts }. Resume to start it.
outcome-cancelled = The run was cancelled.
outcome-held = What was under way is settled, and nothing more was started.
outcome-window-over = The window ended before every step had started. Amend the change with a new window, or roll it back.
outcome-not-converged = A last plan still finds work on { $hosts }: { $steps }. Something undid it, or a guard never passes.
outcome-drifted = Drifted on { $hosts }: { $steps }.
outcome-tolerated = These hosts failed within the stage’s tolerance, and were left behind: { $hosts }.
outcome-moved = The hosts have moved since the approval, so nothing was touched. The new plan needs review.
outcome-rollback-moved = The rollback cannot run as planned, so nothing was touched. Plan it again.
moved-differs = On { $host }, “{ $step }” would now do something else.
moved-new = On { $host }, “{ $step }” is now needed and was not approved.
moved-host = The address, key or settings of { $host } have been edited.
moved-host-added = { $host } was not among the approved hosts.
moved-secret = The secret “{ $name }” has a new version.

## Why a step ended as it did

output-exit = It exited with status { $status }.
output-timed-out = It did not end within { $seconds } s, and was stopped.
output-without = Its output does not hold “{ $text }”.
output-with = Its output holds “{ $text }”.
output-no-match = Its output does not match “{ $pattern }”.
output-cut-unproved = Its output was cut at the limit, so it may have held “{ $text }”.
prompt-never-came = The required prompt “{ $prompt }” never came.
capture-no-match = Its output has nothing for “{ $name }” that matches “{ $pattern }”.
validation-failed = Its validation failed. { $cause }
check-not-trusted = Nobody else has reviewed this playbook’s shell, so it runs only after approval.
check-output-cut = The output is cut at the limit of { $limit } MiB.
reason-guard-passed = Its guard passed, so there was nothing to do.
reason-not-notified = Nothing that notifies it has changed.
reason-cancelled = It was cancelled, and all of its processes are gone.
reason-moved = The file has changed since the run began, and the edit would no longer be the approved one. Nothing was written.
reason-keeps-changing = The file keeps changing under the run. Nothing was written.
reason-directory-kept = { $path } is not empty, and stays.
write-failed = { $path } was not written, and is as it was. { $cause }
write-filesystem = The file system at { $filesystem } has { $free } KiB free, and the host said: { $said }
write-torn = Writing { $path } in place broke off: { $said }
journal-unwritable = The host cannot keep its journal in { $path }: { $said }
journal-gone = The run’s journal { $path } is gone from the host.
unknown-unreachable = The link failed while it was under way, and did not come back. Resume to ask the host again. { $cause }
unknown-restarted = The host restarted while the command ran.
unknown-supervisor-gone = The process that watched the command was killed, and left no status.
unknown-journal-gone = The host has lost the run’s journal, so it cannot say whether the command ran.
unknown-survivors = It was cancelled, but these processes would not end: { $processes }.
unknown-write = { $path } holds neither its old content nor its new. The backup is { $backup }.
decided-retry = Retried by { $name }. { $reason }
decided-skip = Skipped by { $name }: { $reason }
decided-mark_done = Marked done by { $name }: { $reason }

## The log

log-planning = Checking that the hosts still give the approved plan
log-carrying-on = Carrying on from what was recorded
log-verifying = Checking the goals, and that nothing is left to do
log-cut = The log is cut here, at the limit of { $limit } MiB. The command went on.
log-step = { $step }
log-done = { $step }: done. { $cause }
log-unneeded = { $step }: not needed. { $cause }
log-skipped = { $step }: { $cause }
log-restored = { $step }: restored. { $cause }
log-waiting = { $step }: waiting for sign-off
log-failed = { $step }: failed. { $cause }
log-unknown = { $step }: outcome unknown. { $cause }
