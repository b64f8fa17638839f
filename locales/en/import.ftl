## goalpost import

import-no-config = { $dir } has no config.yaml; give the folder in which DeerFlow is installed
import-unreadable = cannot read { $file }
import-malformed = { $file } is malformed at line { $line }; mend it and import again
import-slip = { $file } is malformed at line { $line }: { $slip }
import-tab = indent with spaces, not tabs
import-empty-config = { $file } holds no settings; give the folder in which DeerFlow is installed
import-bad-settings = { $file } is not valid TOML; `goalpost doctor` names the line
import-other-gateway = { $file } already has a [gateway] of another kind, and nothing was changed; remove that table, or set GOALPOST_HOME to a new folder
import-cannot-append = the new tables do not fit into { $file }, and nothing was changed; write its channels as [channels.NAME] tables, not inline

import-table-added = [{ $table }] is added.
import-table-kept = [{ $table }] is already in your settings, and stays as it is. To take DeerFlow's instead, remove it and import again.
import-gateway-url = DeerFlow is at { $url }. Change the url if that name only works inside its containers.
import-no-token = No internal token was found. Unless DeerFlow's authentication is off, start it with DEER_FLOW_INTERNAL_AUTH_TOKEN set, and put the same value into token.
import-needs-variable = It reads the environment variable { $name }, which must be set where goalpost runs.
import-no-model = DeerFlow's first model cannot be taken over. Add a [model] of your own, which /goal draft needs, and /goal from-chat on an older DeerFlow.

import-access-listed = These users keep their access: { $users }.
import-access-lost = These users have chats but are not listed, and have no access: { $users }.
import-access-servers = Members of these servers keep their access: { $servers }.
import-access-was-open = DeerFlow let everyone in. Access is kept for the users it has seen ({ $users }) and for the members of its chats ({ $groups }). Everyone else loses access until an admin approves their pairing code.
import-needs-mention = In a server's channels, the bot now answers only when it is mentioned or replied to.

import-chat = { $chat } keeps thread { $thread }.
import-group = { $chat } keeps thread { $thread }, the latest of its { $count }. A group now has one thread; the others stay in DeerFlow.
import-chat-kept = { $chat } already has a thread of its own in goalpost, and stays on it.
import-own-user = With its first message, each chat's thread moves to a DeerFlow user of its own, out of the reach of DeerFlow's channels. A private chat keeps its memory and files; a group starts with an empty memory.

import-other-channel = The channel { $channel } is not taken over: goalpost has no such kind of channel.
import-no-bot-token = The channel { $channel } is not taken over: it has no { $key }.
import-channel-session = The session settings of { $channel } are not taken over. /agent and /model choose for each chat.
import-no-chats = No chats were found in { $dir }. If DeerFlow keeps its data elsewhere, name that folder with --data.
import-stale-chats = This DeerFlow has moved its chats into its database. Those above are as they were at that move; later ones start on a new thread.
import-linked-accounts = The chats of linked accounts are in DeerFlow's database, and are not taken over. They start on a new thread, and their users must be allowed or paired.
import-stop-poller = Turn DeerFlow's own poller off before `goalpost serve`: set enabled: false for each imported channel in its config.yaml (or disconnect them in its web interface), and restart it. A bot cannot serve two programs.
import-dry-run = This was a dry run, and nothing was changed.
import-done = Imported. The settings are in { $file }; check them with `goalpost doctor`.
