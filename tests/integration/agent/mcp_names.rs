use regex::Regex;

use super::{mcp::offered, *};
use crate::support::mcp::Mcp;

async fn offered_now(bot: &Bot) -> Vec<String> {
    bot.chat.echo(&fresh_answer()).await;
    offered(bot)
}

#[tokio::test]
async fn every_tool_has_a_valid_name_of_its_own_that_nothing_changes() {
    let long = ["a", "b"].map(|end| format!("{}{end}", "x".repeat(70)));
    let tools = ["查询天气", "查询汇率", "a.b", "a/b", "a_b", long[0].as_str(), long[1].as_str()];
    let server = Mcp::with(&tools).await;
    let mut bot = Bot::with(&format!("{AUTO}{}", server.settings("box"))).await;
    let names = offered_now(&bot).await;
    assert_eq!((names.len(), names[4].as_str()), (tools.len(), "box__a_b"));
    assert!(bot.model.last(Purpose::Chat).mentions("查询汇率"));
    let valid = Regex::new("^[A-Za-z_][A-Za-z0-9_-]{0,63}$").unwrap();
    for (name, tool) in names.iter().zip(tools) {
        assert!(valid.is_match(name), "{name}");
        assert_eq!(call(&bot, name, json!({})).await, format!("{tool} ran"));
    }

    // Its neighbours go, and one comes whose own name is the one that it was given.
    server.change(&[names[3].strip_prefix("box__").unwrap(), "a/b"]);
    bot.restart().await;
    let later = offered_now(&bot).await;
    assert_eq!((later.len(), &later[1]), (2, &names[3]));
    assert_eq!(call(&bot, &names[3], json!({})).await, "a/b ran");
}

#[tokio::test]
async fn servers_whose_names_overlap_or_begin_with_a_digit_keep_their_own_tools() {
    let (first, second) = (Mcp::with(&["b__c"]).await, Mcp::with(&["c"]).await);
    let settings = [AUTO.to_owned(), second.settings("1st"), first.settings("a"), second.settings("a__b")].concat();
    let mut bot = Bot::with(&settings).await;
    let names = offered_now(&bot).await;
    assert!(names.len() == 3 && names[0].starts_with("_1st__c"), "{names:?}");
    for (name, result) in names.iter().zip(["c ran", "b__c ran", "c ran"]) {
        assert_eq!(call(&bot, name, json!({})).await, result);
    }

    bot.home.configure(&format!("[tools]\ndisabled = [\"a\", \"{}\"]", names[0]));
    bot.restart().await;
    assert_eq!(offered_now(&bot).await, [names[2].as_str()]);
}

#[tokio::test]
async fn a_list_takes_the_servers_spelling_for_one_tool_and_the_flattened_name_for_all_that_share_it() {
    let long = "x".repeat(70);
    let server = Mcp::with(&["查询天气", "查询汇率", "a.b", "a/b", long.as_str()]).await;
    let disabled = format!("[tools]\ndisabled = [\"box__查询天气\", \"box__a_b\", \"box__{}\"]\n", &long[..59]);
    let bot = Bot::with(&format!("{AUTO}{disabled}{}", server.settings("box"))).await;
    let names = offered_now(&bot).await;
    assert_eq!(names.len(), 1, "{names:?}");
    assert_eq!(call(&bot, &names[0], json!({})).await, "查询汇率 ran");
    assert!(!bot.server().log().contains("does not have"));
}

#[tokio::test]
async fn a_flattened_name_holds_in_each_list() {
    let server = Mcp::with(&["pay.out", "wipe.all", "look.up"]).await;
    let lists = "[tools]\nask = [\"box__pay_out\"]\n[access]\nadmin_tools = [\"box__wipe_all\"]\n\
        [subagents.clerk]\ntools = [\"box__look_up\"]\n";
    let bot = Bot::with(&format!("{lists}{}", server.settings("box"))).await;
    let names = offered_now(&bot).await;
    assert_has(&call_in(&bot, &bot.private(BOB), &names[1], json!({})).await, "Only an admin");

    let task = Reply::tool("task", json!({"subagent_type": "clerk", "description": "Look it up"}));
    bot.model.chat(task).chat("Looked").chat("Delegated");
    bot.chat.ask("Have it done", "Delegated").await;
    assert!(bot.model.asked(Purpose::Chat).iter().any(|prompt| prompt.tools == [names[2].as_str()]));

    bot.model.chat(Reply::tool(&names[0], json!({})));
    bot.chat.ask("Pay", says("approval-request")).await;
    assert!(server.asked("tools/call").is_empty());
}

#[tokio::test]
async fn a_rule_under_the_flattened_name_rejects_a_tool_but_does_not_approve_it() {
    for (button, is_rejected) in [("button-always-reject", true), ("button-always-approve", false)] {
        let server = Mcp::with(&["a_b", "a.b"]).await;
        let bot = Bot::with(&server.settings("box")).await;
        bot.model.chat(Reply::tool("box__a_b", json!({}))).chat("Decided");
        let card = bot.chat.ask("Go", says("approval-request")).await;
        bot.chat.press(&card, says(button));
        bot.chat.expect("Decided").await;
        let dotted = offered(&bot).remove(1);
        if is_rejected {
            assert_has(&call(&bot, &dotted, json!({})).await, "rejected this tool");
        } else {
            bot.model.chat(Reply::tool(&dotted, json!({})));
            bot.chat.ask("And the other", says("approval-request").and(&dotted)).await;
        }
    }
}

#[tokio::test]
async fn a_listed_tool_that_would_match_nothing_is_reported() {
    let server = Mcp::with(&["look.up"]).await;
    let asking = |tool: &str| format!("[tools]\nask = [\"{tool}\"]\n{}", server.settings("words"));
    assert_has(&refusal_of(&asking("word__look.up")).await, "which is no tool");
    let bot = Bot::with(&asking("words__lookup")).await;
    bot.server().logged(Matcher::from("does not have").and("words__lookup")).await;
}
