# The page looks these up by name, so they take no arguments.

## The frame
console-other-language = English
console-theme = 切换浅色或深色
console-sign-in-title = 登录控制台
console-sign-in-help = 请输入配置文件中 [server] 下的 token。如果没有配置，令牌保存在 goalpost 主目录的 api-token 文件里。
console-token = API 令牌
console-sign-in = 登录
console-sign-out = 退出
console-wrong-token = 令牌不正确，请核对后重试。
console-unreachable = 连不上服务器，请确认 goalpost 正在运行。
console-just-now = 刚刚
console-back = 返回列表

## Overview
console-overview = 概览
console-agent = 智能体
console-queued-turns = 排队中的回合
console-owed-replies = 待发送的回复
console-decisions = 等你处理
console-parked-replies = 已搁置的回复
console-channels = 渠道
console-channels-none = 还没有接入聊天平台。运行 goalpost init 即可添加。
console-listening = 接收正常
console-standing-by = 待命中
console-deaf = 收不到消息
console-last-heard = 上次连通
console-never-heard = 本次启动后尚未连通
console-approvals = 审批
console-approvals-none = 没有等待批准的工具调用。
console-needs-approval = 等待批准
console-expires = 过期时间
console-approve = 批准
console-reject = 拒绝
console-pairings = 配对申请
console-pairings-none = 没有人申请使用。
console-let-in = 同意
console-deny = 拒绝
console-parked = 搁置的回复
console-parked-none = 没有发不出去的回复。
console-retry = 重试

## Conversations
console-conversations = 对话
console-conversations-none = 还没有人和机器人聊过。
console-conversations-choose = 选择一个对话，或者新建一个。
console-new-chat = 新建对话
console-untitled = 新对话
console-more = 显示更多
console-earlier = 显示更早的消息
console-running = 运行中
console-waiting = 等待回应
console-messages-none = 这个话题里还没有消息。
console-tool-call = 调用工具
console-tool-result = 结果
console-continued = 继续执行目标
console-read-only = 这个对话在这里只能查看。
console-message = 输入消息，或 /help
console-send = 发送

## Goals
console-goal = 目标
console-goal-saved = 目标已保存
console-goal-running = 进行中
console-goal-met = 已达成
console-goal-paused = 已暂停
console-goal-needs-user = 等待答复
console-goal-blocked = 受阻
console-goal-out-of-budget = 预算已用完
console-goal-no-progress = 没有进展
console-goal-waiting = 等待中
console-goal-check-barred = 检查无法运行
console-goal-unjudged = 无法评判
console-goal-run-failed = 运行失败
console-goal-approval-expired = 审批已过期
console-criterion-met = 已满足
console-criterion-open = 尚未满足
console-continuations = 续跑次数
console-pause = 暂停
console-resume = 继续
console-clear = 清除

## Audit
console-audit = 审计
console-audit-choose = 选择一个话题，查看它的时间线。
console-audit-none = 还没有记录。
console-audit-off = 审计未开启。在配置文件的 [audit] 下设置 enabled = true 即可开启。
console-audit-access = 访问决定
console-timeline = 时间线
console-full-record = 完整记录
console-failed = 失败
console-event-user-turn = 消息
console-event-user-response = 回应
console-event-tool-call = 工具调用
console-event-subagent-delegation = 委派
console-event-goal-change = 目标变更
console-event-access-decision = 访问决定
console-event-thread-forgotten = 记录已删除
