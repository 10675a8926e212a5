//! The `worker` command.

use std::io::{self, Write};
use std::net::{SocketAddr, ToSocketAddrs};
use std::{process, thread};

use cobasket_worker::Settings;
use tokio::net::TcpListener;

use crate::args::WorkerArgs;
use crate::failure::{Failure, say};
use crate::memory;

pub fn run(args: &WorkerArgs) -> Result<(), Failure> {
    let cannot_listen = |error: io::Error| format!("cannot listen on {}: {error}", args.listen);
    let addresses: Vec<SocketAddr> =
        args.listen.to_socket_addrs().map_err(cannot_listen).map_err(Failure::Usage)?.collect();
    let security = args.process.security()?;
    if !addresses.iter().all(|&address| security.allows(address)) {
        return Err(Failure::Usage(format!(
            "other machines could reach {}, and use this worker unencrypted\n  try: --insecure, on a network that you trust",
            args.listen
        )));
    }

    if let Some(data) = args.data.as_ref().filter(|data| !data.is_dir()) {
        return Err(Failure::Usage(format!("--data {} is not a folder", data.display())));
    }
    args.process.memory.apply(0)?;
    let settings = Settings {
        kernel: args.process.kernel.unwrap_or_default(),
        data: args.data.clone(),
        release_memory: memory::release,
    };

    let failed =
        |error: &dyn std::error::Error| Failure::Run(format!("the worker failed: {error}"));
    args.process.thread_pool().build_global().map_err(|error| failed(&error))?;
    // As process 1 of a container, a worker with no handler would ignore a request to stop.
    ctrlc::set_handler(|| process::exit(0)).map_err(|error| failed(&error))?;
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    let runtime =
        runtime.worker_threads(rayon::current_num_threads().div_ceil(4)).enable_all().build();

    runtime.map_err(|error| failed(&error))?.block_on(async {
        let listener =
            TcpListener::bind(&*addresses).await.map_err(cannot_listen).map_err(Failure::Run)?;
        let address = listener.local_addr().map_err(|error| failed(&error))?;
        if args.child {
            writeln!(io::stdout(), "{address}").map_err(|error| failed(&error))?;
            thread::spawn(exit_with_parent);
        } else {
            say(format_args!("listening on {address}"));
        }
        cobasket_worker::serve(listener, settings).await.map_err(|error| failed(&error))
    })
}

/// The parent holds the other end of standard input, which closes however the parent ends.
fn exit_with_parent() {
    let _ = io::copy(&mut io::stdin(), &mut io::sink());
    process::exit(0);
}
