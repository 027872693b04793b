## Why a request is refused

gate-role = This needs the role { $cause }. An administrator can grant it.
gate-state-edit = The change cannot be edited in the state “{ $cause }”.
gate-state-plan = The change cannot be planned in the state “{ $cause }”.
gate-state-submit = Only a draft can be submitted; the state is “{ $cause }”.
gate-state-approve = Only a change in review can be approved; the state is “{ $cause }”.
gate-state-reject = The change cannot be rejected in the state “{ $cause }”.
gate-state-withdraw = Only a change that has not run can be withdrawn; the state is “{ $cause }”.
gate-state-run = Only an approved change can run; the state is “{ $cause }”.
gate-state-cancel = Nothing is running or paused; the state is “{ $cause }”.
gate-state-resume = Only a paused or failed change can be resumed; the state is “{ $cause }”.
gate-state-settle = Only a paused or failed change has steps to decide; the state is “{ $cause }”.
gate-state-amend = Only a paused or failed run can be amended, and not once its rollback has begun; the state is “{ $cause }”.
gate-state-rollback = The change cannot be rolled back in the state “{ $cause }”. A closed one is rolled back by a new, linked change.
gate-state-drift = Only a change that was done can be checked for drift; the state is “{ $cause }”.
gate-state-close = Only a change that is done, failed or rolled back can be closed; the state is “{ $cause }”.
gate-state-revert = A rollback change is for a closed change with something left to undo; the state is “{ $cause }”.
gate-state-repair = Only a change that was done can be repaired; the state is “{ $cause }”.
gate-no-plan = There is no plan yet. Plan the change first.
gate-plan-incomplete = The plan is not complete. Fix what it reports, or leave unreachable hosts out, and plan again.
gate-no-window = This class needs a window. The author can add one by editing.
gate-no-risk = The record names no risk. The author can add one by editing.
gate-no-rollback = The record does not say how to roll back. The author can add that by editing.
gate-class-production = Class { $class } is for hosts outside production, and these are in it: { $hosts }. Use class C.
gate-own-change = { $name } wrote or edited this change, so another reviewer must approve it.
gate-approvals =
    { $count ->
        [one] It needs { $count } more approval from a reviewer.
       *[other] It needs { $count } more approvals from a reviewer.
    }
gate-old-digest = That digest is not the current plan’s. Read the plan as it is now, and approve that.
gate-window-not-open = The window opens at { $time }.
gate-window-over = The window ended at { $time }. The author can edit or amend the change to give it a new one.
gate-host-locked = { $name } is locked by { $holder } ({ $author }, “{ $cause }”) until that is done, rolled back or closed.
gate-file-locked = The shared file { $name } is locked by { $holder } ({ $author }, “{ $cause }”) until that is done, rolled back or closed.
gate-unknown-outcome =
    { $count ->
        [one] The outcome of { $count } step is unknown. Look at the host and record what happened first.
       *[other] The outcome of { $count } steps is unknown. Look at the host and record what happened first.
    }
gate-nothing-stuck = No step there is failed, waiting or unknown, so there is nothing to decide.
gate-rollback-not-shown = That is not the digest of the latest rollback plan. Plan the rollback, and confirm what it shows.
gate-reveal-own = Hidden files are revealed to a reviewer who has not edited the change.
edit-conflict = Someone saved revision { $revision } while you were editing. Your text was not saved; compare, and save again.
last-administrator = That would leave no administrator.

## What is wrong with a request

title-missing = Give the change a title.
title-too-long = Keep the title to one line of at most { $limit } characters.
text-too-long = This is longer than the limit of { $limit } KiB.
text-nul = The text holds a NUL character. If it came from a file, save that as UTF-8.
bad-time = “{ $text }” is not a date and time. Give both ends of the window, like 2030-05-01 23:00.
time-in-clock-change = The clocks change in { $zone } at { $time }, so that time is skipped or comes twice. Choose another.
window-backwards = The window must end after it starts.
bad-zone = “{ $zone }” is not a time zone. Write one like Asia/Shanghai or UTC.
bad-name = “{ $name }” cannot be a name. Use letters, digits, dots, dashes and underscores, with no spaces.
name-taken = The name “{ $name }” is taken.
draft-holds-secret = The text holds the value of a stored secret or credential. Use a parameter of type secret instead.
reason-missing = Give a reason.
note-empty = Write something first.
nothing-hidden = The current plan hides nothing.
rollback-keep-unknown = The ledger has no path or host “{ $name }”. { $cause }
search-too-long = Search for at most 16 words.
password-too-short = A password needs at least { $limit } characters.
password-wrong = That is not your current password.
roles-missing = Choose at least one role.
token-name-missing = Give the token a short name that says what uses it.
secret-size = A secret is text of at least { $least } bytes and at most { $most } KiB. A shorter one cannot be masked.
sign-in-refused = The name or the password is wrong.
signed-out = Sign in, or give a valid API token.
setup-link-used = This link is wrong or has been used. Sign in instead.
no-such-user = There is no user “{ $name }”.
no-such-change = There is no change { $id }.
not-found = There is nothing at this address.
request-malformed = The request cannot be read: { $reason }
request-too-large = The request is larger than the limit of { $limit } MiB.
request-cross-site = The form was sent from another site, and was ignored. A proxy must pass on the Host and Origin headers.
fault = Changebook met an error of its own. The server’s log has it under { $reference }.
fault-database = The database is not answering. Try again in a moment. The server’s log has it under { $reference }.

## Changes that are drafted from others

revert-title = Roll back { $id }: { $title }
revert-background = Undoes what the closed change { $id } did, from its ledger.
revert-rollback = Roll this change back to put the files of { $id } back. Its commands are not run again.
repair-title = Repair the drift of { $id }: { $title }
repair-background = The hosts are no longer as { $id } left them. This puts back what has drifted.

## The audit trail. Each follows the name of who did it

event-created = drafted the change
event-edit = saved revision { $revision }
event-amend = reopened the change as revision { $revision }
event-planned = made the plan { $digest }
event-planned-incomplete = made a plan that is not complete
event-submit = submitted the plan { $digest }
event-approve = approved the plan { $digest }
event-reject = rejected the change
event-approvals-voided = voided the approvals, since what was approved has changed
event-withdraw = withdrew the change
event-close = closed the change
event-expired = let the change expire: its window passed unused
event-note = added a note with the hash { $hash }
event-revealed = revealed the plan’s hidden files
event-run = started the run of the plan { $digest }
event-cancel-now = cancelled the run
event-cancel-after_step = asked the run to stop after the current steps
event-resume = resumed the run. { $reason }
event-decided-retry =
    { $count ->
        [one] chose to retry { $count } step. { $reason }
       *[other] chose to retry { $count } steps. { $reason }
    }
event-decided-skip =
    { $count ->
        [one] chose to skip { $count } step: { $reason }
       *[other] chose to skip { $count } steps: { $reason }
    }
event-decided-mark_done =
    { $count ->
        [one] marked { $count } step as done: { $reason }
       *[other] marked { $count } steps as done: { $reason }
    }
event-rollback = started the rollback
event-rollback-automatic = started the rollback that the playbook asks for on failure
event-done = finished the run. { $cause }
event-rolled-back = finished the rollback. { $cause }
event-paused = paused the run. { $cause }
event-failed = ended the run as failed. { $cause }
event-blocked = did not start, and touched nothing. { $cause }
event-moved = sent the change back to review. { $cause }
event-drifted = found drift
event-took-locks = took over the locks of { $holder }
event-lost-locks = took this change’s locks for the emergency { $taker }
event-revert-drafted = drafted the rollback change { $id }
event-repair-drafted = drafted the repair { $id }
event-reverted-by = rolled the change back through { $id }
event-refused-edit = could not edit. { $cause }
event-refused-plan = could not plan. { $cause }
event-refused-submit = could not submit. { $cause }
event-refused-approve = could not approve. { $cause }
event-refused-reject = could not reject. { $cause }
event-refused-withdraw = could not withdraw. { $cause }
event-refused-run = could not start the run. { $cause }
event-refused-cancel = could not cancel. { $cause }
event-refused-resume = could not resume. { $cause }
event-refused-settle = could not record a decision. { $cause }
event-refused-amend = could not amend. { $cause }
event-refused-rollback = could not roll back. { $cause }
event-refused-drift = could not check for drift. { $cause }
event-refused-close = could not close. { $cause }
event-refused-revert = could not draft a rollback change. { $cause }
event-refused-repair = could not draft a repair. { $cause }
event-signed-in = signed in
event-sign-in-refused = failed to sign in
event-user-added = added the user { $name } as { $roles }
event-user-roles = gave { $name } the roles { $roles }
event-user-disabled = disabled the user { $name }
event-password-set = set the password of { $name }
event-token-added = made the API token “{ $name }”
event-token-revoked = revoked the API token “{ $name }”
event-credential-saved = stored the credential { $name }: { $cause }
event-credential-deleted = deleted the credential { $name }
event-secret-set = stored version { $version } of the secret { $name }
event-host-saved = saved the host { $name } at { $address } in { $environment }
event-host-deleted = deleted the host { $name }
event-hosts-imported = imported { $hosts }
event-key-confirmed = confirmed the key { $fingerprint } of { $name }
audit-whole = The audit trail is whole: { $events } events, ending in { $head }.
audit-broken = The audit trail is broken at event { $number }: it was edited, or the one before it was removed.

## The command line

cli-change = { $id } {"["}{ $cause }] { $title }
cli-change-facts = Class { $class }, by { $author }, revision { $revision }
cli-window = Window: { $start } to { $end }
cli-digest = Digest: { $digest }
cli-standing = { $cause }: { $hosts }
cli-rollback-shown = Nothing was changed. Add --yes to roll back.
cli-no-playbook = “{ $name }” is neither a file nor a playbook that ships with Changebook. { $cause }
cli-valid = { $file } is valid.
cli-user-added = Added the user { $name }.
cli-credential-saved = Stored the credential { $name }.
cli-secret-set = Stored version { $version } of the secret { $name }.
cli-key-confirmed = Confirmed the key of { $name }.

## Checking files

cli-warning = warning: { $cause }
cli-nothing-to-check = This folder holds no playbook (.yml) and none of LSF's files.
