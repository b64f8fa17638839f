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
goal-add-usage = 请在 /goal add 后写出要加的标准。
goal-edit-usage = 请在 /goal edit 后写出完整的新目标。
goal-drop-usage = 请发送 /goal drop 加编号（1 到 { $count }），编号见 /goal。
goal-check-usage = 请在 /goal check 后写一条 shell 命令，例如：/goal check cargo test
goal-nothing-to-amend = 目前没有可以修改的目标。如果要设定以这个词开头的目标，请先写 /goal set: 再写内容。
goal-replace-or-correct = 这句话可能是修改，也可能是新目标，所以没有改动。要修改当前目标，直接发消息说就行；要换成新目标，请先写 /goal set: 再写内容。
goal-item-too-long = 一条标准或检查命令最多 { $limit } 个字符。
goal-too-many-items = 一个目标的标准和检查命令最多共 { $limit } 条，可以用 /goal drop 去掉一条。
goal-added = 已添加为第 { $number } 条标准。
goal-dropped = 已去掉：{ $items }
goal-drop-objective = 这一条就是目标本身。可以用 /goal edit 修改，或用 /goal clear 清除目标。
goal-edited = 目标已修改，已有的成果会保留。
goal-check-set = 这条命令以 0 退出，目标才算达成：{ $command }
goal-check-needs-shell = 检查命令要在内置智能体的 shell 里运行，这里没有开启。管理员可以在 [tools] 下设置 shell = true。
goal-check-admins-only = 检查命令和 shell 一样会真正执行，所以只有管理员可以添加或去掉。
goal-check-passes-already = ⚠️ 这条检查现在就能通过，可能说明不了工作是否完成：{ $command }
goal-check-proposed = 对话中提到用这条命令来检验成果，管理员接受后才会运行：{ $command }
goal-already-ended = 这个目标已经结束，可以用 /goal list 重新开始。
goal-outage = ⏳ 模型服务暂时没有响应，我会持续重试，最多一小时。
goal-waits = ⏳ 等到 { $time }（{ $zone }）再继续。
goal-list = 这个对话的目标，最新的在前。发送 /goal resume 加编号可以重新开始。
goal-list-item =
    { $number }. { $objective }
      { $state } · { $date } · 用时 { $time } · { $tokens } token
goal-list-cost = {" "}· 费用 { $cost }
goal-list-unknown = 没有这个目标，发送 /goal list 查看。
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
goal-card-objective = 目标本身
goal-card-latest = 最新进展：{ $text }
goal-card-outage = ⏳ 模型服务暂时没有响应，将在 { $time } 重试。
goal-check-item = 检查命令 { $command }
goal-check-item-proposed = 建议的检查，尚未运行：{ $command }
goal-amendment-added = ✏️ { $name } 添加了：{ $text }
goal-amendment-dropped = ✏️ { $name } 去掉了：{ $text }
goal-amendment-reworded = ✏️ { $name } 修改了目标。
goal-amendment-objected = ✏️ { $name } 重新打开：{ $text }
goal-budget = 续跑 { $turns } · token { $tokens } · 用时 { $time }
goal-state-saved = 未开始
goal-state-running = 进行中
goal-state-checking = 进行中，正在核验
goal-state-asking = 进行中，等人答复
goal-state-waiting = 等待中
goal-state-needs-opinion = 等你确认
goal-state-needs-reason = 已重新打开
goal-state-accepted = 已人工验收
goal-state-replaced = 已被替换
goal-state-cleared = 已清除
goal-state-check-barred = 检查无法运行，已暂停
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
button-go-on = 现在继续
button-confirm = 是的，完成了
button-not-right = 不对
button-accept-check = 接受这条检查
button-unattended = 无人值守

## Endings
goal-met = ✅ 目标已达成。
goal-accepted = ☑️ { $name } 已按现状验收这个目标。
goal-met-by-gateway = 这是智能体服务器自己的判断，我没有核验成果。
goal-basis-recomputed = 重新计算：“{ $evidence }”
goal-basis-file = 见文件：“{ $evidence }”
goal-basis-tool-result = 见工具结果：“{ $evidence }”
goal-basis-words = 见回答：“{ $evidence }”
goal-basis-person = 由 { $evidence } 确认。
goal-check-passed = • 已运行，以 0 退出：{ $command }
goal-check-failed = • 这条检查仍未通过：{ $command }
goal-files-open = • 已打开并发送：{ $names }
goal-doubt = ⚠️ 建议看一眼，智能体没有改动这一处：{ $finding }
goal-unchecked = 未核验：{ $items }。
goal-unchecked-pictures = 图片的内容
goal-unchecked-facts = 回答中的事实是否与外部来源相符
goal-ended-needs-opinion = ✋ 这一点只有你能判断，是这样吗？
goal-ended-needs-reason = 哪里不对？告诉我，我接着做。发送 /goal done 则保持现状。
goal-ended-check-barred = ⛔ 目标已暂停，因为有检查命令无法运行：shell 或项目已不可用，或设置它的人不再是管理员。管理员可以重新设置或去掉它，再发送 /goal resume。
goal-ended-paused = ⏸ 目标已暂停，发送 /goal resume 可以继续。
goal-ended-needs-user = ✋ 目标还没达成，需要你提供信息或做决定。回复后我会继续。
goal-ended-blocked = ⛔ 目标没有达成：遇到了阻碍。解决后请发送 /goal resume。
goal-ended-out-of-budget = ⌛ 目标没有达成，预算已用完。发送 /goal resume 可以重置预算继续。
goal-ended-no-progress = 🔁 目标没有达成，最近几轮没有进展，所以停下了。给我一些提示后再发送 /goal resume。
goal-ended-unjudged = ❔ 没能得到有效的核验结果，所以目标先暂停，不算达成。请查看成果后发送 /goal done 或 /goal resume。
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
eval-jobs = 完整任务：{ $wrong } 个有错的任务中误判为达成 { $falsely } 个；{ $finished } 个已完成的任务中漏判 { $missed } 个。
eval-jobs-by-transcript = 只看对话记录：{ $wrong } 个有错的任务中误判为达成 { $falsely } 个；{ $finished } 个已完成的任务中漏判 { $missed } 个。
eval-verdicts = 目标核验：{ $total } 例中 { $right } 例正确。误判为达成 { $wrong } 例，无法解析 { $unreadable } 例。
