## /skills
command-skills = 列出智能体的技能
skill-list =
    技能如下。发送技能名称，后面写上你的要求即可使用：
    { $list }
skill-none = 还没有技能。机器人的管理员可以把技能放进其主目录下的 skills 文件夹。
skill-not-here = 这个会话所用的网关不提供技能列表。

## doctor
skill-doctor = 技能
skill-doctor-no-file = 文件夹里没有 SKILL.md，因此不算技能
skill-doctor-no-header = SKILL.md 必须以名称和描述开头，并写在两行 --- 之间
skill-doctor-no-description = SKILL.md 缺少描述；请加一行 description:，说明何时使用
skill-doctor-bad-yaml = SKILL.md 的开头不是有效的 YAML；请补全引号或括号：{ $cause }
skill-doctor-unreadable = 无法读取：{ $cause }
skill-doctor-name-taken = 排在前面的文件夹里已有名为 { $name } 的技能，实际使用的是那一个；请改名
skill-doctor-too-many = 每处最多读取 { $count } 个技能；请删除一些
