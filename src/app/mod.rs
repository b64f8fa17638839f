//! The one place that wires the parts, starts them and stops them in order.

pub mod http;
mod lease;
mod listener;
mod logs;
mod meters;
mod open_files;
mod presence;
mod prune;
mod reach;
mod services;
mod settings;
mod task;

pub use logs::start_logs;
pub use presence::{find_server, lock_home};
pub use reach::{reach, unreachable_servers};
pub use settings::{load_settings, load_settings_for, with_channels};

use crate::{
    agent::Agent,
    api,
    channel::{self, Channel, Channels},
    config::{Home, Secret, Settings},
    delivery::Delivery,
    i18n::{Lang, t},
    manager::{Manager, Parts},
    store::Store,
};
use anyhow::{Error, Result, anyhow};
use futures_util::{FutureExt, TryFutureExt, future::join_all};
use lease::Lease;
use services::{Builder, Reloader};
use std::{fs::File, io::ErrorKind, net::SocketAddr, sync::Arc, time::Duration};
use task::{Supervisor, Task};
use tokio::{net::TcpListener, time::timeout};

/// The unit of time that each part gets to stop, beyond `[server] drain` for the turns.
const GRACE: Duration = Duration::from_secs(2);

pub struct Options {
    /// Takes the place of `[server] listen`.
    pub listen: Option<SocketAddr>,
    /// Whether the chat platforms are served too.
    pub channels: bool,
}

/// Dropping it ends the parts at once, as a crash would.
pub struct Running {
    pub address: SocketAddr,
    pub token: Secret,
    pub manager: Arc<Manager>,
    pub reloader: Arc<Reloader>,
    pub store: Store,
    drain: Duration,
    supervisor: Supervisor,
    listeners: Vec<Task>,
    turns: Task,
    replies: Task,
    http: Task,
    upkeep: Vec<Task>,
    /// The home's lock and the published address.
    _held: (Option<File>, File),
}

/// Once in a process, which has one metrics recorder.
pub async fn start(home: Home, settings: Settings, options: Options) -> Result<Running> {
    let settings = Arc::new(settings);
    let open_files = open_files::raise_limit();
    // Replicas on PostgreSQL keep each other out by leases, and may share a home.
    let lock = settings.storage.url.is_none().then(|| lock_home(&home)).transpose()?;
    let socket = bind(options.listen.unwrap_or(settings.server.listen.0)).await?;
    let address = socket.local_addr()?;
    let store = Store::open_as_server(&home, &settings).await?;
    if let Some(url) = &settings.storage.nats_url {
        store.bus().join(url).await?;
    }

    let mut channels = Channels::new();
    for (id, channel) in settings.channels.iter().filter(|_| options.channels) {
        channels.insert(id.clone(), channel::open(&id, channel, Lang::of_system())?);
    }
    let delivery = Delivery::new(store.clone(), channels.clone());
    let mut builder = Builder::new(home.clone(), store.clone());
    let services = builder.build(settings.clone())?;
    let most_runs = open_files.map_or(usize::MAX, open_files::most_runs);
    let parts =
        Parts { store: store.clone(), channels: channels.clone(), delivery: delivery.clone(), services, most_runs };
    let manager = Manager::new(parts);
    let reloader = Arc::new(Reloader::new(builder, manager.clone()));

    let supervisor = Supervisor::default();
    let (lease, heartbeat) = Lease::take(&store, delivery.clone()).await?;
    let mut upkeep = vec![supervisor.spawn_endless("heartbeat", heartbeat)];
    let listen = |channel: &Arc<dyn Channel>| {
        supervisor.spawn("listener", |stop| listener::run(channel.clone(), manager.clone(), lease.clone(), stop))
    };
    let mut listeners: Vec<_> = channels.values().map(listen).collect();

    // The first poll is on its way, and waits for none of the rest.
    let metrics = meters::recorder().await?;
    let token = home.api_token(&settings)?;
    let turns = supervisor.spawn("manager", |stop| manager.clone().run(stop).err_into());
    // It brings new work, as the listeners do, and stops with them.
    listeners.push(supervisor.spawn("schedules", |stop| task::infallible(manager.clone().keep_schedules(stop))));
    let replies = supervisor.spawn("delivery", |stop| task::infallible(delivery.run(stop)));
    upkeep.push(supervisor.spawn_endless("metrics", meters::keep_up(metrics.clone())));
    upkeep.push(supervisor.spawn_endless("pruning", prune::run(store.clone(), manager.clone())));
    if channels.values().any(|channel| channel.capabilities().splits_messages) {
        upkeep.push(supervisor.spawn_endless("pruning albums", prune::run_for_parts(store.clone())));
    }
    upkeep.push(supervisor.spawn("collector", |stop| task::infallible(store.clone().run_collector(stop))));
    let http = supervisor.spawn("HTTP server", |stop| {
        let (store, manager, token, reloader) = (store.clone(), manager.clone(), token.clone(), reloader.clone());
        let reload = Box::new(move || {
            let reloader = reloader.clone();
            async move { reloader.reload().await }.boxed()
        });
        let context = api::Context { reload, store, manager, channels, token, metrics, stop: stop.clone() };
        task::infallible(http::serve(socket, || api::router(context), http::HEADER_DEADLINE, stop))
    });
    let _held = (lock, presence::publish(&home, address)?);
    let drain = settings.server.drain.0;
    Ok(Running {
        address,
        token,
        store,
        manager,
        reloader,
        drain,
        supervisor,
        listeners,
        turns,
        replies,
        http,
        upkeep,
        _held,
    })
}

impl Running {
    /// Waits for a fault that the process cannot go on with.
    pub async fn fault(&mut self) -> Error {
        self.supervisor.fault().await
    }

    /// Takes no new work, and finishes what it has. What is left when the time is up goes on after the next start.
    pub async fn stop(self) {
        self.store.bus().drain();
        join_all(self.listeners.into_iter().map(|listener| listener.stop(3 * GRACE))).await;
        self.turns.stop(self.drain + GRACE).await;
        self.replies.stop(2 * GRACE).await;
        self.http.stop(GRACE).await;
        join_all(self.upkeep.into_iter().map(|task| task.stop(GRACE))).await;
        let leave = async {
            if self.store.is_shared()
                && let Err(error) = self.store.resign().await
            {
                tracing::warn!(%error, "cannot resign; the other replicas take over when the lease runs out");
            }
            self.store.close().await;
        };
        let _ = timeout(GRACE, leave).await;
    }
}

/// Finds the mistakes in the settings that only a start would find.
pub fn check(settings: &Settings) -> Result<()> {
    logs::log_filter(&settings.log)?;
    if settings.has_builtin_gateway() { Agent::check(settings) } else { Ok(()) }
}

pub async fn bind(address: SocketAddr) -> Result<TcpListener> {
    TcpListener::bind(address).await.map_err(|error| {
        let (lang, address) = (Lang::of_system(), address.to_string());
        anyhow!(match error.kind() {
            ErrorKind::AddrInUse => t!(lang, "cli-port-taken", address = address),
            _ => t!(lang, "cli-cannot-listen", address = address, cause = error.to_string()),
        })
    })
}
