## goalpost import

import-no-config = { $dir } 中没有 config.yaml；请指定 DeerFlow 的安装目录
import-unreadable = 无法读取 { $file }
import-malformed = { $file } 第 { $line } 行格式有误；请修正后重新导入
import-slip = { $file } 第 { $line } 行格式有误：{ $slip }
import-tab = 请用空格缩进，不要用制表符
import-empty-config = { $file } 中没有任何设置；请指定 DeerFlow 的安装目录
import-bad-settings = { $file } 不是有效的 TOML；运行 `goalpost doctor` 可查看出错的行
import-other-gateway = { $file } 中已有其他类型的 [gateway]，未做任何更改；请删除该表，或将 GOALPOST_HOME 指向一个新目录
import-cannot-append = 无法把新的表加入 { $file }，未做任何更改；请把其中的渠道写成 [channels.名称] 表，不要用内联写法

import-table-added = 新增 [{ $table }]。
import-table-kept = 你的设置中已有 [{ $table }]，保持不变。如需改用 DeerFlow 的设置，请删除该表后重新导入。
import-gateway-url = DeerFlow 的地址是 { $url }。如果这个主机名只在容器内可用，请修改 url。
import-no-token = 没有找到内部令牌。除非 DeerFlow 已关闭认证，否则请在启动它时设置 DEER_FLOW_INTERNAL_AUTH_TOKEN，并把同一个值填入 token。
import-needs-variable = 它会读取环境变量 { $name }，请在运行 goalpost 的环境中设置。
import-no-model = 无法沿用 DeerFlow 的第一个模型。请自行添加 [model]：/goal draft 需要它，旧版 DeerFlow 上的 /goal from-chat 也需要。

import-access-listed = 以下用户仍可使用：{ $users }。
import-access-lost = 以下用户有聊天记录但不在名单中，将无法使用：{ $users }。
import-access-servers = 以下服务器的成员仍可使用：{ $servers }。
import-access-was-open = DeerFlow 原先对所有人开放。已有的用户（{ $users }）和已有聊天的成员（{ $groups }）仍可使用；其他人将失去访问权限，需由管理员批准配对码后才能使用。
import-needs-mention = 在服务器频道中，机器人今后只在被提及或被回复时才回答。

import-chat = { $chat } 沿用会话 { $thread }。
import-group = { $chat } 沿用会话 { $thread }，即其 { $count } 个会话中最近的一个。每个群现在只有一个会话，其余的仍留在 DeerFlow 中。
import-chat-kept = { $chat } 在 goalpost 中已有自己的会话，保持不变。
import-own-user = 每个聊天收到第一条消息时，它的会话会转到独立的 DeerFlow 用户名下，DeerFlow 自带的渠道将无法再访问。私聊保留原有的记忆和文件；群聊的记忆从头开始。

import-other-channel = 未导入渠道 { $channel }：goalpost 不支持这种渠道。
import-no-bot-token = 未导入渠道 { $channel }：它没有 { $key }。
import-channel-session = 未导入 { $channel } 的 session 设置。可以在各个聊天中用 /agent 和 /model 选择。
import-no-chats = 在 { $dir } 中没有找到聊天。如果 DeerFlow 的数据在别处，请用 --data 指定。
import-stale-chats = 这个 DeerFlow 已把聊天绑定迁入数据库。以上是迁移时的状态，此后出现的聊天会从新会话开始。
import-linked-accounts = 已关联账号的聊天保存在 DeerFlow 的数据库中，未被导入。它们会从新会话开始，其用户需要加入名单或完成配对。
import-stop-poller = 运行 `goalpost serve` 之前，请先关闭 DeerFlow 自己的轮询：在它的 config.yaml 中把已导入的渠道都设为 enabled: false（或在网页界面中断开），然后重启。一个机器人不能同时由两个程序接管。
import-dry-run = 这是一次演练，未做任何更改。
import-done = 导入完成。设置保存在 { $file }，可用 `goalpost doctor` 检查。
