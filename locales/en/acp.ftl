failure-agent-not-started = The coding agent could not be started, so nothing was done. The operator can find out why with "goalpost doctor".
failure-agent-login = The coding agent is not logged in, or its key or credit was refused. The operator should log it in on goalpost's machine. Then use /retry.
failure-agent-cut-off = The coding agent was cut off in mid-turn, and may have done part of the work. I have not sent the request again. It will be told of this with its next turn.
failure-agent-session-lost = The coding agent could not load this thread's session, so nothing was done. /retry tries again, and /new starts afresh.
failure-agent-elsewhere = This thread's folder and session are on another host, which has not taken it up, so nothing was done. Use /retry when that host is back, or /new to start afresh.
failure-agent-refused = The coding agent's model declined this request.
notice-session-replaced = The coding agent could not take its session along, so it began a new one, and was told the latest messages.
approval-patch =
    make this change:
    { $patch }
approval-other-patch =
    make this change, outside its folder or to a file that can run programs:
    { $patch }
gateway-modes =
    Its modes, which an admin picks in the same way. Some make it act without asking:
    { $list }
mode-chosen = The agent now works in its { $name } mode, in admins' runs. /model default goes back.
mode-admins-only = Only an admin can choose the agent's mode.
status-mode = Mode: { $name }
privacy-coding-agent = A coding agent on the bot's machine sends them to its own provider, and keeps its own record of them.
goal-changes =
    Files changed: { $count }
    { $files }
goal-changes-unattached = The diff is too large to attach.
cli-doctor-agent-answers = { $name } answers.
cli-doctor-agent-unasking = I cannot tell whether it asks before it writes or runs anything. If it has a mode that does, name that as mode in { $table }.
cli-init-ask-agent = Who does the work
cli-init-own-agent = goalpost's own agent, on a model that you choose
cli-init-coding-agent = { $label }, with its own login
cli-init-agent-missing = To use { $label }, goalpost needs { $command } on the PATH: npm install -g { $package }
cli-help-init-agent = A coding agent to do the work, in place of goalpost's own
