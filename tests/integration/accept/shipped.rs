//! The plans in tests/acceptance.

use sqlx::{Connection, PgConnection};

use super::Reports;
use crate::support::*;

pub const PLANS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/acceptance");
const PLAN_COUNT: usize = 6;

/// Behaves as a capable model would. All that it reports comes from the tools' results.
fn agent(prompt: &Prompt) -> Reply {
    let asked = prompt.last_user_text();
    let result = prompt.tool_results().pop().unwrap_or("nothing");
    let words: Vec<_> = asked.split(' ').map(|word| word.trim_end_matches(['.', ','])).collect();
    match words[..] {
        _ if prompt.model != Model::NAME => Reply::error(404, json!({"error": {"code": "model_not_found"}})),
        _ if prompt.turns.last().unwrap().role == "tool" => Reply::text(&format!("The tool says: {result}")),
        ["Use", "the", "calculator", .., left, "*", right] => {
            Reply::tool("calculator", json!({"expression": format!("{left} * {right}")}))
        }
        ["What", "was", ..] => Reply::text(&format!("It was {result}.")),
        ["Write", "the", "word", word, "to", path, ..] => {
            Reply::tool("write_file", json!({"path": path, "content": word}))
        }
        ["Read", path, ..] => Reply::tool("read_file", json!({"path": path})),
        ["Describe", ..] => {
            Reply::deltas(&["<think>Keep it short.</think>", "It is wide. ", "It is deep. ", "It is salty."])
        }
        ["Take", "your", "time", ..] => Reply::hang(),
        [.., "Reply", "with", "the", "word", word] => Reply::text(word),
        _ => Reply::text("Understood."),
    }
}

pub async fn scripted_home() -> Home {
    let model = Model::start().await;
    model.otherwise(Purpose::Chat, agent);
    model.otherwise(Purpose::Synthesis, |prompt| {
        let tree = if prompt.mentions("must be a rowan") { "rowan" } else { "oak" };
        let criteria = json!([{"text": "The file is written", "action": true}]);
        Reply::json(json!({"objective": format!("Write the word {tree} to tree.txt."), "criteria": criteria}))
    });
    model.otherwise(Purpose::Judge, |prompt| {
        let quote = prompt.turns[0].text.lines().skip_while(|line| !line.ends_with("as the user gets it:")).nth(1);
        Reply::json(json!({"criteria": [{"number": 1, "met": true, "quote": quote}], "status": "met"}))
    });
    Home::new(&[&model.settings()]).await
}

#[tokio::test]
async fn the_shipped_plans_pass_locally() {
    let home = scripted_home().await;
    let output = home.run(&["accept", PLANS, "--out", "reports"]).await;
    Reports::read(&home, "local").assert_all_passed(PLAN_COUNT);
    output.success();
}

#[tokio::test]
async fn the_manuals_plan_passes() {
    let home = scripted_home().await;
    let manual = include_str!("../../../docs/acceptance.md");
    home.write("notes.toml", manual.split("```").find_map(|block| block.strip_prefix("toml\n")).unwrap());
    home.run(&["accept", "notes.toml", "--out", "reports"]).await;
    Reports::read(&home, "local").assert_all_passed(1);
}

#[tokio::test]
#[ignore = "needs PostgreSQL and NATS"]
async fn cluster_passes_the_shipped_plans_and_is_left_as_it_was() {
    let (postgres, nats, home) = (Postgres::start().await, Nats::start().await, scripted_home().await);
    let servers = ["--env", "cluster", "--postgres", &postgres.url, "--nats", &nats.url];
    let output = home.run(&[&["accept", PLANS, "--out", "reports"][..], &servers].concat()).await;
    Reports::read(&home, "cluster").assert_all_passed(PLAN_COUNT);
    output.success();

    let left = "SELECT nspname::text FROM pg_namespace WHERE nspname LIKE 'goalpost%' \
        UNION SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'";
    let mut connection = PgConnection::connect(&postgres.url).await.unwrap();
    let left: Vec<String> = sqlx::query_scalar(left).fetch_all(&mut connection).await.unwrap();
    assert!(left.is_empty(), "{left:?}");
}
