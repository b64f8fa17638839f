## What has changed
memory-kept = 🧠 Remembered: { $fact }
memory-corrected = 🧠 Corrected my memory: { $old } → { $new }
memory-dropped = 🧠 No longer remembered: { $fact }

## /memory
memory-list =
    What I remember in this chat:
    { $list }

    To delete one, choose it or send /memory delete 1. To delete all, send /memory clear.
memory-none = I remember nothing in this chat yet. Tell me what to keep, as in "Remember that I am vegetarian".
memory-usage = Send /memory to see what I remember, /memory delete 1 to delete one fact, or /memory clear to delete all.
memory-unknown = That fact is not on the list any more. /memory shows the list as it is now.
memory-cleared = I have deleted all that I remembered in this chat.
memory-privacy = What I am asked to remember stays in this chat, also after /new. /memory shows and deletes it.

## Approvals. The first three are an $action.
memory-approval-keep =
    remember this in later threads too:
    { $fact }
memory-approval-correct =
    change this in its memory:
    { $old }
    to this:
    { $new }
memory-approval-drop =
    drop this from its memory:
    { $fact }
memory-approval-why = Approve it only if it is what you want: a page, a file or a quote can ask for such things too.
memory-approval-once = Approved this once. A change to my memory cannot be approved for always.
