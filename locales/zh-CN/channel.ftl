channel-store-failed = 消息未能保存（{ $cause }），稍后会重试。请检查数据库，并确认磁盘还有空间。
channel-ask-token = 机器人令牌
channel-unreachable = 无法连接 { $platform }（{ $cause }）。请检查网络，或在 [channels.{ $channel }] 下设置 proxy 或 api_url。
channel-cannot-overhear = 这个平台只会把 @ 我的消息发给我，所以我无法旁听讨论。需要我看的消息，请都 @ 我。

telegram-get-token = 在 Telegram 中向 @BotFather 发送 /newbot 即可获得令牌。
telegram-token-rejected = Telegram 拒绝了机器人的令牌。请从 @BotFather 重新复制，{ $channel ->
        [telegram] 填入 [channels.{ $channel }] 的 token 或环境变量 TELEGRAM_BOT_TOKEN
       *[other] 填入 [channels.{ $channel }] 的 token
    }。如果设置了 api_url，也请一并检查。
telegram-unreachable = 连不上 Telegram（{ $cause }）。请检查网络，或在 [channels.{ $channel }] 中设置 proxy 或 api_url。
telegram-conflict = 另一个程序也在接收这个机器人的 Telegram 消息。请停掉它（可能是另一个 goalpost，或你之前用的网关），或者让它们各用一个机器人。
telegram-foreign-webhook = 这个机器人设置过 webhook，goalpost 会将其移除以便轮询。如果想用 webhook，请在 [channels.{ $channel }] 中设置 webhook_url。
telegram-privacy-mode = Telegram 的隐私模式已开启，机器人在群里只能看到命令和对它的回复（除非它是群管理员）。请向 @BotFather 发送 /setprivacy 并选择 Disable，再把机器人移出各个群后重新添加。
telegram-how-to-address = 在群里找我，请提及 @{ $bot } 或回复我的消息。
telegram-no-groups = 这个机器人不能加入群组。如需允许，请向 @BotFather 发送 /setjoingroups。
telegram-bad-secret = [channels.{ $channel }] 的 webhook_secret 只能由 1 到 256 个英文字母、数字、_ 或 - 组成。请修改，或删除该项以自动生成。
telegram-webhook-refused = Telegram 拒绝了 webhook（{ $cause }）。[channels.{ $channel }] 的 webhook_url 必须是公网 https 地址，端口为 443、80、88 或 8443。删除该项即可改用轮询。
telegram-webhook-failing = Telegram 无法把消息送到 webhook（{ $cause }）。请确认 webhook_url 指向本服务的 /{ $channel }/webhook，并且证书有效。
telegram-deferred = 这个聊天的消息无法处理（{ $cause }）。它们已保存在 deferred_updates 表中，并会按顺序重试。其他聊天不受影响。
telegram-deferred-full = deferred_updates 表已满，暂不接收新消息，Telegram 会保留它们。请排除故障（原因见此前的日志），或删除出错聊天的记录。
telegram-chat-full = 这个聊天里因故障而积压的消息太多，这一条和之后的消息暂时都无法接收。请等我在这里恢复回答后重新发送。

discord-get-token = 在 discord.com/developers/applications 创建应用，然后在 Bot 页面复制令牌。
discord-token-rejected = Discord 拒绝了机器人的令牌。请在开发者门户中打开你的应用，进入 Bot 页面点击 Reset Token，把新令牌{ $channel ->
        [discord] 填入 [channels.{ $channel }] 的 token 或环境变量 DISCORD_BOT_TOKEN
       *[other] 填入 [channels.{ $channel }] 的 token
    }。
discord-unreachable = 连不上 Discord（{ $cause }）。请检查网络，或在 [channels.{ $channel }] 中设置 proxy。
discord-needs-intent = Discord 不允许机器人读取消息。请在开发者门户中打开你的应用，进入 Bot 页面，在 Privileged Gateway Intents 下开启 Message Content Intent，然后重启 goalpost。
discord-needs-shards = 机器人加入的服务器太多，一条 Discord 连接无法承载。请改用加入的服务器少于 2500 个的机器人。
discord-refused-session = Discord 拒绝了连接，代码为 { $code }。请升级 goalpost；如果在 [channels.{ $channel }] 中设置了 api_url，也请一并检查。
discord-few-sessions = 机器人今天的 Discord 登录次数即将用完，用完后令牌会被重置。goalpost 将等待 { $minutes } 分钟再登录。请检查是否有程序在用这个令牌反复重启。
discord-got-it = 收到。
discord-thread-name = 对话
discord-unknown-author = 某人

## Discord's servers

discord-address = 可以 @我、回复我的消息，或输入 / 选择命令。
discord-address-in-threads = @我之后，我会在子区里回答，在那里不必再 @我；也可以输入 / 选择命令。
discord-cannot-post = 我无法在这里发消息，所以没有开始任何操作。请换一个频道，或请服务器管理员授予我以下权限：{ $permissions }。
discord-permission-view = 查看频道
discord-permission-send = 发送消息
discord-permission-send-in-threads = 在子区内发送消息
discord-blocked = 发往 Discord 的请求被 Cloudflare 或代理拦截了。回复会保留并重试。如果一直如此，请在 [channels.{ $channel }] 中设置 proxy，换一个出口地址。

## Slack

slack-get-tokens = 在 api.slack.com/apps 用 docs/slack.md 里的清单创建应用并安装。机器人令牌在 OAuth & Permissions 页面。再到 Basic Information 页面生成一个带 connections:write 权限的应用级令牌。
slack-ask-bot-token = 机器人令牌（xoxb-…）
slack-ask-app-token = 应用级令牌（xapp-…）
slack-token-rejected = Slack 拒绝了 [channels.{ $channel }] 的 { $key }（{ $code }）。请在 api.slack.com/apps 打开你的应用，{ $key ->
        [app_token] 到 Basic Information 页面生成一个带 connections:write 权限的应用级令牌，它以 xapp- 开头。
       *[other] 到 OAuth & Permissions 页面复制 Bot User OAuth Token，它以 xoxb- 开头。
    }
slack-needs-scopes = Slack 应用缺少以下权限：{ $scopes }。请在 OAuth & Permissions 页面把它们加入 Bot Token Scopes，然后重新安装应用。
slack-socket-mode-off = Slack 应用的 Socket Mode 已关闭。请在 api.slack.com/apps 开启，然后重启 goalpost。
slack-conflict = 可能有另一个程序也连接着这个 Slack 应用，它会分走一部分消息。请停掉它，或者让它们各用一个应用。
slack-message-limit = 这个 Slack 工作区的应用消息数已达上限。回复会保留并重试。请让工作区所有者检查套餐。
slack-deaf = Slack 不让我看到部分频道里的讨论。应用需要 channels:history 和 groups:history 权限，并订阅 message.channels 和 message.groups 事件。
slack-out-of-reach = Slack 无法列出有新回复的消息列。在从未找过机器人的旧消息列里，这段时间发出的消息只有在下次连接之前有人再次发言时才会补读。
slack-not-invited = 我不在这个聊天里，所以没有开始任何操作。请在频道里发送 /invite @{ $bot }，或者直接私信我。
slack-address = 想找我就 @我，发送 !help 可查看命令。
slack-address-in-threads = @我之后，我会在消息列里回答，在那里不必再 @我。发送 !help 可查看命令。
slack-prefix = Slack 自己占用了斜杠，所以我的命令在这里以 ! 开头。在消息列之外，也可以用 /goalpost status。
## DingTalk

dingtalk-ask-id = Client ID（原 AppKey）
dingtalk-ask-secret = Client Secret（原 AppSecret）
dingtalk-get-credentials = 在 open-dev.dingtalk.com 创建企业内部应用，添加机器人并选择 Stream 模式，发布机器人和应用，然后在“凭证与基础信息”中复制 Client ID 和 Client Secret。
dingtalk-rejected = 钉钉拒绝了应用的凭证。请从 open-dev.dingtalk.com 重新复制 Client ID 和 Client Secret，填入 [channels.{ $channel }] 的 client_id 和 client_secret。
dingtalk-no-stream = 钉钉拒绝建立 Stream 连接（{ $cause }）。请在 open-dev.dingtalk.com 把机器人的消息接收模式设为 Stream 模式，并发布应用。
dingtalk-no-robot = 钉钉找不到这个应用可用的机器人。请在 open-dev.dingtalk.com 的“应用能力”中添加机器人，并发布机器人和应用。如果是群聊，请确认机器人还在群里。
dingtalk-needs-permission = 钉钉应用缺少 { $permission } 权限。请在 open-dev.dingtalk.com 的“权限管理”中开通，并发布新版本。
dingtalk-address-unlisted = 钉钉不接受来自本服务器 IP 地址的调用。请在 open-dev.dingtalk.com 的“安全设置”中把它加入服务器出口 IP，或清空该列表。
dingtalk-calls-spent = 本组织这个月的钉钉 API 调用量已用完。发不出去的回复会等到该聊天的下一条消息再发。请联系组织管理员增加额度。
dingtalk-messages-spent = 本组织这个月的钉钉 Webhook 和 Stream 用量已用完，钉钉不再把消息内容交给机器人。请联系组织管理员增加额度。
dingtalk-how-to-address = 在群里找我，每条消息都请 @我，命令也一样。
dingtalk-caveat = 我离线时，钉钉不会替我保留消息。如果没有收到回答，请再发一次。
dingtalk-caveat-group = 钉钉只会把 @我的消息发给我，我离线时也不会保留。要在群里给我文件，请引用该文件并 @我。
dingtalk-caveat-outsider = 钉钉只允许我在你上一条消息之后的一段时间内给你发消息。如果耗时更久，随便给我发一条消息就能收到结果。
dingtalk-unknown-author = 某人
## QQ

qq-get-credentials = 在 q.qq.com 创建机器人，然后在“开发设置”中复制 AppID 和 AppSecret。
qq-ask-id = 机器人的 AppID
qq-ask-secret = 机器人的 AppSecret
qq-credentials-rejected = QQ 拒绝了机器人的 AppID 或 AppSecret。请在 q.qq.com 的“开发设置”中重新复制，填入 [channels.{ $channel }] 的 app_id 和 app_secret。
qq-address-not-listed = QQ 拒绝了来自本服务器地址的请求。请在 q.qq.com 的“开发设置”中，把服务器（或代理）的公网 IP 加入 IP 白名单。在此之前，回复会一直保留。
qq-needs-intent = QQ 没有授予机器人所需的事件权限。请在 q.qq.com 开通单聊、群聊消息和互动事件，然后重启 goalpost。如果不用互动事件，可在 [channels.{ $channel }] 中设置 buttons = false。
qq-offline = QQ 表示机器人尚未上线、已下架或已被封禁。请在 q.qq.com 查看它的状态和通知，恢复上线后重启 goalpost。
qq-refused-session = QQ 拒绝了连接，代码为 { $code }。请升级 goalpost；如果在 [channels.{ $channel }] 中设置了 api_url，也请一并检查。
qq-foreign-socket = 收到的 QQ 网关地址未加密，或者既不属于 qq.com 也不在 api_url 的主机上，因此没有向它发送机器人的令牌。请检查 [channels.{ $channel }] 的 api_url 和 proxy。
qq-session-lost = QQ 的会话无法恢复，将建立新会话。这期间发来的消息，QQ 不会补发。
qq-group-switches = 每个群的群主可在群内的机器人设置中控制两个开关，goalpost 无法读取它们。未开启“主动在群聊内发言”时，超过五分钟才得出的结果要等到下一次 @ 才能发出。未开启“获取群内全部消息”时，/listen 听不到任何讨论。
qq-how-to-address = 在群里找我，请 @ 我。
qq-may-be-deaf = 只有群主在本群的机器人设置中开启“获取群内全部消息”后，QQ 才会把其余的讨论发给我。
qq-long-work = QQ 限制我主动发消息。如果一直没有我的消息，随便发一条给我，积压的内容就会送达。
qq-long-work-in-group = 除非群主允许我主动发言，否则 QQ 只给我五分钟回复。如果一直没有我的消息，请 @ 我，积压的内容就会送达。
qq-unknown-author = 某人
## Feishu

feishu-get-app = 在 open.feishu.cn/app 创建企业自建应用并添加机器人，然后在“凭证与基础信息”中复制这两项。Lark 用户请前往 open.larksuite.com/app，并在运行 init 时加上 --channel feishu --api-url https://open.larksuite.com。
feishu-ask-app-id = App ID
feishu-ask-app-secret = App Secret
feishu-credentials-rejected = 飞书拒绝了应用的凭证。请从开发者后台的“凭证与基础信息”重新复制，填入 [channels.{ $channel }] 的 app_id 和 app_secret。如果是 Lark 应用，还需设置 api_url = "https://open.larksuite.com"。
feishu-wrong-host = 应用所属的平台与 api_url 不符。请在 [channels.{ $channel }] 中设置 api_url：Lark 用 https://open.larksuite.com ，飞书用 https://open.feishu.cn 。
feishu-socket-refused = 飞书拒绝了长连接（{ $cause }）。只有已发布且已启用的企业自建应用才能使用长连接。请在开发者后台检查，然后重启 goalpost。
feishu-too-many-connections = 这个应用与飞书的长连接太多。请停掉其他使用它的程序，它们也会分走一部分消息。
feishu-no-bot = 这个应用没有机器人。请在飞书开发者后台的“添加应用能力”中添加机器人，并发布新版本。
feishu-not-released = 应用尚未发布，或已被停用。请在飞书开发者后台发布版本，并请企业管理员审核通过。
feishu-scope-refused = 应用缺少权限（{ $cause }）。请在飞书开发者后台的“权限管理”中开通，并发布新版本。
feishu-lacks-scope = 缺少权限 { $scope }，机器人无法{ $purpose ->
        [send] 发送消息
        [private] 接收单聊消息
        [groups] 接收群里 @ 它的消息
        [read] 读取文件、被引用的消息和停机期间的消息
        [list] 找到停机期间第一次找它的群
        [upload] 发送文件
        [react] 标记正在排队的消息
       *[names] 获取成员的姓名
    }。请在飞书开发者后台的“权限管理”中开通，并发布新版本。
feishu-deaf = 在群里，飞书只把 @ 机器人的消息发给它。要让它旁听讨论，请在开发者后台开通权限 im:message.group_msg，发布新版本，然后重启 goalpost。
feishu-no-callback = 点击按钮会报错 200340。请在 goalpost 运行时，到“事件与回调”的“回调配置”中选择长连接，添加 card.action.trigger，并发布新版本；“事件配置”中的 im.message.receive_v1 也要这样设置。没有按钮时，仍可输入 /approve 等命令。
feishu-callbacks-unknown = 无法检查应用的回调配置，这需要权限 application:application:self_manage。在“事件与回调”中，im.message.receive_v1 和 card.action.trigger 都必须使用长连接。
feishu-quota-spent = 企业本月的飞书 API 调用次数已用完。回复会保留，等额度恢复或提高后再发送。要减少调用，可在 [channels.{ $channel }] 中设置 previews = false。
feishu-address-unlisted = 飞书拒绝来自这个地址的调用（{ $cause }）。请在开发者后台的“安全设置”中把它加入 IP 白名单。
feishu-out-of-range = 这位成员不在应用的可用范围内。请在飞书开发者后台发布新版本时把对方加入。
feishu-out-of-reach = 飞书无法列出机器人的单聊，也无法列出有新回复的话题。在从未找过机器人的单聊或旧话题里，这段时间发出的消息只有在飞书重发，或下次连接之前有人再次发言时才会读到。
feishu-how-to-address = 在群里找我，请 @ 我。要给我文件，请回复那个文件并 @ 我。
feishu-unnamed = 用户 { $id }
feishu-chat-history = 聊天记录
