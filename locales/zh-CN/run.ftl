## Why a run ended as it did

host-unreachable = 无法连接 { $host }。{ $cause }
outcome-precheck-failed = 预检“{ $name }”在 { $hosts } 上未通过。{ $cause }
outcome-goal-failed = 目标“{ $name }”在 { $hosts } 上未达成。{ $cause }
outcome-step-failed = “{ $step }”失败。{ $cause }
outcome-unknown = “{ $step }”的结果未知。{ $cause }
outcome-manual = 等待人工操作并签字确认：{ $cause }
outcome-confirm = 阶段“{ $stage }”的第 { $number } 批（共 { $of } 批）等待确认：{ $hosts }。继续即可开始。
outcome-cancelled = 执行已取消。
outcome-held = 进行中的步骤已核实，未开始新的步骤。
outcome-window-over = 窗口结束时仍有步骤未开始。请修订变更以设置新窗口，或回滚。
outcome-not-converged = 最终预演发现 { $hosts } 上仍有未完成项：{ $steps }。可能被其他操作还原，或守卫条件始终不成立。
outcome-drifted = { $hosts } 发生漂移：{ $steps }。
outcome-tolerated = 以下主机失败但在阶段的容许范围内，未继续执行：{ $hosts }。
outcome-moved = 批准之后主机状态已变化，未做任何改动。新的预演需要重新审批。
outcome-rollback-moved = 回滚无法按预演执行，未做任何改动。请重新预演。
moved-differs = 在 { $host } 上，“{ $step }”的动作已与批准时不同。
moved-new = 在 { $host } 上，“{ $step }”现在需要执行，但未经批准。
moved-host = { $host } 的地址、密钥或设置已被修改。
moved-host-added = { $host } 不在已批准的主机之列。
moved-secret = 机密“{ $name }”已有新版本。

## Why a step ended as it did

output-exit = 退出码为 { $status }。
output-timed-out = 在 { $seconds } 秒内未结束，已被终止。
output-without = 输出中没有“{ $text }”。
output-with = 输出中出现了“{ $text }”。
output-no-match = 输出不匹配“{ $pattern }”。
output-cut-unproved = 输出超过上限被截断，无法确认其中没有“{ $text }”。
prompt-never-came = 必须出现的提示“{ $prompt }”没有出现。
capture-no-match = 输出中没有匹配“{ $pattern }”的内容，无法提取“{ $name }”。
validation-failed = 校验未通过。{ $cause }
check-not-trusted = 该剧本的脚本尚未经他人审核，批准后才会运行。
check-output-cut = 输出超过 { $limit } MiB 的上限，已截断。
reason-guard-passed = 守卫条件成立，无需执行。
reason-not-notified = 没有触发它的变更。
reason-cancelled = 已取消，其所有进程均已结束。
reason-moved = 执行开始后文件发生了变化，修改内容已与批准的不同，未写入。
reason-keeps-changing = 文件在执行期间不断变化，未写入。
reason-directory-kept = { $path } 不是空目录，予以保留。
write-failed = 未能写入 { $path }，原文件保持不变。{ $cause }
write-filesystem = 文件系统 { $filesystem } 剩余 { $free } KiB，主机返回：{ $said }
write-torn = 原地写入 { $path } 时中断：{ $said }
journal-unwritable = 主机无法在 { $path } 下记录日志：{ $said }
journal-gone = 主机上本次执行的日志 { $path } 已丢失。
unknown-unreachable = 执行过程中连接中断且未恢复。继续执行会再次向主机核实。{ $cause }
unknown-restarted = 命令执行期间主机重启了。
unknown-supervisor-gone = 监视该命令的进程被终止，没有留下退出状态。
unknown-journal-gone = 主机丢失了本次执行的日志，无法确定命令是否执行过。
unknown-survivors = 已取消，但以下进程未能结束：{ $processes }。
unknown-write = { $path } 的内容既不是旧版也不是新版。备份位于 { $backup }。
decided-retry = { $name } 决定重试。{ $reason }
decided-skip = { $name } 决定跳过：{ $reason }
decided-mark_done = { $name } 标记为完成：{ $reason }

## The log

log-planning = 正在核对主机是否仍符合已批准的预演
log-carrying-on = 从已记录的进度继续
log-verifying = 正在检查目标，并确认没有遗留项
log-cut = 日志在此处达到 { $limit } MiB 的上限而截断，命令仍继续执行。
log-step = { $step }
log-done = { $step }：完成。{ $cause }
log-unneeded = { $step }：无需执行。{ $cause }
log-skipped = { $step }：{ $cause }
log-restored = { $step }：已还原。{ $cause }
log-waiting = { $step }：等待签字确认
log-failed = { $step }：失败。{ $cause }
log-unknown = { $step }：结果未知。{ $cause }
