//! How a coordinator reaches a worker.

use std::net::SocketAddr;

use tonic::transport::{Channel, Endpoint};

use crate::address::stays_on_this_machine;
use crate::{CONNECTION_WINDOW, PING_INTERVAL, PING_TIMEOUT, STREAM_WINDOW};

/// How traffic is protected.
#[derive(Clone, Debug, Default)]
pub enum Security {
    /// Not at all, so it must stay on this machine.
    #[default]
    Loopback,
    /// Not at all, wherever it goes.
    Insecure,
}

/// Why a worker could not be reached.
#[derive(Debug)]
pub enum ConnectError {
    /// Another try may succeed.
    Unreachable(Box<dyn std::error::Error + Send + Sync>),
    /// It will not: the two sides are set up differently. The text follows the worker's name in a sentence.
    Refused(String),
}

impl Security {
    /// Whether traffic may go to or come from an address.
    pub fn allows(&self, address: SocketAddr) -> bool {
        !matches!(self, Security::Loopback) || stays_on_this_machine(address)
    }

    /// Opens a connection to a worker.
    pub async fn connect(&self, address: SocketAddr) -> Result<Channel, ConnectError> {
        let endpoint = Endpoint::from_shared(format!("http://{address}"))
            .expect("an address makes a URI")
            .http2_keep_alive_interval(PING_INTERVAL)
            .keep_alive_timeout(PING_TIMEOUT)
            .keep_alive_while_idle(true)
            .initial_stream_window_size(STREAM_WINDOW)
            .initial_connection_window_size(CONNECTION_WINDOW);
        endpoint.connect().await.map_err(|error| ConnectError::Unreachable(error.into()))
    }
}
