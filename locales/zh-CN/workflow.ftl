## Why a request is refused

gate-role = 需要“{ $cause }”角色，可请管理员授予。
gate-state-edit = 变更处于“{ $cause }”状态，不能编辑。
gate-state-plan = 变更处于“{ $cause }”状态，不能预演。
gate-state-submit = 只有草稿可以提交，当前状态为“{ $cause }”。
gate-state-approve = 只有待审批的变更可以批准，当前状态为“{ $cause }”。
gate-state-reject = 变更处于“{ $cause }”状态，不能驳回。
gate-state-withdraw = 只有未执行过的变更可以撤回，当前状态为“{ $cause }”。
gate-state-run = 只有已批准的变更可以执行，当前状态为“{ $cause }”。
gate-state-cancel = 没有执行中或已暂停的任务，当前状态为“{ $cause }”。
gate-state-resume = 只有已暂停或失败的变更可以继续，当前状态为“{ $cause }”。
gate-state-settle = 只有已暂停或失败的变更才有待处置的步骤，当前状态为“{ $cause }”。
gate-state-amend = 只有已暂停或失败且尚未开始回滚的变更可以修订，当前状态为“{ $cause }”。
gate-state-rollback = 变更处于“{ $cause }”状态，不能回滚。已关闭的变更需另建关联的回滚变更。
gate-state-drift = 只有已完成的变更可以检测漂移，当前状态为“{ $cause }”。
gate-state-close = 只有已完成、失败或已回滚的变更可以关闭，当前状态为“{ $cause }”。
gate-state-revert = 回滚变更只适用于已关闭且仍有可撤销内容的变更，当前状态为“{ $cause }”。
gate-state-repair = 只有已完成的变更可以修复漂移，当前状态为“{ $cause }”。
gate-no-plan = 还没有预演结果，请先预演。
gate-plan-incomplete = 预演不完整。请处理其中的问题或排除不可达的主机，然后重新预演。
gate-no-window = 该类变更需要执行窗口，请作者编辑补充。
gate-no-risk = 档案缺少风险说明，请作者编辑补充。
gate-no-rollback = 档案缺少回滚方案，请作者编辑补充。
gate-class-production = { $class } 类变更只适用于非生产主机，而 { $hosts } 属于生产环境。请改用 C 类。
gate-own-change = { $name } 编写或修改过此变更，须由其他审批人批准。
gate-approvals = 还需要 { $count } 位审批人批准。
gate-old-digest = 该摘要不属于当前的预演。请查看最新的预演后再批准。
gate-window-not-open = 执行窗口将于 { $time } 开始。
gate-window-over = 执行窗口已于 { $time } 结束。作者可编辑或修订变更以设置新窗口。
gate-host-locked = { $name } 已被 { $holder }（{ $author }，{ $cause }）锁定，待其完成、回滚或关闭后释放。
gate-file-locked = 共享文件 { $name } 已被 { $holder }（{ $author }，{ $cause }）锁定，待其完成、回滚或关闭后释放。
gate-unknown-outcome = 有 { $count } 个步骤的结果未知。请先到主机上核实并记录实际情况。
gate-nothing-stuck = 所选范围内没有失败、等待或结果未知的步骤，无需处置。
gate-rollback-not-shown = 该摘要不属于最新的回滚预演。请先预演回滚，再确认其内容。
gate-reveal-own = 只有未修改过此变更的审批人可以查看隐藏文件。
edit-conflict = 你编辑期间有人保存了第 { $revision } 版。你的内容尚未保存，请比对后再次保存。
last-administrator = 这样操作后将没有任何管理员。

## What is wrong with a request

title-missing = 请填写标题。
title-too-long = 标题须为一行，且不超过 { $limit } 个字符。
text-too-long = 内容超过 { $limit } KiB 的上限。
text-nul = 文本中含有 NUL 字符。如来自文件，请另存为 UTF-8。
bad-time = “{ $text }”不是有效的日期时间。请填写窗口的起止时间，如 2030-05-01 23:00。
time-in-clock-change = { $zone } 在 { $time } 前后切换夏令时，该时刻不存在或会出现两次，请另选时间。
window-backwards = 窗口的结束时间必须晚于开始时间。
bad-zone = “{ $zone }”不是有效的时区。请写成 Asia/Shanghai 或 UTC 的形式。
bad-name = “{ $name }”不能用作名称。只能使用文字、数字、点、连字符和下划线，且不含空格。
name-taken = 名称“{ $name }”已被使用。
draft-holds-secret = 文本中含有已保存的机密或凭据的值。请改用 secret 类型的参数。
reason-missing = 请填写理由。
note-empty = 请先填写内容。
nothing-hidden = 当前预演没有隐藏内容。
rollback-keep-unknown = 台账中没有路径或主机“{ $name }”。{ $cause }
search-too-long = 搜索词最多 16 个。
password-too-short = 密码至少需要 { $limit } 个字符。
password-wrong = 当前密码不正确。
roles-missing = 请至少选择一个角色。
token-name-missing = 请为令牌取一个简短的名称，说明其用途。
secret-size = 机密须为文本，不少于 { $least } 字节且不超过 { $most } KiB。过短的值无法脱敏。
sign-in-refused = 用户名或密码不正确。
signed-out = 请登录，或提供有效的 API 令牌。
setup-link-used = 该链接无效或已被使用，请直接登录。
no-such-user = 用户“{ $name }”不存在。
no-such-change = 变更 { $id } 不存在。
not-found = 该地址下没有内容。
request-malformed = 无法解析请求：{ $reason }
request-too-large = 请求超过 { $limit } MiB 的上限。
request-cross-site = 表单来自其他站点，已被忽略。如使用代理，须转发 Host 与 Origin 请求头。
fault = Changebook 发生内部错误，可在服务器日志中查找编号 { $reference }。
fault-database = 数据库暂无响应，请稍后重试。可在服务器日志中查找编号 { $reference }。

## Changes that are drafted from others

revert-title = 回滚 { $id }：{ $title }
revert-background = 依据台账撤销已关闭的变更 { $id }。
revert-rollback = 回滚本变更即可恢复 { $id } 写入的文件，其命令不会重新执行。
repair-title = 修复 { $id } 的漂移：{ $title }
repair-background = 主机现状与 { $id } 完成时不一致，本变更将其恢复。

## The audit trail. Each follows the name of who did it

event-created = 起草了变更
event-edit = 保存了第 { $revision } 版
event-amend = 将变更修订为第 { $revision } 版
event-planned = 生成了预演 { $digest }
event-planned-incomplete = 生成了不完整的预演
event-submit = 提交了预演 { $digest }
event-approve = 批准了预演 { $digest }
event-reject = 驳回了变更
event-approvals-voided = 因已批准的内容发生变化，作废了原有批准
event-withdraw = 撤回了变更
event-close = 关闭了变更
event-expired = 因窗口已过且未执行，将变更置为过期
event-note = 添加了备注，哈希为 { $hash }
event-revealed = 查看了预演中的隐藏文件
event-run = 开始执行预演 { $digest }
event-cancel-now = 取消了执行
event-cancel-after_step = 要求在当前步骤完成后停止
event-resume = 继续了执行。{ $reason }
event-decided-retry = 决定重试 { $count } 个步骤。{ $reason }
event-decided-skip = 决定跳过 { $count } 个步骤：{ $reason }
event-decided-mark_done = 将 { $count } 个步骤标记为完成：{ $reason }
event-rollback = 开始回滚
event-rollback-automatic = 按剧本要求在失败后自动回滚
event-done = 完成了执行。{ $cause }
event-rolled-back = 完成了回滚。{ $cause }
event-paused = 暂停了执行。{ $cause }
event-failed = 判定执行失败。{ $cause }
event-blocked = 未开始执行，主机未被改动。{ $cause }
event-moved = 将变更退回审批。{ $cause }
event-drifted = 发现了漂移
event-took-locks = 接管了 { $holder } 的锁
event-lost-locks = 为紧急变更 { $taker } 接管了本变更的锁
event-revert-drafted = 起草了回滚变更 { $id }
event-repair-drafted = 起草了修复变更 { $id }
event-reverted-by = 已通过 { $id } 回滚本变更
event-refused-edit = 编辑被拒绝。{ $cause }
event-refused-plan = 预演被拒绝。{ $cause }
event-refused-submit = 提交被拒绝。{ $cause }
event-refused-approve = 批准被拒绝。{ $cause }
event-refused-reject = 驳回被拒绝。{ $cause }
event-refused-withdraw = 撤回被拒绝。{ $cause }
event-refused-run = 执行被拒绝。{ $cause }
event-refused-cancel = 取消被拒绝。{ $cause }
event-refused-resume = 继续被拒绝。{ $cause }
event-refused-settle = 记录处置被拒绝。{ $cause }
event-refused-amend = 修订被拒绝。{ $cause }
event-refused-rollback = 回滚被拒绝。{ $cause }
event-refused-drift = 漂移检测被拒绝。{ $cause }
event-refused-close = 关闭被拒绝。{ $cause }
event-refused-revert = 起草回滚变更被拒绝。{ $cause }
event-refused-repair = 起草修复变更被拒绝。{ $cause }
event-signed-in = 登录
event-sign-in-refused = 登录失败
event-user-added = 添加了用户 { $name }，角色为 { $roles }
event-user-roles = 将 { $name } 的角色设为 { $roles }
event-user-disabled = 停用了用户 { $name }
event-password-set = 设置了 { $name } 的密码
event-token-added = 创建了 API 令牌“{ $name }”
event-token-revoked = 吊销了 API 令牌“{ $name }”
event-credential-saved = 保存了凭据 { $name }：{ $cause }
event-credential-deleted = 删除了凭据 { $name }
event-secret-set = 保存了机密 { $name } 的第 { $version } 版
event-host-saved = 保存了主机 { $name }（{ $address }，{ $environment }）
event-host-deleted = 删除了主机 { $name }
event-hosts-imported = 导入了 { $hosts }
event-key-confirmed = 确认了 { $name } 的密钥 { $fingerprint }
audit-whole = 审计记录完整：共 { $events } 条，末条哈希为 { $head }。
audit-broken = 审计记录在第 { $number } 条处断开：该条被修改过，或其前一条被删除。

## The command line

cli-change = { $id } {"["}{ $cause }] { $title }
cli-change-facts = { $class } 类，作者 { $author }，第 { $revision } 版
cli-window = 执行窗口：{ $start } 至 { $end }
cli-digest = 摘要：{ $digest }
cli-standing = { $cause }：{ $hosts }
cli-rollback-shown = 未做任何改动。加上 --yes 即可回滚。
cli-no-playbook = “{ $name }”既不是文件，也不是内置剧本。{ $cause }
cli-valid = { $file } 有效。
cli-user-added = 已添加用户 { $name }。
cli-credential-saved = 已保存凭据 { $name }。
cli-secret-set = 已保存机密 { $name } 的第 { $version } 版。
cli-key-confirmed = 已确认 { $name } 的密钥。

## Checking files

cli-warning = 警告：{ $cause }
cli-nothing-to-check = 此文件夹中没有剧本（.yml），也没有 LSF 配置文件。
