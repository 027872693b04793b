## Edits that are refused

lsf-edit-broken = The file must be repaired at line { $line } before it can be edited. { $cause }
lsf-edit-twice = “{ $name }” stands more than once, on lines { $lines }. Remove all but one first.
lsf-edit-conditional = “{ $name }” depends on an #if (line { $lines }), so it is unclear for which times the edit is meant. Use a “line” or “replace” step.
lsf-edit-conf-sections = lsf.conf has no sections or rows. Give only “set”, “unset”, “add” or “remove”.
lsf-edit-needs-section = Say which “section” to edit: { $sections }.
lsf-edit-needs-name = Say which { $section } to edit: give its { $key } as “name”.
lsf-edit-takes-no-name = The { $section } section has no name. Leave “name” out.
lsf-edit-absent-alone = “state: absent” removes the whole row or section, so it takes no other changes. To remove one key, use “unset”.
lsf-edit-contradiction = The edit asks for two different things for { $key }. Keep one.
lsf-edit-rename = { $key } comes from “name” and cannot be changed. Remove the old one and add a new one.
lsf-edit-bad-name = “{ $name }” cannot be a name or a key. Write one word without #, =, quotes or parentheses, and not Begin or End.
lsf-edit-bad-value = The value of { $key } must be one line, hold no # and not end in a backslash.
lsf-edit-bad-words = Give the words for { $key } with spaces between them, no quotes or parentheses, and every bracket closed.
lsf-edit-not-a-list = The present value of { $key } is not a plain list of words. Give the whole value with “set”.
lsf-edit-bad-quotes = The value of { $key } cannot hold a double quote or end in a backslash. Quotes round a list are added for you.
lsf-edit-bad-cell = The value of { $key } would not stay one cell. Close every parenthesis and bracket.
lsf-edit-bad-row = The row on line { $line } does not have one whole cell for each column. Repair it, or remove it and add it again.
lsf-edit-bad-header = Line { $line } should be the table’s header, and is not. Put the column names first.
lsf-edit-included-rows = The column { $column } cannot be added, because rows from an #INCLUDE would be left one cell short. Add it to both files first.
lsf-edit-would-empty = { $key } would be left empty. Give it a value, or use “unset” if LSF’s default is meant; for a queue’s HOSTS or USERS that is all of them.
lsf-edit-would-narrow = The queue has no { $key }, so it is open to all, and “add” would shut the others out. Leave it as it is, or give the whole list with “set”.

## Layout

lsf-within = { $place }: { $cause }
lsf-not-closed = “Begin { $section }” is not closed. Write “End { $section }” before the next section or the end of the file.
lsf-end-alone = “End { $section }” closes nothing. Remove it, or write “Begin { $section }” on a line of its own above.
lsf-one-line = “{ $text }” is all on one line, so LSF ignores it. Put Begin, each setting and End on lines of their own.
lsf-foreign-section = This file has no “{ $section }” section. { $cause }
lsf-hint-fairshare = Define the groups in a UserGroup section of lsb.users, with rows like “groupA (user1 user2)”, and give the queue “FAIRSHARE = USER_SHARES[[groupA,5] [others,1]]”.
lsf-outside-section = “{ $text }” stands outside every section, so LSF ignores it. Move it between Begin and End, or start it with #.
lsf-not-a-setting = “{ $text }” is not a setting. Write KEY=value, or end the line before it with a backslash.
lsf-unknown-column = “{ $column }” is not a known column of { $section }, and LSF drops a table that has an unknown one. { $cause }
lsf-row-short = The { $section } row “{ $name }” has fewer cells than the header, so LSF drops it. Write () for each default.
lsf-row-long = The { $section } row “{ $name }” has more cells than the header, so LSF drops it. Write one for each column, with text that holds spaces in parentheses.
lsf-if-open = “{ $text }” is not closed. Add “#endif”; for a comment, put a space after the #.
lsf-if-missing = “{ $text }” follows no “#if time(…)”. Add one, or remove this line.
lsf-if-not-here = “{ $text }” works only in the lsb files. Remove it; for a comment, put a space after the #.
lsf-include-late = In lsf.shared, “{ $text }” must come before all sections. Move it to the top.
lsf-map-first = ResourceMap stands ahead of Host. Move it below “End Host”.
lsf-conf-space = lsf.conf allows no space beside “=”. Write { $key }=value.
lsf-conf-quotes = A value with spaces needs a pair of double quotes. Write { $key }="a b".

## Values and names

lsf-unbalanced = The brackets of “{ $key }” do not match. Close each ( with ) and each [ with ].
lsf-repeated-key = { $key } is given more than once, and only the last counts. Keep one line.
lsf-repeated-name = { $section } “{ $name }” is defined more than once, and LSF takes only one. Merge them.
lsf-cut-short = A # starts a comment, which cuts the value of { $key } short. Leave it out, or put a space before a real comment.
lsf-time-window = “{ $value }” is not a time window. Write both ends alike with no spaces, as in 8:30-18:30 or 5:19:00-1:8:30.
lsf-shares-form = “{ $value }” is not a list of shares. Write it like [user1,3] [default,1], with numbers above 0.
lsf-group-name = “{ $name }” cannot name a group. Use a plain word without /, other than “all”.
lsf-commas = { $key } is separated by spaces, not commas. Write “{ $value }”.
lsf-unknown-host = “{ $name }” is neither a host of the cluster nor a host group. Unless it joins dynamically, correct it or add it to the Host section of lsf.cluster.
lsf-default-queue = DEFAULT_QUEUE names “{ $name }”, which lsb.queues does not define. Name a queue that it does.

## Queues

lsf-queue-name = A queue needs a name other than “default”, as in “QUEUE_NAME = normal”.
lsf-wrong-key = LSF has no key { $key }. Write “{ $right } = { $value }”.
lsf-preemptable-yes = LSF has no key PREEMPTABLE. Write “PREEMPTION = PREEMPTABLE[urgent]”, naming the queues that may preempt this one.
lsf-preemptable-no = LSF has no key PREEMPTABLE. Delete the line; to protect this queue, leave it out of the others’ “PREEMPTION = PREEMPTIVE[…]” lists.
lsf-rc-interval = LSF has no key RC_INTERVAL, and nothing in its place. Delete the line.
lsf-unknown-key = { $key } is not a known key of a queue, and LSF skips an unknown one. { $cause }
lsf-nice = NICE is the operating system’s niceness, where more means less CPU, and { $value } is outside -20 to 20. Write “NICE = 10”, say, and rank queues with PRIORITY.
lsf-preemption-form = “{ $value }” is not a form of PREEMPTION. Write “PREEMPTION = PREEMPTIVE[batch]”, “PREEMPTION = PREEMPTABLE[urgent]”, or one of each, with your own queues.
lsf-preemption-missing = PREEMPTION names “{ $name }”, which is no queue. Correct the name, or define that queue.
lsf-preemption-not-lower = It cannot preempt “{ $name }”, whose PRIORITY is not lower. Give this queue the higher PRIORITY.
lsf-preemption-not-higher = It cannot be preempted by “{ $name }”, whose PRIORITY is not higher. Give this queue the lower PRIORITY.
lsf-backfill-preemptable = A backfill queue cannot be preemptable unless PREEMPT_JOBTYPE allows it. Drop BACKFILL or PREEMPTABLE.
lsf-fairshare-form = “{ $value }” is not a form of FAIRSHARE. Write “FAIRSHARE = USER_SHARES[[groupA,5] [default,1]]”, with numbers above 0.
lsf-fairshare-shuts-out = Users with no share cannot submit to this queue. Unless that is meant, add [others,1] to USER_SHARES.
lsf-limit-order = The default is above the maximum. Write the smaller first: “{ $key } = { $value }”.
lsf-memory-unit = “{ $key } = { $value }” counts in KB, since lsf.conf sets no unit. Give the figure in KB, or set LSF_UNIT_FOR_LIMITS=MB on a drained cluster.
lsf-rusage-twice = “{ $name }” stands twice in one rusage. For phases, write rusage[{ $name }=(9 4):duration=(6)].
lsf-rusage-phases = The phases of “{ $name }” must not increase, and each but the last needs a duration, as in rusage[{ $name }=(9 4):duration=(6)].
lsf-rusage-range = RES_REQ reserves “{ $name }” outside RESRSV_LIMIT [{ $name }={ $range }], so LSF ignores it. Reserve an amount in that range, or widen it.
lsf-rusage-not-consumable = “{ $name }” is not consumable, so rusage cannot reserve it. Write select[{ $name }], or declare it Numeric and consumable.
lsf-out-of-reach = None of the queue’s HOSTS can use “{ $name }”, so its jobs would never start. Add them to its LOCATION in ResourceMap, or map it to [all].

## Resources

lsf-resource-name = A resource’s name has at most 39 characters, no punctuation but _, and does not start with a digit, “inf” or “nan”. Write it like lic_3d.
lsf-resource-reserved = LSF reserves the name “{ $name }”. Choose another, like site_{ $name }.
lsf-consumable-type = CONSUMABLE applies only to a Numeric resource. Write () in that column.
lsf-undeclared = The resource “{ $name }” is not declared. Add it to the Resource section of lsf.shared; case matters.
lsf-shared-threshold = “{ $name }” is a shared resource, so it cannot be a load threshold. Use a Limit section in lsb.resources.
lsf-location-form = LOCATION is a list of pools, each with its hosts in brackets, as in (20@[a b] 10@[others]).
lsf-amount-dynamic = It has an INTERVAL in lsf.shared, so an ELIM gives its value and amounts are ignored. Write only hosts, as in ([all]), or set INTERVAL to ().
lsf-amount-missing = It has no INTERVAL in lsf.shared, so each pool needs an amount, as in (20@[all]).
lsf-exclusion-without-all = “~” works only with “all”. Write [all ~host].
lsf-two-pools = “{ $name }” is in two pools. Keep it in one; beside “all”, exclude it with “~”.
lsf-limit-pair = A limit takes { $first } or { $second }, not both. Keep one.
lsf-limit-percent = MEM as a percentage needs PER_HOST, or LSF ignores the limit. Write “PER_HOST = all”, or name the hosts there in place of HOSTS.

## In a plan

lsf-unknown-file = { $path } is not named like one of LSF's files: lsf.conf, lsf.shared, lsf.cluster.NAME, lsb.hosts, lsb.queues, lsb.users, lsb.resources or lsb.params.
lsf-new-error = Line { $line } would be wrong. { $cause }
lsf-old-error = Line { $line } is wrong already. { $cause }
lsf-warning = Look at line { $line }. { $cause }
lsf-finding-hidden = The file is hidden; run changebook check on a copy to see why.

## Line endings

lsf-carriage-returns = Its lines end in a carriage return alone, so LSF reads them as one. Save it with Unix line endings.
