## Starting and stopping

cli-error = 错误：{ $problem }
cli-home-busy = 已有另一个 goalpost 在使用 { $home }；请先停止那个 `serve` 或 `chat`，或把 GOALPOST_HOME 设为别的目录
cli-port-taken = { $address } 已被其他程序占用；请停止该程序，或在 [server] listen 中换一个端口
cli-cannot-listen = 无法监听 { $address }（{ $cause }）；请把 [server] listen 设为本机地址和大于 1023 的端口
cli-bad-log-level = 无法识别 [log] level "{ $level }"；请使用 error、warn、info、debug，或 "goalpost=debug,sqlx=warn" 这样的过滤器
cli-not-an-address = { $setting } 不是有效地址；请写成 scheme://host:port 的形式
cli-unreachable = 无法连接 { $address }（{ $cause }）；请启动该服务，或修改 { $setting }
cli-no-channel = 尚未配置聊天平台，目前只提供 API 和控制台；运行 `goalpost init` 即可添加
cli-starter = 这是在本机运行的入门模型。想用更强、更快的模型，请运行 `goalpost init`。
cli-first-run = 请粘贴 API 密钥，或直接按回车在本机运行模型（需下载 { $gigabytes } GB）。
cli-first-run-at-hand = 请粘贴 API 密钥，或直接按回车运行本机已有的模型（无需下载）。
cli-first-run-key-only = 请粘贴 API 密钥。
cli-first-run-whose-key = 这是哪家的密钥？
cli-quantizing = 正在准备模型（仅此一次）
cli-admin-code = 机器人还没有管理员。私聊它发送这条消息即可成为管理员（在 Slack 里把斜杠换成 !）：/pair { $code }

## Upgrading the database

upgrade-indexes = 正在升级数据库：添加表和索引，历史记录较多时需要一些时间；如果中途停止，下次启动时会继续
upgrade-conversations = 正在升级数据库：对话 { $done }/{ $total }，消息 { $messages }/{ $all }
upgrade-checkpoints = 正在升级数据库：已处理 { $done } 个检查点
upgrade-people = 正在升级数据库：用户 { $done }/{ $total }
upgrade-files = 正在升级数据库：文件 { $done }/{ $total }
upgrade-moved = 正在升级数据库：所有数据已迁移完毕
upgrade-rewrite = 正在升级数据库：重写一次数据库文件，使其今后可以缩小
erasure-rewrite = 正在重写数据库，以清除已删除内容的残留
upgrade-elsewhere = 另一个 goalpost 正在升级数据库，等待其完成
upgrade-leases = 数据库需要升级；最多等待 { $seconds } 秒，以确认旧版本的副本都已停止
upgrade-replicas-alive = 数据库需要升级，但旧版本 goalpost 的副本仍在使用它；请先全部停止，再启动此版本
upgrade-home-busy = 数据库需要升级，但已有另一个 goalpost 在使用 { $home }；如果它是旧版本，请先停止它，否则请等待它升级完成
upgrade-failed = 无法完成数据库升级；数据没有丢失，下次启动时会继续
upgrade-unknown-member = 某位成员

## chat and send

cli-welcome = 先聊聊要做的事，再输入 /goal from-chat。/help 查看命令，Ctrl-C 停止运行，Ctrl-D 退出。
cli-attached = 已连接到 { $address } 上的服务。
cli-no-server = { $home } 中没有正在运行的服务；请运行 `goalpost serve`，或改用无需服务的 `goalpost chat`
cli-server-gone = 与服务的连接已断开（{ $cause }）；再次运行 `goalpost serve` 后，已接收的消息会继续处理
cli-token-refused = 服务拒绝了 API 令牌；[server] token 已更改，请重启服务
cli-other-version = 无法解析服务的回复；请重启服务，使两边版本一致
cli-empty-message = 消息是空的；请输入内容
cli-input-too-long = 输入超过了 { $limit } 个字符；请缩短，或调高 [limits] message_chars
cli-using-tool = · 正在使用 { $tool }
cli-file-saved = 已保存 { $file }
cli-file-not-saved = 无法保存 { $file }：{ $cause }
cli-key-refused = 服务商拒绝了密钥，或账户余额不足。请检查 { $file } 中模型的 api_key，或运行 `goalpost init`。
cli-model-unknown = 服务商没有这个模型。请检查 { $file } 中模型的 name 和 base_url，或运行 `goalpost init`。
cli-see-doctor = 运行 `goalpost doctor` 可测试连接，并给出原因和解决办法。

## init

cli-init-needs-flags = 当前不是交互式终端；请用选项给出答案，详见 `goalpost init --help`
cli-init-exists = { $file } 已存在；请直接编辑，或加上 --force 覆盖
cli-init-spare-token = --token 给得太多了；请按以下顺序各给一个：{ $keys }
cli-init-no-platform = --token、--admin、--group、--api-url 和 --proxy 只用于聊天平台，不能与 --channel none 同用；模型的代理请用 --model-proxy
cli-init-no-token = 缺少机器人的 { $key }；请提供，或设置 { $variable }
cli-init-no-key = 缺少 API 密钥；请提供密钥，或设置 { $variable }
cli-init-custom-needs = 自定义服务商需要同时提供接口地址和模型名称
cli-init-not-a-group = “{ $id }”不是 { $platform } 的群 ID，群 ID 形如 { $example }；在多数平台上，机器人被拉进群时会告知该 ID
cli-init-search-needs-url = SearXNG 需要你的服务器地址；请提供，例如 http://127.0.0.1:8888
cli-init-search-needs-key = 使用其他地址的搜索服务时必须提供密钥；环境变量中的密钥不会发往该地址
cli-init-shell-needs-unix = shell 只能在 Linux 或 macOS 上使用；请不要开启
cli-init-ask-replace = 要覆盖 { $file } 并保留一份副本吗？
cli-init-ask-channel = 和机器人对话的平台
cli-init-no-channel = 暂时只在终端里
cli-init-ask-route = 连接 { $platform } 的方式
cli-init-direct = 直接连接
cli-init-through-proxy = 通过代理
cli-init-through-mirror = 使用其他地址，例如 API 镜像
cli-init-ask-mirror = 该地址（机器人的凭据会发往这里）
cli-init-ask-proxy = 代理，例如 socks5://127.0.0.1:1080（不用则留空）
cli-init-ask-model-proxy = 访问模型所用的代理（不用则留空）
cli-init-ask-search-proxy = 搜索所用的代理（不用则留空）
cli-init-ask-provider = 模型服务商
cli-init-custom = 其他兼容 OpenAI 的服务
cli-init-starter = 入门模型（无需密钥，需下载 { $gigabytes } GB）
cli-init-ask-base-url = 接口地址，通常以 /v1 结尾
cli-init-ask-model = 模型名称
cli-init-other-model = 其他（输入名称）
cli-init-ask-endpoint = 终结点，例如 https://NAME.openai.azure.com
cli-init-ask-deployment = 部署名称
cli-init-ask-key = API 密钥
cli-init-or-variable = { $question }（直接回车则使用 { $variable }）
cli-init-ask-keep = 仍然保留这项设置吗？
cli-init-ask-audit = 要为对话、审批和工具调用保留审计记录吗？
cli-init-ask-more = 要继续配置其他项（{ $topics }）吗？
cli-init-topic-groups = 群组
cli-init-topic-search = 网页搜索
cli-init-topic-shell = shell
cli-init-topic-project = 项目
cli-init-ask-groups = 所有成员都能使用机器人的群，填群 ID，例如 { $example }（不需要则直接回车）
cli-init-ask-search = 网页搜索
cli-init-off = 不开启
cli-init-searxng = SearXNG（自建服务器）
cli-init-ask-search-url = SearXNG 的地址，例如 http://127.0.0.1:8888
cli-init-ask-shell = shell 命令（经批准后由智能体运行）
cli-init-sandboxed = 在沙箱中运行，不能联网（需要 Linux 和 bubblewrap）
cli-init-unsandboxed = 不用沙箱：命令能读取 goalpost 可读的一切，包括密钥
cli-init-ask-project = 允许智能体在其中工作的项目文件夹（不需要则直接回车）
cli-init-ask-project-name = 项目名称
cli-init-bot-found = 令牌有效，机器人是 { $bot }。
cli-init-search-works = 搜索服务可以使用。
cli-init-sandbox-works = 沙箱可以使用。
cli-init-project-found = 管理员发送 /project { $name } 即可在 { $path } 中工作。
cli-init-kept = 原有设置已保存到 { $file }
cli-init-done = 已写入 { $file }
cli-init-no-model = 其中没有指定模型。除非环境变量里有模型服务的密钥，否则会使用入门模型，需下载 { $gigabytes } GB。可用 `--provider` 指定模型。
cli-init-next-serve = 接下来运行 `goalpost serve`，然后给机器人发消息。
cli-init-next-chat = 接下来运行 `goalpost chat`。
cli-model-answers = { $model } 可以正常回答。
cli-model-tools-left-out = 服务商不接受这些工具，因此不会提供给模型：{ $tools }。可用 [tools] disabled 自行取舍。
cli-model-small-window = Ollama 只给这个模型 { $tokens } 个 token，对话会被提早压缩。要调高，请用 OLLAMA_CONTEXT_LENGTH=32768 启动 Ollama。
cli-no-answer = { $seconds } 秒内没有响应；请检查地址，以及是否需要代理

## doctor

cli-doctor-ok = 正常  { $subject }：{ $text }
cli-doctor-warning = 提示  { $subject }：{ $text }
cli-doctor-failed = 失败  { $subject }：{ $text }
cli-doctor-settings = 设置
cli-doctor-database = 数据库
cli-doctor-server = 服务
cli-doctor-model = 模型
cli-doctor-gateway = 网关
cli-doctor-search = 搜索
cli-doctor-transcription = 语音转写
cli-doctor-searches = 可以使用
cli-doctor-fake-ip = { $name } 被解析到 198.18.0.0/15，说明本机的域名解析由 fake-IP 模式的代理（如 Clash、Surge）接管，所有网站都会被当作内网地址而拒绝。请在 [tools] 中设置 fake_ip = true。
cli-doctor-tools = 已连接；工具数：{ $tools }
cli-doctor-not-fetched = 本机还没有入门模型；首次使用时会下载约 { $gigabytes } GB
cli-doctor-no-file = { $file } 不存在，使用默认值和环境变量
cli-doctor-not-private = 其他用户可以读取该文件；请运行 `chmod 600 { $file }`
cli-doctor-parked = 有 { $parked } 条回复无法送达；运行 `goalpost outbox` 查看
cli-doctor-bare-entry = allow 中的 "{ $entry }" 在每个渠道上都能对应一个人，而他们可能不是同一人。请在前面加上渠道名，如 "telegram:{ $entry }"。
cli-reloaded = 设置已重新加载。
cli-reloaded-but = 设置已重新加载，但这些键需要重启才生效：{ $keys }
cli-reload-failed = 设置未重新加载，原有设置继续生效：{ $problem }
cli-reload-token = server.token 已更改，需要重启才生效；要加载其余设置，请向服务发送 SIGHUP
cli-reload-no-server = 这个主目录中没有正在运行的服务；它启动时会读取设置
cli-doctor-running = 正在 http://{ $address } 运行
cli-doctor-port-free = 未运行；{ $address } 可用
cli-doctor-reachable = 可以连接
cli-doctor-no-folder = 无法读取文件夹 { $path }（{ $cause }）；请检查 path，以及运行 goalpost 的账户的权限
cli-doctor-not-there = read_only 中的 { $path } 不存在
cli-doctor-shell-off = shell 未开启时这个表不起作用；请设置 [tools] shell = true
cli-doctor-no-sandbox = bubblewrap 无法使用（{ $cause }）；请安装它并允许用户命名空间，或设置 [tools] sandbox = "none"
cli-doctor-summary = { $failures ->
    [0] 检查全部通过。
   *[other] { $failures } 项检查未通过。
}

## backup and migrate

cli-no-database = { $file } 处没有数据库；请把 GOALPOST_HOME 设为服务所用的目录
cli-backup-exists = { $file } 已存在；请换一个文件名
cli-backup-failed = 无法写入 { $file }；请确认目录存在、可写且空间充足
cli-backup-done = 已写入 { $file }。恢复时请先停止 goalpost，移走主目录中的 goalpost.db* 文件，再把它复制为 goalpost.db。
cli-migrate-not-postgres = --to 需要 postgres://user:password@host/database 这样的地址
cli-migrate-not-empty = 目标数据库已在使用（{ $table } 表中有数据），未复制任何内容；请指定一个空数据库
cli-migrate-done = 已复制 { $rows } 行并核对了数量。请在 { $file } 中把 [storage] url 设为该地址；SQLite 文件保持不变。

## goals

cli-goals-set = 设定时间
cli-goals-state = 状态
cli-goals-met = 达成
cli-goals-tokens = Token 数
cli-goals-cost = 费用
cli-goals-channel = 渠道
cli-goals-person = 发起人
cli-goals-goal = 目标
cli-goals-none = 还没有人设定过目标。
cli-goals-no-match = 没有符合条件的目标。
cli-goals-more = 还有更早的目标；用 --limit 可以显示更多。
cli-goals-unknown-person = 找不到“{ $person }”；请给出完整的名字，或 telegram:424242 这样的 ID
cli-goals-several-people = “{ $person }”对应不止一个人；请改用其中一个 ID：{ $ids }

## outbox and pair

cli-outbox-counts = 已搁置 { $parked } 条，待发送 { $owed } 条。
cli-outbox-retried = 已重新排队 { $count } 条。
cli-outbox-unknown = 没有 ID 为 { $id } 的搁置回复；运行 `goalpost outbox list` 查看 ID
cli-pair-nobody = 没有待处理的申请，也没有已配对的用户。
cli-pair-waiting = 待处理  { $who }，配对码 { $code }，剩余 { $minutes } 分钟
cli-pair-paired = 已配对  { $who }
cli-pair-admin = 管理员  { $who }
cli-pair-approved = { $who } 现在可以使用机器人了。
cli-pair-denied = 已拒绝 { $who }。
cli-pair-revoked = 已解除 { $who } 的配对。设置文件中的名单仍然有效。
cli-pair-unknown-code = 没有配对码为 { $code } 的申请；它可能已过期，运行 `goalpost pair list` 查看其余申请
cli-pair-unknown-user = { $user } 不是某一位已配对的用户；请按 `goalpost pair list` 显示的 ID 填写，设置文件中列出的用户请直接修改设置

## Help. A key is cli-help, then the subcommands, then the argument.

cli-heading-usage = 用法:
cli-heading-commands = 命令
cli-heading-arguments = 参数
cli-heading-options = 选项
cli-more-help = 不带命令时，goalpost 会打开对话。设置和数据保存在 $GOALPOST_HOME，未设置时则在系统的数据目录。
cli-help = AI 智能体的聊天网关：先聊清任务，再把它变成目标
cli-help-help = 显示帮助
cli-help-version = 显示版本
cli-help-chat = 在终端里与智能体对话
cli-help-chat-session = 要继续的对话，填名称或 ID（默认：chat）
cli-help-serve = 运行机器人、HTTP API 和控制台
cli-help-init = 配置聊天平台和模型，并逐项验证
cli-help-init-channel = 聊天平台
cli-help-init-token = 机器人令牌；写成 '$NAME' 则从环境变量读取。渠道有多项凭据时，请依次重复此选项
cli-help-init-admin = 机器人的管理员；可重复指定
cli-help-init-api-url = 平台 API 的镜像地址
cli-help-init-proxy = 访问平台所用的 HTTP 或 SOCKS5 代理
cli-help-init-group = 所有成员都能使用机器人的群；可重复指定
cli-help-init-provider = 模型服务商
cli-help-init-model = 模型名称，代替该服务商的默认模型
cli-help-init-base-url = 服务商的接口地址，代替默认地址
cli-help-init-api-key = 服务商的密钥；写成 '$NAME' 则从环境变量读取
cli-help-init-model-proxy = 访问模型所用的 HTTP 或 SOCKS5 代理
cli-help-init-search = 允许智能体通过该服务搜索网页
cli-help-init-search-url = 搜索服务的地址；SearXNG 必填
cli-help-init-search-key = 搜索服务的密钥；写成 '$NAME' 则从环境变量读取
cli-help-init-search-proxy = 搜索所用的 HTTP 或 SOCKS5 代理
cli-help-init-shell = 允许智能体在获得批准后运行 shell 命令
cli-help-init-sandbox = 命令所用的沙箱（默认：bubblewrap）。设为 none 时，命令拥有 goalpost 的全部权限
cli-help-init-project = 允许智能体在其中工作的文件夹
cli-help-init-project-name = 它在 /project 中的名称（默认：文件夹名）
cli-help-init-audit = 保留审计记录
cli-help-init-no-check = 跳过联网验证
cli-help-init-force = 覆盖设置文件，并保留一份副本
cli-help-doctor = 检查配置，并给出修复办法
cli-help-reload = 让正在运行的服务重新读取设置
cli-help-send = 向正在运行的服务发送一条消息，并输出回答
cli-help-send-session = 对话，填名称或 ID（默认：default）
cli-help-send-no-stream = 回答完整后再输出
cli-help-send-json = 以 JSON 输出 API 的回复
cli-help-send-stdin = 从标准输入读取消息；同时给出 MESSAGE 时接在其后
cli-help-send-message = 消息或聊天命令
cli-help-goals = 列出所有渠道的目标，最新的在前
cli-help-goals-state = 只列出处于该状态的目标
cli-help-goals-person = 只列出此人的目标，可用 ID、名字或 @用户名
cli-help-goals-limit = 最多列出多少个
cli-help-goals-json = 每行输出一个 JSON 对象
cli-help-pair = 批准或撤销用户的使用权限
cli-help-pair-list = 列出待处理的申请和已配对的用户
cli-help-pair-approve = 批准持有配对码的用户
cli-help-pair-approve-code = 机器人发给对方的配对码
cli-help-pair-deny = 拒绝申请
cli-help-pair-deny-code = 机器人发给对方的配对码
cli-help-pair-revoke = 解除配对
cli-help-pair-revoke-user = 用户 ID，例如 telegram:424242
cli-help-outbox = 查看并重发无法送达的回复
cli-help-outbox-list = 列出已搁置的回复
cli-help-outbox-retry = 重发已搁置的回复
cli-help-outbox-retry-id = 某一条回复的 ID，见列表（默认：全部）
cli-help-backup = 写出数据库的一致副本，服务运行时也可以
cli-help-backup-file = 新文件的路径
cli-help-migrate = 把主目录中的 SQLite 数据库复制到 PostgreSQL
cli-help-migrate-to = 空数据库的地址
cli-help-completions = 输出 shell 补全脚本
cli-help-completions-shell = shell 类型
cli-help-audit = 查看、导出和校验审计记录
cli-help-audit-list = 列出有审计记录的会话
cli-help-audit-show = 输出某个会话的时间线
cli-help-audit-show-thread = 会话 ID 或其开头部分，也可以是 `access`
cli-help-audit-show-json = 输出完整记录，每行一个 JSON 对象
cli-help-audit-delegations = 汇总某个会话对子智能体的委派
cli-help-audit-delegations-thread = 会话 ID 或其开头部分
cli-help-audit-export = 为每个会话导出一个 JSON Lines 文件
cli-help-audit-export-dir = 存放文件的目录
cli-help-audit-verify = 检查记录是否被篡改或删除
cli-help-import = 接管其他网关的设置和对话
cli-help-import-deerflow = 接管 DeerFlow 的聊天平台、模型和对话
cli-help-import-deerflow-dir = DeerFlow 的 config.yaml 所在目录
cli-help-import-deerflow-data = DeerFlow 的数据目录（被 DEER_FLOW_HOME 改到别处时使用）
cli-help-import-deerflow-dry-run = 只说明将要做什么，不做任何改动
cli-help-accept = 在一次性的机器人副本上运行验收计划
cli-help-accept-plans = 计划文件，或存放计划的目录
cli-help-accept-env = SQLite 上的单个进程，或 PostgreSQL 和 NATS 上的两个副本
cli-help-accept-postgres = 集群所用的 PostgreSQL
cli-help-accept-nats = 集群所用的 NATS
cli-help-accept-out = 存放报告的目录
cli-help-accept-jobs = 同时运行的计划数
cli-help-eval = 评测模型撰写和评判目标的能力
cli-help-eval-model = [models] 中的某个模型，代替默认模型
cli-help-eval-split = 使用调优提示词所用的一半用例，还是另一半
cli-help-eval-only = 只评测四部分用例中的一部分
cli-help-eval-file = 你自己的对话（JSON Lines），代替内置用例

## Slips in a file that was typed

text-not-utf8 = 第 { $line } 行不是 UTF-8 编码；请把文件另存为 UTF-8
text-curly-quote = 请把 { $found } 换成英文直引号（"）
text-look-alike = { $found }（{ $code }）是全角或排版用字符；请换成半角的 { $wanted }
text-odd-space = 这里有全角空格或不换行空格（{ $code }）；请换成普通空格
text-invisible = 这里有不可见字符（{ $code }）；请删除它
text-fence = 请删除以 ``` 开头的行，它们是 Markdown 的标记
text-unquoted = 文本需要加引号，如 key = "text"；只有数字、true 和 false 不用加
text-unclosed = 缺少结尾的引号；多行文本请放在三个引号（"""）之间
text-backslash = 双引号中的反斜杠表示转义；Windows 路径或正则表达式请用单引号，如 'C:\tools\notes.exe'
text-control-in-path = 这个路径含有控制字符，因为双引号中的反斜杠表示转义（如 \t、\n）；请改用单引号，如 'C:\tools\notes.exe'
