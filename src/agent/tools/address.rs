//! Which addresses `fetch_url` may connect to.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

/// Each reads on from the host's name.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("is a private address, and only public ones can be fetched")]
    Private,
    #[error(
        "resolves into 198.18.0.0/15, as every name does behind a proxy in fake-IP mode, such as Clash or Surge. \
         No site can be fetched until the operator sets fake_ip = true in [tools]"
    )]
    FakeIp,
}

/// Which of a host's addresses to connect to. `is_name` is false for a host that was typed as a number.
pub fn permitted_addresses(
    mut addresses: Vec<SocketAddr>,
    is_name: bool,
    accepts_fake_ip: bool,
) -> Result<Vec<SocketAddr>, Refusal> {
    if is_name && addresses.iter().any(|address| is_fake_ip(address.ip())) {
        // Such a proxy may add an IPv6 address from a private range of its own choice.
        addresses.retain(|address| is_fake_ip(address.ip()));
        return if accepts_fake_ip { Ok(addresses) } else { Err(Refusal::FakeIp) };
    }
    if addresses.iter().all(|address| is_public_address(address.ip())) { Ok(addresses) } else { Err(Refusal::Private) }
}

/// In the benchmarking range, from which some proxies answer every lookup so as to know the connection's name.
fn is_fake_ip(address: IpAddr) -> bool {
    matches!(address.to_canonical(), IpAddr::V4(address) if matches!(address.octets(), [198, 18 | 19, ..]))
}

pub fn is_public_address(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    let is_special = matches!(
        address.octets(),
        // "This network", multicast, reserved and broadcast.
        [0 | 224.., ..]
        // Carrier-grade NAT, where some clouds keep their metadata.
        | [100, 64..=127, ..]
        // Protocol assignments, and benchmarking.
        | [192, 0, 0, _] | [198, 18 | 19, ..]
        // Azure's host agent.
        | [168, 63, 129, 16]
    );
    !(is_special
        || address.is_private()
        || address.is_loopback()
        || address.is_link_local()
        || address.is_documentation())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    let embedded = |high: u16, low: u16| is_public_v4(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)));
    match address.segments() {
        // NAT64 and 6to4 lead to the IPv4 address inside them.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => embedded(high, low),
        // Protocol assignments, Teredo among them, and documentation.
        [0x2001, ..0x200 | 0xdb8, ..] | [0x3fff, ..0x1000, ..] => false,
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}
