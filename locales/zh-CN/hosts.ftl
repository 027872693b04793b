## Connecting

ssh-cannot-connect = 无法连接 { $address } 的 { $port } 端口：{ $reason }。
ssh-no-answer = { $address } 的 { $port } 端口未在规定时间内响应。
ssh-handshake = SSH 握手失败：{ $reason }。
ssh-key-unconfirmed = 主机密钥 { $fingerprint } 尚未确认，可由管理员测试连接后确认。
ssh-key-changed = 主机密钥已变为 { $fingerprint }，连接被拒绝。如果主机重装过，可由管理员确认新密钥。
ssh-sign-in-refused = 主机拒绝了用户 { $user } 的凭据“{ $credential }”。请检查凭据，并确认账号未过期。
ssh-sign-in-failed = 以 { $user } 登录时中断：{ $reason }。账号可能已锁定或过期。
ssh-jump-failed = 跳板机 { $host } 连接失败。{ $cause }
ssh-link-lost = 连接已中断。
ssh-silent = 主机 { $seconds } 秒无响应，可能有文件系统挂起。
ssh-shell-ended = 远端 shell 已退出：{ $said }
ssh-fenced = 该变更已被另一个执行器接管。
sudo-failed = 未能通过 sudo 获得 root shell。{ $cause }
sudo-needs-password = sudo 需要密码，但凭据中没有提供。
sudo-wrong-password = sudo 拒绝了凭据中的密码。
host-said = 主机返回：{ $said }
host-reachable = 可连接
host-no-worker = 尚无执行器完成测试。

## Hosts

unknown-host = 主机“{ $name }”不存在。
jump-loop = { $host } 的跳板机形成了循环。
host-is-jump = { $name } 是 { $hosts } 的跳板机。
bad-address = “{ $text }”不是有效的主机名或 IP 地址。端口请单独填写。
bad-port = “{ $text }”不是 1 到 65535 之间的端口。
bad-public-key = 这不是有效的 SSH 公钥。
key-not-offered = { $name } 没有出示该指纹的密钥。请重新测试连接后比对。

## Credentials

unknown-credential = 凭据“{ $name }”不存在。
credential-not-stored = 凭据“{ $name }”不存在。{ $cause }
credential-in-use = 凭据 { $name } 正被 { $hosts } 使用。
credential-empty = 请提供私钥或密码，或选择使用 agent。
credential-is-key = { $algorithm } 密钥 { $fingerprint }
credential-is-certificate = { $algorithm } 密钥 { $fingerprint }，带证书
credential-is-agent = 执行器的 SSH agent
credential-is-password = 密码
key-is-public = 这是公钥。请提供私钥，即不带 .pub 的那个文件。
key-needs-passphrase = 私钥已加密，请提供口令。
key-wrong-passphrase = 无法用该口令打开私钥。
key-unreadable = 这不是有效的私钥。请提供完整的文件，包括 BEGIN 和 END 行。
certificate-unreadable = 这不是 OpenSSH 证书（文件名以 -cert.pub 结尾）。
certificate-for-other-key = 证书与私钥不匹配。

## Importing

import-result = 新增主机 { $added } 台，更新 { $updated } 台，未变 { $unchanged } 台。
import-keyless = { $hosts } 还没有已知的主机密钥。预演前请先测试连接并确认。
import-other-key = 文件中 { $hosts } 的密钥与已确认的不同，已保留原密钥。
inventory-empty = 文件中没有任何主机。
inventory-is-yaml = 这似乎是 YAML，请提供 INI 格式的清单。
inventory-section = {"["}{ $name }] 不是有效的节。冒号后只能是“vars”或“children”。
inventory-quote = 引号没有闭合。
inventory-assignment = 变量须写成 name=value。在主机行中，“=”两侧不能有空格，含空格的值须加引号。
inventory-range = “{ $text }”不是有效的范围，应如 node{"[01:20]"}。
inventory-too-large = 文件中的主机超过 { $limit } 台的上限。
inventory-proxy-command = 不支持 ProxyCommand，请用 ProxyJump 指定跳板机。
inventory-unknown-jump = { $host } 的跳板机“{ $jump }”不是已知主机，请将其加入文件。
inventory-passwords-dropped = 以下变量疑似密码，未导入：{ $names }。请存入凭据或机密。
known-hosts-line = 这不是有效的 known_hosts 行，应依次为主机名、密钥类型和密钥。
