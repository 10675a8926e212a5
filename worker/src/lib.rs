//! Holds a shard of the baskets and counts candidates in it.
//!
//! A run goes [`Loader`](cobasket_input::Loader), [`LoadedShard`], [`Shard`],
//! [`Counter`]. An embedded coordinator calls these directly, and [`serve`]
//! puts the same calls behind gRPC.

mod breakdown;
mod copy;
mod deriver;
mod engine;
mod error;
mod histogram;
mod loaded;
mod own_files;
mod recode;
mod searcher;
mod service;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use copy::unpack;
pub use engine::{Baskets, Counter, Graded, Kernel, Shard};
pub use error::WorkError;
pub use loaded::LoadedShard;
pub use searcher::Search;
pub use service::{
    Command, CountDecoder, RunDecoder, Service, Settings, serve, serve_metrics, service,
};

/// Locks even a poisoned mutex, since a panic in one run must not fail the others.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
