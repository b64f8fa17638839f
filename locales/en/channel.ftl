channel-store-failed = A message could not be stored ({ $cause }), so it will be tried again. Check the database, and that the disk has room.
channel-ask-token = Bot token
channel-unreachable = Cannot reach { $platform } ({ $cause }). Check the network, or set proxy or api_url under [channels.{ $channel }].
channel-cannot-overhear = This platform shows me only the messages that mention me, so I cannot follow the discussion. Mention me in each message that I should read.

telegram-get-token = Send /newbot to @BotFather in Telegram to get a token.
telegram-token-rejected = Telegram rejected the bot's token. Copy it again from @BotFather into { $channel ->
        [telegram] token under [channels.{ $channel }], or into TELEGRAM_BOT_TOKEN
       *[other] token under [channels.{ $channel }]
    }. If you set api_url, check that too.
telegram-unreachable = Cannot reach Telegram ({ $cause }). Check the network, or set proxy or api_url under [channels.{ $channel }].
telegram-conflict = Another program is taking this bot's updates from Telegram. Stop the other one (a second goalpost, or the gateway that you used before), or give each its own bot.
telegram-foreign-webhook = A webhook was set for this bot. goalpost removes it in order to poll; to use a webhook instead, set webhook_url under [channels.{ $channel }].
telegram-privacy-mode = Telegram's privacy mode is on, so in groups the bot sees only commands and replies to it, unless it is a group admin. Send /setprivacy to @BotFather and choose Disable, then remove the bot from each group and add it again.
telegram-how-to-address = To talk to me here, mention @{ $bot } or reply to one of my messages.
telegram-no-groups = The bot cannot be added to groups. To allow that, send /setjoingroups to @BotFather.
telegram-bad-secret = webhook_secret under [channels.{ $channel }] must be 1 to 256 letters, digits, _ or -. Change it, or remove it to have one made.
telegram-webhook-refused = Telegram refused the webhook ({ $cause }). webhook_url under [channels.{ $channel }] must be a public https address on port 443, 80, 88 or 8443. Remove it to poll instead.
telegram-webhook-failing = Telegram cannot deliver to the webhook ({ $cause }). Check that webhook_url leads to this server's /{ $channel }/webhook, with a valid certificate.
telegram-deferred = This chat's updates cannot be admitted ({ $cause }). They are kept in the table deferred_updates, and tried again in order. Other chats are still heard.
telegram-deferred-full = The table deferred_updates is full, so no more updates are taken, and Telegram keeps them. Mend the cause, which was logged earlier, or delete the rows of the chat that fails.
telegram-chat-full = Too many messages in this chat are waiting on a fault, so I can't take this one or any that follow for now. Please send them again once I am answering here.

discord-get-token = Make an application at discord.com/developers/applications, and copy the token from its Bot page.
discord-token-rejected = Discord rejected the bot's token. In the Developer Portal, open your application, choose Bot, then Reset Token, and copy it into { $channel ->
        [discord] token under [channels.{ $channel }], or into DISCORD_BOT_TOKEN
       *[other] token under [channels.{ $channel }]
    }.
discord-unreachable = Cannot reach Discord ({ $cause }). Check the network, or set proxy under [channels.{ $channel }].
discord-needs-intent = Discord does not let the bot read messages. In the Developer Portal, open your application, choose Bot, turn on Message Content Intent under Privileged Gateway Intents, and restart goalpost.
discord-needs-shards = The bot is in too many servers for one connection to Discord. Use a bot that is in fewer than 2,500.
discord-refused-session = Discord refused the connection with code { $code }. Update goalpost; if you set api_url under [channels.{ $channel }], check that too.
discord-few-sessions = The bot has nearly used up today's Discord sign-ins, after which Discord would reset its token. goalpost waits { $minutes } min for more. Look for a program that keeps restarting with this token.
discord-got-it = Got it.
discord-thread-name = Conversation
discord-unknown-author = someone

## Discord's servers

discord-address = Mention me, reply to one of my messages, or type / to pick a command.
discord-address-in-threads = Mention me, and I will answer in a thread where you need not mention me again; or type / to pick a command.
discord-cannot-post = I cannot post here, so I have not started anything. Use another channel, or ask a server admin to give me: { $permissions }.
discord-permission-view = View Channel
discord-permission-send = Send Messages
discord-permission-send-in-threads = Send Messages in Threads
discord-blocked = Calls to Discord are blocked on their way, by Cloudflare or a proxy. Replies are kept and tried again. If it lasts, use another address by setting proxy under [channels.{ $channel }].

## Slack

slack-get-tokens = At api.slack.com/apps, create an app from the manifest in docs/slack.md and install it. The bot token is under OAuth & Permissions. Under Basic Information, make an app-level token with the scope connections:write.
slack-ask-bot-token = Bot token (xoxb-…)
slack-ask-app-token = App-level token (xapp-…)
slack-token-rejected = Slack rejected { $key } under [channels.{ $channel }] ({ $code }). Open your app at api.slack.com/apps. { $key ->
        [app_token] Under Basic Information, make an app-level token with the scope connections:write. It begins with xapp-.
       *[other] Under OAuth & Permissions, copy the Bot User OAuth Token. It begins with xoxb-.
    }
slack-needs-scopes = The Slack app lacks these scopes: { $scopes }. Add them to the Bot Token Scopes under OAuth & Permissions, and reinstall the app.
slack-socket-mode-off = Socket Mode is off for the Slack app. Turn it on at api.slack.com/apps, and restart goalpost.
slack-conflict = Another program may be connected as this Slack app, and would get some of its messages. Stop the other one, or give each its own app.
slack-message-limit = The Slack workspace has reached its limit of messages from apps. Replies are kept and tried again. Ask the workspace's owner to check its plan.
slack-deaf = Slack hides some channels' discussion from me. The app needs the scopes channels:history and groups:history, and the events message.channels and message.groups.
slack-out-of-reach = Slack cannot list the threads that have new replies. What was written in this time, in an older thread where the bot has never been addressed, is read only if someone writes there again before the next connection.
slack-not-invited = I am not in this chat, so I have not started anything. Send /invite @{ $bot } in a channel, or write to me directly.
slack-address = Mention me to talk to me, or send !help for the commands.
slack-address-in-threads = Mention me, and I will answer in a thread where you need not mention me again. Send !help for the commands.
slack-prefix = Slack keeps the slash for itself, so my commands begin with ! here. Outside threads, /goalpost status works too.
## DingTalk

dingtalk-ask-id = Client ID
dingtalk-ask-secret = Client Secret
dingtalk-get-credentials = Make an internal app at open-dev.dingtalk.com, add a robot in Stream mode, publish both, and copy the Client ID and Client Secret from the app's credentials page.
dingtalk-rejected = DingTalk rejected the app's credentials. Copy the Client ID and Client Secret again from open-dev.dingtalk.com into client_id and client_secret under [channels.{ $channel }].
dingtalk-no-stream = DingTalk refused a Stream connection ({ $cause }). At open-dev.dingtalk.com, set the robot to receive messages in Stream mode, and publish the app.
dingtalk-no-robot = DingTalk finds no working robot for this app. At open-dev.dingtalk.com, add the robot under the app's capabilities, and publish both. For a group, check that the robot is still in it.
dingtalk-needs-permission = The DingTalk app lacks the permission { $permission }. At open-dev.dingtalk.com, grant it under the app's permissions, and publish a new version.
dingtalk-address-unlisted = DingTalk does not take calls from this server's IP address. At open-dev.dingtalk.com, add it to the outbound IP list in the app's security settings, or empty that list.
dingtalk-calls-spent = The organisation has used up this month's DingTalk API calls. A reply that cannot be sent waits for the next message in its chat. Ask the organisation's admin for a larger quota.
dingtalk-messages-spent = The organisation has used up this month's DingTalk Webhook and Stream messages, so DingTalk withholds what people write to the bot. Ask the organisation's admin for a larger quota.
dingtalk-how-to-address = To talk to me here, mention me in each message, commands included.
dingtalk-caveat = DingTalk does not keep messages for me while I am offline. If one gets no answer, send it again.
dingtalk-caveat-group = DingTalk shows me only the messages that mention me, and keeps none while I am offline. To give me a file here, quote it and mention me.
dingtalk-caveat-outsider = DingTalk lets me write to you only for a while after your last message. If this takes longer, send me anything to get the result.
dingtalk-unknown-author = someone
## QQ

qq-get-credentials = Make a bot at q.qq.com, and copy the AppID and the AppSecret from its development settings.
qq-ask-id = AppID
qq-ask-secret = AppSecret
qq-credentials-rejected = QQ rejected the bot's AppID or AppSecret. Copy them again from its development settings at q.qq.com into app_id and app_secret under [channels.{ $channel }].
qq-address-not-listed = QQ refuses calls from this server's address. At q.qq.com, add its public IP address, or the proxy's, to the IP allowlist (IP 白名单) in the bot's development settings. Replies are kept until then.
qq-needs-intent = QQ has not granted the bot the events that it needs. At q.qq.com, enable private and group messages and interaction events, and restart goalpost. To do without interaction events, set buttons = false under [channels.{ $channel }].
qq-offline = QQ says that the bot is not released, was taken down or is banned. Check its state and its notices at q.qq.com, and restart goalpost once it is online.
qq-refused-session = QQ refused the connection with code { $code }. Update goalpost; if you set api_url under [channels.{ $channel }], check that too.
qq-foreign-socket = The socket that was named for QQ is unencrypted, or is neither at qq.com nor at the host of api_url, so it was not given the bot's token. Check api_url and proxy under [channels.{ $channel }].
qq-session-lost = QQ's session could not be resumed, so a new one begins. QQ does not deliver what was sent in between.
qq-group-switches = Each group's owner has two switches in the bot's settings there, which goalpost cannot read. Without speaking unprompted (主动在群聊内发言), a result that takes over five minutes waits for the next mention. Without access to all messages (获取群内全部消息), /listen hears nothing.
qq-how-to-address = To talk to me here, mention me with @.
qq-may-be-deaf = QQ shows me the rest of the discussion only if the group's owner has given me access to all messages, in my settings in this group.
qq-long-work = QQ limits what I may send unprompted. If you hear nothing from me, send any message, and what is waiting will follow.
qq-long-work-in-group = Unless the group's owner lets me speak unprompted, QQ gives me five minutes to reply. If you hear nothing from me, mention me, and what is waiting will follow.
qq-unknown-author = someone
## Feishu

feishu-get-app = Make a custom app with a bot at open.feishu.cn/app, and copy both values from its Credentials & Basic Info. For Lark, use open.larksuite.com/app, and run init with --channel feishu --api-url https://open.larksuite.com.
feishu-ask-app-id = App ID
feishu-ask-app-secret = App Secret
feishu-credentials-rejected = Feishu rejected the app's credentials. Copy app_id and app_secret under [channels.{ $channel }] again from Credentials & Basic Info in the developer console. For a Lark app, also set api_url = "https://open.larksuite.com".
feishu-wrong-host = This app belongs to the other of Feishu and Lark. Under [channels.{ $channel }], set api_url to https://open.larksuite.com for Lark, or to https://open.feishu.cn for Feishu.
feishu-socket-refused = Feishu refused the long connection ({ $cause }). Only a custom app that is released and enabled may have one. Check that in the developer console, and restart goalpost.
feishu-too-many-connections = The app has too many long connections to Feishu. Stop the other programs that use it: each also takes a share of its messages.
feishu-no-bot = The app has no bot. In Feishu's developer console, add Bot under Add Features, and release a new version.
feishu-not-released = The app is not released, or has been disabled. Release a version in Feishu's developer console, and have your organisation's admin approve it.
feishu-scope-refused = The app lacks a permission ({ $cause }). Add it under Permissions & Scopes in Feishu's developer console, and release a new version.
feishu-lacks-scope = Without the permission { $scope }, the bot cannot { $purpose ->
        [send] send messages
        [private] hear private chats
        [groups] hear mentions in groups
        [read] read files, quotes, or what was sent during downtime
        [list] find the groups that first wrote to it during downtime
        [upload] send files
        [react] mark a message that waits
       *[names] tell people's names
    }. Add it under Permissions & Scopes in Feishu's developer console, and release a new version.
feishu-deaf = Feishu shows the bot only those messages of a group that mention it. To let it follow a discussion, add the permission im:message.group_msg in the developer console, release a new version, and restart goalpost.
feishu-no-callback = Buttons will fail with error 200340. Under Events & Callbacks, Callback Configuration, choose the long connection while goalpost is running, add card.action.trigger, and release a new version. Do the same under Event Configuration for im.message.receive_v1. Typed commands such as /approve work without buttons.
feishu-callbacks-unknown = The app's callbacks cannot be checked, which needs the permission application:application:self_manage. Under Events & Callbacks, both im.message.receive_v1 and card.action.trigger must use the long connection.
feishu-quota-spent = Your organisation has used up this month's calls to Feishu. Replies are kept until the quota is renewed or raised. To use fewer, set previews = false under [channels.{ $channel }].
feishu-address-unlisted = Feishu refuses calls from this address ({ $cause }). Add it to the IP allowlist under Security Settings in the developer console.
feishu-out-of-range = This person is outside the app's availability. Add them when you release a new version in Feishu's developer console.
feishu-out-of-reach = Feishu cannot list a bot's private chats, or the topics that have new replies. What was written in this time, in a private chat or an older topic where the bot has never been addressed, is read only if Feishu sends it again or someone writes there before the next connection.
feishu-how-to-address = To talk to me here, mention me. To give me a file, reply to it and mention me.
feishu-unnamed = User { $id }
feishu-chat-history = a chat's history
