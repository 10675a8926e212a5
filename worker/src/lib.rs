//! Holds a shard of the baskets and counts candidates in it.
//!
//! A run goes [`Loader`](cobasket_input::Loader), [`Unnumbered`], [`Shard`],
//! [`Counter`]. An embedded coordinator calls these directly, and [`serve`]
//! puts the same calls behind gRPC.

mod engine;
mod service;
mod unnumbered;

pub use engine::{BadRequest, Counter, Kernel, Shard};
pub use service::serve;
pub use unnumbered::{LoadError, Unnumbered};
