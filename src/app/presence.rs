//! Who is running in a home, and where to reach them.

use crate::{
    config::Home,
    i18n::{Lang, t},
};
use anyhow::{Context, Result};
use std::{
    fs::{File, TryLockError},
    io::{self, Write},
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
};

const ADDRESS_FILE: &str = "address";

pub fn lock_home(home: &Home) -> Result<File> {
    home.try_lock()?.with_context(|| t!(Lang::of_system(), "cli-home-busy", home = home.file("").display().to_string()))
}

/// The address stands for as long as the returned file is open, so a crash leaves none behind.
pub fn publish(home: &Home, mut address: SocketAddr) -> Result<File> {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    let path = home.file(ADDRESS_FILE);
    let write = || -> io::Result<File> {
        let mut file = tempfile::NamedTempFile::new_in(home.file(""))?;
        file.write_all(format!("{address}\n").as_bytes())?;
        file.as_file().lock_shared()?;
        Ok(file.persist(&path)?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

pub fn find_server(home: &Home) -> Option<SocketAddr> {
    let file = File::open(home.file(ADDRESS_FILE)).ok()?;
    let is_held = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
    io::read_to_string(file).ok().filter(|_| is_held)?.trim().parse().ok()
}
