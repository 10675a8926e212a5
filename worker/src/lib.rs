//! Holds a shard of the baskets and counts candidates in it.
//!
//! A run goes [`Loader`](cobasket_input::Loader), [`Holding`], [`Shard`],
//! [`Counter`]. An embedded coordinator calls these directly, and [`serve`]
//! puts the same calls behind gRPC.

mod deriver;
mod engine;
mod histogram;
mod holding;
mod own_files;
mod recode;
mod service;

pub use engine::{BadRequest, Baskets, Counter, Kernel, Shard};
pub use holding::{Holding, LoadError, WorkError};
pub use service::{
    CountDecoder, Order, RunDecoder, Service, Settings, serve, serve_metrics, service,
};
