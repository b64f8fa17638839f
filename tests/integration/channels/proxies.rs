//! A channel's proxy carries all of that channel's traffic, and nothing else.

use super::*;

on_every_channel!(
    an_http_proxy_covers_the_whole_channel,
    a_socks_proxy_covers_the_whole_channel,
    a_dead_proxy_is_never_bypassed,
    no_proxy_exempts_a_host,
);

async fn an_http_proxy_covers_the_whole_channel(channel: Channel) {
    covers_the_whole_channel(channel, "http").await;
}

async fn a_socks_proxy_covers_the_whole_channel(channel: Channel) {
    covers_the_whole_channel(channel, "socks5").await;
}

/// Only the proxy knows the platform's name, so nothing works that goes round it.
async fn covers_the_whole_channel(channel: Channel, scheme: &str) {
    let (mut bot, proxy) = (Bot::prepare(channel, "").await, Proxy::start().await);
    let url = proxy.route("platform.test", wire(&bot));
    bot.discord.advertise(&url);
    bot.home.configure(&table(channel, &format!("api_url = \"{url}\"\nproxy = \"{}\"", proxy.url(scheme))));
    bot.serve().await;
    bot.chat.ask(Post::text("look").photo(b"\xFF\xD8\xFF\xE0"), "echo: look").await;
    assert_eq!(bot.model.last(Purpose::Chat).turns[0].images, 1);
    bot.discord.close(4000);
    bot.chat.echo("after a break").await;
    // The model's address is not among them.
    let targets = proxy.targets.all();
    assert!(targets.iter().all(|target| url.ends_with(target)), "{targets:?}");
}

async fn a_dead_proxy_is_never_bypassed(channel: Channel) {
    let bot = Bot::prepare(channel, &table(channel, &format!("proxy = \"{}\"", dead_url()))).await;
    let serve = bot.home.spawn(&["serve"]);
    serve.logged(says("telegram-unreachable").or(says("discord-unreachable"))).await;
    assert!(wire(&bot).calls.all().is_empty());
}

async fn no_proxy_exempts_a_host(channel: Channel) {
    let mut bot = Bot::prepare(channel, &table(channel, &format!("proxy = \"{}\"", dead_url()))).await;
    bot.home.env("NO_PROXY", "127.0.0.1");
    bot.serve().await;
    bot.chat.echo("hello").await;
}

#[tokio::test]
async fn an_encrypted_gateway_is_dialled_through_the_proxy() {
    let (mut bot, proxy) = (Bot::prepare(Channel::Discord, "").await, Proxy::start().await);
    proxy.route("platform.test", &bot.discord);
    let gateway = dead_url().replace("http", "wss");
    next_gateway(&bot, &gateway, 999);
    bot.home.configure(&table(Channel::Discord, &format!("proxy = \"{}\"", proxy.url("http"))));
    bot.serve().await;
    proxy.targets.wait_for(|target| gateway.ends_with(target)).await;
}
