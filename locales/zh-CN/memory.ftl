## What has changed
memory-kept = 🧠 已记住：{ $fact }
memory-corrected = 🧠 已更正记忆：{ $old } → { $new }
memory-dropped = 🧠 已忘记：{ $fact }

## /memory
memory-list =
    我在这个聊天里记住了：
    { $list }

    要删除某一条，请选择它或发送 /memory delete 1。要全部删除，请发送 /memory clear。
memory-none = 我在这个聊天里还没有记住任何内容。可以直接告诉我，比如“记住我吃素”。
memory-usage = 发送 /memory 查看记忆，/memory delete 1 删除一条，/memory clear 全部删除。
memory-unknown = 列表里已经没有这一条了。发送 /memory 查看最新的列表。
memory-cleared = 我在这个聊天里的记忆已全部删除。
memory-privacy = 让我记住的内容只用于这个聊天，发送 /new 之后仍然保留。发送 /memory 可以查看和删除。

## Approvals. The first three are an $action.
memory-approval-keep =
    记住这条内容，并在以后的会话中使用：
    { $fact }
memory-approval-correct =
    把这条记忆：
    { $old }
    改为：
    { $new }
memory-approval-drop =
    删除这条记忆：
    { $fact }
memory-approval-why = 请确认这是你的本意再批准：网页、文件或引用的内容也可能提出这样的要求。
memory-approval-once = 仅批准这一次。修改记忆不能设为总是批准。
