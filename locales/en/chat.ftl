## Access and limits
not-allowed = You are not allowed to use this bot. Ask its owner to let you in.
admins-only = Only an admin can do that.
not-yours = Only an admin, or the person who started this, can do that.
pair-code = This bot is private. Give its owner this pairing code, which lasts an hour: { $code }
pair-request = { $name } ({ $id }) asks to use the bot. Pairing code: { $code }
pair-welcome = You have been let in. Send me a message to begin.
pair-admin = You are now this bot's admin. Send me a message to begin.
pair-approved = { $name } may now use the bot.
pair-denied = { $name } was turned away.
pair-unknown = That pairing code is unknown, used or expired.
button-let-in = Let in
button-turn-away = Turn away
too-fast = That is more than { $limit } messages in a minute. I skipped this one, and will skip others until the minute is over.
too-long = That is longer than { $limit } characters, so I did not take it. Shorten it, or send it as a file.
queue-full = { $limit } messages are already waiting here, so I did not take this one. Send it again after the next answer.
skipped = { $name }, I skipped more of your messages for the same reason: { $count }. Please send again what still matters.
access-ended = { $name } may no longer use this bot, so their work here has stopped and their waiting messages are dropped.
unreadable = Something that I had stored for this chat could not be read, so I set it aside and told the operator. /status shows how things stand. If you were waiting for something, please ask again; if that fails, send /new.
unreadable-warning = A stored record of the chat { $conversation } cannot be read. Other chats are not affected. The operator's log has the details.
spending-warning = Token warning for { $scope }: { $used } of today's { $limit } are used.

## Messages and files
unsupported-message = I can read text, images, documents and voice notes, but not this kind of message.
empty-message = That message was empty. What can I do for you?
too-many-files = Only the first { $limit } files were taken.
file-too-large = { $name } is too large for me. The limit is { $megabytes } MB.
file-no-room = I have no room to store { $name }. Send fewer or smaller files, or free some space with /forget.
file-failed = I could not download { $name }. Please send it again.
voice-off = Voice notes are not set up on this bot. Please type your message.
voice-failed = I could not make out that voice note. Please try again, or type it.

## Runs
answer-empty = The agent finished without writing anything.
run-cancelled = The run was cancelled before it finished.
run-unknown = The agent's server has not answered, so the task may still be running. I will keep checking, and post the result here.
run-abandoned = I could not find out how the task ended, and have stopped checking. It may still be running on the agent's server.
thread-lost = The agent's server no longer has this conversation, so the earlier context is gone. I am going on in a new thread.
notice-no-images = This model cannot see images, so it answered without them.
notice-history-dropped = The conversation was too long and could not be summarised, so its oldest turns were dropped.
notice-fallback = The usual model was unavailable, so the fallback model answered.
notice-truncated = The answer reached the model's length limit. Say "continue" for the rest.
notice-file-lost = A file could not be passed between this chat and the agent.
notice-files-left-out = Too many files were named to send them all, so I am leaving out { $count }. Ask for any that you miss.
notice-answered-with-error = The agent's server marked this run as failed, so the answer may be incomplete.
failure-llm-timeout = The model took too long to answer. Use /retry to try again.
failure-llm-error = The model's provider reported an error. Use /retry to try again.
failure-llm-unreachable = I cannot reach the model's server. Use /retry in a moment; if it lasts, the operator should check base_url with "goalpost doctor".
failure-llm-auth = The model's provider rejected our key, or the account has no credit. The operator should check api_key.
failure-llm-unknown-model = The provider does not know this model. Pick another with /model, or have the operator check its name.
failure-max-iterations-exceeded = The agent used all the steps of one turn without finishing. Say "continue" to have it go on.
recursion-limit = The limit is the gateway's recursion_limit in the settings, now { $limit }.
failure-broken-tool-call = The model kept writing tool calls that could not be read, so none of them ran. Use /retry, or ask for a smaller piece.
failure-budget-exceeded = Today's token limit is used up. It starts again at 00:00 UTC.
failure-gateway-unreachable = I cannot reach the agent's server, so nothing was started. Use /retry in a moment.
failure-gateway-denied = The agent's server denied the request, so nothing was started. The operator should check the gateway's token.
failure-gateway-busy = The agent is busy with another run in this thread, so nothing was started. Use /retry when it is done, or /new.
failure-gateway-refused = The agent's server would not take this request. Check /model, or start afresh with /new.
failure-run-failed = The agent's run failed. Use /retry to try again.
failure-internal = Something went wrong on my side, and I had to set this message aside. Your other messages are not affected.
model-denied = You are not allowed to use this model. Pick another with /model.
gateway-denied = You are not allowed to use this gateway. Pick another with /gateway.
gateway-gone = This thread's gateway, { $name }, is no longer set up. Pick another with /gateway.

## Approvals and questions
approval-request =
    🔐 The agent wants to { $action }

    Send /approve or /reject, or choose below.
# Each of the next eight is an $action.
approval-shell =
    run this command in the shell:
    { $command }
approval-fetch =
    fetch this address:
    { $address }
approval-search =
    search the web for:
    { $query }
approval-code =
    run this code:
    { $code }
approval-write =
    write this file:
    { $path }
    with this content:
    { $content }
approval-edit =
    edit this file:
    { $path }
    with this change:
    { $change }
approval-tool =
    use { $tool }:
    { $arguments }
approval-bare-tool = use { $tool }, with no arguments.
approval-and = And to { $action }
approval-writes =
    It writes these files:
    { $files }
approval-other-arguments =
    Other arguments:
    { $arguments }
approval-site = /approve site allows every fetch from { $site } in this thread.
approval-no-site = Only the built-in agent's fetch of a web address can be allowed for its site. The request is still waiting: send /approve or /reject.
approval-waiting = The next step needs a decision.
approval-call = 🔐 The agent wants to { $action }
approval-files-changed = ⚠️ Someone else's turn may have changed this thread's files while that request waited, so it did not run. Check the files that it uses before you approve it again.
approval-steered = This run also follows the words of: { $names }
approval-relayed = Only an admin can approve this, so I have asked the admins.
approval-for-admins = { $name } ({ $user }) needs an admin's decision. Request { $id }
approval-no-admin = { $tool } needs an admin's approval, and no admin can be reached, so I rejected it. An admin can be reached once they have sent me a private message.
approval-hurried = Others are waiting behind that request, so it expires in { $minutes } minutes.
approval-once-only = Approved this once. { $name } could not approve this tool, so I will ask again next time.
approval-which = Several requests are waiting. Press a button, or put one of these after the command: { $ids }
approval-approved = ✅ { $name } approved the request to { $action }
approval-rejected = 🚫 { $name } rejected the request to { $action }
approval-lapsed = ⌛ Nobody decided in time on the request to { $action }
approval-expired = The approval request expired, so the tool did not run.
approval-none = Nothing is waiting for approval.
approval-closed = That request has already been decided, or has expired.
pause-reference = Reference: { $reference }
approval-admins-only = Only an admin can decide on this tool. The request is still waiting.
approval-not-yours = Only { $name } or an admin can decide on this. The request is still waiting.
held-for-approval = I am holding new messages until the pending request is decided. Send /approve or /reject.
button-approve = Approve
button-reject = Reject
button-allow-site = Always allow { $site }
button-always-approve = Always approve
button-always-reject = Always reject
question-closed = That question is no longer open.
question-chosen = { $name } chose: { $option }

## Groups
greeting =
    Hello! I answer questions, and work on a goal until it is done. { $how }
    I keep what members say to each other only after an admin's /listen on. /help lists the commands.
greeting-not-open = For now I answer only those whom my owner has let in. To let in everyone here, my owner adds { $id } to groups under [channels.{ $channel }] in the settings, and runs "goalpost reload".
question-answered = { $name } has answered the question for { $asker }.
