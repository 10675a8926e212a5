//! Where unencrypted traffic is allowed by default.

use std::net::SocketAddr;

/// Whether traffic to or from this address stays on this machine.
pub fn stays_on_this_machine(address: SocketAddr) -> bool {
    address.ip().to_canonical().is_loopback()
}
