# The page looks these up by name, so they take no arguments.

## The frame
console-other-language = 中文
console-theme = Switch between light and dark
console-sign-in-title = Sign in to the console
console-sign-in-help = Use the token under [server] in the settings. If none is set, it is in the file api-token, in goalpost's home folder.
console-token = API token
console-sign-in = Sign in
console-sign-out = Sign out
console-wrong-token = That is not this server's token. Check it and try again.
console-unreachable = The server does not answer. Check that goalpost is running.
console-just-now = just now
console-back = Back to the list

## Overview
console-overview = Overview
console-agent = Agent
console-queued-turns = Turns in the queue
console-owed-replies = Replies on their way
console-decisions = Waiting for you
console-parked-replies = Replies parked
console-channels = Channels
console-channels-none = No chat platform is set up. Run goalpost init to add one.
console-listening = Listening
console-standing-by = Standing by
console-deaf = Hears nothing
console-last-heard = Last heard
console-never-heard = Not heard from since this server started
console-approvals = Approvals
console-approvals-none = No tool is waiting for approval.
console-needs-approval = Needs approval
console-expires = Expires
console-approve = Approve
console-reject = Reject
console-pairings = Pairing requests
console-pairings-none = Nobody is asking to be let in.
console-let-in = Let in
console-deny = Deny
console-parked = Parked replies
console-parked-none = No reply is stuck.
console-retry = Retry

## Conversations
console-conversations = Conversations
console-conversations-none = Nobody has talked to the bot yet.
console-conversations-choose = Choose a conversation, or start a new chat.
console-new-chat = New chat
console-untitled = New conversation
console-more = Show more
console-earlier = Show earlier messages
console-running = Running
console-waiting = Waiting
console-messages-none = Nothing has been said in this thread yet.
console-tool-call = Called
console-tool-result = Result
console-continued = Went on with the goal
console-read-only = This conversation can only be read here.
console-message = Message, or /help
console-send = Send

## Goals
console-goal = Goal
console-goal-saved = Goal saved
console-goal-running = In progress
console-goal-met = Goal met
console-goal-paused = Paused
console-goal-needs-user = Needs an answer
console-goal-blocked = Blocked
console-goal-out-of-budget = Out of budget
console-goal-no-progress = No progress
console-goal-waiting = Waiting
console-goal-check-barred = A check cannot run
console-goal-unjudged = Could not be checked
console-goal-run-failed = Run failed
console-goal-approval-expired = Approval expired
console-criterion-met = Met
console-criterion-open = Not met yet
console-continuations = Continuations
console-pause = Pause
console-resume = Resume
console-clear = Clear

## Audit
console-audit = Audit
console-audit-choose = Choose a thread to see its timeline.
console-audit-none = Nothing has been recorded.
console-audit-off = Audit is off. Set enabled = true under [audit] in the settings to turn it on.
console-audit-access = Access decisions
console-timeline = Timeline
console-full-record = Full record
console-failed = Failed
console-event-user-turn = Message
console-event-user-response = Response
console-event-tool-call = Tool call
console-event-subagent-delegation = Delegation
console-event-goal-change = Goal
console-event-access-decision = Access
console-event-thread-forgotten = Records deleted
