## Access and limits
not-allowed = 你还没有使用这个机器人的权限，请联系管理员开通。
admins-only = 只有管理员可以这样做。
not-yours = 只有管理员或发起人可以这样做。
pair-code = 这是一个私有机器人。请把配对码发给管理员，一小时内有效：{ $code }
pair-request = { $name }（{ $id }）申请使用机器人，配对码：{ $code }
pair-welcome = 你的申请已通过，发条消息就可以开始了。
pair-admin = 你已成为这个机器人的管理员，发条消息就可以开始了。
pair-approved = { $name } 现在可以使用机器人了。
pair-denied = 已拒绝 { $name } 的申请。
pair-unknown = 这个配对码不存在、已使用或已过期。
button-let-in = 同意
button-turn-away = 拒绝
too-fast = 一分钟内的消息超过了 { $limit } 条。这条没有处理，本分钟内的后续消息也会跳过。
too-long = 内容超过了 { $limit } 个字符，没有处理。请精简一下，或以文件形式发送。
queue-full = 这里已有 { $limit } 条消息在排队，这条没有收下。请等下一条回复后重发。
skipped = { $name }，出于同样的原因，我又跳过了你的 { $count } 条消息。仍然需要的内容请重新发送。
access-ended = { $name } 已不能使用本机器人，其在这里的任务已停止，等待中的消息已丢弃。
unreadable = 我为这个聊天保存的某条记录无法读取，已将它搁置并通知运维人员。/status 可查看当前状况。如果你在等某个结果，请再问一次；仍然失败的话请发送 /new。
unreadable-warning = 聊天 { $conversation } 的一条记录无法读取，其他聊天不受影响。详情见运维日志。
spending-warning = 用量提醒（{ $scope }）：今日额度 { $limit } token，已用 { $used }。

## Messages and files
unsupported-message = 我能处理文字、图片、文档和语音，但看不懂这种消息。
empty-message = 这条消息是空的。需要我做什么？
too-many-files = 只收下了前 { $limit } 个文件。
file-too-large = { $name } 太大了，上限是 { $megabytes } MB。
file-no-room = 存储空间不足，无法保存 { $name }。请少发一些或换小一点的文件，也可以用 /forget 腾出空间。
file-failed = { $name } 下载失败，请重新发送。
voice-off = 这个机器人没有开启语音识别，请改用文字发送。
voice-failed = 这条语音没能识别出来，请重试或改用文字。

## Runs
answer-empty = 智能体已结束，但没有给出回复。
run-cancelled = 任务在完成前被取消了。
run-unknown = 智能体服务器没有响应，任务可能仍在运行。我会继续查询，有结果就发到这里。
run-abandoned = 没能查到任务的结果，我已停止查询。它可能仍在智能体服务器上运行。
thread-lost = 智能体服务器上已找不到这段对话，之前的上下文已丢失。我会在新会话中继续。
notice-no-images = 这个模型看不了图片，回答时没有参考图片。
notice-history-dropped = 对话太长且没能生成摘要，最早的几轮已被舍弃。
notice-fallback = 常用模型暂时不可用，这次由备用模型回答。
notice-truncated = 回答达到了模型的长度上限，发送“继续”可以接着写。
notice-file-lost = 有文件没能在聊天和智能体之间传递成功。
notice-files-left-out = 提到的文件太多，没法全部发送，其中 { $count } 个不会发出。缺哪个可以再向我要。
notice-answered-with-error = 智能体服务器将这次运行标记为失败，回答可能不完整。
failure-llm-timeout = 模型响应超时，可以用 /retry 重试。
failure-llm-error = 模型服务出错了，可以用 /retry 重试。
failure-llm-unreachable = 连不上模型服务器。请稍后用 /retry 重试；如果一直如此，请管理员运行“goalpost doctor”检查 base_url。
failure-llm-auth = 模型服务拒绝了密钥，或账户余额不足。请管理员检查 api_key。
failure-llm-unknown-model = 模型服务不认识这个模型。请用 /model 换一个，或请管理员检查模型名称。
failure-max-iterations-exceeded = 智能体用完了本轮的步数但还没完成，发送“继续”可以接着做。
recursion-limit = 步数上限由设置中该网关的 recursion_limit 决定，目前是 { $limit }。
failure-broken-tool-call = 模型多次生成了无法解析的工具调用，均未执行。可以用 /retry 重试，或把任务拆小一些。
failure-budget-exceeded = 今天的 token 额度已用完，将在 UTC 0 点（北京时间 8 点）重置。
failure-gateway-unreachable = 连不上智能体服务器，任务没有开始。请稍后用 /retry 重试。
failure-gateway-denied = 智能体服务器拒绝了访问，任务没有开始。请管理员检查网关令牌。
failure-gateway-busy = 智能体正在这个会话里运行别的任务，本次没有开始。请等它结束后用 /retry，或用 /new 新开会话。
failure-gateway-refused = 智能体服务器没有接受这个请求。请检查 /model，或用 /new 重新开始。
failure-run-failed = 智能体运行失败，可以用 /retry 重试。
failure-internal = 我这边出了问题，只能先搁置这条消息，其他消息不受影响。
model-denied = 你没有使用这个模型的权限，请用 /model 换一个。
gateway-denied = 你无权使用这个网关。请用 /gateway 另选一个。
gateway-gone = 这个会话所用的网关 { $name } 已不在设置中。请用 /gateway 另选一个。

## Approvals and questions
approval-request =
    🔐 智能体请求{ $action }

    请发送 /approve、/reject，或在下面选择。
# Each of the next eight is an $action.
approval-shell =
    在 shell 中运行这条命令：
    { $command }
approval-fetch =
    访问这个网址：
    { $address }
approval-search =
    在网上搜索：
    { $query }
approval-code =
    运行这段代码：
    { $code }
approval-write =
    写入这个文件：
    { $path }
    内容如下：
    { $content }
approval-edit =
    修改这个文件：
    { $path }
    改动如下：
    { $change }
approval-tool =
    使用 { $tool }：
    { $arguments }
approval-bare-tool = 使用 { $tool }，不带参数。
approval-and = 以及{ $action }
approval-writes =
    它会写入这些文件：
    { $files }
approval-other-arguments =
    其他参数：
    { $arguments }
approval-site = 发送 /approve 网站，本会话中访问 { $site } 就不再询问。
approval-no-site = 只有内置智能体访问网址的请求才能按网站允许。请求仍在等待，请发送 /approve 或 /reject。
approval-waiting = 下一步需要有人确认。
approval-call = 🔐 智能体请求{ $action }
approval-files-changed = ⚠️ 请求等待期间，别人的对话可能改动了这个会话的文件，因此它没有执行。再次批准前请先检查它用到的文件。
approval-steered = 这次运行还受以下人员的话影响：{ $names }
approval-relayed = 只有管理员能批准，我已请管理员决定。
approval-for-admins = { $name }（{ $user }）需要管理员做决定。请求编号 { $id }
approval-no-admin = { $tool } 需要管理员批准，但联系不到任何管理员，因此已拒绝。管理员私聊过我之后才能联系上。
approval-hurried = 其他人正在等这个请求，它将在 { $minutes } 分钟后过期。
approval-once-only = 仅批准这一次。{ $name } 本人无权批准这个工具，下次我还会再问。
approval-which = 有多个请求在等待。请按按钮，或在命令后加上其中一个编号：{ $ids }
approval-approved = ✅ { $name } 已批准{ $action }
approval-rejected = 🚫 { $name } 已拒绝{ $action }
approval-lapsed = ⌛ 请求已超时，未能{ $action }
approval-expired = 审批请求已过期，工具没有执行。
approval-none = 目前没有待审批的请求。
approval-closed = 这个请求已处理或已过期。
pause-reference = 编号： { $reference }
approval-admins-only = 这个工具只能由管理员审批，请求仍在等待。
approval-not-yours = 只有 { $name } 或管理员可以审批，请求仍在等待。
held-for-approval = 有请求正在等待审批，新消息会在审批后处理。请发送 /approve 或 /reject。
button-approve = 批准
button-reject = 拒绝
button-allow-site = 总是允许 { $site }
button-always-approve = 总是批准
button-always-reject = 总是拒绝
question-closed = 这个问题已经结束了。
question-chosen = { $name } 选择了：{ $option }

## 群聊
greeting =
    大家好！我可以回答问题，也可以围绕一个目标一直做到完成。{ $how }
    只有管理员发送 /listen on 之后，我才会记录大家之间的讨论。发送 /help 查看命令。
greeting-not-open = 目前我只回应已获得授权的人。要让这里的所有人都能使用，请机器人的管理员在设置中把 { $id } 加入 [channels.{ $channel }] 的 groups，再运行“goalpost reload”。
question-answered = { $name } 替 { $asker } 回答了这个问题。
