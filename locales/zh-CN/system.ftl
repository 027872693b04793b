## Packages, units, mounts and accounts

later-packages = 它需要连带安装哪些包，取决于前面步骤安装的包。
package-no-manager = 不确定“{ $family }”系统使用哪种包管理器，请指定“manager: apt”或“manager: dnf”。
package-would-remove = 这会连带删除 { $names }。如确有此意，请在“state: absent”的步骤中列出它们。
service-missing = 没有名为“{ $name }”的 systemd 单元。
service-masked = 单元“{ $name }”已被屏蔽（masked），请先解除。
mount-repeated = { $path } 出现在第 { $lines } 行，请只保留一行。
account-not-local = “{ $name }”来自目录服务，不能在主机上修改。
sysctl-unknown = 内核中没有所有用户可读的参数“{ $name }”。
cron-name = “{ $name }”不能用作 cron 任务名，只能使用字母、数字、连字符和下划线。
cron-schedule = “{ $text }”不是有效的时间表。请依次写分、时、日、月、星期，如“30 2 * * sun”，或 @daily 等。
unknown-not-back = 主机在 { $seconds } 秒后仍未完成重启。继续执行可再等待一段时间。
