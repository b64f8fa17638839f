//! The real platforms are reached over TLS, Discord's WebSocket and downloads too.

use std::sync::Arc;

use rustls::ServerConfig;
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;

use super::*;

on_every_channel!(the_whole_channel_works_over_tls, an_untrusted_certificate_gets_no_token);

/// Points the channel at a TLS front for its stand-in, and gives the front's certificate.
async fn put_behind_tls(bot: &Bot) -> String {
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    #[expect(deprecated, reason = "ring is the provider that every client here uses")]
    let config = ServerConfig::builder()
        .with_no_client_auth()
        .with_single_cert(vec![identity.cert.der().clone()], identity.signing_key.into())
        .unwrap();
    let (acceptor, stand_in) = (TlsAcceptor::from(Arc::new(config)), wire(bot).address);
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            let handshake = acceptor.accept(client);
            tokio::spawn(async move {
                tokio::io::copy_bidirectional(&mut handshake.await?, &mut TcpStream::connect(stand_in).await?).await
            });
        }
    });
    bot.discord.advertise(&url);
    bot.home.configure(&table(bot.channel, &format!("api_url = \"{url}\"")));
    identity.cert.pem()
}

async fn the_whole_channel_works_over_tls(channel: Channel) {
    let mut bot = Bot::prepare(channel, "").await;
    let trusted = bot.home.write("trusted.pem", put_behind_tls(&bot).await);
    bot.home.env("SSL_CERT_FILE", trusted.to_str().unwrap());
    bot.serve().await;
    bot.chat.ask(Post::text("look").photo(b"\xFF\xD8\xFF\xE0"), "echo: look").await;
    assert_eq!(bot.model.last(Purpose::Chat).turns[0].images, 1);
    bot.discord.close(4000);
    bot.chat.echo("after a break").await;
}

async fn an_untrusted_certificate_gets_no_token(channel: Channel) {
    let bot = Bot::prepare(channel, "").await;
    put_behind_tls(&bot).await;
    bot.home.spawn(&["serve"]).logged("certificate").await;
    assert!(wire(&bot).calls.all().is_empty());
}
