## goalpost accept: mistakes that stop it before anything runs

accept-cluster-needs-urls = --env cluster needs --postgres postgres://… and --nats nats://…
accept-no-plans = { $folder } holds no .toml file; name a plan, or a folder of plans
accept-cannot-read = cannot read this plan; check its path
accept-cannot-write = cannot write the reports to { $folder }; choose another folder with --out
accept-bad-line = line { $line }: { $problem }
accept-no-scenarios = the plan has no scenario; add a [[scenario]]
accept-no-checks = the scenario "{ $scenario }" checks nothing; give one of its steps some checks
accept-no-criterion = a check names the criterion "{ $criterion }"; add it to [criteria]
accept-no-such-key = the check ({ $check }) looks at something that has no { $key }; remove that key
accept-no-such-status = the check ({ $check }) names a status that cannot occur; use one of { $known }
accept-two-counts = the check ({ $check }) has both at_least and exactly; keep one
accept-withheld = a plan cannot set [{ $table }], since it must never reach real chats or data; remove it

## Why a step did not pass

accept-no-nats = cannot reach NATS; check --nats, and that the server is running
accept-no-schema = cannot make a schema in PostgreSQL; check --postgres, and that its user may create schemas
accept-schema-left = A goalpost_accept_… schema could not be removed; drop it yourself. { $problem }
accept-no-server = The server did not start. Its log ends: { $log }
accept-no-button = No button labelled "{ $label }" was offered.
accept-stream-ended = The server stopped answering before the turn was done.
accept-timed-out = It was not done within { $limit }. If it only needs longer, raise the plan's timeout.
accept-interrupted = The run was interrupted.
accept-after-earlier = An earlier step could not run.
accept-unexpected-error = The turn ended in { $code }, which no check expects.
accept-audit-off = Audit is off. Add audit.enabled = true to the plan's [settings].
accept-no-workspace = Workspace files can be checked only with the built-in agent.

## The reports

accept-passed = passed
accept-failed = FAILED
accept-not-run = NOT RUN
accept-critical = Critical
accept-major = Major
accept-minor = Minor
accept-summary = Steps: { $total } in all, { $passed } passed, { $failed } failed, { $rest } not run.
accept-written = The evidence is in { $report }, with the same as JSON and fixes.md beside it.
accept-results-title = Acceptance results ({ $env })
accept-fixes-title = To fix ({ $env })
accept-nothing-to-fix = Nothing: every step passed.
accept-step-send = Step { $number }, send “{ $text }”
accept-step-press = Step { $number }, press “{ $label }”
accept-expected = Looked for { $expected }; found { $found }.
accept-log = The end of the log
