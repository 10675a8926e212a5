//! The `worker` command.

use std::io::{self, Write};
use std::net::{SocketAddr, ToSocketAddrs};
use std::{process, thread};

use cobasket_core::{Error, thread_pool};
use cobasket_input::is_url;
use cobasket_proto::{Role, Security};
use cobasket_worker::Settings;
use tokio::net::TcpListener;

use crate::args::WorkerArgs;
use crate::logging::say;
use crate::memory;

pub fn run(args: &WorkerArgs) -> Result<(), Error> {
    let addresses = resolve(&args.listen)?;
    let security = args.process.security(Role::Worker)?;
    if !addresses.iter().all(|&address| security.allows(address)) {
        return Err(Error::input(format!(
            "other machines could reach {}, and use this worker unencrypted\n  try: --credentials DIR/worker, from cobasket keygen DIR\n  try: --insecure, on a network that you trust",
            args.listen
        )));
    }

    if let Some(data) = args.data.as_ref().filter(|data| !is_url(data) && !data.is_dir()) {
        return Err(Error::input(format!("--data {} is not a folder", data.display())));
    }
    // A worker's share never falls under the least limit, however many neighbours it has.
    let most = (cobasket_memory::system_limit() / cobasket_memory::LEAST_LIMIT).saturating_sub(1);
    args.process.memory.apply(args.neighbours.min(most as usize))?;
    memory::enforce();
    memory::choose_page_size(None);
    let settings = Settings {
        kernel: args.process.kernel.unwrap_or_default(),
        data: args.data.clone(),
        reads_anywhere: args.read_anywhere,
        columns: args.columns.clone(),
        release_memory: memory::release,
    };

    thread_pool(args.process.thread_count()).build_global().map_err(failed)?;
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    let runtime =
        runtime.worker_threads(rayon::current_num_threads().div_ceil(4)).enable_all().build();
    runtime.map_err(failed)?.block_on(serve(args, &addresses, security, settings))
}

async fn serve(
    args: &WorkerArgs,
    addresses: &[SocketAddr],
    security: Security,
    settings: Settings,
) -> Result<(), Error> {
    let listener = listen(&args.listen, addresses).await?;
    let metrics = match &args.metrics {
        Some(name) => Some(listen(name, &resolve(name)?).await?),
        None => None,
    };

    let address = listener.local_addr().map_err(failed)?;
    if args.child {
        writeln!(io::stdout(), "{address}").map_err(failed)?;
        thread::spawn(exit_with_parent);
    } else {
        say(format_args!("listening on {address}"));
    }
    if let Some(metrics) = metrics {
        say(format_args!("metrics at http://{}/metrics", metrics.local_addr().map_err(failed)?));
        tokio::spawn(cobasket_worker::serve_metrics(metrics));
    }
    cobasket_worker::serve(listener, security, settings).await.map_err(failed)
}

fn resolve(name: &str) -> Result<Vec<SocketAddr>, Error> {
    let addresses = name.to_socket_addrs().map(Vec::from_iter);
    addresses.map_err(|error| Error::input(format!("cannot listen on {name}: {error}")))
}

async fn listen(name: &str, addresses: &[SocketAddr]) -> Result<TcpListener, Error> {
    let listener = TcpListener::bind(addresses).await;
    listener.map_err(|error| Error::resources(format!("cannot listen on {name}: {error}")))
}

fn failed(error: impl std::error::Error) -> Error {
    Error::resources(format!("the worker failed: {error}"))
}

/// The parent holds the other end of standard input, which closes however the parent ends.
fn exit_with_parent() {
    let _ = io::copy(&mut io::stdin(), &mut io::sink());
    process::exit(0);
}
