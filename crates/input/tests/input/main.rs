//! Drives the crate as its callers do: files in, baskets out.

mod arrow;
mod catalog;
mod conditions;
mod detection;
mod faults;
mod formats;
mod groups;
mod harness;
mod layouts;
mod named;
mod same_baskets;
mod shared;
mod writers;
