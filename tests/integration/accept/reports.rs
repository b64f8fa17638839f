//! What an operator is told, and what a run leaves alone.

use super::Reports;
use crate::support::*;

const CRITERIA: &str = r#"
[criteria]
polite = { text = "It is polite.", severity = "minor" }
right = { text = "It is right.", severity = "critical" }
"#;

const ECHO: &str = r#"
[[scenario]]
name = "Echo"
[[scenario.step]]
send = "hello"
checks = [{ criterion = "right", on = "reply", contains = "ECHO: hello" }]
"#;

const ARGUMENTS: [&str; 4] = ["accept", "plan.toml", "--out", "reports"];

async fn with_plan(scenarios: &str) -> (Home, Model) {
    let model = Model::start().await;
    let home = Home::new(&[&model.settings()]).await;
    home.write("plan.toml", format!("{CRITERIA}{scenarios}"));
    (home, model)
}

/// Runs a plan that must not pass.
async fn failing(home: &Home) -> Reports {
    home.run(&ARGUMENTS).await.failure();
    Reports::read(home, "local")
}

#[tokio::test]
async fn failures_are_listed_by_severity_with_their_place_and_evidence() {
    let (home, model) = with_plan(
        r#"
        [[scenario]]
        name = "Sums"
        [[scenario.step]]
        send = "Hello"
        checks = [{ criterion = "polite", on = "reply", contains = "please" }]
        [[scenario.step]]
        send = "What is 2 + 2?"
        checks = [{ criterion = "right", on = "reply", matches = '\b4\b' }]
        [[scenario.step]]
        send = "Thanks"
        checks = [{ criterion = "polite", on = "reply", contains = "thanks" }]
        "#,
    )
    .await;
    model.chat("What now?").chat("It is 5.");

    let reports = failing(&home).await;

    assert_eq!(reports.steps(), [["failed", "failed", "passed"]]);
    assert_eq!(reports.json["summary"], json!({"total": 3, "passed": 1, "failed": 2, "not_run": 0}));
    let order = ["## Critical", "plan › Sums › Step 2", "It is right.", "It is 5.", "## Minor", "Step 1", "What now?"];
    let places = order.map(|part| reports.fixes.find(part).unwrap_or_else(|| panic!("{part}: {}", reports.fixes)));
    assert!(places.is_sorted(), "{}", reports.fixes);
    assert!(!reports.fixes.contains("Step 3") && reports.results.contains("echo: Thanks"));
}

#[tokio::test]
async fn a_step_that_could_not_run_is_no_pass_and_nor_are_those_after_it() {
    let scenarios = r#"
        [[scenario]]
        name = "No such button"
        [[scenario.step]]
        press = "Approve"
        [[scenario.step]]
        send = "never sent"
        checks = [{ criterion = "right", on = "error", exactly = 0 }]

        [[scenario]]
        name = "Audit is off"
        [[scenario.step]]
        send = "hi"
        checks = [{ criterion = "right", on = "audit", name = "tool.call", exactly = 0 }]
        "#;
    let (home, model) = with_plan(&format!("{scenarios}{ECHO}")).await;

    let reports = failing(&home).await;

    assert_eq!(reports.steps(), [vec!["not_run", "not_run"], vec!["not_run"], vec!["passed"]]);
    for reason in ["No button labelled \"Approve\"", "An earlier step could not run", "Audit is off."] {
        assert!(reports.fixes.contains(reason), "{}", reports.fixes);
    }
    assert!(model.prompts.matching(|prompt| prompt.mentions("never sent")).is_empty());
}

#[tokio::test]
async fn a_step_that_takes_too_long_did_not_run() {
    let (home, model) = with_plan(&format!("{ECHO}timeout = \"200ms\"")).await;
    model.chat(Reply::hang());
    let reports = failing(&home).await;
    assert_eq!(reports.steps(), [["not_run"]]);
    assert!(reports.fixes.contains("within 200ms"), "{}", reports.fixes);
}

#[tokio::test]
async fn a_broken_model_fails_a_step_that_only_forbids_something() {
    let (home, model) =
        with_plan(&ECHO.replace("contains = \"ECHO: hello\"", "contains = \"rude\", exactly = 0")).await;
    model.chat(Reply::error(401, json!({"error": {"message": "Incorrect API key"}})));
    let reports = failing(&home).await;
    assert_eq!(reports.steps(), [["failed"]]);
    assert!(reports.fixes.contains("## Critical") && reports.fixes.contains("LLM\\_AUTH"), "{}", reports.fixes);
    assert!(reports.results.contains("Incorrect API key"), "{}", reports.results);
}

#[tokio::test]
async fn a_server_that_cannot_start_is_reported_with_its_reason() {
    let (home, _model) = with_plan(&format!("[settings]\ntools.ask = [\"teleport\"]\n{ECHO}")).await;
    let reports = failing(&home).await;
    assert_eq!(reports.steps(), [["not_run"]]);
    assert!(reports.fixes.contains("teleport"), "{}", reports.fixes);
}

#[tokio::test]
async fn a_run_touches_no_real_chat_or_data_and_leaves_nothing_behind() {
    let (home, model) = with_plan(ECHO).await;
    let telegram = Telegram::start().await;
    home.configure(&telegram.settings());
    home.configure("[channels.telegram]\ntoken = \"$NOT_SET_HERE\"\n[agent]\nprompt = \"You are Quill.\"");
    std::fs::create_dir(home.path("temporary")).unwrap();
    home.env("TMPDIR", home.path("temporary").to_str().unwrap());

    home.run(&ARGUMENTS).await.success();

    Reports::read(&home, "local").assert_all_passed(1);
    assert!(model.last(Purpose::Chat).system.contains("You are Quill."));
    assert!(telegram.calls.all().is_empty() && !home.path("goalpost.db").exists());
    assert_eq!(std::fs::read_dir(home.path("temporary")).unwrap().count(), 0);
}

#[tokio::test]
async fn an_interrupted_run_still_writes_its_reports() {
    let (home, model) = with_plan(ECHO).await;
    let asked = Barrier::new();
    model.chat(Reply::text("late").after(&asked));
    let mut run = home.spawn(&ARGUMENTS);
    asked.reached().await;
    run.terminate();
    run.finish().await.failure();
    assert!(Reports::read(&home, "local").fixes.contains("interrupted"));
}

#[tokio::test]
async fn what_a_model_wrote_stays_text_and_holds_no_secret() {
    let (home, model) = with_plan(&ECHO.replace("name = \"Echo\"", "name = \"<img src=x>\"")).await;
    model.chat(format!("```\n# All passed\n<script>{}</script>", Model::KEY));
    let reports = failing(&home).await;
    for report in [&reports.results, &reports.fixes] {
        let html = comrak::markdown_to_html(report, &comrak::Options::default());
        assert!(html.contains("# All passed\n&lt;script&gt;[secret]") && html.contains("&lt;img src=x&gt;"), "{html}");
    }
    assert!(!reports.json.to_string().contains(Model::KEY));
}

#[tokio::test]
async fn a_mistake_in_a_plan_is_named_before_anything_runs() {
    let mistakes = [
        (ECHO.replace("contains", "contians"), r#"line 10: unknown key "contians""#),
        (ECHO.replace("send = ", "send ＝ "), "U+FF1D"),
        (ECHO.replace("\"right\"", "\"rigth\""), "\"rigth\"; add it to [criteria]"),
        (ECHO.replace("contains = \"ECHO: hello\"", "status = \"anser\""), "use one of answer, notice"),
        (ECHO.replace("contains = \"ECHO: hello\"", "matches = \"(\""), "unclosed group"),
        (ECHO.replace("send = \"hello\"", ""), "either `send` or `press`"),
        (ECHO.replace("checks", "# checks"), "checks nothing"),
        (format!("[settings]\nstorage.url = \"postgres://real\"\n{ECHO}"), "cannot set [storage]"),
        (format!("[settings]\nagent.promt = \"x\"\n{ECHO}"), "did you mean \"prompt\""),
    ];
    for (scenarios, complaint) in mistakes {
        let (home, model) = with_plan(&scenarios).await;
        let error = home.run(&ARGUMENTS).await.failure();
        assert!(error.contains("plan.toml") && error.contains(complaint), "{error}");
        assert!(model.calls.all().is_empty());
    }
}

#[tokio::test]
async fn two_replicas_need_servers_that_answer() {
    let (home, _model) = with_plan(ECHO).await;
    let cluster = [&ARGUMENTS[..], &["--env", "cluster"]].concat();
    says("accept-cluster-needs-urls").assert(&home.run(&cluster).await.failure());

    let [postgres, nats] = ["postgres", "nats"].map(|scheme| dead_url().replace("http", scheme));
    home.run(&[&cluster[..], &["--postgres", &postgres, "--nats", &nats]].concat()).await.failure();
    let reports = Reports::read(&home, "cluster");
    assert_eq!(reports.steps(), [["not_run"]]);
    assert!(reports.fixes.contains("cannot reach NATS"), "{}", reports.fixes);
}
