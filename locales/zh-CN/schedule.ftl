command-schedule = 稍后或定期做一件事：先写时间，再写任务
command-schedules = 查看、暂停、运行或删除本对话的定时任务
argument-when = 时间
argument-operation = 操作

schedule-usage =
    先写时间，再写任务：
    /schedule 30分钟后提醒我活动一下
    /schedule 每周一早上九点列出未付的发票
    /schedule 每2小时 留意：商店开始打折了吗？
    /schedule 工作日 8:30 目标：整理一份新闻摘要
    发送 /schedules 查看这里的定时任务。
schedules = 这里的定时任务：
schedules-none = 这里还没有定时任务。直接告诉我，或发送 /schedule。
schedules-usage = 发送 /schedules 加上“查看”“暂停”“继续”“运行”“停止”或“删除”，以及编号。

schedule-saved = 已安排。
schedule-proposed = 我刚读过网页、文件或别人的发言，所以这项任务要由你确认。需要的话，请点击“开始”，或发送 /schedules resume { $number }。
schedule-heading = ⏰ { $number } · { $kind } · { $state }
schedule-kind-reminder = 提醒
schedule-kind-prompt = 任务
schedule-kind-watch = 留意，有新情况才通知
schedule-kind-goal = 目标
schedule-state-proposed = 尚未开始
schedule-state-active = 生效中
schedule-state-paused = 已暂停
schedule-state-ended = 已结束
schedule-state-running = 正在运行
schedule-once = 只执行一次。
schedule-daily = 每天 { $time } 重复。
schedule-on-weekdays = 每周一至周五 { $time } 重复。
schedule-weekly = 每{ $days } { $time } 重复。
schedule-monthly = 每月 { $days } 日 { $time } 重复。
schedule-month-end = 每月最后一天 { $time } 重复。
schedule-cron = 按 cron 规则 { $expression } 重复
schedule-every = 每 { $interval }重复一次。
schedule-next = 接下来的时间（{ $zone }）：
schedule-time = { $time } { $weekday }
schedule-weekday-1 = 周一
schedule-weekday-2 = 周二
schedule-weekday-3 = 周三
schedule-weekday-4 = 周四
schedule-weekday-5 = 周五
schedule-weekday-6 = 周六
schedule-weekday-7 = 周日
schedule-days = { $count } 天
schedule-hours = { $count } 小时
schedule-minutes = { $count } 分钟
schedule-seconds = { $count } 秒
schedule-last-run = 上次运行：{ $time }，{ $outcome }。
schedule-outcome-succeeded = 成功
schedule-outcome-quiet = 没有新情况
schedule-outcome-failed = 失败
schedule-outcome-stopped = 已停止
schedule-outcome-skipped = 已跳过

schedule-starting = 正在运行定时任务 { $number }。
schedule-stopping = 正在停止定时任务 { $number } 的本次运行。
schedule-deleted = 定时任务 { $number } 已删除：{ $label }
schedule-repeat =
    要在当初设定它的钟点重复这个目标吗？
    { $objective }
    想换个时间，可以发送例如 /schedule 每周五下午5点 这个目标
schedule-checks-need-admin = 这个目标带有检查命令，只有管理员可以让它重复。
schedule-no-files = 定时任务不能附带文件。请把需要的内容写进任务里。

schedule-run = ⏰ { $number } · { $label }
schedule-reminder = ⏰ 提醒：{ $text }
schedule-late = 原定时间是 { $time }。
# A reply is matched to its question by the command and the number in this line.
schedule-how-to-answer = 请回复这条消息，或发送 /schedules answer { $number } 加上你的回答。
schedule-missed = { $count ->
    [1] { $time }的那次运行没能按时开始，已跳过。
    [1000] 从 { $time }起至少有 1000 次运行没能按时开始，已跳过。
   *[other] 从 { $time }起有 { $count } 次运行没能按时开始，已跳过。
}
schedule-overlap = 上一次运行还没结束，{ $time }的这次已跳过。
schedule-unanswered = 直到下一次运行，它的提问都没有人回答。
schedule-undelivered = 它的消息没能送达。
schedule-goal-unmet = 它的目标没有达成：{ $state }。
schedule-keeps-failing = 连续失败 { $count } 次，已暂停。{ $cause }
schedule-owner-gone = { $name } 已无权运行它，因此已暂停。

schedule-refused-no-time = 我没看懂这个时间。请先写时间，例如“30分钟后”“明天下午3点”“每周一早上九点”“每2小时”或“0 9 * * 1”，再写任务。时间按你的 /timezone 计算。
schedule-refused-partly-read = 这个时间我只看懂了开头，所以没有安排。请按你的 /timezone 写得简单一些，或者用 cron，例如“0 9,17 * * mon-sat”。如果后面的话是任务，请在它前面加一个冒号。
schedule-refused-hour-in-task = 任务里提到了时刻，但我不会按它执行，所以没有安排。请把几点写在任务前面，例如“明天下午3点提醒我开会”。
schedule-refused-no-such-time = 没有这个日期或时间。
schedule-refused-which-half = 是中午之前还是之后？请写成“早上6点”“晚上9点”或“21:00”。
schedule-refused-bad-cron = 这不是有效的 cron 表达式。它有五个字段：分、时、日、月、星期，例如“0 9 * * 1”。
schedule-refused-past = 这个时间已经过去了。时间按你的 /timezone 计算。
schedule-refused-too-far = 这个时间在十年以后，太远了。
schedule-refused-too-often = 太频繁了。两次运行至少要间隔 { $interval }。
schedule-refused-no-task = 请在时间后面写上要做的事。
schedule-refused-too-long = 定时任务最多 { $limit } 个字符。
schedule-refused-too-many = 每人最多有 { $limit } 个定时任务。请先删除一个，发送 /schedules 可以查看。
schedule-refused-duplicate = 已经有同样的定时任务了，编号是 { $number }。
schedule-refused-nowhere = 这里不能安排定时任务，因为没有人会收到结果。请在聊天或 API 对话中安排。
schedule-refused-unknown = 这里没有这个定时任务。发送 /schedules 可以查看。
schedule-refused-not-allowed = 这个定时任务的主人无权运行它。
schedule-refused-unconfirmed = 这个定时任务还没有开始。
schedule-refused-ended = 这个定时任务已经没有下一次了。
schedule-refused-running = 这个定时任务还在运行。
schedule-refused-not-running = 这个定时任务没有在运行。

button-run = 立即运行
button-stop = 停止本次运行
button-repeat = 定期重复
button-repeat-daily = 每天
button-repeat-weekdays = 每个工作日
button-repeat-weekly = 每周

## In a scheduled run, each takes the place of the message whose key follows `scheduled-`.
scheduled-failure-llm-timeout = 模型响应超时。发送 /schedules run { $number } 可以重试。
scheduled-failure-llm-error = 模型服务出错了。发送 /schedules run { $number } 可以重试。
scheduled-failure-llm-unreachable = 连不上模型服务器。如果一直如此，请管理员运行“goalpost doctor”检查 base_url。发送 /schedules run { $number } 可以重试。
scheduled-failure-llm-unknown-model = 模型服务不认识这个模型，请管理员检查模型名称。
scheduled-failure-max-iterations-exceeded = 智能体用完了本轮的步数但还没完成。请把任务拆小一些，或安排为目标。
scheduled-failure-broken-tool-call = 模型多次生成了无法解析的工具调用，均未执行。发送 /schedules run { $number } 可以重试。
scheduled-failure-gateway-unreachable = 连不上智能体服务器，任务没有开始。发送 /schedules run { $number } 可以重试。
scheduled-failure-gateway-busy = 智能体还在执行这个定时任务的另一次运行，本次没有开始。发送 /schedules run { $number } 可以重试。
scheduled-failure-gateway-refused = 智能体服务器没有接受这个请求。发送 /schedules run { $number } 可以重试。
scheduled-failure-run-failed = 智能体运行失败。发送 /schedules run { $number } 可以重试。
scheduled-failure-agent-login = 编程智能体没有登录，或者密钥、额度被拒绝。请管理员在 goalpost 所在的机器上登录。发送 /schedules run { $number } 可以重试。
scheduled-failure-agent-session-lost = 编程智能体没能载入这个定时任务的会话，因此没有执行。发送 /schedules run { $number } 可以重试。
scheduled-failure-agent-elsewhere = 这个定时任务的文件夹和记录在另一台主机上，而它没有接手，因此没有执行。发送 /schedules run { $number } 可以重试。
scheduled-notice-truncated = 回答达到了模型的长度上限，到此为止。
scheduled-model-denied = 你没有使用它的模型的权限。定时任务沿用创建时的设置，请用 /schedules delete { $number } 删除后重新安排。
scheduled-gateway-denied = 你无权使用它的网关。定时任务沿用创建时的设置，请用 /schedules delete { $number } 删除后重新安排。
scheduled-gateway-gone = 它的网关 { $name } 已不在设置中。定时任务沿用创建时的设置，请用 /schedules delete { $number } 删除后重新安排。
scheduled-project-gone = 它的项目 { $name } 已不在设置中。定时任务沿用创建时的设置，请用 /schedules delete { $number } 删除后重新安排。
scheduled-project-denied = { $person } 无权在它的项目 { $name } 中工作，因此没有执行。
scheduled-project-in-use = { $person } 正在使用这个项目的文件夹，一空出来我就开始。发送 /schedules stop { $number } 可以放弃。
scheduled-project-held-for-approval = { $person } 占用着这个项目的文件夹，正在等待审批。审批结束或过期后我就开始。发送 /schedules stop { $number } 可以放弃。
scheduled-stopped-goal = 已停止，目标已暂停。
scheduled-undelivered-goal-paused = 这个目标所在的话题已被关闭或删除，所以我暂停了它。请重新打开话题，或在这里重新安排。
scheduled-goal-not-started = 目标已保存，但任务没有开始。发送 /schedules run { $number } 可以重试。
scheduled-goal-cleared-elsewhere = ⏸ 目标已在智能体服务器上被清除或替换，所以我不再继续。发送 /schedules run { $number } 可以重新开始。
scheduled-goal-ended-needs-reason = 哪里不对？告诉我，我接着做。
scheduled-goal-ended-check-barred = ⛔ 目标已暂停，因为有检查命令无法运行：shell 或项目已不可用，或设置它的人不再是管理员。定时任务沿用创建时的设置，请用 /schedules delete { $number } 删除后重新安排。
scheduled-goal-ended-paused = ⏸ 目标已暂停。选择“继续”可以接着做，下次运行会重新开始。
scheduled-goal-ended-blocked = ⛔ 目标没有达成：遇到了阻碍。解决后请选择“继续”。
scheduled-goal-ended-out-of-budget = ⌛ 目标没有达成，预算已用完。选择“继续”可以重置预算。
scheduled-goal-ended-no-progress = 🔁 目标没有达成，最近几轮没有进展，所以停下了。选择“继续”可以再试。
scheduled-goal-ended-unjudged = ❔ 没能得到有效的核验结果，所以目标先暂停，不算达成。选择“继续”可以再试。
scheduled-goal-ended-run-failed = ⏸ 运行出错，目标已暂停。选择“继续”可以重试。
scheduled-goal-ended-approval-expired = ⏸ 审批已过期，目标已暂停。选择“继续”会再次请求审批。
