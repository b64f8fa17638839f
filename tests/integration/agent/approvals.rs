use super::*;

/// A bot whose gated call leaves a mark on a site.
struct Scene {
    bot: Bot,
    site: Wire,
}

impl Scene {
    /// `settings` begin inside `[tools]`.
    async fn with(settings: &str) -> Self {
        let site = site(|_| "the page").await;
        Self { bot: Bot::with(&format!("{}{settings}", reaching(&site))).await, site }
    }

    fn fetch(&self) -> Reply {
        Reply::tool("fetch_url", json!({"url": self.site.url}))
    }

    async fn card_in(&self, chat: &Chat) -> Sent {
        self.bot.model.chat(self.fetch());
        chat.ask(Post::mention("Fetch it"), says("approval-request")).await
    }

    async fn card(&self) -> Sent {
        self.card_in(&self.bot.chat).await
    }

    /// Presses a button, and waits for the run's answer.
    async fn decide(&self, chat: &Chat, card: &Sent, button: &str) {
        let answer = fresh_answer();
        self.bot.model.chat(answer.as_str());
        chat.press(card, says(button));
        chat.expect(&answer).await;
    }

    fn fetches(&self) -> usize {
        self.site.calls.all().len()
    }
}

#[tokio::test]
async fn a_gated_call_shows_all_its_arguments_and_runs_once_approved() {
    let scene = Scene::with("").await;
    let Bot { chat, model, .. } = &scene.bot;
    let url = format!("{}/{}?q=<b>*end*", scene.site.url, "long".repeat(600));
    model.chat(Reply::text("Let me look.").then_tool("fetch_url", json!({"url": url})));
    let card = chat.ask("Fetch it", says("approval-request").and(&url)).await;
    assert_eq!((card.buttons.len(), chat.count_finals("Let me look."), scene.fetches()), (5, 1, 0));

    scene.decide(chat, &card, "button-approve").await;
    assert_eq!((&*last_result(&scene.bot), scene.fetches()), ("the page", 1));
    chat.changed(&card, |card| says("approval-approved").and("Ada").matches(&card.text) && card.buttons.is_empty())
        .await;
}

#[tokio::test]
async fn a_rejection_and_its_reason_go_back_to_the_model() {
    let scene = Scene::with("").await;
    let Bot { chat, model, .. } = &scene.bot;
    let card = scene.card().await;
    model.chat("I will manage without");
    chat.ask("/reject that site is down", "I will manage without").await;
    Matcher::from("rejected").and("that site is down").assert(&last_result(&scene.bot));
    chat.changed(&card, |card| says("approval-rejected").and("Ada").matches(&card.text)).await;
    chat.ask("/approve", says("approval-none")).await;
    assert_eq!(scene.fetches(), 0);
}

#[tokio::test]
async fn each_gated_call_of_one_step_needs_its_own_approval() {
    let scene = Scene::with("").await;
    let Bot { chat, model, .. } = &scene.bot;
    let second = json!({"url": format!("{}/second", scene.site.url)});
    model.chat(scene.fetch().then_tool("calculator", json!({"expression": "6*7"})).then_tool("fetch_url", second));
    chat.ask("Fetch both", says("approval-request")).await;
    let card = chat.ask("/approve", says("approval-request").and("/second")).await;
    scene.decide(chat, &card, "button-reject").await;
    assert_eq!(model.last(Purpose::Chat).tool_results()[..2], ["the page", "42"]);
    assert_eq!(scene.fetches(), 1);
}

#[tokio::test]
async fn always_holds_for_the_tool_in_this_thread_alone() {
    let scene = Scene::with("").await;
    let (bot, arguments) = (&scene.bot, json!({"url": scene.site.url}));
    scene.decide(&bot.chat, &scene.card().await, "button-always-approve").await;
    assert_eq!(call(bot, "fetch_url", arguments.clone()).await, "the page");

    bot.chat.ask("/new", says("new-thread")).await;
    scene.decide(&bot.chat, &scene.card().await, "button-always-reject").await;
    assert_has(&call(bot, "fetch_url", arguments).await, "rejected this tool");
    assert_eq!(scene.fetches(), 2);
}

#[tokio::test]
async fn the_ask_list_takes_the_place_of_the_default() {
    let scene = Scene::with("ask = [\"write_file\"]").await;
    let bot = &scene.bot;
    assert_eq!(call(bot, "fetch_url", json!({"url": scene.site.url})).await, "the page");
    assert_has(&call(bot, "write_file", json!({"path": "a.txt"})).await, "missing field");
    bot.model.chat(Reply::tool("write_file", json!({"path": "a.txt", "content": "x"})));
    bot.chat.ask("Write it", says("approval-request")).await;
}

#[tokio::test]
async fn only_the_requester_or_an_admin_decides() {
    let scene = Scene::with("").await;
    let group = scene.bot.group();
    let card = scene.card_in(&group.by(BOB)).await;
    group.by(CAROL).press(&card, says("button-approve"));
    group.expect(says("approval-not-yours")).await;
    group.by(STRANGER).press(&card, says("button-approve"));
    let refusal = group.expect_where(|sent| sent.ephemeral && !sent.text.is_empty()).await;
    assert_eq!(scene.fetches(), 0, "{refusal:?}");

    scene.decide(&group.by(BOB), &card, "button-approve").await;
    scene.decide(&group, &scene.card_in(&group.by(BOB)).await, "button-approve").await;
    assert_eq!(scene.fetches(), 2);
}

#[tokio::test]
async fn only_an_admin_approves_the_shell() {
    let scene = Scene::with("shell = true\nsandbox = \"none\"").await;
    let group = scene.bot.group();
    scene.bot.model.chat(Reply::tool("shell", json!({"command": "echo ran"})));
    let card = group.by(BOB).ask(Post::mention("Run it"), says("approval-request")).await;
    group.by(BOB).ask("/approve", says("approval-admins-only")).await;
    scene.decide(&group, &card, "button-approve").await;
    assert_eq!(last_result(&scene.bot), "ran");
}

#[tokio::test]
async fn an_admins_approval_does_not_open_admin_tools_to_a_members_run() {
    let scene = Scene::with("[access]\nadmin_tools = [\"calculator\"]").await;
    let (bot, sum) = (&scene.bot, json!({"expression": "6*7"}));
    bot.model.chat(scene.fetch().then_tool("calculator", sum.clone()));
    let card = bot.group().by(BOB).ask(Post::mention("Go"), says("approval-request")).await;
    scene.decide(&bot.group(), &card, "button-approve").await;
    assert_has(&last_result(bot), "Only an admin");
    assert_eq!(call(bot, "calculator", sum).await, "42");
}

#[tokio::test]
async fn the_first_decision_wins() {
    let scene = Scene::with("").await;
    let Bot { chat, model, .. } = &scene.bot;
    let card = scene.card().await;
    model.chat("All done");
    for button in ["button-approve", "button-reject", "button-approve"] {
        chat.press(&card, says(button));
    }
    for expected in ["All done".into(), says("approval-closed"), says("approval-closed")] {
        chat.expect(expected).await;
    }
    scene.card().await;
    chat.press(&card, says("button-approve"));
    chat.expect(says("approval-closed")).await;
    assert_eq!(scene.fetches(), 1);
}

#[tokio::test]
async fn a_request_expires_and_the_thread_goes_on() {
    let scene = Scene::with("[agent]\napproval_timeout = \"2s\"").await;
    let (chat, card) = (&scene.bot.chat, scene.card().await);
    chat.expect(says("approval-expired")).await;
    chat.press(&card, says("button-approve"));
    chat.expect(says("approval-closed")).await;
    chat.echo("Hello").await;
    assert_has(&last_result(&scene.bot), "did not run");
    assert_eq!(scene.fetches(), 0);
}

#[tokio::test]
async fn a_pending_approval_survives_a_restart_blocks_goal_changes_and_holds_messages() {
    let mut scene = Scene::with("").await;
    let card = scene.card().await;
    scene.bot.restart().await;
    let chat = &scene.bot.chat;
    chat.ask("/goal Write a poem", says("goal-pending-approval")).await;
    chat.ask("And the weather?", says("held-for-approval")).await;
    scene.decide(chat, &card, "button-approve").await;
    chat.expect("echo: And the weather?").await;
    assert_eq!(scene.fetches(), 1);
}

#[tokio::test]
async fn stop_and_new_each_end_a_pending_approval() {
    let scene = Scene::with("").await;
    let chat = &scene.bot.chat;
    for (command, reply) in [("/stop", "stopped"), ("/new", "new-thread")] {
        let card = scene.card().await;
        chat.ask(command, says(reply)).await;
        chat.changed(&card, |card| card.buttons.is_empty()).await;
        chat.echo("Hello").await;
    }
    assert_eq!(scene.fetches(), 0);
}

#[tokio::test]
async fn after_a_crash_in_mid_call_the_outcome_is_unknown_and_the_call_is_not_repeated() {
    let mut scene = Scene::with("").await;
    let barrier = scene.site.faults.on("*").hold_before();
    scene.card().await;
    scene.bot.chat.say("/approve");
    barrier.reached().await;
    scene.bot.model.chat("I cannot tell");
    scene.bot.restart().await;
    scene.bot.chat.expect("I cannot tell").await;
    assert_has(&last_result(&scene.bot), "outcome is unknown");
    assert_eq!(scene.fetches(), 1);
}

#[tokio::test]
async fn an_approval_is_not_used_twice_after_a_crash() {
    let (mut scene, barrier) = (Scene::with("").await, Barrier::new());
    scene.card().await;
    scene.bot.model.chat(Reply::empty().after(&barrier)).chat(scene.fetch());
    scene.bot.chat.say("/approve");
    barrier.reached().await;
    scene.bot.restart().await;
    scene.bot.chat.expect(says("approval-request")).await;
    assert_eq!(scene.fetches(), 1);
}

#[tokio::test]
async fn a_goals_grant_holds_across_a_pause_and_reaches_no_further_than_its_giver() {
    let (scene, barrier) = (Scene::with("shell = true\nsandbox = \"none\"").await, Barrier::new());
    let (group, model) = (scene.bot.group(), &scene.bot.model);
    model.chat(scene.fetch().then_tool("shell", json!({"command": "true"})).after(&barrier));
    group.by(BOB).say("/goal Fetch the page");
    let goal = group
        .expect_where(|sent| sent.buttons.iter().any(|button| says("button-unattended").matches(&button.label)))
        .await;
    group.by(BOB).press(&goal, says("button-unattended"));
    group.expect(says("goal-unattended")).await;
    barrier.release();
    let card = group.expect(says("approval-request").and("shell")).await;
    assert_eq!(scene.fetches(), 1);

    model.chat(scene.fetch());
    scene.decide(&group, &card, "button-approve").await;
    assert_eq!(scene.fetches(), 2);
}
