## What delivery adds to a chat

# At most 47 characters, and none that is markup.
delivery-possible-repeat = （这条消息可能重复。）
delivery-using-tool = 正在使用 { $tool }…
delivery-no-buttons = 这里没有按钮。
delivery-send-number = 回复序号即可选择。
delivery-mention-number = @ 我并回复序号即可选择。
delivery-no-card = 随时发送 /goal 查看进展。
delivery-links-defused = （这里不允许发链接，请把 [.] 看作英文句点。）
delivery-rest-in-file = 回答还没有结束，完整内容见下面的文件。
delivery-rest-cut = 回答还没有结束，但内容太多，即使作为文件也无法发送。可以让我缩短一些，或分几次发送。
delivery-file-too-large = 无法发送 { $name }：文件有 { $size } MB，而这里最多只能发送 { $limit } MB。可以让我把它拆分或压缩一下。
delivery-file-refused = 文件 { $name } 没能发出去。可以让我再发一次，或者直接用文字给出内容。

## Replies that cannot be delivered

# No character that is markup.
delivery-topic-gone = 这条消息原本要发到的话题已被关闭或删除，所以改发到这里。
undelivered-goal-paused = 你的目标所在的话题已被关闭或删除，所以我暂停了它。话题重新打开后，可在那里发送 /goal resume；也可以在这里重新设定目标。
undelivered-filtered = 我的回复（或其中一部分）被这里的内容过滤拦下了，常见原因是含有链接。可以让我换个说法，或者去掉链接。
undelivered-here = 我有一条回复没能完整送达这里，请再问一次。
undelivered-in-group = 我没能在群里回答你：那个群不接收我的消息。请让群管理员允许我发言，或者直接在这里问我。
undelivered-warning = 发往聊天 { $conversation } 的回复无法送达，我也没能通知其中的任何人，可能是我被屏蔽或移出了。`goalpost outbox` 会列出这些回复及原因，也可以重新发送。

## goalpost audit

audit-empty = 还没有审计记录。如需记录，请在配置文件的 [audit] 下设置 enabled = true。
audit-unknown-thread = 没有以“{ $thread }”开头且有审计记录的会话。可用 `goalpost audit list` 查看有记录的会话。
audit-ambiguous-thread = 有多个会话以“{ $thread }”开头。请给出更完整的 ID，可用 `goalpost audit list` 查看。
audit-delegations = 共委派 { $total } 次，其中 { $failed } 次失败，{ $invalid } 次输入或输出不合规。
audit-cannot-write = 无法导出到 { $dir }。请指定一个有写入权限的文件夹
audit-exported = 已向 { $dir } 写入 { $count } 个文件。
audit-altered = { $thread }：第 { $seq } 条记录被改动过。
audit-removed = { $thread }：第 { $seq } 条记录已被删除。
audit-unaccounted = { $thread }：第 { $seq } 条记录不在链头的范围内，可能是后来添加的，也可能是链头被改动过。
audit-broken = { $chains } 条审计链中有 { $broken } 条已损坏。请与之前的导出文件或备份核对。
audit-intact = 所有审计链均完好：共 { $chains } 条链，{ $records } 条记录。
