command-schedule = Do something later, or again and again: a time, and then the task
command-schedules = List, pause, run or delete this chat's schedules
argument-when = when
argument-operation = operation

schedule-usage =
    Give a time, and then the task:
    /schedule in 20m remind me to stretch
    /schedule every Monday at 9am list the open invoices
    /schedule every 2h watch: is the shop's sale on?
    /schedule every weekday 8:30 goal: a digest of the news
    /schedules shows what is scheduled here.
schedules = Scheduled here:
schedules-none = Nothing is scheduled here. Ask in your own words, or send /schedule.
schedules-usage = Send /schedules with show, pause, resume, run, stop or delete, and a number.

schedule-saved = Scheduled.
schedule-proposed = I had read a page, a file or other people's words, so this waits for you. If you want it, press Start or send /schedules resume { $number }.
schedule-heading = ⏰ { $number } · { $kind } · { $state }
schedule-kind-reminder = reminder
schedule-kind-prompt = task
schedule-kind-watch = watcher, silent unless there is news
schedule-kind-goal = goal
schedule-state-proposed = not started
schedule-state-active = active
schedule-state-paused = paused
schedule-state-ended = ended
schedule-state-running = running now
schedule-once = Only once.
schedule-daily = Repeats every day at { $time }.
schedule-on-weekdays = Repeats from Monday to Friday at { $time }.
schedule-weekly = Repeats every { $days } at { $time }.
schedule-monthly = Repeats on day { $days } of each month at { $time }.
schedule-month-end = Repeats on the last day of each month at { $time }.
schedule-cron = Repeats by the cron rule { $expression }
schedule-every = Repeats at intervals of { $interval }.
schedule-next = Next, in { $zone }:
schedule-time = { $weekday } { $time }
schedule-weekday-1 = Mon
schedule-weekday-2 = Tue
schedule-weekday-3 = Wed
schedule-weekday-4 = Thu
schedule-weekday-5 = Fri
schedule-weekday-6 = Sat
schedule-weekday-7 = Sun
schedule-days = { $count ->
    [1] 1 day
   *[other] { $count } days
}
schedule-hours = { $count ->
    [1] 1 hour
   *[other] { $count } hours
}
schedule-minutes = { $count ->
    [1] 1 minute
   *[other] { $count } minutes
}
schedule-seconds = { $count ->
    [1] 1 second
   *[other] { $count } seconds
}
schedule-last-run = Last run: { $time }, { $outcome }.
schedule-outcome-succeeded = succeeded
schedule-outcome-quiet = nothing to report
schedule-outcome-failed = failed
schedule-outcome-stopped = stopped
schedule-outcome-skipped = skipped

schedule-starting = Running schedule { $number } now.
schedule-stopping = Stopping the run of schedule { $number }.
schedule-deleted = Schedule { $number } is deleted: { $label }
schedule-repeat =
    Repeat this goal, at the time of day at which it was set?
    { $objective }
    For another time, send for example /schedule every Friday 5pm this goal
schedule-checks-need-admin = This goal has check commands, so only an admin can make it repeat.
schedule-no-files = A schedule cannot take files. Put what it needs into the task's words.

schedule-run = ⏰ { $number } · { $label }
schedule-reminder = ⏰ Reminder: { $text }
schedule-late = It was due on { $time }.
# A reply is matched to its question by the command and the number in this line.
schedule-how-to-answer = Reply to this message, or send /schedules answer { $number } and your answer.
schedule-missed = { $count ->
    [1] The run on { $time } was skipped, as I could not start it in time.
    [1000] At least 1,000 runs from { $time } on were skipped, as I could not start them in time.
   *[other] { $count } runs from { $time } on were skipped, as I could not start them in time.
}
schedule-overlap = The run on { $time } was skipped, as the one before it has not finished.
schedule-unanswered = Its question was not answered before the next run.
schedule-undelivered = Its message could not be delivered.
schedule-goal-unmet = Its goal was not met: { $state }.
schedule-keeps-failing = Paused after { $count } failed runs in a row. { $cause }
schedule-owner-gone = Paused, because { $name } may no longer have it run.

schedule-refused-no-time = I cannot read that time. Begin with one such as "in 20m", "tomorrow 9:00", "every weekday 9am", "every 2h" or "0 9 * * 1", and then give the task. Times are in your /timezone.
schedule-refused-partly-read = I understood only the start of that time, so nothing is scheduled. Write it more simply, in your /timezone, or as cron, such as "0 9,17 * * mon-sat". If the rest is the task, put a colon before it.
schedule-refused-hour-in-task = The task speaks of a time of day, which I would not keep to, so nothing is scheduled. Put the hour before the task, as in "tomorrow 3pm remind me to call".
schedule-refused-no-such-time = There is no such date or time.
schedule-refused-which-half = Is that before or after noon? Write it as 3am, 3pm or 15:00.
schedule-refused-bad-cron = That is no cron expression. It has five fields: minute, hour, day, month and weekday, as in "0 9 * * 1".
schedule-refused-past = That time has passed. Times are in your /timezone.
schedule-refused-too-far = That is more than ten years ahead.
schedule-refused-too-often = That is too often. Runs must be at least { $interval } apart.
schedule-refused-no-task = Say what is to be done, after the time.
schedule-refused-too-long = A scheduled task may have at most { $limit } characters.
schedule-refused-too-many = Each person may have { $limit } schedules. Delete one first: /schedules lists them.
schedule-refused-duplicate = That is scheduled already, as number { $number }.
schedule-refused-nowhere = Nothing can be scheduled here, as nobody would get its answers. Use a chat or a session.
schedule-refused-unknown = There is no such schedule here. /schedules lists them.
schedule-refused-not-allowed = The person whose schedule it is may not have it run.
schedule-refused-unconfirmed = That schedule has not been started yet.
schedule-refused-ended = That schedule has no further time.
schedule-refused-running = That schedule is still running.
schedule-refused-not-running = That schedule is not running.

button-run = Run now
button-stop = Stop the run
button-repeat = Repeat
button-repeat-daily = Every day
button-repeat-weekdays = Every weekday
button-repeat-weekly = Every week

## In a scheduled run, each takes the place of the message whose key follows `scheduled-`.
scheduled-failure-llm-timeout = The model took too long to answer. /schedules run { $number } tries again.
scheduled-failure-llm-error = The model's provider reported an error. /schedules run { $number } tries again.
scheduled-failure-llm-unreachable = I cannot reach the model's server. If that lasts, the operator should check base_url with "goalpost doctor". /schedules run { $number } tries again.
scheduled-failure-llm-unknown-model = The provider does not know this model. The operator should check its name.
scheduled-failure-max-iterations-exceeded = The agent used all the steps of one turn without finishing. Schedule a smaller task, or a goal.
scheduled-failure-broken-tool-call = The model kept writing tool calls that could not be read, so none of them ran. /schedules run { $number } tries again.
scheduled-failure-gateway-unreachable = I cannot reach the agent's server, so nothing was started. /schedules run { $number } tries again.
scheduled-failure-gateway-busy = The agent is busy with another run of this schedule, so nothing was started. /schedules run { $number } tries again.
scheduled-failure-gateway-refused = The agent's server would not take this request. /schedules run { $number } tries again.
scheduled-failure-run-failed = The agent's run failed. /schedules run { $number } tries again.
scheduled-failure-agent-login = The coding agent is not logged in, or its key or credit was refused. The operator should log it in on goalpost's machine. /schedules run { $number } tries again.
scheduled-failure-agent-session-lost = The coding agent could not load this schedule's session, so nothing was done. /schedules run { $number } tries again.
scheduled-failure-agent-elsewhere = This schedule's folder and session are on another host, which has not taken it up, so nothing was done. /schedules run { $number } tries again.
scheduled-notice-truncated = The answer reached the model's length limit, and ends there.
scheduled-model-denied = You are not allowed to use its model. A schedule keeps what it was made with, so delete it with /schedules delete { $number } and make it anew.
scheduled-gateway-denied = You are not allowed to use its gateway. A schedule keeps what it was made with, so delete it with /schedules delete { $number } and make it anew.
scheduled-gateway-gone = Its gateway, { $name }, is no longer set up. A schedule keeps what it was made with, so delete it with /schedules delete { $number } and make it anew.
scheduled-project-gone = Its project, { $name }, is no longer set up. A schedule keeps what it was made with, so delete it with /schedules delete { $number } and make it anew.
scheduled-project-denied = { $person } may not work in its project, { $name }, so nothing was done.
scheduled-project-in-use = { $person } is at work in this project's folder. I will start as soon as it is free. /schedules stop { $number } gives up.
scheduled-project-held-for-approval = { $person } has this project's folder, and waits for an approval. I will start once that is settled or expires. /schedules stop { $number } gives up.
scheduled-stopped-goal = Stopped, and the goal is paused.
scheduled-undelivered-goal-paused = I paused this goal, because its topic has been closed or deleted. Reopen the topic, or schedule the goal again here.
scheduled-goal-not-started = The goal is saved, but the task did not start. /schedules run { $number } tries again.
scheduled-goal-cleared-elsewhere = ⏸ The goal was cleared or replaced on the agent's server, so I have stopped pursuing it. /schedules run { $number } begins it anew.
scheduled-goal-ended-needs-reason = What is not right? Tell me, and I will go back to work.
scheduled-goal-ended-check-barred = ⛔ The goal is paused, because a check cannot be run: the shell or the project is gone, or whoever set it is no longer an admin. A schedule keeps what it was made with, so delete it with /schedules delete { $number } and make it anew.
scheduled-goal-ended-paused = ⏸ The goal is paused. Resume takes it up again, and its next run begins anew.
scheduled-goal-ended-blocked = ⛔ The goal is not met: something is blocking it. Once that is dealt with, choose Resume.
scheduled-goal-ended-out-of-budget = ⌛ The goal is not met, and its budget is used up. Resume gives it a new one.
scheduled-goal-ended-no-progress = 🔁 The goal is not met, and I stopped because the last turns made no progress. Resume tries again.
scheduled-goal-ended-unjudged = ❔ I could not get a readable verdict on the goal, so it is paused rather than called met. Resume tries again.
scheduled-goal-ended-run-failed = ⏸ The goal is paused because its run failed. Resume tries again.
scheduled-goal-ended-approval-expired = ⏸ The goal is paused because an approval expired. Resume asks again.
