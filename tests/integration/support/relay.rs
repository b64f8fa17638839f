//! A loopback relay in front of a test's own PostgreSQL server, which can lose the reply to a commit.

use std::io;

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};

use super::{log::Watched, servers::Postgres};

pub struct Relay {
    pub url: String,
    mark: Watched<Option<&'static str>>,
}

impl Relay {
    pub async fn before(postgres: &Postgres) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mut url = url::Url::parse(&postgres.url).unwrap();
        let port = url.port().unwrap();
        url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
        let relay = Self { url: url.to_string(), mark: Watched::default() };
        let mark = relay.mark.clone();
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(pass_on(client, port, mark.clone()));
            }
        });
        relay
    }

    /// The next transaction that writes `mark` is committed, and its connection is cut before it hears so.
    pub fn lose_reply_to_commit_of(&self, mark: &'static str) {
        self.mark.update(|wanted| *wanted = Some(mark));
    }
}

async fn pass_on(mut client: TcpStream, port: u16, mark: Watched<Option<&'static str>>) -> io::Result<()> {
    let mut server = TcpStream::connect(("127.0.0.1", port)).await?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    let (mut request, mut reply, mut is_marked) = (vec![0; 1 << 16], vec![0; 1 << 16], false);
    loop {
        tokio::select! {
            length = client.read(&mut request) => {
                let length @ 1.. = length? else { return Ok(()) };
                server.write_all(&request[..length]).await?;
                let text = String::from_utf8_lossy(&request[..length]);
                is_marked |= mark.update(|wanted| wanted.take_if(|wanted| text.contains(*wanted)).is_some());
                if is_marked && text.contains("COMMIT") {
                    return server.read_u8().await.map(drop);
                }
            }
            length = server.read(&mut reply) => {
                let length @ 1.. = length? else { return Ok(()) };
                client.write_all(&reply[..length]).await?;
            }
        }
    }
}
