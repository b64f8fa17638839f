failure-agent-not-started = 编程智能体没能启动，因此没有执行。管理员可以用“goalpost doctor”查看原因。
failure-agent-login = 编程智能体没有登录，或者密钥、额度被拒绝。请管理员在 goalpost 所在的机器上登录，然后用 /retry 重试。
failure-agent-cut-off = 编程智能体中途被打断，可能已经做了一部分。我没有重发请求，下一轮会把这件事告诉它。
failure-agent-session-lost = 编程智能体没能载入这个会话，因此没有执行。可以用 /retry 重试，或用 /new 重新开始。
failure-agent-elsewhere = 这个会话的文件夹和记录在另一台主机上，而它没有接手，因此没有执行。等那台主机恢复后用 /retry 重试，或用 /new 重新开始。
failure-agent-refused = 编程智能体的模型拒绝了这个请求。
notice-session-replaced = 编程智能体没法沿用原来的会话，所以新开了一个，最近的消息已经转告给它。
approval-patch =
    做这个修改：
    { $patch }
approval-other-patch =
    做这个修改（文件在它的文件夹之外，或者可能触发程序运行）：
    { $patch }
gateway-modes =
    它的模式如下，管理员可以用同样的方法切换。有些模式下它不经询问就会动手：
    { $list }
mode-chosen = 在管理员的任务中，智能体现在使用 { $name } 模式。/model default 可以恢复。
mode-admins-only = 只有管理员可以选择智能体的模式。
status-mode = 模式：{ $name }
privacy-coding-agent = 机器人本机上的编程智能体会把这些内容发给它自己的服务商，并另存一份记录。
goal-changes =
    改动的文件：{ $count } 个
    { $files }
goal-changes-unattached = 差异太大，没有附上。
cli-doctor-agent-answers = { $name } 能正常回答。
cli-doctor-agent-unasking = 无法判断它在写文件或运行命令之前是否会询问。如果它有会询问的模式，请在 { $table } 中用 mode 指定。
cli-init-ask-agent = 由谁来干活
cli-init-own-agent = goalpost 自带的智能体，模型由你选择
cli-init-coding-agent = { $label }，使用它自己的登录
cli-init-agent-missing = 要使用 { $label }，PATH 上需要有 { $command }：npm install -g { $package }
cli-help-init-agent = 用一个编程智能体代替 goalpost 自带的智能体
