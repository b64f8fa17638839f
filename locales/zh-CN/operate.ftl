## goalpost accept：开始运行前就会报告的错误

accept-cluster-needs-urls = --env cluster 需要同时提供 --postgres postgres://… 和 --nats nats://…
accept-no-plans = { $folder } 里没有 .toml 文件，请指定一份计划或存放计划的文件夹
accept-cannot-read = 无法读取这份计划，请检查路径
accept-cannot-write = 无法把报告写入 { $folder }，请用 --out 另选一个文件夹
accept-bad-line = 第 { $line } 行：{ $problem }
accept-no-scenarios = 计划里没有场景，请添加 [[scenario]]
accept-no-checks = 场景“{ $scenario }”没有任何检查，请至少给一个步骤加上 checks
accept-no-criterion = 有检查引用了验收标准“{ $criterion }”，请把它加到 [criteria] 里
accept-no-such-key = 检查（{ $check }）的对象没有 { $key }，请删掉这一项
accept-no-such-status = 检查（{ $check }）写了不存在的状态，可用的有：{ $known }
accept-two-counts = 检查（{ $check }）同时写了 at_least 和 exactly，请只保留一个
accept-withheld = 计划不能设置 [{ $table }]，以免碰到真实的聊天或数据，请删掉它

## 步骤没有通过的原因

accept-no-nats = 连不上 NATS，请检查 --nats，并确认服务已启动
accept-no-schema = 无法在 PostgreSQL 中创建 schema，请检查 --postgres，并确认该用户有创建权限
accept-schema-left = 有一个 goalpost_accept_… schema 没能删除，请手动删除。{ $problem }
accept-no-server = 服务没能启动。日志的最后一行是：{ $log }
accept-no-button = 没有出现名为“{ $label }”的按钮。
accept-stream-ended = 这一轮还没结束，服务就不再响应了。
accept-timed-out = 没能在 { $limit } 内完成。如果只是需要更长时间，请调大计划的 timeout。
accept-interrupted = 运行被中断了。
accept-after-earlier = 前面有步骤没能运行。
accept-unexpected-error = 这一轮以 { $code } 结束，而没有检查预期这个错误。
accept-audit-off = 审计没有开启。请在计划的 [settings] 里加上 audit.enabled = true。
accept-no-workspace = 只有使用内置智能体时才能检查工作区文件。

## 报告

accept-passed = 通过
accept-failed = 失败
accept-not-run = 未运行
accept-critical = 严重
accept-major = 重要
accept-minor = 次要
accept-summary = 共 { $total } 个步骤：{ $passed } 个通过，{ $failed } 个失败，{ $rest } 个未运行。
accept-written = 证据见 { $report }，同一文件夹里还有 JSON 版本和 fixes.md。
accept-results-title = 验收结果（{ $env }）
accept-fixes-title = 待修复（{ $env }）
accept-nothing-to-fix = 没有：所有步骤都已通过。
accept-step-send = 第 { $number } 步，发送“{ $text }”
accept-step-press = 第 { $number } 步，点击“{ $label }”
accept-expected = 查找 { $expected }，找到 { $found } 项。
accept-log = 日志的结尾
