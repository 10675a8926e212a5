//! Serves a page on which a buyer explores loaded baskets.
//!
//! It listens on loopback alone. `gate` turns away what does not come from its own page, `routes` says
//! what each path gives, and `queue` puts one question at a time to the baskets.

mod gate;
mod queue;
mod routes;

use std::convert::Infallible;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use cobasket_core::{Error, Exploration, Session};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, oneshot};

use gate::Gate;
use routes::Site;

/// Further connections wait until one of these ends.
const MOST_CONNECTIONS: usize = 256;

/// The most bytes of a request's address and headers.
const MOST_REQUEST_BYTES: usize = 64 << 10;

/// A connection that asks nothing for this long is closed.
const MOST_IDLE: Duration = Duration::from_secs(30);

/// A port that is taken, but not yet served. Taking it first spares a long load that would be in vain.
pub struct Port(std::net::TcpListener);

/// A running server. Dropping it stops the server, and frees the baskets.
pub struct Explorer {
    url: String,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Port {
    /// Listens on loopback: on this port, or on any free one for 0.
    pub fn take(port: u16) -> Result<Port, Error> {
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        listener
            .map(Port)
            .map_err(|error| Error::resources(format!("cannot listen on port {port}: {error}")))
    }
}

impl Explorer {
    /// Serves the page from a thread of its own. The `session` hears of lost workers. `tidy` is called on
    /// each thread that has worked, once no question has come for a moment.
    pub fn start(
        Port(listener): Port,
        exploration: Exploration,
        session: &Session,
        tidy: fn(),
    ) -> Result<Explorer, Error> {
        let failed =
            |error: std::io::Error| Error::resources(format!("cannot serve the page: {error}"));
        let gate = Gate::new(listener.local_addr().map_err(failed)?.port())?;
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .max_blocking_threads(2)
            .build()
            .map_err(failed)?;
        listener.set_nonblocking(true).map_err(failed)?;
        let listener =
            runtime.block_on(async { TcpListener::from_std(listener) }).map_err(failed)?;
        let (url, site) = (gate.url(), Arc::new(Site::new(gate, exploration, session.clone())?));
        let (stop, stopped) = oneshot::channel();
        let serve = move || {
            runtime.spawn(site.clone().tidy_when_idle(tidy));
            runtime.spawn(accept(listener, site));
            let _ = runtime.block_on(stopped);
        };
        let thread =
            thread::Builder::new().name("explorer".to_owned()).spawn(serve).map_err(failed)?;
        Ok(Explorer { url, running: Some((stop, thread)) })
    }

    /// The address of the page. It holds the token, so whoever has it can see all the sales.
    pub fn url(&self) -> &str {
        &self.url
    }
}

impl Drop for Explorer {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

async fn accept(listener: TcpListener, site: Arc<Site>) {
    let room = Arc::new(Semaphore::new(MOST_CONNECTIONS));
    while let Ok(place) = room.clone().acquire_owned().await {
        let Ok((socket, _)) = listener.accept().await else {
            // The process may be out of file descriptors for a while.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let (site, _) = (site.clone(), socket.set_nodelay(true));
        tokio::spawn(async move {
            let respond =
                service_fn(|request| async { Ok::<_, Infallible>(site.respond(request).await) });
            let mut server = http1::Builder::new();
            server
                .timer(TokioTimer::new())
                .header_read_timeout(MOST_IDLE)
                .max_buf_size(MOST_REQUEST_BYTES);
            // A closed connection drops its request, which cancels the question.
            let _ = server.serve_connection(TokioIo::new(socket), respond).await;
            drop(place);
        });
    }
}
