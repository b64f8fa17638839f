## Starting and stopping

cli-error = error: { $problem }
cli-home-busy = another goalpost is running in { $home }; stop that `serve` or `chat` first, or set GOALPOST_HOME to another folder
cli-port-taken = { $address } is in use by another program; stop it, or set another port under [server] listen
cli-cannot-listen = cannot listen on { $address } ({ $cause }); set [server] listen to an address of this machine and a port above 1023
cli-bad-log-level = [log] level "{ $level }" is not understood; use error, warn, info or debug, or a filter such as "goalpost=debug,sqlx=warn"
cli-not-an-address = { $setting } is not an address; write it as scheme://host:port
cli-unreachable = cannot reach { $address } ({ $cause }); start the server there, or correct { $setting }
cli-no-channel = no chat platform is set up, so only the API and the console are served; `goalpost init` adds one
cli-starter = This is the starter model, which runs on this machine. For a stronger and faster one, run `goalpost init`.
cli-first-run = Paste an API key, or press Enter to run a model on this machine (a download of { $gigabytes } GB).
cli-first-run-at-hand = Paste an API key, or press Enter to run the model that is on this machine (nothing to download).
cli-first-run-key-only = Paste an API key.
cli-first-run-whose-key = Whose key is it?
cli-quantizing = Preparing the model, once
cli-admin-code = The bot has no admin yet. To become its admin, send it this in a private chat (on Slack, with ! for the slash): /pair { $code }

## Upgrading the database

upgrade-indexes = upgrading the database: adding tables and indexes, which takes a while for a long history; if it is stopped, it goes on at the next start
upgrade-conversations = upgrading the database: { $done } of { $total } conversations, { $messages } of { $all } messages
upgrade-checkpoints = upgrading the database: { $done } checkpoints
upgrade-people = upgrading the database: { $done } of { $total } people
upgrade-files = upgrading the database: { $done } of { $total } files
upgrade-moved = upgrading the database: all data has been moved
upgrade-rewrite = upgrading the database: rewriting its file once, so that it can shrink
erasure-rewrite = rewriting the database, so that it keeps no scraps of what was erased
upgrade-elsewhere = waiting for another goalpost, which is upgrading the database
upgrade-leases = the database needs an upgrade; waiting up to { $seconds } seconds to see whether replicas of the earlier version have stopped
upgrade-replicas-alive = the database needs an upgrade, but replicas of an earlier goalpost are still using it; stop all of them, and then start this version
upgrade-home-busy = the database needs an upgrade, but another goalpost is running in { $home }; stop it if it is an earlier version, or else wait for its upgrade to end
upgrade-failed = cannot finish upgrading the database; nothing is lost, and it goes on at the next start
upgrade-unknown-member = an unknown member

## chat and send

cli-welcome = Talk a task over, then type /goal from-chat. /help lists the commands, Ctrl-C stops a run, and Ctrl-D leaves.
cli-attached = Attached to the server at { $address }.
cli-no-server = no server is running in { $home }; start one with `goalpost serve`, or use `goalpost chat`, which needs none
cli-server-gone = the connection to the server was lost ({ $cause }); a turn that it had taken goes on once `goalpost serve` runs again
cli-token-refused = the server refused the API token; restart it, since [server] token has changed
cli-other-version = the server's reply cannot be read; restart the server, so that both are the same version
cli-empty-message = the message is empty; give some text
cli-input-too-long = the input is longer than { $limit } characters; shorten it, or raise [limits] message_chars
cli-using-tool = · using { $tool }
cli-file-saved = Saved { $file }
cli-file-not-saved = Could not save { $file }: { $cause }
cli-key-refused = The provider refused the key, or its account has no credit. Check the model's api_key in { $file }, or run `goalpost init`.
cli-model-unknown = The provider has no such model. Check the model's name and base_url in { $file }, or run `goalpost init`.
cli-see-doctor = `goalpost doctor` tries the connection, and names the cause and the fix.

## init

cli-init-needs-flags = there is no terminal to ask in; give the answers as flags, which `goalpost init --help` lists
cli-init-exists = { $file } exists; edit it, or add --force to replace it
cli-init-spare-token = too many --token values; give one for each of these, in this order: { $keys }
cli-init-no-platform = --token, --admin, --group, --api-url and --proxy are for a chat platform, so leave them out with --channel none; the model's proxy is --model-proxy
cli-init-no-token = the bot's { $key } is missing; give it, or set { $variable }
cli-init-no-key = the API key is missing; give it, or set { $variable }
cli-init-custom-needs = a custom provider needs both a base URL and a model's name
cli-init-not-a-group = "{ $id }" is not the id of a group on { $platform }, which looks like { $example }; on most platforms the bot says the id when it is added to a group
cli-init-search-needs-url = SearXNG needs the address of your server; give it, such as http://127.0.0.1:8888
cli-init-search-needs-key = a search service at another address needs its key to be given; one from the environment is not sent there
cli-init-shell-needs-unix = the shell needs Linux or macOS; leave it off
cli-init-ask-replace = Replace { $file }, keeping a copy?
cli-init-ask-channel = Where people will talk to the bot
cli-init-no-channel = Only in the terminal, for now
cli-init-ask-route = How to reach { $platform }
cli-init-direct = Directly
cli-init-through-proxy = Through a proxy
cli-init-through-mirror = At another address, such as a mirror of its API
cli-init-ask-mirror = Its address, which will be sent the bot's credentials
cli-init-ask-proxy = Proxy, such as socks5://127.0.0.1:1080 (empty for none)
cli-init-ask-model-proxy = Proxy for the model (empty for none)
cli-init-ask-search-proxy = Proxy for search (empty for none)
cli-init-ask-provider = Model provider
cli-init-custom = Another OpenAI-compatible server
cli-init-starter = The starter model (needs no key, downloads { $gigabytes } GB)
cli-init-ask-base-url = Base URL, usually ending in /v1
cli-init-ask-model = Model
cli-init-other-model = Another, by name
cli-init-ask-endpoint = Endpoint, such as https://NAME.openai.azure.com
cli-init-ask-deployment = Deployment
cli-init-ask-key = API key
cli-init-or-variable = { $question } (Enter for { $variable })
cli-init-ask-keep = Keep this answer all the same?
cli-init-ask-audit = Keep an audit record of turns, approvals and tool calls?
cli-init-ask-more = Set up more ({ $topics })?
cli-init-topic-groups = groups
cli-init-topic-search = web search
cli-init-topic-shell = the shell
cli-init-topic-project = a project
cli-init-ask-groups = Groups in which every member may use the bot, by id, such as { $example } (Enter for none)
cli-init-ask-search = Web search
cli-init-off = Off
cli-init-searxng = SearXNG, on a server of your own
cli-init-ask-search-url = SearXNG's address, such as http://127.0.0.1:8888
cli-init-ask-shell = Shell commands, which the agent runs once they are approved
cli-init-sandboxed = In a sandbox, with no network (needs bubblewrap, on Linux)
cli-init-unsandboxed = With no sandbox: a command can read all that goalpost can, its keys too
cli-init-ask-project = A folder that the agent may work in, as a project (Enter for none)
cli-init-ask-project-name = The project's name
cli-init-bot-found = The token works: the bot is { $bot }.
cli-init-search-works = The search service answers.
cli-init-sandbox-works = The sandbox works.
cli-init-project-found = An admin who sends /project { $name } works in { $path }.
cli-init-kept = The earlier settings are in { $file }
cli-init-done = Wrote { $file }
cli-init-no-model = It names no model. Unless a provider's key is in the environment, the starter is used, which downloads { $gigabytes } GB. `--provider` names one.
cli-init-next-serve = Next, run `goalpost serve` and write to the bot.
cli-init-next-chat = Next, run `goalpost chat`.
cli-model-answers = { $model } answers.
cli-model-tools-left-out = The provider does not take these tools, so they are left out: { $tools }. [tools] disabled chooses which.
cli-model-small-window = Ollama gives this model only { $tokens } tokens, so threads are shortened early. To raise that, start Ollama with OLLAMA_CONTEXT_LENGTH=32768.
cli-no-answer = no answer within { $seconds } seconds; check the address, and whether a proxy is needed

## doctor

cli-doctor-ok = ok    { $subject }: { $text }
cli-doctor-warning = note  { $subject }: { $text }
cli-doctor-failed = FAIL  { $subject }: { $text }
cli-doctor-settings = settings
cli-doctor-database = database
cli-doctor-server = server
cli-doctor-model = model
cli-doctor-gateway = gateway
cli-doctor-search = search
cli-doctor-transcription = transcription
cli-doctor-searches = it answers
cli-doctor-fake-ip = { $name } resolves into 198.18.0.0/15, so a proxy in fake-IP mode, such as Clash or Surge, answers lookups here, and every site is refused as private. Set fake_ip = true in [tools].
cli-doctor-tools = connected; tools: { $tools }
cli-doctor-not-fetched = the starter model is not on this machine yet; its first use downloads about { $gigabytes } GB
cli-doctor-no-file = there is no { $file }, so the defaults and the environment hold
cli-doctor-not-private = other users may read it; run `chmod 600 { $file }`
cli-doctor-parked = replies that could not be delivered: { $parked }; `goalpost outbox` lists them
cli-doctor-bare-entry = allow has "{ $entry }", which fits a person on each channel, and they may be different people. Put the channel's name before it, as in "telegram:{ $entry }".
cli-reloaded = The settings are reloaded.
cli-reloaded-but = The settings are reloaded, but these keys need a restart: { $keys }
cli-reload-failed = the settings were not reloaded, and the old ones stay in force: { $problem }
cli-reload-token = server.token has changed, and needs a restart; to reload the rest, send the server SIGHUP
cli-reload-no-server = no server is running in this home; it reads the settings when it starts
cli-doctor-running = running at http://{ $address }
cli-doctor-port-free = not running; { $address } is free
cli-doctor-reachable = it takes connections
cli-doctor-no-folder = cannot read the folder { $path } ({ $cause }); check path, and the rights of the account that goalpost runs as
cli-doctor-not-there = read_only has { $path }, which does not exist
cli-doctor-shell-off = this table has no effect while the shell is off; set [tools] shell = true
cli-doctor-no-sandbox = bubblewrap does not work ({ $cause }); install it and allow user namespaces, or set [tools] sandbox = "none"
cli-doctor-summary = { $failures ->
    [0] No check failed.
    [one] One check failed.
   *[other] { $failures } checks failed.
}

## backup and migrate

cli-no-database = there is no database at { $file }; set GOALPOST_HOME to the folder that the server uses
cli-backup-exists = { $file } exists; name a new file
cli-backup-failed = cannot write { $file }; check that its folder exists, can be written to and has room
cli-backup-done = Wrote { $file }. To restore it, stop goalpost and make it the goalpost.db of a home that has no goalpost.db* files.
cli-migrate-not-postgres = --to takes an address such as postgres://user:password@host/database
cli-migrate-not-empty = the target is in use (its table { $table } has rows), and nothing was copied; name an empty database
cli-migrate-done = Copied { $rows } rows and verified the counts. Now set [storage] url to that address in { $file }; the SQLite file is left as it was.

## goals

cli-goals-set = Set
cli-goals-state = State
cli-goals-met = Met
cli-goals-tokens = Tokens
cli-goals-cost = Cost
cli-goals-channel = Channel
cli-goals-person = Person
cli-goals-goal = Goal
cli-goals-none = No goal has been set yet.
cli-goals-no-match = No goal fits these filters.
cli-goals-more = There are older ones; --limit shows more.
cli-goals-unknown-person = nobody is known as "{ $person }"; give a whole name, or an id such as telegram:424242
cli-goals-several-people = "{ $person }" fits several people; give one of these ids: { $ids }

## outbox and pair

cli-outbox-counts = Parked: { $parked }. On their way: { $owed }.
cli-outbox-retried = Queued again: { $count }.
cli-outbox-unknown = no parked reply has the id { $id }; `goalpost outbox list` shows the ids
cli-pair-nobody = Nobody is waiting, and nobody is paired.
cli-pair-waiting = waiting  { $who }, code { $code }, { $minutes } min left
cli-pair-paired = paired   { $who }
cli-pair-admin = admin    { $who }
cli-pair-approved = { $who } may now use the bot.
cli-pair-denied = Turned down { $who }.
cli-pair-revoked = { $who } is no longer paired. Entries in the settings still hold.
cli-pair-unknown-code = nobody is waiting with the code { $code }; it may have expired, and `goalpost pair list` shows the rest
cli-pair-unknown-user = { $user } is not one paired user; give an id as `goalpost pair list` shows it, or edit the settings if they are listed there

## Help. A key is cli-help, then the subcommands, then the argument.

cli-heading-usage = Usage:
cli-heading-commands = Commands
cli-heading-arguments = Arguments
cli-heading-options = Options
cli-more-help = With no command, goalpost opens a chat. Settings and data are in $GOALPOST_HOME, or else the system's data folder.
cli-help = A chat gateway for AI agents: talk a task over, then turn it into a goal
cli-help-help = Print help
cli-help-version = Print the version
cli-help-chat = Talk to the agent in this terminal
cli-help-chat-session = The session to go on with, by name or id (default: chat)
cli-help-serve = Run the bots, the HTTP API and the console
cli-help-init = Set up a channel and a model, and check them
cli-help-init-channel = The chat platform
cli-help-init-token = The bot's token, or '$NAME' to read it from the environment. Repeat it for a channel with several credentials
cli-help-init-admin = A user who administers the bot; may be repeated
cli-help-init-api-url = A mirror of the platform's API
cli-help-init-proxy = An HTTP or SOCKS5 proxy for the platform
cli-help-init-group = A group in which every member may use the bot; may be repeated
cli-help-init-provider = The model's provider
cli-help-init-model = The model, in place of the provider's usual one
cli-help-init-base-url = The provider's address, in place of its usual one
cli-help-init-api-key = The provider's key, or '$NAME' to read it from the environment
cli-help-init-model-proxy = An HTTP or SOCKS5 proxy for the model
cli-help-init-search = Let the agent search the web, through this service
cli-help-init-search-url = The search service's address; SearXNG needs it
cli-help-init-search-key = The search service's key, or '$NAME' to read it from the environment
cli-help-init-search-proxy = An HTTP or SOCKS5 proxy for search
cli-help-init-shell = Let the agent run shell commands, once they are approved
cli-help-init-sandbox = What confines them (default: bubblewrap). With none, they have all of goalpost's rights
cli-help-init-project = A folder that the agent may work in
cli-help-init-project-name = Its name for /project (default: the folder's)
cli-help-init-audit = Keep an audit record
cli-help-init-no-check = Skip the live checks
cli-help-init-force = Replace the settings file, keeping a copy
cli-help-doctor = Check the set-up, and say how to mend what fails
cli-help-reload = Have the running server read its settings again
cli-help-send = Send one message to the running server, and print the answer
cli-help-send-session = The session, by name or id (default: default)
cli-help-send-no-stream = Print the answer only once it is whole
cli-help-send-json = Print the API's reply as JSON
cli-help-send-stdin = Read the message from stdin, after MESSAGE if both are given
cli-help-send-message = A message or a chat command
cli-help-goals = List the goals of every channel, newest first
cli-help-goals-state = Only those in this state
cli-help-goals-person = Only this person's, by id, name or @name
cli-help-goals-limit = The most that are listed
cli-help-goals-json = Print one JSON object a line
cli-help-pair = Let people in, or out
cli-help-pair-list = List who is waiting and who is paired
cli-help-pair-approve = Let in the person who was given a code
cli-help-pair-approve-code = The code that the bot gave them
cli-help-pair-deny = Turn a request down
cli-help-pair-deny-code = The code that the bot gave them
cli-help-pair-revoke = Take back a pairing
cli-help-pair-revoke-user = The user's id, such as telegram:424242
cli-help-outbox = List and retry replies that could not be delivered
cli-help-outbox-list = List the parked replies
cli-help-outbox-retry = Try parked replies again
cli-help-outbox-retry-id = One reply, as the list shows it (default: all)
cli-help-backup = Write a consistent copy of the database, also while serving
cli-help-backup-file = The new file
cli-help-migrate = Copy this home's SQLite database to PostgreSQL
cli-help-migrate-to = The address of an empty database
cli-help-completions = Print a shell's completion script
cli-help-completions-shell = The shell
cli-help-audit = Read, export and verify the audit record
cli-help-audit-list = List the threads that have records
cli-help-audit-show = Print a thread's timeline
cli-help-audit-show-thread = A thread's id or the start of it, or `access`
cli-help-audit-show-json = Print the whole records, one JSON object a line
cli-help-audit-delegations = Summarise a thread's delegations to subagents
cli-help-audit-delegations-thread = A thread's id or the start of it
cli-help-audit-export = Write one JSON Lines file for each thread
cli-help-audit-export-dir = The folder for the files
cli-help-audit-verify = Look for records that were altered or removed
cli-help-import = Take over another gateway's settings and chats
cli-help-import-deerflow = Take over a DeerFlow installation's channels, model and chats
cli-help-import-deerflow-dir = The folder that holds DeerFlow's config.yaml
cli-help-import-deerflow-data = DeerFlow's data folder, if DEER_FLOW_HOME puts it elsewhere
cli-help-import-deerflow-dry-run = Say what would happen, and change nothing
cli-help-accept = Run acceptance plans against a throw-away copy of the bot
cli-help-accept-plans = Plan files, or folders of them
cli-help-accept-env = One process on SQLite, or two replicas on PostgreSQL and NATS
cli-help-accept-postgres = The cluster's PostgreSQL
cli-help-accept-nats = The cluster's NATS
cli-help-accept-out = The folder for the reports
cli-help-accept-jobs = How many plans run at once
cli-help-eval = Score a model on writing and verifying goals
cli-help-eval-model = One of [models], in place of the default model
cli-help-eval-split = The half of the cases that the prompts were tuned on, or the other half
cli-help-eval-only = One part of the cases, in place of all four
cli-help-eval-file = Your own dialogues, as JSON Lines, in place of the built-in cases

## Slips in a file that was typed

text-not-utf8 = line { $line } is not UTF-8; save the file as UTF-8
text-curly-quote = use straight quotes (") in place of { $found }
text-look-alike = { $found } ({ $code }) is a full-width or typographic character; type the ASCII { $wanted } in its place
text-odd-space = a space here is a full-width or no-break one ({ $code }); type an ordinary space in its place
text-invisible = there is an invisible character ({ $code }); delete it
text-fence = remove the lines that begin with ```, which belong to Markdown
text-unquoted = text needs quotes, as in key = "text"; only numbers, true and false go without
text-unclosed = the closing quote is missing; a text of several lines goes between three quotes (""")
text-backslash = in double quotes a backslash begins an escape; put a Windows path or a pattern in single quotes, as in 'C:\tools\notes.exe'
text-control-in-path = this path holds a control character, since in double quotes a backslash begins an escape such as \t or \n; use single quotes, as in 'C:\tools\notes.exe'
