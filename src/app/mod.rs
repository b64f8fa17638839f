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
mod settings;
mod task;

pub use logs::start_logs;
pub use presence::{find_server, lock_home};
pub use reach::{reach, unreachable_backends};
pub use settings::{load_settings, load_settings_for, with_channels};

use crate::{
    agent::Agent,
    api,
    audit::Audit,
    channel::{self, Channel, Channels},
    config::{GatewayKind, Home, Secret, Settings},
    delivery::Delivery,
    gateway::{Gateway, remote::Remote},
    i18n::{Lang, t},
    manager::{Manager, Parts},
    model::{Models, Transcriber},
    store::Store,
};
use anyhow::{Error, Result, anyhow};
use futures_util::future::join_all;
use lease::Lease;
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
    pub models: Arc<Models>,
    store: Store,
    drain: Duration,
    supervisor: Supervisor,
    listeners: Vec<Task>,
    turns: Task,
    replies: Task,
    http: Task,
    chores: Vec<Task>,
    /// The home's lock and the published address.
    _held: (Option<File>, File),
}

/// Once in a process, which has one metrics recorder.
pub async fn start(home: Home, settings: Settings, options: Options) -> Result<Running> {
    let settings = Arc::new(settings);
    open_files::raise_limit();
    // Replicas on PostgreSQL keep each other out by leases, and may share a home.
    let lock = settings.storage.url.is_none().then(|| lock_home(&home)).transpose()?;
    let socket = bind(options.listen.unwrap_or(settings.server.listen.0)).await?;
    let address = socket.local_addr()?;
    let store = Store::open(&home, &settings).await?;
    if let Some(url) = &settings.storage.nats_url {
        store.bus().join(url).await?;
    }

    let mut channels = Channels::new();
    for (id, channel) in settings.channels.iter().filter(|_| options.channels) {
        channels.insert(id.clone(), channel::open(&id, channel, Lang::of_system())?);
    }
    let delivery = Delivery::new(store.clone(), channels.clone());
    let models = Arc::new(Models::new(&settings)?);
    let audit = Audit::new(&settings);
    let gateway: Arc<dyn Gateway> = match settings.gateway.kind {
        GatewayKind::Builtin => {
            Arc::new(Agent::new(settings.clone(), &home, store.clone(), models.clone(), audit.clone())?)
        }
        GatewayKind::Deerflow | GatewayKind::Langgraph => Arc::new(Remote::new(&settings.gateway, store.clone())?),
    };
    let manager = Manager::new(Parts {
        settings: settings.clone(),
        store: store.clone(),
        channels: channels.clone(),
        delivery: delivery.clone(),
        gateway,
        models: models.clone(),
        transcriber: settings.transcription.as_ref().map(Transcriber::new).transpose()?,
        audit,
    });

    let supervisor = Supervisor::default();
    let (lease, heartbeat) = Lease::take(&store, delivery.clone()).await?;
    let mut chores = vec![supervisor.chore("heartbeat", heartbeat)];
    let listen = |channel: &Arc<dyn Channel>| {
        supervisor.spawn("listener", |stop| listener::run(channel.clone(), manager.clone(), lease.clone(), stop))
    };
    let listeners = channels.values().map(listen).collect();

    // The first poll is on its way, and waits for none of the rest.
    let metrics = meters::recorder().await?;
    let token = home.api_token(&settings)?;
    let turns = supervisor.spawn("manager", |stop| task::infallible(manager.clone().run(stop)));
    let replies = supervisor.spawn("delivery", |stop| task::infallible(delivery.run(stop)));
    chores.push(supervisor.chore("metrics", meters::keep_up(metrics.clone())));
    chores.push(supervisor.chore("pruning", prune::run(store.clone(), manager.clone(), settings.clone())));
    chores.push(supervisor.spawn("collector", |stop| task::infallible(store.clone().run_collector(stop))));
    let http = supervisor.spawn("HTTP server", |stop| {
        let (settings, store, manager, token) = (settings.clone(), store.clone(), manager.clone(), token.clone());
        let router =
            api::router(api::Context { settings, store, manager, channels, token, metrics, stop: stop.clone() });
        task::infallible(http::serve(socket, router, http::HEADER_DEADLINE, stop))
    });
    let _held = (lock, presence::publish(&home, address)?);
    let drain = settings.server.drain.0;
    Ok(Running {
        address,
        token,
        store,
        manager,
        models,
        drain,
        supervisor,
        listeners,
        turns,
        replies,
        http,
        chores,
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
        join_all(self.chores.into_iter().map(|chore| chore.stop(GRACE))).await;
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
    if settings.gateway.kind == GatewayKind::Builtin { Agent::check(settings) } else { Ok(()) }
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
