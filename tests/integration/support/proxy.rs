//! A loopback proxy that speaks HTTP and SOCKS5 on one port. It connects only to the stand-ins that it was given.

use std::{
    collections::HashMap,
    io,
    net::{Ipv4Addr, SocketAddr},
};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional},
    net::{TcpListener, TcpStream},
};

use super::{
    log::{Log, Watched},
    wire::Wire,
};

const SOCKS5: u8 = 5;

#[derive(Clone)]
pub struct Proxy {
    /// The `host:port` that each connection asked for, whether or not it was served.
    pub targets: Log<String>,
    address: SocketAddr,
    routes: Watched<HashMap<String, SocketAddr>>,
}

impl Proxy {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let proxy =
            Self { targets: Log::default(), address: listener.local_addr().unwrap(), routes: Watched::default() };
        let served = proxy.clone();
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(served.clone().relay(client));
            }
        });
        proxy
    }

    /// `scheme` is `http`, `socks5` or `socks5h`.
    pub fn url(&self, scheme: &str) -> String {
        format!("{scheme}://{}", self.address)
    }

    /// Makes `stand_in` reachable through the proxy as `host` (such as `telegram.test`), and gives that URL. Its own
    /// loopback address is served too.
    pub fn route(&self, host: &str, stand_in: &Wire) -> String {
        let address = stand_in.address;
        let target = format!("{host}:{}", address.port());
        self.routes.update(|routes| routes.extend([(target.clone(), address), (address.to_string(), address)]));
        format!("http://{target}")
    }

    async fn relay(self, mut client: TcpStream) -> io::Result<()> {
        let first = client.read_u8().await?;
        let mut server = if first == SOCKS5 {
            self.open_socks(&mut client).await?
        } else {
            self.open_http(&mut client, first).await?
        };
        client.set_nodelay(true)?;
        server.set_nodelay(true)?;
        copy_bidirectional(&mut client, &mut server).await.map(drop)
    }

    async fn connect(&self, target: String, client: &mut TcpStream, refusal: &[u8]) -> io::Result<TcpStream> {
        let address = self.routes.read(|routes| routes.get(&target).copied());
        self.targets.push(target);
        let Some(address) = address else {
            client.write_all(refusal).await?;
            return Err(io::Error::other("no such route"));
        };
        TcpStream::connect(address).await
    }

    async fn open_socks(&self, client: &mut TcpStream) -> io::Result<TcpStream> {
        let methods = counted_bytes(client).await?;
        if methods.contains(&0) {
            client.write_all(&[SOCKS5, 0]).await?;
        } else {
            // Any name and password will do.
            client.write_all(&[SOCKS5, 2]).await?;
            client.read_u8().await?;
            counted_bytes(client).await?;
            counted_bytes(client).await?;
            client.write_all(&[1, 0]).await?;
        }
        let [_version, _command, _reserved, address_kind] = client.read_u32().await?.to_be_bytes();
        let host = match address_kind {
            1 => Ipv4Addr::from(client.read_u32().await?).to_string(),
            3 => String::from_utf8(counted_bytes(client).await?).map_err(io::Error::other)?,
            _ => return Err(io::Error::other("only IPv4 addresses and names are served")),
        };
        let port = client.read_u16().await?;
        let server = self.connect(format!("{host}:{port}"), client, &[SOCKS5, 4, 0, 1, 0, 0, 0, 0, 0, 0]).await?;
        client.write_all(&[SOCKS5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).await?;
        Ok(server)
    }

    async fn open_http(&self, client: &mut TcpStream, first: u8) -> io::Result<TcpStream> {
        const REFUSAL: &[u8] = b"HTTP/1.1 502 Bad Gateway\r\ncontent-length: 0\r\n\r\n";
        let mut head = vec![first];
        while !head.ends_with(b"\r\n\r\n") {
            let byte = client.read_u8().await?;
            head.push(byte);
        }
        let request_line = String::from_utf8_lossy(&head).into_owned();
        let target = request_line.split(' ').nth(1).unwrap_or_default();
        if request_line.starts_with("CONNECT ") {
            let server = self.connect(target.to_owned(), client, REFUSAL).await?;
            client.write_all(b"HTTP/1.1 200 Connection established\r\n\r\n").await?;
            return Ok(server);
        }
        // The stand-ins accept a request in absolute form, so it is passed on as it came.
        let url = url::Url::parse(target).map_err(io::Error::other)?;
        let target = format!("{}:{}", url.host_str().unwrap_or_default(), url.port().unwrap_or(80));
        let mut server = self.connect(target, client, REFUSAL).await?;
        server.write_all(&head).await?;
        Ok(server)
    }
}

/// A length byte, and then that many bytes.
async fn counted_bytes(client: &mut TcpStream) -> io::Result<Vec<u8>> {
    let length = client.read_u8().await?;
    let mut bytes = vec![0; usize::from(length)];
    client.read_exact(&mut bytes).await?;
    Ok(bytes)
}
