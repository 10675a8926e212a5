//! The gRPC contract, its generated code, and the conversions between its
//! messages and the types of `cobasket_common`.

mod breakdown;
mod candidates;
mod credentials;
mod derivation;
mod item_counts;
mod liveness;
mod mismatch;
mod parts;
mod role;
mod search;
mod selection;
mod tls;
mod transport;

pub use breakdown::{breakdown_parts, itemsets_parts};
pub use credentials::{AUTHORITY_FILE, CERTIFICATE_FILE, Credentials, KEY_FILE};
pub use derivation::{buckets_parts, derivation_parts, edges_parts};
pub use generated::*;
pub use item_counts::{first_counts_parts, item_counts_parts};
pub use liveness::{PING_TIMEOUT, PULSE_INTERVAL, SILENCE, Watched};
pub use mismatch::Mismatch;
pub use parts::{
    block_parts, labels_parts, own_files_parts, request_parts, shared_parts, tallies_parts,
};
pub use role::Role;
pub use search::{Bundle, Bundles, append, branch_parts, plan_parts, searched_parts};
pub use selection::{selection_message, selection_of};
pub use tls::starts_tls;
pub use transport::{ConnectError, Security};

#[allow(missing_docs, clippy::all)]
mod generated {
    tonic::include_proto!("cobasket.v1");
}

/// The contract as an encoded `FileDescriptorSet`, for gRPC reflection.
pub const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");

/// What a coordinator sends in [`Start`].
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The port that a worker listens on unless told otherwise.
pub const DEFAULT_PORT: u16 = 7411;

/// Bytes in flight on one call. HTTP/2's default throttles a load over any real latency.
pub const STREAM_WINDOW: u32 = 4 << 20;

/// Bytes in flight on one connection: the most that HTTP/2 allows, so that a
/// call that is not being read never holds up another.
pub const CONNECTION_WINDOW: u32 = u32::MAX >> 1;

/// The largest HTTP/2 frame. Each frame is a write of its own, and at the default of 16 KiB
/// its header would also spill into a second TLS record.
pub const FRAME_SIZE: u32 = 256 << 10;

/// A worker answers a plain HTTP `GET` of this path on its own port, with or without TLS.
pub const HEALTH_PATH: &str = "/healthz";

/// A message whose parts do not fit together.
#[derive(Debug, PartialEq, Eq)]
pub struct Malformed;

impl From<Malformed> for tonic::Status {
    fn from(_: Malformed) -> tonic::Status {
        tonic::Status::invalid_argument("a message was malformed or out of turn")
    }
}
