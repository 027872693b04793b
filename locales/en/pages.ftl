## Every page

skip-to-content = Skip to the content
nav-main = Main
nav-sections = Sections
nav-changes = Changes
nav-drift = Drift
nav-hosts = Hosts
nav-secrets = Secrets
nav-credentials = Credentials
nav-users = Users
save = Save
add = Add
delete = Delete
delete-question = Delete { $value }?
discard = Cancel
filter = Filter
filter-clear = Clear
older = Older
optional = optional
flag-true = Yes
flag-false = No
list-hint = Parted by commas
read-from-file = Read it from a file
file-not-utf8 = That file is not UTF-8 text. Save it as UTF-8 and choose it again.
just-now = just now
minutes-ago =
    { $count ->
        [one] { $count } minute ago
       *[other] { $count } minutes ago
    }
hours-ago =
    { $count ->
        [one] { $count } hour ago
       *[other] { $count } hours ago
    }
days-ago = { $count } days ago
host-count =
    { $count ->
        [one] { $count } host
       *[other] { $count } hosts
    }
more-hosts = and { $count } more
first-shown = the first { $count } are shown
error-signed_out = You are signed out
error-forbidden = Not allowed
error-not_found = Not found
error-refused = That cannot be done now
error-invalid = That cannot be used
error-unavailable = The database is away
error-fault = Something went wrong
signed-out-form = What you typed is not lost. Sign in in a new tab, then come back and reload this page to send it again.
back-to-changes = Back to the changes

## Accounts

sign-in = Sign in
sign-out = Sign out
setup = Create the administrator
setup-intro = This link works once. The administrator then adds everyone else.
setup-awaited = There is no administrator yet. Open the one-time link that “changebook serve” printed.
password-hint = At least 8 characters
password-reset-hint = Leave it empty to keep the current one
password-change = Change password
password-changed = Your password is changed, and your other sessions have ended.
account = Your account
tokens = API tokens
tokens-intro = A token lets the command line or a script act as you. Put it in CHANGEBOOK_TOKEN.
token-add = Make a token
token-once = Copy it now. It is not shown again.
token-revoke = Revoke
user-add = Add a user

## Hosts, credentials and secrets

hosts-empty = There are no hosts yet. An administrator adds a credential, then imports an inventory.
hosts-filter = Name, address or group
hosts-test = Test all connections
host-test = Test the connection
host-add = Add a host
host-keys = Confirmed keys
host-keyless = No key yet. Test the connection to see it.
host-untested = Not tested
connection = Connection
locked-by = locked by { $value }
key-check = Check on the host that its key is
key-confirm = Trust this key
key-replace-question = This replaces the confirmed key. Have you compared the new fingerprint on the host itself?
environment-hint = Class A is refused in “production”
jump-hint = Another host’s name, if needed
variables-hint = One name=value a line. Everyone can read them.
import = Import hosts
inventory-hint = Groups, ranges, children and variables are read. Importing again updates the same hosts.
known-hosts-hint = Optional. Without it, each host’s key is shown for you to confirm.
import-environment-hint = Left empty, new hosts are in production
see-hosts = See the hosts
credentials-empty = Add the SSH key or password that signs in to your hosts. It is stored encrypted, and never shown again.
credential-add = Add a credential
credential-first = Add a credential first
credential-name-hint = An existing name replaces that credential
credential-more = Certificate, password, sudo or agent
sudo-password-hint = If it is not the login password
secrets-intro = Playbooks use them by name. Every version is masked wherever it appears.
secrets-empty = There are no secrets yet. An administrator can store one.
secret-set = Store a secret
secret-name-hint = An existing name gets a new version
secret-version = version { $value }

## Lists

change-new = New change
any-state = Any state
any-class = Any class
changes-empty = There are no changes yet. An engineer drafts the first.
changes-none-match = No change fits these filters.
start-title = Four steps to a first plan
start-credential = Add the SSH credential for your hosts
start-hosts = Import your hosts
start-users = Add a reviewer, since nobody approves their own change
start-change = Draft a change
search = Search
search-placeholder = Search records, diffs and logs
search-for = Changes that hold “{ $value }”
search-none = Nothing was found.
search-hint = Try a path, an address, a host or a word. Quotes keep words together.
found-in-record = in the record
found-in-note = in a comment or appendix
found-in-plan = in the plan
found-in-log = in the log
drift-intro = Finished changes are checked on a schedule. These did not come out clean.
drift-empty = The last checks found no drift.

## Drafting

choose-intro = Start from a playbook, or write your own.
choose-yaml = Write YAML
choose-yaml-about = Files, lines, blocks, commands and checks, in stages. Mistakes are shown as you type.
change-edit = Edit { $value }
draft-when = What and when
draft-narrow = Run only some stages, or leave hosts out
stages-hint = Names or tags, parted by commas
playbook-stages = Stages: { $value }
record-intro = A section that you leave empty is filled in from the playbook, if that has one. Markdown works.
edit-voids = Saving makes this a draft again, and voids any approval.
edit-theirs = What was saved while you were editing
save-and-plan = Save and plan

## A change

request-edit = Edit
request-plan = Plan
request-submit = Submit for review
request-approve = Approve
request-reject = Reject
request-withdraw = Withdraw
request-run = Run now
request-resume = Resume
request-settle = Record it and start nothing
request-amend = Amend
request-rollback = Roll back…
request-drift = Check drift
request-close = Close
request-revert = Draft a rollback change
request-repair = Draft the repair
stop-after_step = Stop after this step
request-cancel = Cancel now
question-cancel = End the run now? Commands that are running are stopped where they are.
question-close = Close this change? Its locks are freed, and a rollback then needs a new approval.
question-withdraw = Withdraw this change for good?
question-amend = Reopen this change as a draft? It keeps its ledger, and needs a new approval.
review-go = Review
approve-digest = Approve plan { $value }
comment-add = Comment
comment-placeholder = A comment, or the reason for your decision
revision = Revision { $value }
reverts = rolls back { $value }
repairs = repairs { $value }
locks-held =
    { $count ->
        [one] holds { $count } lock
       *[other] holds { $count } locks
    }
playbook-published = Ships with Changebook
playbook-own = Written for this change
digest = digest
planned-ago = planned { $value }
plan-none = No plan yet. Planning reads the hosts and changes nothing.
plan-again = Plan again
plan-hazards = Read these first
plan-differs = differs on
plan-unchanged = Nothing to do on
reveal = Reveal hidden files
count-hosts =
    { $count ->
        [one] { $count } host changes
       *[other] { $count } hosts change
    }
count-files =
    { $count ->
        [one] { $count } path
       *[other] { $count } paths
    }
count-commands =
    { $count ->
        [one] { $count } command
       *[other] { $count } commands
    }
count-deferred = { $count } known at run time
stage = Stage
stage-batches = in batches of { $value }
stage-confirm = asks to be confirmed
stage-tolerate = { $value } may fail
runs-on = runs on { $value }
working-queued = Waiting for a worker…
working-running = Reading the hosts…
run-converged = Every step and goal passed, and a last plan found nothing left to do.
run-left = What the last plan found left to do
undo-of = Undo: { $value }
log-download = Download the log
log-raw = Raw log
log-earlier = Only the end is shown. Open all of it.
decide = Decide…
decide-legend = What should happen to the steps that are stuck?
decision-retry = Retry
decision-skip = Skip
decision-mark_done = Mark done
decision-about-retry = Run them again.
decision-about-skip = Go on without them.
decision-about-mark_done = They happened, or you did them by hand.
reason-hint = Needed to skip or to mark done
decide-hosts-hint = Left empty, on all
keep-hint = Paths or hosts, parted by commas
rollback-confirm = Roll back as shown
ledger-backed-up = backed up
ledger-before = Hash before
ledger-after = Hash after
ledger-backup = Backup
ledger-restore = To undo by hand
ledger-left-out =
    { $count ->
        [one] “changebook show” lists the other { $count } row.
       *[other] “changebook show” lists the other { $count } rows.
    }
appendix-empty = None recorded.
