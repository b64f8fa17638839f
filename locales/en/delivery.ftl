## What delivery adds to a chat

# At most 47 characters, and none that is markup.
delivery-possible-repeat = (This may be a repeat.)
delivery-using-tool = Using { $tool }…
delivery-no-buttons = There are no buttons here.
delivery-send-number = To choose, send the number.
delivery-mention-number = To choose, mention me with the number.
delivery-no-card = Send /goal at any time to see how it stands.
delivery-links-defused = (Links are not allowed here. Read [.] as a dot.)
delivery-rest-in-file = The answer goes on. All of it is in the file below.
delivery-rest-cut = The answer goes on, but it is too large for this chat, even as a file. Ask me for a shorter one, or for one part at a time.
delivery-file-too-large = I can't send { $name }: it is { $size } MB, and this chat takes { $limit } MB at most. Ask me to split it or make it smaller.
delivery-file-refused = I couldn't send the file { $name }. Ask me for it again, or for its content as text.

## Replies that cannot be delivered

# No character that is markup.
delivery-topic-gone = This was for a topic that has been closed or deleted, so it comes here.
undelivered-goal-paused = I paused your goal, because its topic has been closed or deleted. If the topic is reopened, send /goal resume there. Otherwise, set the goal again here.
undelivered-filtered = A content filter here blocked my reply, or a part of it. A link is often the cause. Ask me to say it another way, or without links.
undelivered-here = One of my replies could not be delivered here, or not all of it. Please ask again.
undelivered-in-group = I could not answer you in a group: it does not take my messages. Ask one of its admins to let me post there, or ask me here.
undelivered-warning = Replies to the chat { $conversation } cannot be delivered, and I could not tell anyone in it. I may have been blocked or removed there. `goalpost outbox` lists them with the reason, and can send them again.

## goalpost audit

audit-empty = There are no audit records. To keep them, set enabled = true under [audit] in the settings.
audit-unknown-thread = No thread beginning with "{ $thread }" has audit records. `goalpost audit list` shows those that do.
audit-ambiguous-thread = Several threads begin with "{ $thread }". Give more of the id; `goalpost audit list` shows them.
audit-delegations = Delegations: { $total }. Failed: { $failed }. With an invalid input or output: { $invalid }.
audit-cannot-write = Cannot write the export to { $dir }. Name a folder that you may write to
audit-exported = Files written to { $dir }: { $count }.
audit-altered = { $thread }: record { $seq } was altered.
audit-removed = { $thread }: record { $seq } was removed.
audit-unaccounted = { $thread }: record { $seq } lies beyond the chain's head. It was added, or the head was changed.
audit-broken = Broken chains: { $broken } of { $chains }. Compare them with an earlier export or a backup.
audit-intact = Every chain is intact. Chains: { $chains }. Records: { $records }.
