## Edits that are refused

lsf-edit-broken = 须先修复文件第 { $line } 行，才能编辑。{ $cause }
lsf-edit-twice = “{ $name }”出现了多次（第 { $lines } 行）。请先只保留一处。
lsf-edit-conditional = “{ $name }”受 #if 控制（第 { $lines } 行），无法确定要修改哪个时段。请改用“line”或“replace”步骤。
lsf-edit-conf-sections = lsf.conf 没有段和表行，只能使用“set”“unset”“add”或“remove”。
lsf-edit-needs-section = 请用“section”指明要编辑的段：{ $sections }。
lsf-edit-needs-name = 请指明要编辑哪个 { $section }：在“name”中填写它的 { $key }。
lsf-edit-takes-no-name = { $section } 段没有名称，请去掉“name”。
lsf-edit-absent-alone = “state: absent”会删除整行或整段，不能与其他修改同用。只删除某个键请用“unset”。
lsf-edit-contradiction = 此次编辑对 { $key } 的要求互相冲突，请只保留一项。
lsf-edit-rename = { $key } 由“name”决定，不能修改。请删除旧项后再新建。
lsf-edit-bad-name = “{ $name }”不能用作名称或键。请写一个不含 #、=、引号和括号的词，且不能是 Begin 或 End。
lsf-edit-bad-value = { $key } 的值只能有一行，不能含 #，也不能以反斜杠结尾。
lsf-edit-bad-words = { $key } 的各项请用空格分隔，不要带引号或圆括号，方括号须成对。
lsf-edit-not-a-list = { $key } 现在的值不是简单的列表。请用“set”给出完整的值。
lsf-edit-bad-quotes = { $key } 的值中不能有双引号，也不能以反斜杠结尾。列表两端的引号会自动添加。
lsf-edit-bad-cell = { $key } 的值无法构成一个单元格，请补全括号。
lsf-edit-bad-row = 第 { $line } 行的单元格与表头各列不对应。请先修复，或删除后重新添加。
lsf-edit-bad-header = 第 { $line } 行应是表头，但并不是。请先写出各列的名称。
lsf-edit-included-rows = 无法添加 { $column } 列，否则 #INCLUDE 引入的行会少一格。请先在两个文件中都加上此列。
lsf-edit-would-empty = { $key } 将变为空值。请给出取值；若要恢复 LSF 的默认值，请用“unset”（队列的 HOSTS 和 USERS 默认为全部）。
lsf-edit-would-narrow = 该队列没有 { $key }，即对全部开放，“add”反而会把其余的排除在外。请保持不变，或用“set”给出完整列表。

## Layout

lsf-within = { $place }：{ $cause }
lsf-not-closed = “Begin { $section }”没有结束。请在下一段或文件末尾之前写上“End { $section }”。
lsf-end-alone = “End { $section }”没有对应的开头。请删除它，或在前面单独一行写上“Begin { $section }”。
lsf-one-line = “{ $text }”全写在一行，LSF 会忽略它。Begin、每项设置和 End 须各占一行。
lsf-foreign-section = 此文件中没有“{ $section }”这种段。{ $cause }
lsf-hint-fairshare = 请在 lsb.users 的 UserGroup 段中定义用户组，如“groupA (user1 user2)”，再给队列加上“FAIRSHARE = USER_SHARES[[groupA,5] [others,1]]”。
lsf-outside-section = “{ $text }”不在任何段内，LSF 会忽略它。请移到 Begin 与 End 之间，或在行首加 #。
lsf-not-a-setting = “{ $text }”不是一项设置。请写成 KEY=value，或在上一行末尾加反斜杠续行。
lsf-unknown-column = “{ $column }”不是 { $section } 段的已知列，而 LSF 会丢弃含未知列的整张表。{ $cause }
lsf-row-short = { $section } 段中“{ $name }”一行的单元格少于表头，LSF 会丢弃该行。取默认值的列请写 ()。
lsf-row-long = { $section } 段中“{ $name }”一行的单元格多于表头，LSF 会丢弃该行。每列只写一格，含空格的内容请加圆括号。
lsf-if-open = “{ $text }”没有结束，请补上“#endif”；若是注释，请在 # 后加空格。
lsf-if-missing = “{ $text }”之前没有“#if time(…)”。请补上，或删除此行。
lsf-if-not-here = “{ $text }”只能用于 lsb 系列文件，请删除；若是注释，请在 # 后加空格。
lsf-include-late = 在 lsf.shared 中，“{ $text }”必须位于所有段之前，请移到文件开头。
lsf-map-first = ResourceMap 段位于 Host 段之前，请移到“End Host”之后。
lsf-conf-space = lsf.conf 中“=”两侧不能有空格，请写成 { $key }=value。
lsf-conf-quotes = 含空格的值须用一对双引号括起，请写成 { $key }="a b"。

## Values and names

lsf-unbalanced = “{ $key }”的括号不配对。每个 ( 须有 )，每个 [ 须有 ]。
lsf-repeated-key = { $key } 出现了多次，只有最后一次生效。请只保留一行。
lsf-repeated-name = { $section }“{ $name }”定义了多次，LSF 只采用其中一个。请合并。
lsf-cut-short = # 表示注释开始，{ $key } 的值因此被截断。请去掉它；若确是注释，请在前面加空格。
lsf-time-window = “{ $value }”不是有效的时间窗口。两端格式须一致且不含空格，如 8:30-18:30 或 5:19:00-1:8:30。
lsf-shares-form = “{ $value }”不是有效的份额列表。请写成 [user1,3] [default,1] 的形式，份额须大于 0。
lsf-group-name = “{ $name }”不能用作组名。请用不含 / 的普通名称，且不能是“all”。
lsf-commas = { $key } 须用空格而非逗号分隔，请写成“{ $value }”。
lsf-unknown-host = “{ $name }”既不是集群中的主机，也不是主机组。若非动态加入的主机，请更正名称，或将其加入 lsf.cluster 的 Host 段。
lsf-default-queue = DEFAULT_QUEUE 中的“{ $name }”未在 lsb.queues 中定义。请填写已有的队列。

## Queues

lsf-queue-name = 队列必须有名称，且不能是“default”，如“QUEUE_NAME = normal”。
lsf-wrong-key = LSF 没有 { $key } 这个键，请写成“{ $right } = { $value }”。
lsf-preemptable-yes = LSF 没有 PREEMPTABLE 这个键。请写成“PREEMPTION = PREEMPTABLE[urgent]”，方括号内为可抢占本队列的队列。
lsf-preemptable-no = LSF 没有 PREEMPTABLE 这个键，请删除此行。要保护本队列，只需不把它列入其他队列的“PREEMPTION = PREEMPTIVE[…]”。
lsf-rc-interval = LSF 没有 RC_INTERVAL 这个键，也没有对应的设置。请删除此行。
lsf-unknown-key = { $key } 不是队列的已知键，而 LSF 会跳过未知的键。{ $cause }
lsf-nice = NICE 是操作系统的 nice 值，越大分到的 CPU 越少，而 { $value } 不在 -20 到 20 之间。可写“NICE = 10”；队列的先后由 PRIORITY 决定。
lsf-preemption-form = “{ $value }”不是 PREEMPTION 的有效写法。请写成“PREEMPTION = PREEMPTIVE[batch]”或“PREEMPTION = PREEMPTABLE[urgent]”（也可各写一个），并换成实际的队列名。
lsf-preemption-missing = PREEMPTION 中的“{ $name }”不是已有的队列。请更正名称，或定义该队列。
lsf-preemption-not-lower = “{ $name }”的 PRIORITY 并不更低，无法被本队列抢占。请让本队列的 PRIORITY 更高。
lsf-preemption-not-higher = “{ $name }”的 PRIORITY 并不更高，无法抢占本队列。请让本队列的 PRIORITY 更低。
lsf-backfill-preemptable = 除非 PREEMPT_JOBTYPE 允许，回填队列不能被抢占。请去掉 BACKFILL 或 PREEMPTABLE。
lsf-fairshare-form = “{ $value }”不是 FAIRSHARE 的有效写法。请写成“FAIRSHARE = USER_SHARES[[groupA,5] [default,1]]”，份额须大于 0。
lsf-fairshare-shuts-out = 没有份额的用户无法向此队列提交作业。若非本意，请在 USER_SHARES 中加上 [others,1]。
lsf-limit-order = 默认值大于最大值。请把较小的写在前面：“{ $key } = { $value }”。
lsf-memory-unit = lsf.conf 未设置单位，“{ $key } = { $value }”按 KB 计算。请按 KB 填写，或在排空集群后设置 LSF_UNIT_FOR_LIMITS=MB。
lsf-rusage-twice = “{ $name }”在同一个 rusage 中出现了两次。分阶段预留请写成 rusage[{ $name }=(9 4):duration=(6)]。
lsf-rusage-phases = “{ $name }”各阶段的用量不能递增，且除最后一个阶段外都须有 duration，如 rusage[{ $name }=(9 4):duration=(6)]。
lsf-rusage-range = RES_REQ 预留的“{ $name }”超出 RESRSV_LIMIT [{ $name }={ $range }]，LSF 会忽略它。请改为范围内的数量，或放宽范围。
lsf-rusage-not-consumable = “{ $name }”不是可消耗资源，不能用 rusage 预留。请写成 select[{ $name }]，或将其声明为可消耗的 Numeric 资源。
lsf-out-of-reach = 该队列的 HOSTS 都无法使用“{ $name }”，作业将一直等待。请把这些主机加入它在 ResourceMap 中的 LOCATION，或映射到 [all]。

## Resources

lsf-resource-name = 资源名最长 39 个字符，除 _ 外不能含标点，也不能以数字、“inf”或“nan”开头。可写成 lic_3d 这样的名称。
lsf-resource-reserved = “{ $name }”是 LSF 的保留名称。请换一个，如 site_{ $name }。
lsf-consumable-type = CONSUMABLE 只适用于 Numeric 资源，此列请写 ()。
lsf-undeclared = 资源“{ $name }”尚未声明。请加入 lsf.shared 的 Resource 段，注意区分大小写。
lsf-shared-threshold = “{ $name }”是共享资源，不能用作负载阈值。请改用 lsb.resources 的 Limit 段。
lsf-location-form = LOCATION 由若干资源池组成，每个池的主机写在方括号内，如 (20@[a b] 10@[others])。
lsf-amount-dynamic = 该资源在 lsf.shared 中设有 INTERVAL，数值由 ELIM 上报，此处的数量会被忽略。请只写主机，如 ([all])，或把 INTERVAL 改为 ()。
lsf-amount-missing = 该资源在 lsf.shared 中没有 INTERVAL，每个资源池都须写明数量，如 (20@[all])。
lsf-exclusion-without-all = “~”只能与“all”连用，请写成 [all ~host]。
lsf-two-pools = “{ $name }”同时属于两个资源池。请只保留一处；与“all”并用时请用“~”排除。
lsf-limit-pair = 一个 Limit 中 { $first } 和 { $second } 只能二选一。
lsf-limit-percent = MEM 为百分比时必须有 PER_HOST，否则 LSF 会忽略此限制。请写“PER_HOST = all”，或把 HOSTS 改为 PER_HOST。

## In a plan

lsf-unknown-file = { $path } 的文件名不是 LSF 配置文件：lsf.conf、lsf.shared、lsf.cluster.NAME、lsb.hosts、lsb.queues、lsb.users、lsb.resources 或 lsb.params。
lsf-new-error = 第 { $line } 行将出错。{ $cause }
lsf-old-error = 第 { $line } 行原本就有错。{ $cause }
lsf-warning = 请留意第 { $line } 行。{ $cause }
lsf-finding-hidden = 该文件已隐藏；请对其副本运行 changebook check 查看原因。

## Line endings

lsf-carriage-returns = 各行仅以回车符结尾，LSF 会把它们读成一行。请以 Unix 换行符保存。
