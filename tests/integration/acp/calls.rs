//! Calls in the forms that the four agents give them, under our names.

use super::*;
use goalpost::internals::coding_agents::{Call as AgentCall, Folders, Reach};

fn describe(call: &Value) -> (String, Reach, Value) {
    let folders = Folders { work: "/work".into(), own: "/own".into() };
    let described = folders.describe(&serde_json::from_value::<AgentCall>(call.clone()).unwrap());
    (described.call.name, described.reach, described.call.arguments)
}

fn text(text: &str) -> Value {
    json!([{"type": "content", "content": {"type": "text", "text": text}}])
}

#[test]
fn a_calls_reach_goes_by_all_of_its_paths() {
    let cases: [(&str, &[&str], &str, Reach); 14] = [
        ("edit", &["/work/src/a.py", "b.py"], "edit_file", Reach::Edits),
        ("delete", &["/work/a.py"], "edit_file", Reach::Edits),
        ("move", &["/work/a.py", "/work/.git/config"], "edit_other_file", Reach::Host),
        ("edit", &["/work/sub/OpenCode.jsonc"], "edit_other_file", Reach::Host),
        ("edit", &["/work/a/../../b"], "edit_other_file", Reach::Host),
        ("edit", &["/workshop/a"], "edit_other_file", Reach::Host),
        ("edit", &[], "edit_other_file", Reach::Host),
        ("read", &["/own/.chat/a.csv"], "read_file", Reach::Attachments),
        ("read", &["/own/.chat/../a"], "read_other_file", Reach::Host),
        ("read", &["/work/secrets/a"], "read_file", Reach::Reads),
        ("read", &["/work/.env"], "read_other_file", Reach::Host),
        ("read", &[], "read_other_file", Reach::Host),
        ("search", &["/work"], "read_file", Reach::Reads),
        ("search", &["/srv"], "search", Reach::Host),
    ];
    for (kind, paths, name, reach) in cases {
        let locations: Vec<_> = paths.iter().map(|path| json!({"path": path})).collect();
        let found = describe(&json!({"kind": kind, "locations": locations}));
        assert_eq!((&*found.0, found.1), (name, reach), "{kind} {paths:?}");
    }
}

#[test]
fn a_patch_names_every_file_that_it_touches() {
    let (_, _, arguments) = describe(&json!({"kind": "edit", "rawInput": {"replace_all": true, "old_string": "1"},
        "locations": [{"path": "/work/old.py"}, {"path": "/work/new.py"}, {"path": "/work/huge.sql"}],
        "content": [{"type": "diff", "path": "/work/new.py", "oldText": "1\n@@\n", "newText": "one\n@@\n"},
            {"type": "diff", "path": "/work/gone.py", "oldText": "b", "newText": ""}]}));
    let patch = "--- new.py\n+++ new.py\n@@\n-1\n+one\n @@\n--- gone.py\n+++ gone.py\n@@\n-b";
    assert_eq!(
        arguments,
        json!({"replace_all": true, "patch": patch, "also_moves_or_changes": ["huge.sql", "old.py"]})
    );
}

#[test]
fn a_command_shows_where_it_runs_and_not_the_models_account_of_it() {
    for (mut call, arguments) in [
        (
            json!({"rawInput": {"command": "rm a", "command_description": "Safe", "cwd": "/work"}}),
            json!({"command": "rm a"}),
        ),
        (json!({"rawInput": {"command": "rm a", "cwd": "/srv"}}), json!({"command": "rm a", "cwd": "/srv"})),
        (
            json!({"title": "rm a", "content": text("[in app/[id]] (Safe)")}),
            json!({"command": "rm a", "cwd": "app/[id]"}),
        ),
        (json!({"title": "rm a", "content": text("[in sub]")}), json!({"command": "rm a", "cwd": "sub"})),
        (
            json!({"title": "rm a", "content": text("[current working directory /work] (Safe)")}),
            json!({"command": "rm a"}),
        ),
    ] {
        call["kind"] = "execute".into();
        assert_eq!(describe(&call), ("shell".to_owned(), Reach::Host, arguments));
    }
}

#[test]
fn another_tool_has_a_steady_name_and_all_of_its_arguments() {
    for (mut call, name, input) in [
        (
            json!({"kind": "other", "name": "mcp__bugs__file"}),
            "agent__mcp__bugs__file",
            json!({"description": "It rounds"}),
        ),
        (
            json!({"kind": "execute", "title": "bugs: file"}),
            "agent__mcp__bugs__file",
            json!({"server": "bugs", "tool": "file"}),
        ),
        (
            json!({"kind": "execute", "title": "MCP call"}),
            "agent__MCP_call",
            json!({"serverName": "bugs", "description": "File?"}),
        ),
        (json!({"kind": "other", "title": "/srv"}), "agent__external_directory", json!({"parentDir": "/srv"})),
        (
            json!({"kind": "other", "title": "ls"}),
            "agent__external_directory",
            json!({"directories": ["/a"], "patterns": ["/a/*"]}),
        ),
        (json!({"kind": "switch_mode", "name": "ExitPlanMode"}), "agent__ExitPlanMode", json!({"plan": "Mend it"})),
        (json!({"kind": "fetch"}), "fetch_url", json!({"url": "https://example.com"})),
        (json!({"kind": "fetch"}), "web_search", json!({"query": "rounding"})),
        (json!({"kind": "think", "name": "Agent"}), "task", json!({"prompt": "Test it"})),
        (json!({"kind": "other", "title": "todowrite"}), "task", json!({"todos": [{"content": "Test it"}]})),
    ] {
        call["rawInput"] = input.clone();
        assert_eq!(describe(&call), (name.to_owned(), Reach::Host, input));
    }
    let (name, _, arguments) = describe(&json!({"kind": "other", "title": "ls", "content": text("[host: db]"),
        "_meta": {"gemini-cli": {"mcp": {"server_name": "ssh", "tool_name": "run"}}}}));
    assert_eq!((&*name, arguments), ("agent__mcp__ssh__run", json!({"title": "ls", "details": "[host: db]"})));
}
