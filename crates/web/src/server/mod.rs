//! Listens, serves, and keeps the library up to date with the writer.

mod accept;
mod clients;
mod connection;
mod notices;
mod upload;

use std::io::{self, IsTerminal};
use std::net::{TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::time::{Duration, Instant};

use clients::Clients;
use souluo_engine::{Control, Library};
use tokio::net::TcpSocket;

use crate::app::App;

/// How soon a server sees new pages, and a request to stop.
const POLL: Duration = Duration::from_millis(200);
/// A full disk fails only the polls that have searches to log, and is one trouble all the same.
const TROUBLE_ENDS_AFTER: Duration = Duration::from_secs(30);
/// How long requests under way get to finish.
const GRACE: Duration = Duration::from_secs(2);
/// Connections that the system holds until they are accepted. With the usual 128, a burst waits seconds for a retry.
const BACKLOG: u32 = 4096;
/// In a cluster, each request under way has a thread, which mostly waits for the network.
const CLUSTER_THREADS: usize = 256;

pub struct Server {
    listener: TcpListener,
}

impl Server {
    /// Binding comes first, so that a port in use is reported before any other work.
    pub fn bind(address: &str) -> io::Result<Self> {
        let listener = TcpListener::bind(address)?;
        listener.set_nonblocking(true)?;
        Ok(Self { listener })
    }

    /// Serves until `control` stops. `log` hears when the server is up, and of each new trouble with the data folder,
    /// through which the old index serves on.
    pub fn run(self, library: Library, control: &Control, log: impl Fn(&str)) -> io::Result<()> {
        let app = Arc::new(App::new(library)?);
        std::thread::scope(|scope| {
            scope.spawn(|| app.library.keep_index(control));
            self.serve(Arc::clone(&app), control, log).inspect_err(|_| _ = control.stop())
        })
    }

    fn serve(self, app: Arc<App>, control: &Control, log: impl Fn(&str)) -> io::Result<()> {
        let address = self.listener.local_addr()?;
        app.library.warm_up();
        // A search is over sooner than another thread could be woken for it, so each core has a thread that does both.
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(cores.max(2))
            .max_blocking_threads(if app.library.is_cluster() { CLUSTER_THREADS } else { 2 * cores })
            .enable_all()
            .build()?;
        let socket = TcpSocket::from_std_stream(TcpStream::from(OwnedFd::from(self.listener)));
        let listener = runtime.block_on(async { socket.listen(BACKLOG) })?;
        let clients = Arc::new(Clients::new(app.settings().max_clients.get()));
        let accepting = runtime.spawn(accept::accept(listener, Arc::clone(&app), Arc::clone(&clients)));
        log(&format!("Search at http://{address}/ (Ctrl-C stops)"));
        log(&app.way_in(address, io::stderr().is_terminal()));
        let (mut last_trouble, mut troubled, mut notices) = (None, Instant::now(), notices::Notices::default());
        while !control.is_stopped() {
            std::thread::sleep(POLL);
            app.load.probe(&runtime);
            let trouble = app
                .library
                .refresh()
                .and(notices.give(&app, &log))
                .and(app.library.save_log())
                .and(app.library.save_shown(false))
                .err()
                .map(|error| error.to_string());
            if let Some(message) = trouble.as_ref().filter(|_| trouble != last_trouble) {
                log(&format!("warning: {message}"));
            }
            if trouble.is_some() || troubled.elapsed() > TROUBLE_ENDS_AFTER {
                (last_trouble, troubled) = (trouble, Instant::now());
            }
        }
        accepting.abort();
        clients.wind_down();
        let stopped = Instant::now();
        while !clients.is_empty() && stopped.elapsed() < GRACE {
            std::thread::sleep(POLL / 20);
        }
        runtime.shutdown_background();
        app.library.save_log().and(app.library.save_shown(true)).map_err(io::Error::other)
    }
}
