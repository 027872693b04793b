## Words that every interface uses

nothing = {""}
verbatim = { $text }
at-place = Line { $line }, column { $column }: { $cause }
on-hosts = On { $hosts }: { $cause }
in-file = In { $path }: { $cause }
hint-did-you-mean = Did you mean “{ $name }”?
hint-one-of = Choose from: { $names }.
hint-none-defined = None is defined.

## States

state-draft = Draft
state-in_review = In review
state-approved = Approved
state-expired = Expired
state-withdrawn = Withdrawn
state-running = Running
state-paused = Paused
state-failed = Failed
state-done = Done
state-rolled_back = Rolled back
state-closed = Closed
run-state-queued = Queued
run-state-running = Running
run-state-paused = Paused
run-state-failed = Failed
run-state-refused = Not started
run-state-drifted = Drifted
run-state-done = Done
drift-state-queued = Queued
drift-state-running = Checking
drift-state-failed = Not checked
drift-state-drifted = Drifted
drift-state-done = No drift
run-kind-apply = Run
run-kind-rollback = Rollback
status-pending = Not started
status-started = Running
status-waiting = Waiting for sign-off
status-done = Done
status-unneeded = Not needed
status-skipped = Skipped
status-restored = Restored
status-failed = Failed
status-unknown = Outcome unknown
standing-unknown = Outcome unknown
standing-not_reloaded = Written, not yet reloaded
standing-changed = Changed
standing-attempted = A command ran and failed
standing-restored = Restored
standing-untouched = Untouched
purpose-precheck = Precheck
purpose-goal = Goal
check-precheck = Precheck [{ $cause }] { $name } @ { $hosts }
check-goal = Goal [{ $cause }] { $name } @ { $hosts }
verdict-passed = passed
verdict-failed = failed
verdict-warned = warning
verdict-not_checked = not checked yet

## Classes and roles

class-A = Class A
class-C = Class C
class-E = Class E
class-about-A = Hosts outside production. No approval.
class-about-C = A production change. One approval and a window.
class-about-E = An emergency. One approval; the window starts now.
role-viewer = Viewer
role-engineer = Engineer
role-reviewer = Reviewer
role-auditor = Auditor
role-admin = Administrator
role-about-viewer = reads everything
role-about-engineer = drafts and runs changes
role-about-reviewer = approves other people’s changes
role-about-auditor = comments, and verifies the audit trail
role-about-admin = all of these, and users, hosts and secrets

## The parts of a change

section-record = Record
section-plan = Plan
section-review = Review
section-run = Run
section-rollback = Rollback plan
section-evidence = Evidence
ledger = Backup ledger
ledger-undone = undone
note-comment = Comment
note-defect = Defects found
note-deliverable = Deliverables
approved-by = Approved by { $name }

## Fields

field-title = Title
field-class = Class
field-window = Window
field-start = Window starts
field-end = Window ends
field-zone = Time zone
field-background = Background
field-goals = Goals
field-goal = Goal
field-criterion = Criterion
field-prerequisites = Prerequisites
field-impact = Impact
field-steps = Steps
field-verification = Verification
field-rollback = Rollback
field-risks = Risks
field-risk = Risk
field-mitigation = Mitigation
field-playbook = Playbook
field-params = Parameters
field-stages = Only these stages
field-left_out = Hosts left out
field-state = State
field-author = Author
field-host = Host
field-hosts = Only on these hosts
field-text = Comment
field-reason = Reason
field-keep = Leave as they are
field-q = Search
field-name = Name
field-password = Password
field-current = Current password
field-roles = Roles
field-disabled = Disabled
field-value = Value
field-address = Address
field-port = Port
field-user = Signs in as
field-credential = Credential
field-sudo = Become root with sudo
field-jump = Jump host
field-environment = Environment
field-groups = Groups
field-variables = Variables
field-private_key = Private key
field-passphrase = The key’s passphrase
field-certificate = OpenSSH certificate
field-sudo_password = Password for sudo
field-agent = Use the worker’s SSH agent
field-inventory = Ansible inventory (INI)
field-known_hosts = known_hosts

## Characters

odd-space = This line holds { $code }, which looks like a space but is none. Type it again as an ordinary space.
