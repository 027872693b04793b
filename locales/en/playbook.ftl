## YAML

playbook-empty = The playbook is empty. It needs a name and stages.
playbook-too-large = The playbook is larger than the limit of { $limit } MiB. Copy large content with “from”.
playbook-too-complex = The playbook has more than { $values } values, or is nested more than { $depth } deep.
yaml-syntax = This is not valid YAML ({ $reason }). { $cause }
yaml-two-documents = A second document starts here. Keep one playbook in a file.
yaml-tag = YAML reads a value that starts with “!” as a tag. Put it in quotes.
yaml-repeated-key = The key “{ $key }” is given twice. Keep one; a new step starts with “- ”.
yaml-unquoted-template = A value that starts with {"{{"} needs quotes, like "{"{{ name }}"}".
hint-yaml = Check the indentation, and put text that holds “: ” or “ #” in quotes.
hint-yaml-indent = Indent with plain spaces, not tabs or wide spaces.
hint-yaml-wide = Write a plain colon and a plain space after the key, not full-width or no-break ones.

## Keys and values

unknown-key = There is no key “{ $key }” here. { $cause }
missing-key = The key “{ $key }” is missing here.
key-belongs-inside = The key “{ $key }” belongs inside “{ $kind }”. Indent it further.
keys-exclusive = Give “{ $first }” or “{ $second }”, not both.
expected-map = Keys and values are expected here. { $cause }
expected-text = One value is expected here, not a list or a map. If it is text, put it in quotes.
value-empty = The value is empty.
step-no-kind = The step does not say what it does. { $cause }
step-two-kinds = One step cannot be both “{ $first }” and “{ $second }”. Start the second with “- ”.
command-needs-undo = Say how to take this command back: “undo: SHELL”, “undo: none” or “irreversible: true”.
name-repeated = The name “{ $name }” is used twice.
name-reserved = Templates have their own “{ $name }”. Choose another name.
unknown-stage = There is no stage “{ $name }”. { $cause }
unknown-trigger = No trigger “{ $name }” follows in this stage. { $cause }
unknown-variable = There is no variable “{ $name }”. { $cause }
bad-line = This must be one line. For several, use a block.
bad-identifier = “{ $name }” cannot name a variable. Use letters, digits and underscores.
bad-path = “{ $path }” must start with / and hold no “..”.
bad-path-characters = The path “{ $path }” is too long or holds a control character.
bad-mode = “{ $text }” is not a mode. Write three or four octal digits, like 0644.
bad-pattern = “{ $pattern }” is not a regular expression: { $reason }.
bad-duration = “{ $text }” is not a time between 1s and 7d. Write it like 30s or 10m.
bad-flag = “{ $text }” is neither true nor false.
bad-integer = “{ $text }” is not a whole number. Write plain digits.
bad-share = “{ $text }” is not a number of hosts or a percentage, like 5 or 25%.
bad-exit-status = “{ $text }” is not an exit status from 0 to 255, or “any”.
bad-account = “{ $name }” cannot be the name of a user or group.
bad-choice = “{ $text }” is not allowed here. { $cause }
shell-too-long = The shell text is longer than the limit of { $limit } KiB. Write it to a file and run that.

## Parameters

param-missing = This parameter needs a value.
param-unknown = The playbook has no parameter “{ $name }”. { $cause }
param-below = It must be at least { $limit }.
param-above = It must be at most { $limit }.
param-pattern = “{ $text }” does not fit the pattern { $pattern }.
param-unknown-secret = Give the name of a stored secret, not its value. None has this name.

## Templates

template-syntax = The template is not valid ({ $reason }). To keep braces as they are, write {"{% raw %}{{.Name}}{% endraw %}"}.
expression-syntax = The expression is not valid ({ $reason }).
template-not-allowed = This name cannot be a template, since other parts refer to it.
template-undefined = “{ $text }” has no value here. Check its spelling, or give it a default.
template-needs-host = This text is written before any host is asked, so it cannot use a host’s facts.
template-not-text = A list, a map or none cannot be placed in text. Use a filter such as join, or a loop.
template-failed = The template failed: { $reason }.
template-too-much-work = The template does more work than the limit allows. Check its loops.
template-too-large = The template gives more than the limit of { $limit } MiB.
shell-value = “{ $text }” cannot be placed in shell text, which takes only one plain word. Pass it through “env”.
secret-misplaced = A secret, or text from a hidden file, can go only into a file’s content, “env” or an answer.
secret-altered = A secret can only be placed whole, as {"{{ name }}"}, with no filter or operator.
for-each-not-a-list = “for_each” needs a list.
for-each-too-long = “for_each” has more than the limit of { $limit } items.

## Planning

unknown-host-or-group = There is no host or group “{ $name }”. { $cause }
host-and-group = “{ $name }” is both a host and a group. Rename one of them.
no-host-selected = “{ $names }” selects no host.
plan-no-hosts = The change has no host to run on.
too-many-hosts = This selects more than the limit of { $limit } hosts. Split the change.
too-many-actions = The plan has more than the limit of { $limit } actions. Split the change.
file-missing = { $path } does not exist. Check the path; to start a new file, give “create: true” or “content”.
directory-missing = The directory { $path } does not exist. Add a directory step first.
directory-not-empty = { $path } is not empty ({ $names }), and only what can be backed up is removed. Remove its files first.
account-missing = There is no user or group “{ $name }”.
path-not-a-file = { $path } is not a file.
path-not-a-directory = { $path } is not a directory.
path-special = { $path } is a device, socket or pipe.
path-link-loop = The links at { $path } lead in a circle.
path-changing = { $path } changed while it was being read. Plan again.
path-unreadable = { $path } cannot be read: { $reason }.
file-too-large = { $path } is larger than the limit of { $limit } MiB.
file-utf16 = { $path } is UTF-16, and cannot be edited by lines. Replace it whole.
file-not-text = { $path } is not UTF-8 text. Copy it with “from” instead.
anchor-missing = No line reads “{ $anchor }”. An anchor is one whole line.
anchor-ambiguous = The anchor “{ $anchor }” stands on lines { $lines }. Choose a line that stands once.
match-ambiguous = The pattern fits lines { $lines }. Narrow it to one.
block-holds-marker = The block’s content holds its own marker line.
block-markers-broken = The markers of the block “{ $marker }” do not make one pair (lines { $lines }). Mend the file first.
shared-file-two-writers = { $path } is on shared storage, and { $first } changes it in this stage. Give that step “once: true”, and use the result in a later stage.
guard-timed-out = The guard did not end within { $seconds } s.
later-missing = An earlier command may change this: { $cause }
later-touched = An earlier step changes { $path } in a way that cannot be foreseen.
later-variable = It uses “{ $name }”, which is known only during the run.
later-hidden-pattern = { $path } is hidden, so this pattern is tried only after approval. One that names a key, like “^Port ”, is tried at once.
note-already-ran = “{ $step }” has already run, and is not run again.
note-goals-left-out = The goals are for the whole playbook, so they are not checked when only some stages run.
drift-owned-by = { $path } differs only by what { $owner } set later, so that change owns it.
drift-none = Nothing has drifted.

## Rolling back

rollback-conflict = Line { $line } of { $path }, which this change wrote, has been edited since. Mend it by hand, or leave the file as it is.
rollback-replaced = { $path } has been replaced or removed since. Mend it by hand, or leave it as it is.
rollback-directory-kept = { $path } stays on { $host }, since it now holds { $names }.
rollback-failed-command = “{ $step }” failed on { $host }, so its undo is not run. Check what it left.
rollback-irreversible = “{ $step }” cannot be undone on { $host }.
rollback-stage-kept = The playbook keeps what the stage “{ $name }” did.
rollback-kept = { $name } is left as it is.

## What a plan shows

stage-named = Stage { $name }
plan-nothing-to-do = Nothing to do: the hosts are already as wanted.
plan-counts = Hosts to change: { $hosts }. Files: { $files }. Commands: { $commands }.
mark-trigger = trigger
mark-high-risk = high risk
mark-irreversible = irreversible
op-create = Create
op-create-directory = Create directory
op-create-link = Create link
op-edit = Edit
op-attributes = Set mode and owner of
op-remove = Remove
op-run = Run
op-check = Check
op-manual = A person does this and signs it off
op-deferred = Known at run time; approved as written
undo-remove = Undo: remove it.
undo-remove-directory = Undo: remove it, if it is empty.
undo-restore = Undo: restore it from the backup.
undo-attributes = Undo: set the old mode and owner.
undo-edit = Undo: take this edit back out; later edits stay.
undo-by = Undo:
undo-nothing = Nothing to undo.
undo-irreversible = This cannot be undone.
detail-via = Reached through a link from
detail-as = As the user
detail-source = First reads, if it exists,
detail-env = With
detail-shared = On shared storage.
detail-hidden = Ordinary users cannot read this file, so only the author’s own lines are shown.
detail-validate = Must pass first:
detail-one-shot = It has no guard, so it runs once and is not checked for drift.
detail-creates = Runs unless this exists:
detail-unless-needed = Runs, since this fails now:
detail-unless-not_checked = Not checked yet. Runs unless this passes:
detail-unless-passes_now = Runs only if this, which passes now, fails after the earlier steps:
detail-contains = The output must hold
detail-lacks = The output must not hold
detail-matches = The output must match
detail-exit = The exit status may be
detail-within = Tried for up to { $seconds } s.
detail-answer = Answers “{ $send }” if asked
detail-answer-required = Answers “{ $send }”, and must be asked
detail-touches = Backs up first
detail-capture = Takes “{ $name }” from the output with
diff-concealed = hidden line
diff-no-newline = no newline at the end
diff-binary = Binary content: { $before } bytes before, { $after } after.
diff-left-out =
    { $count ->
        [one] { $count } more line is not shown.
       *[other] { $count } more lines are not shown.
    }

## Links, settings, hosts and keys

bad-word = “{ $text }” cannot be used here. Give one plain word that does not start with “-”.
bad-ip-address = “{ $text }” is not an IP address.
path-not-a-link = { $path } is not a link.
replace-not-found = Neither the old text nor the new stands in it.
replace-never-settles = The replacement would be replaced again on every run. Narrow the pattern.
setting-repeated = “{ $key }” is set on lines { $lines }. Mend the file, or use a line step.
setting-in-section = “{ $key }” stands inside a section, on lines { $lines }. Give “section”.
bad-key-line = That is not a whole SSH public key. Give one line of a .pub file, with its type and all of its data.
bad-key-options = The key’s options cannot be read. Part them with commas, and put spaces only inside double quotes.
key-repeated = The key stands on lines { $lines } with other options. Remove it first.
undo-touched = Undo: restore the files that it changed.
