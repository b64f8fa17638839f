## Saving a goal
goal-saved = 🎯 Goal saved: { $objective }
goal-moved = The goal was saved in the earlier conversation, and the task did not start: { $objective }
goal-not-started = The goal is saved, but the task did not start. Send /goal resume to start it.
goal-timeout = That is taking longer than expected. The save may still finish, and /goal will show it. Nothing has been started.
goal-late = The goal was saved after all, and is ready to start: { $objective }
goal-late-nothing = In the end no goal was saved. Try /goal from-chat again, or write one with /goal.
goal-late-unknown = I still cannot tell whether a goal was saved. /goal will show it once the agent's server is back.
goal-no-thread = There is nothing to build on yet. Tell me about the task first, then send /goal from-chat.
goal-no-context = This thread holds nothing that I could write a goal from. Describe the task, then try again.
goal-group-no-context = I have not heard any discussion here. An admin can send /listen on so that I keep it. You can also send the command as a reply to a message, or forward the messages to me in private.
goal-busy = A run is under way, so the goal was left as it is. Wait for it or send /stop, then try again.
goal-pending-question = A question is still unanswered. Answer it first, then try again.
goal-pending-approval = A tool call is waiting for approval. Send /approve or /reject first, then try again.
goal-unclear = I could not tell what the task is. Add a hint after /goal from-chat, or write the goal after /goal.
goal-changed = The conversation changed while I was writing the goal, so nothing was saved. Send /goal from-chat again.
goal-model-denied = You are not allowed to use the model that writes goals. Write the goal yourself after /goal, or ask an admin.
goal-synthesis-failed = I could not write the goal, and nothing was saved. Try again, or write it yourself after /goal.
goal-no-model = This gateway cannot do that by itself. The operator must add a model to goalpost's settings.
goal-unreachable = I cannot reach the agent's server, so no goal was saved. Try again in a moment.
goal-rejected = The agent's server would not take the goal, so nothing was saved. Try again after /new.
goal-usage = Write the objective after /goal, or send /goal from-chat.
goal-too-long = An objective can have { $limit } characters at most. Send the details as a message, then /goal from-chat.
goal-hint-too-long = A hint can have { $limit } characters at most. Send the details as a message first.

## Managing a goal
goal-none = There is no goal here. Talk a task over, then send /goal from-chat.
goal-cleared = The goal is cleared.
goal-cleared-elsewhere = ⏸ The goal was cleared or replaced on the agent's server, so I have stopped pursuing it. /goal resume sets it again.
goal-resumed = ▶️ Working on the goal now.
goal-not-running = The goal is not running. /goal shows how it stands.
goal-already-running = I am already working on the goal.
goal-owner-gone = This goal belongs to { $name }, who may no longer use the bot. Set it anew with /goal to take it over.
goal-stale = That button belongs to an earlier goal. /goal shows the current one.
goal-unattended = This goal now runs unattended: the tools that both { $name } and its owner could approve no longer wait for a decision.
goal-add-usage = Write the criterion after /goal add.
goal-edit-usage = Write the whole new objective after /goal edit.
goal-drop-usage = Send /goal drop with a number from 1 to { $count }, as /goal lists them.
goal-check-usage = Write a shell command after /goal check, such as: /goal check cargo test
goal-nothing-to-amend = There is no goal to change. To set one that begins with this word, send /goal set: and then your words.
goal-replace-or-correct = Nothing was changed, since that could be a correction or a new goal. To correct this goal, just write it as a message. To replace it, send /goal set: and then your words.
goal-item-too-long = A criterion or a check can have { $limit } characters at most.
goal-too-many-items = A goal can have { $limit } criteria and checks at most. /goal drop takes one away.
goal-added = Added as criterion { $number }.
goal-dropped = Dropped: { $items }
goal-drop-objective = That is the objective itself. /goal edit changes it, and /goal clear removes the goal.
goal-edited = The objective is changed. The work so far is kept.
goal-check-set = The goal is met only once this exits 0: { $command }
goal-check-needs-shell = A check runs in the built-in agent's shell, which is not available here. The operator can turn it on with shell = true under [tools].
goal-check-admins-only = A check runs as the shell does, so only an admin can set or drop one.
goal-check-passes-already = ⚠️ This check already passes, so it may prove nothing about the work: { $command }
goal-check-proposed = The talk named this command as the test of the work. It is run only if an admin accepts it: { $command }
goal-already-ended = This goal has already ended. /goal list can take it up again.
goal-outage = ⏳ The model's provider is not answering. I will keep trying for up to an hour.
goal-waits = ⏳ Waiting until { $time } ({ $zone }).
goal-list = This conversation's goals, newest first. /goal resume with a number takes one up again.
goal-list-item =
    { $number }. { $objective }
      { $state } · { $date } · { $time } · { $tokens } tokens
goal-list-cost = {" "}· cost { $cost }
goal-list-unknown = There is no such goal. /goal list shows them.
budget-help = To change it, send for example: /goal budget turns 12 tokens 200k time 30m
budget-set = The budget is set. { $budget }
budget-over = That is more than the operator allows. { $ceiling }

## The card
goal-card =
    📌 { $objective }
    Status: { $state }
goal-card-cleared = 📌 No longer the goal: { $objective }
goal-card-unattended = Runs unattended.
goal-card-steered = It also follows the words of { $names }, so it still asks unless they are admins.
goal-card-objective = The objective itself
goal-card-latest = Latest: { $text }
goal-card-outage = ⏳ The model's provider is not answering. The next try is at { $time }.
goal-check-item = The check { $command }
goal-check-item-proposed = Proposed, and not run: { $command }
goal-amendment-added = ✏️ { $name } added: { $text }
goal-amendment-dropped = ✏️ { $name } dropped: { $text }
goal-amendment-reworded = ✏️ { $name } changed the objective.
goal-amendment-objected = ✏️ { $name } reopened it: { $text }
goal-budget = Continuations { $turns } · tokens { $tokens } · time { $time }
goal-state-saved = not started
goal-state-running = working
goal-state-checking = working, and being checked
goal-state-asking = working, and waiting for a person
goal-state-waiting = waiting
goal-state-needs-opinion = waiting for your opinion
goal-state-needs-reason = reopened
goal-state-accepted = accepted by a person
goal-state-replaced = replaced
goal-state-cleared = cleared
goal-state-check-barred = paused, a check cannot run
goal-state-met = met
goal-state-paused = paused
goal-state-needs-user = waiting for you
goal-state-blocked = blocked
goal-state-out-of-budget = out of budget
goal-state-no-progress = no progress
goal-state-unjudged = could not be checked
goal-state-run-failed = paused after a failure
goal-state-approval-expired = paused, an approval expired
button-start = Start
button-cancel = Cancel
button-pause = Pause
button-resume = Resume
button-clear = Clear
button-go-on = Go on now
button-confirm = Yes, it is done
button-not-right = Not right
button-accept-check = Accept the check
button-unattended = Run unattended

## Endings
goal-met = ✅ Goal met.
goal-accepted = ☑️ { $name } accepted the goal as it is.
goal-met-by-gateway = That is the word of the agent's own server. I have not checked the work.
goal-basis-recomputed = Recomputed: “{ $evidence }”
goal-basis-file = Seen in the file: “{ $evidence }”
goal-basis-tool-result = Seen in a tool's result: “{ $evidence }”
goal-basis-words = Read in the answer: “{ $evidence }”
goal-basis-person = Confirmed by { $evidence }.
goal-check-passed = • Ran, and exited 0: { $command }
goal-check-failed = • This check still fails: { $command }
goal-files-open = • Opened and sent: { $names }
goal-doubt = ⚠️ Worth a look, since the agent left it so: { $finding }
goal-unchecked = Not checked: { $items }.
goal-unchecked-pictures = what the pictures show
goal-unchecked-facts = the answer's facts against outside sources
goal-ended-needs-opinion = ✋ Only you can tell this. Is it so?
goal-ended-needs-reason = What is not right? Tell me, and I will go back to work. /goal done leaves it as it is.
goal-ended-check-barred = ⛔ The goal is paused, because a check cannot be run: the shell or the project is gone, or whoever set it is no longer an admin. An admin can set it again or drop it, and then send /goal resume.
goal-ended-paused = ⏸ The goal is paused. /goal resume takes it up again.
goal-ended-needs-user = ✋ The goal is not met yet, and needs something from you. Reply, and I will go on.
goal-ended-blocked = ⛔ The goal is not met: something is blocking it. Once that is dealt with, send /goal resume.
goal-ended-out-of-budget = ⌛ The goal is not met, and its budget is used up. /goal resume gives it a new one.
goal-ended-no-progress = 🔁 The goal is not met, and I stopped because the last turns made no progress. Give me a pointer, then send /goal resume.
goal-ended-unjudged = ❔ I could not get a readable verdict on the goal, so it is paused rather than called met. Look at the result, then send /goal done or /goal resume.
goal-ended-run-failed = ⏸ The goal is paused because its run failed. /goal resume tries again.
goal-ended-approval-expired = ⏸ The goal is paused because an approval expired. Send /goal resume, or let it run unattended.
goal-progress-writing = · writing the goal
goal-progress-checking = · checking the work

## Drafts
draft = 📝 Draft goal, not saved yet:
draft-untrusted = 📝 Some of this came from people who may not use the bot, so please check it before you start it:
draft-overtaken = 📝 The conversation has moved on since this draft. Send /goal draft for a new one, or start it as it is:
draft-help = Press Start, or reply to this message with what to change.
draft-cancelled = The draft is discarded.
draft-gone = That draft is no longer open. /goal draft writes a new one.

## goalpost eval
eval-no-model = There is no model named { $name } in the settings.
eval-goals = Goals: { $right } of { $total } right. Facts kept: { $kept } of { $facts }. Cases with something that must not be there: { $leaks }.
eval-language = In { $language }: { $right } of { $total } right.
eval-no-cases = the file holds no dialogue
eval-not-lines = write one JSON object a line, with no list around them, no comments and no comma after the last item
eval-jobs = Whole jobs: { $falsely } of { $wrong } wrong ones falsely called met. { $missed } of { $finished } finished ones missed.
eval-jobs-by-transcript = The same by their transcripts alone: { $falsely } of { $wrong } wrong ones falsely called met. { $missed } of { $finished } finished ones missed.
eval-verdicts = Verdicts: { $right } of { $total } right. Falsely called met: { $wrong }. Unreadable: { $unreadable }.
