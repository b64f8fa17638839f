//! Several gateways, each under its name.

use super::*;

/// `keys` go into its table.
fn table(name: &str, gateway: &Backend, keys: &str) -> String {
    format!("{}{keys}\n", gateway.settings().replace("[gateway]", &format!("[gateways.{name}]")))
}

async fn with_deer(keys: &str) -> (Bot, Backend) {
    let deer = Backend::start(Flavour::August).await;
    (Bot::with(&table("deer", &deer, keys)).await, deer)
}

#[tokio::test]
async fn a_thread_is_started_on_a_gateway_and_stays_with_it() {
    let (bot, deer) = with_deer("").await;
    bot.chat.echo("at home").await;
    let list = bot.chat.ask("/gateway", says("gateways").and("default (builtin) ←").and("deer (deerflow)")).await;
    bot.chat.ask("/gateway elk", says("gateway-unknown")).await;
    bot.chat.press(&list, "deer");
    bot.chat.expect(says("gateway-chosen").and("deer")).await;
    bot.chat.echo("away").await;
    bot.chat.ask("/status", says("status-gateway").and("deer")).await;
    let thread = deer.last_run().thread;

    bot.chat.ask("/threads 1", says("thread-switched").and("at home")).await;
    bot.chat.echo("home again").await;
    assert_eq!(bot.model.last(Purpose::Chat).texts("user"), ["at home", "home again"]);
    bot.chat.ask("/threads 1", says("thread-switched").and("away")).await;
    bot.chat.echo("away again").await;
    assert_eq!((deer.last_run().thread, deer.runs.all().len(), runs(&bot)), (thread, 2, 2));
}

#[tokio::test]
async fn a_gateway_is_kept_to_those_it_allows_on_their_own_channel() {
    let (bot, deer) = with_deer(&format!("allow = ['telegram:{}', 'discord:{}']", BOB.id, CAROL.id)).await;
    let carol = bot.private(CAROL);
    assert!(!carol.ask("/gateway", says("gateways")).await.text.contains("deer"));
    carol.ask("/gateway deer", says("gateway-denied")).await;

    let group = bot.group();
    group.by(BOB).ask("/gateway deer", says("gateway-chosen")).await;
    group.by(BOB).ask(Post::mention("mine"), "echo: Bob: mine").await;
    group.by(CAROL).ask(Post::mention("through his thread"), says("gateway-denied")).await;
    assert_eq!(deer.runs.all().len(), 1);
}

#[tokio::test]
async fn a_gateway_can_be_kept_to_admins() {
    let (bot, _deer) = with_deer("admins_only = true").await;
    bot.private(BOB).ask("/gateway deer", says("gateway-denied")).await;
    bot.chat.ask("/gateway deer", says("gateway-chosen")).await;
}

#[tokio::test]
async fn forgetting_reaches_every_gateway_that_has_a_thread() {
    let (deer, graph) = (Backend::start(Flavour::August).await, Backend::start(Flavour::LangGraph).await);
    let bot = Bot::with(&[table("deer", &deer, ""), table("graph", &graph, "")].concat()).await;
    for name in ["deer", "graph"] {
        bot.chat.ask(format!("/gateway {name}"), says("gateway-chosen")).await;
        bot.chat.echo(name).await;
    }
    bot.chat.ask("/forget", says("forget-ask")).await;
    bot.chat.ask("/forget confirm", says("forgotten")).await;
    for gateway in [&deer, &graph] {
        gateway.called(&format!("DELETE /threads/{}", gateway.last_run().thread)).await;
    }
    deer.called("DELETE /memory").await;
}

#[tokio::test]
async fn a_reload_adds_and_removes_a_gateway_and_its_thread_moves_to_no_other() {
    let (bot, deer) = (Bot::start().await, Backend::start(Flavour::August).await);
    let without = std::fs::read(bot.home.path("goalpost.toml")).unwrap();
    bot.home.configure(&table("deer", &deer, ""));
    bot.home.run(&["reload"]).await.success();
    bot.chat.ask("/gateway deer", says("gateway-chosen")).await;
    bot.chat.echo("away").await;

    bot.home.write("goalpost.toml", without);
    bot.home.run(&["reload"]).await.success();
    bot.chat.ask("anyone there?", says("gateway-gone").and("deer")).await;
    assert_eq!((deer.runs.all().len(), runs(&bot)), (1, 0));
    bot.chat.ask("/gateway default", says("gateway-chosen")).await;
    bot.chat.echo("at home").await;
}

#[tokio::test]
async fn a_mistake_in_a_gateways_table_is_named() {
    let url = format!("[gateways.deer]\nurl = '{}'", dead_url());
    for (settings, expected) in [
        ("[gateways.deer]\nkind = 'deerflow'", "[gateways.deer] has no url"),
        (url.as_str(), "[gateways.deer] has a url but no kind"),
        ("[gateways.default]", "rename [gateways.default]"),
        ("[gateways.'two words']", "rename [gateways.two words]"),
        ("[gateways.deer]\nadmin_only = true", "did you mean \"admins_only\""),
    ] {
        let home = Home::on_sqlite(&[settings]).await;
        Matcher::from(expected).assert(&home.run(&["serve"]).await.failure());
    }
}

#[tokio::test]
async fn with_two_channels_doctor_warns_of_an_entry_that_names_neither() {
    let settings = format!("[gateways.spare]\nallow = [{}, 'telegram:{}']", BOB.id, CAROL.id);
    let bot = Bot::prepare(Channel::Telegram, &settings).await;
    assert!(!says("cli-doctor-bare-entry").matches(&bot.home.run(&["doctor"]).await.success()));
    bot.home.configure(&bot.discord.settings());
    let report = bot.home.run(&["doctor"]).await.success();
    says("cli-doctor-bare-entry").and("[gateways.spare]").and(BOB.id.to_string()).assert(&report);
    assert!(!report.contains(&CAROL.id.to_string()), "{report}");
}
