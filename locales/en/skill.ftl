## /skills
command-skills = List the agent's skills
skill-list =
    Skills. To use one, send its name with your request after it:
    { $list }
skill-none = There are no skills yet. Whoever runs this bot can add them to the folder "skills" in its home.
skill-not-here = This thread's gateway does not list its skills.

## doctor
skill-doctor = skills
skill-doctor-no-file = the folder has no SKILL.md, so it is not a skill
skill-doctor-no-header = SKILL.md must begin with its name and description, between two lines of ---
skill-doctor-no-description = SKILL.md has no description; add a line that begins with description: and says when to use it
skill-doctor-bad-yaml = the head of SKILL.md is not YAML; close the quote or the bracket in { $cause }
skill-doctor-unreadable = it cannot be read: { $cause }
skill-doctor-name-taken = an earlier folder's skill is named { $name } too, and is the one that is used; rename one
skill-doctor-too-many = only { $count } skills are read from one place; remove some
