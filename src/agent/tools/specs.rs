//! How the built-in tools are described to the model. Every word is paid for in every request.

use super::{HISTORY_TOOL, SCHEDULE_TOOL, SHELL_TOOL, WAIT_TOOL, code};
use crate::{
    chat::{ASK_TOOL, REMEMBER_TOOL, SKILL_TOOL},
    config::ToolSettings,
    model::ToolSpec,
};
use serde_json::{Map, Value, json};

fn spec(name: &str, description: &str, required: &[&str], optional: Value) -> ToolSpec {
    // In the order in which a model should write them.
    let mut properties: Map<_, _> =
        required.iter().map(|name| ((*name).to_owned(), json!({ "type": "string" }))).collect();
    properties.extend(optional.as_object().cloned().unwrap_or_default());
    let parameters = json!({ "type": "object", "properties": properties, "required": required });
    ToolSpec { name: name.to_owned(), description: description.to_owned(), parameters }
}

pub fn built_in(settings: &ToolSettings) -> Vec<ToolSpec> {
    let offset = json!({ "type": "integer", "description": "The character to start at" });
    let raw = json!({ "type": "boolean", "description": "Give HTML as its source" });
    let line = json!({ "type": "integer" });
    let filter = json!({ "type": "string", "description": "A folder, a file, or a glob such as *.md" });
    let mut specs = vec![
        spec(
            "calculator",
            "Exact arithmetic and units, such as (3 + 4) * 2^10 or 5 miles to km.",
            &["expression"],
            json!({}),
        ),
        spec(
            "read_file",
            "Reads a workspace file as text; PDF, Word, Excel, slides and zip too.",
            &["path"],
            json!({ "start_line": line, "end_line": line, "offset": offset, "raw": raw }),
        ),
        spec("write_file", "Creates or replaces a workspace file.", &["path", "content"], json!({})),
        spec(
            "edit_file",
            "Replaces old_text, which must occur exactly once, in a workspace file.",
            &["path", "old_text", "new_text"],
            json!({}),
        ),
        spec(
            "list_files",
            "Lists the workspace's files, or those under path.",
            &[],
            json!({ "path": { "type": "string" } }),
        ),
        spec(
            "search_files",
            "Finds text in the workspace's files and their names. Gives path:line: text.",
            &["query"],
            json!({ "path": filter, "regex": { "type": "boolean" } }),
        ),
        code::spec(),
        spec("send_file", "Sends a workspace file to the user with your answer.", &["path"], json!({})),
        spec("fetch_url", "Reads a public web page or document as text.", &["url"], json!({ "offset": offset })),
        spec(
            ASK_TOOL,
            "Asks the user and waits for the answer. Options become buttons.",
            &["question"],
            json!({ "options": { "type": "array", "items": { "type": "string" } } }),
        ),
        spec(
            SCHEDULE_TOOL,
            "Does task later: once at 20m or 2027-01-04T09:00, or by cron such as 0 9 * * 1, in local time. \
             task must stand alone. A reminder is only sent; a watch speaks only of news.",
            &["task"],
            json!({
                "at": { "type": "string" },
                "cron": { "type": "string" },
                "kind": { "type": "string", "enum": ["prompt", "reminder", "watch", "goal"] },
            }),
        ),
        spec(
            REMEMBER_TOOL,
            "Keeps one short, lasting fact about the user or group for later threads.",
            &["fact"],
            json!({
                "replaces": { "type": "string", "description": "The old fact that it corrects" },
                "forget": { "type": "boolean", "description": "Drop the fact instead" },
            }),
        ),
        spec(HISTORY_TOOL, "Finds what was said in this chat's earlier threads, by keywords.", &["query"], json!({})),
        spec(
            SKILL_TOOL,
            "Loads a skill's instructions, or reads a file of its folder.",
            &["name"],
            json!({ "file": { "type": "string" }, "offset": offset }),
        ),
        spec(
            WAIT_TOOL,
            "Parks the goal until a time, up to 30 days ahead, when there is nothing to do before then. \
             until is a length such as 20m, or a local time such as 2027-01-04T09:00.",
            &["until"],
            json!({ "reason": { "type": "string" } }),
        ),
    ];
    if settings.search.is_some() {
        specs.push(spec("web_search", "Searches the web.", &["query"], json!({})));
    }
    if settings.shell {
        specs.push(spec(SHELL_TOOL, "Runs a command with sh in the workspace.", &["command"], json!({})));
    }
    specs
}
