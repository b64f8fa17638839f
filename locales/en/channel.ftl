channel-store-failed = A message could not be stored ({ $cause }), so it will be tried again. Check the database, and that the disk has room.

telegram-token-rejected = Telegram rejected the bot's token. Copy it again from @BotFather into token under [channels.telegram], or into TELEGRAM_BOT_TOKEN. If you set api_url, check that too.
telegram-unreachable = Cannot reach Telegram ({ $cause }). Check the network, or set proxy or api_url under [channels.telegram].
telegram-conflict = Another program is taking this bot's updates from Telegram. Stop the other one (a second goalpost, or the gateway that you used before), or give each its own bot.
telegram-foreign-webhook = A webhook was set for this bot. goalpost removes it in order to poll; to use a webhook instead, set webhook_url under [channels.telegram].
telegram-privacy-mode = Telegram's privacy mode is on, so in groups the bot sees only commands and replies to it, unless it is a group admin. Send /setprivacy to @BotFather and choose Disable, then remove the bot from each group and add it again.
telegram-no-groups = The bot cannot be added to groups. To allow that, send /setjoingroups to @BotFather.
telegram-bad-secret = webhook_secret under [channels.telegram] must be 1 to 256 letters, digits, _ or -. Change it, or remove it to have one made.
telegram-webhook-refused = Telegram refused the webhook ({ $cause }). webhook_url under [channels.telegram] must be a public https address on port 443, 80, 88 or 8443. Remove it to poll instead.
telegram-webhook-failing = Telegram cannot deliver to the webhook ({ $cause }). Check that webhook_url leads to this server's /telegram/webhook, with a valid certificate.

discord-token-rejected = Discord rejected the bot's token. In the Developer Portal, open your application, choose Bot, then Reset Token, and copy it into token under [channels.discord], or into DISCORD_BOT_TOKEN.
discord-unreachable = Cannot reach Discord ({ $cause }). Check the network, or set proxy under [channels.discord].
discord-needs-intent = Discord does not let the bot read messages. In the Developer Portal, open your application, choose Bot, turn on Message Content Intent under Privileged Gateway Intents, and restart goalpost.
discord-needs-shards = The bot is in too many servers for one connection to Discord. Use a bot that is in fewer than 2,500.
discord-refused-session = Discord refused the connection with code { $code }. Update goalpost; if you set api_url under [channels.discord], check that too.
discord-few-sessions = The bot has nearly used up today's Discord sign-ins, after which Discord would reset its token. goalpost waits { $minutes } min for more. Look for a program that keeps restarting with this token.
discord-got-it = Got it.
discord-thread-name = Conversation
discord-unknown-author = someone
