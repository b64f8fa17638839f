## Saving a goal
goal-saved = 🎯 目标已保存：{ $objective }
goal-moved = 目标已保存在之前的会话中，任务没有开始：{ $objective }
goal-not-started = 目标已保存，但任务没有开始。发送 /goal resume 即可开始。
goal-timeout = 这次耗时比预期久。目标可能仍会保存成功，届时可用 /goal 查看。任务还没有开始。
goal-late = 目标最终保存成功了，随时可以开始：{ $objective }
goal-late-nothing = 目标最终没有保存。请再试一次 /goal from-chat，或用 /goal 直接写出目标。
goal-late-unknown = 仍无法确认目标是否已保存。等智能体服务器恢复后，可用 /goal 查看。
goal-no-thread = 还没有可以参考的对话。先和我说说要做什么，再发送 /goal from-chat。
goal-no-context = 这个会话里没有可以整理成目标的内容。请先描述任务再试。
goal-group-no-context = 我还没有听到这里的讨论。管理员可以发送 /listen on 让我开始记录；你也可以用这条命令回复某条消息，或把相关消息私聊转发给我。
goal-busy = 有任务正在运行，目标没有改动。请等它结束或发送 /stop 后再试。
goal-pending-question = 还有一个问题没有回答，请先回答再试。
goal-pending-approval = 有工具调用在等待审批。请先发送 /approve 或 /reject 再试。
goal-unclear = 没能看出要做什么。可以在 /goal from-chat 后面加一句提示，或在 /goal 后直接写出目标。
goal-changed = 整理目标期间对话有了变化，所以没有保存。请重新发送 /goal from-chat。
goal-model-denied = 你没有权限使用整理目标的模型。可以在 /goal 后直接写出目标，或联系管理员。
goal-synthesis-failed = 目标整理失败，没有保存任何内容。请重试，或在 /goal 后直接写出目标。
goal-no-model = 这个网关自己做不到这一点，需要管理员在 goalpost 的设置里添加模型。
goal-unreachable = 连不上智能体服务器，目标没有保存。请稍后再试。
goal-rejected = 智能体服务器没有接受这个目标，没有保存。请发送 /new 后再试。
goal-usage = 请在 /goal 后写出目标，或发送 /goal from-chat。
goal-too-long = 目标最多 { $limit } 个字符。可以先把细节作为消息发来，再发送 /goal from-chat。
goal-hint-too-long = 提示最多 { $limit } 个字符，细节请先作为消息发来。

## Managing a goal
goal-none = 目前没有目标。先聊聊要做的事，再发送 /goal from-chat。
goal-cleared = 目标已清除。
goal-cleared-elsewhere = ⏸ 目标已在智能体服务器上被清除或替换，所以我不再继续。发送 /goal resume 可以重新设置。
goal-resumed = ▶️ 开始执行目标。
goal-not-running = 目标没有在运行，发送 /goal 查看状态。
goal-already-running = 目标已经在执行中了。
goal-owner-gone = 这个目标属于 { $name }，而此人已不能使用机器人。如要接手，请用 /goal 重新设定。
goal-stale = 这个按钮属于之前的目标，发送 /goal 查看当前目标。
goal-unattended = 这个目标现在无人值守运行：{ $name } 和目标发起人都有权批准的工具不再等待决定。
budget-help = 如需修改，可以这样发送：/goal budget turns 12 tokens 200k time 30m
budget-set = 预算已设置。{ $budget }
budget-over = 超出了管理员允许的上限。{ $ceiling }

## The card
goal-card =
    📌 { $objective }
    状态：{ $state }
goal-card-cleared = 📌 已不再是当前目标：{ $objective }
goal-card-unattended = 无人值守运行。
goal-card-steered = 它还受 { $names } 的话影响，因此除非他们是管理员，仍会请求批准。
goal-budget = 续跑 { $turns } · token { $tokens } · 用时 { $time }
goal-state-saved = 未开始
goal-state-running = 进行中
goal-state-met = 已达成
goal-state-paused = 已暂停
goal-state-needs-user = 等你回复
goal-state-blocked = 受阻
goal-state-out-of-budget = 预算用尽
goal-state-no-progress = 没有进展
goal-state-unjudged = 无法核验
goal-state-run-failed = 出错后暂停
goal-state-approval-expired = 审批过期，已暂停
button-start = 开始
button-cancel = 取消
button-pause = 暂停
button-resume = 继续
button-clear = 清除
button-unattended = 无人值守

## Endings
goal-met = ✅ 目标已达成：{ $objective }
goal-evidence = • { $criterion }（依据：“{ $quote }”）
goal-ended-paused = ⏸ 目标已暂停，发送 /goal resume 可以继续。
goal-ended-needs-user = ✋ 目标还没达成，需要你提供信息或做决定。回复后我会继续。
goal-ended-blocked = ⛔ 目标没有达成：遇到了阻碍。解决后请发送 /goal resume。
goal-ended-out-of-budget = ⌛ 目标没有达成，预算已用完。发送 /goal resume 可以重置预算继续。
goal-ended-no-progress = 🔁 目标没有达成，最近几轮没有进展，所以停下了。给我一些提示后再发送 /goal resume。
goal-ended-unjudged = ❔ 没能得到有效的核验结果，所以目标先暂停，不算达成。请检查回答后发送 /goal resume 或 /goal clear。
goal-ended-run-failed = ⏸ 运行出错，目标已暂停。发送 /goal resume 可以重试。
goal-ended-approval-expired = ⏸ 审批已过期，目标已暂停。可以发送 /goal resume，或改为无人值守。
goal-progress-writing = · 正在撰写目标
goal-progress-checking = · 正在检查成果

## Drafts
draft = 📝 目标草稿，尚未保存：
draft-untrusted = 📝 部分内容来自没有使用权限的人，请确认后再开始：
draft-overtaken = 📝 草稿写好后对话又有了新内容。可以发送 /goal draft 重写，也可以按原样开始：
draft-help = 点击“开始”，或回复这条消息说明要改的地方。
draft-cancelled = 草稿已取消。
draft-gone = 这份草稿已失效，发送 /goal draft 可以重新生成。

## goalpost eval
eval-no-model = 设置里没有名为 { $name } 的模型。
eval-goals = 目标整理：{ $total } 例中 { $right } 例正确。保留事实 { $kept }/{ $facts }，含有不应出现内容的 { $leaks } 例。
eval-language = { $language }：{ $total } 个中对 { $right } 个。
eval-no-cases = 文件里没有对话
eval-not-lines = 请每行写一个 JSON 对象，外面不要套列表，不要加注释，最后一项之后不要加逗号
eval-verdicts = 目标核验：{ $total } 例中 { $right } 例正确。误判为达成 { $wrong } 例，无法解析 { $unreadable } 例。
