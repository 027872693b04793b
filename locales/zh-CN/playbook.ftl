## YAML

playbook-empty = 剧本为空，至少需要 name 和 stages。
playbook-too-large = 剧本超过 { $limit } MiB 的上限。大文件请用“from”复制。
playbook-too-complex = 剧本的值超过 { $values } 个，或嵌套超过 { $depth } 层。
yaml-syntax = YAML 语法有误（{ $reason }）。{ $cause }
yaml-two-documents = 此处开始了第二个文档。一个文件只能有一个剧本。
yaml-tag = YAML 会把以“!”开头的值当作标签，请加上引号。
yaml-repeated-key = 键“{ $key }”重复。请只保留一个；新步骤须以“- ”开头。
yaml-unquoted-template = 以 {"{{"} 开头的值须加引号，如 "{"{{ name }}"}"。
hint-yaml = 请检查缩进，并给含有“: ”或“ #”的文本加上引号。
hint-yaml-indent = 请用半角空格缩进，不要用制表符或全角空格。
hint-yaml-wide = 键后请使用半角冒号和半角空格，不要用全角或不换行字符。

## Keys and values

unknown-key = 此处没有“{ $key }”这个键。{ $cause }
missing-key = 此处缺少“{ $key }”。
key-belongs-inside = “{ $key }”应写在“{ $kind }”之内，请增加缩进。
keys-exclusive = “{ $first }”和“{ $second }”只能二选一。
expected-map = 此处应为键值对。{ $cause }
expected-text = 此处应为单个值，而不是列表或映射。如果是文本，请加引号。
value-empty = 值为空。
step-no-kind = 该步骤没有指明类型。{ $cause }
step-two-kinds = 一个步骤不能既是“{ $first }”又是“{ $second }”。请以“- ”另起一步。
command-needs-undo = 请说明该命令如何撤销：“undo: 命令”、“undo: none”或“irreversible: true”。
name-repeated = 名称“{ $name }”重复。
name-reserved = “{ $name }”是模板的内置变量，请换一个名称。
unknown-stage = 没有名为“{ $name }”的阶段。{ $cause }
unknown-trigger = 本阶段后续没有名为“{ $name }”的触发器。{ $cause }
unknown-variable = 没有名为“{ $name }”的变量。{ $cause }
bad-line = 此处只能是一行。多行请使用 block。
bad-identifier = “{ $name }”不能用作变量名，只能使用字母、数字和下划线。
bad-path = “{ $path }”须以 / 开头且不含“..”。
bad-path-characters = 路径“{ $path }”过长或含有控制字符。
bad-mode = “{ $text }”不是有效的权限，请写三或四位八进制数，如 0644。
bad-pattern = “{ $pattern }”不是有效的正则表达式：{ $reason }。
bad-duration = “{ $text }”不是 1s 到 7d 之间的时长，请写成 30s 或 10m 的形式。
bad-flag = “{ $text }”不是 true 或 false。
bad-integer = “{ $text }”不是整数，请只写半角数字。
bad-share = “{ $text }”不是主机数或百分比，应如 5 或 25%。
bad-exit-status = “{ $text }”不是 0 到 255 的退出码，也不是“any”。
bad-account = “{ $name }”不是有效的用户名或组名。
bad-choice = 此处不能填“{ $text }”。{ $cause }
shell-too-long = 脚本超过 { $limit } KiB 的上限，请先写入文件再执行。

## Parameters

param-missing = 该参数必须填写。
param-unknown = 剧本没有参数“{ $name }”。{ $cause }
param-below = 不能小于 { $limit }。
param-above = 不能大于 { $limit }。
param-pattern = “{ $text }”不符合格式 { $pattern }。
param-unknown-secret = 请填写已保存机密的名称，而不是它的值。没有找到该名称的机密。

## Templates

template-syntax = 模板语法有误（{ $reason }）。如需保留花括号，请写成 {"{% raw %}{{.Name}}{% endraw %}"}。
expression-syntax = 表达式有误（{ $reason }）。
template-not-allowed = 该名称会被其他部分引用，不能使用模板。
template-undefined = “{ $text }”在此处没有值。请检查拼写，或为其设置默认值。
template-needs-host = 此文本在连接主机之前生成，不能使用主机信息。
template-not-text = 列表、映射或空值不能直接写入文本，请使用 join 等过滤器或循环。
template-failed = 模板渲染失败：{ $reason }。
template-too-much-work = 模板的运算量超过上限，请检查其中的循环。
template-too-large = 模板的输出超过 { $limit } MiB 的上限。
shell-value = “{ $text }”不能直接写入脚本，脚本中只能嵌入单个普通单词。请通过“env”传递。
secret-misplaced = 机密或来自隐藏文件的文本只能用于文件内容、“env”或应答。
secret-altered = 机密只能以 {"{{ name }}"} 的形式整体写入，不能使用过滤器或运算符。
for-each-not-a-list = “for_each”需要一个列表。
for-each-too-long = “for_each”超过 { $limit } 项的上限。

## Planning

unknown-host-or-group = 没有名为“{ $name }”的主机或主机组。{ $cause }
host-and-group = “{ $name }”既是主机又是主机组，请重命名其一。
no-host-selected = “{ $names }”没有选中任何主机。
plan-no-hosts = 该变更没有可执行的主机。
too-many-hosts = 选中的主机超过 { $limit } 台的上限，请拆分变更。
too-many-actions = 预演的动作超过 { $limit } 个的上限，请拆分变更。
file-missing = { $path } 不存在。请检查路径；如需新建文件，请指定“create: true”或“content”。
directory-missing = 目录 { $path } 不存在，请先添加 directory 步骤。
directory-not-empty = { $path } 不是空目录（{ $names }）。只有可备份的内容才会被删除，请先删除其中的文件。
account-missing = 用户或组“{ $name }”不存在。
path-not-a-file = { $path } 不是文件。
path-not-a-directory = { $path } 不是目录。
path-special = { $path } 是设备、套接字或管道。
path-link-loop = { $path } 的符号链接形成了循环。
path-changing = { $path } 在读取过程中发生了变化，请重新预演。
path-unreadable = 无法读取 { $path }：{ $reason }。
file-too-large = { $path } 超过 { $limit } MiB 的上限。
file-utf16 = { $path } 是 UTF-16 编码，不能按行编辑，请整体替换。
file-not-text = { $path } 不是 UTF-8 文本，请改用“from”复制。
anchor-missing = 没有内容为“{ $anchor }”的行。锚点须是完整的一行。
anchor-ambiguous = 锚点“{ $anchor }”出现在第 { $lines } 行。请选择只出现一次的行。
match-ambiguous = 该模式匹配了第 { $lines } 行，请缩小到一行。
block-holds-marker = 块的内容中含有它自己的标记行。
block-markers-broken = 块“{ $marker }”的标记不成对（第 { $lines } 行），请先修正文件。
shared-file-two-writers = { $path } 位于共享存储，且 { $first } 会在本阶段修改它。请为该步骤加上“once: true”，并在后续阶段使用其结果。
guard-timed-out = 守卫条件在 { $seconds } 秒内未结束。
later-missing = 前面的命令可能会改变这一点：{ $cause }
later-touched = 前面的步骤会以无法预知的方式修改 { $path }。
later-variable = 它用到了“{ $name }”，该值要到执行时才能确定。
later-hidden-pattern = { $path } 是隐藏文件，该模式要在批准后才会匹配。只含键名的模式（如“^Port ”）可立即匹配。
note-already-ran = “{ $step }”已执行过，不会再次执行。
note-goals-left-out = 目标针对整个剧本，只执行部分阶段时不做检查。
drift-owned-by = { $path } 的差异来自之后的变更 { $owner }，由其负责。
drift-none = 没有漂移。

## Rolling back

rollback-conflict = 本变更写入的 { $path } 第 { $line } 行之后又被修改过。请手工处理，或保持该文件现状。
rollback-replaced = { $path } 之后被替换或删除过。请手工处理，或保持现状。
rollback-directory-kept = { $host } 上的 { $path } 中已有 { $names }，予以保留。
rollback-failed-command = “{ $step }”在 { $host } 上执行失败，因此不执行其撤销命令，请检查遗留状态。
rollback-irreversible = “{ $step }”在 { $host } 上无法撤销。
rollback-stage-kept = 剧本要求保留阶段“{ $name }”的结果。
rollback-kept = { $name } 保持现状。

## What a plan shows

stage-named = 阶段 { $name }
plan-nothing-to-do = 无需变更：主机已处于目标状态。
plan-counts = 将变更主机 { $hosts } 台，文件 { $files } 个，命令 { $commands } 条。
mark-trigger = 触发器
mark-high-risk = 高危
mark-irreversible = 不可逆
op-create = 新建
op-create-directory = 新建目录
op-create-link = 新建链接
op-edit = 修改
op-attributes = 设置权限与属主
op-remove = 删除
op-run = 执行命令
op-check = 检查
op-manual = 人工操作并签字确认
op-deferred = 执行时才能确定，按原文审批
undo-remove = 撤销：将其删除。
undo-remove-directory = 撤销：若为空目录则删除。
undo-restore = 撤销：从备份还原。
undo-attributes = 撤销：恢复原权限与属主。
undo-edit = 撤销：还原本次修改，之后的修改保留。
undo-by = 撤销：
undo-nothing = 无需撤销。
undo-irreversible = 无法撤销。
detail-via = 经符号链接到达，原路径
detail-as = 执行用户
detail-source = 若存在则先加载
detail-env = 环境变量
detail-shared = 位于共享存储。
detail-hidden = 普通用户无权读取该文件，因此只显示作者写入的行。
detail-validate = 须先通过校验：
detail-one-shot = 没有守卫条件：只执行一次，不参与漂移检测。
detail-creates = 以下路径存在则不执行：
detail-unless-needed = 以下条件当前不成立，故需执行：
detail-unless-not_checked = 尚未检查。以下条件成立则不执行：
detail-unless-passes_now = 以下条件当前成立，仅当前面的步骤使其不成立时才执行：
detail-contains = 输出须包含
detail-lacks = 输出不得包含
detail-matches = 输出须匹配
detail-exit = 允许的退出码
detail-within = 最多重试 { $seconds } 秒。
detail-answer = 出现以下提示时应答“{ $send }”
detail-answer-required = 必须出现以下提示，并应答“{ $send }”
detail-touches = 先备份
detail-capture = 从输出中提取“{ $name }”，模式为
diff-concealed = 已隐藏的行
diff-no-newline = 末尾无换行
diff-binary = 二进制内容：原 { $before } 字节，现 { $after } 字节。
diff-left-out = 另有 { $count } 行未显示。

## Links, settings, hosts and keys

bad-word = 此处不能使用“{ $text }”。请填写单个普通单词，且不以“-”开头。
bad-ip-address = “{ $text }”不是 IP 地址。
path-not-a-link = { $path } 不是符号链接。
replace-not-found = 文件中既没有旧文本，也没有新文本。
replace-never-settles = 替换结果每次执行都会被再次替换，请缩小匹配范围。
setting-repeated = “{ $key }”在第 { $lines } 行重复设置。请先修正文件，或改用 line 步骤。
setting-in-section = “{ $key }”位于某个节内（第 { $lines } 行），请指定“section”。
bad-key-line = 这不是完整的 SSH 公钥。请提供 .pub 文件中的一整行，包括类型和全部数据。
bad-key-options = 无法解析密钥选项。请用逗号分隔，空格只能出现在双引号内。
key-repeated = 该密钥以不同的选项出现在第 { $lines } 行，请先将其删除。
undo-touched = 撤销：还原它修改过的文件。
