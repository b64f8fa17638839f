//! Records that the fixtures do not have: damaged ones, and rare ones.

use super::*;

async fn json_of(home: &Home, query: &str) -> Vec<Value> {
    home.sql(query).await.iter().map(|row| serde_json::from_str(row[0].as_str().unwrap()).unwrap()).collect()
}

#[tokio::test]
async fn what_cannot_be_read_is_set_aside_and_stops_nothing() {
    let mut bot = first_release().await;
    let damage = r#"
        UPDATE conversations SET state = replace(state, '"lang":"en","created_at"', '"lang":"fr","created_at"')
            WHERE id = 'telegram:424242';
        UPDATE conversations SET state = '{"id":' WHERE id = 'telegram:1000001';
        UPDATE conversations SET state = replace(state, '"halted":"paused"', '"halted":7') WHERE id = 'telegram:1000002';
        UPDATE people SET state = '[' WHERE id = 'telegram:808080';
        UPDATE checkpoints SET body = '{' WHERE number = 2"#;
    bot.home.sql(damage).await;
    let damaged =
        "SELECT state FROM conversations WHERE id IN ('telegram:424242', 'telegram:1000001', 'telegram:1000002')";
    let originals = bot.home.sql(&format!("{damaged} ORDER BY id")).await;

    take_over(&mut bot).await;

    for user in [ADA, ASKED, PAUSED] {
        bot.private(user).expect(says("unreadable")).await;
        bot.private(user).echo("Still there?").await;
    }
    assert!(bot.model.last(Purpose::Chat).mentions("Count the boats"));
    assert!(call(&bot, &bot.chat, "read_file", json!({"path": "plan.txt"})).await.contains("枫 first"));
    let kept = "SELECT body FROM unreadable WHERE kind = 'conversation' ORDER BY conversation";
    assert_eq!(bot.home.sql(kept).await, originals);
    assert_eq!(bot.home.count("unreadable WHERE kind = 'person' AND body = '['").await, 1);
}

#[tokio::test]
async fn every_kind_of_job_is_converted_and_so_are_the_fields_that_came_after_the_release() {
    let Bot { home, .. } = &first_release().await;
    let bobs = "SELECT state FROM conversations WHERE id = 'telegram:515151'";
    let mut state = json_of(home, bobs).await.remove(0);
    let (thread, sender) = (state["thread"].clone(), state["work"]["turns"][0]["origin"]["sender"].clone());
    let brief = json!({"hint": null, "from": null, "amends": null, "as_draft": false, "start": true, "files": []});
    let plan = json!({"objective": "Rest", "criteria": []});
    let order = json!({"plan": plan, "attachments": [], "files": [], "start": true, "is_resumed": false});
    let late =
        json!({"thread": thread["id"], "brief": brief, "baseline": {"backend": null}, "goal_revision": 0, "until": 1});
    let interrupt = json!({"ask": {"question": {"text": "Why?", "options": []}}, "token": null});
    let resume = json!({"input": {"resume": {"interrupt": interrupt, "response": "approved"}}, "mode": "chat"});
    let jobs = [
        (json!({"synthesize": {"brief": brief}}), "/synthesize/brief/authors", json!([sender])),
        (json!({"save_goal": order}), "/save_goal/authors", json!([sender])),
        (json!({"await_goal": late}), "/await_goal/baseline", json!({"gateway": null})),
        (json!({"ask": resume}), "/ask/input/resume/span", json!({"after": 0, "head": 3})),
        (json!({"erase": {"threads": [thread["backend"]]}}), "/erase/threads/0/gateway", json!("default")),
        (json!({"erase_memory": {"is_promised": true}}), "/erase_memory/gateway", json!("default")),
        (json!({"choose": {"topic": "models", "name": "pro", "is_new": false}}), "/choose/name", json!("pro")),
        (json!("show_goal"), "", json!("show_goal")),
    ];
    for (index, (job, ..)) in jobs.iter().enumerate() {
        let mut turn = state["work"]["turns"][1].clone();
        (turn["key"], turn["job"]) = (json!(format!("job-{index}")), job.clone());
        state["errands"]["turns"].as_array_mut().unwrap().push(turn);
    }
    (state["imported_user"], state["has_shared_memory"]) = (json!("515151"), json!(true));
    state["session"] = json!({"has_ended": false, "metadata": {}, "stateless_caller": "digest"});
    home.sql(&format!("UPDATE conversations SET state = '{state}' WHERE id = 'telegram:515151'")).await;

    home.run(&["pair", "list"]).await.success();

    let turns = json_of(home, "SELECT body FROM turns WHERE id LIKE 'job-%' ORDER BY id").await;
    assert_eq!(turns.len(), jobs.len());
    for (turn, (_, pointer, expected)) in turns.iter().zip(&jobs) {
        assert_eq!(turn["job"].pointer(pointer), Some(expected), "{turn}");
    }
    let converted = json_of(home, bobs).await.remove(0);
    for pointer in ["/imported_user", "/has_shared_memory", "/session/stateless_caller"] {
        assert_eq!(converted.pointer(pointer), state.pointer(pointer));
    }
    assert!(converted.get("work").is_none() && converted.get("errands").is_none());
}
