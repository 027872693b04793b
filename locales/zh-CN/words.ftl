## Words that every interface uses

nothing = {""}
verbatim = { $text }
at-place = 第 { $line } 行第 { $column } 列：{ $cause }
on-hosts = { $hosts }：{ $cause }
in-file = { $path }：{ $cause }
hint-did-you-mean = 是否想写“{ $name }”？
hint-one-of = 可选：{ $names }。
hint-none-defined = 目前没有可选项。

## States

state-draft = 草稿
state-in_review = 待审批
state-approved = 已批准
state-expired = 已过期
state-withdrawn = 已撤回
state-running = 执行中
state-paused = 已暂停
state-failed = 失败
state-done = 已完成
state-rolled_back = 已回滚
state-closed = 已关闭
run-state-queued = 排队中
run-state-running = 执行中
run-state-paused = 已暂停
run-state-failed = 失败
run-state-refused = 未开始
run-state-drifted = 有漂移
run-state-done = 已完成
drift-state-queued = 排队中
drift-state-running = 检测中
drift-state-failed = 未能检测
drift-state-drifted = 有漂移
drift-state-done = 无漂移
run-kind-apply = 执行
run-kind-rollback = 回滚
status-pending = 未开始
status-started = 执行中
status-waiting = 等待签字确认
status-done = 完成
status-unneeded = 无需执行
status-skipped = 已跳过
status-restored = 已还原
status-failed = 失败
status-unknown = 结果未知
standing-unknown = 结果未知
standing-not_reloaded = 已写入，尚未生效
standing-changed = 已变更
standing-attempted = 命令已执行但失败
standing-restored = 已还原
standing-untouched = 未改动
purpose-precheck = 预检
purpose-goal = 目标
check-precheck = 预检 [{ $cause }] { $name } @ { $hosts }
check-goal = 目标 [{ $cause }] { $name } @ { $hosts }
verdict-passed = 通过
verdict-failed = 未通过
verdict-warned = 警告
verdict-not_checked = 尚未检查

## Classes and roles

class-A = A 类
class-C = C 类
class-E = E 类
class-about-A = 非生产主机，无需审批。
class-about-C = 生产变更，需一人审批并设定窗口。
class-about-E = 紧急变更，需一人审批，窗口立即开始。
role-viewer = 查看者
role-engineer = 工程师
role-reviewer = 审批人
role-auditor = 审计员
role-admin = 管理员
role-about-viewer = 可查看所有内容
role-about-engineer = 起草并执行变更
role-about-reviewer = 审批他人的变更
role-about-auditor = 可评论并校验审计记录
role-about-admin = 以上全部，并管理用户、主机和机密

## The parts of a change

section-record = 档案
section-plan = 预演
section-review = 审批
section-run = 执行
section-rollback = 回滚预演
section-evidence = 留档
ledger = 备份台账
ledger-undone = 已撤销
note-comment = 评论
note-defect = 发现的缺陷
note-deliverable = 交付物
approved-by = { $name } 已批准

## Fields

field-title = 标题
field-class = 变更类型
field-window = 执行窗口
field-start = 窗口开始
field-end = 窗口结束
field-zone = 时区
field-background = 背景
field-goals = 目标
field-goal = 目标
field-criterion = 判据
field-prerequisites = 前置条件
field-impact = 影响范围
field-steps = 分步操作
field-verification = 验证
field-rollback = 回滚
field-risks = 风险说明
field-risk = 风险
field-mitigation = 缓解措施
field-playbook = 剧本
field-params = 参数
field-stages = 仅执行这些阶段
field-left_out = 排除的主机
field-state = 状态
field-author = 作者
field-host = 主机
field-hosts = 仅针对这些主机
field-text = 评论
field-reason = 理由
field-keep = 保持现状
field-q = 搜索
field-name = 名称
field-password = 密码
field-current = 当前密码
field-roles = 角色
field-disabled = 已停用
field-value = 值
field-address = 地址
field-port = 端口
field-user = 登录用户
field-credential = 凭据
field-sudo = 通过 sudo 切换为 root
field-jump = 跳板机
field-environment = 环境
field-groups = 主机组
field-variables = 变量
field-private_key = 私钥
field-passphrase = 私钥口令
field-certificate = OpenSSH 证书
field-sudo_password = sudo 密码
field-agent = 使用执行器的 SSH agent
field-inventory = Ansible 清单（INI）
field-known_hosts = known_hosts

## Characters

odd-space = 此行含有 { $code }，看似空格但并不是。请改用普通空格。
