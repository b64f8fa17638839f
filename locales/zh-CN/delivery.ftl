## What delivery adds to a chat

# At most 47 characters, and none that is markup.
delivery-possible-repeat = （这条消息可能重复。）
delivery-using-tool = 正在使用 { $tool }…
delivery-rest-in-file = 回答还没有结束，完整内容见下面的文件。
delivery-rest-cut = 回答还没有结束，但内容太多，即使作为文件也无法发送。可以让我缩短一些，或分几次发送。
delivery-file-too-large = 无法发送 { $name }：文件有 { $size } MB，而这里最多只能发送 { $limit } MB。可以让我把它拆分或压缩一下。
delivery-file-refused = 文件 { $name } 没能发出去。可以让我再发一次，或者直接用文字给出内容。

## goalpost audit

audit-empty = 还没有审计记录。如需记录，请在配置文件的 [audit] 下设置 enabled = true。
audit-unknown-thread = 没有以“{ $thread }”开头且有审计记录的对话。可用 `goalpost audit list` 查看有记录的对话。
audit-ambiguous-thread = 有多个对话以“{ $thread }”开头。请给出更完整的 ID，可用 `goalpost audit list` 查看。
audit-delegations = 共委派 { $total } 次，其中 { $failed } 次失败，{ $invalid } 次输入或输出不合规。
audit-cannot-write = 无法导出到 { $dir }。请指定一个有写入权限的文件夹
audit-exported = 已向 { $dir } 写入 { $count } 个文件。
audit-altered = { $thread }：第 { $seq } 条记录被改动过。
audit-removed = { $thread }：第 { $seq } 条记录已被删除。
audit-unaccounted = { $thread }：第 { $seq } 条记录不在链头的范围内，可能是后来添加的，也可能是链头被改动过。
audit-broken = { $chains } 条审计链中有 { $broken } 条已损坏。请与之前的导出文件或备份核对。
audit-intact = 所有审计链均完好：共 { $chains } 条链，{ $records } 条记录。
